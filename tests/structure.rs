//! No files in `src/` import each other in a circle.
//!
//! A path counts as an import of the file that defines its item, however many re-exports lie
//! between. This file needs no crate, so `rustc --edition 2024 --test` also builds it.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

/// Groups of files that call each other because the grammar that they read is recursive.
const RECURSIVE_GRAMMARS: &[&[&str]] =
    &[&["src/lower/shell/parse.rs", "src/lower/shell/plain.rs", "src/lower/shell/words.rs"]];

#[test]
fn no_files_import_each_other_in_a_circle() {
    let mut found = Vec::new();
    for root in ["src/lib.rs", "src/bin/policy/main.rs"] {
        found.extend(circles(root, &|file| fs::read_to_string(file).ok()));
    }
    found.retain(|circle| {
        let holds_it = |group: &&[&str]| circle.keys().all(|file| group.contains(&file.as_str()));
        !RECURSIVE_GRAMMARS.iter().any(holds_it)
    });
    let listing: Vec<_> = found.iter().map(describe).collect();
    assert!(found.is_empty(), "these files import each other:\n\n{}", listing.join("\n"));
}

#[test]
fn a_circle_is_found_however_its_paths_are_spelt() {
    for (second, expected) in [
        ("use crate::one::One;", 1),
        ("use crate::{one::{self as other}}; fn f() { other::g() }", 1),
        ("fn f<'a>(_: &'a super::One) {}", 1),
        ("fn f() { let _ = '\"'; crate::One::new() }", 1),
        ("use super::one::*;", 1),
        ("mod inner { use super::super::One; }", 1),
        ("// use crate::One;\nconst A: &str = r#\"\" crate::One \"\"#;", 0),
        ("#[cfg(test)] mod tests { use crate::One; }", 0),
        ("use crate::Two as Again;", 0),
    ] {
        let read = |file: &str| match file {
            "lib.rs" => Some("mod one; mod two; pub use {one::One, two::Two};".to_owned()),
            "one.rs" => Some("use crate::Two;".to_owned()),
            "two.rs" => Some(second.to_owned()),
            _ => None,
        };
        assert_eq!(circles("lib.rs", &read).len(), expected, "{second}");
    }
}

/// For each file, the files that it imports from, and the names that it takes.
type Imports = BTreeMap<String, BTreeMap<String, BTreeSet<String>>>;
type Read<'a> = &'a dyn Fn(&str) -> Option<String>;
type Segments = Vec<String>;

fn circles(root: &str, read: Read<'_>) -> Vec<Imports> {
    let mut tree = Tree::default();
    tree.load(&[], root, Path::new(root).parent().unwrap(), read);
    let imports = tree.imports();
    let reached: BTreeMap<_, _> =
        imports.keys().map(|file| (file, reach(&imports, file))).collect();
    let groups: BTreeSet<BTreeSet<_>> = reached
        .iter()
        .map(|(file, to)| to.iter().copied().filter(|to| reached[to].contains(file)).collect())
        .collect();
    let within = |group: &BTreeSet<&String>| {
        let mut circle = imports.clone();
        circle.retain(|file, taken| {
            taken.retain(|from, _| group.contains(from));
            group.contains(file)
        });
        circle
    };
    groups.iter().filter(|group| !group.is_empty()).map(within).collect()
}

fn reach<'a>(imports: &'a Imports, start: &'a String) -> BTreeSet<&'a String> {
    let (mut reached, mut pending) = (BTreeSet::new(), vec![start]);
    while let Some(file) = pending.pop() {
        pending.extend(imports[file].keys().filter(|next| reached.insert(*next)));
    }
    reached
}

fn describe(circle: &Imports) -> String {
    let lines = circle.iter().flat_map(|(file, taken)| {
        taken.iter().map(move |(from, names)| format!("{file} -> {from} {names:?}\n"))
    });
    lines.collect()
}

#[derive(Default)]
struct Module {
    file: String,
    /// What each name that a `use` brings in stands for.
    aliases: BTreeMap<String, Segments>,
    /// Every path that it mentions.
    paths: Vec<Segments>,
}

/// A crate's modules, by their paths.
#[derive(Default)]
struct Tree(BTreeMap<Segments, Module>);

impl Tree {
    fn load(&mut self, at: &[String], file: &str, folder: &Path, read: Read<'_>) {
        let tokens = tokens(&read(file).unwrap_or_else(|| panic!("cannot read {file}")));
        self.scan(at, file, folder, &tokens, read);
    }

    fn scan(&mut self, at: &[String], file: &str, folder: &Path, all: &[String], read: Read<'_>) {
        let mut module = Module { file: file.into(), ..Module::default() };
        let words: Vec<_> = all.iter().map(String::as_str).collect();
        let mut next = 0;
        while next < words.len() {
            let rest = &words[next..];
            next += match rest {
                ["#", "[", "cfg", "(", "test", ")", "]", ..] => item_length(rest),
                ["mod", name, body, ..] => {
                    let (child, folder) = ([at, &[name.to_string()]].concat(), folder.join(name));
                    let length = item_length(rest);
                    if *body == "{" {
                        self.scan(&child, file, &folder, &all[next + 3..next + length], read);
                    } else {
                        let places = [folder.with_extension("rs"), folder.join("mod.rs")]
                            .map(|place| place.to_string_lossy().replace('\\', "/"));
                        let place = places.iter().find(|place| read(place).is_some());
                        self.load(&child, place.unwrap_or(&places[0]), &folder, read);
                    }
                    length
                }
                ["use", tree @ ..] => 1 + module.read_use(tree, Vec::new()),
                [_, "::", ..] => {
                    let joints = rest.chunks_exact(2).take_while(|pair| pair[1] == "::").count();
                    let segments = rest.iter().step_by(2).take(joints + 1);
                    module.paths.push(segments.map(|segment| segment.to_string()).collect());
                    2 * joints
                }
                _ => 1,
            };
        }
        self.0.insert(at.to_vec(), module);
    }

    fn imports(&self) -> Imports {
        let mut imports = Imports::new();
        for (at, module) in &self.0 {
            let taken = imports.entry(module.file.clone()).or_default();
            for (file, name) in module.paths.iter().filter_map(|path| self.resolve(at, path, 32)) {
                if file != module.file {
                    taken.entry(file).or_default().insert(name);
                }
            }
        }
        imports
    }

    /// The file that defines the item at `path`, and its name. `None` for a module, and for
    /// what a `use` takes from another crate.
    fn resolve(&self, at: &[String], path: &[String], fuel: u8) -> Option<(String, String)> {
        let (first, rest) = path.split_first()?;
        let (module, fuel) = (self.0.get(at)?, fuel.checked_sub(1)?);
        let child = [at, std::slice::from_ref(first)].concat();
        let is_child = self.0.contains_key(&child);
        match (first.as_str(), module.aliases.get(first)) {
            ("crate", _) => self.resolve(&[], rest, fuel),
            ("self", _) => self.resolve(at, rest, fuel),
            ("super", _) => self.resolve(at.split_last()?.1, rest, fuel),
            _ if is_child && !rest.is_empty() => self.resolve(&child, rest, fuel),
            (_, Some(alias)) => {
                let found = self.resolve(at, &[alias, rest].concat(), fuel);
                found.filter(|(file, _)| *file != module.file)
            }
            _ if is_child => None,
            _ => Some((module.file.clone(), first.clone())),
        }
    }
}

impl Module {
    /// Reads one tree of a `use`, and says how many tokens it took.
    fn read_use(&mut self, tokens: &[&str], mut path: Segments) -> usize {
        let mut next = 0;
        let mut alias = None;
        loop {
            match tokens[next..] {
                ["{", ..] => {
                    while tokens[next] != "}" {
                        next += 1;
                        if tokens[next] != "}" {
                            next += self.read_use(&tokens[next..], path.clone());
                        }
                    }
                    return next + 1;
                }
                ["as", name, ..] => (alias, next) = (Some(name.to_owned()), next + 2),
                // `use<'a>` in a return type imports nothing.
                ["," | "}" | ";" | "<", ..] | [] => break,
                ["::", ..] => next += 1,
                ["self", ..] if !path.is_empty() => next += 1,
                [segment, ..] => {
                    path.push(segment.to_owned());
                    next += 1;
                }
            }
        }
        if let Some(name) = alias.or_else(|| path.last().cloned()).filter(|name| name != "*") {
            self.aliases.insert(name, path.clone());
        }
        self.paths.push(path);
        next
    }
}

/// How many tokens an item has, to its `;` or the end of its braces.
fn item_length(tokens: &[&str]) -> usize {
    let mut depth = 0;
    let is_last = |token: &&str| {
        depth += i32::from(matches!(*token, "{" | "[")) - i32::from(matches!(*token, "}" | "]"));
        depth <= 0 && matches!(*token, "}" | ";")
    };
    tokens.iter().position(is_last).map_or(tokens.len(), |last| last + 1)
}

/// Words and punctuation, without comments, strings and characters.
fn tokens(mut text: &str) -> Vec<String> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let after = |from: usize, end: &str| {
            text[from..].find(end).map_or(text.len(), |at| from + at + end.len())
        };
        let word = text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
        let hashes = text[word..].bytes().take_while(|&byte| byte == b'#').count();
        let is_raw = matches!(&text[..word], "r" | "br") && text[word + hashes..].starts_with('"');
        let skipped = match first {
            '/' if text.starts_with("//") => after(2, "\n"),
            '/' if text.starts_with("/*") => after(2, "*/"),
            '\'' if text.starts_with("'\\") => after(3, "'"),
            '\'' if text.chars().nth(2) == Some('\'') => after(1, "'"),
            '"' => {
                let mut escaped = true;
                let closes = |c| {
                    let was_escaped = escaped;
                    escaped = !escaped && c == '\\';
                    !was_escaped && c == '"'
                };
                text.find(closes).map_or(text.len(), |at| at + 1)
            }
            _ if is_raw => after(word + hashes + 1, &format!("\"{}", "#".repeat(hashes))),
            _ if first.is_whitespace() => first.len_utf8(),
            _ => 0,
        };
        let length = if text.starts_with("::") { 2 } else { word.max(first.len_utf8()) };
        if skipped == 0 {
            tokens.push(text[..length].to_owned());
        }
        text = &text[if skipped == 0 { length } else { skipped }..];
    }
    tokens
}
