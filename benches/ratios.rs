//! The library's targets, each a ratio of two things measured in turns: `cargo bench --bench ratios`.

#[path = "support/commands.rs"]
mod commands;
mod support;

use std::{hint::black_box, thread};

use shuck_parser::parser::Parser;
use support::{median, race, time};
use toolpf::{Call, Policy};

fn main() {
    let policy = Policy::compile(r#"include "std:default""#).unwrap();
    let commands = commands::load();
    against_the_bare_parse(&policy, &commands);
    on_two_threads(&policy, &commands);
}

fn against_the_bare_parse(policy: &Policy, commands: &[(String, Call)]) {
    let both = |(command, call): &(String, Call)| {
        race(
            5,
            1,
            [&mut || _ = black_box(Parser::new(command).parse()), &mut || {
                _ = black_box(policy.decide(call))
            }],
        )
        .into()
    };
    let (parses, decisions): (Vec<f64>, Vec<f64>) = commands.iter().map(both).unzip();
    let (parse, decide) = (median(parses), median(decisions));
    println!(
        "median of {} commands: parse {}, decide {}, ratio {:.2}",
        commands.len(),
        time(parse),
        time(decide),
        decide / parse
    );
}

fn on_two_threads(policy: &Policy, commands: &[(String, Call)]) {
    let work = || {
        commands
            .iter()
            .cycle()
            .take(20_000)
            .for_each(|(_, call)| _ = black_box(policy.decide(call)))
    };
    let spread =
        |threads: usize| thread::scope(|scope| (0..threads).for_each(|_| _ = scope.spawn(work)));
    let [one, two] = race(11, 1, [&mut || spread(1), &mut || spread(2)]);
    println!("two threads decide {:.2} times as many calls as one", 2.0 * one / two);
}
