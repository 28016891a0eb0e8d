//! Git, and the command lines of its hosts.

use super::{Git, Handler, Program, Role::*, Transfer, program::entry};

const fn git(names: &'static str, options: &'static str, follows: Git) -> Program {
    entry(names, options, &[]).by(Handler::Git(follows))
}

const HISTORY: &str = "-n|--max-count= -p|-u|--patch -S= -G= -L= -U|--unified? --grep= --author= \
    --committer= --since|--after= --until|--before= --skip= --format? --pretty? --date= \
    --diff-filter= --output=replace --stat? --name-only --name-status --numstat --shortstat --quiet \
    --check --summary -s|--no-patch --cached|--staged --no-index --color?";

const GIT: &[Program] = &[
    entry("status", "-s|--short -b|--branch -u|--untracked-files? --porcelain? --ignored?", &[]),
    git("diff diff-index diff-files", HISTORY, Git::Diff),
    git("log diff-tree", HISTORY, Git::Log),
    entry("shortlog rev-list whatchanged", HISTORY, &[]),
    entry("reflog", HISTORY, &[]).with(&[entry(
        "expire",
        "-n|--dry-run --expire= --expire-unreachable= --all",
        &[],
    )]),
    entry(
        "add|stage",
        "-A|--all -u|--update -f|--force -p|--patch -n|--dry-run -N|--intent-to-add --chmod=",
        &[],
    ),
    entry(
        "commit",
        "-m|--message= -a|--all -n|--no-verify -F|--file=read -C|--reuse-message= \
         -c|--reedit-message= -t|--template= -S|--gpg-sign? -u|--untracked-files? -s|--signoff \
         -e|--edit -q|--quiet -v|--verbose -o|--only -i|--include -p|--patch --amend --no-edit \
         --allow-empty --allow-empty-message --author= --date= --fixup= --squash= --cleanup= \
         --trailer= --dry-run --verify",
        &[],
    ),
    entry(
        "push send-pack",
        "-f|--force -u|--set-upstream -d|--delete -n|--dry-run -o|--push-option= -q|--quiet \
         -v|--verbose --force-with-lease? --force-if-includes --mirror --prune --all|--branches \
         --tags --follow-tags --no-verify --atomic --porcelain --progress --repo= \
         --receive-pack|--exec= --recurse-submodules=",
        &[],
    ),
    git("show", HISTORY, Git::Show),
    git("cat-file", "-e:dry -t:dry -s:dry", Git::Show),
    git(
        "checkout",
        "-b=target -B=target --orphan=target -f|--force -t|--track?target -d|--detach:target \
         -p|--patch -m|--merge -q|--quiet -2|--ours -3|--theirs --conflict= \
         --pathspec-from-file=input",
        Git::Checkout,
    ),
    git(
        "switch",
        "-c|--create= -C|--force-create= -f|--force|--discard-changes -d|--detach -t|--track? \
         --orphan= -m|--merge",
        Git::Switch,
    ),
    git(
        "restore",
        "-s|--source= -S|--staged -W|--worktree -p|--patch -q|--quiet -2|--ours -3|--theirs \
         -m|--merge --conflict= --pathspec-from-file=input",
        Git::Restore,
    ),
    git(
        "reset",
        "--hard --soft --mixed --merge --keep -q|--quiet -p|--patch --pathspec-from-file=",
        Git::Reset,
    ),
    git(
        "clean",
        "-f|--force -n|--dry-run -e|--exclude= -i|--interactive -q|--quiet -d -x -X",
        Git::Clean,
    ),
    git(
        "branch",
        "-d|--delete -f|--force -m|--move -c|--copy -a|--all -r|--remotes -l|--list -v|--verbose \
         -q|--quiet -u|--set-upstream-to= -t|--track? --sort= --format= --points-at= --contains= \
         --merged --no-merged",
        Git::Branch,
    ),
    git(
        "stash",
        "-m|--message= -u|--include-untracked -a|--all -k|--keep-index -p|--patch -q|--quiet",
        Git::Stash,
    ),
    entry(
        "tag",
        "-a|--annotate -m|--message= -F|--file=read -d|--delete -f|--force -l|--list -s|--sign \
         -u|--local-user= -n? --sort= --format= --points-at= --contains=",
        &[],
    ),
    entry(
        "merge pull",
        "-m|--message= -F|--file=read -s|--strategy= -X|--strategy-option= -S|--gpg-sign? \
         -n|--no-stat -r|--rebase? -f|--force --no-verify --no-verify-signatures --no-edit \
         --no-ff --ff --ff-only --squash --abort --continue --depth=",
        &[],
    ),
    entry(
        "rebase",
        "-i|--interactive -x|--exec=line -s|--strategy= -X|--strategy-option= -S|--gpg-sign? \
         -f|--force-rebase --onto= --no-verify --abort --continue --skip",
        &[],
    ),
    entry(
        "cherry-pick revert",
        "-n|--no-commit -m|--mainline= -X|--strategy-option= -S|--gpg-sign? -e|--edit --no-edit",
        &[],
    ),
    entry(
        "fetch",
        "-f|--force -p|--prune -t|--tags -a|--append -j|--jobs= --depth= --all --dry-run",
        &[],
    ),
    entry(
        "clone",
        "-b|--branch= -o|--origin= -c|--config= -j|--jobs= --depth= --filter= --reference= \
         --mirror --bare",
        &[],
    ),
    git("rev-parse", "--show-toplevel --short? --abbrev-ref?", Git::RevParse),
    git(
        "rm",
        "-r:recursive -f|--force -n|--dry-run:dry --cached:dry -q|--quiet --pathspec-from-file=",
        Git::Remove,
    ),
    entry("mv", "-f|--force -n|--dry-run:dry", &[]).by(Handler::Transfer(Transfer::Move)),
    entry(
        "apply",
        "-p= -R|--reverse -3|--3way --check:dry --stat:dry --numstat:dry --cached:dry --index \
         --directory=folder --exclude= --include= --whitespace=",
        &[Input],
    )
    .by(Handler::Patch),
    entry("am", "-n|--no-verify -p= -3|--3way -S|--gpg-sign?", &[Input]).by(Handler::Patch),
    entry("blame|annotate", "-L= -C? -M? -S= --since=", &[Read]),
    entry(
        "grep",
        "-e=pattern -f=patternfile -A= -B= -C= -m|--max-count= -l|--files-with-matches -c|--count \
         -q|--quiet -n|--line-number -L|--files-without-match --name-only",
        &[Pattern, Read],
    ),
    entry(
        "config",
        "-f|--file= -t|--type= -l|--list --get --get-all --unset --global --local --system \
         --default=",
        &[],
    ),
    git("worktree", "-b= -B= -f|--force -d|--detach --reason=", Git::Worktree),
    entry("gc prune repack", "--prune? --expire= -n|--dry-run --auto --aggressive -q|--quiet", &[]),
    entry(
        "filter-branch",
        "-f|--force -d= --env-filter= --tree-filter= --index-filter= --parent-filter= --msg-filter= \
         --commit-filter= --tag-name-filter= --subdirectory-filter= --original= --setup=",
        &[],
    ),
    entry("remote", "-v|--verbose -t= -m=", &[]),
    entry("submodule", "-q|--quiet -f|--force -b|--branch= --recursive --init", &[])
        .with(&[entry("foreach", "", &[Line])]),
    entry("bisect", "", &[]).with(&[entry("run", "", &[Command])]),
    entry("checkout-index", "-f|--force -a|--all --prefix=", &[]),
    entry("read-tree", "--reset --prefix=", &[]),
    entry("update-ref", "-m=", &[]),
];

pub const PROGRAMS: &[Program] = &[
    git(
        "git",
        "-C=folder -c=data --git-dir= --work-tree= --namespace= --config-env= --attr-source= --exec-path? \
         -P|--no-pager -h|--help:dry",
        Git::Alias,
    )
    .with(GIT)
    .abbreviating()
    .keeping_options(),
    entry(
        "gh glab",
        "-R|--repo= -t|--title= -b|--body= -F|--body-file=read -q|--jq= -L|--limit= -B|--base= \
         -H|--head= -l|--label= -a|--assignee= -A|--author= -S|--search= -w|--web -y|--yes \
         -h|--help --draft --fill --force --watch --log --log-failed --comments --patch \
         --name-only --exit-status --dry-run --public --private --confirm --all --push --show-token",
        &[],
    )
    .greedy()
    .with(&[
        entry(
            "api",
            "-X|--method= -f|--raw-field= -F|--field= -H|--header= -t|--template= -p|--preview= \
             -i|--include --input=read --paginate --slurp --silent --verbose",
            &[],
        ),
        entry("pr|mr", "", &[]).with(&[
            entry(
                "merge",
                "-m|--merge -s|--squash -r|--rebase -d|--delete-branch --auto --admin \
                 --disable-auto",
                &[],
            ),
            entry("close", "-d|--delete-branch -c|--comment=", &[]),
            entry("review", "-a|--approve -c|--comment -r|--request-changes", &[]),
            entry("create|new", "-d|--draft -f|--fill -r|--reviewer= -m|--milestone=", &[]),
            entry("list|ls", "-s|--state=", &[]),
        ]),
        entry("gist", "", &[]).with(&[entry(
            "create|new",
            "-d|--desc= -f|--filename= -p|--public",
            &[Read],
        )]),
        entry(
            "release",
            "-n|--notes= -d|--draft -p|--prerelease --generate-notes --latest --cleanup-tag",
            &[],
        ),
    ]),
];
