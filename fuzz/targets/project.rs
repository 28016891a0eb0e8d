//! Any task runner's file, and any imported module, gets a decision.
#![no_main]

use std::sync::LazyLock;

use toolpf::{Call, Context, Files, Policy, Workspace};

static POLICY: LazyLock<Policy> =
    LazyLock::new(|| Policy::compile(r#"include "std:default""#).unwrap());

/// A command, the file that it reads first, and one that this may bring in.
const READERS: [(&str, &str, &str); 8] = [
    ("make; make a V=b", "Makefile", "b.mk"),
    ("just; just a b", "justfile", "b.just"),
    ("task; task a V=b -- c", "Taskfile.yml", "b/Taskfile.yml"),
    ("mise run a b", "mise.toml", "mise-tasks/b"),
    ("pnpm -r a; turbo a; run-s 'a*'", "package.json", "b/package.json"),
    ("pnpm --filter b a", "pnpm-workspace.yaml", "b/package.json"),
    ("python3 a.py b", "a.py", "b/__init__.py"),
    ("node a.js b", "a.js", "b.js"),
];

libfuzzer_sys::fuzz_target!(|text: &str| {
    // The first byte picks the reader, and a form feed parts the files.
    let (Some(choice), Some(text)) = (text.bytes().next(), text.get(1..)) else { return };
    let (command, first, second) = READERS[usize::from(choice) % READERS.len()];
    let (outer, inner) = text.split_once('\u{c}').unwrap_or((text, text));
    let path = |name| format!("/home/dev/app/{name}");
    let files = Files::new().file(path(first), outer).file(path(second), inner);
    let context = Context::new().host(&files);
    let call = Call::shell(command, &Workspace::new("/home/dev/app").home("/home/dev"));
    let decision = POLICY.decide_with(&call, &context);
    if text.len().is_multiple_of(8) {
        let trace = POLICY.explain(&call, &context);
        assert_eq!(trace.decision().verdict(), decision.verdict(), "{trace}");
        trace.render(false);
    }
});
