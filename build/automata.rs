//! A regex as the tables of `src/pattern/automaton.rs`.

use std::collections::HashMap;

use regex_automata::{
    Anchored,
    hybrid::{LazyStateID, dfa::DFA},
    nfa::thompson::{Compiler, Config},
    util::start,
};
use regex_syntax::hir::{Hir, HirKind};

/// Of one table.
const MOST_STATES: usize = 1024;
/// The numbers of no match and of a match come before those of the rows.
const FIRST_ROW: usize = 2;

/// Rust expressions for tables that together match what `regex` does; `None` if it is too large.
pub fn of(regex: &Hir) -> Option<Vec<String>> {
    table(regex)
        .map(|table| vec![table])
        .or_else(|| Some(ways(regex)?.iter().map(of).collect::<Option<Vec<_>>>()?.concat()))
}

/// `hir` once for each way of its last choice between repeats, whose states multiply.
fn ways(hir: &Hir) -> Option<Vec<Hir>> {
    match hir.kind() {
        HirKind::Alternation(ways) if repeats(hir) => Some(ways.clone()),
        HirKind::Concat(parts) => parts.iter().enumerate().rev().find_map(|(at, part)| {
            let with = |way| Hir::concat([&parts[..at], &[way], &parts[at + 1..]].concat());
            Some(ways(part)?.into_iter().map(with).collect())
        }),
        _ => None,
    }
}

fn repeats(hir: &Hir) -> bool {
    matches!(hir.kind(), HirKind::Repetition(_)) || hir.kind().subs().iter().any(repeats)
}

/// It is anchored, since one that searches can need a state for every set of starts.
fn table(hir: &Hir) -> Option<String> {
    let nfa = Compiler::new().configure(Config::new().utf8(false)).build_from_hir(hir).ok()?;
    // Clearing the cache would rename the states.
    let config = DFA::config().minimum_cache_clear_count(Some(0));
    let dfa = DFA::builder().configure(config).build_from_nfa(nfa).ok()?;
    let (classes, cache) = (dfa.byte_classes(), &mut dfa.create_cache());
    let columns: Vec<_> = classes.representatives(..).map(|unit| unit.as_u8()).collect();
    let mut states = States::default();
    let starts = columns.iter().map(|&before| {
        let start = start::Config::new().anchored(Anchored::Yes).look_behind(before);
        states.number(dfa.start_state(cache, &start).ok()?)
    });
    let mut rows = vec![starts.collect::<Option<Vec<_>>>()?];
    while let Some(&state) = states.found.get(rows.len() - 1) {
        let row = columns.iter().map(|column| {
            let next = match *column {
                Some(byte) => dfa.next_state(cache, state, byte),
                None => dfa.next_eoi_state(cache, state),
            };
            states.number(next.ok()?)
        });
        rows.push(row.collect::<Option<_>>()?);
    }
    let (width, rows) = (columns.len(), merged(&rows));
    let place = |to: usize| u16::try_from(to.checked_sub(FIRST_ROW).map_or(to, |row| row * width));
    let cells: Vec<_> = rows.concat().into_iter().map(place).collect::<Result<_, _>>().ok()?;
    let columns: Vec<_> = (0..=u8::MAX).map(|byte| usize::from(classes.get(byte))).collect();
    let starts = rows[0].iter().filter_map(|start| rows.get(start.checked_sub(FIRST_ROW)?));
    let opens = |column: &usize| starts.clone().any(|row| row[*column] > 0);
    let (openers, end): (Vec<_>, _) = (columns.iter().map(opens).collect(), width - 1);
    Some(format!(
        "Automaton {{ columns: &{columns:?}, openers: &{openers:?}, end: {end}, cells: &{cells:?} }}"
    ))
}

#[derive(Default)]
struct States {
    found: Vec<LazyStateID>,
    numbers: HashMap<LazyStateID, usize>,
}

impl States {
    fn number(&mut self, state: LazyStateID) -> Option<usize> {
        if state.is_dead() || state.is_match() {
            return Some(state.is_match().into());
        }
        let number = *self.numbers.entry(state).or_insert_with(|| {
            self.found.push(state);
            FIRST_ROW + self.found.len()
        });
        (number < MOST_STATES).then_some(number)
    }
}

/// One row for all the states that no text tells apart, by Moore's method. The first, which is no
/// state, stays by itself.
fn merged(rows: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut groups: Vec<_> = (0..FIRST_ROW + rows.len()).map(|it| it.min(FIRST_ROW + 1)).collect();
    loop {
        let (mut kept, mut known) = (Vec::new(), HashMap::new());
        let finer = rows.iter().zip(&groups[FIRST_ROW..]).map(|(row, group)| {
            let row: Vec<_> = row.iter().map(|to| groups[*to]).collect();
            *known.entry((group, row)).or_insert_with_key(|(_, row)| {
                kept.push(row.clone());
                FIRST_ROW + kept.len() - 1
            })
        });
        let finer: Vec<_> = (0..FIRST_ROW).chain(finer).collect();
        if finer == groups {
            return kept;
        }
        groups = finer;
    }
}
