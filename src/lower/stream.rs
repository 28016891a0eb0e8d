//! What flows through a pipe or into a file, as far as it is known.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::Lowering;
use crate::{
    limits,
    text::{Text, UNKNOWN},
};

/// Indexes of commands.
pub type Commands = SmallVec<[usize; 2]>;

pub fn unknown() -> Text {
    Text::const_new("\0")
}

#[derive(Clone, Debug, Default)]
pub struct Stream {
    pieces: SmallVec<[Piece; 1]>,
    /// The commands that gave it.
    pub from: Commands,
}

#[derive(Clone, Debug, PartialEq)]
enum Piece {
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

    fn extend(&mut self, more: Self) {
        self.pieces.extend(more.pieces);
        self.from.extend(more.from);
    }
}

impl Lowering<'_> {
    pub fn append(&mut self, stream: &mut Stream, more: Stream) {
        if self.spend(more.pieces.len() + more.from.len()) {
            stream.extend(more);
        }
    }

    /// What the file at the absolute `path` holds at this point of the call.
    pub fn contents(&mut self, path: &str) -> Stream {
        match self.written.get(path).cloned() {
            Some(stream) if self.spend(stream.pieces.len() / 16) => stream,
            _ if path == "/dev/null" => Stream::default(),
            _ if self.frame.remote => Stream::unknown(Commands::new()),
            _ => Stream { pieces: smallvec![Piece::File(path.into())], from: Commands::new() },
        }
    }

    /// The text of `stream`, in which what comes from the disk is unknown.
    pub fn written_text(&mut self, stream: &Stream) -> Arc<str> {
        self.gather(stream, false)
    }

    /// The text of `stream` when it is run as code, for which files are read.
    pub fn code_text(&mut self, stream: &Stream) -> Arc<str> {
        self.gather(stream, true)
    }

    fn gather(&mut self, stream: &Stream, reads_disk: bool) -> Arc<str> {
        if let [Piece::Text(only)] = stream.pieces.as_slice() {
            let is_paid = self.spend(only.len() / limits::STEP_BYTES);
            return if is_paid { only.clone() } else { unknown().as_str().into() };
        }
        let mut text = String::new();
        for piece in &stream.pieces {
            let before = text.len();
            match piece {
                Piece::Text(piece) => text.push_str(piece),
                Piece::File(path) if reads_disk => match self.disk.code(path) {
                    Some(code) => text.push_str(&code),
                    None => text.push(UNKNOWN),
                },
                Piece::File(_) | Piece::Unknown => text.push(UNKNOWN),
            }
            if !self.spend(1 + (text.len() - before) / limits::STEP_BYTES) {
                break;
            }
        }
        text.into()
    }
}
