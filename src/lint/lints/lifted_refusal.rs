//! - **Finds:** a broad `pass` that lifts a refusal, or one of the patterns in it, without naming
//!   it. An exception that is narrower than the refusal, or repeats its words, is left alone. It is
//!   an error if nothing that can be known in advance is left of a refusal in the same file.
//! - **Why:** allowing a whole program or folder also allows the dangerous part that an earlier
//!   rule, perhaps an included one, picked out.
//!
//! ```pf
//! ask exec { "git push", "npm publish" }
//! pass exec "git"
//! ```
//!
//! Put the broad rule first:
//!
//! ```pf
//! pass exec "git"
//! ask exec { "git push", "npm publish" }
//! ```

use crate::{
    analysis::Liveness,
    lint::{
        Lint, Linter, Site,
        lints::{blanket_pass, overridden_rule},
    },
    verdict::Verdict,
};

pub(super) const LINT: Lint = Lint { name: "lifted-refusal", check };

/// The refusals that are pointed at; the rest are counted.
const SHOWN: usize = 3;

fn check(linter: &Linter<'_>) {
    let is_reported = |rule: Site<'_>| match linter.liveness(rule) {
        Liveness::Unmatched(_) => true,
        Liveness::Unreachable(quick) => {
            linter.shows(rule.row.head) || linter.rule(quick).row.verdict != Some(Verdict::Pass)
        }
        _ => overridden_rule::overrider(linter, rule).is_some(),
    };
    let refusals: Vec<_> =
        linter.rules().filter(|&rule| rule.refuses() && !is_reported(rule)).collect();
    let passes = linter.own_rules().filter(|rule| rule.row.verdict == Some(Verdict::Pass));
    let passes = passes.filter(|&pass| !blanket_pass::is_blanket(linter, pass));
    for pass in passes.filter(|&pass| linter.liveness(pass) == Liveness::Live) {
        let voids = |refusal: Site<'_>| {
            refusal.file() == pass.file()
                && linter.reach.cover(pass.number, refusal.number).is_some()
        };
        let outranks = |refusal: &Site<'_>| {
            if refusal.number < pass.number { !refusal.row.quick } else { pass.row.quick }
        };
        let lifts = |refusal: &Site<'_>| {
            voids(*refusal) || linter.reach.blankets(pass.number, refusal.number)
        };
        let lifted: Vec<_> = refusals.iter().copied().filter(outranks).filter(lifts).collect();
        let Some(&first) = lifted.first() else { continue };

        let message = match lifted.len() {
            1 => "this `pass` lifts a refusal".to_owned(),
            count => format!("this `pass` lifts {count} refusals"),
        };
        let mut finding = LINT
            .finding(lifted.iter().copied().any(voids), message)
            .label(pass.row.head, "too broad to be an exception");
        for refusal in lifted.iter().take(SHOWN) {
            finding = finding.label(refusal.row.head, "what this refuses gets through");
        }
        let place = linter.beside(pass, first);
        linter.report(finding.advice(match pass.row.quick {
            true => format!("narrow it, or remove `quick` and keep it above {place}"),
            false => format!("the last matching rule wins: narrow it, or move it above {place}"),
        }));
    }
}
