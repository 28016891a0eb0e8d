//! cp, mv, ln, rsync and their kin, which put sources at a target; and chmod.

use compact_str::format_compact;

use crate::{
    action::Kind,
    catalog::{Role, Transfer},
    lower::{
        Frame, Lowering,
        arguments::Arg,
        files::{Access, Reach},
        invoke::Run,
    },
    path,
};

impl Lowering<'_> {
    pub(super) fn transfer(&mut self, transfer: Transfer, run: &Run<'_>) {
        let here = Arg::new(".", run.invocation.range.clone());
        let (target, sources) = match (run.value(Role::Target), run.operands.split_last()) {
            (Some(target), _) => (target, run.operands.as_slice()),
            (None, Some((_, []))) if transfer == Transfer::Link => (&here, run.operands.as_slice()),
            (None, Some((target, sources))) => (*target, sources),
            (None, None) => return,
        };
        let is_into = run.has(Role::Target) || sources.len() > 1;
        for source in sources {
            let mut origin = None;
            self.at_end(transfer, source, |this, source| {
                this.take_source(transfer, source, run);
                origin = (!this.frame.remote).then(|| this.resolve(&source.text));
            });
            self.at_end(transfer, target, |this, target| {
                for place in this.places(transfer, source, target, is_into, run) {
                    this.put(transfer, source, origin.as_deref(), &place, run);
                }
            });
        }
    }

    /// Runs `work` on the path that `end` names, on the machine that it names.
    fn at_end(&mut self, transfer: Transfer, end: &Arg, work: impl FnOnce(&mut Self, &Arg)) {
        let remote = end
            .text
            .split_once(':')
            .filter(|(host, _)| transfer == Transfer::Sync && !host.contains('/'));
        match remote {
            // An object in a bucket is not a file.
            Some(("s3" | "gs", _)) => {}
            Some((_, path)) => {
                let path =
                    if path.starts_with('/') { path.into() } else { format_compact!("\0/{path}") };
                self.within(Frame { remote: true, ..self.frame }, |this| {
                    work(this, &end.with(path))
                });
            }
            None => work(self, end),
        }
    }

    fn take_source(&mut self, transfer: Transfer, source: &Arg, run: &Run<'_>) {
        match transfer {
            Transfer::Link => {}
            Transfer::Move => self.file(source, run.access(Kind::Delete).reaching(Reach::Moved)),
            Transfer::Copy | Transfer::Sync => self.file(source, run.deep_access(Kind::Read)),
        }
        if self.has_flag(run, "--remove-source-files") {
            self.file(source, run.deep_access(Kind::Delete));
        }
    }

    /// Where `source` lands: at `target`, or in it. Without a disk to ask, that may be either.
    fn places(
        &mut self,
        transfer: Transfer,
        source: &Arg,
        target: &Arg,
        is_into: bool,
        run: &Run<'_>,
    ) -> Vec<Arg> {
        let name = path::file_name(source.text.trim_end_matches('/'))
            .rsplit(':')
            .next()
            .unwrap_or_default();
        let is_contents = matches!(name, "." | "..")
            || transfer == Transfer::Sync
                && (source.text.ends_with('/') || run.program.is_recursive);
        if is_contents || self.has_flag(run, "--no-target-directory") {
            return vec![target.clone()];
        }
        let inside = Arg {
            is_pattern: source.is_pattern,
            ..target.with(format_compact!("{}/{name}", target.text))
        };
        let path = self.resolve(&target.text);
        let is_spelt_so =
            target.text.ends_with('/') || matches!(path::file_name(&target.text), "." | "..");
        let is_folder = (!self.frame.remote).then(|| self.disk.is_folder(&path)).flatten();
        match is_folder {
            _ if is_into || is_spelt_so || source.is_pattern => vec![inside],
            Some(true) => vec![inside],
            None if self.may_be_folder(&path, &target.text) && !path.starts_with("/dev/") => {
                vec![target.clone(), inside]
            }
            _ => vec![target.clone()],
        }
    }

    /// Writes `place` from `source`, whose absolute path on this machine is `origin`.
    fn put(
        &mut self,
        transfer: Transfer,
        source: &Arg,
        origin: Option<&str>,
        place: &Arg,
        run: &Run<'_>,
    ) {
        let path = self.resolve(&place.text);
        if self.has_flag(run, "--delete") {
            self.file(place, run.access(Kind::Delete).reaching(Reach::Tree));
        }
        let is_deep =
            run.has(Role::Recursive) || run.program.is_recursive || transfer == Transfer::Move;
        match origin {
            _ if transfer == Transfer::Link => {
                self.file(place, run.access(Kind::Write));
                let is_symbolic = self.has_flag(run, "-s");
                let target = if is_symbolic {
                    path::resolve(&format_compact!("{path}/.."), &source.text)
                } else {
                    self.resolve(&source.text)
                };
                self.links.push((path, target));
            }
            Some(origin) if is_deep && self.may_be_folder(origin, &source.text) => {
                self.file(
                    place,
                    Access::new(Kind::Write, Some(run.index)).reaching(Reach::CopyOf(origin)),
                );
            }
            Some(origin) => {
                let contents = self.contents(origin);
                self.write(place, contents, false, Some(run.index));
            }
            None => self.file(place, run.deep_access(Kind::Write)),
        }
    }

    /// A mode such as `-w` looks like an option, and then every operand is a file.
    pub(super) fn chmod(&mut self, run: &Run<'_>) {
        let has_mode =
            ["-r", "-w", "-x", "--reference"].iter().any(|mode| self.has_flag(run, mode));
        for file in run.operands.iter().skip(usize::from(!has_mode)) {
            self.file(file, run.deep_access(Kind::Write));
        }
    }
}
