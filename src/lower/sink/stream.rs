//! What flows through a pipe or into a file, as far as it is known.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use crate::{action::Given, limits, text::Text};

/// Indexes of commands.
pub type Commands = SmallVec<[usize; 2]>;

pub fn unknown() -> Text {
    Text::const_new("\0")
}

#[derive(Clone, Debug, Default)]
pub struct Stream {
    pub(super) pieces: SmallVec<[Piece; 1]>,
    /// The commands that gave it.
    pub from: Commands,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Piece {
    Unknown,
    Text(Arc<str>),
    /// What the disk holds at this path. It is read only if it is run, so that no file's contents
    /// can end up in a refusal or the ledger by way of a variable.
    File(Text),
}

impl Stream {
    pub fn unknown(from: Commands) -> Self {
        Self { pieces: smallvec![Piece::Unknown], from }
    }

    pub fn text(text: impl Into<Arc<str>>, from: Commands) -> Self {
        Self { pieces: smallvec![Piece::Text(text.into())], from }
    }

    /// No data, from commands that pass it on some other way.
    pub fn none_from(from: &[usize]) -> Self {
        Self { pieces: SmallVec::new(), from: from.into() }
    }

    /// Each item on a line of its own.
    pub fn lines(items: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut text = String::new();
        items.into_iter().for_each(|item| text.extend([item.as_ref(), "\n"]));
        Self::text(text, Commands::new())
    }

    pub fn is_empty(&self) -> bool {
        self.pieces.is_empty()
    }

    /// The file that all of it comes from.
    pub fn file(&self) -> Option<&str> {
        match self.pieces.as_slice() {
            [Piece::File(path)] => Some(path),
            _ => None,
        }
    }

    /// What of it no command has printed.
    pub(super) fn given(&self) -> Vec<Given> {
        if self.pieces.is_empty() || !self.from.is_empty() {
            return Vec::new();
        }
        let given = |(index, piece): (usize, &Piece)| match piece {
            Piece::Text(text) if index < limits::READINGS => Given::Text(text.clone()),
            Piece::File(path) if index < limits::READINGS => Given::File(path.clone()),
            _ => Given::File(unknown()),
        };
        self.pieces.iter().take(limits::READINGS + 1).enumerate().map(given).collect()
    }

    /// Whether any of it is spelt in the call.
    pub fn has_text(&self) -> bool {
        self.pieces.iter().any(|piece| matches!(piece, Piece::Text(_)))
    }

    /// Takes in that the stream may be `other` instead, by holding both.
    pub fn or(&mut self, mut other: Self) {
        if self.pieces == other.pieces {
            other.pieces.clear();
        } else if self.has_text() && !other.is_empty() {
            self.pieces.push(Piece::Text("\n".into()));
        }
        self.extend(other);
    }

    pub(super) fn extend(&mut self, more: Self) {
        self.pieces.extend(more.pieces);
        self.from.extend(more.from);
    }
}
