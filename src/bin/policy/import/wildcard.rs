//! Native wildcard patterns, and the one way in which their text is written into a policy.

/// A pattern over plain text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Wildcard(pub Vec<Piece>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece {
    Char(char),
    /// Any one character.
    One,
    /// Any text.
    Any,
}

impl Wildcard {
    pub fn literal(text: &str) -> Self {
        Self(text.chars().map(Piece::Char).collect())
    }

    /// `text`, in which only `*` is special.
    pub fn stars(text: &str) -> Self {
        Self::parse(text, Piece::Char)
    }

    /// `text`, in which `*` and `?` are special.
    pub fn stars_and_marks(text: &str) -> Self {
        Self::parse(text, |c| if c == '?' { Piece::One } else { Piece::Char(c) })
    }

    fn parse(text: &str, other: fn(char) -> Piece) -> Self {
        let mut pieces: Vec<_> =
            text.chars().map(|c| if c == '*' { Piece::Any } else { other(c) }).collect();
        pieces.dedup_by(|a, b| *a == Piece::Any && *b == Piece::Any);
        Self(pieces)
    }

    pub fn is_any(&self) -> bool {
        self.0 == [Piece::Any]
    }

    pub fn has_any(&self) -> bool {
        self.0.contains(&Piece::Any)
    }

    pub fn has(&self, c: char) -> bool {
        self.0.contains(&Piece::Char(c))
    }

    pub fn starts_with(&self, c: char) -> bool {
        self.0.first() == Some(&Piece::Char(c))
    }

    /// What lies before and after the first `c`.
    pub fn split_once(&self, c: char) -> Option<(Self, Self)> {
        let mut parts = self.0.splitn(2, |piece| *piece == Piece::Char(c));
        Some((Self(parts.next()?.to_vec()), Self(parts.next()?.to_vec())))
    }

    /// As a glob, not yet quoted.
    pub fn glob(&self) -> String {
        self.0.iter().map(|piece| piece.glob()).collect()
    }

    /// As a string of the policy language.
    pub fn quoted(&self) -> String {
        quoted(&self.glob())
    }

    /// As a regex with no anchors, in which a wildcard stands for characters of the class `wild`.
    pub fn regex(&self, wild: &str) -> String {
        let regex = |piece: &Piece| match piece {
            Piece::Char(c @ ('-' | '#' | '&' | '~')) => c.to_string(),
            Piece::Char(c) => regex::escape(&c.to_string()),
            Piece::One => wild.to_owned(),
            Piece::Any => format!("{wild}*"),
        };
        self.0.iter().map(regex).collect()
    }

    /// A short text that it matches.
    pub fn example(&self) -> String {
        let example = |piece: &Piece| match piece {
            Piece::Char(c) => Some(*c),
            Piece::One => Some('x'),
            Piece::Any => self.is_any().then_some('x'),
        };
        self.0.iter().filter_map(example).collect()
    }
}

impl Piece {
    pub fn glob(self) -> String {
        match self {
            Self::Char(c @ ('*' | '?' | '[')) => format!("[{c}]"),
            Self::Char(c) => c.to_string(),
            Self::One => "?".to_owned(),
            Self::Any => "*".to_owned(),
        }
    }
}

/// A glob or a sentence, as a string of the policy language.
pub fn quoted(text: &str) -> String {
    let escaped =
        text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n").replace('\t', r"\t");
    format!("\"{escaped}\"")
}

/// A regex, as a string of the policy language, which has no escape for its own quote.
pub fn quoted_regex(regex: &str) -> String {
    let mut text = String::from("re'");
    let mut escaping = false;
    for c in regex.chars() {
        if c == '\'' || c.is_ascii_control() {
            text.push_str(if escaping { "" } else { "\\" });
            text.push_str(&format!("x{:02x}", u32::from(c)));
        } else {
            text.push(c);
        }
        escaping = c == '\\' && !escaping;
    }
    text + "'"
}
