//! Programs that run another command.

use super::{Handler, Program, Role::*, program::entry};

pub const PROGRAMS: &[Program] = &[
    entry(
        "sudo doas",
        "-u|--user= -g|--group= -C|--close-from= -D|--chdir=folder -h|--host= -p|--prompt= \
         -R|--chroot= -r|--role= -t|--type= -T|--command-timeout= -U|--other-user= \
         -E|--preserve-env -i|--login -s|--shell -l|--list:dry",
        &[Command],
    )
    .by(Handler::Login),
    entry("su", "-c|--command|--session-command=line -s|--shell= -g|--group=", &[AfterDashes]).by(Handler::Login),
    entry("runuser", "-c|--command=line -s|--shell= -g|--group= -u|--user=", &[Command])
        .by(Handler::Login),
    entry("sg newgrp", "-c=line", &[Plain, Line]),
    entry("unshare nsenter", "-w|--wd=folder -R|--root= -S|--setuid= -G|--setgid= -t|--target=", &[Command]),
    entry("appraisal", "", &[Plain, Command]),
    entry(
        "hyperfine",
        "-p|--prepare=line -s|--setup=line -c|--cleanup=line -C|--conclude=line -w|--warmup= \
         -r|--runs= -m|--min-runs= -M|--max-runs= -n|--command-name= -S|--shell= -L|--parameter-list== \
         --export-json=replace --export-markdown=replace --export-csv=replace",
        &[EachLine],
    ),
    entry("entr", "-s", &[Command]),
    entry("watchexec", "-e|--exts= -w|--watch= -i|--ignore= -f|--filter=", &[Line]),
    entry("nodemon", "-x|--exec=line -w|--watch= -e|--ext= -i|--ignore=", &[]).packaged(),
    entry("screen", "-S= -X= -p= -t= -c=", &[Command]),
    entry(
        "env",
        "-u|--unset= -C|--chdir=folder -S|--split-string=line -i|--ignore-environment -P=",
        &[Command],
    )
    .abbreviating(),
    entry("nice", "-n|--adjustment=", &[Command]),
    entry("ionice", "-c|--class= -n|--classdata=", &[Command]),
    entry(
        "nohup setsid unbuffer chronic busybox toybox pkexec valgrind proxychains \
         torsocks spring ssh-agent fakeroot eatmydata firejail dbus-run-session prlimit \
         setpriv numactl nocache catchsegv dumb-init tini sudo-rs run0",
        "",
        &[Command],
    ),
    entry("time gtime", "-f|--format= -o|--output=write", &[Command]),
    entry("timeout gtimeout", "-k|--kill-after= -s|--signal=", &[Plain, Command]).abbreviating(),
    entry("taskset chrt chroot gosu su-exec faketime", "--userspec=", &[Plain, Command]),
    entry("stdbuf", "-i|--input= -o|--output= -e|--error=", &[Command]),
    entry("caffeinate", "-t= -w=", &[Command]),
    entry("arch", "-arch=", &[Command]).single_dash(),
    entry("strace ltrace", "-e= -o|--output=write -p|--attach= -s|--string-limit= -u|--user= -E|--env=env \
         -P|--trace-path= -I|--interruptible= -a|--columns= -X|--const-print-style= \
         -O|--summary-syscall-overhead= -S|--summary-sort-by= -U|--summary-columns=", &[Command]),
    entry("xvfb-run", "-s|--server-args= -n|--server-num= -e= -f=", &[Command]),
    entry(
        "systemd-run",
        "-u|--unit= -p|--property= -E|--setenv=env --working-directory=folder --uid=",
        &[Command],
    ),
    entry("sshpass", "-p= -f= -d=", &[Command]),
    entry("flock", "-c|--command=line -w|--wait|--timeout= -E|--conflict-exit-code=", &[Plain, Command]),
    entry("watch", "-n|--interval= -d|--differences? -q|--equexit=", &[Line]),
    entry("script", "-c|--command=line -I|--log-in=write -O|--log-out=write -B|--log-io=write \
         -T|--log-timing=write -m|--logging-format= -E|--echo= -o|--output-limit=", &[Write, Command]),
    entry("cross-env env-cmd", "-f|--file= -e|--environments=", &[Command]).packaged(),
    entry("dotenv", "-e|-f|--file= -v=env -c=", &[Command])
        .with(&[entry("run", "", &[Command])])
        .packaged(),
    entry("concurrently", "-n|--names= -c|--prefix-colors= -p|--prefix= -s|--success=", &[EachLine])
        .packaged(),
    entry("ddev lando", "", &[Command]).with(&[entry(
        "exec",
        "-s|--service= -d|--dir=",
        &[Command],
    )]),
    entry("direnv", "", &[]).with(&[entry("exec", "", &[Plain, Command])]),
    entry("doppler", "-p|--project= -c|--config= -t|--token= --scope=", &[]).with(&[entry(
        "run",
        "--command=line",
        &[Command],
    )]),
    entry(
        "op infisical dotenvx railway sops",
        "--env-file|-f= -e|--env|--environment= -s|--service= --path= --projectId=",
        &[],
    )
    .with(&[entry("run", "", &[Command]), entry("exec-env", "", &[Plain, Line])]),
    entry("aws-vault chamber", "-d|--duration= --region=", &[]).with(&[entry(
        "exec",
        "",
        &[Plain, Command],
    )]),
    entry("asdf rbenv pyenv nodenv fnm", "--using=", &[]).with(&[entry("exec", "", &[Command])]),
    entry("conda mamba micromamba", "-n|--name= -p|--prefix= -c|--channel=", &[]).with(&[entry(
        "run",
        "--cwd=folder",
        &[Command],
    )]),
    entry("nix-shell", "--run|--command=line", &[]),
    entry("nix", "", &[]).with(&[entry("develop shell", "-c|--command=module", &[])]),
    entry("tmux", "-L= -S= -f=", &[]).keeping_options().with(&[
        entry(
            "new-session|new new-window|neww split-window",
            "-s= -n= -t= -c=folder -e=env -x= -y= -F=",
            &[Line],
        ),
        entry("run-shell|run respawn-pane|respawnp respawn-window display-popup|popup", "-t= -d= -c=folder", &[Line]),
        entry("if-shell|if", "-t=", &[EachLine]),
        entry("send-keys|send", "-t=", &[Line]),
    ]),
    entry("rtk", "-v|--verbose -u|--ultra-compact", &[Command]).with(&[
        entry("proxy err summary", "", &[Command]),
        entry("test", "", &[Line]),
        entry(
            "read json smart log",
            "-l|--level= -m|--max-lines= --tail-lines= -d|--depth=",
            &[Read],
        ),
    ]),
    entry(
        "xargs gxargs",
        "-0|--null -a|--arg-file=input -d|--delimiter= -E= -I|-J=target -i|--replace?target \
         -L|--max-lines= -l? -n|--max-args= -P|--max-procs= -s|--max-chars= -r|--no-run-if-empty \
         -R= -S=",
        &[Command],
    )
    .by(Handler::Xargs)
    .abbreviating(),
    entry(
        "parallel",
        "-0|--null -j|--jobs|-P= -n|-N= -a|--arg-file=input -I=target --dry-run:dry \
         --colsep= --joblog=write --results= --delay= --timeout= --halt= -k|--keep-order --bar --eta",
        &[Command],
    )
    .by(Handler::Parallel),
];
