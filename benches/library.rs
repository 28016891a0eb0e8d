//! Criterion's view of the library, for following a change: `cargo bench --bench library`.

#[path = "support/commands.rs"]
mod commands;
mod support;

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use support::{denied_argv, family, varied_rules};
use toolpf::{Call, Op, Policy, Workspace};

const DEFAULT: &str = r#"include "std:default""#;

fn compile(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("compile");
    group.bench_function("std:default", |bencher| {
        bencher.iter(|| Policy::compile(black_box(DEFAULT)))
    });
    for rules in [100, 10_000] {
        let text = family(rules);
        group.bench_function(BenchmarkId::new("family", rules), |bencher| {
            bencher.iter(|| Policy::compile(black_box(&text)))
        });
    }
}

fn decide(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("decide");
    for rules in [10, 10_000] {
        let policy = Policy::compile(&family(rules)).unwrap();
        let call = Call::new("exec", &Workspace::new("/app")).op(Op::exec(denied_argv(rules / 2)));
        group.bench_function(BenchmarkId::new("argv", rules), |bencher| {
            bencher.iter(|| policy.decide(black_box(&call)))
        });
    }
    let (policy, commands) = (Policy::compile(DEFAULT).unwrap(), commands::load());
    group.throughput(Throughput::Elements(commands.len() as u64)).sample_size(20);
    group.bench_function("commands", |bencher| {
        bencher.iter(|| commands.iter().for_each(|(_, call)| _ = black_box(policy.decide(call))))
    });
}

fn lint(criterion: &mut Criterion) {
    let text = varied_rules(1_000);
    let mut group = criterion.benchmark_group("lint");
    group.sample_size(10).bench_function("1000", |bencher| {
        bencher.iter(|| Policy::compile(black_box(&text)).unwrap().lint())
    });
}

criterion_group!(benches, compile, decide, lint);
criterion_main!(benches);
