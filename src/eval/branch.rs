//! The branches that may be checked out when an action runs.

use smallvec::SmallVec;

use crate::{
    action::{Action, Effects, Head, Repository},
    limits,
};

type Heads<'a> = SmallVec<[Option<&'a Head>; 2]>;

/// Newest first, for `action`, which is number `at`. `None` is the branch that the fact gives.
#[inline]
pub(super) fn heads<'a>(effects: &'a Effects, at: usize, action: &Action) -> Heads<'a> {
    match effects.command_of(action).and_then(|command| command.repository.as_deref()) {
        None if effects.checkouts.is_empty() => SmallVec::from_buf_and_len([None; 2], 1),
        repository => after_checkouts(effects, at, action, repository),
    }
}

fn after_checkouts<'a>(
    effects: &'a Effects,
    at: usize,
    action: &Action,
    repository: Option<&'a Repository>,
) -> Heads<'a> {
    let earlier = effects.checkouts.partition_point(|checkout| checkout.from <= at);
    let mut heads = SmallVec::new();
    for checkout in effects.checkouts[..earlier].iter().rev().take(limits::READINGS) {
        let command = &effects.commands[checkout.command];
        let is_own = action.by == Some(checkout.command);
        if is_own || action.remote || command.repository.as_deref() != repository {
            continue;
        }
        heads.push(Some(&checkout.head));
        // One that fails leaves the branch as it was, so only `&&` and its like rule that out.
        if checkout.is_certain && at < command.status.assured_until {
            return with_no_branch(heads);
        }
    }
    if earlier > limits::READINGS {
        heads.push(Some(&Head::Unknown));
    }
    heads.push(repository.map(|repository| &repository.head));
    with_no_branch(heads)
}

/// An unknown branch meets every pattern, so it is also judged as one that meets none.
fn with_no_branch(mut heads: Heads<'_>) -> Heads<'_> {
    if heads.contains(&Some(&Head::Unknown)) {
        heads.push(Some(&Head::Detached));
    }
    heads
}
