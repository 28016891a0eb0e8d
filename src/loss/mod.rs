//! What an action would destroy, and whether that can be had again. It is worked out only when a
//! verdict hangs on it, from the disk, git, and what the call and its session have done before.

mod assessor;
mod discards;
mod earlier;
mod files;
mod findings;
mod inquiry;
mod machine;
mod patterns;
mod snapshot;

#[cfg(feature = "guard")]
pub(crate) use self::earlier::runs_unknown_code;
pub(crate) use self::{
    assessor::Assessor,
    findings::{Loss, Standing},
    machine::Origins,
};
