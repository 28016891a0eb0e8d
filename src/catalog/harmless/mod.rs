//! The closed list of commands that only look, with every option that each may be given.
//!
//! The rest of the catalog lists what is known to do harm. This lists what is known to do none, so
//! whatever is missing from it only costs a prompt.

mod files;
mod git;
mod names;
mod query;
mod scripts;
mod services;

use crate::text::is_in;

pub(crate) use self::{
    names::{is_harmless_setting, is_sensitive, may_be_sensitive, steers_programs},
    query::{Gives, Query, Use},
    scripts::only_prints,
};

pub(super) const TOPICS: [&[Query]; 3] = [files::QUERIES, git::QUERIES, services::QUERIES];

/// These do nothing else when their one word is `--version`, or the other one given.
const VERSIONS: &str = "node:-v npm:-v bun:-v deno:-V python:-V python3:-V pip:-V pip3:-V uv:-V \
    ruby:-v perl:-v php:-v go:version rustc:-V cargo:-V java:-version javac:-version gcc clang make \
    cmake git:version gh:version docker:-v psql:-V sqlite3 curl:-V bash jq yq rg:-V fd grep sed find";

/// The entry for `name` among `queries`.
fn among(queries: impl IntoIterator<Item = &'static Query>, name: &str) -> Option<&'static Query> {
    queries.into_iter().find(|query| is_in(query.names, name))
}

pub(crate) fn query(program: &str) -> Option<&'static Query> {
    among(TOPICS.into_iter().flatten(), program)
}

pub(crate) fn subquery(outer: &Query, word: &str) -> Option<&'static Query> {
    among(outer.subcommands, word)
}

pub(crate) fn asks_for_version(program: &str, word: &str) -> bool {
    VERSIONS.split(' ').map(|entry| entry.split_once(':').unwrap_or((entry, "--version"))).any(
        |(name, other)| name == program && (word == other || word == "--version" && name != "go"),
    )
}
