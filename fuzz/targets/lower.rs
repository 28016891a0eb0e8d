//! Any command gets a decision and a trace that agree.
//!
//! `decide` turns a panic into a refusal, but libFuzzer's panic hook aborts before that can happen.
#![no_main]

use std::sync::LazyLock;

use toolpf::{Call, Context, Files, Policy, Workspace};

static POLICY: LazyLock<Policy> =
    LazyLock::new(|| Policy::compile(r#"include "std:default""#).unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    // What follows a form feed is on the disk, under a name for each language.
    let (command, script) = text.split_once('\u{c}').unwrap_or((text, text));
    let files = ["s.sh", "s.py", "s.js", "s.pl", "s.rb", "s.sql", "s.patch", "package.json"]
        .iter()
        .fold(Files::new(), |files, name| files.file(format!("/home/dev/app/{name}"), script));
    let context = Context::new().host(&files);
    let call = Call::shell(command, &Workspace::new("/home/dev/app").home("/home/dev"));
    let decision = POLICY.decide_with(&call, &context);
    serde_json::to_string(&decision).unwrap();
    // Drawing a trace takes far longer than deciding.
    if text.len().is_multiple_of(8) {
        let trace = POLICY.explain(&call, &context);
        assert_eq!(trace.decision().verdict(), decision.verdict(), "{trace}");
        trace.render(false);
        serde_json::to_string(&trace).unwrap();
    }
});
