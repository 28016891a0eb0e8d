//! The table, a call's actions and the session to a decision.
//!
//! `explain` runs this same code, and only adds a record of what matched.

mod branch;
mod conditions;
mod evaluate;
mod grant;
mod input;
mod lineage;
mod ruling;
mod scene;
mod tally;

pub(crate) use self::{
    conditions::Obstacle,
    evaluate::evaluate,
    ruling::{Passage, Ruling},
    scene::Scene,
    tally::Tally,
};
