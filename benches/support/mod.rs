//! What the benchmarks share: a stopwatch for ratios, and the family of rules that they scale.
#![allow(dead_code, reason = "each benchmark uses a different part")]

use std::time::Instant;

/// The median seconds of each job. They take turns, so a busy machine slows all of them alike.
pub fn race<const N: usize>(
    rounds: usize,
    repeats: u32,
    mut jobs: [&mut dyn FnMut(); N],
) -> [f64; N] {
    let mut times = [const { Vec::new() }; N];
    for _ in 0..rounds {
        for (job, times) in jobs.iter_mut().zip(&mut times) {
            let start = Instant::now();
            (0..repeats).for_each(|_| job());
            times.push(start.elapsed().as_secs_f64() / f64::from(repeats));
        }
    }
    times.map(median)
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}

pub fn time(seconds: f64) -> String {
    match seconds {
        ..1e-3 => format!("{:.2} µs", seconds * 1e6),
        _ => format!("{:.2} ms", seconds * 1e3),
    }
}

/// "Program pK with flag --fK: deny", for each K below `rules`.
pub fn family(rules: usize) -> String {
    (0..rules).map(|k| format!("block exec \"p{k}\" flag \"--f{k}\"\n")).collect()
}

/// The argv that rule `k` of the family denies.
pub fn denied_argv(k: usize) -> [String; 2] {
    [format!("p{k}"), format!("--f{k}")]
}

/// Rules on commands, paths and tags, each refusal with a sample, as a large team's would be.
pub fn varied_rules(rules: usize) -> String {
    let rule = |k: usize| match k % 4 {
        0 => format!(
            "block exec \"p{k} run\" flag \"--f{k}\" instead \"Do not.\" catches \"p{k} run --f{k}\"\n"
        ),
        1 => {
            format!("ask write \"./d{k}/**/*.rs\" not agent \"a{k}\" catches write \"d{k}/a.rs\"\n")
        }
        2 => format!("match read {{ \"*.k{k}\", \"~/k{k}/**\" }} tag t{k}\n"),
        _ => format!("block quick tagged t{} instead \"Do not.\" catches read \"a.k{0}\"\n", k - 1),
    };
    (0..rules).map(rule).collect()
}
