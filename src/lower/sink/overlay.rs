//! What each file holds at this point of the call: the disk, overlaid with the call's own writes.

use std::{fmt::Display, sync::Arc};

use compact_str::format_compact;
use smallvec::smallvec;

use super::{
    state::Sink,
    stream::{Commands, Piece, Stream, unknown},
};
use crate::{
    limits,
    text::{DEEP, Text, UNKNOWN, WILD},
};

impl Sink<'_> {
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

    /// Notes what a file now holds, in case the call goes on to run it.
    pub fn store(&mut self, path: Text, output: Stream, appends: bool) {
        if path.starts_with("/dev/") || path.contains([WILD, DEEP]) || path == "\0" {
            return;
        }
        let mut stream = match self.written.remove(&path) {
            Some(earlier) if appends => earlier,
            // A write that may not be reached may leave the earlier text.
            Some(mut earlier) if self.frame.branches > 0 && earlier.has_text() => {
                earlier.or(output);
                return drop(self.written.insert(path, earlier));
            }
            None if appends && self.disk.kind(&path).is_ok() => self.contents(&path),
            _ => Stream::default(),
        };
        self.append(&mut stream, output);
        self.written.insert(path, stream);
    }

    /// The text that a write to `path` would replace.
    pub fn present_text(&mut self, path: &str) -> Option<Arc<str>> {
        if self.frame.remote || path.contains(UNKNOWN) {
            return None;
        }
        let text = self.disk.text(path, limits::CODE_BYTES)?;
        self.spend(text.len() / limits::STEP_BYTES / 16).then(|| text.into())
    }

    /// Whether the call has put anything in the file at `path`.
    pub fn is_written(&self, path: &str) -> bool {
        self.written.contains_key(path)
    }

    /// Makes `stream` what the descriptor `number` gives.
    pub fn open_descriptor(&mut self, number: impl Display, stream: Stream) -> Text {
        let name = format_compact!("/dev/fd/{number}");
        self.written.insert(name.clone(), stream);
        name
    }

    /// The path of a new descriptor that gives `stream`.
    pub fn open_pipe(&mut self, stream: Stream) -> Text {
        self.open_descriptor(63 + self.written.len(), stream)
    }

    /// What can be read from the descriptor `number`.
    pub fn descriptor(&mut self, number: &str) -> Stream {
        let name = format_compact!("/dev/fd/{number}");
        match self.written.contains_key(&name) {
            true => self.contents(&name),
            false => Stream::unknown(Commands::new()),
        }
    }

    /// Notes that the call makes a link at `path`.
    pub fn link(&mut self, path: Text, target: Text) {
        self.links.push((path, target));
    }
}
