//! What programs do with their arguments.

mod description;

pub(crate) use description::{Described, Description, Place};
