//! The words of a justfile, outside the bodies of its recipes.

use crate::text::Text;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Token {
    Name(Text),
    Mark(&'static str),
    Literal(Text),
    /// A command in backticks.
    Command(Text),
}

impl Token {
    /// The text of a name or mark; empty for anything else.
    pub fn word(&self) -> &str {
        match self {
            Self::Name(word) => word,
            Self::Mark(word) => word,
            _ => "",
        }
    }

    pub fn literal(&self) -> Option<&str> {
        if let Self::Literal(text) = self { Some(text) } else { None }
    }
}

const MARKS: [&str; 24] = [
    ":=", "::", "==", "!=", "=~", "!~", "&&", "||", "}}", ":", "=", "+", "/", "*", "$", "@", "?",
    ",", "(", ")", "[", "]", "{", "}",
];

/// Takes the tokens up to the end of the line, or the `}}` that ends an interpolation.
pub fn take_line(text: &mut &str) -> Vec<Token> {
    let (mut tokens, mut depth) = (Vec::new(), 0_usize);
    loop {
        *text = text.trim_start_matches([' ', '\t', '\r']);
        let Some(first) = text.chars().next() else { return tokens };
        let mut length = first.len_utf8();
        match first {
            '\n' if depth == 0 => return tokens,
            '#' => length = text.find('\n').unwrap_or(text.len()),
            '\\' => length = text.find('\n').map_or(text.len(), |end| end + 1),
            '\'' | '"' | '`' => {
                // The `x` or `f` that says how to expand it.
                tokens.pop_if(|last: &mut Token| matches!(last.word(), "x" | "f") && depth == 0);
                tokens.push(take_quoted(text, first));
                continue;
            }
            _ if first.is_alphabetic() || first == '_' => {
                let ends = |c: char| !c.is_alphanumeric() && c != '_' && c != '-';
                length = text.find(ends).unwrap_or(text.len());
                tokens.push(Token::Name(text.get(..length).unwrap_or_default().into()));
            }
            _ => match MARKS.into_iter().find(|mark| text.starts_with(mark)) {
                Some("}}") if depth == 0 => return tokens,
                Some(mark) => {
                    let mark = if mark == "}}" { "}" } else { mark };
                    depth += usize::from(matches!(mark, "(" | "[" | "{"));
                    depth = depth.saturating_sub(usize::from(matches!(mark, ")" | "]" | "}")));
                    length = mark.len();
                    tokens.push(Token::Mark(mark));
                }
                None => {}
            },
        }
        *text = text.get(length..).unwrap_or_default();
    }
}

fn take_quoted(text: &mut &str, quote: char) -> Token {
    let triple = quote.to_string().repeat(3);
    let fence = if text.starts_with(&triple) { triple } else { quote.to_string() };
    let mut rest = text.get(fence.len()..).unwrap_or_default().chars();
    let mut value = Text::default();
    while !rest.as_str().starts_with(&fence)
        && let Some(c) = rest.next()
    {
        value.push(match (c == '\\' && quote == '"').then(|| rest.next()).flatten() {
            Some('n') => '\n',
            Some('t') => '\t',
            other => other.unwrap_or(c),
        });
    }
    *text = rest.as_str().get(fence.len()..).unwrap_or_default();
    if quote == '`' { Token::Command(value) } else { Token::Literal(value) }
}

/// Takes the next token if it is `word`.
pub fn eat(tokens: &mut &[Token], word: &str) -> bool {
    tokens.first().is_some_and(|first| first.word() == word) && tokens.split_off_first().is_some()
}

/// Takes a group in brackets, or one token, and a call's arguments with its name.
pub fn take_term<'t>(tokens: &mut &'t [Token]) -> &'t [Token] {
    let is_call = matches!(tokens, [Token::Name(_), Token::Mark("("), ..]);
    let mut depth = 0_usize;
    let mut closes = |token: &Token| {
        depth += usize::from(matches!(token.word(), "(" | "{" | "["));
        depth = depth.saturating_sub(usize::from(matches!(token.word(), ")" | "}" | "]")));
        depth == 0
    };
    let skipped = usize::from(is_call);
    let end = tokens.iter().skip(skipped).position(&mut closes).map(|last| last + skipped + 1);
    tokens.split_off(..end.unwrap_or(tokens.len())).unwrap_or_default()
}

/// What is between the brackets of a group.
pub fn inside(group: &[Token]) -> &[Token] {
    group.get(1..group.len().saturating_sub(1)).unwrap_or_default()
}
