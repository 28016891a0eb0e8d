//! The shell's builtins, and the programs that only print.

use super::{
    Builtin as B,
    Handler::{Builtin, Prints},
    Printer, Program,
    Role::*,
    program::entry,
};

pub const PROGRAMS: &[Program] = &[
    entry("cd chdir", "", &[]).by(Builtin(B::Cd)).reliable(),
    entry("pushd", "", &[]).by(Builtin(B::Pushd)).reliable(),
    entry("popd", "", &[]).by(Builtin(B::Popd)).reliable(),
    entry("set", "", &[]).by(Builtin(B::Set)).reliable(),
    entry("shift", "", &[]).by(Builtin(B::Shift)).reliable(),
    entry("unset", "-f -v", &[]).by(Builtin(B::Unset)).reliable(),
    entry("export declare typeset local readonly", "-x", &[]).by(Builtin(B::Declare)).reliable(),
    entry("read", "-a=target -d= -i= -n= -N= -p= -t= -u=", &[]).by(Builtin(B::Read)),
    entry("mapfile readarray", "-d= -n= -O= -s= -u= -C= -c=", &[])
        .by(Builtin(B::Mapfile))
        .reliable(),
    entry("alias", "", &[]).by(Builtin(B::Alias)).reliable(),
    entry("trap", "", &[]).by(Builtin(B::Trap)).reliable(),
    entry("exit return", "", &[]).by(Builtin(B::Exit)).reliable(),
    entry("eval", "", &[]).by(Builtin(B::Eval)).verbatim().reliable(),
    entry("source .", "", &[Script]).by(Builtin(B::Source)).reliable(),
    entry("true : break continue shopt umask sleep", "", &[]).reliable(),
    entry("test [", "", &[]).verbatim(),
    entry("echo", "", &[]).by(Prints(Printer::Echo)).verbatim().reliable(),
    entry("printf", "-v=target", &[Script]).by(Prints(Printer::Printf)).reliable(),
    entry("pwd", "", &[]).by(Prints(Printer::Pwd)).reliable(),
    entry("mktemp", "-d|--directory -p=target --tmpdir?target -t --suffix= -u|--dry-run", &[])
        .by(Prints(Printer::Mktemp))
        .reliable(),
    entry("dirname", "", &[]).by(Prints(Printer::Dirname)).reliable(),
    entry("basename", "-s|--suffix=", &[]).by(Prints(Printer::Basename)).reliable(),
    entry("realpath readlink greadlink", "-f|--canonicalize --relative-to=", &[])
        .by(Prints(Printer::Realpath)),
    entry("which", "", &[]).by(Prints(Printer::Which)),
    entry("command", "-v|-V", &[Command]).by(Prints(Printer::Which)).in_shell().reliable(),
    entry("builtin noglob nocorrect", "", &[Command]).in_shell().reliable(),
    entry("exec", "-a=", &[Command]).in_shell().reliable(),
    entry("kill", "-s|--signal= -n=", &[]).single_dash(),
    entry(
        "pkill pgrep killall",
        "-f|--full -x|--exact -u|--euid= -U|--uid= -g|--pgroup= -P|--parent= --signal= -KILL -TERM -HUP \
         -INT -QUIT -STOP -SIGKILL -SIGTERM -SIGHUP -SIGINT -F|--pidfile= -t|--terminal= --user=",
        &[],
    ),
    entry("fuser", "-k|--kill -m|--mount -n|--namespace=", &[]),
    entry("crontab", "-u= -l -r -e", &[]),
];
