//! A call to the actions that it would take.

mod patch;
mod scripts;
mod sql;

use crate::{
    action::{Effects, Kind},
    call::Call,
    catalog::Description,
    host::Host,
    text::Text,
};

/// The paths that a policy's refusing rules name.
pub(crate) trait Guarded {
    /// Those for actions of `kind` that lie strictly below `folder`, where `.` means `root`. Each
    /// may hold wildcard marks, and comes with whether the rule guards the whole tree under it.
    fn below(&self, kind: Kind, folder: &str, root: &str) -> Vec<(Text, bool)>;
}

pub(crate) fn lower(
    _call: &Call,
    _host: Option<&dyn Host>,
    _described: &[Description],
    _guarded: &dyn Guarded,
) -> Effects {
    Effects::default()
}
