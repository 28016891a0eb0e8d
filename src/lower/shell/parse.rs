//! Shell code to our tree. This is the only module that knows shuck-parser, which reads the
//! grammar of an [`Outline`]; the words are then read from the code itself.

use std::{cell::Cell, ops::Range, rc::Rc};

use shuck_ast::{
    self as ast, BinaryOp, BuiltinCommand, Command, CompoundCommand, DeclOperand, RedirectKind,
    RedirectTarget, Span, Stmt, StmtSeq, StmtTerminator,
};
use shuck_parser::parser::{ParseStatus, Parser};

use super::{
    outline::Outline,
    plain,
    scan::{Fault, Scanner, ends_word},
    tree::{
        Assignment, Branch, Link, Node, Part, Redirect, Redirection, Simple, SyntaxError, Word,
    },
    words::{Fragment, Quoting},
};
use crate::lower::sink::Limit;

/// Starting the parser takes as long as this many words.
const PARSER_WORDS: usize = 2;
/// Up to this size, the part of some code that comes before a limit is parsed.
const PARTLY_PARSED_BYTES: usize = 4096;

/// The commands of `source`, with a [`Node::Unreadable`] or [`Node::OverLimit`] if they may not be all.
pub fn parse(source: &Fragment<'_>) -> Node {
    parse_with(source, plain::read)
}

/// `shortcut` is offered the code first.
fn parse_with(
    source: &Fragment<'_>,
    shortcut: impl Fn(&Fragment<'_>, &Outline) -> Option<Node>,
) -> Node {
    let mut scanner = Scanner::new(source.text, source.depth);
    scanner.outline = Some(Outline::default());
    let mut end = 0;
    let fault = scanner.commands(&mut end, false).err();
    if let Some(Fault::OverLimit(limit)) = fault
        && source.text.len() > PARTLY_PARSED_BYTES
    {
        return Node::OverLimit(limit);
    }
    // What is inside a substitution is counted when that is parsed.
    let mut outline = scanner.outline.unwrap_or_default();
    if let Err(Fault::OverLimit(limit)) = source.count(PARSER_WORDS + outline.words) {
        return Node::OverLimit(limit);
    }
    if fault.is_some() {
        outline.mask(source.text, end..source.text.len(), "");
    }
    outline.finish(source.text);
    if let Some(reason) = outline.reason.take() {
        source.notes.reason.get_or_init(|| source.slice(reason).trim().to_owned());
    }
    if fault.is_none()
        && let Some(node) = shortcut(source, &outline)
    {
        return node;
    }
    by_grammar(source, &outline, fault, end)
}

/// The scanner has stopped at `end`, for `fault` if any. The parser's large frame is kept out of line.
#[inline(never)]
fn by_grammar(source: &Fragment<'_>, outline: &Outline, fault: Option<Fault>, end: usize) -> Node {
    let parsed = Parser::with_fuel(outline.text(source.text), usize::MAX).parse();
    let inner = Fragment { depth: source.depth + outline.depth, ..source.clone() };
    let converter = Converter { source: &inner, outline, is_misread: Cell::new(false) };
    let node = converter.list(&parsed.file.body);
    // The parser has bounds of its own, on its stack and on chains inside one another.
    let reports = |word: &str| parsed.diagnostics.iter().any(|found| found.message.contains(word));
    let unreadable = |error: Option<(usize, &str)>| {
        let error = error.map(|(at, message)| {
            Box::new(SyntaxError { at: source.place(at..at).start, message: message.into() })
        });
        Node::Unreadable(source.place(0..source.text.len()), error)
    };
    let last = match fault {
        None if parsed.status == ParseStatus::Clean && !converter.is_misread.get() => return node,
        Some(Fault::OverLimit(limit)) => Node::OverLimit(limit),
        _ if reports("too deep") || reports("stack") => Node::OverLimit(Limit::Nesting),
        _ if reports("chain") => Node::OverLimit(Limit::Chain),
        Some(Fault::Ambiguous) => unreadable(None),
        Some(Fault::Unclosed) => unreadable(Some((end, "a quote or bracket is never closed"))),
        None => unreadable(
            parsed
                .diagnostics
                .first()
                .map(|found| (outline.unmasked(found.span.start.offset()), found.message.as_str())),
        ),
    };
    Node::List(vec![node, last])
}

struct Converter<'a> {
    source: &'a Fragment<'a>,
    outline: &'a Outline,
    /// The parser took several tokens for one word, in which a command may be lost.
    is_misread: Cell<bool>,
}

impl Converter<'_> {
    fn range(&self, span: Span) -> Range<usize> {
        self.outline.unmasked(span.start.offset())..self.outline.unmasked(span.end.offset())
    }

    fn list(&self, list: &StmtSeq) -> Node {
        match list.as_slice() {
            [only] => self.statement(only),
            all => Node::List(all.iter().map(|one| self.statement(one)).collect()),
        }
    }

    fn statement(&self, statement: &Stmt) -> Node {
        let mut node = self.command(&statement.command);
        if !statement.redirects.is_empty() {
            let redirects = statement.redirects.iter().map(|one| self.redirect(one)).collect();
            match &mut node {
                // A block of one command has that command's node, with redirections of its own.
                Node::Simple(simple) if !matches!(statement.command, Command::Compound(_)) => {
                    simple.redirects = redirects;
                }
                _ => node = Node::Redirected(Box::new(node), redirects),
            }
        }
        if statement.negated {
            node = Node::Not(Box::new(node));
        }
        if matches!(statement.terminator, Some(StmtTerminator::Background(_))) {
            node = Node::Background(Box::new(node));
        }
        node
    }

    fn command(&self, command: &Command) -> Node {
        match command {
            Command::Simple(simple) => self.simple(simple),
            Command::Builtin(builtin) => self.builtin(builtin),
            Command::Decl(clause) => self.declaration(clause),
            Command::Binary(binary) => self.binary(binary),
            Command::Compound(compound) => self.compound(compound),
            Command::Function(function) => {
                let name = function.header.entries.first().map(|entry| self.range(entry.word.span));
                let name = self.source.slice(name.unwrap_or_default()).into();
                Node::Function { name, body: Rc::new(self.statement(&function.body)) }
            }
            Command::AnonymousFunction(function) => self.statement(&function.body),
        }
    }

    /// Flattens the operators, which nest to the left as deep as the chain is long.
    fn binary(&self, mut binary: &ast::BinaryCommand) -> Node {
        let is_pipe = |op: BinaryOp| matches!(op, BinaryOp::Pipe | BinaryOp::PipeAll);
        let piped = is_pipe(binary.op);
        let mut links = Vec::new();
        loop {
            let link = if binary.op == BinaryOp::Or { Link::Or } else { Link::And };
            links.push((link, self.statement(&binary.right)));
            match &binary.left.command {
                Command::Binary(left)
                    if is_pipe(left.op) == piped
                        && !binary.left.negated
                        && binary.left.redirects.is_empty() =>
                {
                    binary = left;
                }
                _ => break,
            }
        }
        links.push((Link::And, self.statement(&binary.left)));
        links.reverse();
        if piped {
            Node::Pipeline(links.into_iter().map(|(_, node)| node).collect())
        } else {
            Node::Chain(links)
        }
    }

    fn simple(&self, simple: &ast::SimpleCommand) -> Node {
        let mut words = Vec::with_capacity(simple.args.len() + 1);
        if !self.range(simple.name.span).is_empty() {
            words.push(self.word(&simple.name));
        }
        for word in &simple.args {
            words.push(self.word(word));
        }
        Node::Simple(self.finish(words, &simple.assignments, simple.span))
    }

    fn finish(&self, words: Vec<Word>, set: &[ast::Assignment], span: Span) -> Simple {
        let assignments = set.iter().map(|one| self.assignment(one)).collect();
        let mut range = self.source.place(self.range(span));
        range.end = words.last().map_or(range.end, |last| last.range.end.max(range.start));
        Simple { assignments, words, range, ..Simple::default() }
    }

    fn builtin(&self, builtin: &BuiltinCommand) -> Node {
        let (name, first, rest, assignments, span) = match builtin {
            BuiltinCommand::Break(c) => ("break", &c.depth, &c.extra_args, &c.assignments, c.span),
            BuiltinCommand::Continue(c) => {
                ("continue", &c.depth, &c.extra_args, &c.assignments, c.span)
            }
            BuiltinCommand::Return(c) => ("return", &c.code, &c.extra_args, &c.assignments, c.span),
            BuiltinCommand::Exit(c) => ("exit", &c.code, &c.extra_args, &c.assignments, c.span),
        };
        let parts = [Part::Bare(name.into())].into();
        let mut words = vec![Word { parts, range: self.source.place(self.range(span)) }];
        words.append(&mut self.words(first.iter().chain(rest)));
        Node::Simple(self.finish(words, assignments, span))
    }

    fn declaration(&self, clause: &ast::DeclClause) -> Node {
        let mut simple = self.finish(Vec::new(), &clause.assignments, clause.span);
        simple.declares = true;
        simple.words.push(self.spanned(clause.variant_span));
        for operand in &clause.operands {
            match operand {
                DeclOperand::Flag(word) | DeclOperand::Dynamic(word) => {
                    simple.words.push(self.word(word));
                }
                DeclOperand::Name(name) => simple.words.push(self.spanned(name.span)),
                DeclOperand::Assignment(one) => simple.assignments.push(self.assignment(one)),
            }
        }
        Node::Simple(simple)
    }

    fn assignment(&self, assignment: &ast::Assignment) -> Assignment {
        let subscript = assignment.target.subscript.as_ref();
        let mut words = Vec::new();
        match &assignment.value {
            ast::AssignmentValue::Scalar(word) => words.push(self.word(word)),
            ast::AssignmentValue::Compound(array) => {
                for element in &array.elements {
                    let (ast::ArrayElem::Sequential(value)
                    | ast::ArrayElem::Keyed { value, .. }
                    | ast::ArrayElem::KeyedAppend { value, .. }) = element;
                    if let ast::ArrayElem::Keyed { key, .. }
                    | ast::ArrayElem::KeyedAppend { key, .. } = element
                    {
                        words.push(self.arithmetic(key.span()));
                    }
                    words.push(self.word(&value.word));
                }
            }
        }
        Assignment {
            name: assignment.target.name.as_str().into(),
            subscript: subscript.map(|subscript| self.arithmetic(subscript.span())),
            appends: assignment.append,
            is_array: matches!(assignment.value, ast::AssignmentValue::Compound(_)),
            words,
        }
    }

    fn compound(&self, compound: &CompoundCommand) -> Node {
        match compound {
            CompoundCommand::If(command) => self.conditional(command),
            CompoundCommand::Case(command) => self.case(command),
            CompoundCommand::For(command) => {
                let name = command.targets.first().and_then(|target| target.name.as_ref());
                let name = name.map_or("", ast::Name::as_str);
                self.each(name, command.words.as_deref(), &command.body)
            }
            CompoundCommand::ArithmeticFor(command) => {
                let head = command.left_paren_span.merge(command.right_paren_span);
                self.repeat(Node::Test(self.arithmetic(head)), &command.body)
            }
            CompoundCommand::While(command) => {
                self.repeat(self.list(&command.condition), &command.body)
            }
            CompoundCommand::Until(command) => {
                self.repeat(Node::Not(Box::new(self.list(&command.condition))), &command.body)
            }
            CompoundCommand::Subshell(body) => Node::Subshell(Box::new(self.list(body))),
            CompoundCommand::BraceGroup(body) => self.list(body),
            CompoundCommand::Arithmetic(command) => Node::Test(self.arithmetic(command.span)),
            CompoundCommand::Conditional(command) => self.condition(command.span),
            CompoundCommand::Time(command) => match &command.command {
                Some(timed) => self.statement(timed),
                None => Node::List(Vec::new()),
            },
            CompoundCommand::Coproc(command) => {
                Node::Background(Box::new(self.statement(&command.body)))
            }
            // `select` is masked as `for`, and the others belong to zsh.
            CompoundCommand::Select(_)
            | CompoundCommand::Repeat(_)
            | CompoundCommand::Foreach(_)
            | CompoundCommand::Always(_) => {
                Node::Unreadable(self.source.place(0..self.source.text.len()), None)
            }
        }
    }

    fn conditional(&self, command: &ast::IfCommand) -> Node {
        let others = command.elif_branches.iter().map(|(test, body)| (Some(test), body));
        let branches = std::iter::once((Some(&command.condition), &command.then_branch))
            .chain(others)
            .chain(command.else_branch.iter().map(|body| (None, body)))
            .map(|(test, body)| Branch {
                test: test.map(|test| self.list(test)),
                body: self.list(body),
                goes_on: false,
            });
        Node::Branches(branches.collect())
    }

    fn condition(&self, span: Span) -> Node {
        let (range, operands) = (self.range(span), &self.outline.operands);
        let first = operands.partition_point(|operand| operand.start < range.start);
        let inside = operands.iter().skip(first).take_while(|operand| operand.end <= range.end);
        let words = inside.map(|operand| self.source.word(operand.clone(), Quoting::None));
        let parts = words.flat_map(|word| word.parts).collect();
        Node::Test(Word { parts, range: self.source.place(range) })
    }

    fn case(&self, command: &ast::CaseCommand) -> Node {
        let mut branches = Vec::new();
        for item in &command.cases {
            let patterns = item.patterns.iter().map(|pattern| pattern.span).reduce(Span::merge);
            let patterns = self.spanned(patterns.unwrap_or_default());
            let test = (patterns.bare() != Some("*")).then_some(Node::Test(patterns));
            let goes_on = item.terminator != ast::CaseTerminator::Break;
            branches.push(Branch { test, body: self.list(&item.body), goes_on });
        }
        Node::List(vec![Node::Test(self.word(&command.word)), Node::Branches(branches)])
    }

    fn each(&self, name: &str, words: Option<&[ast::Word]>, body: &StmtSeq) -> Node {
        let words = words.map(|words| self.words(words));
        Node::For { name: name.into(), words, body: Box::new(self.list(body)) }
    }

    fn repeat(&self, test: Node, body: &StmtSeq) -> Node {
        Node::While { test: Box::new(test), body: Box::new(self.list(body)) }
    }

    /// In arithmetic, single quotes do not keep a substitution from running.
    fn arithmetic(&self, span: Span) -> Word {
        self.source.word(self.range(span), Quoting::Heredoc)
    }

    fn redirect(&self, redirect: &ast::Redirect) -> Redirect {
        let span = match &redirect.target {
            RedirectTarget::Word(word) => word.span,
            RedirectTarget::Heredoc(heredoc) => heredoc.body.span,
        };
        let (kind, standard) = match redirect.kind {
            RedirectKind::HereDoc | RedirectKind::HereDocStrip | RedirectKind::HereString => {
                (Redirection::Text, 0)
            }
            RedirectKind::Input => (Redirection::Read, 0),
            RedirectKind::ReadWrite => (Redirection::Update, 0),
            RedirectKind::DupInput => (Redirection::Duplicate, 0),
            RedirectKind::DupOutput => (Redirection::Duplicate, 1),
            RedirectKind::Append => (Redirection::Append, 1),
            RedirectKind::Output | RedirectKind::Clobber | RedirectKind::OutputBoth => {
                (Redirection::Write, 1)
            }
        };
        let (whole, word) = (self.range(redirect.span), self.range(span));
        // The parser gives no place for the second descriptor of `1>&2`.
        let second = self.source.slice(whole.clone()).rsplit_once('&').map(|(_, after)| after);
        let second = second.filter(|it| word.is_empty() && !it.starts_with('>'));
        let word = second.map_or(word, |second| whole.end - second.len()..whole.end);
        let heredoc = self.outline.heredoc_at(word.start);
        self.source.redirect(kind, redirect.fd.unwrap_or(standard), whole.start, word, heredoc)
    }

    fn spanned(&self, span: Span) -> Word {
        self.source.word(self.range(span), Quoting::None)
    }

    fn word(&self, word: &ast::Word) -> Word {
        let seen = self
            .outline
            .text(self.source.text)
            .get(word.span.start.offset()..word.span.end.offset());
        if seen.is_none_or(|seen| seen.bytes().any(ends_word)) {
            self.is_misread.set(true);
        }
        self.spanned(word.span)
    }

    fn words<'w>(&self, words: impl IntoIterator<Item = &'w ast::Word>) -> Vec<Word> {
        words.into_iter().map(|word| self.word(word)).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use proptest::{
        collection::vec,
        prelude::*,
        sample::select,
        test_runner::{Config, RngSeed},
    };

    use super::{super::words::Notes, *};

    /// Whether `text` is plain code. Either way, both readers must give the same.
    fn compare(text: &str) -> bool {
        let is_plain = Cell::new(false);
        let [quick, full] = [true, false].map(|is_quick| {
            let notes = Notes::default();
            let source = Fragment { text, offset: 3, pinned: None, depth: 0, notes: &notes };
            let tree = parse_with(&source, |source, outline| {
                is_quick.then(|| plain::read(source, outline))?.inspect(|_| is_plain.set(true))
            });
            format!("{tree:?} {:?}", notes.words)
        });
        assert_eq!(quick, full, "{text:?}");
        is_plain.get()
    }

    #[test]
    fn most_cases_are_plain_and_read_as_the_grammar_reads_them() {
        let cases = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/reported.jsonl");
        let cases = fs::read_to_string(std::env::var("TOOLPF_COMMANDS").unwrap_or(cases.into()));
        let command = |line: &str| {
            let case: serde_json::Value = serde_json::from_str(line).unwrap();
            Some(case["command"].as_str().or(case["tool_input"]["command"].as_str())?.to_owned())
        };
        let plain: Vec<_> =
            cases.unwrap().lines().filter_map(command).map(|it| compare(&it)).collect();
        assert!(2 * plain.iter().filter(|it| **it).count() > plain.len());
    }

    const PIECES: &str = "a¦b¦ ¦ ¦ ¦ ¦ x¦ -f¦\t¦\n¦\r\n¦\\\n¦;¦ && ¦||¦ | ¦&¦|¦>¦>>¦<¦ 2>¦ >¦>&¦ 2>&1¦<<<¦\
        1¦0¦-¦=¦+¦~¦!¦*¦?¦@¦%¦^¦:¦,¦.¦/¦#¦é¦[¦]¦{¦}¦(¦)¦$x¦$(c)¦'q r'¦\"$y\"¦\\;¦<(d)¦\
         <<E\nt\nE\n¦ <<-'E' ¦\nE\n¦if¦in¦do¦time¦exit¦export¦alias¦shopt¦let¦eval¦repeat¦foreach¦end¦\
        always¦noglob¦nameref";

    proptest! {
        #![proptest_config(Config {
            cases: if std::env::var_os("TOOLPF_THOROUGH").is_some() { 200_000 } else { 5_000 },
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Config::default()
        })]

        #[test]
        fn any_plain_code_is_read_as_the_grammar_reads_it(
            pieces in vec(select(PIECES.split('¦').collect::<Vec<_>>()), 1..9),
        ) {
            compare(&pieces.concat());
        }
    }
}
