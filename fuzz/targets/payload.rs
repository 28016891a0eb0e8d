//! Any bytes are either refused as a payload, or get a reply that is JSON.
#![no_main]

use std::sync::LazyLock;

use toolpf::{
    Policy, Workspace,
    harness::{Answer, Event},
};

static POLICY: LazyLock<Policy> =
    LazyLock::new(|| Policy::compile(r#"include "std:default""#).unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let event = match Event::parse(bytes) {
        Ok(event) => event,
        Err(error) => return assert!(!error.to_string().is_empty()),
    };
    event.identity();
    let message = match event.call(&Workspace::new("/home/dev/app").home("/home/dev")) {
        Ok(call) => POLICY.decide(&call).to_string(),
        Err(error) => error.to_string(),
    };
    for answer in [Answer::Warn(&message), Answer::Ask(&message), Answer::Block(&message)] {
        let reply = event.reply(answer);
        if !reply.stdout().is_empty() {
            serde_json::from_str::<serde_json::Value>(reply.stdout()).unwrap();
        }
    }
});
