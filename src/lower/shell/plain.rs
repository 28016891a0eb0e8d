//! Most code is only commands and their redirections, in pipes, chains and lists. Such an
//! [`Outline`] is read here, to the tree that the full grammar gives in several times as long.

use std::ops::Range;

use smallvec::SmallVec;

use super::{
    outline::Outline,
    scan::ends_word,
    tree::{Link, Node, Redirection, Simple},
    words::{Fragment, Quoting},
};

/// Ranges are bytes of the outline.
enum Token {
    Word(Range<usize>),
    Redirect { kind: Redirection, descriptor: i32, start: usize, word: Range<usize> },
    Pipe,
    Link(Link),
    End,
}

/// `None` if the code needs the full grammar. No word has then been read.
pub fn read(source: &Fragment<'_>, outline: &Outline) -> Option<Node> {
    let mut tokens = SmallVec::<[Token; 24]>::new();
    each_token(outline.text(source.text).as_bytes(), |token| tokens.push(token))?;
    let reader = Reader { source, outline };
    let chains = tokens.split(|token| matches!(token, Token::End));
    Some(joined(chains, |chain| reader.chain(chain), Node::List))
}

fn each_token(text: &[u8], mut take: impl FnMut(Token)) -> Option<()> {
    let (mut at, mut is_in_command, mut end) = (0, false, None);
    while let Some(rest @ [first, ..]) = text.get(at..) {
        if matches!(first, b' ' | b'\t') || *first == b'\n' && !is_in_command {
            at += 1;
            continue;
        }
        let (token, length) = match rest {
            [b'&', b'&', ..] => (Token::Link(Link::And), 2),
            [b'|', b'|', ..] => (Token::Link(Link::Or), 2),
            [b'|', ..] => (Token::Pipe, 1),
            [b';' | b'\n', ..] => (Token::End, 1),
            [b'0'..=b'9', b'<' | b'>', ..] | [b'<' | b'>', ..] => redirect(text, at)?,
            _ => word(text, at).map(|word| (Token::Word(word.clone()), word.len()))?,
        };
        let starts_command = || matches!(token, Token::Word(_)) && is_program(&rest[..length]);
        if !is_in_command && !starts_command() {
            return None;
        }
        at += length;
        is_in_command = matches!(token, Token::Word(_) | Token::Redirect { .. });
        // The last command's end is left out, as it parts that from nothing.
        end.take().into_iter().for_each(&mut take);
        match token {
            Token::End => end = Some(token),
            token => take(token),
        }
    }
    (is_in_command || end.is_some()).then_some(())
}

fn word(text: &[u8], start: usize) -> Option<Range<usize>> {
    let rest = text.get(start..)?;
    let is_last = |byte: &u8| ends_word(*byte) || matches!(byte, b'[' | b']' | b'{' | b'}');
    let length = rest.iter().position(is_last).unwrap_or(rest.len());
    // A bracket is grammar, and what touches a redirection may be its descriptor.
    let is_whole = !matches!(rest.get(length), Some(b'[' | b']' | b'{' | b'}' | b'<' | b'>'));
    (length > 0 && is_whole).then_some(start..start + length)
}

/// The redirection at `start`, and its length.
fn redirect(text: &[u8], start: usize) -> Option<(Token, usize)> {
    let given = text.get(start).filter(|byte| byte.is_ascii_digit()).map(|digit| digit - b'0');
    let operator = start + usize::from(given.is_some());
    let (kind, standard, length) = match text.get(operator..)? {
        [b'>', b'&', b'0'..=b'9', after @ ..] if after.first().is_none_or(|it| ends_word(*it)) => {
            (Redirection::Duplicate, 1, 2)
        }
        [b'>', b'>', ..] => (Redirection::Append, 1, 2),
        [b'>', ..] => (Redirection::Write, 1, 1),
        _ => (Redirection::Read, 0, 1),
    };
    let blanks = text.get(operator + length..)?.iter().take_while(|byte| **byte == b' ').count();
    let word = word(text, operator + length + blanks)?;
    let (descriptor, length) = (given.map_or(standard, i32::from), word.end - start);
    Some((Token::Redirect { kind, descriptor, start, word }, length))
}

/// Whether a command that starts with `word` has no grammar of its own.
fn is_program(word: &[u8]) -> bool {
    #[rustfmt::skip]
    let is_reserved = matches!(
        word,
        b"!" | b"always" | b"break" | b"case" | b"continue" | b"coproc" | b"declare" | b"do" | b"done"
            | b"elif" | b"else" | b"esac" | b"exit" | b"export" | b"fi" | b"for" | b"function"
            | b"if" | b"in" | b"local" | b"readonly" | b"return" | b"select" | b"then" | b"time"
            | b"typeset" | b"until" | b"while"
    );
    !is_reserved && !word.contains(&b'=')
}

/// The node of the only part, or else those of all the `parts`, put together by `join`.
fn joined<'t>(
    mut parts: impl Iterator<Item = &'t [Token]>,
    read: impl Fn(&[Token]) -> Node,
    join: fn(Vec<Node>) -> Node,
) -> Node {
    let (first, second) = (parts.next().unwrap_or_default(), parts.next());
    match second {
        None => read(first),
        Some(second) => join([first, second].into_iter().chain(parts).map(read).collect()),
    }
}

struct Reader<'a> {
    source: &'a Fragment<'a>,
    outline: &'a Outline,
}

impl Reader<'_> {
    fn chain(&self, tokens: &[Token]) -> Node {
        let link = |token: &Token| if let Token::Link(link) = token { Some(*link) } else { None };
        if !tokens.iter().any(|token| link(token).is_some()) {
            return self.pipeline(tokens);
        }
        let links = std::iter::once(Link::And).chain(tokens.iter().filter_map(link));
        let pipelines = tokens.split(|token| link(token).is_some());
        Node::Chain(links.zip(pipelines.map(|pipeline| self.pipeline(pipeline))).collect())
    }

    fn pipeline(&self, tokens: &[Token]) -> Node {
        let stages = tokens.split(|token| matches!(token, Token::Pipe));
        joined(stages, |stage| self.simple(stage), Node::Pipeline)
    }

    fn simple(&self, tokens: &[Token]) -> Node {
        let (mut words, mut redirects) = (Vec::with_capacity(tokens.len()), Vec::new());
        let range =
            |it: &Range<usize>| self.outline.unmasked(it.start)..self.outline.unmasked(it.end);
        for token in tokens {
            match token {
                Token::Word(word) => words.push(self.source.word(range(word), Quoting::None)),
                Token::Redirect { kind, descriptor, start, word } => {
                    let (start, word) = (self.outline.unmasked(*start), range(word));
                    let heredoc = self.outline.heredoc_at(word.start);
                    redirects.push(self.source.redirect(*kind, *descriptor, start, word, heredoc));
                }
                Token::Pipe | Token::Link(_) | Token::End => {}
            }
        }
        let ends = words.first().zip(words.last());
        let range = ends.map_or(0..0, |(first, last)| first.range.start..last.range.end);
        Node::Simple(Simple { words, redirects, range, ..Simple::default() })
    }
}
