//! Tokens grouped by statement and by list, each with the comments and line breaks before it.

use std::{iter::Peekable, mem, vec};

use crate::syntax::{
    ast::Field,
    braces::Holds,
    lexer::{Lexeme, Lexer, Token},
};

/// A token or a comment, and how the author placed it.
pub(super) struct Word<'a> {
    pub token: Token,
    pub text: &'a str,
    /// Line breaks since the previous word.
    pub breaks: usize,
    /// The white space before it, in bytes, if it starts a line.
    pub indent: usize,
    /// The comments since the previous token.
    pub comments: Vec<Word<'a>>,
}

impl Word<'_> {
    pub fn is_on_new_line(&self) -> bool {
        self.breaks > 0 || !self.comments.is_empty()
    }
}

/// A token; for the `{` of a list, with the rest of that list.
pub(super) struct Node<'a> {
    pub word: Word<'a>,
    pub list: Option<List<'a>>,
}

pub(super) struct List<'a> {
    pub holds: Holds,
    pub elements: Vec<Vec<Node<'a>>>,
    pub close: Word<'a>,
}

/// The statements of `text`, which must parse, and the comments after the last. An anchor is
/// flat: its heading up to the `{`, then its statements, then its `}` alone.
pub(super) fn read(text: &str) -> (Vec<Vec<Node<'_>>>, Vec<Word<'_>>) {
    let (words, last_comments) = words(text);
    let mut words = words.into_iter().peekable();
    let starts = |token: Token| token.starts_statement() || token == Token::Close;
    (std::iter::from_fn(|| run(&mut words, starts)).collect(), last_comments)
}

/// Commas are left out, since the layout puts in its own.
fn words(text: &str) -> (Vec<Word<'_>>, Vec<Word<'_>>) {
    let (mut words, mut comments) = (Vec::new(), Vec::new());
    let (mut end, mut breaks) = (0, 0);
    for Lexeme(token, span) in Lexer::new(0, text) {
        let gap = text.get(end..span.range().start).unwrap_or_default();
        end = span.range().end;
        breaks = gap.matches('\n').count().max(breaks).max(usize::from(!comments.is_empty()));
        if token == Token::Comma {
            continue;
        }
        let word = Word {
            token,
            text: span.of(text).trim_end(),
            breaks: mem::take(&mut breaks),
            indent: gap.rsplit_once('\n').map_or(0, |(_, indent)| indent.len()),
            comments: Vec::new(),
        };
        match token {
            Token::Comment => comments.push(word),
            _ => words.push(Word { comments: mem::take(&mut comments), ..word }),
        }
    }
    (words, comments)
}

type Words<'a> = Peekable<vec::IntoIter<Word<'a>>>;

/// The next word, and those after it up to one that `starts` another run.
fn run<'a>(words: &mut Words<'a>, starts: impl Fn(Token) -> bool) -> Option<Vec<Node<'a>>> {
    let word = words.next()?;
    let (first, mut last) = (word.token, word.token);
    let mut nodes = vec![Node { word, list: None }];
    while let Some(word) = words.next_if(|word| !starts(word.token)) {
        let holds = (word.token == Token::Open).then(|| Holds::between(first, last));
        let list = holds.and_then(|holds| list(words, holds));
        last = word.token;
        nodes.push(Node { word, list });
    }
    Some(nodes)
}

fn list<'a>(words: &mut Words<'a>, holds: Holds) -> Option<List<'a>> {
    let starts: fn(Token) -> bool = match holds {
        Holds::Statements => return None,
        Holds::Kinds | Holds::Patterns | Holds::ClauseNames => |_| true,
        Holds::Effects => |token| {
            matches!(
                token,
                Token::Close | Token::Kind(_) | Token::Field(Field::Content) | Token::Value
            )
        },
        Holds::Given => {
            |token| token.starts_condition() || matches!(token, Token::Close | Token::File)
        }
    };
    let mut elements = Vec::new();
    while words.peek()?.token != Token::Close {
        elements.push(run(words, starts)?);
    }
    Some(List { holds, elements, close: words.next()? })
}
