//! How a `pass` stands to a refusal: an exception, a blanket, or an exception that cannot work.

use super::{
    fact::{Fact, Topic},
    reach::{Case, Reach, TAG_DEPTH},
};
use crate::{action::Kind, table::Kinds};

impl<'a> Reach<'a> {
    /// Whether `pass` matches all that `refusal` says of one kind and one pattern, without naming
    /// it. An exception is narrower than its rule, or repeats the rule's words.
    pub fn blankets(&self, pass: usize, refusal: usize) -> bool {
        let (wide, narrow) = (&self.scopes[pass], &self.scopes[refusal]);
        let blankets = |case: &Case<'a>| {
            let kinds = case.kinds.and(wide.kinds);
            // To let one kind through a rule about every kind is an exception too.
            let is_exception =
                case.kinds.or(Kinds::of(&[Kind::Use])) == Kinds::ALL && kinds != case.kinds;
            !is_exception && kinds.iter().any(|kind| self.blankets_case(pass, case, kind))
        };
        self.share_ruling(pass, refusal)
            && narrow.cases.iter().any(blankets)
            && !self.aims_at(pass, refusal)
    }

    fn blankets_case(&self, pass: usize, case: &Case<'a>, kind: Kind) -> bool {
        let wide = &self.scopes[pass];
        let is_subject = |fact: &Fact<'a>| fact.topic(kind) == Topic::Subject;
        if !wide
            .facts
            .iter()
            .all(|fact| is_subject(fact) || self.holds(fact, case, kind, TAG_DEPTH))
        {
            return false;
        }
        let Some(subject) = case.facts.iter().find(|fact| is_subject(fact) && !fact.is_negated())
        else {
            return self.all_hold(&wide.facts, case, kind, TAG_DEPTH);
        };
        let wanted = || wide.facts.iter().filter(|fact| is_subject(fact));
        let implies = |known: &Fact<'a>, fact: &Fact<'a>| known.implies(fact, kind, &self.setters);
        let omits_a_detail = || {
            let is_detail = |fact: &&Fact<'a>| {
                !fact.is_negated() && matches!(fact.topic(kind), Topic::Field(_) | Topic::Keyed(_))
            };
            case.facts
                .iter()
                .filter(is_detail)
                .any(|detail| !wide.facts.iter().any(|own| implies(own, detail)))
        };
        let is_named =
            |single: &Fact<'a>| wanted().flat_map(Fact::singles).any(|own| implies(&own, single));
        wanted().all(|fact| fact.patterns.is_comparable(&subject.patterns))
            && subject.singles().any(|single| {
                wanted().all(|fact| implies(&single, fact))
                    && (!is_named(&single) || omits_a_detail())
            })
    }

    /// Whether all that `pass` matches meets the conditions of `refusal`, those with `not` aside.
    fn aims_at(&self, pass: usize, refusal: usize) -> bool {
        let wanted = self.scopes[refusal].facts.iter().filter(|fact| !fact.is_negated());
        self.scopes[pass].cases.iter().all(|case| {
            let mut kinds = case.kinds.and(self.scopes[refusal].kinds).iter();
            kinds.all(|kind| wanted.clone().all(|fact| self.holds(fact, case, kind, TAG_DEPTH)))
        })
    }

    /// Whether `pass` reads as an exception to `refusal`: it lies within the rule, and does not
    /// keep to what the rule spares.
    pub fn is_exception(&self, pass: usize, refusal: usize) -> bool {
        let kinds = self.scopes[pass].kinds;
        kinds.and(self.scopes[refusal].kinds) == kinds
            && self.aims_at(pass, refusal)
            && self.may_overlap(pass, refusal)
    }
}
