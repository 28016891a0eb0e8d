//! A project and a state folder as the release left them.

use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use crate::rig::Rig;

pub fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/compat/0.1.0").join(name)
}

pub fn read(name: &str) -> String {
    fs::read_to_string(path(name)).unwrap()
}

/// With every stored time set to two minutes ago.
pub fn restored() -> Rig {
    let rig = Rig::new("");
    let then = humantime::format_rfc3339_millis(SystemTime::now() - Duration::from_secs(120));
    let time = regex::Regex::new(r#""time":"[^"]+""#).unwrap();
    let redated = |text: &str| time.replace_all(text, format!(r#""time":"{then}""#)).into_owned();
    copy(&rig, &path("project"), &rig.project(), &str::to_owned);
    copy(&rig, &path("state"), &rig.state(""), &redated);
    rig
}

fn copy(rig: &Rig, from: &Path, to: &Path, change: &dyn Fn(&str) -> String) {
    if from.is_file() {
        rig.sandbox.write(to, change(&fs::read_to_string(from).unwrap()));
        return;
    }
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        copy(rig, &entry.path(), &to.join(entry.file_name()), change);
    }
}
