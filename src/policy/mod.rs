//! The public handle, and how one is put together.

mod builder;
mod handle;

pub use self::{builder::PolicyBuilder, handle::Policy};
