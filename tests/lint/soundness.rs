//! What lint claims about a rule holds for generated calls.

use std::{cell::RefCell, collections::BTreeMap};

use proptest::{collection::vec, prelude::*};
use serde_json::{Value, json};
use toolpf::{Diagnostic, Severity};

use crate::common::{
    compile,
    generate::{check, request, ruleset},
};

/// What a finding says of the rule on its line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    NeverMatches,
    NeverDecides,
    CanBeRemoved,
}

fn claim(finding: &Diagnostic) -> Option<(Claim, usize)> {
    let claim = match (finding.name(), finding.severity()) {
        ("contradictory-conditions" | "unreachable-rule", _)
        | ("unset-tag" | "late-tag", Severity::Error) => Claim::NeverMatches,
        ("overridden-rule", _) => Claim::NeverDecides,
        ("redundant-rule", _) => Claim::CanBeRemoved,
        _ => return None,
    };
    Some((claim, json!(finding)["labels"][0]["line"].as_u64()? as usize))
}

/// The line of each rule that decided an action.
fn deciders(trace: &Value) -> Vec<usize> {
    let actions = trace["actions"].as_array().unwrap().iter();
    let rules = actions.flat_map(|action| action["matches"].as_array().unwrap());
    let deciding = rules.filter(|rule| rule["role"] == "decided");
    deciding.map(|rule| rule["line"].as_u64().unwrap() as usize).collect()
}

#[test]
fn a_rule_reported_dead_decides_no_call() {
    let (tried, decided) = (RefCell::new(BTreeMap::new()), RefCell::new(0));
    check(300, (ruleset(), vec(request(), 16)), |(ruleset, requests)| {
        let text = ruleset.to_string();
        let policy = compile(&text);
        let claims: Vec<_> = policy.lint().iter().filter_map(claim).collect();
        let requests = if claims.is_empty() { &[] } else { &requests[..] };
        let traces: Vec<_> = requests
            .iter()
            .map(|request| policy.explain(&request.call(), &request.context()))
            .collect();
        let deciding: Vec<_> = traces.iter().map(|trace| deciders(&json!(trace))).collect();
        *decided.borrow_mut() += deciding.iter().flatten().count();

        for (claim, line) in claims {
            *tried.borrow_mut().entry(claim).or_insert(0) += 1;
            let others = text.lines().enumerate().filter(|(index, _)| index + 1 != line);
            let without = (claim == Claim::CanBeRemoved)
                .then(|| compile(&others.map(|(_, line)| line).collect::<Vec<_>>().join("\n")));
            for ((request, trace), deciding) in requests.iter().zip(&traces).zip(&deciding) {
                let holds = match (claim, &without) {
                    (_, Some(without)) => {
                        without.decide_with(&request.call(), &request.context()).verdict()
                            == trace.decision().verdict()
                    }
                    (Claim::NeverMatches, _) => trace.matched().all(|rule| rule.line() != line),
                    _ => !deciding.contains(&line),
                };
                prop_assert!(holds, "{:?} fails for line {}:\n{}", claim, line, trace);
            }
        }
        Ok(())
    });
    let (tried, decided) = (tried.into_inner(), decided.into_inner());
    assert!(tried.len() == 3 && tried.values().all(|&count| count >= 10), "too few: {tried:?}");
    assert!(decided > 1_000, "only {decided} actions were decided");
}
