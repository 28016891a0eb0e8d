//! Package runners.

use crate::{
    lower::sink::{Outcome, Run, Sink},
    path,
};

/// `npx prisma@latest` and `uvx ruff==1.0` run `prisma` and `ruff`.
#[inline(never)]
pub fn package(sink: &mut Sink<'_>, run: &Run<'_>) -> Option<Outcome> {
    let Some((first, others)) = run.rest.split_first() else { return sink.hand_on(run) };
    let name = first.text.strip_prefix('@').map_or(first.text.as_str(), path::file_name);
    let name = name.split(['@', '=']).next().unwrap_or_default();
    Some(sink.run_words(&[&[first.with(name)], others].concat(), run))
}
