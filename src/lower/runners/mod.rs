//! Task runners: the commands that a target, recipe, task or package script stands for.
//!
//! Each reader finds the lines that would run and hands them to a [`job::Job`]. Nothing is run to
//! find out: what only a command could tell is unknown, and a condition on it goes both ways.

mod document;
mod job;
mod just;
mod make;
mod mise;
mod packages;
mod taskfile;
mod template;
mod workspaces;

use self::job::Job;
pub use self::packages::package_script;
use crate::{
    catalog::TaskRunner,
    lower::sink::{Outcome, Run, Sink},
};

/// A recipe's output and status are not followed, so this never has an outcome.
pub fn recipes(sink: &mut Sink<'_>, runner: TaskRunner, run: &Run<'_>) -> Option<Outcome> {
    match runner {
        TaskRunner::Just => Job::follow(sink, run, just::follow),
        TaskRunner::Make => Job::follow(sink, run, make::follow),
        TaskRunner::Mise => Job::follow(sink, run, mise::follow),
        TaskRunner::Task => Job::follow(sink, run, taskfile::follow),
        TaskRunner::Scripts => packages::several_scripts(sink, run),
        TaskRunner::Turbo => packages::pipeline(sink, run),
    }
    None
}
