//! The decision table: a policy's rules as flat rows, in order, with an index over them.

mod guarded;
mod index;
mod print;
mod row;
mod ruleset;

pub(crate) use self::{
    row::{Check, Condition, CounterUpdate, Exception, Kinds, Row, Until},
    ruleset::Table,
};
pub(crate) use crate::condition::{Field, Keyed, Property};
