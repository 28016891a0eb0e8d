//! SQL text to its statements. Comments and literals are not code, unless they are executed.

use std::{borrow::Cow, ops::Range};

use logos::{Lexer, Logos};

use super::{
    line_ends::with_line_feeds,
    sink::{Arg, Dialect, Frame, Scoped, Shapes, Sink},
};
use crate::{
    action::{Action, Kind},
    limits,
    text::{Text, UNKNOWN},
};

/// Enough for `DROP MATERIALIZED VIEW IF EXISTS name`.
const LEADING_WORDS: usize = 6;

/// Sends the statements of `text`, which may be the script `file`, to a database.
pub fn read(
    sink: &mut Sink<'_>,
    text: &Arg,
    file: Option<&str>,
    dialect: Dialect,
    by: Option<usize>,
) {
    if text.text.trim() == "\0" {
        return sink.push(sink.action(Kind::Sql, "\0", by, &text.range));
    }
    let Some(code) = sink.add_code(&text.text, file, &text.range) else { return };
    let mut found = statements(&text.text, dialect);
    // A bare CR ends a comment in some databases and not in others, so both readings are judged.
    if let Cow::Owned(lines) = with_line_feeds(&text.text) {
        found.extend(statements(&lines, dialect));
        found.sort_by_key(|statement| statement.range.start);
        found.dedup();
    }
    sink.within(Frame { code: Some(code), ..sink.frame }, |sink| {
        for Statement { range, words, content } in found {
            sink.even_if_spent(Some(&content), |sink| {
                let unfiltered = is_unfiltered(&words, &content);
                let action = sink.action(Kind::Sql, words, by, &range);
                let (unresolved, content) = (content.contains(UNKNOWN), content.as_str().into());
                sink.push(Action { unresolved, unfiltered, content: Some(content), ..action });
                sink.spend(1);
            });
        }
    });
}

/// Whether a statement is a DELETE or UPDATE that nothing keeps from any row.
fn is_unfiltered(words: &str, content: &str) -> bool {
    match words.split(' ').next() {
        Some("DELETE" | "UPDATE") => reaches_every_row(content),
        Some("EXPLAIN") => words.contains(" ANALYZE") && reaches_every_row(content),
        // Each named query runs too.
        Some("WITH") => {
            let opened = content.match_indices('(').filter_map(|(at, _)| content.get(at + 1..));
            let is_change = |query: &&str| query.trim_start().starts_with(['D', 'd', 'U', 'u']);
            opened.filter(is_change).take(limits::REPEATS).chain([content]).any(reaches_every_row)
        }
        _ => false,
    }
}

/// Looks at the query that `content` starts with, which a closing bracket may end.
fn reaches_every_row(content: &str) -> bool {
    // What is in brackets belongs to another query.
    let mut depth = 0_usize;
    let outer = content.chars().map_while(|c| {
        depth = depth.checked_sub(usize::from(c == ')'))? + usize::from(c == '(');
        Some(if depth > 0 || c == ')' { ' ' } else { c.to_ascii_uppercase() })
    });
    let outer: String = outer.collect();
    let mut words = outer.split_ascii_whitespace();
    let verb = words.find(|word| matches!(*word, "DELETE" | "UPDATE" | "SELECT" | "INSERT"));
    let filter = words.find(|word| matches!(*word, "WHERE" | "JOIN" | "LIMIT" | "TOP"));
    let condition: String = words.take_while(|word| *word != "RETURNING").collect();
    // A part that is not known may be the missing clause.
    matches!(verb, Some("DELETE" | "UPDATE"))
        && match filter {
            Some("WHERE") => matches!(condition.as_str(), "1=1" | "1" | "TRUE"),
            Some(_) => false,
            None => outer.rsplit_once(' ').is_none_or(|(start, last)| {
                last != "\0" || start.ends_with("FROM") || start.ends_with('=')
            }),
        }
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Statement {
    range: Range<usize>,
    /// Its first words, in upper case, one space apart.
    words: Text,
    /// The statement without its comments, and with its string literals emptied.
    content: String,
}

impl Statement {
    /// Whether its first string is code. After `EXECUTE name(` it is only a value.
    fn executes_its_string(&self) -> bool {
        const LEADS: [&str; 6] = ["EXECUTE", "EXEC", "IMMEDIATE", "FORMAT", "FROM", "N"];
        let before = self.content.split("''").next().unwrap_or_default();
        let last = before.split([' ', '(']).rfind(|word| !word.is_empty()).unwrap_or_default();
        matches!(self.words.split(' ').next(), Some("EXECUTE" | "EXEC" | "PREPARE"))
            && LEADS.iter().any(|lead| last.eq_ignore_ascii_case(lead))
    }
}

#[derive(Logos, Clone, Copy, PartialEq, Eq)]
enum Token {
    #[regex(r"[ \t\r\n\x0c\u{feff}]+")]
    Space,
    #[regex(r"[A-Za-z_][A-Za-z0-9_$]*")]
    Word,
    #[regex(r#"['"`]|[eE]'"#)]
    Quote,
    #[regex(r"\$([A-Za-z_][A-Za-z0-9_]*)?\$")]
    DollarQuote,
    #[token("--")]
    Dashes,
    #[token("#")]
    Hash,
    #[token("/*")]
    Comment,
    /// MySQL runs what is inside one of these.
    #[regex(r"/\*M?![0-9]*")]
    VersionComment,
    #[token("\\")]
    Backslash,
    #[token(".")]
    Dot,
    #[token(";")]
    Semicolon,
}

fn statements(text: &str, dialect: Dialect) -> Vec<Statement> {
    let mut outer = Splitter::default();
    outer.split(text, dialect);
    for literal in outer.executed {
        let mut inner = Splitter::default();
        inner.split(text.get(literal.start + 1..literal.end - 1).unwrap_or_default(), dialect);
        let placed = |statement| Statement { range: literal.clone(), ..statement };
        outer.done.extend(inner.done.into_iter().map(placed));
    }
    outer.done
}

#[derive(Default)]
struct Splitter {
    done: Vec<Statement>,
    current: Option<Statement>,
    /// The tag that closes the `DO` block that is being read.
    block: Option<Text>,
    /// The first string of the current statement, with its quotes.
    literal: Option<Range<usize>>,
    /// The strings that start a statement which is built and then run.
    executed: Vec<Range<usize>>,
    /// Those past the limit on actions.
    excess: Shapes,
}

impl Splitter {
    fn split(&mut self, text: &str, dialect: Dialect) {
        let mysql = dialect == Dialect::MySql;
        let mut lexer = Token::lexer(text);
        while let Some(token) = lexer.next() {
            let (spelt, rest) = (lexer.slice(), lexer.remainder());
            match token {
                Ok(Token::Space) => self.space(),
                Ok(Token::Semicolon) => self.finish(),
                Ok(Token::Word) => self.word(spelt, lexer.span()),
                Ok(Token::Quote) => {
                    let escapes = spelt.len() > 1 || mysql && spelt != "`";
                    lexer.bump(quoted_length(rest, spelt, escapes));
                    let is_name = spelt == "`" || spelt == "\"" && !mysql;
                    if !is_name && spelt.len() == 1 {
                        self.literal.get_or_insert(lexer.span());
                    }
                    self.push(if is_name { lexer.slice() } else { "''" }, lexer.span());
                }
                Ok(Token::DollarQuote) if !mysql => self.dollar_quote(&mut lexer),
                // To MySQL, `1--1` is a sum.
                Ok(Token::Dashes) if !mysql || rest.starts_with(char::is_whitespace) => {
                    skip_to(&mut lexer, "\n");
                    self.space();
                }
                Ok(Token::Hash) if mysql => {
                    skip_to(&mut lexer, "\n");
                    self.space();
                }
                Ok(Token::VersionComment) if mysql => self.space(),
                Ok(Token::Comment | Token::VersionComment) => {
                    skip_to(&mut lexer, "*/");
                    self.space();
                }
                // The client's own commands (`\c shop`, `.tables`) need no semicolon.
                Ok(Token::Backslash) => {
                    self.executed.extend(self.literal.take_if(|_| rest.starts_with("gexec")));
                    self.finish();
                    let length = rest.find(['\n', ';', '\\']).unwrap_or(rest.len());
                    lexer.bump(if mysql { rest.ceil_char_boundary(1) } else { length });
                }
                Ok(Token::Dot) if self.current.is_none() => skip_to(&mut lexer, "\n"),
                _ => self.push(spelt, lexer.span()),
            }
        }
        self.finish();
    }

    /// The body of a `DO` runs at once, so it is code. Any other is a literal.
    fn dollar_quote(&mut self, lexer: &mut Lexer<'_, Token>) {
        let tag = lexer.slice();
        let after_do =
            |statement: &Statement| statement.words.split(' ').next().is_some_and(|w| w == "DO");
        if self.block.as_deref() == Some(tag) {
            self.block = None;
            self.finish();
        } else if self.block.is_none() && self.current.as_ref().is_some_and(after_do) {
            self.block = Some(tag.into());
            self.finish();
        } else {
            skip_to(lexer, tag);
            self.push("''", lexer.span());
        }
    }

    fn word(&mut self, word: &str, range: Range<usize>) {
        let is = |keyword: &&str| word.eq_ignore_ascii_case(keyword);
        // `GO` ends a batch in SQL Server; the rest lead into a statement of a procedure.
        if is(&"GO") || self.block.is_some() && ["BEGIN", "THEN", "ELSE", "LOOP"].iter().any(is) {
            return self.finish();
        }
        self.push(word, range);
        if let Some(Statement { words, .. }) = &mut self.current
            && words.len() < 256
            && words.split(' ').count() < LEADING_WORDS
        {
            if !words.is_empty() {
                words.push(' ');
            }
            words.extend(word.chars().map(|c| c.to_ascii_uppercase()));
        }
    }

    fn push(&mut self, text: &str, range: Range<usize>) {
        let statement = self.current.get_or_insert_with(|| Statement {
            range: range.clone(),
            words: Text::default(),
            content: String::new(),
        });
        statement.range.end = range.end;
        statement.content.push_str(text);
    }

    fn space(&mut self) {
        if let Some(statement) = self.current.as_mut().filter(|it| !it.content.ends_with(' ')) {
            statement.content.push(' ');
        }
    }

    fn finish(&mut self) {
        let literal = self.literal.take();
        if let Some(mut statement) = self.current.take().filter(|it| !it.words.is_empty()) {
            self.executed.extend(literal.filter(|_| statement.executes_its_string()));
            statement.content.truncate(statement.content.trim_end().len());
            if self.done.len() <= limits::ACTIONS || !self.excess.is_repeat(&statement.content) {
                self.done.push(statement);
            }
        }
    }
}

/// Moves past the next `end`, or to the end of the text.
fn skip_to(lexer: &mut Lexer<'_, Token>, end: &str) {
    let rest = lexer.remainder();
    lexer.bump(rest.find(end).map_or(rest.len(), |at| at + end.len()));
}

/// The bytes of `rest` up to and with the quote that matches `opening`.
fn quoted_length(rest: &str, opening: &str, escapes: bool) -> usize {
    let mut chars = rest.char_indices().peekable();
    while let Some((at, c)) = chars.next() {
        if c == '\\' && escapes {
            chars.next();
        } else if matches!(c, '\'' | '"' | '`')
            && opening.ends_with(c)
            && chars.next_if(|&(_, next)| next == c).is_none()
        {
            return at + 1;
        }
    }
    rest.len()
}

#[cfg(test)]
mod tests {
    use super::{Dialect::*, *};

    #[test]
    fn only_code_gives_a_statement_its_words() {
        for (dialect, text, expected) in [
            (Standard, "begin;\r\n drop\ttable t; ", "BEGIN|DROP TABLE T"),
            (Standard, "\u{feff}-- drop table a;\nDROP/* ; */TABLE b", "DROP TABLE B"),
            (Standard, "select 'it''s; drop table t', \"a;b\"", "SELECT"),
            (Standard, r"select '\'; drop table t", "SELECT|DROP TABLE T"),
            (Standard, r"select E'\'; drop table t'", "SELECT"),
            (Standard, "select $x$; drop $$ table t$x$; end", "SELECT|END"),
            (
                Standard,
                "do $$ begin if a then drop table t; end if; end $$",
                "DO|IF A|DROP TABLE T|END IF|END",
            ),
            (
                Standard,
                "\\c shop\ntruncate t \\g\n.mode csv\ndrop view v",
                "TRUNCATE T|DROP VIEW V",
            ),
            (Standard, "execute 'drop table ' || name", "EXECUTE NAME|DROP TABLE"),
            (Standard, "execute format('truncate %I', t)", "EXECUTE FORMAT T|TRUNCATE I"),
            (Standard, "execute add_note('drop table t')", "EXECUTE ADD_NOTE"),
            (Standard, "select 'drop view ' || v \\gexec", "SELECT V|DROP VIEW"),
            (Standard, "execute '", "EXECUTE"),
            (Standard, "use shop\nGO\ndrop table t", "USE SHOP|DROP TABLE T"),
            (Standard, "/*! drop table t */ select 'é", "SELECT"),
            (MySql, r"select '\'; drop table t' # ; drop table u", "SELECT"),
            (
                MySql,
                "/*!40000 drop database d */; select 1--1; drop table t",
                "DROP DATABASE D|SELECT|DROP TABLE T",
            ),
            (MySql, r"select 1\G drop table t\", "SELECT|DROP TABLE T"),
        ] {
            let words: Vec<_> = statements(text, dialect).into_iter().map(|it| it.words).collect();
            assert_eq!(words.join("|"), expected, "{text}");
        }
    }

    #[test]
    fn content_has_no_comments_or_literals() {
        let text = " delete from \"t\" -- all\n where a = 'x' ;";
        let [statement] = &statements(text, Standard)[..] else { panic!() };
        assert_eq!(statement.content, "delete from \"t\" where a = ''");
        assert_eq!(&text[statement.range.clone()], text.trim_matches([' ', ';']));
    }
}
