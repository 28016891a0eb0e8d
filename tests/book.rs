//! The README and the book against the product: every policy in them compiles, every `policy`
//! command prints what they show, every excerpt is true to its file, and every link leads somewhere.
//!
//! An excerpt is a block under `<!-- from PATH -->`, with the path from the repository's root.
//! `PATH:NAME` takes the lines between `ANCHOR: NAME` and `ANCHOR_END: NAME`, and `PATH:3:` those
//! from line 3.
//!
//! `UPDATE_BOOK=1 cargo test --test book` rewrites output and excerpts. Read the changes before
//! keeping them.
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

/// Prose, or a fenced block.
struct Piece<'a> {
    language: Option<&'a str>,
    text: &'a str,
    /// What the comment above a block says that it is taken from.
    origin: Option<&'a str>,
}

fn pieces(page: &str) -> impl Iterator<Item = Piece<'_>> {
    let mut origin = None;
    page.split("\n```").enumerate().map(move |(index, piece)| {
        if index % 2 == 0 {
            let marker =
                piece.trim_end().lines().last().and_then(|line| line.strip_prefix("<!-- from "));
            origin = marker.and_then(|rest| rest.strip_suffix(" -->"));
            return Piece { language: None, text: piece, origin: None };
        }
        let (language, text) = piece.split_once('\n').unwrap_or((piece, ""));
        Piece { language: Some(language), text, origin }
    })
}

/// The file that `origin` names, and the part of it.
fn located(origin: &str) -> (PathBuf, &str) {
    let (file, part) = origin.split_once(':').unwrap_or((origin, "1:"));
    (Path::new(env!("CARGO_MANIFEST_DIR")).join(file), part)
}

fn excerpt(origin: &str) -> String {
    let (file, part) = located(origin);
    let text = fs::read_to_string(file).unwrap_or_else(|error| panic!("{origin}: {error}"));
    let all: Vec<_> = text.lines().collect();
    let mark = |word: &str| {
        let found = all.iter().position(|line| line.ends_with(&format!("{word}: {part}")));
        found.unwrap_or_else(|| panic!("{origin}: there is no such {word}"))
    };
    let range = match part.strip_suffix(':') {
        Some(first) => first.parse::<usize>().unwrap() - 1..all.len(),
        None => mark("ANCHOR")..mark("ANCHOR_END"),
    };
    let lines = all[range]
        .iter()
        .filter(|line| !line.contains("ANCHOR: ") && !line.contains("ANCHOR_END: "));
    let indents = lines.clone().filter_map(|line| line.find(|c| c != ' '));
    let indent = indents.min().unwrap_or_default();
    lines.map(|line| line.get(indent..).unwrap_or_default()).collect::<Vec<_>>().join("\n")
}

/// Makes `block` the project's policy, with the lists that lie beside its origin.
fn set_policy(sandbox: &Sandbox, block: &Piece<'_>) {
    let Some(origin) = block.origin else {
        sandbox.write("policy.pf", format!("{}\n", block.text));
        return;
    };
    let (file, _) = located(origin);
    for sibling in fs::read_dir(file.parent().unwrap()).unwrap().map(|entry| entry.unwrap()) {
        if sibling.path().extension().is_some_and(|extension| extension == "txt") {
            sandbox.write(sibling.file_name(), fs::read(sibling.path()).unwrap());
        }
    }
    sandbox.write("policy.pf", fs::read(file).unwrap());
}

/// A code host shows the pages as they are stored.
#[test]
fn no_page_needs_mdbook_to_be_read() {
    for (path, page) in pages() {
        assert!(!page.contains("{{#"), "{}: use `<!-- from PATH -->`", path.display());
    }
}

#[test]
fn every_policy_compiles_and_its_samples_hold() {
    let mut checked = 0;
    for (path, page) in pages() {
        for piece in pieces(&page)
            .filter(|piece| matches!(piece.language, Some("pf" | "pf,broken" | "pf,user")))
        {
            let Piece { language, text: block, .. } = piece;
            let sandbox = Sandbox::new();
            match language {
                Some("pf,user") => drop(sandbox.write_user_policy(block)),
                _ => set_policy(&sandbox, &piece),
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
fn every_command_and_excerpt_is_as_shown() {
    for (path, page) in pages() {
        let sandbox = Sandbox::new();
        let mut fresh = Vec::new();
        for piece in pieces(&page) {
            let Piece { language, text: block, origin } = piece;
            if matches!(language, Some("pf" | "pf,broken")) {
                set_policy(&sandbox, &piece);
            }
            let now = if language == Some("console") {
                replay(&sandbox, block)
            } else {
                origin.map_or_else(|| block.to_owned(), excerpt)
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
        let prose = pieces(&page).filter(|piece| piece.language.is_none());
        let links = prose
            .flat_map(|piece| piece.text.split("](").skip(1))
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
