//! Comments that silence a finding: `# lint: allow NAME: reason`.

use std::cell::Cell;

use crate::{
    diagnostic::{Source, Span},
    syntax,
};

/// In the order of their statements, which do not overlap.
pub(super) struct Allows<'a>(pub Vec<Allow<'a>>);

/// One name in a comment that starts with `lint:`.
pub(super) struct Allow<'a> {
    pub comment: Span,
    statement: Span,
    /// Empty if the comment does not go on with `allow NAME`.
    pub name: &'a str,
    pub has_reason: bool,
    pub is_used: Cell<bool>,
}

impl<'a> Allows<'a> {
    pub fn read(sources: &'a [Source]) -> Self {
        let mut allows = Vec::new();
        for (file, source) in
            sources.iter().enumerate().filter(|(_, source)| source.text().contains("lint:"))
        {
            for (comment, statement) in syntax::comments(file, source.text()) {
                let words = comment.of(source.text()).trim_start_matches(['#', ' ', '\t']);
                let Some(request) = words.strip_prefix("lint:") else { continue };
                let request = request.trim_start().strip_prefix("allow").unwrap_or_default();
                let (names, reason) = request.split_once(':').unwrap_or((request, ""));
                allows.extend(names.split(',').map(|name| Allow {
                    comment,
                    statement: statement.unwrap_or(comment),
                    name: name.split_whitespace().next().unwrap_or_default(),
                    has_reason: !reason.trim().is_empty(),
                    is_used: Cell::new(false),
                }));
            }
        }
        Self(allows)
    }

    /// Whether a finding of this `name` is allowed at `span`.
    pub fn silences(&self, name: &str, span: Span) -> bool {
        let place = (span.file(), span.range().start);
        let first = self.0.partition_point(|allow| {
            (allow.statement.file(), allow.statement.range().end) <= place
        });
        let around =
            self.0.iter().skip(first).take_while(|allow| {
                (allow.statement.file(), allow.statement.range().start) <= place
            });
        let mut fitting = around.filter(|allow| allow.name == name && allow.has_reason);
        fitting.next().inspect(|allow| allow.is_used.set(true)).is_some()
    }
}
