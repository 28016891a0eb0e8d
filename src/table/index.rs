//! Finds the few rows that could match an action.
//!
//! A row is filed under the words of which any action that it matches must have one: a program's
//! name, a path segment, a host or a tool. Keys are hashes, as a collision only adds a candidate.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Check, Field, Row, Table};
use crate::{
    action::{Action, Command, Kind},
    pattern::{Pattern, Patterns},
};

/// A row with more patterns is tried for every action of its kind, which keeps the index linear
/// in the policy when many rules share one big table.
const MOST_KEYS: usize = 128;

#[derive(Debug, Default)]
pub(super) struct Index {
    unkeyed: [Vec<u32>; Kind::ALL.len()],
    keyed: FxHashMap<u64, SmallVec<[u32; 4]>>,
}

#[derive(Clone, Copy)]
enum Part {
    Program,
    Subject,
}

impl Index {
    pub fn new(table: &Table) -> Self {
        let mut index = Self::default();
        for (row, number) in table.rows.iter().zip(0..) {
            for kind in row.kinds.iter() {
                let Some((part, words)) = filing(table, row, kind) else {
                    index.unkeyed[kind as usize].push(number);
                    continue;
                };
                for word in words {
                    let rows = index.keyed.entry(key(kind, part, word)).or_default();
                    if rows.last() != Some(&number) {
                        rows.push(number);
                    }
                }
            }
        }
        index
    }
}

impl Table {
    /// In order, the rows of the action's kind that could match it, with their numbers.
    pub fn candidates(
        &self,
        action: &Action,
        by: Option<&Command>,
    ) -> impl Iterator<Item = (usize, &Row)> + use<'_> {
        let mut keyed = SmallVec::<[u32; 32]>::new();
        let mut look_up = |part, word: &str| {
            if let Some(rows) = self.index.keyed.get(&key(action.kind, part, word)) {
                keyed.extend_from_slice(rows);
            }
        };
        if let Some(command) = by {
            look_up(Part::Program, &command.program);
        }
        match action.kind {
            Kind::Exec | Kind::Sql => {}
            kind if kind.has_path() => {
                action.subject.split('/').for_each(|segment| look_up(Part::Subject, segment))
            }
            _ => look_up(Part::Subject, &action.subject),
        }
        keyed.sort_unstable();
        keyed.dedup();

        let mut unkeyed = self.index.unkeyed[action.kind as usize].iter().copied().peekable();
        let mut keyed = keyed.into_iter().peekable();
        std::iter::from_fn(move || {
            let earlier = keyed.next_if(|next| unkeyed.peek().is_none_or(|other| next < other));
            let number = earlier.or_else(|| unkeyed.next())? as usize;
            Some((number, self.rows.get(number)?))
        })
    }
}

fn filing<'t>(table: &'t Table, row: &'t Row, kind: Kind) -> Option<(Part, Vec<&'t str>)> {
    table.required_by(row).find_map(|check| match (check, kind) {
        (Check::Subject(patterns), Kind::Exec) | (Check::Field(Field::By, patterns), _) => {
            Some((Part::Program, words(patterns, program)?))
        }
        (check, kind) if kind.has_path() => {
            Some((Part::Subject, words(check.path_patterns()?, segment)?))
        }
        (Check::Subject(patterns), kind) if kind != Kind::Sql => {
            Some((Part::Subject, words(patterns, whole)?))
        }
        _ => None,
    })
}

/// One word for each pattern, if each has one. Case is folded for ASCII alone, so only that will do.
fn words(patterns: &Patterns, word: fn(&Pattern) -> Option<&str>) -> Option<Vec<&str>> {
    if patterns.len() > MOST_KEYS {
        return None;
    }
    patterns.iter().map(|pattern| word(pattern).filter(|word| word.is_ascii())).collect()
}

fn program(pattern: &Pattern) -> Option<&str> {
    pattern.words().next().filter(|word| pattern.is_plain(word) && !word.contains('/'))
}

fn segment(pattern: &Pattern) -> Option<&str> {
    pattern.segments().filter(|&segment| pattern.is_plain(segment) && segment != "..").last()
}

fn whole(pattern: &Pattern) -> Option<&str> {
    Some(pattern.text.as_str()).filter(|text| pattern.is_plain(text))
}

/// FNV-1a, blind to ASCII case.
fn key(kind: Kind, part: Part, word: &str) -> u64 {
    let bytes = [kind as u8, part as u8]
        .into_iter()
        .chain(word.bytes().map(|byte| byte.to_ascii_lowercase()));
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}
