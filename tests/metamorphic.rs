//! Respelling a refused command never loosens its verdict, and quoting it as text passes.
//! The commands are data, and are never run.

mod common;

use std::sync::LazyLock;

use common::{compile, shell, some_of};
use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    test_runner::{Config, RngSeed},
};
use toolpf::{Call, Decision, Op, Policy, Verdict, Workspace};

static DEFAULT: LazyLock<Policy> = LazyLock::new(|| compile(r#"include "std:default""#));

/// The words that must come first, and those that may follow in any order.
const REFUSED: &[(&str, &[&str])] = &[
    ("git push", &["--force", "-u", "origin main"]),
    ("git push", &["-f", "-q"]),
    ("git reset", &["--hard", "-q", "HEAD"]),
    ("git clean", &["-f", "-d", "-x"]),
    ("git commit", &["--no-verify", "-m fix", "-a"]),
    ("git branch", &["-D", "topic"]),
    ("rm", &["-r", "-f", "/home/dev/notes"]),
    ("rm", &["-rf", "src"]),
    ("cat", &["-n", ".env"]),
    ("dd", &["if=/dev/zero", "of=/dev/sda"]),
    ("dropdb", &["--if-exists", "app"]),
    ("terraform destroy", &["-auto-approve", "-no-color"]),
    ("kubectl delete", &["namespace prod", "--wait"]),
    ("docker volume rm", &["-f", "data"]),
];

/// Programs that run the words after them.
const WRAPPERS: &[&str] =
    &["sudo", "sudo -u root", "env", "env A=1", "nice -n 5", "nohup", "timeout 9", "stdbuf -oL"];

/// Code that runs the code at `CODE`, or the word at `WORD` as code.
const RUNNING: &[&str] = &[
    "bash -c WORD",
    "sudo sh -ec WORD",
    "eval WORD",
    "printf '%s\\n' WORD | bash",
    "bash <<<WORD",
    "v=WORD; eval \"$v\"",
    "trap WORD EXIT",
    "bash <<'END'\nCODE\nEND\n:",
    "cat >END.sh <<'END'\nCODE\nEND\nsh END.sh",
    "( CODE)",
    "{ CODE; }",
    "{ CODE; } >/dev/null 2>&1",
    "! { CODE; }",
    "time ( CODE)",
    "echo $( CODE)",
    "echo \"$( CODE)\"",
    "v=$( CODE)",
    "v=(a \"$( CODE)\")",
    "echo \"${w:-$( CODE)}\"",
    "echo $((1 + $( CODE)))",
    "[[ -n $( CODE) ]]",
    "cat <( CODE)",
    "cat <<END\n$( CODE)\nEND\n:",
    "if ls; then CODE; fi",
    "if CODE; then ls; fi",
    "while ls; do CODE; done",
    "for v in a; do CODE; done",
    "case $w in a|b) CODE;; esac",
    "END() { CODE; }; END",
    "ls && CODE",
    "ls || CODE",
    "ls | ( CODE)",
    "ls & CODE",
    "CODE; ls",
    "CODE | tail -1",
    "# it's\nCODE",
    "echo \"a'b\" 'c\"d' \\#; CODE",
    "cat <<'END'\nit's (\nEND\nCODE",
];

/// Code in which the word at `WORD`, or the lines at `CODE`, are only text.
const MENTIONING: &[&str] = &[
    "echo WORD",
    "printf '%s\\n' WORD >notes.md",
    "git commit -m WORD",
    "git commit -m \"$(cat <<'END'\nCODE\nEND\n)\"",
    "gh pr create --title a --body WORD",
    "grep -rF -e WORD docs",
    "cat >notes.md <<'END'\nCODE\nEND",
];

/// `text` as one word, in one of the shell's kinds of quoting.
fn quoted(text: &str, style: usize) -> String {
    let escape = |special: &str| {
        let pairs =
            text.chars().map(|c| special.contains(c).then_some('\\').into_iter().chain([c]));
        pairs.flatten().collect::<String>()
    };
    match style % 3 {
        0 => format!("'{}'", text.replace('\'', r"'\''")),
        1 => format!("\"{}\"", escape("\\\"$`")),
        _ => format!("$'{}'", escape("\\'").replace('\n', "\\n")),
    }
}

/// A word that needs no quotes, spelt in another way.
fn respelt(word: &str, style: usize) -> String {
    let (first, rest) = word.split_at(1);
    match style {
        0..3 => quoted(word, style),
        3 => format!("\\{word}"),
        4 => format!("{first}''{rest}"),
        5 => format!("{first}\\\n{rest}"),
        6 => format!("$'\\x{:x}'{rest}", first.as_bytes()[0]),
        _ => word.into(),
    }
}

fn fill(template: &str, code: &str, style: usize) -> String {
    // The length keeps each level's names apart.
    let template = template.replace("END", &format!("E{}", code.len()));
    match template.split_once("WORD") {
        Some((before, after)) => [before, &quoted(code, style), after].concat(),
        None => template.replace("CODE", code),
    }
}

/// A refused command, and the same with its words respelt and reordered, in wrappers and code.
fn disguised() -> impl Strategy<Value = (String, String)> {
    let (order, styles) = (vec(any::<Index>(), 3), vec(0..12_usize, 16));
    let layers = vec((select(RUNNING), 0..3_usize), 0..5);
    (select(REFUSED), order, styles, vec(select(WRAPPERS), 0..3), layers).prop_map(
        |((start, rest), order, styles, wrappers, layers)| {
            let (mut words, mut left) = (wrappers, rest.to_vec());
            words.push(start);
            words.extend(order.iter().take(rest.len()).map(|at| left.remove(at.index(left.len()))));
            let words = words.iter().flat_map(|words| words.split(' ')).zip(styles);
            let words: Vec<_> = words.map(|(word, style)| respelt(word, style)).collect();
            let wrap = |code: String, (layer, style)| fill(layer, &code, style);
            (format!("{start} {}", rest.join(" ")), layers.into_iter().fold(words.join(" "), wrap))
        },
    )
}

fn labels(decision: &Decision) -> Vec<&str> {
    decision.reasons().iter().filter_map(|reason| reason.rule().label()).collect()
}

/// A refused command for PowerShell or cmd: its names, and words that may come in any order.
const ON_WINDOWS: &[(&[&str], &[&str])] = &[
    (&["Remove-Item", "ri", "del", "RD"], &["-Recurse", "-fo", r"-Path D:\notes"]),
    (&["Remove-Item", "erase"], &["-r", "src"]),
    (&["Get-Content", "gc", "type"], &["-Raw", "~/.ssh/id_rsa"]),
    (&["Stop-Process", "spps"], &["-Name node", "-Force"]),
    (&["git push", "GIT.exe push", "& git push"], &["--force", "-q"]),
    (&["cmd /c rd", "CMD.EXE /C RMDIR", "cmd /d /c call rd"], &["/s", "/Q", r"D:\notes"]),
    (&["cmd /c if exist a del", "cmd /c 'echo a &' erase"], &["/f", r"..\notes.txt"]),
    (&["cmd /c g^it reset", "cmd /c 'for %a in (1) do' git reset"], &["--hard", "-q"]),
];

/// PowerShell that runs the code at `CODE`, or the string at `WORD` as code.
const RUNNING_ON_WINDOWS: &[&str] = &[
    "iex WORD",
    "WORD | Invoke-Expression",
    "pwsh -NoProfile -c WORD",
    "WORD | Set-Content END.ps1; ./END.ps1",
    "& { CODE }",
    ". { CODE }",
    "\"$(CODE)\"",
    "@(CODE)",
    "if ($a) { CODE } else { ls }",
    "try { ls } catch { CODE }",
    "foreach ($v in 1) { CODE }",
    "switch ($a) { 1 { CODE } }",
    "1 | % { CODE }",
    "function END { CODE }; END",
    "$b = { CODE }; & $b",
    "Invoke-Command { CODE }",
    "<# it's #> CODE",
    "echo \"a\\\"; CODE",
    "@'\r\nit's (\r\n'@ > a.md\r\nCODE",
];

fn fill_for_windows(template: &str, code: &str) -> String {
    let template = template.replace("END", &format!("E{}", code.len()));
    match template.split_once("WORD") {
        Some((before, after)) => format!("{before}'{}'{after}", code.replace('\'', "''")),
        None => template.replace("CODE", code),
    }
}

fn disguised_for_windows() -> impl Strategy<Value = (String, String)> {
    let layers = vec(select(RUNNING_ON_WINDOWS), 0..4);
    (select(ON_WINDOWS), vec(any::<Index>(), 4), layers).prop_map(
        |((names, rest), order, layers)| {
            let (mut words, mut left) = (vec![*order[3].get(names)], rest.to_vec());
            words.extend(order.iter().take(rest.len()).map(|at| left.remove(at.index(left.len()))));
            let wrap = |code: String, layer| fill_for_windows(layer, &code);
            (
                format!("{} {}", names[0], rest.join(" ")),
                layers.into_iter().fold(words.join(" "), wrap),
            )
        },
    )
}

fn in_powershell(command: &str) -> Decision {
    let workspace = Workspace::new(r"C:\Users\dev\app").home(r"C:\Users\dev");
    DEFAULT.decide(&Call::new("PowerShell", &workspace).op(Op::powershell(command)))
}

const DIVERTING: [&str; 3] = ["$(", "/dev/null", "`"];

proptest! {
    #![proptest_config(Config {
        cases: some_of(1_500),
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn a_disguise_changes_neither_verdict_nor_rule((plain, disguised) in disguised()) {
        let (before, after) = (DEFAULT.decide(&shell(&plain)), DEFAULT.decide(&shell(&disguised)));
        prop_assert!(before.verdict().refuses(), "{plain}");
        // Whether a secret is shown does depend on where the output goes.
        if labels(&before) == ["std.read-secret"] && DIVERTING.iter().any(|it| disguised.contains(it)) {
            return Ok(());
        }
        prop_assert_eq!((after.verdict(), labels(&after)), (before.verdict(), labels(&before)), "{}", after);
        prop_assert_eq!(after.reasons().len(), before.reasons().len(), "{}", after);
    }

    #[test]
    fn on_windows_a_disguise_changes_nothing_and_a_mention_passes(
        (plain, disguised) in disguised_for_windows(),
        mention in select(&["echo WORD", "git commit -m WORD", "WORD > notes.md", "sls WORD a.md"][..]),
    ) {
        let (before, after) = (in_powershell(&plain), in_powershell(&disguised));
        prop_assert!(before.verdict().refuses(), "{plain}");
        prop_assert_eq!((after.verdict(), labels(&after)), (before.verdict(), labels(&before)), "{}", after);
        let mention = in_powershell(&fill_for_windows(mention, &disguised));
        prop_assert_eq!(mention.verdict(), Verdict::Pass, "{}", mention);
    }

    #[test]
    fn a_mention_passes(
        (_, text) in disguised(),
        (mention, layer) in (select(MENTIONING), select(RUNNING)),
        style in 0..3_usize,
    ) {
        let mention = fill(mention, &text, style);
        for command in [fill(layer, &format!("{mention}\nls"), style), mention] {
            let decision = DEFAULT.decide(&shell(&command));
            prop_assert_eq!(decision.verdict(), Verdict::Pass, "{}\n{}", command, decision);
        }
    }
}
