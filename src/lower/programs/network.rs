//! Web clients, and commands that run on another machine.

use smallvec::smallvec;

use crate::{
    action::Kind,
    catalog::{Role, Tongue},
    lower::{Lowering, arguments::Arg, invoke::Run, shell::Ran, stream::Stream},
    path,
};

impl Lowering<'_> {
    pub(super) fn curl(&mut self, run: &Run<'_>) {
        for data in run.values(Role::Data) {
            // `@FILE`, or `name=@FILE;type=...` in a form.
            let (name, file) = data.text.split_once(['@', '<']).unwrap_or_default();
            let file = file.split(';').next().unwrap_or_default();
            if file != "-"
                && (name.is_empty() || name.ends_with('=') && !name.contains(['&', '{', ' ']))
            {
                self.file(&data.with(file), run.access(Kind::Read));
            }
        }
        let is_named = self.has_flag(run, "-O");
        self.save_downloads(run, is_named);
    }

    pub(super) fn wget(&mut self, run: &Run<'_>) {
        let is_named = !run.has(Role::Target) && !self.has_flag(run, "--spider");
        self.save_downloads(run, is_named);
    }

    /// `is_named` if each URL is saved under its last segment.
    fn save_downloads(&mut self, run: &Run<'_>, is_named: bool) {
        let name = |url: &Arg| {
            url.with(path::file_name(url.text.split(['?', '#']).next().unwrap_or_default()))
        };
        let named = run.all(Role::Url).filter(|_| is_named).map(name);
        for file in run.values(Role::Target).filter(|file| file.text != "-").cloned().chain(named) {
            self.write(&file, Stream::unknown(smallvec![run.index]), false, Some(run.index));
        }
    }

    /// The URL may follow a method.
    pub(super) fn httpie(&mut self, run: &Run<'_>) {
        let url = run
            .operands
            .iter()
            .find(|word| !word.text.bytes().all(|byte| byte.is_ascii_uppercase()));
        if let Some(url) = url {
            let host = if url.text.starts_with(':') { "localhost" } else { "" };
            self.fetch(&[host, &url.text].concat(), Some(run.index), &url.range);
        }
    }

    /// Runs `work` on another machine, in the folder and with the variables that `run` gives.
    pub(super) fn away(&mut self, run: &Run<'_>, work: impl FnOnce(&mut Self) -> Ran) -> Ran {
        self.elsewhere(|this| {
            this.move_in(run);
            work(this)
        })
    }

    pub(super) fn remote(&mut self, run: &Run<'_>) -> Ran {
        self.away(run, |this| {
            // Given no command, ssh starts a shell that reads its input.
            this.hand_on(run).unwrap_or_else(|| match run.program.operands.last() {
                Some(Role::Line) => this.run_input(run.invocation.input, Tongue::Shell, &[], run),
                _ => Ran::default(),
            })
        })
    }
}
