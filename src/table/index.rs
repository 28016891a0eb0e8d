//! Finds the few rows that could match an action.
//!
//! A row is filed under the words of which any action that it matches must have one: a program's
//! name, a path segment, a host or a tool. Keys are hashes, as a collision only adds a candidate.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Check, Condition, Field, Row};
use crate::{
    action::{Action, Command, Kind},
    path,
    pattern::{Anchor, Pattern, Patterns},
    shared::Shared,
};

/// A row with more patterns is tried for every action of its kind, which keeps the index linear
/// in the policy when many rules share one big table.
const MOST_KEYS: usize = 128;

#[derive(Debug, Default)]
pub(super) struct Index {
    /// Each with the tags that it needs. Most rows here only act on a tag.
    unkeyed: [Vec<(u32, u64)>; Kind::ALL.len()],
    keyed: FxHashMap<u64, SmallVec<[u32; 4]>>,
}

#[derive(Clone, Copy)]
enum Part {
    Program,
    /// The subject, or one segment of a path.
    Subject,
    ProgramStart,
    NameStart,
    NameEnd,
}

/// How many bytes at one end of a name stand for a glob such as `mkfs.*` or `*.pem`.
const EDGE: usize = 2;

type Keys = SmallVec<[u64; 4]>;

impl Index {
    pub fn new(rows: &[Shared<Row>], pool: &[Shared<Condition>]) -> Self {
        let mut index = Self::default();
        for (row, number) in rows.iter().zip(0..) {
            for kind in row.kinds.iter() {
                let Some(keys) = filing(pool, row, kind) else {
                    index.unkeyed[kind as usize].push((number, row.needed_tags));
                    continue;
                };
                for key in keys {
                    let rows = index.keyed.entry(key).or_default();
                    if rows.last() != Some(&number) {
                        rows.push(number);
                    }
                }
            }
        }
        index
    }

    /// In order, the numbers of the rows of the action's kind that could match it. It gives the next
    /// for the tags that the action has by then.
    pub fn candidates(
        &self,
        action: &Action,
        by: Option<&Command>,
    ) -> impl FnMut(u64) -> Option<usize> + use<'_> {
        let mut keyed = SmallVec::<[u32; 32]>::new();
        let mut look_up = |part, word: &[u8]| {
            if let Some(rows) = self.keyed.get(&key(action.kind, part, word)) {
                keyed.extend_from_slice(rows);
            }
        };
        for program in by.iter().flat_map(|it| [&it.program].into_iter().chain(&it.windows_name)) {
            let program = program.as_bytes();
            look_up(Part::Program, program);
            look_up(Part::ProgramStart, program.get(..EDGE).unwrap_or_default());
        }
        match action.kind {
            Kind::Exec | Kind::Sql => {}
            kind if kind.has_path() => {
                let (path, name) =
                    (action.subject.as_bytes(), path::file_name(&action.subject).as_bytes());
                path.strip_prefix(br"/\\")
                    .unwrap_or(path)
                    .split(|byte| *byte == b'/')
                    .for_each(|segment| look_up(Part::Subject, segment));
                look_up(Part::NameStart, name.get(..EDGE).unwrap_or_default());
                look_up(
                    Part::NameEnd,
                    name.get(name.len().saturating_sub(EDGE)..).unwrap_or_default(),
                );
            }
            _ => look_up(Part::Subject, action.subject.as_bytes()),
        }
        keyed.sort_unstable();
        keyed.dedup();

        let (mut unkeyed, mut taken) = (self.unkeyed[action.kind as usize].as_slice(), 0);
        move |tags| {
            let next_keyed = keyed.get(taken).copied();
            while let [(number, needed), rest @ ..] = unkeyed
                && *number < next_keyed.unwrap_or(u32::MAX)
            {
                unkeyed = rest;
                if needed & !tags == 0 {
                    return Some(*number as usize);
                }
            }
            taken += 1;
            next_keyed.map(|number| number as usize)
        }
    }
}

/// One key for each pattern of some condition, of which any action that matches `row` has one.
fn filing(pool: &[Shared<Condition>], row: &Row, kind: Kind) -> Option<Keys> {
    row.required_in(pool).find_map(|check| match (check, kind) {
        (Check::Subject(patterns), Kind::Exec) | (Check::Field(Field::By, patterns), _) => {
            keys(kind, patterns, program)
        }
        (check, kind) if kind.has_path() => keys(kind, check.path_patterns()?, segment),
        (Check::Subject(patterns), kind) if kind != Kind::Sql => keys(kind, patterns, whole),
        _ => None,
    })
}

/// Case is folded for ASCII alone, so only that will do.
fn keys(
    kind: Kind,
    patterns: &Patterns,
    word: fn(&Pattern) -> Option<(Part, &str)>,
) -> Option<Keys> {
    if patterns.len() > MOST_KEYS {
        return None;
    }
    let words = patterns.iter().map(|pattern| word(pattern).filter(|(_, word)| word.is_ascii()));
    words.map(|word| word.map(|(part, word)| key(kind, part, word.as_bytes()))).collect()
}

fn program(pattern: &Pattern) -> Option<(Part, &str)> {
    if pattern.is_regex() {
        return Some((Part::ProgramStart, regex_start(&pattern.text)?));
    }
    let word = pattern.words().next().filter(|word| !word.contains('/'))?;
    if pattern.is_plain(word) {
        Some((Part::Program, word))
    } else {
        Some((Part::ProgramStart, fixed(pattern, word.get(..EDGE)?)?))
    }
}

/// The letters that every match of `regex` starts with, if that is plain to see.
fn regex_start(regex: &str) -> Option<&str> {
    // One more than the edge, since a repeat such as `?` makes the letter before it optional.
    let letters = regex.strip_prefix('^').filter(|_| !regex.contains('|'))?.get(..=EDGE)?;
    letters.get(..EDGE).filter(|_| letters.bytes().all(|byte| byte.is_ascii_alphanumeric()))
}

fn segment(pattern: &Pattern) -> Option<(Part, &str)> {
    let plain =
        pattern.segments().filter(|&segment| pattern.is_plain(segment) && segment != "..").last();
    plain.map(|segment| (Part::Subject, segment)).or_else(|| {
        let name = Some(pattern.text.as_str()).filter(|_| pattern.anchor() == Anchor::Anywhere)?;
        let start = fixed(pattern, name.get(..EDGE)?).map(|start| (Part::NameStart, start));
        start.or_else(|| Some((Part::NameEnd, fixed(pattern, name.get(name.len() - EDGE..)?)?)))
    })
}

fn whole(pattern: &Pattern) -> Option<(Part, &str)> {
    pattern.is_plain(&pattern.text).then_some((Part::Subject, &pattern.text))
}

/// `edge`, one end of a glob, if it can only match itself.
fn fixed<'p>(pattern: &Pattern, edge: &'p str) -> Option<&'p str> {
    (pattern.is_plain(edge) && !edge.contains(']')).then_some(edge)
}

/// FNV-1a, blind to ASCII case.
fn key(kind: Kind, part: Part, word: &[u8]) -> u64 {
    let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    let start = mix(mix(0xcbf2_9ce4_8422_2325, kind as u8), part as u8);
    word.iter().map(u8::to_ascii_lowercase).fold(start, mix)
}

#[cfg(test)]
mod tests {
    use crate::{Call, Op, Policy, Workspace};

    #[test]
    fn a_regex_is_filed_under_every_program_that_it_matches() {
        for (regex, program) in [
            ("^vault read$", "vault"),
            ("^vault|bao", "bao"),
            ("^va?ult", "vult"),
            ("^v*ault", "ault"),
            ("^vau?lt", "valt"),
            ("^v read", "v"),
            ("^(?i)vault", "VAULT"),
            ("ault read", "vault"),
        ] {
            let policy = Policy::compile(&format!("block exec re'{regex}'")).unwrap();
            let call = Call::new("exec", &Workspace::new("/app")).op(Op::exec([program, "read"]));
            // The first few decisions are made without the index.
            assert!((0..20).all(|_| policy.decide(&call).verdict().refuses()), "{regex}");
        }
    }
}
