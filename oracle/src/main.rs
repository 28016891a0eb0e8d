//! Compares the commands that toolpf finds with those in tree-sitter-bash's tree. None is run.
//!
//! Reads JSON Lines with a `command` or `tool_input.command` from standard input. Prints each
//! record in which tree-sitter finds a plainly spelt name more often than toolpf does.

use std::{collections::BTreeMap, io};

use anyhow::{Context as _, Result};
use serde_json::{Value, json};
use toolpf::{Call, Context, Policy, Workspace};
use tree_sitter::{Node, Parser};

/// The names of the commands under `root`, less those that are computed or quoted.
fn names<'a>(root: Node<'_>, text: &'a str) -> Vec<&'a str> {
    let (mut names, mut pending) = (Vec::new(), vec![root]);
    while let Some(node) = pending.pop() {
        let name = match node.kind() {
            "command_name" => node.child(0).filter(|word| word.kind() == "word"),
            "declaration_command" | "unset_command" => node.child(0),
            "test_command" => node.child(0).filter(|bracket| bracket.kind() == "["),
            _ => None,
        };
        let name = name.and_then(|name| text.get(name.byte_range())?.rsplit('/').next());
        names.extend(name.filter(|name| !name.contains('\\')));
        pending.extend(node.children(&mut node.walk()));
    }
    names
}

fn main() -> Result<()> {
    let (policy, workspace) = (Policy::compile("")?, Workspace::new("/home/dev/app"));
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into())?;
    let (mut records, mut found, mut lacking) = (0, 0, BTreeMap::<String, usize>::new());
    for line in io::stdin().lines() {
        let record: Value = serde_json::from_str(&line?)?;
        let command = record["command"].as_str().or(record["tool_input"]["command"].as_str());
        let Some(command) = command else { continue };
        let tree = parser.parse(command, None).context("tree-sitter gave no tree")?;
        let mut theirs = names(tree.root_node(), command);
        (records, found) = (records + 1, found + theirs.len());

        let trace = policy.explain(&Call::shell(command, &workspace), &Context::new());
        for action in serde_json::to_value(&trace)?["actions"].as_array().context("no actions")? {
            let is_same = |name: &&str| action["kind"] == "exec" && action["by"] == *name;
            if let Some(index) = theirs.iter().position(is_same) {
                theirs.swap_remove(index);
            }
        }
        if !theirs.is_empty() {
            let verdict = trace.decision().verdict();
            println!("{}", json!({ "lacks": theirs, "verdict": verdict, "command": command }));
        }
        theirs.into_iter().for_each(|name| *lacking.entry(name.into()).or_default() += 1);
    }
    let lacked: usize = lacking.values().sum();
    eprintln!("{records} records, {found} commands, of which toolpf lacks {lacked}: {lacking:?}");
    Ok(())
}
