//! Files of cases. Each has a `== title`, a faulty policy, and after each `-- ` a near miss. A
//! policy may go on with `++ NAME` and the text of a file that it reads.

use toolpf::{Diagnostics, Files, Policy};

pub struct Case<'a> {
    pub title: &'a str,
    pub faulty: &'a str,
    pub near_misses: Vec<&'a str>,
}

pub fn read(cases: &str) -> impl Iterator<Item = Case<'_>> {
    cases.strip_prefix("== ").unwrap().split("\n== ").map(|case| {
        let (title, policies) = case.split_once('\n').unwrap();
        let mut policies = policies.split("\n-- ");
        let (faulty, near_misses) = (policies.next().unwrap(), policies.collect::<Vec<_>>());
        assert!(!near_misses.is_empty(), "{title}: no near miss");
        Case { title, faulty, near_misses }
    })
}

pub fn compile(policy: &str) -> Result<Policy, Diagnostics> {
    let policy = format!("policy.pf\n{policy}");
    let parts = policy.split("\n++ ").map(|part| part.split_once('\n').unwrap());
    let files = parts.fold(Files::new(), |files, (name, text)| files.file(name, text));
    Policy::builder().loader(&files).file("policy.pf").build()
}
