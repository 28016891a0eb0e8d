//! Shows the faults of a policy, and of a file that it includes, through miette.

use toolpf::{Files, Policy};

const POLICY: &str = r#"include "git.pf"

table <secrets> { ".env", "*.pem" }
block read <secret>

ask exec "git push" label push
"#;

const GIT: &str = r#"block exec "git push" flag "--force" label push
"#;

fn main() {
    // ANCHOR: report
    let files = Files::new().file("git.pf", GIT);
    match Policy::builder().loader(&files).source("policy.pf", POLICY).build() {
        Ok(policy) => println!("{} rules", policy.rules().count()),
        Err(faults) => println!("{:?}", miette::Report::new(faults)),
    }
    // ANCHOR_END: report
}
