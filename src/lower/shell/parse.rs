//! Shell code to our tree. This is the only module that knows shuck-parser, which reads the
//! grammar of an [`Outline`]; the words are then read from the code itself.

use std::{ops::Range, rc::Rc};

use shuck_ast::{
    self as ast, BinaryOp, BuiltinCommand, Command, CompoundCommand, DeclOperand, RedirectKind,
    RedirectTarget, Span, Stmt, StmtSeq, StmtTerminator,
};
use shuck_parser::parser::{ParseStatus, Parser};

use super::{
    scan::{Heredoc, Scanner},
    tree::{Assignment, Branch, Link, Node, Part, Redirect, Redirection, Simple, Word},
    words::{Quoting, Source},
};
use crate::lower::Limit;

type Parsed<T> = Result<T, Limit>;

/// The commands of `source`, with a [`Node::Unreadable`] if they may not be all.
pub fn parse(source: &Source<'_>) -> Parsed<Node> {
    let outline = Scanner::new(source.text, source.depth).outline()?;
    if let Some(reason) = outline.reason {
        source.reason.get_or_init(|| source.slice(reason).trim().to_owned());
    }
    let masked = String::from_utf8_lossy(&outline.masked);
    let grammar = if masked.is_empty() { source.text } else { &masked };
    let parsed = Parser::with_fuel(grammar, usize::MAX).parse();
    let source = Source { depth: source.depth + outline.depth, ..source.clone() };
    let node =
        Converter { source: &source, heredocs: &outline.heredocs }.list(&parsed.file.body)?;
    if parsed.status == ParseStatus::Clean && !outline.is_cut_short {
        return Ok(node);
    }
    // The parser has bounds of its own, on its stack and on chains inside one another.
    let reports = |word: &str| parsed.diagnostics.iter().any(|found| found.message.contains(word));
    if reports("too deep") || reports("stack") {
        return Err(Limit::Nesting);
    }
    if reports("chain") {
        return Err(Limit::Chain);
    }
    Ok(Node::List(vec![node, Node::Unreadable(source.place(0..source.text.len()))]))
}

struct Converter<'a> {
    source: &'a Source<'a>,
    heredocs: &'a [Heredoc],
}

fn range(span: Span) -> Range<usize> {
    span.start.offset()..span.end.offset()
}

impl Converter<'_> {
    fn list(&self, list: &StmtSeq) -> Parsed<Node> {
        match list.as_slice() {
            [only] => self.statement(only),
            all => all.iter().map(|one| self.statement(one)).collect::<Parsed<_>>().map(Node::List),
        }
    }

    fn statement(&self, statement: &Stmt) -> Parsed<Node> {
        let mut node = self.command(&statement.command)?;
        if !statement.redirects.is_empty() {
            let redirects = statement.redirects.iter().map(|redirect| self.redirect(redirect));
            let redirects = redirects.collect::<Parsed<_>>()?;
            match &mut node {
                Node::Simple(simple) => simple.redirects = redirects,
                _ => node = Node::Redirected(Box::new(node), redirects),
            }
        }
        if statement.negated {
            node = Node::Not(Box::new(node));
        }
        if matches!(statement.terminator, Some(StmtTerminator::Background(_))) {
            node = Node::Background(Box::new(node));
        }
        Ok(node)
    }

    fn command(&self, command: &Command) -> Parsed<Node> {
        match command {
            Command::Simple(simple) => self.simple(simple),
            Command::Builtin(builtin) => self.builtin(builtin),
            Command::Decl(clause) => self.declaration(clause),
            Command::Binary(binary) => self.binary(binary),
            Command::Compound(compound) => self.compound(compound),
            Command::Function(function) => {
                let name = function.header.entries.first().map(|entry| range(entry.word.span));
                let name = self.source.slice(name.unwrap_or_default()).into();
                Ok(Node::Function { name, body: Rc::new(self.statement(&function.body)?) })
            }
            Command::AnonymousFunction(function) => self.statement(&function.body),
        }
    }

    /// Flattens the operators, which nest to the left as deep as the chain is long.
    fn binary(&self, mut binary: &ast::BinaryCommand) -> Parsed<Node> {
        let is_pipe = |op: BinaryOp| matches!(op, BinaryOp::Pipe | BinaryOp::PipeAll);
        let piped = is_pipe(binary.op);
        let mut links = Vec::new();
        loop {
            let link = if binary.op == BinaryOp::Or { Link::Or } else { Link::And };
            links.push((link, self.statement(&binary.right)?));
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
        links.push((Link::And, self.statement(&binary.left)?));
        links.reverse();
        Ok(if piped {
            Node::Pipeline(links.into_iter().map(|(_, node)| node).collect())
        } else {
            Node::Chain(links)
        })
    }

    fn simple(&self, simple: &ast::SimpleCommand) -> Parsed<Node> {
        let name = range(simple.name.span);
        if self.source.slice(name.clone()).starts_with("((") {
            return Ok(Node::Subshell(Box::new(self.source.nested_subshells(name)?)));
        }
        let mut words = Vec::with_capacity(simple.args.len() + 1);
        if !name.is_empty() {
            words.push(self.word(&simple.name)?);
        }
        for word in &simple.args {
            words.push(self.word(word)?);
        }
        self.finish(words, &simple.assignments, simple.span).map(Node::Simple)
    }

    fn finish(&self, words: Vec<Word>, set: &[ast::Assignment], span: Span) -> Parsed<Simple> {
        let assignments = set.iter().map(|one| self.assignment(one)).collect::<Parsed<_>>()?;
        let mut range = self.source.place(range(span));
        range.end = words.last().map_or(range.end, |last| last.range.end.max(range.start));
        Ok(Simple { assignments, words, range, ..Simple::default() })
    }

    fn builtin(&self, builtin: &BuiltinCommand) -> Parsed<Node> {
        let (name, first, rest, assignments, span) = match builtin {
            BuiltinCommand::Break(c) => ("break", &c.depth, &c.extra_args, &c.assignments, c.span),
            BuiltinCommand::Continue(c) => {
                ("continue", &c.depth, &c.extra_args, &c.assignments, c.span)
            }
            BuiltinCommand::Return(c) => ("return", &c.code, &c.extra_args, &c.assignments, c.span),
            BuiltinCommand::Exit(c) => ("exit", &c.code, &c.extra_args, &c.assignments, c.span),
        };
        let parts = [Part::Bare(name.into())].into();
        let mut words = vec![Word { parts, range: self.source.place(range(span)) }];
        words.append(&mut self.words(first.iter().chain(rest))?);
        self.finish(words, assignments, span).map(Node::Simple)
    }

    fn declaration(&self, clause: &ast::DeclClause) -> Parsed<Node> {
        let mut simple = self.finish(Vec::new(), &clause.assignments, clause.span)?;
        simple.declares = true;
        simple.words.push(self.spanned(clause.variant_span)?);
        for operand in &clause.operands {
            match operand {
                DeclOperand::Flag(word) | DeclOperand::Dynamic(word) => {
                    simple.words.push(self.word(word)?);
                }
                DeclOperand::Name(name) => simple.words.push(self.spanned(name.span)?),
                DeclOperand::Assignment(one) => simple.assignments.push(self.assignment(one)?),
            }
        }
        Ok(Node::Simple(simple))
    }

    fn assignment(&self, assignment: &ast::Assignment) -> Parsed<Assignment> {
        let subscript = assignment.target.subscript.as_ref();
        let mut words = Vec::new();
        match &assignment.value {
            ast::AssignmentValue::Scalar(word) => words.push(self.word(word)?),
            ast::AssignmentValue::Compound(array) => {
                for element in &array.elements {
                    let (ast::ArrayElem::Sequential(value)
                    | ast::ArrayElem::Keyed { value, .. }
                    | ast::ArrayElem::KeyedAppend { value, .. }) = element;
                    if let ast::ArrayElem::Keyed { key, .. }
                    | ast::ArrayElem::KeyedAppend { key, .. } = element
                    {
                        words.push(self.spanned(key.span())?);
                    }
                    words.push(self.word(&value.word)?);
                }
            }
        }
        Ok(Assignment {
            name: assignment.target.name.as_str().into(),
            subscript: subscript.map(|subscript| self.spanned(subscript.span())).transpose()?,
            appends: assignment.append,
            is_array: matches!(assignment.value, ast::AssignmentValue::Compound(_)),
            words,
        })
    }

    fn compound(&self, compound: &CompoundCommand) -> Parsed<Node> {
        match compound {
            CompoundCommand::If(command) => self.conditional(command),
            CompoundCommand::Case(command) => self.case(command),
            CompoundCommand::For(command) => {
                let name = command.targets.first().and_then(|target| target.name.as_ref());
                let name = name.map_or("", ast::Name::as_str);
                self.each(name, command.words.as_deref(), &command.body)
            }
            CompoundCommand::Select(command) => {
                self.each(command.variable.as_str(), Some(&command.words), &command.body)
            }
            CompoundCommand::ArithmeticFor(command) => {
                let head = command.left_paren_span.merge(command.right_paren_span);
                self.repeat(self.arithmetic(head)?, &command.body)
            }
            CompoundCommand::While(command) => {
                self.repeat(self.list(&command.condition)?, &command.body)
            }
            CompoundCommand::Until(command) => {
                self.repeat(Node::Not(Box::new(self.list(&command.condition)?)), &command.body)
            }
            CompoundCommand::Subshell(body) => Ok(Node::Subshell(Box::new(self.list(body)?))),
            CompoundCommand::BraceGroup(body) => self.list(body),
            CompoundCommand::Arithmetic(command) => self.arithmetic(command.span),
            CompoundCommand::Conditional(command) => self.spanned(command.span).map(Node::Test),
            CompoundCommand::Time(command) => match &command.command {
                Some(timed) => self.statement(timed),
                None => Ok(Node::List(Vec::new())),
            },
            CompoundCommand::Coproc(command) => {
                Ok(Node::Background(Box::new(self.statement(&command.body)?)))
            }
            // These belong to zsh.
            CompoundCommand::Repeat(_)
            | CompoundCommand::Foreach(_)
            | CompoundCommand::Always(_) => {
                Ok(Node::Unreadable(self.source.place(0..self.source.text.len())))
            }
        }
    }

    fn conditional(&self, command: &ast::IfCommand) -> Parsed<Node> {
        let others = command.elif_branches.iter().map(|(test, body)| (Some(test), body));
        std::iter::once((Some(&command.condition), &command.then_branch))
            .chain(others)
            .chain(command.else_branch.iter().map(|body| (None, body)))
            .map(|(test, body)| {
                let test = test.map(|test| self.list(test)).transpose()?;
                Ok(Branch { test, body: self.list(body)? })
            })
            .collect::<Parsed<_>>()
            .map(Node::Branches)
    }

    fn case(&self, command: &ast::CaseCommand) -> Parsed<Node> {
        let mut branches = Vec::new();
        for item in &command.cases {
            let patterns = item.patterns.iter().map(|pattern| pattern.span).reduce(Span::merge);
            let patterns = self.spanned(patterns.unwrap_or_default())?;
            let test = (patterns.bare() != Some("*")).then_some(Node::Test(patterns));
            branches.push(Branch { test, body: self.list(&item.body)? });
        }
        Ok(Node::List(vec![Node::Test(self.word(&command.word)?), Node::Branches(branches)]))
    }

    fn each(&self, name: &str, words: Option<&[ast::Word]>, body: &StmtSeq) -> Parsed<Node> {
        let words = words.map(|words| self.words(words)).transpose()?;
        Ok(Node::For { name: name.into(), words, body: Box::new(self.list(body)?) })
    }

    fn repeat(&self, test: Node, body: &StmtSeq) -> Parsed<Node> {
        Ok(Node::While { test: Box::new(test), body: Box::new(self.list(body)?) })
    }

    fn arithmetic(&self, span: Span) -> Parsed<Node> {
        self.source.word(range(span), Quoting::Heredoc).map(Node::Test)
    }

    fn redirect(&self, redirect: &ast::Redirect) -> Parsed<Redirect> {
        let span = match &redirect.target {
            RedirectTarget::Word(word) => word.span,
            RedirectTarget::Heredoc(heredoc) => heredoc.body.span,
        };
        let heredoc = self.heredocs.binary_search_by_key(&span.start.offset(), |found| found.at);
        let heredoc = heredoc.ok().and_then(|index| self.heredocs.get(index));
        let (kind, standard) = match redirect.kind {
            _ if heredoc.is_some() => (Redirection::Text, 0),
            RedirectKind::HereDoc | RedirectKind::HereDocStrip | RedirectKind::HereString => {
                (Redirection::Text, 0)
            }
            RedirectKind::Input => (Redirection::Read, 0),
            RedirectKind::DupInput => (Redirection::Duplicate, -1),
            RedirectKind::DupOutput => (Redirection::Duplicate, 1),
            RedirectKind::Append | RedirectKind::ReadWrite => (Redirection::Append, 1),
            RedirectKind::Output | RedirectKind::Clobber | RedirectKind::OutputBoth => {
                (Redirection::Write, 1)
            }
        };
        let mut word = match heredoc {
            Some(heredoc) => self.source.heredoc(heredoc)?,
            None => self.spanned(span)?,
        };
        if redirect.kind == RedirectKind::HereString {
            word.parts.push(Part::Quoted("\n".into()));
        }
        Ok(Redirect { kind, is_standard: redirect.fd.is_none_or(|fd| fd == standard), word })
    }

    fn spanned(&self, span: Span) -> Parsed<Word> {
        self.source.word(range(span), Quoting::None)
    }

    fn word(&self, word: &ast::Word) -> Parsed<Word> {
        self.spanned(word.span)
    }

    fn words<'w>(&self, words: impl IntoIterator<Item = &'w ast::Word>) -> Parsed<Vec<Word>> {
        words.into_iter().map(|word| self.word(word)).collect()
    }
}
