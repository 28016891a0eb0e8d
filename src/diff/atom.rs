//! The facts about an action and its call that a verdict hangs on.

use crate::{
    date::Day,
    pattern::Pattern,
    table::{Field, Keyed, Property},
};

/// Which action of a call a fact is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    /// The one that is judged differently, with its command and its call.
    Own,
    /// The `exec` of that command.
    Exec,
    /// The runner or tool that it is inside of.
    Outer,
}

/// What a pattern is compared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Topic {
    /// The subject, where that is no command. An `exec` is `by` itself.
    Subject,
    Field(Field),
    Keyed(Keyed),
}

#[derive(Clone)]
pub enum Atom<'a> {
    Matches(Slot, Topic, &'a Pattern, Option<&'a Pattern>),
    Is(Slot, Property),
    /// A command causes the action, not a tool by itself.
    HasCommand,
    /// It is in a recipe or a module, or stems from an unlikely reading.
    Inner(Slot),
    Seen(Slot, &'a str, u64),
    IsOver(Day),
    /// One of which nothing is known but its name.
    Other(String),
}

impl Atom<'_> {
    /// The same for the same fact in either policy.
    pub fn key(&self) -> String {
        match self {
            Self::Matches(slot, topic, pattern, None) => format!("{slot:?} {topic:?} {pattern}"),
            Self::Matches(slot, topic, key, Some(value)) => {
                format!("{slot:?} {topic:?} {key} = {value}")
            }
            Self::Is(slot, property) => format!("{slot:?} {property:?}"),
            Self::HasCommand => "command".into(),
            Self::Inner(slot) => format!("{slot:?} inner"),
            Self::Seen(slot, counter, least) => format!("{slot:?} seen {counter} {least}"),
            Self::IsOver(day) => format!("after {day}"),
            Self::Other(name) => format!("other {name}"),
        }
    }

    /// Whether this cannot hold while `other` comes out as `outcome`.
    pub fn rules_out(&self, other: &Self, outcome: bool) -> bool {
        use Property::*;
        match (self, other, outcome) {
            (Self::Is(slot, own), Self::Is(same, other), true) if slot == same => {
                matches!(
                    (own, other),
                    (Recoverable, Unrecoverable) | (Replaces, Appends) | (Shown, Captured)
                )
            }
            (Self::Seen(slot, name, count), Self::Seen(same, other, least), false) => {
                slot == same && name == other && count >= least
            }
            (Self::IsOver(day), Self::IsOver(earlier), false) => day >= earlier,
            _ => false,
        }
    }
}
