//! The library's targets, each a ratio of two things measured in turns: `cargo bench --bench ratios`.

#[path = "support/commands.rs"]
mod commands;
mod support;

use std::{hint::black_box, thread};

use shuck_parser::parser::Parser;
use support::{family, median, race, time};
use toolpf::{Call, Files, Op, Policy, Workspace};

fn main() {
    let policy = Policy::compile(r#"include "std:default""#).unwrap();
    let commands = commands::load();
    against_the_bare_parse(&policy, &commands);
    on_two_threads(&policy, &commands);
    as_input_grows(&policy);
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

fn as_input_grows(policy: &Policy) {
    let workspace = Workspace::new("/home/dev/app");
    let deciding = |call: Call| move || assert_eq!(policy.decide(&call).error(), None);
    let lines = |count: usize| {
        (0..count).map(|k| format!("let value_{k} = compute({k});\n")).collect::<String>()
    };

    grow("a heredoc", 5_000, |n| {
        deciding(Call::shell(format!("cat > a.rs <<EOF\n{}EOF", lines(n)), &workspace))
    });
    grow("chained commands", 1_000, |n| {
        deciding(Call::shell("test -f a && cat a | wc -l; ".repeat(n), &workspace))
    });
    grow("an edit", 20_000, |n| {
        deciding(Call::new("edit", &workspace).op(Op::edit("a.rs", lines(n), lines(n + 1))))
    });
    grow("a table file", 20_000, |n| {
        let files = Files::new()
            .file("names", (0..n).map(|k| format!("./migrations/{k}.sql\n")).collect::<String>());
        let call = Call::shell("touch migrations/new.sql", &workspace);
        move || {
            let policy = Policy::builder()
                .loader(&files)
                .source("policy.pf", r#"table <t> file "names" block write <t>"#);
            _ = black_box(policy.build().unwrap().decide(&call));
        }
    });
    grow("a policy", 1_000, |n| {
        let text = family(n);
        move || _ = black_box(Policy::compile(&text).unwrap())
    });
}

fn grow<Job: FnMut()>(what: &str, size: usize, job: impl Fn(usize) -> Job) {
    let [small, large] = race(11, 1, [&mut job(size), &mut job(10 * size)]);
    println!(
        "{what}, {size} lines and ten times that: {} and {}, ratio {:.1}",
        time(small),
        time(large),
        large / small
    );
}
