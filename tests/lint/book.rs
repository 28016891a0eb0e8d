//! The book's list of lints is made from the header of each lint's file.

use std::{env, fs, path::Path};

use crate::{cases, common::compile, findings::CASES};

/// Each lint's name and header, in alphabetical order.
fn headers() -> Vec<(String, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/lint/lints");
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let read = |file: std::path::PathBuf| {
        let text = fs::read_to_string(&file).unwrap();
        let lines = text.lines().map_while(|line| line.strip_prefix("//!"));
        let header = lines.map(|line| format!("{}\n", line.strip_prefix(' ').unwrap_or(line)));
        (file.file_stem().unwrap().to_str().unwrap().replace('_', "-"), header.collect())
    };
    let mut headers: Vec<_> = files.filter(|file| !file.ends_with("mod.rs")).map(read).collect();
    headers.sort();
    headers
}

#[test]
fn the_book_lists_every_lint() {
    let page = Path::new(env!("CARGO_MANIFEST_DIR")).join("book/src/lints.md");
    let text = fs::read_to_string(&page).unwrap().replace("\r\n", "\n");
    let (guide, _) = text.split_once("\n### ").unwrap();
    let list: String =
        headers().iter().map(|(name, header)| format!("\n### {name}\n\n{header}")).collect();
    let fresh = format!("{guide}{list}");
    if env::var_os("UPDATE_BOOK").is_some() {
        fs::write(page, fresh).unwrap();
    } else {
        assert!(
            text == fresh,
            "lints.md is stale: run `UPDATE_BOOK=1 cargo test --test lint book`"
        );
    }
}

#[test]
fn each_header_shows_the_fault_and_then_its_cure() {
    for (name, header) in headers() {
        let blocks = header.split("```pf\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
        let [fault, cure] =
            blocks.map(|text| compile(text).lint()).collect::<Vec<_>>().try_into().unwrap();
        assert!(fault.iter().any(|found| found.name() == name), "{name}: {fault:?}");
        assert!(cure.is_empty(), "{name}: {cure:?}");
    }
}

#[test]
fn each_lint_has_a_case() {
    for (name, _) in headers() {
        assert!(
            cases::read(CASES).any(|case| case.title.starts_with(&format!("{name}: "))),
            "{name}"
        );
    }
}
