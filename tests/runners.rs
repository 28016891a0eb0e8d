//! What task runners and imports lead to. The commands and files are data, and are never run.

mod common;

use common::{Project, compile, shell};
use toolpf::{Context, Decision, Verdict};

type Listing<'a> = &'a [(&'a str, &'a str)];

fn host(files: Listing<'_>, save: fn(&str) -> String) -> Project {
    files.iter().fold(Project::default(), |host, (name, text)| host.file(name, save(text)))
}

fn decide(policy: &str, files: Listing<'_>, command: &str) -> Decision {
    compile(policy).decide_with(&shell(command), &Context::new().host(&host(files, str::to_owned)))
}

/// Each line of `table` is a command, `=>`, and what it deletes, however the files were saved.
#[track_caller]
fn check(files: Listing<'_>, table: &str) {
    let policy = compile("");
    for save in [str::to_owned, |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        let host = host(files, save);
        let wrong = table.trim().lines().filter_map(|row| {
            let (command, expected) = row.rsplit_once("=>").unwrap();
            let trace = policy.explain(&shell(command.trim()), &Context::new().host(&host));
            assert_eq!(trace.decision().error(), None, "{command}");
            let deleted = trace
                .actions()
                .filter_map(|it| Some(it.strip_prefix("delete \"")?.split('"').next()?.to_owned()));
            let found = deleted.collect::<Vec<_>>().join(" ").replace("/home/dev/app/", "");
            (found != expected.trim()).then(|| format!("{} => {found}", command.trim()))
        });
        let wrong: Vec<_> = wrong.collect();
        assert!(wrong.is_empty(), "these deleted other things:\n{}", wrong.join("\n"));
    }
}

const MAKEFILE: &str = "\
OUT ?= dist
LATE = $(NAME).tmp
NAME := app# a comment
SOURCES = a.c \\
  b.c
include rules/*.mk
-include .env absent.mk
export TOKEN_FILE := token
define wipe
@rm $(1)/x
-rm $(1)/y
endef
ifeq ($(MODE),full)
  EXTRA = full
else ifdef PART
  EXTRA = $(PART)
endif

.PHONY: all docs
all: first second ; rm all
first second:
\trm $@
docs: private OUT = site
docs:
\trm $(OUT)
clean:
\t$(RM) $(OUT) $(LATE) $(SOURCES:.c=.o) \\
\t  $(addprefix é/,$(EXTRA))
called:
\t$(call wipe,$(CURDIR)/tmp)
shell:
\tcd sub && rm a
\trm b $$TOKEN_FILE $(shell echo c) $(UNSET)/d $(FROM_ENV_FILE)
inner:
\t$(MAKE) -C sub clean
again:
\t$(MAKE) again
drop-%: ; rm $*
fresh: there
there:
\trm never
doubt:
ifeq ($(shell uname),Darwin)
\trm mac
else
\trm linux
endif
$(foreach n,1 2,$(eval made$n: ; rm made$n))
";

#[test]
fn make() {
    let files = [
        ("Makefile", MAKEFILE),
        ("rules/more.mk", ".hidden:\n\trm included\n"),
        (".env", "FROM_ENV_FILE=secret\n"),
        ("there", ""),
        ("sub/Makefile", "OUT = own\n.ONESHELL:\nclean:\n\tcd deep\n\trm $(OUT)\n"),
    ];
    check(
        &files,
        "make                      => first second all
         make -j 4 first first     => first
         make -n clean             =>
         make docs clean           => site dist app.tmp a.o b.o
         make clean OUT=x MODE=full => x app.tmp a.o b.o é/full
         OUT=y PART=p make clean   => y app.tmp a.o b.o é/p
         make .hidden              => included
         make called               => tmp/x tmp/y
         make shell                => sub/a b token c …/d
         make inner                => sub/deep/own
         make inner OUT=given      => sub/deep/given
         make -C sub               => sub/deep/own
         make -f sub/Makefile      => deep/own
         make again                =>
         make drop-cache           => cache
         make fresh                =>
         make -B fresh             => never
         make doubt                => mac linux
         make made2 absent         => made2",
    );
}

const JUSTFILE: &str = r#"import 'common.just'
mod db
out := env("OUT", "dist")
export DEEP := out / "deep"
kind := if out == "dist" { "usual" } else if os() == "macos" { 'mac' } else { `echo other` }
alias c := clean

# The default.
all: (drop "first") && last
    rm all

[group('a')]
@drop name suffix=".tmp" *rest:
    -rm {{name + suffix}} \
        {{ rest }}

last:
    rm last {{kind}}
clean:
    cd sub
    rm {{out}} $DEEP
[no-cd]
here:
    rm here
script:
    #!/usr/bin/env python3
    import os
    if True:
        os.remove("{{out}}/py")
[windows]
last:
    rm windows
"#;

#[test]
fn just() {
    let files = [
        ("justfile", JUSTFILE),
        ("common.just", "shared:\n\trm shared\n"),
        ("db/mod.just", "reset:\n  rm data\n"),
    ];
    check(
        &files,
        "just                   => first.tmp all last usual
         just drop a .b c d     => a.b c d
         just c shared          => dist dist/deep shared
         just out=x last        => last mac last other
         just --set out x clean => x x/deep
         cd sub; just here c    => sub/here dist dist/deep
         just script            => dist/py
         just db reset          => db/data
         just db::reset         => db/data
         just --no-deps all     => all
         just --dry-run         =>",
    );
}

const TASKFILE: &str = r#"version: '3'
includes:
  db: {taskfile: ./db, dir: ./db, vars: {NAME: shop}}
vars:
  OUT: dist
  HERE: {sh: echo here}
tasks:
  default:
    deps: [short]
    cmds:
      - task: drop
        vars: {WHAT: '{{.OUT}}/a'}
      - defer: rm {{.HERE}}
  short: &short rm short
  same: *short
  drop:
    aliases: [d]
    cmd: rm {{.WHAT | default "usual"}} {{.CLI_ARGS}}{{if eq .OUT "x"}} extra{{end}}
  each:
    dir: sub
    cmds:
      - for: [a, b]
        cmd: |
          rm {{.ITEM}}
      - {cmd: rm windows, platforms: [windows]}
"#;

#[test]
fn task() {
    let files = [
        ("Taskfile.yml", TASKFILE),
        ("db/Taskfile.yml", "tasks:\n  reset: [ 'rm {{.NAME}}', task: ':short' ]\n"),
    ];
    check(
        &files,
        "task              => short dist/a here
         task same         => short
         task d -- more    => usual more
         task drop OUT=x   => usual extra
         task each         => sub/a sub/b
         task db:reset     => db/shop short
         task --dry        =>",
    );
}

#[test]
fn mise() {
    let config = "[vars]\nout = 'dist'\n[tasks]\nshort = 'rm short'\n[tasks.clean]\nalias = 'c'\n\
                  depends = ['db:*']\ndir = 'sub'\nrun = ['rm a', 'rm {{vars.out}}']\n[tasks.'db:drop']\nrun = 'rm db'\n";
    let files = [
        ("mise.toml", config),
        ("mise-tasks/old/logs", "#!/bin/sh\n#MISE depends=['short']\nrm \"$1\"\n"),
    ];
    check(
        &files,
        "mise run short           => short
         mise c more              => db sub/a sub/dist sub/more
         mise run old:logs x      => short x
         mise run db:drop ::: short => db short
         mise run -n short        =>",
    );
}

#[test]
fn workspaces() {
    let files = [
        (
            "package.json",
            r#"{"workspaces": ["libs/*"], "scripts": {"clean": "rm top", "tidy:a": "rm a", "tidy:b": "rm b"}}"#,
        ),
        ("turbo.json", r#"{"tasks": {"build": {"dependsOn": ["^clean"]}}}"#),
        ("libs/one/package.json", r#"{"name": "@shop/api", "scripts": {"clean": "rm x"}}"#),
        (
            "libs/two/package.json",
            r#"{"name": "web", "scripts": {"clean": "rm y", "build": "rm z"}}"#,
        ),
    ];
    check(
        &files,
        "pnpm -r clean                      => libs/one/x libs/two/y
         pnpm --filter api run clean        => libs/one/x
         pnpm --filter '@shop/*' clean      => libs/one/x
         npm run clean -w web               => libs/two/y
         npm run clean --workspaces         => libs/one/x libs/two/y
         yarn workspaces foreach -A run clean => libs/one/x libs/two/y
         bun run --filter web clean         => libs/two/y
         npx turbo run build --filter=web   => libs/two/y libs/two/z
         npx run-s 'tidy:*'                 => a b
         npm run clean                      => top",
    );
}

#[test]
fn only_what_is_called_of_a_module_counts() {
    let store = "import os\nfrom . import paths\nos.remove('imported')\ndef wipe(name='usual'):\n    os.remove(paths.ROOT + name)\n\
                 def other():\n    os.remove('other')\napp.on('x', other)\nif __name__ == '__main__':\n    other()\n";
    let cli = "import sys\nfrom shop import wipe\nif sys.argv[1] == 'look':\n    pass\nelse:\n    wipe()\ndef cmd_drop_all():\n    wipe('all')\n";
    let files = [
        ("shop/__init__.py", "from .store import wipe\nfrom shop import paths\n"),
        ("shop/paths.py", "ROOT = 'data/'\n"),
        ("shop/store.py", store),
        ("cli.py", cli),
        (
            "lib/a.js",
            "const fs = require('fs');\nfunction a() { fs.rmSync('a') }\nfunction b() { fs.rmSync('b') }\nmodule.exports = { a, b };\nif (require.main === module) { b() }\n",
        ),
        ("lib/index.ts", "export * from './c.js';\nexport { default as d } from './d';\n"),
        (
            "lib/c.ts",
            "import fs from 'fs';\nexport const c = (): void => fs.rmSync(`${__dirname}/c`);\n",
        ),
        (
            "lib/d.mjs",
            "import { rm } from 'fs';\nexport default async function () { await rm('d') }\n",
        ),
    ];
    check(
        &files,
        r#"python3 -c 'import shop.store'                    => imported
           python3 -c 'from shop import wipe; wipe("x")'     => imported data/x
           python3 -c 'import shop; shop.store.other()'      => imported other
           python3 -c 'from shop.store import *; wipe()'     => imported data/usual
           python3 -c 'import shop; print(shop.paths.ROOT)'  =>
           python3 cli.py look                               => imported
           python3 cli.py drop-all                           => imported data/usual data/all
           node -e 'const { a } = require("./lib/a"); a()'   => a
           node -e 'require("./lib/a.js")'                   =>
           node -e 'import { c, d } from "./lib"; c(); d()'  => lib/c d"#,
    );
}

#[test]
fn a_module_may_load_a_secret_but_not_have_it_printed() {
    let files =
        [("settings.py", "TEXT = open('.env').read()\nDEBUG = True\n"), (".env", "KEY=FAKE\n")];
    let verdict = |command| decide(r#"include "std:default""#, &files, command).verdict();
    assert_eq!(verdict("python3 -c 'import settings; print(settings.DEBUG)'"), Verdict::Pass);
    assert_eq!(verdict("python3 -c 'import settings; print(settings.TEXT)'"), Verdict::Block);
}

#[test]
fn a_list_of_what_is_allowed_need_not_name_what_a_recipe_runs() {
    let files = [("Makefile", "test:\n\tpytest > log\n\teval \"$$NEXT\"\n")];
    let allowed = "block all\npass grant exec \"make test\"\n";
    let decision = decide(allowed, &files, "make test");
    assert!(decision.verdict() == Verdict::Pass && decision.is_granted(), "{decision}");
    for named in ["block exec \"pytest\"", "block write \"./log\""] {
        assert_eq!(
            decide(&format!("{allowed}{named}"), &files, "make test").verdict(),
            Verdict::Block
        );
    }
    assert_eq!(decide(allowed, &files, "make test; pytest").verdict(), Verdict::Block);
}

#[test]
fn a_refusal_shows_the_line_of_the_recipe() {
    let host = host(&[("Makefile", "DB = shop\nreset:\n\t@dropdb $(DB)\n")], str::to_owned);
    let trace = compile(r#"include "std:default""#)
        .explain(&shell("make reset"), &Context::new().host(&host));
    let shown = trace.to_string();
    assert!(shown.contains("Makefile:3") && shown.contains("@dropdb $(DB)"), "{shown}");
}

#[test]
fn recipes_that_multiply_or_nest_are_refused() {
    let lines = |line: fn(usize) -> String| (0..200).map(line).collect::<String>();
    let cases = [
        ("make", "Makefile", lines(|n| format!("V := {n}$(V)$(V)\n"))),
        ("make", "Makefile", lines(|n| format!("t{n}: t{}\n", n + 1))),
        ("make", "Makefile", format!("a: ; {}{}", "$(strip ".repeat(200), ")".repeat(200))),
        ("just", "justfile", lines(|n| format!("v{} := v{n} + v{n} + 'a'\n", n + 1)) + "a:\n ls"),
        ("just", "justfile", format!("v := {}'a'{}\na:\n ls", "(".repeat(200), ")".repeat(200))),
        (
            "task t0",
            "Taskfile.yml",
            format!("tasks:\n{}", lines(|n| format!("  t{n}: {{deps: [t{}]}}\n", n + 1))),
        ),
        ("mise run t0", "mise.toml", lines(|n| format!("[tasks.t{n}]\ndepends = 't{}'\n", n + 1))),
    ];
    common::side_by_side(cases, |(command, name, text)| {
        let decision = decide("", &[(name, &text)], command);
        assert!(decision.error().is_some_and(|error| error.contains("limit")), "{text}");
    });
}

/// Each file is short, and would have more copied than the limit of steps allows.
#[test]
fn every_copy_of_a_value_counts_towards_the_limit() {
    let lines = |count, line: fn(usize) -> String| (0..count).map(line).collect::<String>();
    // Each starts with a value of 1 MB. The makefile has it as one word, and as 1,024.
    let long = "a".repeat(1024);
    let just = format!("v0 := '{long}'\n") + &lines(10, |n| format!("v{} := v{n} + v{n}\n", n + 1));
    let make =
        format!("V := {long}\nW := {long} $(E)\n") + &"V := $(V)$(V)\nW := $(W)$(W)\n".repeat(10);
    let doubled = lines(10, |n| format!("  V{}: '{{{{.V{n}}}}}{{{{.V{n}}}}}'\n", n + 1));
    let task = format!("vars:\n  V0: {long}\n{doubled}");
    let (many, others) = ("b ".repeat(50), lines(50, |n| format!("t{n} ")));
    let justfiles = [
        lines(50, |n| format!("w{n} := v10\n")) + "a:",
        format!("w := join({})\na:", "v10, ".repeat(50)),
        format!("w := {}v10{}\na:", "trim(".repeat(50), ")".repeat(50)),
        format!("w := replace('{many}', 'b', v10)\na:"),
        format!("a:\n ls {}", "{{ trim(if v10 == '' { 'b' } else { '' }) }}".repeat(50)),
        format!("a b=v10:\n{}", " ls\n".repeat(50)),
        format!("a: {others}\n{}", others.replace(' ', ":\n")),
    ];
    let makefiles = [
        format!("$(info $(if $(subst b,$(V),{many}),))"),
        format!("B := {many}\nX := $(B:b=$(V))"),
        format!("X := $(foreach b,$(W),{})", long.repeat(50)),
        format!("export {}", "V ".repeat(50)),
        format!("$(W): X = {}", long.repeat(50)),
        format!("{others}: $(V)"),
        format!("$(V): %: {}", "% ".repeat(50)),
    ];
    let taskfiles = [
        format!("tasks:\n  a: ls {}", "{{if .V10}}{{end}}".repeat(50)),
        format!("tasks:\n  a: ls {{{{if .V10{}}}}}{{{{end}}}}", " | trim".repeat(50)),
        format!("tasks:\n  a: {{deps: [{}]}}\n", others.replace(' ', ","))
            + &lines(50, |n| format!("  t{n}: ls\n")),
    ];
    for (command, name, start, ends) in [
        ("just a", "justfile", just, &justfiles[..]),
        ("make a", "Makefile", make, &makefiles),
        ("task a", "Taskfile.yml", task, &taskfiles),
    ] {
        assert_eq!(decide("", &[(name, &start)], command).error(), None, "{name}");
        for end in ends {
            let decision = decide("", &[(name, &format!("{start}{end}\n"))], command);
            assert!(decision.error().is_some_and(|error| error.contains("steps")), "{end:.80}");
        }
    }
}

#[test]
fn a_description_gives_values_and_fixed_effects() {
    let policy = r#"
        describe program "./reset" { delete "./data/**", sql "drop" }
        describe program "prune" { value flag "--keep", delete operands }
        block delete "./data/*"
        ask sql "drop"
    "#;
    assert_eq!(decide(policy, &[], "./reset").reasons().len(), 2);
    assert_eq!(common::verdict(policy, "prune --keep data/a logs"), Verdict::Pass);
    assert_eq!(common::verdict(policy, "prune --keep logs data/a"), Verdict::Block);
}
