//! A condition's patterns as a set of shapes, with each table's worked out once.

use std::{ops::Range, rc::Rc};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::shape::{Sense, Shape};
use crate::pattern::{Patterns, SharedTable};

/// Two sets with more pairs of members than this are not compared member by member.
const MOST_PAIRS: usize = 1 << 14;

#[derive(Clone, Default)]
pub(super) struct Set<'a> {
    /// Its own patterns, and each table as far as the condition sees it. None is empty.
    parts: SmallVec<[Part<'a>; 1]>,
    len: usize,
}

#[derive(Clone)]
struct Part<'a> {
    shapes: Rc<[Shape<'a>]>,
    range: Range<usize>,
}

impl<'a> Part<'a> {
    fn members(&self) -> &[Shape<'a>] {
        self.shapes.get(self.range.clone()).unwrap_or_default()
    }

    fn contains(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.shapes, &other.shapes)
            && self.range.start <= other.range.start
            && other.range.end <= self.range.end
    }
}

#[derive(Default)]
pub(super) struct Sets<'a>(FxHashMap<*const SharedTable, Rc<[Shape<'a>]>>);

impl<'a> Sets<'a> {
    pub fn of(&mut self, patterns: &'a Patterns) -> Set<'a> {
        let own = Part {
            shapes: patterns.own().iter().map(Shape::new).collect(),
            range: 0..patterns.own().len(),
        };
        let tables = patterns.tables().iter().map(|view| {
            let all = || view.table.all().iter().map(Shape::new).collect();
            let shapes = Rc::clone(self.0.entry(&*view.table).or_insert_with(all));
            Part { shapes, range: 0..view.members().len() }
        });
        let parts = std::iter::once(own).chain(tables).filter(|part| !part.range.is_empty());
        Set { parts: parts.collect(), len: patterns.len() }
    }
}

impl<'a> Set<'a> {
    pub fn members(&self) -> impl Iterator<Item = &Shape<'a>> {
        self.parts.iter().flat_map(Part::members)
    }

    /// Each member as a set of its own.
    pub fn singles(&self) -> impl Iterator<Item = Self> {
        self.parts.iter().flat_map(|part| {
            let single = |at| Part { shapes: Rc::clone(&part.shapes), range: at..at + 1 };
            part.range.clone().map(move |at| Self { parts: [single(at)].into(), len: 1 })
        })
    }

    /// An empty table is waiting to be filled, so nothing is concluded from it.
    pub fn is_comparable(&self, other: &Self) -> bool {
        (1..=MOST_PAIRS).contains(&self.len.saturating_mul(other.len))
    }

    pub fn covers(&self, narrow: &Self, sense: Sense) -> bool {
        let covers_one = |shape| self.members().any(|wide| wide.covers(shape, sense));
        narrow.len > 0
            && narrow.parts.iter().all(|part| {
                self.parts.iter().any(|own| own.contains(part))
                    || (self.is_comparable(narrow) && part.members().iter().all(covers_one))
            })
    }

    pub fn excludes(&self, other: &Self, sense: Sense) -> bool {
        self.is_comparable(other)
            && self.members().all(|a| other.members().all(|b| a.excludes(b, sense)))
    }
}
