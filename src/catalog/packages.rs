//! Package managers, their runners, and build tools.

use super::{
    Handler::{Package, Runner, Task},
    Language, Notation, Program,
    Role::*,
    program::entry,
};

const PYTHON: super::Handler = Runner(Notation::Script(Language::Python));
const PACKAGE_OPTIONS: &str = "-p|--package= -c|--call=line -y|--yes --registry= --cache= \
    -w|--workspace= --prefix=folder --no-install --no --bun -q|--quiet";
const UV_OPTIONS: &str = "--with= --with-requirements= --from= -p|--python= --project= \
    --directory=folder --package= --extra= --group= --env-file= --index= --index-url= \
    -m|--module=module -w= --only-group= --no-group= --no-extra= --with-editable= --no-sync --frozen \
    --locked --isolated --no-project --all-extras --dev --no-dev --active -q|--quiet";

const WORKSPACES: &[Program] = &[
    entry("run", "", &[Script]).by(Task),
    entry("foreach", "--include=target --from=target --exclude= -j|--jobs= -A|--all -p|--parallel -t|--topological", &[Script])
        .by(Task)
        .with(&[entry("run", "", &[Script]).by(Task)]),
];

/// What npm, pnpm and yarn have in common.
const fn node(script: &'static [super::Role]) -> [Program; 12] {
    [
        entry("run|run-script", "", script).by(Task),
        entry("test|t|tst", "", &[]).by(Task),
        entry("start", "", &[]).by(Task),
        entry("exec|x dlx", PACKAGE_OPTIONS, &[Command]).by(Package),
        entry("install|i|add", "-D|--save-dev|--dev -g|--global -E|--save-exact", &[]),
        entry("uninstall|remove|rm|un", "-g|--global", &[]),
        entry("update|up|upgrade", "", &[]),
        entry("list|ls", "--depth=", &[]),
        entry("view|info|show", "", &[]),
        entry("workspace", "", &[Plain, Script]).by(Task),
        entry("workspaces", "", &[]).with(WORKSPACES),
        entry(
            "ci publish pack version link unlink audit outdated why init create config cache store \
         patch prune dedupe login whoami",
            "--tag= --access= --otp= --pack-destination= -m|--message=",
            &[],
        ),
    ]
}

/// npm keeps the options after a script's name for itself. The others hand them on.
const NPM: &[Program] = &node(&[Plain]);
const NODE: &[Program] = &node(&[Script]);

pub const PROGRAMS: &[Program] = &[
    entry(
        "npm",
        "--prefix|-C=folder -w|--workspace=target -ws|--workspaces --if-present --registry= --loglevel= --cache= --userconfig= \
         -s|--silent -f|--force",
        &[],
    )
    .with(NPM),
    entry(
        "pnpm",
        "-C|--dir=folder -F|--filter=target -r|--recursive -w|--workspace-root --registry= --reporter= \
         --parallel --stream --if-present --loglevel= --workspace-concurrency= \
         -s|--silent",
        &[Script],
    )
    .by(Task)
    .with(NODE),
    entry("yarn", "--cwd=folder --registry= -s|--silent", &[Script]).by(Task).with(NODE),
    entry("npx bunx pnpx", PACKAGE_OPTIONS, &[Command]).by(Package),
    entry("corepack", "", &[Command]),
    entry("uv", UV_OPTIONS, &[]).with(&[
        entry("run", "", &[Command]).by(PYTHON),
        entry("tool", "", &[]).with(&[entry("run", "", &[Command]).by(Package)]),
        entry("pip", "-r|--requirement= -e|--editable=", &[]),
    ]),
    entry("uvx", UV_OPTIONS, &[Command]).by(Package),
    entry("pipx", "--spec= --python=", &[]).with(&[entry("run", "", &[Command]).by(Package)]),
    entry("poetry pdm pipenv hatch rye pixi", "-C|--directory=folder -e|--environment=", &[])
        .with(&[entry("run", "", &[Command]).by(PYTHON)]),
    entry(
        "pip pip3",
        "-r|--requirement= -e|--editable= -c|--constraint= -i|--index-url= -t|--target= \
         -U|--upgrade --python=",
        &[],
    ),
    entry(
        "pytest py.test",
        "-k= -m= -p= -c= -o= -n= -W= -r= -x|--exitfirst -v|--verbose -q|--quiet --tb= --ignore= \
         --deselect= --maxfail=",
        &[],
    ),
    entry("coverage", "", &[])
        .with(&[entry("run", "-m=module --source= --rcfile=", &[Command]).by(PYTHON)]),
    entry("bundle bundler", "--gemfile=", &[]).with(&[entry("exec", "", &[Command])]),
    entry("composer", "-d|--working-dir=folder", &[]).with(&[entry("exec", "", &[Command])]),
    entry(
        "cargo",
        "-p|--package= -F|--features= -j|--jobs= -Z= -C=folder -r|--release -q|--quiet \
         -v|--verbose --manifest-path= --target= --target-dir= --profile= --config= --color= \
         --bin= --example= --test= --bench= --registry=",
        &[],
    )
    .plus_options()
    .with(&[
        entry("build|b", "", &[]),
        entry("check|c", "", &[]),
        entry("test|t", "", &[]),
        entry("run|r", "", &[]),
        entry("remove|rm", "", &[]),
        entry("publish", "-n|--dry-run", &[]),
        entry("watch", "-s|--shell=line -x|--exec= -w|--watch=", &[AfterDashes]),
    ]),
    entry(
        "go",
        "-C=folder -o=write -run= -count= -tags= -timeout= -bench= -ldflags= -coverprofile=write \
         -mod= -p=",
        &[],
    )
    .single_dash(),
    entry("apt apt-get dnf yum brew", "-y|--yes -o= -t=", &[]),
];
