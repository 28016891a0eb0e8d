//! The table is held to a plain interpreter, and to the guarantees that the language gives.

mod common;

use std::{cell::RefCell, collections::HashMap};

use common::{
    compile,
    generate::{
        Condition, Request, Rule, Ruleset, Statement, Step, Value, check, plain_request, request,
        rule, ruleset, team_ruleset,
    },
    some_of,
};
use globset::{GlobBuilder, GlobMatcher};
use proptest::{collection::vec, prelude::*};
use toolpf::{Files, Policy, Verdict};

/// Goes down every rule for every action, with no index, and with globset for its globs.
#[derive(Default)]
struct Interpreter {
    globs: RefCell<HashMap<String, GlobMatcher>>,
}

struct Descent<'a> {
    interpreter: &'a Interpreter,
    request: &'a Request,
    step: &'a Step,
    tables: HashMap<&'static str, Vec<&'static str>>,
    tags: Vec<&'static str>,
}

impl Interpreter {
    /// The verdict, and the lines of the rules that object.
    fn decide(&self, ruleset: &Ruleset, request: &Request) -> (Verdict, Vec<usize>) {
        let rulings: Vec<_> =
            request.steps.iter().filter_map(|step| self.judge(ruleset, request, step)).collect();
        let mut lines: Vec<_> = rulings
            .iter()
            .filter(|ruling| ruling.0 > Verdict::Pass)
            .map(|ruling| ruling.1)
            .collect();
        lines.sort();
        lines.dedup();
        (rulings.iter().map(|ruling| ruling.0).max().unwrap_or(Verdict::Pass), lines)
    }

    fn judge(&self, ruleset: &Ruleset, request: &Request, step: &Step) -> Option<(Verdict, usize)> {
        let mut descent =
            Descent { interpreter: self, request, step, tables: HashMap::new(), tags: Vec::new() };
        let (mut ruling, mut line) = (None::<(Verdict, usize)>, 1);
        // What is left of the quick rules that were excepted.
        let mut floor = None::<(Verdict, usize)>;
        for statement in &ruleset.0 {
            let mut exceptions = &[][..];
            let (outer, rules, braces) = match statement {
                Statement::Excepted(own, rule) => {
                    (exceptions, line) = (own, line + own.len());
                    (&[][..], std::slice::from_ref(rule), 0)
                }
                Statement::Rule(rule) => (&[][..], std::slice::from_ref(rule), 0),
                Statement::Anchor(conditions, rules) => (&conditions[..], &rules[..], 1),
                Statement::Table(name, members) => {
                    descent.tables.entry(name).or_default().extend(members);
                    line += 1;
                    continue;
                }
            };
            line += braces;
            for rule in rules {
                line += 1;
                let stands = |rule: &Rule, without_date: bool| {
                    rule.until
                        .is_none_or(|last| request.day.map_or(without_date, |day| day <= last))
                };
                let is_pass = rule.verdict == Some(Verdict::Pass);
                if !stands(rule, !is_pass) || !descent.matches(rule) || !descent.all_hold(outer) {
                    continue;
                }
                let exception =
                    exceptions.iter().rfind(|it| stands(it, false) && descent.matches(it));
                descent.tags.extend(rule.tag);
                if let Some(exception) = exception {
                    let milder =
                        exception.verdict.filter(|to| *to > Verdict::Pass).map(|to| (to, line));
                    ruling = ruling.max(milder);
                    floor = floor.max(milder.filter(|_| rule.quick));
                    continue;
                }
                let is_refused = ruling.is_some_and(|(verdict, _)| verdict >= Verdict::Ask);
                if let Some(verdict) =
                    rule.verdict.filter(|&verdict| !(verdict == Verdict::Warn && is_refused))
                {
                    ruling = floor.filter(|floor| floor.0 > verdict).or(Some((verdict, line)));
                }
                if rule.quick {
                    return ruling;
                }
            }
            line += braces;
        }
        ruling
    }

    fn glob(&self, glob: &str, text: &str) -> bool {
        let build =
            || GlobBuilder::new(glob).literal_separator(true).build().unwrap().compile_matcher();
        self.globs.borrow_mut().entry(glob.into()).or_insert_with(build).is_match(text)
    }

    fn path(&self, glob: &str, path: &str) -> bool {
        let whole = match glob {
            "." => "/home/dev/app".into(),
            _ if !glob.contains('/') => format!("/**/{glob}"),
            _ if glob.starts_with('/') => glob.into(),
            _ if glob.starts_with('~') => glob.replacen('~', "/home/dev", 1),
            _ => format!("/home/dev/app/{}", glob.trim_start_matches("./")),
        };
        self.glob(&whole, path)
            || whole.strip_suffix("/**").is_some_and(|folder| self.glob(folder, path))
    }
}

impl Descent<'_> {
    fn matches(&self, rule: &Rule) -> bool {
        let kind = match self.step {
            Step::Exec { .. } => "exec",
            Step::Read(_) => "read",
            Step::Write(..) => "write",
            Step::Delete(_) => "delete",
            Step::Fetch(_) => "fetch",
            Step::Shell(_) => unreachable!("only plain requests are interpreted"),
        };
        let has_subject = |value| match self.step {
            Step::Fetch(host) => self.any(value, |glob| self.interpreter.glob(glob, host)),
            _ => self.is_command(value) || self.is_path(value),
        };
        (rule.kinds.is_empty() || rule.kinds.contains(&kind))
            && rule.subject.as_ref().is_none_or(has_subject)
            && self.all_hold(&rule.conditions)
    }

    fn all_hold(&self, conditions: &[(bool, Condition)]) -> bool {
        conditions.iter().all(|(negated, condition)| {
            let holds = match (condition, self.step) {
                (Condition::Agent(name), _) => *name == self.request.agent,
                (Condition::Phase(phase), _) => *phase == self.request.phase,
                (Condition::Tagged(tag), _) => self.tags.contains(tag),
                (Condition::By(value), _) => self.is_command(value),
                (Condition::Path(value), _) => self.is_path(value),
                (Condition::Arg(word), Step::Exec { operands, .. }) => operands.contains(word),
                (Condition::Flag(flag), Step::Exec { flags, .. }) => flags.contains(flag),
                (Condition::Todo, Step::Write(_, text)) => text.contains("TODO"),
                _ => false,
            };
            holds != *negated
        })
    }

    fn is_command(&self, value: &Value) -> bool {
        let Step::Exec { program, operands, .. } = self.step else { return false };
        self.any(value, |glob| {
            let mut words = [program].into_iter().chain(operands);
            glob.split(' ')
                .all(|wanted| words.next().is_some_and(|word| self.interpreter.glob(wanted, word)))
        })
    }

    fn is_path(&self, value: &Value) -> bool {
        let (Step::Read(path) | Step::Write(path, _) | Step::Delete(path)) = self.step else {
            return false;
        };
        self.any(value, |glob| self.interpreter.path(glob, path))
    }

    fn any(&self, value: &Value, matches: impl Fn(&str) -> bool) -> bool {
        let members = value.table.and_then(|name| self.tables.get(name)).into_iter().flatten();
        value.globs.iter().chain(members).any(|glob| matches(glob))
    }
}

fn verdict(policy: &Policy, request: &Request) -> Verdict {
    policy.decide_with(&request.call(), &request.context()).verdict()
}

#[test]
fn the_table_agrees_with_a_plain_interpreter() {
    let interpreter = Interpreter::default();
    let met = RefCell::new(std::collections::BTreeSet::new());
    check(some_of(700), (team_ruleset(), vec(plain_request(), 10)), |(ruleset, requests)| {
        let policy = compile(&ruleset.to_string());
        for request in &requests {
            let decision = policy.decide_with(&request.call(), &request.context());
            let mut lines: Vec<_> =
                decision.reasons().iter().map(|reason| reason.rule().line()).collect();
            lines.sort();
            prop_assert_eq!(
                (decision.verdict(), lines),
                interpreter.decide(&ruleset, request),
                "{:?}",
                request
            );
            met.borrow_mut().insert(decision.verdict());
        }
        Ok(())
    });
    assert_eq!(met.into_inner().len(), 4, "the generator must reach every verdict");
}

#[test]
fn nothing_appended_loosens_a_quick_refusal() {
    let describe =
        "describe program { \"pa\", \"pb\", \"rm\" } { write flag \"-x\" read operands }";
    let refusals = std::cell::Cell::new(0);
    check(
        some_of(500),
        (team_ruleset(), ruleset(), vec(request(), 10)),
        |(first, appended, requests)| {
            let text = first.to_string();
            let before = compile(&text);
            let after = compile(&format!("{text}{appended}{describe}\npass quick all"));
            let is_quick = |line: usize| {
                text.lines().nth(line.wrapping_sub(1)).is_some_and(|rule| rule.contains(" quick"))
            };
            for request in &requests {
                let decision = before.decide_with(&request.call(), &request.context());
                let quick = decision
                    .reasons()
                    .iter()
                    .filter(|reason| reason.verdict().refuses() && is_quick(reason.rule().line()));
                if let Some(floor) = quick.map(|reason| reason.verdict()).max() {
                    refusals.set(refusals.get() + 1);
                    prop_assert!(verdict(&after, request) >= floor, "{:?}", request);
                }
            }
            Ok(())
        },
    );
    assert!(refusals.get() > some_of(200), "only {} quick refusals were generated", refusals.get());
}

#[test]
fn a_rule_on_trial_disarms_nothing() {
    check(some_of(300), (ruleset(), rule(), vec(request(), 10)), |(ruleset, trial, requests)| {
        let trial = Rule { verdict: Some(Verdict::Warn), ..trial };
        let (before, after) =
            (compile(&ruleset.to_string()), compile(&format!("{ruleset}{trial}")));
        requests.iter().try_for_each(|request| {
            prop_assert!(verdict(&after, request) >= verdict(&before, request), "{:?}", request);
            Ok(())
        })
    });
}

#[test]
fn an_untrusted_project_only_tightens() {
    check(
        some_of(300),
        (team_ruleset(), team_ruleset(), vec(request(), 10)),
        |(user, project, requests)| {
            let files = Files::new().file("policy.pf", project.to_string());
            let both = Policy::builder()
                .loader(&files)
                .source("user.pf", user.to_string())
                .project("policy.pf")
                .build()
                .unwrap();
            let alone = compile(&user.to_string());
            requests.iter().try_for_each(|request| {
                prop_assert!(verdict(&both, request) >= verdict(&alone, request), "{:?}", request);
                Ok(())
            })
        },
    );
}

#[cfg(feature = "guard")]
#[test]
fn each_layer_is_judged_by_itself_and_the_strictest_wins() {
    let (interpreter, sandbox) = (Interpreter::default(), common::Sandbox::new());
    check(
        some_of(150),
        (vec(team_ruleset(), 3), vec(plain_request(), 10)),
        |(layers, requests)| {
            let system = sandbox.write("../system.pf", layers[0].to_string());
            let other = sandbox.write("../other.pf", layers[1].to_string());
            sandbox.write("policy.pf", layers[2].to_string());
            let builder = toolpf::Guard::builder(&sandbox.project)
                .user_policy(sandbox.home.join("absent.pf"))
                .system_policy(other)
                .system_policy(system);
            let guard = builder.no_host().in_memory().build();
            for request in requests {
                // A guard reads the clock, by which all these dates are over.
                let request = Request { day: Some(9), ..request };
                let strictest =
                    layers.iter().map(|layer| interpreter.decide(layer, &request).0).max();
                let decision = guard.with_fact("phase", request.phase).decide(&request.call());
                prop_assert_eq!(Some(decision.verdict()), strictest, "{:?}", request);
            }
            Ok(())
        },
    );
}

#[test]
fn explain_gives_the_decision_that_decide_does() {
    check(some_of(150), (team_ruleset(), vec(request(), 5)), |(ruleset, requests)| {
        let policy = compile(&ruleset.to_string());
        for request in &requests {
            let (call, context) = (request.call(), request.context());
            let (decision, trace) =
                (policy.decide_with(&call, &context), policy.explain(&call, &context));
            prop_assert_eq!(trace.decision().to_string(), decision.to_string());
            let conclusion = format!("verdict: {}", decision.verdict());
            prop_assert!(trace.to_string().contains(&conclusion));
        }
        Ok(())
    });
}
