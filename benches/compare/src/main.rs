//! toolpf beside Cedar and regorus, on N rules of the form "program pK with flag --fK: deny".
//!
//! Each engine gets a prebuilt request that one rule denies, and its answers are checked first.

#[path = "../../support/mod.rs"]
mod support;

use std::{error::Error, hint::black_box};

use cedar_policy::{Authorizer, Context, Decision, Entities, PolicySet, Request};
use serde_json::json;
use support::{denied_argv, family, race, time};
use toolpf::{Call, Op, Policy, Workspace};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Answers whether its prebuilt request is denied.
type Engine = Box<dyn FnMut() -> bool>;

const SIZES: [usize; 4] = [10, 100, 1_000, 10_000];

fn toolpf(rules: usize, argv: &[String; 2]) -> Result<Engine> {
    let policy = Policy::compile(&family(rules))?;
    let call = Call::new("exec", &Workspace::new("/app")).op(Op::exec(argv));
    Ok(Box::new(move || policy.decide(black_box(&call)).verdict().refuses()))
}

/// The rules are a data table, which is the fastest way to write them in Rego.
fn regorus(rules: usize, [program, flag]: &[String; 2]) -> Result<Engine> {
    let rego =
        "package guard\ndefault deny := false\ndeny if data.denied[input.program] in input.flags";
    let denied: serde_json::Map<_, _> =
        (0..rules).map(denied_argv).map(|[program, flag]| (program, flag.into())).collect();
    let mut engine = regorus::Engine::new();
    engine.add_policy("guard.rego".into(), rego.into())?;
    engine.add_data_json(&json!({ "denied": denied }).to_string())?;
    engine.set_input_json(&json!({ "program": program, "flags": [flag] }).to_string())?;
    Ok(Box::new(move || {
        engine.eval_rule("data.guard.deny".into()).is_ok_and(|deny| deny == true.into())
    }))
}

fn cedar_text(rules: usize) -> String {
    let forbid = |[program, flag]: [String; 2]| {
        format!(
            "forbid(principal, action, resource) when {{ context.program == {program:?} && context.flags.contains({flag:?}) }};\n"
        )
    };
    (0..rules)
        .map(denied_argv)
        .map(forbid)
        .chain(["permit(principal, action, resource);".into()])
        .collect()
}

fn cedar(rules: usize, [program, flag]: &[String; 2]) -> Result<Engine> {
    let policies: PolicySet = cedar_text(rules).parse()?;
    let context = Context::from_json_value(json!({ "program": program, "flags": [flag] }), None)?;
    let request = Request::new(
        r#"Agent::"main""#.parse()?,
        r#"Action::"exec""#.parse()?,
        r#"Tool::"shell""#.parse()?,
        context,
        None,
    )?;
    let (authorizer, entities) = (Authorizer::new(), Entities::empty());
    Ok(Box::new(move || {
        authorizer.is_authorized(&request, &policies, &entities).decision() == Decision::Deny
    }))
}

/// A job for [`race`], once the engine is known to deny the request and to allow a near miss.
fn checked(build: fn(usize, &[String; 2]) -> Result<Engine>, rules: usize) -> Result<impl FnMut()> {
    let denied = denied_argv(rules / 2);
    let mut engine = build(rules, &denied)?;
    if !engine() || build(rules, &[denied[0].clone(), "--other".into()])?() {
        return Err("an engine gave a wrong answer".into());
    }
    Ok(move || _ = black_box(engine()))
}

fn main() -> Result<()> {
    println!(
        "{:>6} {:>10} {:>10} {:>10} {:>16} {:>14}",
        "rules", "toolpf", "regorus", "Cedar", "regorus / toolpf", "toolpf / at 10"
    );
    for rules in SIZES {
        let [ours, at_ten, theirs] = race(
            201,
            500,
            [
                &mut checked(toolpf, rules)?,
                &mut checked(toolpf, 10)?,
                &mut checked(regorus, rules)?,
            ],
        );
        let [slow] = race(21, 3, [&mut checked(cedar, rules)?]);
        println!(
            "{rules:>6} {:>10} {:>10} {:>10} {:>16.1} {:>14.2}",
            time(ours),
            time(theirs),
            time(slow),
            theirs / ours,
            ours / at_ten
        );
    }

    let (ours, theirs) = (family(10_000), cedar_text(10_000));
    let [ours, theirs] = race(
        11,
        1,
        [&mut || _ = black_box(Policy::compile(&ours)), &mut || {
            _ = black_box(theirs.parse::<PolicySet>())
        }],
    );
    println!(
        "compile 10,000 rules: toolpf {}, Cedar {}, ratio {:.1}",
        time(ours),
        time(theirs),
        theirs / ours
    );
    Ok(())
}
