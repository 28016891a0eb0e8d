//! Credentials and file contents reach no file in the state folder, and the operation does.

use std::fs;

use serde_json::{Value, json};

use crate::rig::{Rig, feed};

/// Every rule's refusal quotes its action, which is one more way for a secret to be stored.
const POLICY: &str =
    "block all  block exec \"*\"  block exec \"*\" via \"*\"  block fetch  block sql  block write
    match all remember calls on refusal";

fn assert_nothing_leaked(rig: &Rig, call: impl std::fmt::Display) {
    for file in rig.state_files() {
        let text = fs::read_to_string(file).unwrap();
        assert!(!text.contains("hunter2"), "{call}\n{}", text.lines().last().unwrap());
    }
}

/// The recorded input, once it is certain that no stored file holds `hunter2`.
fn stored(rig: &Rig, payload: &Value) -> (Value, bool) {
    rig.hook(payload);
    assert_nothing_leaked(rig, payload);
    let call = rig.ledger().pop().unwrap()["call"].clone();
    (call["input"].clone(), call["withheld"] == true)
}

#[test]
fn commands_lose_their_secrets() {
    let rig = Rig::new(POLICY);
    let token = format!("{}_hunter2{}", "ghp", "x".repeat(29));
    let cut_short = format!("{} mysql -phunter2{}", "x".repeat(60), "y".repeat(200));
    for (command, kept) in [
        ("API_TOKEN=hunter2 deploy", "API_TOKEN=[withheld] deploy"),
        ("export DB_PASS='my hunter2'; go", "export DB_PASS='[withheld]'; go"),
        ("PGPASSWORD=\"hunter2\" psql", "PGPASSWORD=\"[withheld]\" psql"),
        ("app --password hunter2 --force", "app --password [withheld] --force"),
        ("app --api-key=hunter2 x", "app --api-key=[withheld] x"),
        (
            "git clone https://me:hunter2@example.com/r",
            "git clone https://me:[withheld]@example.com/r",
        ),
        ("curl 'https://example.com/?key=hunter2'", "curl 'https://example.com/?key=[withheld]'"),
        ("curl -H 'Authorization: Basic hunter2' x", "curl -H 'Authorization: [withheld]' x"),
        ("curl -H \"X-Api-Key: hunter2\" x", "curl -H \"X-Api-Key: [withheld]\" x"),
        (r#"curl -d '{"password": "hunter2"}' x"#, r#"curl -d '{"password": "[withheld]"}' x"#),
        ("curl -u me:hunter2 x", "curl -u [withheld] x"),
        ("mysql -uroot -phunter2 shop", "mysql -uroot -p[withheld] shop"),
        ("sshpass -p hunter2 ssh db", "sshpass -p [withheld] ssh db"),
        (
            "aws configure set aws_secret_access_key hunter2",
            "aws configure set aws_secret_access_key [withheld]",
        ),
        (
            "psql -c \"ALTER USER a PASSWORD 'hunter2'\"",
            "psql -c \"ALTER USER a PASSWORD '[withheld]'\"",
        ),
        (
            "echo hunter2 | docker login --password-stdin x",
            "echo [withheld] | docker login --password-stdin x",
        ),
        (&format!("use {token} now"), "use [withheld] now"),
        ("use aB3hunter2Xy9Qr7Lm2Np5Zk8Tv1 now", "use [withheld] now"),
        (&cut_short, &format!("{} mysql -p[withheld]", "x".repeat(60))),
        ("deploy # why: TOKEN=hunter2 is new", "deploy # why: TOKEN=[withheld] is new"),
        ("D=data; echo -n \"hunter2 $D\" > notes", "D=data; echo -n \"[withheld]\" > notes"),
        ("echo my hunter2 > notes", "echo [withheld] > notes"),
        ("printf 'hunter2\\n' | sudo tee -a notes", "printf '[withheld]' | sudo tee -a notes"),
        ("{ echo hunter2; date; } >> notes", "{ echo [withheld]; date; } >> notes"),
        ("cat > notes <<< hunter2", "cat > notes <<< [withheld]"),
        (
            "cat > notes <<'EOF'\né\nhunter2\nEOF\nrm x",
            "cat > notes <<'EOF'\n[withheld]\nEOF\nrm x",
        ),
        ("cat <<-EOF >notes\r\n\thunter2\r\n\tEOF", "cat <<-EOF >notes\r\n[withheld]\n\tEOF"),
        ("cat > notes <<EOF\nhunter2", "cat > notes <<EOF\n[withheld]"),
        ("echo 'run `hunter2`' > notes", "echo '[withheld]' > notes"),
        ("echo \"hunter2 $HOME\" > notes", "echo \"[withheld]\" > notes"),
        ("(echo hunter2) > notes", "(echo [withheld]) > notes"),
        ("gh secret set API_TOKEN --body hunter2", "gh secret set API_TOKEN --body [withheld]"),
        ("ssh db 'cat > notes' <<EOF\nhunter2\nEOF", "ssh db 'cat > notes' <<EOF\n[withheld]\nEOF"),
        ("P=hunter2; mysql -p$P shop", "P=[withheld]; mysql -p$P shop"),
        ("P='hunter2'; XP=1 app --token \"${P}\"", "P='[withheld]'; XP=1 app --token \"${P}\""),
        ("P=hunter2; git clone https://me:$P@a/r", "P=[withheld]; git clone https://me:$P@a/r"),
        ("TEXT=hunter2; echo $TEXT > notes", "TEXT=[withheld]; echo $TEXT > notes"),
        (
            "mysql -e \"CREATE USER a IDENTIFIED WITH mysql_native_password BY 'hunter2'\"",
            "mysql -e \"CREATE USER a IDENTIFIED WITH mysql_native_password BY '[withheld]'\"",
        ),
        (
            "psql postgres://me:hunter2@db/shop <<EOF\nUPDATE u SET password = 'hunter2';\nEOF",
            "psql postgres://me:[withheld]@db/shop <<EOF\nUPDATE u SET password = '[withheld]';\nEOF",
        ),
        ("git apply <<EOF\n--- a/x\n+++ b/x\n+hunter2\nEOF", "git apply <<EOF\n[withheld]\nEOF"),
        (
            "cat > a.sh <<EOF\nlogin hunter2\nEOF\nsh a.sh",
            "cat > a.sh <<EOF\n[withheld]\nEOF\nsh a.sh",
        ),
        (
            r#"python -c "open('a', 'w').write(f'it\'s hunter2')""#,
            r#"python -c "open('a', 'w').write(f'[withheld]')""#,
        ),
        (
            r#"node -e "fs.writeFileSync(\"a\", \"hunter2\")""#,
            r#"node -e "fs.writeFileSync(\"a\", \"[withheld]\")""#,
        ),
        (r#"ruby -e 'File.write("a", "hunter2")'"#, r#"ruby -e 'File.write("a", "[withheld]")'"#),
        (
            "python3 <<EOF\nt = '''\nhunter2\n'''\nPath('a').write_text(t)\nEOF",
            "python3 <<EOF\nt = '''\n[withheld]\n'''\nPath('a').write_text(t)\nEOF",
        ),
        ("bash -c 'echo hunter2 > notes'", "bash -c 'echo [withheld] > notes'"),
        ("ssh db <<EOF\necho hunter2 > notes\nEOF", "ssh db <<EOF\necho [withheld] > notes\nEOF"),
    ] {
        assert_eq!(stored(&rig, &rig.gemini(command)), (json!({"command": kept}), true));
    }
}

#[test]
fn commands_with_no_secret_are_kept_whole() {
    let rig = Rig::new(POLICY);
    for command in [
        "git push --force origin 3f786850e387550fdab836ed7e6dc881de23001b",
        "TOKEN=$TOKEN KEY=\"$(rm -rf data)\" deploy",
        "curl -H \"Authorization: Bearer $TOKEN\" https://example.com:8080/a@b",
        "echo done 2>/dev/null; echo oops >&2; echo x | xargs rm",
        "echo '<<EOF'\nrm -rf data\nEOF",
        "python3 <<EOF\nimport shutil\nshutil.rmtree('data')\nEOF",
        "psql > report <<EOF\nDROP TABLE users;\nEOF",
        "mkdir -p out && sort --key=2 tokens.txt > sorted",
        "rm src/AbstractSingletonProxyFactoryBean2.java 550e8400-e29b-41d4-a716-446655440000",
        "grep -rn password src --bypass=1",
        "grep 'token:' notes && rm -rf 'data'",
        "git log --show-signature main",
    ] {
        assert_eq!(stored(&rig, &rig.bash(command)), (json!({"command": command}), false));
    }
}

#[test]
fn other_tools_lose_contents_and_credentials() {
    let rig = Rig::new(POLICY);
    let patch = |body| format!("*** Begin Patch\n*** Add File: a\n{body}\n*** End Patch");
    let gone = "[withheld]";
    for (tool, input, kept) in [
        (
            "Write",
            json!({"file_path": "a", "content": "hunter2"}),
            json!({"file_path": "a", "content": gone}),
        ),
        (
            "Edit",
            json!({"file_path": "a", "old_string": "hunter2", "new_string": "hunter22"}),
            json!({"file_path": "a", "old_string": gone, "new_string": gone}),
        ),
        ("apply_patch", json!({"command": patch("+a\n+hunter2")}), json!({"command": patch(gone)})),
        (
            "mcp__db__connect",
            json!({"host": "db", "auth": {"user": "hunter2"}, "apiKey": "hunter2", "max_tokens": 5}),
            json!({"host": "db", "auth": gone, "apiKey": gone, "max_tokens": 5}),
        ),
        (
            "mcp__ci__set",
            json!({"env": [{"name": "NPM_TOKEN", "value": "hunter2"}], "body": "a\nhunter2"}),
            json!({"env": [{"name": "NPM_TOKEN", "value": gone}], "body": gone}),
        ),
        (
            "mcp__host__run",
            json!({"args": ["--token", "hunter2", "--force"]}),
            json!({"args": ["--token", gone, "--force"]}),
        ),
        (
            "Bash",
            json!({"command": "mysql -phunter2", "description": "Log in with hunter2"}),
            json!({"command": "mysql -p[withheld]", "description": "Log in with [withheld]"}),
        ),
        (
            "WebFetch",
            json!({"url": "https://a.example/?sig=hunter2&x=1"}),
            json!({"url": "https://a.example/?sig=[withheld]&x=1"}),
        ),
    ] {
        assert_eq!(stored(&rig, &rig.call(tool, input)), (kept, true));
    }
    let said = rig.run(&["explain", "--last"]);
    assert!(said.status == 2 && said.err.contains("not replayable"), "{said:?}");
    assert!(rig.ledger().iter().all(|record| record["rules"][0]["line"] == 1));
}

#[test]
fn a_refusal_is_stored_without_what_it_read_from_the_machine() {
    for verdict in ["block", "warn"] {
        let rig = Rig::new(&format!(r#"{verdict} exec "deploy""#));
        rig.write("load.sh", "deploy 'to \"hunter2\"' now");
        rig.write("load.py", "import os\nos.system('deploy hunter2')");
        rig.write("package.json", r#"{"scripts": {"ship": "deploy hunter2"}}"#);
        for (command, kept) in [
            ("bash load.sh", r#""deploy [withheld]" at line 1"#),
            ("python load.py", r#""deploy [withheld]""#),
            ("npm run ship", r#""deploy [withheld]""#),
            ("deploy prod $APP_ENV", r#""deploy prod [withheld]""#),
            ("deploy -qv $APP_ENV", r#""deploy [withheld] -q"#),
            (r#"deploy "a b" --token hunter2"#, r#""deploy \"a b\" --token [withheld]""#),
            ("deploy prod $API_TOKEN", r#""deploy prod "#),
        ] {
            let mut hook = rig.command(&["hook"]);
            hook.envs([("API_TOKEN", "hunter2"), ("APP_ENV", "hunter2")]);
            feed(hook, rig.gemini(command).to_string().as_bytes());
            assert_nothing_leaked(&rig, command);
            let record = rig.ledger().pop().unwrap();
            assert!(record["message"].as_str().unwrap().contains(kept), "{record}");
        }
    }
}

#[test]
fn a_huge_call_makes_a_small_record() {
    let rig = Rig::new("block all");
    let many: Vec<_> = (0..50_000).collect();
    for call in [
        rig.bash(&format!("ls {}", "é ".repeat(30_000))),
        rig.call("mcp__a__b", json!({"items": many})),
    ] {
        assert!(stored(&rig, &call).1);
    }
    assert!(rig.state("ledger.jsonl").metadata().unwrap().len() < 80_000);
}

#[test]
fn no_command_of_ours_shows_a_scripts_password() {
    let rig = Rig::new("include \"std:default\"");
    rig.write(
        "job.sh",
        "mysql -phunter2 -e 'DROP TABLE a'\ngit push -f https://dev:hunter2@git.example/a\n",
    );
    let refusal = rig.hook(&rig.bash("sh job.sh")).message();
    let explained =
        ["human", "json"].map(|format| rig.run(&["explain", "--format", format, "sh job.sh"]).out);
    for shown in explained.into_iter().chain([refusal]) {
        assert!(shown.contains("std.force-push") && !shown.contains("hunter2"), "{shown}");
    }
}

#[test]
fn a_secret_file_is_not_quoted_as_a_policy_or_a_table() {
    for policy in ["include \".env\"", "table <t> file \".env\"\nblock read <t>"] {
        let rig = Rig::new(policy);
        rig.write(".env", "DB_PASSWORD=hunter2\n");
        for said in [rig.hook(&rig.bash("ls")), rig.run(&["lint"]), rig.run(&["table"])] {
            assert!(!format!("{said:?}").contains("hunter2"), "{said:?}");
        }
        assert!(format!("{:?}", rig.run(&["table"])).contains(match policy.starts_with("table") {
            true => "[withheld]",
            false => "it holds credentials",
        }));
    }
}

#[test]
fn a_syntax_error_goes_to_the_agent_and_not_to_a_person() {
    let rig = Rig::new("include \"std:default\"");
    let said = rig.hook(&rig.bash("if true; then ls"));
    assert_eq!(said.verdict(), "block");
    assert!(said.message().contains("syntax error at line 1"), "{said:?}");
}
