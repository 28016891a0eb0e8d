//! Compares the effects that toolpf finds in scripts with ruff's and oxc's trees. None is run.
//!
//! Reads the paths of Python, JavaScript and TypeScript files from standard input. Prints each call
//! that deletes or spawns and for which toolpf has no action, and each action that is in no call.

use std::{fs, io, ops::RangeInclusive, path::Path};

use anyhow::{Context as _, Result};
use oxc_ast::ast::{CallExpression, NewExpression, TaggedTemplateExpression};
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, SourceType, Span};
use ruff_python_ast::{
    Expr,
    visitor::{Visitor, walk_expr},
};
use ruff_text_size::Ranged;
use toolpf::{Call, Context, Files, Policy, Workspace};

#[rustfmt::skip]
const EFFECTS: &[&str] = &[
    "os.remove", "os.unlink", "os.rmdir", "os.system", "shutil.rmtree", "subprocess.run", "subprocess.call",
    "subprocess.check_call", "subprocess.check_output", "subprocess.Popen", "fs.rm", "fs.rmSync", "fs.unlink",
    "fs.unlinkSync", "fs.rmdirSync", "fs.writeFile", "fs.writeFileSync", "fs.readFileSync", "execSync", "spawnSync",
];

/// Each call of a file: what it calls, as spelt, and its lines.
struct Calls<'t> {
    text: &'t str,
    found: Vec<(&'t str, RangeInclusive<usize>)>,
}

impl Calls<'_> {
    fn add(&mut self, start: u32, callee_end: u32, end: u32) {
        let line = |at: u32| self.text[..at as usize].matches('\n').count() + 1;
        self.found.push((&self.text[start as usize..callee_end as usize], line(start)..=line(end)));
    }

    fn add_span(&mut self, whole: Span, callee: Span) {
        self.add(whole.start, callee.end, whole.end);
    }
}

impl<'a> Visitor<'a> for Calls<'_> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        if let Expr::Call(call) = expr {
            self.add(call.start().into(), call.func.end().into(), call.end().into());
        }
        walk_expr(self, expr);
    }
}

impl<'a> Visit<'a> for Calls<'_> {
    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        self.add_span(call.span, call.callee.span());
        walk::walk_call_expression(self, call);
    }

    fn visit_new_expression(&mut self, call: &NewExpression<'a>) {
        self.add_span(call.span, call.callee.span());
        walk::walk_new_expression(self, call);
    }

    fn visit_tagged_template_expression(&mut self, call: &TaggedTemplateExpression<'a>) {
        self.add_span(call.span, call.tag.span());
        walk::walk_tagged_template_expression(self, call);
    }
}

/// `None` if the file does not parse.
fn calls<'t>(path: &str, text: &'t str) -> Option<Calls<'t>> {
    let mut calls = Calls { text, found: Vec::new() };
    if path.ends_with(".py") {
        calls.visit_body(&ruff_python_parser::parse_module(text).ok()?.syntax().body);
    } else {
        let (arena, kind) =
            (oxc_allocator::Allocator::new(), SourceType::from_path(Path::new(path)).ok()?);
        let parsed = oxc_parser::Parser::new(&arena, text, kind).parse();
        (!parsed.panicked).then(|| calls.visit_program(&parsed.program))?;
    }
    Some(calls)
}

fn main() -> Result<()> {
    let (policy, workspace) = (Policy::compile("")?, Workspace::new("/app"));
    let (mut files, mut wanted, mut lacking, mut invented, mut refused) = (0, 0, 0, 0, 0);
    for path in io::stdin().lines() {
        let path = path?;
        let Ok(text) = fs::read_to_string(&path) else { continue };
        let Some(calls) = calls(&path, &text) else { continue };
        let command = if path.ends_with(".py") { "python3 script" } else { "node script" };
        let host = Files::new().file("/app/script", text.as_str());
        let trace = policy.explain(&Call::shell(command, &workspace), &Context::new().host(&host));
        files += 1;
        if let Some(error) = trace.decision().error() {
            refused += 1;
            println!("{path}: refused: {error}");
            continue;
        }
        let trace = serde_json::to_value(&trace)?;
        let actions = trace["actions"].as_array().context("no actions")?.iter();
        let in_script = actions.filter(|it| it["origin"]["file"] == "/app/script");
        let lines: Vec<_> =
            in_script.filter_map(|it| Some(it["origin"]["line"].as_u64()? as usize)).collect();
        // A command line is code of its own, whose actions do not name the script.
        let has_lines = trace["actions"]
            .as_array()
            .into_iter()
            .flatten()
            .skip(2)
            .any(|it| it["origin"]["file"].is_null());
        for (name, range) in calls.found.iter().filter(|(name, _)| EFFECTS.contains(name)) {
            wanted += 1;
            let spawns =
                name.contains("subprocess") || name.ends_with("system") || !name.contains('.');
            if !(lines.iter().any(|line| range.contains(line)) || spawns && has_lines) {
                lacking += 1;
                println!("{path}:{}: lacks {name}", range.start());
            }
        }
        for line in
            lines.iter().filter(|line| !calls.found.iter().any(|(_, it)| it.contains(*line)))
        {
            invented += 1;
            println!("{path}:{line}: an action in no call");
        }
    }
    eprintln!(
        "{files} files, {refused} refused; {wanted} calls, of which toolpf lacks {lacking}; {invented} actions in no call"
    );
    Ok(())
}
