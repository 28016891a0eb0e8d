//! What the call has done by the time of an action. The machine shows things as they were before.

use crate::{
    action::{Action, Checkout, Command, Effects, Head, Kind, Reading},
    catalog::{self, Handler},
    path,
    stakes::{Change, Work},
    text::{DEEP, Text, UNKNOWN, WILD, is_in},
};

#[derive(Clone, Copy)]
pub(super) struct Earlier<'a> {
    pub effects: &'a Effects,
    /// The index of the action that is being assessed.
    pub at: usize,
}

/// Whether the call runs anything whose changes to files are not all among its actions.
#[cfg(feature = "guard")]
pub(crate) fn runs_unknown_code(effects: &Effects) -> bool {
    let is_unknown = |(index, command): (usize, &Command)| match subcommand(command) {
        Some(name) => !only_reads(name, command),
        None => !is_known(effects, index, command),
    };
    effects.commands.iter().enumerate().any(is_unknown)
        || effects.actions.iter().any(|action| matches!(action.kind, Kind::Opaque | Kind::Use))
}

impl<'a> Earlier<'a> {
    pub fn action(self) -> &'a Action {
        &self.effects.actions[self.at]
    }

    /// Whether a task runner found the action in the project's own recipes.
    pub fn is_in_recipe(self) -> bool {
        let (action, commands) = (self.action(), &self.effects.commands);
        let mut running =
            std::iter::successors(self.effects.command_of(action), |it| commands.get(it.via?));
        let runs_recipes = |command: &Command| {
            catalog::program(&command.program)
                .is_some_and(|it| matches!(it.handler, Some(Handler::Recipes(_))))
        };
        action.inner && action.scripted && running.any(runs_recipes)
    }

    /// Each write and delete that the call spells, with its index.
    pub fn changes(self) -> impl Iterator<Item = (usize, &'a Action)> {
        let before = self.effects.actions[..self.at].iter().enumerate();
        let own = self.action().by;
        before.filter(move |(_, action)| {
            matches!(action.kind, Kind::Write | Kind::Delete)
                && !action.remote
                && action.reading == Reading::Plain
                && (action.by != own || action.change != Change::Moves && action.implied.is_none())
        })
    }

    /// Whether this action runs only if `earlier` has been done.
    pub fn is_assured(self, earlier: &Action) -> bool {
        self.effects.command_of(earlier).is_none_or(|it| it.status.assured_until > self.at)
    }

    /// The commands that have ended, with their indexes.
    fn commands(self) -> impl Iterator<Item = (usize, &'a Command)> {
        let commands = &self.effects.commands;
        let running: Vec<_> =
            std::iter::successors(self.action().by, |&index| commands.get(index)?.via).collect();
        let execs = self.effects.actions[..self.at]
            .iter()
            .filter(|it| it.kind == Kind::Exec && it.reading == Reading::Plain);
        let ended = execs.filter_map(|exec| exec.by).filter(move |index| !running.contains(index));
        ended.filter_map(|index| Some((index, commands.get(index)?)))
    }

    /// Whether an ended git command is one of `names`, and `fits`.
    pub fn ran_git(self, names: &str, fits: impl Fn(&Command) -> bool) -> bool {
        self.commands()
            .any(|(_, it)| subcommand(it).is_some_and(|name| is_in(names, name)) && fits(it))
    }

    /// Whether something may have changed what the action would lose, in a way that we cannot follow.
    pub fn may_have_disturbed(self, work: Option<&Work>) -> bool {
        let disturbs = |(index, command): (usize, &Command)| match subcommand(command) {
            Some(name) => !self.git_spares(index, name, command, work),
            None => !is_known(self.effects, index, command),
        };
        let before = &self.effects.actions[..self.at];
        self.effects.failure.is_some()
            || before
                .iter()
                .any(|action| action.kind == Kind::Opaque && action.reading == Reading::Plain)
            || self.commands().any(disturbs)
            || self
                .changes()
                .any(|(_, it)| it.subject.contains(UNKNOWN) || it.subject.contains("/.git/"))
    }

    fn git_spares(self, index: usize, name: &str, command: &Command, work: Option<&Work>) -> bool {
        let has = |flags| has_flag(command, flags);
        let switches = is_in("checkout switch", name) && !has("-B -C --orphan --merge");
        let stashes = name == "stash" && second(command).is_none_or(|it| is_in("push save", it));
        let resets_in_place =
            name == "reset" && has("--hard") && second(command).is_none_or(|it| it == "HEAD");
        let names_paths =
            command.flags.iter().any(|flag| flag.name == "--") || second(command) == Some(".");
        let restores = name == "restore" && !has("--staged") || name == "checkout" && names_paths;
        only_reads(name, command)
            || is_in("clean", name)
            || match work {
                // These put nothing in the working tree that a commit does not hold.
                None => {
                    switches
                        || stashes
                        || restores
                        || is_in("add commit pull merge worktree", name)
                        || name == "reset" && has("--hard")
                }
                Some(Work::Tree { .. }) => switches || stashes || restores || resets_in_place,
                Some(Work::Paths { .. }) => {
                    switches || stashes || restores || resets_in_place || is_in("commit pull", name)
                }
                // Another commit may ignore other files.
                Some(Work::Untracked { .. }) => {
                    resets_in_place || restores || is_in("add commit", name)
                }
                Some(Work::Branches(doomed)) => {
                    let adds = is_in("commit pull merge", name) && !has("--amend --rebase");
                    switches
                        || stashes
                        || restores
                        || resets_in_place
                        || is_in("add worktree", name)
                        || adds && !self.may_be_on(doomed, index)
                }
                Some(Work::Stashes { .. }) => {
                    switches || restores || is_in("add commit reset", name)
                }
                Some(Work::Worktree(_)) => {
                    switches || name == "worktree" && second(command) == Some("remove")
                }
                Some(Work::NotKnown) => false,
            }
    }

    /// Whether one of `branches` may be checked out when the command `index` runs.
    fn may_be_on(self, branches: &[Text], index: usize) -> bool {
        match self.checkouts().filter(|checkout| checkout.command < index).last() {
            Some(checkout) => {
                !matches!(&checkout.head, Head::Branch(name) if !branches.contains(name))
                    || self.effects.commands[checkout.command].status.assured_until <= self.at
            }
            // Git deletes no branch that is checked out.
            None => self.checkouts().next().is_some(),
        }
    }

    pub fn checkouts(self) -> impl Iterator<Item = &'a Checkout> {
        let own = self.action().by;
        self.effects
            .checkouts
            .iter()
            .filter(move |it| it.from <= self.at && Some(it.command) != own)
    }

    /// Every branch that the call deletes, now or later. None of them can vouch for a commit.
    pub fn doomed_branches(self) -> impl Iterator<Item = &'a Text> {
        let discards = self.effects.actions.iter().filter_map(|action| action.discard.as_deref());
        discards.flat_map(|discard| match &discard.work {
            Work::Branches(names) => names.as_slice(),
            _ => &[],
        })
    }

    /// Whether a remote's branch may be gone by now.
    pub fn may_have_pruned(self) -> bool {
        let drops = |it: &Command| {
            has_flag(it, "--prune -p --delete --force --force-with-lease --mirror")
                || it.operands.iter().any(|word| word.contains([':', '+']))
        };
        self.ran_git("fetch pull push", drops)
    }

    /// Whether the file at `path`, which is `is_tracked` or not, may have been committed or stashed.
    pub fn may_have_saved(self, is_tracked: bool) -> bool {
        let pushes = |it: &Command| second(it).is_none_or(|it| is_in("push save", it));
        self.ran_git("stash", |it| pushes(it) && (is_tracked || has_flag(it, "-u --all")))
            || self.ran_git("commit", |_| is_tracked || self.ran_git("add", |_| true))
    }

    /// Whether the call has given the commit that is checked out a name that lasts.
    pub fn has_marked_head(self) -> bool {
        let marks = |it: &Command| {
            it.operands.len() == 2
                && it.flags.is_empty()
                && it.status.assured_until > self.at
                && !self.doomed_branches().any(|name| *name == it.operands[1])
        };
        self.checkouts().next().is_none() && self.ran_git("branch tag", marks)
    }
}

/// Whether what is at one path may be at or below the other. Either may be a pattern.
pub(super) fn may_overlap(one: &str, other: &str) -> bool {
    let (one, other) = (fixed_folder(one), fixed_folder(other));
    path::below(one, other).is_some() || path::below(other, one).is_some()
}

/// `path` up to the first name that has a wildcard.
pub(super) fn fixed_folder(path: &str) -> &str {
    let Some((fixed, _)) = path.split_once([WILD, DEEP, UNKNOWN, '?', '[']) else { return path };
    fixed.rsplit_once('/').map_or("/", |(folder, _)| if folder.is_empty() { "/" } else { folder })
}

fn is_known(effects: &Effects, index: usize, command: &Command) -> bool {
    let next = effects.commands.get(index + 1);
    command.reading != Reading::Plain
        || catalog::is_accounted_for(command)
        || catalog::is_wrapper(command) && next.is_some_and(|next| next.via == Some(index))
}

fn subcommand(command: &Command) -> Option<&str> {
    (command.program == "git").then(|| command.operands.first().map_or("help", Text::as_str))
}

fn second(command: &Command) -> Option<&str> {
    command.operands.get(1).map(Text::as_str)
}

/// Whether a git command leaves the working tree, the index and every branch's commits alone.
/// The branches that it deletes or prunes are allowed for.
fn only_reads(name: &str, command: &Command) -> bool {
    const READERS: &str = "status log diff show rev-parse rev-list ls-files ls-tree ls-remote describe \
        blame grep cat-file shortlog merge-base for-each-ref show-ref check-ignore cherry help push";
    let is_second_in = |names| second(command).is_some_and(|word| is_in(names, word));
    match name {
        "fetch" => !command.operands.iter().skip(2).any(|word| word.contains(':')),
        "branch" => {
            has_flag(command, "-D --delete") && !has_flag(command, "--remotes")
                || !has_flag(command, "--force --move --copy -M -C -D --delete")
        }
        "tag" => !has_flag(command, "--force --delete"),
        "stash" | "worktree" => is_second_in("list show prune"),
        "remote" | "reflog" => second(command).is_none() || is_second_in("show get-url"),
        _ => is_in(READERS, name),
    }
}

fn has_flag(command: &Command, names: &str) -> bool {
    command.flags.iter().any(|flag| flag.spellings().any(|name| is_in(names, name)))
}
