//! The file effects and spawned commands that Python, JavaScript, Perl or Ruby code spells out.
//!
//! [`tree`] gives the four languages one shape. An evaluator then walks it once, taking every
//! branch and following constants, and [`library`] says what each language's functions do.

mod branches;
mod calls;
mod compute;
mod effects;
mod evaluator;
mod expression;
mod finding;
mod library;
mod modules;
mod objects;
mod options;
mod quoting;
mod read;
mod spaces;
mod statement;
#[cfg(test)]
mod tests;
mod tree;
mod value;

pub use read::read;
