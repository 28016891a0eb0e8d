//! What programs do with their arguments, as data. [`Program`] says how to read an entry.

mod agents;
mod cloud;
mod databases;
mod description;
mod files;
mod git;
mod handler;
mod index;
mod interpreters;
mod network;
mod packages;
mod program;
mod shell;
mod text;
mod wrappers;

pub(crate) use self::{
    description::{Described, Description, Place},
    handler::{Builtin, Git, Handler, Language, Notation, Printer, Transfer},
    index::program,
    program::{Opt, Program, Role, Takes},
};
