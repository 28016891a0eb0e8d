//! A payload that cannot be read whole: a tool that has run must not be reported as blocked.

use super::*;

const AFTER_LS: &str = r#"{"hook_event_name": "PostToolUse", "session_id": "s", "tool_name": "Bash",
    "tool_input": {"command": "ls"}, "tool_response": RESPONSE}"#;

fn after(response: &str) -> String {
    AFTER_LS.replace("RESPONSE", response)
}

#[test]
fn a_response_need_not_be_text_or_small() {
    for response in [r#"{"stdout": "\ud83d"}"#.to_owned(), json!(vec![1; 120_000]).to_string()] {
        let event = Event::parse(after(&response).as_bytes()).unwrap();
        assert_eq!(event.stage(), Stage::After(Outcome::Succeeded));
        assert_eq!(event.input()["command"], "ls");
        let before = after(&response).replace("PostToolUse", "PreToolUse");
        assert!(Event::parse(before.as_bytes()).is_err());
    }
}

#[test]
fn what_is_left_of_a_later_event_says_only_that_the_tool_ran() {
    let huge = after(&json!({"stdout": "x".repeat(Event::MAX_BYTES)}).to_string());
    let bad_input = after("{}").replace("ls", r"\ud83d");
    for payload in [&huge, &bad_input, after(r#"{"stdout": "a"#).trim_end_matches('}')] {
        assert!(Event::parse(payload.as_bytes()).is_err());
        let event = Event::salvage(payload.as_bytes()).unwrap();
        assert_eq!((event.stage(), event.session()), (Stage::After(Outcome::Ran), Some("s")));
    }
}

#[test]
fn no_part_of_a_call_that_is_yet_to_run_is_salvaged() {
    let imitations = [
        json!({"tool_name": "Bash", "tool_input": {"hook_event_name": "PostToolUse", "error": 1}}),
        json!({"tool_name": "Bash", "tool_input": {"command": "\",\"hook_event_name\":\"PostToolUse\",\""}}),
        json!({"toolName": "bash", "toolArgs": {"toolResult": {}}}),
    ];
    let names = BEFORE.iter().flat_map(|row| row.1.split_whitespace());
    for payload in names.map(sample_json).chain(imitations).map(|json| json.to_string()) {
        for length in 0..=payload.len() {
            assert!(Event::salvage(&payload.as_bytes()[..length]).is_none(), "{length}: {payload}");
        }
    }
}

#[test]
fn every_harness_s_later_event_is_known_without_its_end() {
    for name in AFTER.iter().flat_map(|row| row.1.split_whitespace()) {
        let payload = fs::read(format!("{PAYLOADS}/{name}.json")).unwrap();
        let whole = payload.trim_ascii_end();
        let event = Event::salvage(&whole[..whole.len() - 1]).expect(name);
        assert_eq!(event.harness(), sample(name).harness(), "{name}");
    }
}
