//! Which actions each rule can match, and how two rules' actions relate.
//!
//! Every answer errs towards silence: "covers" and "never matches" are proofs, while "may overlap"
//! is what is left when nothing could be proved. Bounds keep the work on a pair of rules
//! small; passing one only makes an answer unsure.

mod fact;
mod folders;
mod lift;
mod liveness;
mod reach;
mod set;
mod shape;
mod sparing;

pub(crate) use self::{
    liveness::Liveness,
    reach::{Cover, Reach},
    sparing::{sparing_rows, sparing_tables},
};
