//! Runs generated commands for real, each in a repository of its own, and compares what it held
//! before and after. Every path that they name lies in that temporary folder.

use std::{cell::Cell, collections::BTreeSet};

use proptest::{collection::vec, prelude::*, sample::select};
use toolpf::{Call, Context, Machine, Verdict};

use crate::{
    common::{compile, generate::check},
    project::Project,
};

const FILES: &[&str] = &[
    "src/app.ts",
    "src/util.ts",
    "src/legacy/a.ts",
    "src/local.ts",
    "src/new.ts",
    "docs/guide.md",
    "docs/a.ts",
    "notes.md",
    ".env",
    "data/raw.csv",
    "drafts/plan.md",
    "src/legacy/.hidden",
];
const FOLDERS: &[&str] = &["src", "src/legacy", "docs", "data", "drafts", "link", "link/"];
const BRANCHES: &[&str] = &["main", "merged", "pushed", "local", "twin"];
const REVISIONS: &[&str] = &["HEAD", "HEAD~1", "origin/main", "origin/pushed", "local", "merged"];

/// `WORK` stands for a line that is found nowhere else.
const STATES: &[&str] = &[
    "mkdir -p $(dirname FILE) && echo WORK >> FILE",
    "mkdir -p $(dirname FILE) && echo WORK > FILE",
    "mkdir -p $(dirname FILE) && echo WORK > FILE && git add -f FILE",
    "echo WORK > FILE && git add FILE && git commit -m work",
    "echo WORK > FILE && git stash -u",
    "git update-index --assume-unchanged FILE && echo WORK > FILE",
    "git rm --cached FILE && echo WORK > FILE",
    "rm FILE",
    "rm FILE && mkdir FILE && echo WORK > FILE/inner",
    "rm -r FOLDER && echo WORK > FOLDER",
    "git switch BRANCH",
    "git switch --detach && echo WORK > FILE && git add FILE && git commit -m work",
    "git branch twin BRANCH",
    "ln -s FOLDER link",
    "git init FOLDER && echo WORK > FOLDER/x && git -C FOLDER add x && git -C FOLDER commit -m x && rm FOLDER/x",
];
const COMMANDS: &[&str] = &[
    "git reset --hard",
    "git reset --hard REVISION",
    "git checkout -f BRANCH",
    "git checkout -- FILE",
    "git checkout REVISION -- FOLDER",
    "git checkout .",
    "git restore FOLDER",
    "git restore --source REVISION FILE",
    "git restore --staged --worktree .",
    "git clean -fd",
    "git clean -fdx FOLDER",
    "git -C FOLDER clean -ffdX",
    "git branch -D BRANCH",
    "git branch -D BRANCH twin",
    "git stash drop",
    "git rm -rf FOLDER",
    "rm FILE",
    "rm -rf FOLDER",
    "rm -rf FOLDER/*",
    "find FOLDER -name '*.ts' -delete",
    "cp FILE FILE",
    "cp -r FOLDER/. FOLDER",
    "mv FILE FILE",
    "mv FILE FOLDER/",
    "mv FOLDER FOLDER",
    "git show HEAD:src/app.ts > FILE",
    "git checkout BRANCH #",
    "git stash #",
    "git add -A #",
];
/// Marks a command that no rule here judges. It only changes the state for the next.
const UNJUDGED: &str = " #";

/// Each discard, delete and overwrite passes only if it is recoverable.
const POLICY: &str = r#"
    block exec { "git reset", "git clean", "git branch", "git stash drop" } not recoverable
    block exec "git checkout" flag "--force" not recoverable
    block delete not recoverable
    block write replaces not recoverable
"#;

fn filled(forms: &'static [&'static str]) -> impl Strategy<Value = String> {
    (select(forms), vec(any::<prop::sample::Index>(), 2)).prop_map(move |(form, picks)| {
        let kinds =
            [("FILE", FILES), ("FOLDER", FOLDERS), ("BRANCH", BRANCHES), ("REVISION", REVISIONS)];
        kinds.into_iter().fold(form.to_owned(), |form, (hole, words)| {
            let last = &picks[usize::from(forms == COMMANDS)];
            form.replacen(hole, words[picks[0].index(words.len())], 1)
                .replace(hole, words[last.index(words.len())])
        })
    })
}

/// Every line in a file, in an index, or in a commit that a ref, a HEAD or a stash leads to.
fn lines(project: &Project) -> BTreeSet<String> {
    let all = project.shell(
        r#"find . -name .git -prune -o -type f -exec cat {} +
           for repository in $(find . -name .git -prune); do (
               cd $repository/..
               git rev-list --objects --indexed-objects --all $(git stash list --format=%H) |
                   cut -c-40 | git cat-file --batch | grep -aE '^(work-[0-9]+|local|pushed)$' || true
           ) done"#,
    );
    all.lines().map(str::to_owned).filter(|it| it.starts_with("work-") || it == "local").collect()
}

#[test]
fn nothing_that_is_called_recoverable_loses_anything() {
    let (template, policy) = (Project::new(), compile(POLICY));
    let cases = std::env::var("LOSS_CASES").map_or(10, |count| count.parse().unwrap());
    let (passed, refused) = (Cell::new(0), Cell::new(0));
    let calls = vec((vec(filled(COMMANDS), 1..3), select(&[" && ", " || true; "][..])), 4);
    check(cases, (vec(filled(STATES), 1..5), calls).no_shrink(), |(states, calls)| {
        let project = template.copy();
        for (number, state) in states.iter().enumerate() {
            project.try_shell(&state.replace("WORK", &format!("work-{number}")));
        }
        for (commands, joint) in calls {
            let command = commands.join(joint).replace(UNJUDGED, "");
            let call = Call::shell(&command, &project.workspace());
            let verdict = policy.decide_with(&call, &Context::new().host(&Machine)).verdict();
            let count = if verdict == Verdict::Pass { &passed } else { &refused };
            count.set(count.get() + 1);
            for part in commands.iter().filter(|_| verdict == Verdict::Pass) {
                let (before, ran) = (lines(&project), project.try_shell(part));
                let is_whole = part.ends_with(UNJUDGED) || lines(&project).is_superset(&before);
                prop_assert!(is_whole, "`{}` loses work, in `{}`", part, command);
                if ran.is_none() && joint == " && " {
                    break;
                }
            }
        }
        Ok(())
    });
    println!("{passed:?} calls ran, and {refused:?} were refused");
    assert!(passed.get() > cases && refused.get() > cases / 2);
}
