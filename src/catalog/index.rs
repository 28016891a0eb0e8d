//! Finds a program's entry by its name.

use super::{
    agents, cloud, databases, files, git, interpreters, network, packages, program::Program,
    runners, shell, text, windows, wrappers,
};
use crate::text::is_in;

pub(super) static TOPICS: [&[Program]; 13] = [
    shell::PROGRAMS,
    wrappers::PROGRAMS,
    files::PROGRAMS,
    text::PROGRAMS,
    git::PROGRAMS,
    interpreters::PROGRAMS,
    packages::PROGRAMS,
    runners::PROGRAMS,
    network::PROGRAMS,
    databases::PROGRAMS,
    cloud::PROGRAMS,
    agents::PROGRAMS,
    windows::PROGRAMS,
];

/// Where one name is: its topic, its entry there, and its part of that entry's names.
#[derive(Clone, Copy)]
struct Slot {
    topic: u8,
    length: u8,
    entry: u16,
    start: u16,
}

/// Over twice as many as there are names.
const SLOTS: usize = 2048;

/// A hash table that is filled as the crate is built, so that no hook pays for it.
static BY_NAME: [Slot; SLOTS] = {
    let mut slots = [Slot { topic: 0, length: 0, entry: 0, start: 0 }; SLOTS];
    let (mut topic, mut entry, mut start) = (0, 0, 0);
    while topic < TOPICS.len() {
        let (_, rest) = TOPICS[topic][entry].names.as_bytes().split_at(start);
        let mut length = 0;
        while length < rest.len() && rest[length] != b' ' {
            length += 1;
        }
        let mut at = first_slot(rest.split_at(length).0);
        while slots[at].length > 0 {
            at = (at + 1) % SLOTS;
        }
        slots[at] = Slot {
            topic: topic as u8,
            length: length as u8,
            entry: entry as u16,
            start: start as u16,
        };
        (topic, entry, start) = match length < rest.len() {
            true => (topic, entry, start + length + 1),
            false if entry + 1 < TOPICS[topic].len() => (topic, entry + 1, 0),
            false => (topic + 1, 0, 0),
        };
    }
    slots
};

const fn first_slot(mut name: &[u8]) -> usize {
    let mut hash = 0u32;
    while let [byte, rest @ ..] = name {
        hash = (hash ^ *byte as u32).wrapping_mul(0x9e37_79b1);
        name = rest;
    }
    (hash >> 16) as usize % SLOTS
}

fn named(name: &str) -> Option<&'static Program> {
    let slots = (first_slot(name.as_bytes())..).map(|at| BY_NAME[at % SLOTS]);
    slots.take_while(|slot| slot.length > 0).find_map(|slot| {
        let program = &TOPICS[usize::from(slot.topic)][usize::from(slot.entry)];
        let own = program.names.as_bytes().get(slot.start.into()..)?.get(..slot.length.into())?;
        (own == name.as_bytes()).then_some(program)
    })
}

/// The entry for a program's base name. `python3.12` is `python`.
pub(crate) fn program(name: &str) -> Option<&'static Program> {
    let stem = || name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let unversioned = || Some(stem()).filter(|stem| stem.len() < name.len()).and_then(named);
    let is_versioned =
        |program: &&Program| program.notation().is_some() || program.names.starts_with("pip ");
    named(name).or_else(|| unversioned().filter(is_versioned))
}

/// The entry for a program's base name on Windows.
pub(crate) fn windows_program(name: &str) -> Option<&'static Program> {
    let own = &windows::AMBIGUOUS;
    is_in(own.names, name).then_some(own).or_else(|| program(name))
}

/// Each subcommand that has several names: its program, which word of the command it is, and those.
#[cfg(feature = "cli")]
pub(crate) fn aliases() -> impl Iterator<Item = (&'static str, usize, &'static str)> {
    TOPICS.into_iter().flatten().flat_map(|program| {
        let below = |level: &Vec<&'static Program>| {
            Some(level.iter().flat_map(|it| it.subcommands).collect::<Vec<_>>())
                .filter(|it| !it.is_empty())
        };
        let levels = std::iter::successors(Some(vec![program]), below).enumerate().skip(1);
        let groups = levels.flat_map(|(at, level)| {
            level.into_iter().flat_map(move |it| it.names.split(' ').map(move |names| (at, names)))
        });
        let groups = groups.filter(|(_, names)| names.contains('|'));
        groups.flat_map(|(at, names)| program.names.split(' ').map(move |name| (name, at, names)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::program::{Opt, Role};

    fn check(programs: &[Program]) {
        let mut names = std::collections::HashSet::new();
        for program in programs {
            for name in program.names.split([' ', '|']) {
                assert!(names.insert(name), "{name} is listed twice");
            }
            let mut options = std::collections::HashSet::new();
            for spec in program.options.split_ascii_whitespace() {
                let option = Opt::parse(spec);
                let role = spec[option.names.len()..].trim_start_matches(['=', '?', ':']);
                assert_eq!(
                    role.is_empty(),
                    option.role == Role::Plain,
                    "{}: {spec}",
                    program.names
                );
                for name in option.names.split('|') {
                    assert!(
                        name.starts_with('-') && options.insert(name),
                        "{}: {spec}",
                        program.names
                    );
                    assert_eq!(program.option(name), Some(option), "{}: {spec}", program.names);
                }
            }
            check(program.subcommands);
        }
    }

    #[test]
    fn every_name_leads_to_its_own_entry() {
        for entry in TOPICS.into_iter().flatten() {
            for name in entry.names.split(' ') {
                assert_eq!(program(name).map(|found| found.names), Some(entry.names));
                assert!(program(&format!("{name}~")).is_none());
            }
        }
        assert!(2 * BY_NAME.iter().filter(|slot| slot.length > 0).count() < SLOTS);
    }

    #[test]
    fn every_name_is_listed_once_and_every_role_is_known() {
        check(&TOPICS.concat());
    }
}
