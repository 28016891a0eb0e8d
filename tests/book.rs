//! The README and the book against the product: every policy in them compiles, every `policy`
//! command prints what they show, and every link leads somewhere.
//!
//! `UPDATE_BOOK=1 cargo test --test book` rewrites the output. Read the changes before keeping them.
#![cfg(feature = "cli")]

mod common;

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use common::Sandbox;

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let chapters = fs::read_dir(root.join("book/src")).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| (path.clone(), fs::read_to_string(path).unwrap());
    chapters.chain([root.join("README.md")]).map(read).collect()
}

/// The page cut at its fences: prose, then a block with its language on the first line, and so on.
fn pieces(page: &str) -> impl Iterator<Item = (Option<&str>, &str)> {
    page.split("\n```").enumerate().map(|(index, piece)| match index % 2 {
        0 => (None, piece),
        _ => piece
            .split_once('\n')
            .map_or((Some(piece), ""), |(language, body)| (Some(language), body)),
    })
}

/// Makes `block`, or the file that it includes, the project's policy.
fn set_policy(sandbox: &Sandbox, page: &Path, block: &str) {
    let included =
        block.trim().strip_prefix("{{#include ").and_then(|rest| rest.strip_suffix("}}"));
    let text = included.map_or(block.to_owned(), |file| {
        let file = page.with_file_name(file.split(':').next().unwrap());
        for sibling in fs::read_dir(file.parent().unwrap()).unwrap().map(|entry| entry.unwrap()) {
            if sibling.path().extension().is_some_and(|extension| extension == "txt") {
                sandbox.write(sibling.file_name(), fs::read(sibling.path()).unwrap());
            }
        }
        fs::read_to_string(file).unwrap()
    });
    sandbox.write("policy.pf", text + "\n");
}

#[test]
fn every_policy_compiles_and_its_samples_hold() {
    let mut checked = 0;
    for (path, page) in pages() {
        for (language, block) in pieces(&page)
            .filter(|(language, _)| matches!(language, Some("pf" | "pf,broken" | "pf,user")))
        {
            let sandbox = Sandbox::new();
            match language {
                Some("pf,user") => drop(sandbox.write_user_policy(block)),
                _ => set_policy(&sandbox, &path, block),
            }
            // The page of lints shows policies whose samples fail on purpose.
            let ran = sandbox.run(&[if path.ends_with("lints.md") { "table" } else { "test" }], "");
            let expected = if language == Some("pf,broken") { 2 } else { 0 };
            assert_eq!(
                ran.code,
                expected,
                "{}:\n{block}\n{}{}",
                path.display(),
                ran.stdout,
                ran.stderr
            );
            checked += 1;
        }
    }
    assert!(checked > 20, "only {checked} policies were found");
}

/// The `console` block as it would be now. Commands other than `policy` keep the output shown.
fn replay(sandbox: &Sandbox, block: &str) -> String {
    let session = format!("\n{block}");
    let steps = session.split("\n$ ").skip(1).map(|step| {
        let line = step.lines().next().unwrap_or_default();
        let Some(arguments) = line.strip_prefix("policy ") else { return format!("$ {step}") };
        let words = shlex::split(arguments).unwrap_or_else(|| panic!("unclosed quote: {line}"));
        let ran = sandbox.run(&words.iter().map(String::as_str).collect::<Vec<_>>(), "");
        let output = (ran.stdout + &ran.stderr)
            .replace(env!("CARGO_BIN_EXE_policy"), "/home/dev/.cargo/bin/policy");
        let gap = if step.ends_with('\n') { "\n" } else { "" };
        format!("{}{gap}", format!("$ {line}\n{output}").trim_end())
    });
    steps.collect::<Vec<_>>().join("\n")
}

#[test]
fn every_command_prints_what_is_shown() {
    for (path, page) in pages() {
        let sandbox = Sandbox::new();
        let mut fresh = Vec::new();
        for (language, block) in pieces(&page) {
            if matches!(language, Some("pf" | "pf,broken")) {
                set_policy(&sandbox, &path, block);
            }
            let now = if language == Some("console") {
                replay(&sandbox, block)
            } else {
                block.to_owned()
            };
            assert!(
                now == block || env::var_os("UPDATE_BOOK").is_some(),
                "{} shows\n{block}\n\nbut now:\n{now}",
                path.display()
            );
            fresh.push(
                language.map_or_else(|| now.clone(), |language| format!("{language}\n{now}")),
            );
        }
        if fresh.join("\n```") != page && env::var_os("UPDATE_BOOK").is_some() {
            fs::write(path, fresh.join("\n```")).unwrap();
        }
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let slug = |heading: &str| {
        let kept = heading.chars().filter(|c| c.is_alphanumeric() || " -_".contains(*c));
        kept.collect::<String>().trim().to_lowercase().replace(' ', "-")
    };
    for (path, page) in pages() {
        let prose = pieces(&page).filter(|(language, _)| language.is_none());
        let links = prose
            .flat_map(|(_, text)| text.split("](").skip(1))
            .filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.starts_with("http")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(target.exists(), "{} links to {link}", path.display());
            let text = fs::read_to_string(target).unwrap_or_default();
            let mut headings = text.lines().filter(|line| line.starts_with('#'));
            assert!(
                anchor.is_empty() || headings.any(|heading| slug(heading) == anchor),
                "{} links to {link}",
                path.display()
            );
        }
    }
}

#[test]
fn every_chapter_is_in_the_summary() {
    let summary = include_str!("../book/src/SUMMARY.md");
    for (path, _) in pages() {
        let name = path.file_name().unwrap().to_str().unwrap();
        assert!(
            matches!(name, "README.md" | "SUMMARY.md") || summary.contains(&format!("({name})")),
            "{name}"
        );
    }
}
