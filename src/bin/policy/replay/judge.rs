//! Judges past calls as the hook would have, keeping a transcript's counters as it goes.

use std::{
    collections::{BTreeMap, VecDeque},
    path::PathBuf,
};

use toolpf::{Context, Decision, Machine, Outcome, Policy, Session, Updates, Workspace};

use crate::{
    setup::Options,
    state::{Time, record::RecordedCall},
};

/// The most calls that wait for their outcome; a transcript does not give every call one.
const OPEN_CALLS: usize = 256;

pub struct PastCall {
    /// The ledger's id for it, or the harness's.
    pub id: Option<String>,
    pub time: Option<Time>,
    pub call: RecordedCall,
    pub facts: BTreeMap<String, String>,
    pub attribution: Option<String>,
    /// The counters at the time, which only the ledger knows.
    pub counters: Option<Session>,
}

pub struct Judge<'a> {
    policy: Policy,
    options: &'a Options,
    session: Session,
    open: VecDeque<(String, Updates)>,
    /// The last call's root and workspace: finding a project's root reads the disk.
    workspace: Option<(PathBuf, Workspace)>,
}

impl<'a> Judge<'a> {
    pub fn new(policy: Policy, options: &'a Options) -> Self {
        Self { policy, options, session: Session::new(), open: VecDeque::new(), workspace: None }
    }

    pub fn has_counters(&self) -> bool {
        self.policy.has_counters()
    }

    pub fn start_session(&mut self) {
        self.session = Session::new();
        self.open.clear();
    }

    pub fn decide(&mut self, past: &PastCall) -> Decision {
        let root = &past.call.root;
        self.workspace.take_if(|(known, _)| known != root);
        let find = || (root.clone(), self.options.workspace(Some(root), None));
        let (_, workspace) = self.workspace.get_or_insert_with(find);
        let call = match past.call.call(workspace) {
            Ok(call) => call.attribution(past.attribution.clone().unwrap_or_default()),
            Err(cause) => return Decision::failure(cause.to_string()),
        };

        let mut context = Context::new().session(past.counters.as_ref().unwrap_or(&self.session));
        if !self.options.no_host && !past.call.no_host {
            context = context.host(&Machine);
        }
        let given = self.options.fact.iter().map(|(name, value)| (name, value));
        for (name, value) in past.facts.iter().chain(given) {
            context = context.fact(name, value);
        }
        let decision = self.policy.decide_with(&call, &context);
        if past.counters.is_none() {
            self.count(past.id.as_deref(), &decision);
        }
        decision
    }

    fn count(&mut self, id: Option<&str>, decision: &Decision) {
        if decision.verdict().refuses() {
            return self.session.apply(decision.updates(), Outcome::Refused);
        }
        let waiting = self.session.start(decision.updates());
        if let Some(id) = id.filter(|_| !waiting.is_empty()) {
            self.open.drain(..self.open.len().saturating_sub(OPEN_CALLS - 1));
            self.open.push_back((id.to_owned(), waiting));
        }
    }

    pub fn end(&mut self, id: &str, outcome: Outcome) {
        let index = self.open.iter().rposition(|(open, _)| open == id);
        if let Some((_, waiting)) = index.and_then(|index| self.open.remove(index)) {
            self.session.apply(&waiting, outcome);
        }
    }
}
