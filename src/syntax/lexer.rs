//! Policy text to tokens. Nothing fails here: what is not a token becomes a [`Flaw`].

use logos::Logos;

use super::ast::{ClauseName, Field, Keyed, Property, Quoting};
use crate::{
    action::Kind,
    diagnostic::Span,
    session::{Change, Trigger},
    verdict::Verdict,
};

/// A token and its place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lexeme(pub Token, pub Span);

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\f]+")]
pub(crate) enum Token {
    #[token("pass", |_| Verdict::Pass)]
    #[token("warn", |_| Verdict::Warn)]
    #[token("ask", |_| Verdict::Ask)]
    #[token("block", |_| Verdict::Block)]
    Verdict(Verdict),
    #[token("match")]
    Match,
    #[token("table")]
    Table,
    #[token("include")]
    Include,
    #[token("anchor")]
    Anchor,
    #[token("require")]
    Require,
    #[token("describe")]
    Describe,
    #[token("test")]
    Test,
    #[token("trust")]
    Trust,
    #[token("except")]
    Except,
    #[token("to")]
    To,
    #[token("version")]
    Version,

    #[token("quick", |_| Modifier::Quick)]
    #[token("log", |_| Modifier::Log)]
    #[token("grant", |_| Modifier::Grant)]
    Modifier(Modifier),
    #[token("all")]
    All,
    #[token("exec", |_| Kind::Exec)]
    #[token("read", |_| Kind::Read)]
    #[token("write", |_| Kind::Write)]
    #[token("delete", |_| Kind::Delete)]
    #[token("fetch", |_| Kind::Fetch)]
    #[token("sql", |_| Kind::Sql)]
    #[token("eval", |_| Kind::Eval)]
    #[token("opaque", |_| Kind::Opaque)]
    #[token("use", |_| Kind::Use)]
    Kind(Kind),

    #[token("not")]
    Not,
    #[token("tool", |_| Field::Tool)]
    #[token("harness", |_| Field::Harness)]
    #[token("agent", |_| Field::Agent)]
    #[token("mode", |_| Field::Mode)]
    #[token("cwd", |_| Field::Cwd)]
    #[token("by", |_| Field::By)]
    #[token("via", |_| Field::Via)]
    #[token("from", |_| Field::From)]
    #[token("arg", |_| Field::Arg)]
    #[token("path", |_| Field::Path)]
    #[token("url", |_| Field::Url)]
    #[token("content", |_| Field::Content)]
    #[token("removes", |_| Field::Removes)]
    #[token("method", |_| Field::Method)]
    #[token("variable", |_| Field::Variable)]
    #[token("exactly", |_| Field::Exactly)]
    Field(Field),
    #[token("flag", |_| Keyed::Flag)]
    #[token("env", |_| Keyed::Env)]
    #[token("input", |_| Keyed::Input)]
    #[token("fact", |_| Keyed::Fact)]
    Keyed(Keyed),
    #[token("recursive", |_| Property::Recursive)]
    #[token("unresolved", |_| Property::Unresolved)]
    #[token("remote", |_| Property::Remote)]
    #[token("scripted", |_| Property::Scripted)]
    #[token("attributed", |_| Property::Attributed)]
    #[token("recoverable", |_| Property::Recoverable)]
    #[token("unrecoverable", |_| Property::Unrecoverable)]
    #[token("replaces", |_| Property::Replaces)]
    #[token("appends", |_| Property::Appends)]
    #[token("redirected", |_| Property::Redirected)]
    #[token("shown", |_| Property::Shown)]
    #[token("captured", |_| Property::Captured)]
    #[token("unfiltered", |_| Property::Unfiltered)]
    #[token("harmless", |_| Property::Harmless)]
    Property(Property),
    #[token("tagged")]
    Tagged,
    #[token("seen")]
    Seen,

    #[token("label")]
    Label,
    #[token("tag")]
    Tag,
    #[token("because", |_| ClauseName::Because)]
    #[token("instead", |_| ClauseName::Instead)]
    #[token("try", |_| ClauseName::Try)]
    #[token("incident", |_| ClauseName::Incident)]
    #[token("intent", |_| ClauseName::Intent)]
    #[token("gap", |_| ClauseName::Gap)]
    #[token("owner", |_| ClauseName::Owner)]
    #[token("until", |_| ClauseName::Until)]
    TextClause(ClauseName),
    #[token("catches", |_| ClauseName::Catches)]
    #[token("spares", |_| ClauseName::Spares)]
    #[token("misses", |_| ClauseName::Misses)]
    SampleClause(ClauseName),
    #[token("remember", |_| Change::Remember)]
    #[token("forget", |_| Change::Forget)]
    Change(Change),
    #[token("on")]
    On,
    #[token("run", |_| Trigger::Run)]
    #[token("success", |_| Trigger::Success)]
    #[token("failure", |_| Trigger::Failure)]
    #[token("refusal", |_| Trigger::Refusal)]
    Trigger(Trigger),

    #[token("call")]
    Call,
    #[token("given")]
    Given,
    #[token("file")]
    File,
    #[token("optional")]
    Optional,
    #[token("program")]
    Program,
    #[token("operands")]
    Operands,
    #[token("value")]
    Value,

    #[token("{")]
    Open,
    #[token("}")]
    Close,
    #[token(",")]
    Comma,
    #[token("=")]
    Equals,
    #[token(">=")]
    AtLeast,
    /// The verdict after `test` or `to`, which starts no rule.
    Expected(Verdict),
    Quoted(Quoting),
    Regex,
    TableName,
    Number(u32),
    #[token("#", comment)]
    Comment,
    Flaw(Flaw),

    /// A word where the grammar takes a name, even if it is spelt like a keyword.
    // The callbacks below choose their own token; logos allows that only on a unit variant.
    #[token("\"", double_quoted)]
    #[token("'", |lexer| single_quoted(lexer, Token::Quoted(Quoting::Single)))]
    #[token("re'", |lexer| single_quoted(lexer, Token::Regex))]
    #[token("<", table_name)]
    #[regex(r"[A-Za-z0-9_.\-[^\x00-\x7f]]+", word, priority = 1)]
    Name,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Modifier {
    Quick,
    Log,
    Grant,
}

/// Text that no rule of the grammar accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flaw {
    /// A word that is no keyword, where no name is expected.
    Word,
    Unclosed,
    Escape,
    TableName,
    Character,
}

impl Token {
    pub fn starts_statement(self) -> bool {
        use Token::*;
        matches!(
            self,
            Verdict(_)
                | Match
                | Table
                | Include
                | Anchor
                | Require
                | Describe
                | Test
                | Trust
                | Except
        )
    }

    pub fn starts_condition(self) -> bool {
        use Token::*;
        matches!(self, Not | Field(_) | Keyed(_) | Property(_) | Tagged | Seen)
    }

    pub fn starts_clause(self) -> bool {
        use Token::*;
        matches!(self, Label | Tag | TextClause(_) | SampleClause(_) | Change(_))
    }

    pub fn takes_name(self) -> bool {
        use Token::*;
        matches!(self, Label | Tag | Tagged | Seen | Change(_) | Anchor | Except)
    }

    /// Whether it is a pattern or a table.
    pub fn is_item(self) -> bool {
        matches!(self, Self::Quoted(_) | Self::Regex | Self::TableName)
    }

    fn can_be_name(self) -> bool {
        use Token::*;
        match self {
            Test | Except | Flaw(self::Flaw::Word) => true,
            Open | Close | Comma | Equals | AtLeast | Comment | Flaw(_) => false,
            _ => !self.starts_statement() && !self.is_item(),
        }
    }
}

/// The tokens of one source, comments included.
pub(crate) struct Lexer<'a> {
    tokens: logos::Lexer<'a, Token>,
    file: usize,
    /// The latest token, comments aside.
    previous: Token,
    /// Within `require { ... }`, where `label` is not followed by a name.
    in_require: bool,
}

impl<'a> Lexer<'a> {
    pub fn new(file: usize, text: &'a str) -> Self {
        Self { tokens: Token::lexer(text), file, previous: Token::Comment, in_require: false }
    }
}

impl Iterator for Lexer<'_> {
    type Item = Lexeme;

    fn next(&mut self) -> Option<Lexeme> {
        let token = match self.tokens.next()?.unwrap_or(Token::Flaw(Flaw::Character)) {
            Token::Verdict(verdict) if matches!(self.previous, Token::Test | Token::To) => {
                Token::Expected(verdict)
            }
            word if self.previous.takes_name() && !self.in_require && word.can_be_name() => {
                Token::Name
            }
            token => token,
        };
        if token.starts_statement() {
            self.in_require = token == Token::Require;
        }
        if token != Token::Comment {
            self.previous = token;
        }
        Some(Lexeme(token, Span::new(self.file, self.tokens.span())))
    }
}

type Scanner<'a> = logos::Lexer<'a, Token>;

pub(crate) fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '-' | '_' | '.')
}

fn word(scanner: &mut Scanner<'_>) -> Token {
    let word = scanner.slice();
    if !word.is_ascii() && !word.chars().all(is_name_character) {
        return Token::Flaw(Flaw::Character);
    }
    word.parse().map_or(Token::Flaw(Flaw::Word), Token::Number)
}

fn table_name(scanner: &mut Scanner<'_>) -> Token {
    let rest = scanner.remainder();
    let after = rest.trim_start_matches(is_name_character);
    let (length, closed) = (rest.len() - after.len(), after.starts_with('>'));
    scanner.bump(length + usize::from(closed));
    if closed && length > 0 { Token::TableName } else { Token::Flaw(Flaw::TableName) }
}

/// Where the first of `ends` is in `rest`.
fn find<const N: usize>(rest: &[u8], ends: &[u8; N]) -> Option<usize> {
    rest.iter().position(|byte| ends.iter().any(|end| end == byte))
}

fn comment(scanner: &mut Scanner<'_>) {
    let rest = scanner.remainder().as_bytes();
    scanner.bump(find(rest, b"\n\r").unwrap_or(rest.len()));
}

fn single_quoted(scanner: &mut Scanner<'_>, closed: Token) -> Token {
    let rest = scanner.remainder().as_bytes();
    match find(rest, b"'\n") {
        Some(end) if rest.get(end) == Some(&b'\'') => {
            scanner.bump(end + 1);
            closed
        }
        _ => unclosed(scanner),
    }
}

fn double_quoted(scanner: &mut Scanner<'_>) -> Token {
    let mut token = Token::Quoted(Quoting::Double);
    loop {
        let rest = scanner.remainder().as_bytes();
        let at = find(rest, b"\"\\\n").unwrap_or(rest.len());
        match rest.get(at..).unwrap_or_default() {
            [b'"', ..] => {
                scanner.bump(at + 1);
                return token;
            }
            [b'\\', b'"' | b'\\' | b'n' | b't', ..] => scanner.bump(at + 2),
            [b'\\', ..] => {
                token = Token::Flaw(Flaw::Escape);
                scanner.bump(at + 1);
            }
            _ => return unclosed(scanner),
        }
    }
}

fn unclosed(scanner: &mut Scanner<'_>) -> Token {
    comment(scanner);
    Token::Flaw(Flaw::Unclosed)
}
