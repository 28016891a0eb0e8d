//! Any text either compiles to a policy that can be linted and used, or gets errors that can be drawn.
#![no_main]

use toolpf::{Call, Context, Files, Policy, Workspace};

libfuzzer_sys::fuzz_target!(|text: &str| {
    // The text may include itself, or read itself as a table.
    let files = Files::new().file("policy.pf", text).file("other.pf", text);
    match Policy::builder().loader(&files).file("policy.pf").build() {
        Ok(policy) => {
            policy.lint().render(false);
            policy.table().to_string();
            let workspace = Workspace::new("/home/dev/app").home("/home/dev");
            let call = Call::shell("sudo git push -f && cat .env >a; rm -rf src $X/*", &workspace);
            let trace = policy.explain(&call, &Context::new());
            assert_eq!(trace.decision().verdict(), policy.decide(&call).verdict(), "{trace}");
        }
        Err(errors) => assert!(!errors.render(false).is_empty()),
    }
});
