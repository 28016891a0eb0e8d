//! The work that git's commands throw away.

use crate::{
    catalog::Git,
    lower::sink::{Run, Sink},
    stakes::Work,
    text::Text,
};

/// `None` if the command throws nothing away, or only files that it names.
pub fn discarded(sink: &mut Sink<'_>, command: Git, run: &Run<'_>) -> Option<Work> {
    let has = |flag| sink.has_flag(run, flag);
    let words = || run.texts().map(Text::from);
    let revision = words().next();
    Some(match command {
        Git::Reset if has("--hard") => Work::Tree { revision, moves_branch: true },
        Git::Checkout | Git::Switch if has("--force") => match has("-B") || has("-C") {
            true => Work::NotKnown,
            false => Work::Tree { revision, moves_branch: false },
        },
        Git::Clean => Work::Untracked { arguments: clean_arguments(sink, run)? },
        Git::Branch if has("--remotes") => return None,
        Git::Branch if has("-D") || has("--delete") => Work::Branches(words().collect()),
        Git::Stash => match run.first()? {
            "clear" => Work::Stashes { all: true },
            "drop" => Work::Stashes { all: false },
            _ => return None,
        },
        Git::Worktree if run.first() == Some("remove") => {
            Work::Worktree(sink.resolve(run.texts().nth(1)?))
        }
        _ => return None,
    })
}

/// The options that choose what goes, and then the paths.
fn clean_arguments(sink: &mut Sink<'_>, run: &Run<'_>) -> Option<Vec<Text>> {
    let mut arguments = Vec::new();
    for flag in &sink.command_mut(run)?.flags {
        let known = ["-d", "-x", "-X", "-f", "-e"];
        if let Some(name) = flag.spellings().find(|name| known.contains(name)) {
            arguments.push(name.into());
            arguments.extend(flag.value.clone().filter(|_| name == "-e"));
        }
    }
    arguments.push("--".into());
    arguments.extend(run.texts().map(Text::from));
    Some(arguments)
}
