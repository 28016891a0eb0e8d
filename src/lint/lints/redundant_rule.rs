//! - **Finds:** a rule that another rule with the same verdict makes needless.
//! - **Why:** removing it changes no verdict. If it has advice of its own, that advice is never
//!   shown.
//!
//! ```pf
//! ask exec "git"
//! ask exec "git push"
//! ```
//!
//! Remove it, or give it something of its own to say:
//!
//! ```pf
//! ask exec "git"
//! ask exec "git push" because "Others will see it."
//! ```

use crate::{
    analysis::{Cover, Liveness},
    lint::{Lint, Linter, Site},
};

pub(super) const LINT: Lint = Lint { name: "redundant-rule", check };

fn check(linter: &Linter<'_>) {
    let mut repeated = vec![false; linter.rules().len()];
    for rule in linter.own_rules().filter(|&rule| linter.liveness(rule) == Liveness::Live) {
        let Some(earlier) = repeats(linter, rule) else { continue };
        repeated[earlier.number] = true;
        linter.report(
            LINT.warning("this rule adds nothing")
                .label(rule.row.head, "it can be removed")
                .label(earlier.row.head, "this rule already gives the same answer")
                .advice("remove it, or give it a `because` of its own"),
        );
    }
    for rule in linter.own_rules().filter(|rule| !repeated[rule.number] && !rule.tags_or_logs()) {
        let Liveness::Overridden(later) = linter.liveness(rule) else { continue };
        let later = linter.rule(later);
        if rule.file() == later.file()
            && rule.row.verdict == later.row.verdict
            && rule.row.grant <= later.row.grant
            && linter.reach.guards_as_much(later.number, rule.number)
        {
            linter.report(
                LINT.warning("this rule adds nothing")
                    .label(rule.row.head, "it never has the last word")
                    .label(later.row.head, "this later rule gives the same verdict")
                    .advice(format!(
                        "remove it, or move it below {} so that its own advice is shown",
                        linter.beside(rule, later)
                    )),
            );
        }
    }
}

/// The earlier rule whose answer stands wherever `rule` gives it again.
fn repeats<'a>(linter: &Linter<'a>, rule: Site<'_>) -> Option<Site<'a>> {
    let row = rule.row;
    if row.verdict.is_none() || row.quick || rule.tags_or_logs() || !row.updates.is_empty() {
        return None;
    }
    let is_silent = advice(rule) == [None; 4];
    let is_alike = |other: &Site<'_>| {
        (other.row.verdict, other.row.grant) == (row.verdict, row.grant)
            && other.row.updates.is_empty()
            && (is_silent || advice(*other) == advice(rule))
    };
    let deciders = linter
        .rules()
        .take(rule.number)
        .rev()
        .filter(|other| other.row.verdict.is_some() && !other.row.quick);
    // A grant goes by the words of the rule that decides, so a narrower one may grant more.
    let covers = |other: &Site<'_>| {
        linter.reach.cover(other.number, rule.number) == Some(Cover::Whole)
            && (!row.grant || linter.reach.cover(rule.number, other.number).is_some())
            && linter.reach.guards_as_much(other.number, rule.number)
    };
    let earlier = deciders.clone().filter(is_alike).find(covers)?;
    let mut between = deciders.take_while(|other| other.number > earlier.number);
    between
        .all(|other| is_alike(&other) || !linter.reach.may_overlap(rule.number, other.number))
        .then_some(earlier)
}

fn advice(rule: Site<'_>) -> [Option<&str>; 4] {
    let rule = &rule.row.rule;
    [rule.because(), rule.instead(), rule.try_command(), rule.owner()]
}
