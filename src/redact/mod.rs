//! Takes credentials and file contents out of what is stored, listed or told to an agent.
//!
//! What is left must still show a person the operation: programs, options, paths and code stay.

mod code;
mod contents;
mod credentials;
mod found;
mod listing;
mod passwords;
#[cfg(feature = "guard")]
mod redactor;
mod spelling;
mod subject;
mod unquoted;

#[cfg(feature = "guard")]
pub use self::redactor::Redactor;
pub(crate) use self::{
    credentials::holds_credentials,
    found::WITHHELD,
    listing::Listing,
    subject::{prose, subject},
};
