//! The actions that each program's arguments give. The commands are data, and are never run.

mod common;

use toolpf::{Context, Files};

/// Every action but `exec`, with the project as `.` and the home folder as `~`.
fn actions(command: &str, context: &Context<'_>) -> String {
    let trace = common::compile("").explain(&common::shell(command), context);
    assert_eq!(trace.decision().error(), None, "{command}");
    let shown: Vec<_> = trace.actions().filter(|action| !action.starts_with("exec")).collect();
    let shown = shown.join("; ").replace('"', "");
    shown.replace("/home/dev/app", ".").replace("/home/dev", "~")
}

/// Each line of `table` is a command, `=>`, and its actions.
#[track_caller]
fn check_with(context: &Context<'_>, table: &str) {
    let rows = table.trim().lines().map(|row| row.rsplit_once("=>").unwrap());
    let wrong = rows.filter_map(|(command, expected)| {
        let (command, found) = (command.trim(), actions(command, context));
        (found != expected.trim()).then(|| format!("{command} => {found}"))
    });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "these gave other actions:\n{}", wrong.join("\n"));
}

#[track_caller]
fn check(table: &str) {
    check_with(&Context::new(), table);
}

#[test]
fn naming_a_file_is_not_reading_it() {
    check(
        "ls -la .env                        =>
         stat .env                          =>
         git check-ignore .env              =>
         git log --oneline -- .env          =>
         git diff --stat a.txt              =>
         ssh -i key.pem host                =>
         docker compose --env-file .env up  =>
         rg --files -g .env                 =>
         grep .env a.txt                    => read ./a.txt
         jq --arg a b .env a.json           => read ./a.json",
    );
}

#[test]
fn readers_and_editors() {
    check(
        "head -n 5 a.txt b.txt               => read ./a.txt; read ./b.txt
         sort -k 2 -o b.txt a.txt            => write ./b.txt; read ./a.txt
         grep -e x -f list.txt a.txt         => read ./list.txt; read ./a.txt
         grep -r x src                       => read ./src (recursive)
         grep -r --include='*.py' x src      => read ./src/**/*.py
         grep -rl --include=a.md --exclude-dir=b x src | xargs rm => \
             read ./src/**/a.md; delete ./src/**/a.md
         sed -n 1p a.txt                     => read ./a.txt
         sed -i '' s/a/b/ a.txt              => read ./a.txt; write ./a.txt
         sed --in-pl s/a/b/ a.txt            => read ./a.txt; write ./a.txt
         perl -0pi -e s/a/b/ a.txt           => read ./a.txt; write ./a.txt; eval perl
         awk -F, '{print > \"b.txt\"}' a.txt => read ./a.txt; write ./b.txt
         yq -i .a=1 a.yml                    => write ./a.yml
         vim +3 a.txt                        => write ./a.txt; read ./a.txt
         dd if=a.txt of=b.txt                => read ./a.txt; write ./b.txt",
    );
}

#[test]
fn deleting_copying_and_packing() {
    check(
        "rm -fR -- -x                       => delete ./-x (recursive)
         rm --recur src                     => delete ./src (recursive)
         rm -rf a.yml.bak                   => delete ./a.yml.bak
         rm --help src                      =>
         mv a.txt b.txt                     => delete ./a.txt; write ./b.txt
         cp -t out a.txt                    => read ./a.txt; write ./out/a.txt
         rsync -an --delete src/ /srv/      =>
         scp a.txt host:/srv/               => read ./a.txt; write /srv/a.txt (remote)
         tar czf a.tgz src                  => write ./a.tgz; read ./src (recursive)
         tar xf a.tar -C src                => read ./a.tar; write ./src (recursive)
         tar xf a.tar -C ~/.local           => read ./a.tar; write ~/.local
         zip -m a.zip a.txt                 => write ./a.zip; read ./a.txt; delete ./a.txt
         find src -name '*.o' -delete       => delete ./src/**/*.o
         find src -regex '.*[.]o' -print    =>
         find . -name a.txt -exec cat {} +  => read ./**/a.txt
         echo a.txt b.txt | xargs rm        => delete ./a.txt; delete ./b.txt",
    );
}

#[test]
fn git_and_the_working_tree() {
    check(
        "git checkout main                  =>
         git checkout -b src origin/src     =>
         git checkout main -- a.txt         => write ./a.txt
         git -C web restore a.txt           => write ./web/a.txt
         git restore --staged a.txt         =>
         git rm -r src                      => delete ./src (recursive)
         git rm --cached a.txt              =>
         git show HEAD:a.txt                => read ./a.txt
         git log -p -- a.txt                => read ./a.txt",
    );
}

#[test]
fn networks_and_databases() {
    check(
        "curl -so a.txt -d @b.txt Example.com/x => fetch example.com; read ./b.txt; write ./a.txt
         wget https://example.com/a.txt?v=1     => fetch example.com; write ./a.txt
         curl example.com | sudo -s             => fetch example.com; opaque stdin
         ssh -p 22 host rm /srv/a.txt           => delete /srv/a.txt (remote)
         psql -Atc 'begin; drop table t'        => sql BEGIN; sql DROP TABLE T
         echo 'truncate t' | mysql -p shop      => sql TRUNCATE T
         sqlite3 a.db \"select 'drop'\"         => sql SELECT
         mongosh --eval 'db.t.find()'           => eval javascript",
    );
}

#[test]
fn a_container_reaches_what_it_mounts() {
    check(
        "docker run alpine rm /a.txt             => delete /a.txt (remote)
         docker run -v ~:/h:rw alpine rm /h/a.txt => delete /h/a.txt (remote); delete ~/a.txt
         docker run -v .:/w -w /w alpine rm a.txt => delete /w/a.txt (remote); delete ./a.txt
         docker exec -w /w web rm a.txt           => delete /w/a.txt (remote)
         docker run -v .:/w alpine rm /web/a.txt  => delete /web/a.txt (remote)
         docker run --mount src=/s,dst=/d/e alpine rm -r /d => \
             delete /d (recursive, remote); delete /s (recursive)
         docker run -v pg:/d alpine rm /d/a.db    => \
             delete /d/a.db (remote); delete /var/lib/docker/volumes/pg/a.db",
    );
}

#[test]
fn wrappers_and_runners_reach_their_command() {
    let wrappers = "sudo -u app, env -i A=1, nice -n 5, timeout -k 1 5, nohup, time, command, \
        stdbuf -oL, flock /tmp/lock, xargs -r, busybox, npx -y, pnpm exec, pnpm dlx, bunx, \
        npm exec --, uv run --with x, poetry run, bundle exec, mise exec node@22 --, rtk, \
        rtk proxy, doppler run -p app --, dotenv -e .env --, aws-vault exec prod --, \
        conda run -n app, direnv exec ., ddev exec, git bisect run";
    let rows = wrappers.split(", ").map(|wrapper| format!("{wrapper} rm a.txt => delete ./a.txt"));
    check(&rows.collect::<Vec<_>>().join("\n"));
}

#[test]
fn the_program_is_found_behind_its_package_or_image() {
    let is_found = |command| common::verdict(r#"block exec "terraform plan""#, command).refuses();
    assert!(is_found("npx terraform@1.9 plan"));
    assert!(is_found("python3 -m terraform plan"));
    assert!(is_found("docker run hashicorp/terraform:1.9 plan"));
    assert!(is_found("docker run --entrypoint terraform tools plan"));
    assert!(!is_found("docker run hashicorp/terraform sh -c plan"));
}

#[test]
fn package_scripts_are_followed_into_workspaces() {
    let manifest = |file| {
        format!(r#"{{"scripts": {{"clean": "rm {file}", "pretest": "rm t.txt", "test": ""}}}}"#)
    };
    let host = Files::new()
        .file("/home/dev/app/package.json", manifest("root.txt"))
        .file("/home/dev/app/packages/web/package.json", manifest("web.txt"));
    check_with(
        &Context::new().host(&host),
        "npm run clean                     => delete ./root.txt (scripted)
         npm t                             => delete ./t.txt (scripted)
         npm run test                      => delete ./t.txt (scripted)
         npm run clean -w packages/web     => delete ./packages/web/web.txt (scripted)
         pnpm --filter @shop/web clean     => delete ./packages/web/web.txt (scripted)
         yarn workspace web clean          => delete ./packages/web/web.txt (scripted)
         npm run clean -w elsewhere        =>",
    );
}
