//! The built-in standard library against its text, and the index against trying every row.

use std::{fmt::Debug, fs, path::Path};

use serde_json::Value;

use super::{Compiled, Inputs, Root, compile, library};
use crate::{
    Files, Policy, Workspace,
    catalog::Description,
    diagnostic::{Diagnostics, Span},
    harness::Harness,
    pattern::{Pattern, Patterns},
    shared::Shared,
    table::{Condition, Row},
};

const USER: &str = r#"
    trust "/home/dev/app"
    table <std.secrets> { "./vault/**" }
    table <std.build-output> { "./generated/**" }
    except std.force-push to ask exec "git push" arg "topic/*"
    include "std:default"
    include "std:read-only"
    except std.delete-source delete "./scratch/**"
    block write <std.secrets> tagged std.secret
    table <std.self> { "./guard/**" }
"#;
const PROJECT: &str = r#"
    table <std.build-output> { "./out/**" }
    except std.read-secret read "./.env.test"
    anchor mine agent "main" { include "std:git" }
    include "std:default"
    table <std.secrets> { "./late/**" }
    table <std.build-output> { "./late/**" }
    block write <std.secrets> unrecoverable
"#;
const DEFAULT: &str = r#"include "std:default""#;
/// Each but the first moves some number that the library was built with.
const ABOVE: [&str; 9] = [
    "",
    "match all tag mine",
    "match all tag std.secret",
    r#"except std.force-push exec "git push" arg "topic/*""#,
    r#"table <mine> file "/list""#,
    r#"anchor mine { include "std:self" }"#,
    r#"anchor mine tagged mine unrecoverable { include "std:default" }"#,
    r#"include "std:delete""#,
    "include \"std:secrets\"\ntable <std.secrets> { \"./between/**\" }",
];

fn workspace() -> Workspace {
    Workspace::new("/home/dev/app").home("/home/dev")
}

/// Built in, and from the text. The user may have no policy.
fn both(user: &str, project: &str) -> [Result<Compiled, Diagnostics>; 2] {
    let files = Files::new().file("/home/dev/app/web/policy.pf", project).file("/list", "a");
    [false, true].map(|reads_library| {
        let file = "/home/dev/app/web/policy.pf".into();
        let roots = match user {
            "" => vec![Root::Project(file)],
            _ => vec![
                Root::Text { name: "user.pf".into(), text: user.into() },
                Root::Nested(file, "web".into()),
            ],
        };
        let (host, workspace) = (Some(&files as _), Some(workspace()));
        compile(Inputs { roots, host, workspace, reads_library, ..Inputs::default() })
    })
}

/// All that deciding and linting use, a line for each thing.
fn dump(Compiled { sources, table, described, outline }: &Compiled) -> Vec<String> {
    fn each(items: &[impl Debug]) -> Vec<String> {
        items.iter().map(|item| format!("{item:?}")).collect()
    }
    let pattern = |it: &Pattern| {
        let source = &sources[it.span.among(sources).file()];
        format!("{it} {:?} {} {:?}", it.form, source.name, it.span.range())
    };
    let list = |it: &Patterns| format!("{it} {:?}", it.iter().map(pattern).collect::<Vec<_>>());
    let condition = |it: &Condition| {
        let mut bare = Condition { span: Span::default(), ..it.clone() };
        bare.check.patterns_mut().for_each(|patterns| *patterns = Patterns::BuiltIn(&[]));
        let place = (&sources[it.span.among(sources).file()].name, it.span.range());
        format!("{bare:?} {place:?} {:?}", it.check.patterns().map(list).collect::<Vec<_>>())
    };
    let row = |it: &Row| {
        format!(
            "{:?} {:?}",
            Row { build_output: None, ..it.clone() },
            it.build_output.as_deref().map(list)
        )
    };
    let description = |it: &Description| {
        format!("{} {:?}", list(&it.target), (&it.effects, it.is_tool, it.untrusted, it.is_std))
    };
    let mut tables: Vec<_> = outline.tables.iter().collect();
    tables.sort_by_key(|table| &table.name);
    [
        table.all_rows().map(row).collect(),
        table.conditions.iter().map(|it| condition(it)).collect(),
        described.iter().map(description).collect(),
        outline.sites(sources, table).iter().map(|it| format!("{:?}", it.syntax.span)).collect(),
        each(&table.tags),
        each(&[table.asks_for_harm]),
        each(&tables),
    ]
    .concat()
}

#[test]
fn the_built_in_form_makes_the_table_that_the_text_does() {
    assert!(library::ENTRIES.iter().all(|entry| entry.built.is_some()));
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("policies/std");
    assert_eq!(fs::read_dir(folder).unwrap().count(), library::ENTRIES.len());
    let alone = library::names().map(|name| (format!("include {name:?}"), ""));
    let layered = [(USER.to_owned(), PROJECT), (USER.replace("trust", "#"), PROJECT)];
    let policies = ABOVE.map(|above| format!("{above}\n{DEFAULT}\npass grant exec \"make\""));
    let placed =
        policies.iter().flat_map(|it| [(it.clone(), DEFAULT), (String::new(), it.as_str())]);
    for (user, project) in alone.chain(layered).chain(placed) {
        let [built_in, text] = both(&user, project).map(|it| dump(&it.unwrap()));
        assert_eq!(built_in.len(), text.len(), "{user}");
        built_in.iter().zip(&text).for_each(|(built_in, text)| assert_eq!(built_in, text));
    }
}

#[test]
fn most_of_the_library_is_used_where_it_lies() {
    fn share<T>(items: &[Shared<T>]) -> usize {
        100 * items.iter().filter(|it| matches!(it, Shared::BuiltIn(_))).count() / items.len()
    }
    let below = format!("except std.read-secret read \"./a\"\nblock exec \"b\"\n{DEFAULT}");
    // A policy's own lines, and the rule that it makes an exception to, are not built in.
    for (text, least) in [(DEFAULT, 99), (&below, 98)] {
        for (user, project) in [(text, ""), ("", text)] {
            let [table, _] = both(user, project).map(|it| it.unwrap().table);
            let shares = [share(&table.rows), share(&table.conditions)];
            assert!(shares.iter().all(|percent| *percent >= least), "{shares:?}");
        }
    }
}

#[test]
fn lines_above_the_library_keep_their_conditions() {
    let above = r#"
        except std.read-secret read "./.env.test" not by "curl"
        anchor mine agent "main" { block quick exec "deploy" flag "--live" }
    "#;
    let printed = Policy::compile(&format!("{above}\n{DEFAULT}")).unwrap().table().to_string();
    for when in [r#" "./.env.test" not by "curl""#, r#" agent "main" "deploy" flag "--live""#] {
        assert!(printed.lines().any(|line| line.ends_with(when)), "{printed}");
    }
}

#[test]
fn faults_that_point_into_the_library_read_alike() {
    for user in [
        "table <std.secrets> { \"a/\" }\ninclude \"std:default\"",
        "include \"std:default\"\nblock opaque <std.secrets>",
        "include \"std:default\"\nexcept std.force-push",
    ] {
        let [built_in, text] = both(user, "").map(|it| it.unwrap_err().render(false));
        assert_eq!(built_in, text);
    }
}

#[test]
fn a_standard_table_that_grows_between_two_uses_is_printed_once() {
    let user = format!("{DEFAULT}\ntable <std.secrets> {{ \"late\" }}\nblock write <std.secrets>");
    let [built_in, text] =
        both(&user, "").map(|it| Policy { compiled: it.unwrap().into() }.table().to_string());
    assert_eq!(built_in.matches("\n<std.secrets> {").count(), 1);
    assert!(built_in.contains(r#", "late" }"#));
    assert_eq!(built_in, text);
}

#[test]
fn a_copy_of_a_standard_file_is_known_whatever_its_line_ends() {
    for entry in &library::ENTRIES {
        let lines: Vec<_> = entry.text.lines().collect();
        assert!(["\n", "\r\n"].iter().all(|end| library::holds(&lines.join(end))));
        assert!(!library::holds(&lines[1..].join("\n")));
    }
}

#[test]
fn a_copy_of_a_standard_file_cannot_stand_beside_it() {
    let files = Files::new().file("/git.pf", include_str!("../../policies/std/git.pf"));
    for [first, second] in [["/git.pf", "std:git"], ["std:git", "/git.pf"]] {
        let text = format!("include {first:?}\ninclude {second:?}");
        let [built_in, text] = [false, true].map(|reads_library| {
            let roots = vec![Root::Text { name: "user.pf".into(), text: text.clone() }];
            let inputs = Inputs { roots, host: Some(&files), reads_library, ..Inputs::default() };
            compile(inputs).unwrap_err().iter().map(ToString::to_string).collect::<Vec<_>>()
        });
        assert!(built_in[0].contains("two rules are labelled `std."), "{built_in:?}");
        assert_eq!(built_in, text);
    }
}

#[test]
fn cases_are_decided_alike_in_either_form_with_the_index_or_without() {
    let mut scans = [isize::MAX, 0].into_iter();
    let [built_in, text] = both(USER, "").map(|compiled| {
        let mut compiled = compiled.unwrap();
        compiled.table.scans_left = scans.next().unwrap().into();
        Policy { compiled: compiled.into() }
    });
    let step = if std::env::var_os("TOOLPF_THOROUGH").is_some() { 1 } else { 10 };
    let mut compared = 0;
    for file in ["reported", "spellings", "windows"] {
        let path = format!("{}/tests/cases/{file}.jsonl", env!("CARGO_MANIFEST_DIR"));
        for line in fs::read_to_string(path).unwrap().lines().step_by(step) {
            let case: Value = serde_json::from_str(line).unwrap();
            let place = match case["cwd"].as_str().filter(|_| file == "windows") {
                Some(root) => Workspace::new(root).home(r"C:\Users\dev"),
                None => workspace(),
            };
            let tool = case["tool_name"].as_str().unwrap();
            let call =
                Harness::Claude.call(tool, &case["tool_input"], &place, ".".as_ref()).unwrap();
            let [a, b] = [&built_in, &text]
                .map(|it| serde_json::to_string(&it.explain(&call, &Default::default())).unwrap());
            assert_eq!(a, b);
            compared += 1;
        }
    }
    assert!(compared * step > 4200);
}
