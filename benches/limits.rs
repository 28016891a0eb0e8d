//! How long a refusal takes past each limit, and how time grows with the input below them.
//!
//! `benches/run` caps its memory. Each time is the best of several runs on a 2 MB stack, so that a
//! busy machine does not count.

#[path = "../tests/limits/inputs.rs"]
mod inputs;

use std::{hint::black_box, time::Instant};

use toolpf::{Call, Files, Op, Policy, Workspace};

fn best_milliseconds(mut job: impl FnMut()) -> f64 {
    let run = |_| {
        let start = Instant::now();
        job();
        start.elapsed().as_secs_f64() * 1e3
    };
    (0..5).map(run).fold(f64::INFINITY, f64::min)
}

fn growth<T>(name: &str, input: impl Fn(usize) -> T, job: impl Fn(&T)) {
    let [small, large] = [1_000, 10_000].map(input).map(|input| best_milliseconds(|| job(&input)));
    println!("{small:8.2} ms {large:8.2} ms {:5.1}x  {name}", large / small);
}

fn measure() {
    let policy = Policy::compile(r#"include "std:default""#).unwrap();
    let workspace = Workspace::new("/home/dev/app").home("/home/dev");
    let decide = |call: &Call| drop(black_box(policy.decide(call).to_string()));

    println!("Past a limit");
    for (name, command, _) in inputs::past_a_limit() {
        let call = Call::shell(command, &workspace);
        let cause = policy.decide(&call).error().unwrap_or("NOT REFUSED").to_owned();
        println!("{:8.2} ms  {name}: {cause}", best_milliseconds(|| decide(&call)));
    }

    println!("\nTen times the input");
    for (name, command) in inputs::GROWING {
        growth(name, |size| Call::shell(command(size), &workspace), decide);
    }
    let edit = |size| {
        let text = "let name = value(1, \"text\");\n".repeat(10 * size);
        Call::new("Edit", &workspace).op(Op::edit("src/a.rs", text.clone(), text + "more"))
    };
    growth("an edit", edit, decide);
    let table = |size| {
        let lines: String = (0..10 * size).map(|n| format!("./folder/{n}/**\n")).collect();
        Files::new().file("t.txt", lines).file("p.pf", "table <t> file \"t.txt\" block write <t>")
    };
    growth("a table file", table, |files| {
        let policy = Policy::builder().loader(files).file("p.pf").build().unwrap();
        drop(black_box(policy.decide(&Call::shell("touch a", &workspace))));
    });
    let globbing = Policy::compile(&format!("block exec arg \"{}b\"", "*a".repeat(999))).unwrap();
    let long = |size| Call::shell(format!("a {}", "a".repeat(100 * size)), &workspace);
    growth("text for a glob of 999 stars", long, |call| drop(black_box(globbing.decide(call))));
}

fn main() {
    std::thread::Builder::new().stack_size(2 << 20).spawn(measure).unwrap().join().unwrap();
}
