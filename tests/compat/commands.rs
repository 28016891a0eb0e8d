//! Options, exit statuses and JSON output.

use serde_json::Value;

use crate::{release, rig::lines};

/// Fields that hold text for people, or the time, of which only the type is promised.
const FREE: &[&str] = &["message", "help", "error", "text", "time", "from", "to", "digest"];

/// Where `new` fails to hold all that `old` does. It may have more fields.
fn departure(old: &Value, new: Option<&Value>, at: &str) -> Option<String> {
    let is_free = FREE.iter().any(|name| at.ends_with(&format!(".{name}")));
    match (old, new) {
        (Value::Object(old), Some(Value::Object(new))) => {
            old.iter().find_map(|(key, old)| departure(old, new.get(key), &format!("{at}.{key}")))
        }
        (Value::Array(old), Some(Value::Array(new))) if old.len() == new.len() => {
            let mut pairs = old.iter().zip(new).enumerate();
            pairs.find_map(|(index, (old, new))| {
                departure(old, Some(new), &format!("{at}[{index}]"))
            })
        }
        (Value::String(_), Some(Value::String(_))) if is_free => None,
        _ if Some(old) == new => None,
        _ => Some(format!(
            "{at} was {old}, and is {}",
            new.map_or("absent".into(), Value::to_string)
        )),
    }
}

#[test]
fn each_recorded_run_has_the_same_status_and_json() {
    let runs = lines(&release::read("runs.jsonl"));
    assert!(runs.len() > 40);
    for run in runs {
        let line = run["run"].as_str().unwrap();
        let words = shlex::split(line).unwrap();
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let ran = release::restored().sandbox.run(&words, run["input"].as_str().unwrap_or(""));
        assert_eq!(ran.code, run["status"], "{line}: {ran:?}");
        if let Some(old) = run.get("json") {
            assert_eq!(departure(old, Some(&lines(&ran.stdout).into()), ""), None, "{line}");
        }
    }
}

#[test]
fn each_command_has_its_options() {
    let rig = release::restored();
    for line in release::read("options.txt").lines() {
        let (command, options) = line.split_once(' ').unwrap();
        let help = rig.run(&[command, "--help"]).out;
        let declared = help.lines().map(str::trim).filter(|line| line.starts_with('-'));
        let declared: Vec<_> = declared.flat_map(|line| line.split([' ', ',']).take(3)).collect();
        for option in options.split(' ') {
            assert!(declared.contains(&option), "policy {command} {option}");
        }
    }
}
