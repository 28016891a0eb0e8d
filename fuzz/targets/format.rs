//! Formatting is idempotent, and keeps a policy's rules.
#![no_main]

use toolpf::{Policy, format};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(once) = format("policy.pf", text) else { return };
    let twice = format("policy.pf", &once).unwrap_or_else(|errors| panic!("{errors}"));
    assert_eq!(once, twice);
    let rules = |text: &str| Policy::compile(text).ok().map(|policy| policy.rules().count());
    assert_eq!(rules(text), rules(&once));
});
