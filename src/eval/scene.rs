//! A call as the rules see it.

use std::{sync::Arc, time::SystemTime};

use super::lineage::Lineage;
use crate::{
    action::Effects,
    call::Call,
    context::Context,
    loss::{Assessor, Standing},
    pattern::Folders,
    table::Table,
    text::Text,
};

/// What is the same for every action of a call.
pub(crate) struct Scene<'a> {
    pub table: &'a Table,
    pub call: &'a Call,
    pub effects: &'a Arc<Effects>,
    pub(super) facts: &'a [(Text, Text)],
    pub(super) lineage: Lineage<'a>,
    pub(super) assessor: Option<Assessor<'a>>,
    pub(super) assumed: Standing,
    pub time: Option<SystemTime>,
}

impl<'a> Scene<'a> {
    pub fn new(
        table: &'a Table,
        call: &'a Call,
        effects: &'a Arc<Effects>,
        facts: &'a [(Text, Text)],
    ) -> Self {
        Self {
            table,
            call,
            effects,
            facts,
            lineage: Lineage::new(&effects.commands),
            assessor: None,
            assumed: Standing::InDoubt,
            time: None,
        }
    }

    /// This scene, at the time of `context`, and with its machine to ask what would be lost.
    pub fn on(self, context: &Context<'a>) -> Self {
        let host = context.host.filter(|_| context.assumed.is_none());
        let assessor = host.map(|host| Assessor::new(host, context.origins));
        Self { assessor, assumed: context.assumed.unwrap_or_default(), time: context.time, ..self }
    }

    pub(super) fn attribution(&self) -> Option<&str> {
        self.call.attribution.as_deref().or(self.effects.attribution.as_deref())
    }

    pub(super) fn folders(&self) -> Folders<'a> {
        let workspace = &self.call.workspace;
        Folders {
            root: Some(&workspace.root),
            home: Some(workspace.home_folder()),
            folds_case: self.effects.folds_case,
        }
    }
}
