//! Whether a row's conditions hold for an action. One on something that the action lacks is false.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Scene, Tally, branch, input};
use crate::{
    action::{Action, BRANCH_FACT, Command, Head, Kind, Reading},
    diagnostic::Span,
    exact,
    loss::Standing,
    pattern::{Folders, Lead, Patterns},
    stakes::{Audience, Change},
    table::{Check, Condition, Field, Keyed, Property, Row},
    text::Text,
    verdict::Verdict,
};

/// One action on its way down the table.
pub(crate) struct View<'a> {
    pub(super) scene: &'a Scene<'a>,
    pub(super) action: &'a Action,
    pub(super) command: Option<&'a Command>,
    pub(super) folders: Folders<'a>,
    /// What is checked out, where the call has made the `branch` fact stale.
    pub(super) head: Option<&'a Head>,
    /// What the action is taken to lose.
    pub standing: Standing,
    lead: Lead,
    at: usize,
    tally: &'a Tally,
    /// A bit for each tag.
    tags: SmallVec<[u64; 2]>,
    /// Whether each `content`, by its address, holds. An anchor's is asked for by every rule in it.
    searched: RefCell<FxHashMap<*const Patterns, bool>>,
}

/// Why a row does not match.
pub(crate) enum Obstacle<'a> {
    Condition(&'a Condition),
    /// A `pass` on a path pattern never matches an unresolved path.
    UnresolvedPath(&'a Condition),
    /// The action is one that only a rule that names it can object to.
    Unnamed,
    Lapsed(Span),
}

impl<'a> Scene<'a> {
    /// `action` is number `at` of the call.
    pub fn view(&'a self, at: usize, action: &'a Action, tally: &'a Tally) -> View<'a> {
        let mut folders = self.folders();
        folders.root = action.root.as_deref().or(folders.root);
        let command = self.effects.command_of(action);
        View {
            scene: self,
            action,
            command,
            lead: command.map_or(Lead::UNKNOWN, Lead::of_command),
            folders: if action.remote { Folders::default() } else { folders },
            head: branch::heads(self.effects, at, action)[0],
            standing: Standing::InDoubt,
            at,
            tally,
            searched: RefCell::default(),
            tags: match self.table.tags.len().div_ceil(64) {
                ..=2 => SmallVec::from_buf([0; 2]),
                words => SmallVec::from_elem(0, words),
            },
        }
    }
}

impl<'a> View<'a> {
    pub fn tag(&mut self, row: &Row) {
        for tag in row.tags.iter() {
            self.tags[tag / 64] |= 1 << (tag % 64);
        }
    }

    /// A bit for each of the first 64 tags.
    pub(super) fn first_tags(&self) -> u64 {
        self.tags.first().copied().unwrap_or(0)
    }

    /// Whether `row` would match if the action's loss were as it asks.
    pub(super) fn hangs_on_loss(&self, row: &'a Row) -> bool {
        let mut others = self.scene.table.conditions_of(row).filter(|it| !it.check.is_about_loss());
        row.build_output.is_some() && others.all(|it| self.holds(&it.check) != it.negated)
    }

    /// `None` if `row`, which must be of the action's kind, matches.
    pub fn obstacle(&self, row: &'a Row) -> Option<Obstacle<'a>> {
        if let Some(until) = row.until.as_ref().filter(|_| row.has_lapsed(self.scene.time)) {
            return Some(Obstacle::Lapsed(until.span));
        }
        let is_unnamed = match self.action.reading {
            Reading::OtherCase if !row.is_std => true,
            Reading::Plain if !self.action.inner => false,
            _ => self.scene.table.is_blanket(row),
        };
        if is_unnamed && row.verdict != Some(Verdict::Pass) {
            return Some(Obstacle::Unnamed);
        }
        let mut conditions = self.scene.table.conditions_of(row);
        if let Some(failed) =
            conditions.clone().find(|condition| self.holds(&condition.check) == condition.negated)
        {
            return Some(Obstacle::Condition(failed));
        }
        let is_doubtful = row.verdict == Some(Verdict::Pass)
            && self.action.unresolved
            && self.action.kind.has_path();
        is_doubtful
            .then(|| conditions.find(|condition| condition.check.path_patterns().is_some()))?
            .map(Obstacle::UnresolvedPath)
    }

    /// Whether the exception whose body is `row` matches.
    pub(super) fn is_excepted_by(&self, row: &'a Row) -> bool {
        let table = self.scene.table;
        row.kinds.contains(self.action.kind)
            && !row.has_lapsed(self.scene.time)
            && (!self.action.unresolved || table.takes_unresolved(row))
            && table.conditions_of(row).all(|it| self.holds(&it.check) != it.negated)
    }

    fn holds(&self, check: &Check) -> bool {
        match check {
            Check::Subject(patterns) => self.has_subject(patterns),
            Check::Field(field, patterns) => self.has_field(*field, patterns),
            Check::Keyed(keyed, key, value) => self.has_keyed(*keyed, key, value.as_deref()),
            Check::Property(property) => self.has_property(*property),
            Check::Tagged(tag) => self.tags[tag / 64] & 1 << (tag % 64) != 0,
            Check::Seen(counter, least) => self.tally.reaches(*counter, *least, self.at),
        }
    }

    fn has_property(&self, property: Property) -> bool {
        let action = self.action;
        let audience = || match (action.kind, self.command) {
            (Kind::Exec, Some(command)) => command.output,
            (Kind::Read, Some(command)) => command.input,
            (Kind::Read, None) => Audience::Conversation,
            _ => Audience::Program,
        };
        match property {
            Property::Recursive => action.recursive,
            Property::Unresolved => action.unresolved,
            Property::Remote => action.remote,
            Property::Scripted => action.scripted,
            Property::Attributed => self.scene.attribution().is_some(),
            Property::Recoverable => self.standing == Standing::Recoverable,
            Property::Unrecoverable => self.standing == Standing::Unrecoverable,
            Property::Replaces => action.change.replaces(),
            Property::Appends => action.change == Change::Appends,
            Property::Redirected => action.redirected && action.kind != Kind::Fetch,
            Property::Shown => audience() == Audience::Conversation,
            Property::Captured => audience() == Audience::Nobody,
            Property::Unfiltered => action.unfiltered,
            Property::Harmless => matches!(self.scene.effects.harms.get(self.at), Some(None)),
        }
    }

    fn has_subject(&self, patterns: &Patterns) -> bool {
        let subject = &self.action.subject;
        match self.action.kind {
            Kind::Exec => self.has_field(Field::By, patterns),
            Kind::Read | Kind::Write | Kind::Delete => patterns.matches_path(subject, self.folders),
            Kind::Fetch => patterns.iter().any(|pattern| pattern.matches_host(subject)),
            Kind::Sql => patterns.iter().any(|pattern| pattern.matches_statement(subject)),
            Kind::Eval | Kind::Opaque | Kind::Use => patterns.matches(subject),
        }
    }

    fn has_field(&self, field: Field, patterns: &Patterns) -> bool {
        let (scene, call, action) = (self.scene, self.scene.call, self.action);
        let matches = |text: Option<&str>| text.is_some_and(|text| patterns.matches(text));
        match field {
            Field::Tool => {
                patterns.matches(&call.tool) || matches(call.tool_class().map(|class| class.name()))
            }
            Field::Harness => matches(call.harness.as_deref()),
            Field::Agent => patterns.matches(&call.agent),
            Field::Mode => matches(call.mode.as_deref()),
            Field::Cwd => patterns.matches_path(call.folder(), scene.folders()),
            Field::By => self.command.is_some_and(|command| {
                patterns.match_led(self.lead, command, self.folders).is_some()
            }),
            Field::Via => {
                action.by.is_some_and(|by| scene.lineage.is_wrapped(by, patterns, scene.folders()))
            }
            Field::From => {
                action.by.is_some_and(|by| scene.lineage.is_fed(by, patterns, scene.folders()))
            }
            Field::Arg => self.command.is_some_and(|command| {
                command.operands.iter().any(|operand| matches_word(patterns, command, operand))
            }),
            Field::Path => {
                action.kind.has_path() && patterns.matches_path(&action.subject, self.folders)
            }
            Field::Url => matches(action.url.as_deref()),
            Field::Method => matches(action.method.as_deref()),
            Field::Variable => self
                .command
                .is_some_and(|command| command.variables.iter().any(|name| patterns.matches(name))),
            Field::Exactly => action.by.is_some_and(|by| {
                patterns.matches(&exact::line(
                    scene.effects,
                    by,
                    &call.workspace.root,
                    call.folder(),
                ))
            }),
            Field::Removes => action.replaced.as_deref().is_some_and(|old| {
                let new = action.content.as_deref().unwrap_or_default();
                patterns.iter().any(|pattern| pattern.is_added(old, new))
            }),
            Field::Content => action.content.as_deref().is_some_and(|new| self.adds(new, patterns)),
        }
    }

    fn adds(&self, new: &str, patterns: &Patterns) -> bool {
        let old = self.action.replaced.as_deref().unwrap_or_default();
        let search = || patterns.iter().any(|pattern| pattern.is_added(new, old));
        *self.searched.borrow_mut().entry(patterns).or_insert_with(search)
    }

    fn has_keyed(&self, keyed: Keyed, key: &Patterns, value: Option<&Patterns>) -> bool {
        let takes = |given: Option<&str>| {
            value.is_none_or(|value| given.is_some_and(|given| value.matches(given)))
        };
        let is_pair = |(name, given): &(Text, Text)| key.matches(name) && takes(Some(given));
        match keyed {
            Keyed::Flag => self.command.is_some_and(|command| {
                let mut named = command
                    .flags
                    .iter()
                    .filter(|flag| flag.spellings().any(|name| matches_word(key, command, name)));
                named.any(|flag| {
                    let given = flag.value.as_deref();
                    value.is_none_or(|value| {
                        given.is_some_and(|it| matches_word(value, command, it))
                    })
                })
            }),
            Keyed::Env => self.command.is_some_and(|command| command.env.iter().any(is_pair)),
            Keyed::Input => input::holds(&self.scene.call.input, key, value),
            Keyed::Fact => {
                let mut facts = self.scene.facts.iter();
                let is_current = |name: &Text| self.head.is_none() || name != BRANCH_FACT;
                facts.any(|fact| is_current(&fact.0) && is_pair(fact))
                    || self.head.filter(|_| key.matches(BRANCH_FACT)).is_some_and(|head| match head
                    {
                        Head::Branch(name) => takes(Some(name)),
                        Head::Detached => false,
                        Head::Unknown => true,
                    })
            }
        }
    }
}

/// Windows's own commands take their words in any case, but not the options of their twins.
fn matches_word(patterns: &Patterns, command: &Command, word: &str) -> bool {
    let folds = command.windows_name.is_some() && !(word.len() == 2 && word.starts_with('-'));
    patterns.matches(word) || folds && patterns.iter().any(|it| it.matches_folding(word, true))
}
