//! Programs that list, move, change or delete files.

use super::{Handler, Printer, Program, Role::*, Transfer, program::entry};

const COPYING: &str = "-r|-R|--recursive:recursive -a|--archive:recursive \
    -t|--target-directory=target -T|--no-target-directory -S|--suffix= -f|--force -n|--no-clobber \
    -v|--verbose -i|--interactive -b|--backup? -u|--update? --no-preserve= --preserve? --parents \
    --sparse= --reflink?";

pub const PROGRAMS: &[Program] = &[
    entry(
        "rm grm",
        "-r|-R|--recursive:recursive -f|--force -d|--dir -v|--verbose -i --interactive? \
         --no-preserve-root --help:dry --version:dry",
        &[Delete],
    )
    .abbreviating(),
    entry("rmdir unlink", "-p|--parents", &[Delete]),
    entry(
        "shred srm",
        "-u|--remove? -n|--iterations= -s|--size= -z|--zero -f|--force -r:recursive \
         --random-source=",
        &[Delete],
    )
    .abbreviating(),
    entry("rimraf del-cli premove", "-g|--glob --dry-run:dry", &[Delete]).recursive().packaged(),
    entry("shx", "", &[Command]).packaged(),
    entry("trash trash-put", "", &[Delete]).recursive(),
    entry("gio", "", &[]).with(&[entry(
        "trash remove",
        "-f|--force --list:dry --restore:dry",
        &[Delete],
    )
    .recursive()]),
    entry("cp gcp", COPYING, &[]).by(Handler::Transfer(Transfer::Copy)).abbreviating(),
    entry("mv gmv", COPYING, &[]).by(Handler::Transfer(Transfer::Move)).abbreviating(),
    entry(
        "ln",
        "-s|--symbolic -f|--force -t|--target-directory=target -T|--no-target-directory \
         -n|--no-dereference -b|--backup? -S|--suffix=",
        &[],
    )
    .by(Handler::Transfer(Transfer::Link))
    .abbreviating(),
    entry(
        "install",
        "-m|--mode= -o|--owner= -g|--group= -t|--target-directory=target -T|--no-target-directory \
         -d|--directory:dry -S|--suffix= --strip-program=",
        &[],
    )
    .by(Handler::Transfer(Transfer::Copy)),
    entry(
        "rsync",
        "-a|--archive:recursive -r|--recursive:recursive -n|--dry-run:dry --list-only:dry \
         -e|--rsh= -f|--filter= \
         --delete|--del|--delete-before|--delete-during|--delete-delay|--delete-after|--delete-excluded \
         --remove-source-files --ignore-existing -b|--backup -u|--update --exclude= --include= --exclude-from= --include-from= \
         --files-from= --chmod= --chown= --rsync-path= --port= --bwlimit= --timeout= --link-dest= \
         --backup-dir= --suffix= --log-file=write -T|--temp-dir= --max-size= --min-size= --info= \
         -v|--verbose -z|--compress",
        &[],
    )
    .by(Handler::Transfer(Transfer::Sync)),
    entry("scp", "-r:recursive -i= -P= -o= -F= -J= -l= -c= -S=", &[])
        .by(Handler::Transfer(Transfer::Sync)),
    entry("mkdir", "-p|--parents -m|--mode=", &[Write]).reliable(),
    entry("touch", "-r|--reference= -d|--date= -t= --time=", &[Write]).reliable(),
    entry("truncate", "-s|--size= -r|--reference=", &[Replace]),
    entry("chmod", "-R|--recursive:recursive", &[]).by(Handler::Chmod),
    entry("chown chgrp chattr", "-R|--recursive:recursive --from= --reference=", &[Plain, Write]),
    entry("setfacl", "-R|--recursive:recursive -m|--modify= -x|--remove= --set=", &[Write]),
    entry("age age-keygen", "-o|--output=replace -i|--identity= -r|--recipient=", &[]),
    entry("tee", "-a|--append", &[]).by(Handler::Tee),
    entry("sponge", "-a", &[]).by(Handler::Tee),
    entry("dd", "", &[]).by(Handler::Dd),
    entry(
        "ls gls",
        "-d|--directory -l -a|--all -R|--recursive -I|--ignore= -w|--width= --color?",
        &[],
    )
    .by(Handler::Prints(Printer::List)),
    entry("ssh-keygen", "-f=target -t= -b= -C= -N= -P= -m= -E= -F= -R= -s= -I= -n= -V= -O= -Y=", &[])
        .by(Handler::KeyGenerator),
    entry("tree", "-L= -I= -P= -o=replace", &[]),
    entry("du", "-d|--max-depth=", &[]),
    entry("stat file", "-c|--format=", &[]),
    entry("find gfind", "", &[]).by(Handler::Find).verbatim(),
    entry("fd fdfind", "", &[]).by(Handler::Fd).verbatim(),
    entry(
        "tar gtar bsdtar",
        "-c|--create -x|--extract|--get -t|--list -r|--append -u|--update -f|--file=input \
         -C|--directory=target -O|--to-stdout --remove-files --exclude= -X|--exclude-from= \
         -T|--files-from= -I|--use-compress-program= --strip-components= --transform|--xform= --owner= \
         --group= -z|--gzip|--gunzip|--ungzip -v|--verbose",
        &[],
    )
    .by(Handler::Tar)
    .abbreviating(),
    entry(
        "zip",
        "-r|--recurse-paths:recursive -x|--exclude= -i|--include= -P|--password= -m|--move \
         -d|--delete",
        &[Write, Input],
    )
    .by(Handler::Zip),
    entry("unzip", "-d=target -x= -P= -l:dry -t:dry -v:dry -Z:dry -p -c", &[Read, Input]).by(Handler::Unzip),
    entry(
        "gzip gunzip pigz xz unxz bzip2 bunzip2 zstd",
        "-c|--stdout|--to-stdout -d|--decompress -o=replace -S|--suffix= -T|--threads= -k|--keep \
         -l|--list:dry -t|--test:dry",
        &[Read],
    )
    .by(Handler::Compress),
    entry(
        "patch",
        "-p|--strip= -i|--input=input -d|--directory=folder -o|--output=write --dry-run:dry \
         -R|--reverse -F|--fuzz= -r|--reject-file= -D|--ifdef= -V|--version-control= \
         -B|--prefix= -Y|--basename-prefix= -z|--suffix= -g|--get= --quoting-style= \
         --reject-format= --read-only=",
        &[Write, Input],
    )
    .by(Handler::Patch),
    entry("apply_patch applypatch", "", &[Code]).by(Handler::Patch),
    entry("vi vim nvim ex ed nano emacs", "-c|--cmd= -u= -S= --eval= -T= -w=write -W=write -i= --startuptime=write --log=write", &[Write])
        .by(Handler::Editor)
        .plus_options(),
    entry(
        "prettier",
        "-w|--write:inplace --config= --ignore-path= --log-level= --parser= --plugin=",
        &[Edit],
    )
    .recursive()
    .packaged(),
    entry(
        "black rustfmt isort",
        "--check:dry --diff:dry -l|--line-length= --edition= --config= --config-path=",
        &[Write],
    )
    .recursive(),
    entry("gofmt goimports", "-w:inplace -r= -local=", &[Edit]).single_dash().recursive(),
];
