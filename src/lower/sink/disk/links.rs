//! Follows symbolic links a name at a time, as the system does, whether or not the path exists.

use std::sync::Arc;

use compact_str::format_compact;

use super::questions::{Disk, Step};
use crate::{
    path,
    text::{DEEP, Text, UNKNOWN, WILD},
};

/// The links that Linux follows in one path before it takes them for a loop.
const HOPS: usize = 40;

impl Disk<'_> {
    /// Where the absolute `path`, which may hold `..`, leads. `made` are the links that the call
    /// has made. A project or home that is behind a link keeps the name that the policy knows.
    pub fn follow(&self, path: &str, follows_last: bool, made: &[(Text, Text)]) -> Option<Text> {
        if self.host.is_none() && made.is_empty() {
            return None;
        }
        // Starting at the root spares a question for each folder above it.
        let root = self.workspace.root.trim_end_matches('/');
        let (start, rest) = path::below(root, path).map_or(("", path), |rest| (root, rest));
        let found = self.walk(start, rest, follows_last, made).filter(|_| path.starts_with('/'));
        found.map(|real| self.familiar(real))
    }

    /// The name of `path` with no link left in it.
    pub(super) fn real(&self, path: &str) -> Option<Text> {
        self.walk("", path, true, &[])
    }

    /// `None` if the links loop, or `..` leads out of a folder that is not known.
    fn walk(
        &self,
        start: &str,
        rest: &str,
        follows_last: bool,
        made: &[(Text, Text)],
    ) -> Option<Text> {
        let (mut at, mut pending) = (Text::from(start), names_reversed(rest).collect::<Vec<_>>());
        let (mut hops, mut ended_at) = (0, usize::MAX);
        while let Some(name) = pending.pop() {
            if name == ".." {
                if path::file_name(&at).contains([UNKNOWN, WILD, DEEP]) {
                    return None;
                }
                if let Some(real) = (at == start).then(|| self.real_root()).flatten() {
                    at = Text::from(&**real);
                }
                at.truncate(at.rfind('/').unwrap_or(0));
                ended_at = if at.len() < ended_at { usize::MAX } else { ended_at };
                continue;
            }
            let parent = at.len();
            at.extend(["/", &name]);
            let step = match self.made_link(&at, made) {
                _ if pending.is_empty() && !follows_last => Step::Plain,
                Some(target) => Step::Link(target.clone()),
                None if at.len() > ended_at => Step::Plain,
                None => self.step(&at),
            };
            match step {
                Step::Plain => {}
                Step::End => ended_at = at.len(),
                Step::Link(_) if hops == HOPS => return None,
                Step::Link(target) if target.starts_with(UNKNOWN) => {
                    let rest: Vec<_> = pending.iter().rev().map(Text::as_str).collect();
                    return Some(path::resolve(
                        "",
                        &format_compact!("{target}/{}", rest.join("/")),
                    ));
                }
                Step::Link(target) => {
                    (hops, ended_at) = (hops + 1, usize::MAX);
                    at.truncate(if target.starts_with('/') { 0 } else { parent });
                    pending.extend(names_reversed(&target));
                }
            }
        }
        Some(if at.is_empty() { Text::const_new("/") } else { at })
    }

    fn step(&self, path: &str) -> Step {
        if let Some(known) = self.steps.borrow().get(path) {
            return known.clone();
        }
        let step = match self.ask(path, |host, path| host.link_target(path)) {
            Ok(Some(target)) => Step::Link(target.to_string_lossy().into()),
            Ok(None) => Step::Plain,
            Err(_) => Step::End,
        };
        self.steps.borrow_mut().insert(path.into(), step.clone());
        step
    }

    /// The target of the latest link that the call has made at `path`, under any name.
    fn made_link<'m>(&self, path: &str, made: &'m [(Text, Text)]) -> Option<&'m Text> {
        let is_here = |link: &str| {
            path::file_name(link) == path::file_name(path)
                && (link == path
                    || self.follow(link, false, &[]) == Some(self.familiar(path.into())))
        };
        made.iter().rfind(|(link, _)| is_here(link)).map(|(_, target)| target)
    }

    /// The real name of the root, if it has another.
    pub(super) fn real_root(&self) -> Option<&Arc<str>> {
        self.real_root.get_or_init(|| self.other_name(&self.workspace.root)).as_ref()
    }

    fn other_name(&self, folder: &str) -> Option<Arc<str>> {
        self.host?;
        self.real(folder).filter(|real| real != folder).map(|real| real.as_str().into())
    }

    /// `real`, starting with the root's or the home's given name if it is inside either.
    pub(super) fn familiar(&self, real: Text) -> Text {
        let (root, home) = (&*self.workspace.root, self.workspace.home_folder());
        if path::below(root, &real).is_some() {
            return real;
        }
        let real_home = self.real_home.get_or_init(|| self.other_name(home)).as_ref();
        let renamed =
            [(self.real_root(), root), (real_home, home)].into_iter().find_map(|(other, given)| {
                Some(format_compact!("{given}{}", path::below(other?, &real)?))
            });
        renamed.unwrap_or(real)
    }
}

fn names_reversed(path: &str) -> impl Iterator<Item = Text> {
    path.rsplit('/').filter(|name| !matches!(*name, "" | ".")).map(Text::from)
}
