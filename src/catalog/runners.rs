//! Task runners.

use super::{Handler::Recipes, Program, Role::*, TaskRunner, program::entry};

const TURBO: &str = "-F|--filter|--scope=target --cwd=folder --dry-run|--dry?dry --graph?dry \
    --concurrency= --cache-dir= --output-logs= --log-order= --env-mode= --ui= -h|--help:dry";
const MISE: super::Handler = Recipes(TaskRunner::Mise);

pub const PROGRAMS: &[Program] = &[
    entry(
        "make gmake",
        "-C|--directory=folder -f|--file|--makefile=input -j|--jobs? -l|--load-average|--max-load? \
         -n|--dry-run|--just-print|--recon:dry -q|--question:dry -t|--touch:dry -v|--version:dry \
         -h|--help:dry -B|--always-make -e|--environment-overrides -I|--include-dir= -E|--eval= \
         -o|--old-file|--assume-old= -W|--what-if|--new-file|--assume-new= -O|--output-sync?",
        &[],
    )
    .by(Recipes(TaskRunner::Make)),
    entry(
        "just",
        "-f|--justfile=input -d|--working-directory=target --set== --shell= --shell-arg= --color= \
         -E|--dotenv-path= --dotenv-filename= -c|--command=module -n|--dry-run:dry -l|--list:dry \
         -s|--show:dry --summary:dry --dump:dry --evaluate:dry --variables:dry --groups:dry \
         --fmt:dry --init:dry -e|--edit:dry --usage:dry -h|--help:dry -V|--version:dry --no-deps \
         --yes -q|--quiet -v|--verbose --unstable",
        &[Script],
    )
    .by(Recipes(TaskRunner::Just)),
    entry(
        "task go-task",
        "-d|--dir=folder -t|--taskfile=input -n|--dry:dry -l|--list:dry -a|--list-all:dry \
         --summary:dry --status:dry -i|--init:dry -h|--help:dry --version:dry -o|--output= \
         -C|--concurrency= -I|--interval= --sort=",
        &[],
    )
    .by(Recipes(TaskRunner::Task)),
    entry(
        "mise rtx",
        "-C|--cd=folder -E|--env= -j|--jobs= -q|--quiet -y|--yes -h|--help:dry",
        &[Script],
    )
    .by(MISE)
    .with(&[
        entry("exec|x", "-c|--command=line", &[AfterDashes]),
        entry("run|r", "-n|--dry-run:dry -t|--tool= -o|--output= -f|--force", &[Script]).by(MISE),
        entry("tasks|t", "", &[]).with(&[entry("run|r", "-n|--dry-run:dry", &[Script]).by(MISE)]),
        entry(
            "install|i use|u ls|list trust env|e which where doctor upgrade|up settings",
            "",
            &[],
        ),
    ]),
    entry("turbo", TURBO, &[]).by(Recipes(TaskRunner::Turbo)).packaged().with(&[
        entry("run", "", &[]).by(Recipes(TaskRunner::Turbo)),
        entry("prune ls query gen", "", &[]),
    ]),
    entry("lerna", "--scope=target --ignore= --since? --concurrency=", &[])
        .packaged()
        .with(&[entry("exec", "", &[Line]), entry("run", "", &[]).by(Recipes(TaskRunner::Turbo))]),
    entry("npm-run-all run-s run-p", "--max-parallel=", &[])
        .by(Recipes(TaskRunner::Scripts))
        .packaged(),
];
