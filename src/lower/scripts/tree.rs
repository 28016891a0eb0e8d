//! Code to token trees. Comments vanish, and Python's indents and Ruby's `end`s become groups.

use std::ops::Range;

use logos::{Lexer, Logos};

use crate::{
    catalog::Language::{self, JavaScript, Perl, Python, Ruby},
    limits::NESTING,
};

#[derive(Debug)]
pub(super) struct Tree<'a> {
    pub node: Node<'a>,
    pub range: Range<usize>,
}

#[derive(Debug)]
pub(super) enum Node<'a> {
    /// With its sigil, if it has one.
    Name(&'a str),
    Number(&'a str),
    /// An operator, or `;` for whatever ends a statement.
    Mark(&'a str),
    Literal(String),
    Group(Bracket, Vec<Tree<'a>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Bracket {
    Round,
    Square,
    Curly,
    /// An indented block, or one that `end` closes.
    Block,
    /// A string with code in it: its pieces, to be joined.
    Template,
    /// A template that a shell runs, as between backticks in Perl and Ruby.
    Command,
}

impl<'a> Tree<'a> {
    /// The text of a name or mark; empty for anything else.
    pub fn word(&self) -> &'a str {
        match self.node {
            Node::Name(word) | Node::Mark(word) => word,
            _ => "",
        }
    }

    pub fn name(&self) -> Option<&'a str> {
        if let Node::Name(name) = self.node { Some(name) } else { None }
    }

    pub fn group(&self, bracket: Bracket) -> Option<&[Self]> {
        match &self.node {
            Node::Group(found, trees) if *found == bracket => Some(trees),
            _ => None,
        }
    }

    pub fn body(&self) -> Option<&[Self]> {
        self.group(Bracket::Curly).or(self.group(Bracket::Block))
    }
}

#[derive(Logos, Clone, Copy, PartialEq, Eq)]
#[logos(skip r"[ \t\r\x0c\u{feff}]+|\\\r?\n")]
pub(super) enum Token {
    #[regex(r"[$@]?[A-Za-z_\u{80}-\u{fefe}][A-Za-z0-9_\u{80}-\u{fefe}]*|\$")]
    Name,
    #[regex(r"[0-9][0-9A-Za-z_]*")]
    Number,
    #[regex(r#"['"`]"#)]
    Quote,
    #[regex(r"[(\[{]")]
    Open,
    #[regex(r"[)\]}]")]
    Close,
    #[token("\n")]
    Newline,
    #[regex(r"[-+*/%.,;:=<>!?&|^~#@\\]|[-+.:<>]=|[=!]==?|=[>~]|->|::|\?[.?]|&[&.]|\|\||<<|\.\.\.")]
    Mark,
}

/// A group that has not closed yet.
struct Open<'a> {
    bracket: Bracket,
    start: usize,
    indent: usize,
    outer: Vec<Tree<'a>>,
}

pub(super) struct Reader<'a> {
    pub language: Language,
    pub lexer: Lexer<'a, Token>,
    /// The members so far of the innermost open group.
    pub trees: Vec<Tree<'a>>,
    /// Where code resumes after the heredocs of this line.
    pub resume: Option<usize>,
    /// Where a string starts that never ends, so that what follows it is unread.
    pub unended: Option<usize>,
    open: Vec<Open<'a>>,
    depth: usize,
    /// This line is the head of a Ruby block.
    heads_block: bool,
}

impl<'a> Reader<'a> {
    pub fn new(language: Language, code: &'a str) -> Self {
        Self {
            language,
            lexer: Token::lexer(code),
            trees: Vec::new(),
            resume: None,
            unended: None,
            open: Vec::new(),
            depth: 0,
            heads_block: false,
        }
    }

    /// The trees of the code that a string holds at `range`.
    pub fn embedded(&self, range: Range<usize>) -> Result<Tree<'a>, String> {
        let code = self.lexer.source().get(..range.end).unwrap_or_default();
        // Each level scans all that is inside it, so too many are refused at the first.
        let mut depths = code.bytes().skip(range.start).scan(0_usize, |depth, byte| {
            *depth = (*depth + usize::from(byte == b'{')).saturating_sub(usize::from(byte == b'}'));
            Some(*depth)
        });
        if depths.any(|depth| depth > NESTING) {
            return Err(too_deep());
        }
        let mut reader = Self::new(self.language, code);
        reader.depth = self.deeper()?;
        reader.jump(range.start);
        Ok(Tree { node: Node::Group(Bracket::Round, reader.read()?), range })
    }

    /// The trees of all the lines that are not nested too deep, and the failure if any is.
    pub fn read_all(&mut self) -> (Vec<Tree<'a>>, Option<String>) {
        let mut failure = None;
        loop {
            match self.read() {
                Ok(trees) => return (trees, failure),
                Err(cause) => failure = Some(cause),
            }
            if let Some(outermost) = self.open.drain(..).next() {
                self.trees = outermost.outer;
            }
            self.push(Node::Mark(";"));
            let rest = self.lexer.remainder();
            self.lexer.bump(rest.find('\n').unwrap_or(rest.len()));
        }
    }

    fn read(&mut self) -> Result<Vec<Tree<'a>>, String> {
        while let Some(token) = self.lexer.next() {
            let spelt = self.lexer.slice();
            let Ok(token) = token else { continue };
            if self.comment(spelt) || self.quoted(token)? {
                continue;
            }
            match token {
                Token::Name => self.name()?,
                Token::Number => self.push(Node::Number(spelt)),
                Token::Open => self.begin(bracket(spelt), 0)?,
                Token::Close => self.end(bracket(spelt)),
                Token::Newline => self.newline()?,
                Token::Mark if spelt == ";" && self.heads_block => self.begin_block()?,
                Token::Mark | Token::Quote => self.push(Node::Mark(spelt)),
            }
        }
        while self.close().is_some() {}
        Ok(std::mem::take(&mut self.trees))
    }

    pub fn push(&mut self, node: Node<'a>) {
        self.trees.push(Tree { node, range: self.lexer.span() });
    }

    /// Goes on from the byte `to`, if that lies ahead.
    pub fn jump(&mut self, to: usize) {
        let rest = self.lexer.remainder();
        self.lexer.bump(rest.ceil_char_boundary(to.saturating_sub(self.lexer.span().end)));
    }

    pub fn previous_word(&self) -> &'a str {
        self.trees.last().map_or(";", Tree::word)
    }

    fn comment(&mut self, spelt: &str) -> bool {
        let rest = self.lexer.remainder();
        let through = |end: &str| rest.find(end).map_or(rest.len(), |at| at + end.len());
        let line = || rest.find('\n').unwrap_or(rest.len());
        let before = self.lexer.source().get(..self.lexer.span().start).unwrap_or_default();
        let starts_line = before.is_empty() || before.ends_with('\n');
        let length = match (self.language, spelt) {
            (JavaScript, "/") if rest.starts_with('/') => {
                let end = rest.find(['\n', '\u{2028}', '\u{2029}']).unwrap_or(rest.len());
                let is_line_feed = rest.as_bytes().get(end) == Some(&b'\n');
                rest.ceil_char_boundary(end + usize::from(!is_line_feed))
            }
            (JavaScript, "/") if rest.starts_with('*') => through("*/"),
            (JavaScript, "#") if rest.starts_with('!') => line(),
            (Python | Perl | Ruby, "#") => line(),
            (Ruby, "=") if starts_line && rest.starts_with("begin") => through("\n=end"),
            (Perl, "=") if starts_line && rest.starts_with(char::is_alphabetic) => {
                through("\n=cut")
            }
            (Perl | Ruby, "__END__" | "__DATA__") if starts_line => rest.len(),
            _ => return false,
        };
        self.lexer.bump(length);
        true
    }

    fn name(&mut self) -> Result<(), String> {
        let rest = self.lexer.remainder();
        let is_special = self.lexer.slice() == "$" && rest.starts_with(['#', '\'', '"', '`', '/']);
        let is_predicate = rest.starts_with(['?', '!']) && !rest.starts_with("!=");
        if is_special && matches!(self.language, Perl | Ruby)
            || is_predicate && self.language == Ruby
        {
            self.lexer.bump(1);
        }
        let name = self.lexer.slice();
        let is_label = rest.starts_with(':') || matches!(self.previous_word(), "." | "&." | ":");
        if self.language == Ruby && !is_label {
            let leads = self.trees.last().is_none_or(|last| matches!(last.node, Node::Mark(_)));
            match name {
                "do" | "begin" => return self.begin_block(),
                "then" if self.heads_block => return self.begin_block(),
                "end" => {
                    self.end(Bracket::Block);
                    return Ok(());
                }
                "def" | "class" | "module" | "case" => self.heads_block = true,
                "if" | "unless" | "while" | "until" | "for" if leads => self.heads_block = true,
                _ => {}
            }
        }
        self.push(Node::Name(name));
        Ok(())
    }

    fn newline(&mut self) -> Result<(), String> {
        if let Some(resume) = self.resume.take() {
            self.jump(resume);
        }
        let rest = self.lexer.remainder();
        let next = rest.trim_start_matches([' ', '\t', '\r']);
        let innermost = self.open.last().map_or(Bracket::Block, |open| open.bracket);
        if self.language == Python {
            let is_blank = next.starts_with(['\n', '#']);
            if innermost == Bracket::Block && !is_blank {
                self.indent(rest.len() - next.len())?;
            }
            return Ok(());
        }
        let continues = self.language == Perl
            || matches!(innermost, Bracket::Round | Bracket::Square)
            || matches!(
                self.previous_word(),
                "," | "=" | "+" | "." | "=>" | "||" | "&&" | "?" | ":"
            )
            || next.starts_with(['.', '?', ':', '+']);
        if self.heads_block && !continues {
            self.begin_block()?;
        } else if !continues {
            self.push(Node::Mark(";"));
        }
        Ok(())
    }

    fn indent(&mut self, indent: usize) -> Result<(), String> {
        if self.previous_word() == ":" && indent > self.open.last().map_or(0, |open| open.indent) {
            return self.begin(Bracket::Block, indent);
        }
        while self.open.last().is_some_and(|open| open.indent > indent) {
            self.close();
        }
        self.push(Node::Mark(";"));
        Ok(())
    }

    fn begin_block(&mut self) -> Result<(), String> {
        self.heads_block = false;
        self.begin(Bracket::Block, 0)
    }

    fn begin(&mut self, bracket: Bracket, indent: usize) -> Result<(), String> {
        self.deeper()?;
        let outer = std::mem::take(&mut self.trees);
        self.open.push(Open { bracket, start: self.lexer.span().start, indent, outer });
        Ok(())
    }

    fn deeper(&self) -> Result<usize, String> {
        let depth = self.depth + self.open.len() + 1;
        if depth > NESTING { Err(too_deep()) } else { Ok(depth) }
    }

    /// Closes the nearest group of this kind, and any that were left open inside it.
    fn end(&mut self, bracket: Bracket) {
        if self.open.iter().any(|open| open.bracket == bracket) {
            while self.close().is_some_and(|closed| closed != bracket) {}
        }
    }

    fn close(&mut self) -> Option<Bracket> {
        let Open { bracket, start, outer, .. } = self.open.pop()?;
        let node = Node::Group(bracket, std::mem::replace(&mut self.trees, outer));
        self.trees.push(Tree { node, range: start..self.lexer.span().end });
        Some(bracket)
    }
}

pub(super) fn too_deep() -> String {
    format!("a script is nested past the limit of {NESTING} levels")
}

fn bracket(spelt: &str) -> Bracket {
    match spelt {
        "(" | ")" => Bracket::Round,
        "[" | "]" => Bracket::Square,
        _ => Bracket::Curly,
    }
}
