//! What asking git adds to a call, beside `git status`: `cargo bench --bench loss`.

mod support;

use std::{fs, path::Path, process::Command};

use support::{race, time};

const POLICY: &str = env!("CARGO_BIN_EXE_policy");

fn run(home: &Path, program: &str, arguments: &[&str]) -> String {
    let mut command = Command::new(program);
    command.args(arguments).current_dir(home.join("app")).env("HOME", home);
    String::from_utf8(command.output().unwrap().stdout).unwrap()
}

fn main() {
    for files in [1_000, 50_000] {
        let home = tempfile::tempdir().unwrap();
        let home = home.path();
        for number in 0..files {
            let folder = home.join(format!("app/src/d{}", number / 50));
            fs::create_dir_all(&folder).unwrap();
            fs::write(folder.join(format!("f{number}.ts")), format!("{number}\n")).unwrap();
        }
        // Git reads a file again if it is no older than the index.
        std::thread::sleep(std::time::Duration::from_secs(1));
        let git = |line: &str| run(home, "git", &line.split(' ').collect::<Vec<_>>());
        let commit =
            "-c user.name=dev -c user.email=dev@example.com -c gc.auto=0 commit --allow-empty -m";
        git("init -b main");
        git("add -A");
        git(&format!("{commit} first"));
        git(&format!("{commit} second"));
        git("branch other");

        println!("{files} files");
        let explain = |command| run(home, POLICY, &["explain", command]);
        for command in [
            "git reset --hard",
            "git reset --hard HEAD~1",
            "git clean -fd",
            "git branch -D other",
            "rm -r src/d1",
            "rm -r src",
        ] {
            assert!(explain(command).contains("nothing would be lost"), "{command}");
            let [status, plain, asking] = race(
                31,
                1,
                [&mut || drop(git("status")), &mut || drop(explain("ls")), &mut || {
                    drop(explain(command))
                }],
            );
            let added = asking - plain;
            println!(
                "  {command}: adds {}, {:.2} times git status ({})",
                time(added),
                added / status,
                time(status)
            );
        }
    }
}
