//! Backslash escapes, as `$'...'`, `printf` and `echo -e` read them.

use std::{iter::Peekable, str::Chars};

use crate::text::Text;

/// `text` with its escapes replaced. A NUL, which only ever separates names, becomes a line break.
pub fn unescaped(text: &str) -> Text {
    let (mut out, mut chars) = (Text::default(), text.chars().peekable());
    while let Some(c) = chars.next() {
        if c != '\\' {
            out.push(c);
            continue;
        }
        let escaped = match chars.next_if(|next| !next.is_digit(8)) {
            None if chars.peek().is_none() => Some('\\'),
            None => {
                let digits = if chars.peek() == Some(&'0') { 4 } else { 3 };
                number(&mut chars, 8, digits)
            }
            Some('x') => number(&mut chars, 16, 2),
            Some('u') => number(&mut chars, 16, 4),
            Some('U') => number(&mut chars, 16, 8),
            Some('n') => Some('\n'),
            Some('t') => Some('\t'),
            Some('r') => Some('\r'),
            Some('e' | 'E') => Some('\u{1b}'),
            Some(same @ ('\\' | '\'' | '"' | '?')) => Some(same),
            Some(other) => {
                out.push('\\');
                Some(other)
            }
        };
        out.extend(escaped.map(|c| if c == '\0' { '\n' } else { c }));
    }
    out
}

fn number(chars: &mut Peekable<Chars<'_>>, radix: u32, most: usize) -> Option<char> {
    let digits = std::iter::from_fn(|| chars.next_if(|c| c.is_digit(radix))?.to_digit(radix));
    char::from_u32(digits.take(most).reduce(|value, digit| value * radix + digit)?)
}
