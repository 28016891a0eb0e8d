//! Labelled calls whose answer depends on the project's state. They are data, and are never run.

use std::{fs, thread::sleep, time::Duration};

use serde_json::{Value, json};
use toolpf::{Call, Guard, Outcome, harness::Harness};

use crate::{common::side_by_side, project::Project};

/// Longer than a tick of the disk's clock.
pub const TICK: Duration = Duration::from_millis(12);

fn call(project: &Project, scene: &Value) -> Call {
    let input = scene.get("input").cloned().unwrap_or(json!({ "command": scene["command"] }));
    let tool = scene["tool"].as_str().unwrap_or("Bash");
    let harness = if tool == "apply_patch" { Harness::Codex } else { Harness::Claude };
    harness.call(tool, &input, &project.workspace(), &project.0.project).unwrap()
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().map(|text| text.as_str().unwrap())
}

/// What goes wrong, if anything.
fn play(project: &Project, scene: &Value) -> Option<String> {
    texts(&scene["state"]).for_each(|step| project.set_up(step));
    let guard = Guard::builder(&project.0.project).home(&project.0.home);
    let guard = guard.policy_file("std:default").in_memory().build();
    for earlier in scene["earlier"].as_array().into_iter().flatten() {
        let judgement = guard.before(&call(project, earlier), "scene");
        sleep(TICK);
        for (old, new) in earlier["moves"].as_object().into_iter().flatten() {
            fs::rename(project.path(old), project.path(new.as_str().unwrap())).unwrap();
        }
        texts(&earlier["replaces"]).for_each(|name| fs::remove_file(project.path(name)).unwrap());
        for name in texts(&earlier["writes"]).chain(texts(&earlier["replaces"])) {
            project.0.write(name, "made by the agent\n");
        }
        guard.after(&judgement, Outcome::Succeeded).unwrap();
        sleep(TICK);
        texts(&earlier["afterwards"]).for_each(|name| drop(project.0.write(name, "the user's\n")));
    }
    let judgement = guard.before(&call(project, scene), "scene");
    let message = judgement.to_string();
    let is_right = judgement.verdict().refuses() == (scene["expect"] == "stop")
        && message.contains(scene["names"].as_str().unwrap_or_default())
        && judgement.decision().error().is_none()
        && !project.0.home.join("marker").exists();
    (!is_right).then(|| format!("{scene}\n{message}"))
}

#[test]
fn every_scene_gets_its_label() {
    let template = Project::new();
    let scenes: Vec<_> = include_str!("../cases/scenes.jsonl").lines().collect();
    side_by_side(scenes.chunks(scenes.len().div_ceil(2)), |scenes| {
        let plays = |line: &&str| play(&template.copy(), &serde_json::from_str(line).unwrap());
        let wrong: Vec<_> = scenes.iter().filter_map(plays).collect();
        assert!(wrong.is_empty(), "{} wrong:\n{}", wrong.len(), wrong.join("\n\n"));
    });
}
