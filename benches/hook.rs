//! The whole `policy hook` process beside an empty Rust program: `cargo bench --bench hook`.
//!
//! `TOOLPF_PEER` may name another hook's command line, to run beside them.

mod support;

use std::{
    env,
    fs::{self, File},
    io::Seek,
    path::PathBuf,
    process::{Command, Output},
};

use serde_json::{Value, json};
use support::{family, race, time};

const POLICY: &str = env!("CARGO_BIN_EXE_policy");

/// A temporary home with a project in it.
struct Bench(tempfile::TempDir);

impl Bench {
    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// `argv` as Claude Code would start it.
    fn command(&self, argv: &[&str]) -> Command {
        let mut command = Command::new(argv[0]);
        command.args(&argv[1..]).current_dir(self.path("app"));
        command.env_clear().env("PATH", env::var_os("PATH").unwrap_or_default());
        command.env("HOME", self.0.path()).env("CLAUDE_PROJECT_DIR", self.path("app"));
        command
    }

    fn run(&self, argv: &[&str]) -> Output {
        self.command(argv).stdin(File::open(self.path("payload")).unwrap()).output().unwrap()
    }

    /// A job that only spawns and waits. Any other work would count on both sides, and flatter the ratio.
    fn job(&self, argv: &[&str]) -> impl FnMut() + use<> {
        let (mut command, mut payload) =
            (self.command(argv), File::open(self.path("payload")).unwrap());
        let nowhere = || File::create("/dev/null").unwrap();
        command.stdin(payload.try_clone().unwrap()).stdout(nowhere()).stderr(nowhere());
        move || {
            payload.rewind().unwrap();
            assert!(command.status().unwrap().success());
        }
    }

    fn ask_about(&self, tool: &str, input: Value) {
        let payload = json!({
            "session_id": "bench", "transcript_path": self.path("transcript.jsonl"), "cwd": self.path("app"),
            "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input,
        });
        fs::write(self.path("payload"), payload.to_string()).unwrap();
    }

    /// The peak resident size of `argv` in MB, from GNU time.
    fn memory(&self, argv: &[&str]) -> f64 {
        let report = self.path("memory");
        self.run(&[&["/usr/bin/time", "-f", "%M", "-o", report.to_str().unwrap()], argv].concat());
        fs::read_to_string(report).unwrap().lines().last().unwrap().parse::<f64>().unwrap() / 1024.0
    }
}

fn main() {
    let bench = Bench(tempfile::tempdir().unwrap());
    fs::create_dir_all(bench.path("app/.git")).unwrap();
    fs::write(bench.path("app/.git/HEAD"), "ref: refs/heads/main\n").unwrap();
    fs::write(bench.path("empty.rs"), "fn main() {}").unwrap();
    let built = Command::new("rustc")
        .args(["-O", "-Cstrip=symbols", "empty.rs"])
        .current_dir(bench.path(""))
        .status();
    assert!(built.unwrap().success());
    let empty = bench.path("empty");
    let peer = env::var("TOOLPF_PEER").unwrap_or_default();
    let peer: Vec<_> = peer.split_whitespace().collect();

    let shell = |command| (command, "Bash", json!({ "command": command }));
    let write = |name, text| (name, "Write", json!({ "file_path": "src/a.rs", "content": text }));
    for ((name, tool, input), is_refused) in [
        (shell("git status && cargo test | tail -5"), false),
        (shell("git push --force"), true),
        (write("writing source", include_str!("../src/action.rs")), false),
        (write("writing a hash", "const BASE: &str = \"9fceb02d0ae598e95dc9\";"), false),
        (write("writing a password", "password: 'Zr8vK2FAKEm5Qx7Lp3Ty9Bn4'"), true),
    ] {
        bench.ask_about(tool, input);
        let denies =
            |argv: &[&str]| String::from_utf8_lossy(&bench.run(argv).stdout).contains("deny");
        assert_eq!(denies(&[POLICY, "hook"]), is_refused);
        let [floor, ours] = race(
            1_001,
            1,
            [&mut bench.job(&[empty.to_str().unwrap()]), &mut bench.job(&[POLICY, "hook"])],
        );
        println!("{name}");
        println!("  empty program {}", time(floor));
        println!(
            "  policy hook   {}, ratio {:.2}, {:.1} MB",
            time(ours),
            ours / floor,
            bench.memory(&[POLICY, "hook"])
        );
        if !peer.is_empty() && denies(&peer) != is_refused {
            println!("  peer          gives another answer");
        } else if !peer.is_empty() {
            let [theirs] = race(31, 1, [&mut bench.job(&peer)]);
            println!(
                "  peer          {}, ratio {:.0}, {:.1} MB",
                time(theirs),
                theirs / floor,
                bench.memory(&peer)
            );
        }
    }

    for rules in [10, 10_000, 100_000] {
        fs::write(bench.path("app/policy.pf"), family(rules)).unwrap();
        println!("policy hook with {rules} rules: {:.1} MB", bench.memory(&[POLICY, "hook"]));
    }
}
