//! The programs that change no file but those that their actions name.

use crate::{action::Command, text::is_in};

const PROGRAMS: &str = "cd pushd popd pwd set shift unset export declare typeset local readonly read \
    mapfile exit return true false : break continue umask sleep wait test [ echo printf dirname \
    basename realpath readlink which type whoami id date uname hostname seq mktemp printenv ls tree \
    du df stat file wc cat head tail sort uniq tac tr cut paste join column nl diff cmp comm grep \
    egrep fgrep rg jq sed awk base64 md5sum sha1sum sha256sum shasum ps pgrep lsof kill pkill \
    mkdir touch chmod chown rm rmdir unlink cp mv ln tee truncate curl find fd";

/// Those that do nothing but run other commands.
const WRAPPERS: &str =
    "sudo env nice nohup time timeout command builtin exec eval xargs sh bash zsh dash rtk";

pub(crate) fn is_accounted_for(command: &Command) -> bool {
    command.path.as_ref().is_none_or(|path| path.starts_with("/bin/") || path.starts_with("/usr/"))
        && is_in(PROGRAMS, &command.program)
}

pub(crate) fn is_wrapper(command: &Command) -> bool {
    is_in(WRAPPERS, &command.program)
}
