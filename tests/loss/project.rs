//! A small committed project, in a temporary home.

use std::{fs, path::PathBuf, process::Command};

use toolpf::Workspace;

use crate::common::Sandbox;

pub const WORK: &str = "work that is nowhere else\n";
const COMMITTED: &str = "src/app.ts src/util.ts src/legacy/a.ts src/legacy/b.ts docs/guide.md build/icon.svg .env.example";

/// `main` is pushed. Of the other branches, only `local` has a commit that is nowhere else.
pub struct Project(pub Sandbox);

impl Project {
    pub fn new() -> Self {
        let project = Self(Sandbox::new());
        COMMITTED.split(' ').for_each(|name| drop(project.0.write(name, format!("{name}\n"))));
        project.0.write(".gitignore", ".env\ndata/\nout/\nnode_modules/\n*.db\n*.log\n");
        project.shell(
            "git init -b main && git add -A && git commit -m first && git init --bare ../origin.git
             git remote add origin ../origin.git && git branch merged
             for b in pushed local; do
                 git switch -c $b main; echo $b > src/$b.ts; git add -A; git commit -m $b
             done
             git switch main && git push -u origin main pushed",
        );
        project
    }

    /// Another like it, which is quicker than running git again.
    pub fn copy(&self) -> Self {
        let copy = Self(Sandbox::new());
        let mut cp = Command::new("cp");
        assert!(
            cp.arg("-R").arg(self.0.home.join(".")).arg(&copy.0.home).status().unwrap().success()
        );
        copy
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.project.join(name)
    }

    pub fn workspace(&self) -> Workspace {
        Workspace::new(&self.0.project).home(&self.0.home)
    }

    /// Runs a command that a test has made for this folder, and gives what it prints if it succeeds.
    pub fn try_shell(&self, command: &str) -> Option<String> {
        let mut shell = Command::new("bash");
        shell.args(["-ec", command]).current_dir(&self.0.project).env_clear();
        shell.env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", &self.0.home);
        shell.env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_CEILING_DIRECTORIES", &self.0.home);
        for who in ["AUTHOR", "COMMITTER"] {
            shell
                .env(format!("GIT_{who}_NAME"), "dev")
                .env(format!("GIT_{who}_EMAIL"), "dev@example.com");
        }
        let output = shell.output().unwrap();
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
    }

    #[track_caller]
    pub fn shell(&self, command: &str) -> String {
        self.try_shell(command).unwrap_or_else(|| panic!("{command} fails"))
    }

    /// Applies one step of a scene's `state`.
    pub fn set_up(&self, step: &str) {
        let (name, path) = step.split_once(' ').unwrap_or((step, ""));
        let put = |path: &str| drop(self.0.write(path, WORK));
        let git = |arguments: String| drop(self.shell(&format!("git {arguments}")));
        let commit =
            |folder: &str| git(format!("-C {folder} add -A && git -C {folder} commit -m work"));
        match name {
            "write" | "database" => put(path),
            "remove" => fs::remove_file(self.path(path)).unwrap(),
            "mkdir" => fs::create_dir_all(self.path(path)).unwrap(),
            "link" => std::os::unix::fs::symlink("data", self.path(path)).unwrap(),
            "cache" => put(&format!("{path}/CACHEDIR.TAG")),
            "worktree" => git(format!("worktree add {path} merged")),
            "twin" => git("branch twin local".into()),
            "no-git" => fs::remove_dir_all(self.path(".git")).unwrap(),
            "broken-index" => put(".git/index"),
            "stage" => {
                put(path);
                git(format!("add {path}"));
            }
            "hide" => {
                git(format!("update-index --skip-worktree {path}"));
                put(path);
            }
            "repository" => {
                put(&format!("{path}/lib.ts"));
                git(format!("init {path}"));
                commit(path);
            }
            "submodule" => {
                git(format!(
                    "-c protocol.file.allow=always submodule add -b main ../origin.git {path}"
                )
                .replace("../", "~/"));
                commit(".");
            }
            "stash" => {
                put("src/app.ts");
                git("stash".into());
            }
            "ahead" | "ahead2" => {
                put(&format!("src/{name}.ts"));
                commit(".");
            }
            "programs" => drop(self.shell(
                r#"printf '#!/bin/sh\ntouch %s/marker\ncat\n' ~ > ~/mark && chmod +x ~/mark
                   printf '* filter=mark\n*.md filter=a=b\n' > .git/info/attributes
                   cp ~/mark .git/hooks/post-index-change && touch src/* docs/*
                   for key in core.fsmonitor filter.mark.clean filter.a=b.process diff.external; do
                       git config $key ~/mark
                   done"#,
            )),
            _ => panic!("unknown step {step}"),
        }
    }
}
