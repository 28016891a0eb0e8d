//! Backslash escapes, as `$'...'`, `printf` and `echo -e` read them.

use std::{iter::Peekable, str::Bytes};

use crate::text::Text;

/// `text` as `printf` or `echo -e` prints it. A NUL, which only ever separates names, becomes a
/// line break.
pub fn unescaped(text: &str) -> Text {
    decode(text, false)
}

/// The value of `$'text'`, which ends at a NUL.
pub fn dollar_quoted(text: &str) -> Text {
    decode(text, true)
}

fn decode(text: &str, is_word: bool) -> Text {
    let (mut out, mut bytes) = (Vec::with_capacity(text.len()), text.bytes().peekable());
    while let Some(byte) = bytes.next() {
        if byte != b'\\' {
            out.push(byte);
            continue;
        }
        let value = match bytes.next_if(|next| !matches!(next, b'0'..=b'7')) {
            None if bytes.peek().is_none() => Some(byte),
            None => {
                let digits = if !is_word && bytes.peek() == Some(&b'0') { 4 } else { 3 };
                number(&mut bytes, 8, digits).map(|value| value as u8)
            }
            Some(b'x') => number(&mut bytes, 16, 2).map(|value| value as u8),
            Some(letter @ (b'u' | b'U')) => {
                match number(&mut bytes, 16, if letter == b'u' { 4 } else { 8 })
                    .and_then(char::from_u32)
                {
                    Some('\0') => Some(0),
                    c => {
                        out.extend(c.iter().flat_map(|c| c.to_string().into_bytes()));
                        None
                    }
                }
            }
            Some(b'c') if is_word => bytes.next().map(|letter| letter & 0x1f),
            Some(b'n') => Some(b'\n'),
            Some(b't') => Some(b'\t'),
            Some(b'r') => Some(b'\r'),
            Some(b'e' | b'E') => Some(0x1b),
            Some(same @ (b'\\' | b'\'' | b'"' | b'?')) => Some(same),
            Some(other) => {
                out.push(byte);
                Some(other)
            }
        };
        match value {
            Some(0) if is_word => break,
            Some(0) => out.push(b'\n'),
            value => out.extend(value),
        }
    }
    Text::from_utf8_lossy(&out)
}

fn number(bytes: &mut Peekable<Bytes<'_>>, radix: u32, most: usize) -> Option<u32> {
    let digit = |byte: u8| char::from(byte).to_digit(radix);
    let digits = std::iter::from_fn(|| digit(bytes.next_if(|byte| digit(*byte).is_some())?));
    digits.take(most).reduce(|value, digit| value * radix + digit)
}
