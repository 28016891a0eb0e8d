//! The programs whose effects the roles of their arguments do not tell in full.

mod archive;
mod containers;
mod databases;
mod find;
mod git;
mod interpreters;
mod network;
mod output;
mod packages;
mod sed;
mod text;
mod transfer;

use super::{Lowering, invoke::Run, shell::Ran, sql::Dialect};
use crate::catalog::Handler;

impl Lowering<'_> {
    /// `None` if nothing is known of the command's output, nor of any command that it runs.
    pub(super) fn handle(&mut self, handler: Handler, run: &Run<'_>) -> Option<Ran> {
        match handler {
            Handler::Builtin(builtin) => return self.builtin(builtin, run),
            Handler::Prints(printer) => return self.print(printer, run),
            Handler::Interpreter(tongue) => return self.interpreter(tongue, run),
            Handler::Runner(tongue) => return self.runner(tongue, run),
            Handler::Package => return self.package(run),
            Handler::Task => return self.task(run),
            Handler::Remote => return Some(self.remote(run)),
            Handler::Container => return Some(self.container(run)),
            Handler::Login => return self.login(run),
            Handler::Git(command) => return self.git(command, run),
            Handler::Xargs => return self.xargs(run),
            Handler::Find => return Some(Ran::printing(self.find(run))),
            Handler::Fd => return Some(Ran::printing(self.fd(run))),
            Handler::Grep => return self.grep(run).map(Ran::printing),
            Handler::Tee => return Some(Ran::printing(self.tee(run))),
            Handler::Awk => self.awk(run),
            Handler::Chmod => self.chmod(run),
            Handler::Curl => self.curl(run),
            Handler::Dd => self.dd(run),
            Handler::Editor => self.editor(run),
            Handler::Httpie => self.httpie(run),
            Handler::MySql => self.database(Dialect::MySql, run),
            Handler::Patch => self.apply_patch(run),
            Handler::Sed => self.sed(run),
            Handler::Sql => self.database(Dialect::Standard, run),
            Handler::Tar => self.tar(run),
            Handler::Transfer(transfer) => self.transfer(transfer, run),
            Handler::Wget => self.wget(run),
            Handler::Zip => self.zip(run),
        }
        None
    }
}
