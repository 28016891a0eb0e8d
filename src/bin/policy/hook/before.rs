//! Before a call runs: judge it, then apply approvals and shadow mode, count it and record it.

use std::{cell::OnceCell, mem::ManuallyDrop, path::PathBuf};

use anyhow::Result;
use toolpf::{
    Call, Decision, Session, Verdict,
    harness::{Answer, PayloadError, Reply},
};

use super::{Hook, is_shadow, shadowed};
use crate::{
    setup::{self, Loaded, Options},
    state::{
        Time, approvals,
        delivery::Delivery,
        followups::Followup,
        ledger::Ledger,
        record::{Happening, Record, RecordedCall, RecordedPolicy},
        redact::Redactor,
        sessions::{Fate, SessionFile},
    },
};

/// What becomes of a call, given the policy's decision.
enum Ruling {
    /// It passes, or draws a warning.
    Runs,
    /// A person approved the refusal with this id.
    Released(String),
    Shadowed,
    /// With the subject that an approval of it would have.
    Asked(String),
    Refused(String),
}

impl Ruling {
    fn fate(&self) -> Fate {
        match self {
            Self::Runs | Self::Released(_) | Self::Shadowed => Fate::Started,
            Self::Asked(_) => Fate::Asked,
            Self::Refused(_) => Fate::Refused,
        }
    }
}

struct Judge<'a> {
    hook: &'a Hook<'a>,
    /// The hook's own, without the host if the call runs on another machine.
    options: Options,
    root: PathBuf,
    cwd: PathBuf,
    facts: Vec<(String, String)>,
    policy: Loaded,
    now: Time,
    /// The session's name and this delivery, which a plain pass never needs.
    names: OnceCell<(String, Delivery)>,
}

pub fn reply(hook: &Hook<'_>) -> Reply {
    let event = hook.event;
    let project = hook.project();
    let root = if hook.options.no_host {
        hook.options.root(Some(&project), event.cwd())
    } else {
        project.clone()
    };
    let cwd = root.join(event.cwd().unwrap_or(&root));
    let options =
        Options { no_host: hook.options.no_host || event.is_remote(), ..hook.options.clone() };
    // Exit frees the policy faster than dropping it would.
    let judge = ManuallyDrop::new(Judge {
        hook,
        facts: options.facts(&cwd),
        cwd,
        policy: options.load(&project),
        options,
        root,
        now: Time::now(),
        names: OnceCell::new(),
    });
    let (decision, ruling, counters) = match judge.policy.policy() {
        Ok(policy) if policy.has_counters() => judge.decide_in_session(),
        _ => judge.ruled(judge.decide(&Session::new()), Session::new()),
    };
    judge.announce(&decision, &ruling, &counters)
}

impl Judge<'_> {
    fn names(&self) -> &(String, Delivery) {
        self.names.get_or_init(|| {
            let session = self.hook.session();
            let delivery = self.hook.delivery(&session);
            (session, delivery)
        })
    }

    fn call(&self) -> Result<Call, PayloadError> {
        self.hook.event.call(&self.options.workspace_at(&self.root))
    }

    fn decide(&self, counters: &Session) -> Decision {
        match self.call() {
            Ok(call) => {
                self.policy.decide(&call, &self.options.context_with(&self.facts).session(counters))
            }
            Err(cause) => Decision::failure(cause.to_string()),
        }
    }

    fn ruled(&self, decision: Decision, counters: Session) -> (Decision, Ruling, Session) {
        let ruling = self.rule(&decision);
        (decision, ruling, counters)
    }

    /// The session stays locked from reading its counters to changing them. A change that cannot
    /// be stored refuses the call, since a later refusal may depend on it.
    fn decide_in_session(&self) -> (Decision, Ruling, Session) {
        let (file, counters, decision) = match self.open_session() {
            Ok(opened) => opened,
            Err(cause) => {
                let decision = self.decide(&Session::new()).with_failure(format!("{cause:#}"));
                return self.ruled(decision, Session::new());
            }
        };
        let ruling = self.rule(&decision);
        if self.changes_session(&decision)
            && let Err(cause) =
                file.begin(&self.names().1, self.now, decision.updates(), ruling.fate())
        {
            let decision = decision.with_failure(format!("{cause:#}"));
            return match ruling {
                Ruling::Runs => self.ruled(decision, counters),
                ruling => (decision, ruling, counters),
            };
        }
        (decision, ruling, counters)
    }

    fn open_session(&self) -> Result<(SessionFile, Session, Decision)> {
        let (session, delivery) = self.names();
        let mut file = SessionFile::open(&setup::state_folder()?, session)?;
        let mut counters = file.counters(delivery, self.now).clone();
        let mut decision = self.decide(&counters);
        if !file.exists() && self.changes_session(&decision) {
            file = file.create()?;
            if *file.counters(delivery, self.now) != counters {
                counters = file.counters(delivery, self.now).clone();
                decision = self.decide(&counters);
            }
        }
        Ok((file, counters, decision))
    }

    fn changes_session(&self, decision: &Decision) -> bool {
        !decision.updates().is_empty() && !self.hook.event.is_review_only()
    }

    fn rule(&self, decision: &Decision) -> Ruling {
        if !decision.verdict().refuses() {
            return Ruling::Runs;
        }
        if is_shadow() {
            return Ruling::Shadowed;
        }
        let subject = approvals::subject(&self.names().1, &decision.to_string(), &self.actions());
        if let Some(refusal) = self.spend_approval(&subject) {
            Ruling::Released(refusal)
        } else if decision.verdict() == Verdict::Ask && self.hook.event.can_ask() {
            Ruling::Asked(subject)
        } else {
            Ruling::Refused(subject)
        }
    }

    /// What the call would do, as `policy approve` lists it. A refusal names only a few of these.
    fn actions(&self) -> Vec<String> {
        let (Ok(policy), Ok(call)) = (self.policy.policy(), self.call()) else { return Vec::new() };
        policy.explain(&call, &self.options.context_with(&self.facts)).actions().collect()
    }

    /// An approval that cannot be read, or marked as spent, is no approval.
    fn spend_approval(&self, subject: &str) -> Option<String> {
        let (session, delivery) = self.names();
        let state = setup::state_folder().ok().filter(|_| !self.hook.event.is_review_only())?;
        approvals::spend(&state, session, subject, delivery, self.now).ok()?
    }

    /// Records what happened, and words the answer.
    fn announce(&self, decision: &Decision, ruling: &Ruling, counters: &Session) -> Reply {
        let event = self.hook.event;
        let pass = || event.reply(if decision.is_granted() { Answer::Grant } else { Answer::Pass });
        let happening = match ruling {
            Ruling::Runs if decision.verdict() == Verdict::Warn => Happening::Warned,
            Ruling::Runs if decision.logged().is_empty() => return pass(),
            Ruling::Runs => Happening::Logged,
            Ruling::Released(_) => Happening::Released,
            Ruling::Shadowed => Happening::Shadowed,
            Ruling::Asked(_) => Happening::Asked,
            Ruling::Refused(_) => Happening::Refused,
        };
        let mut message = decision.to_string();
        let recorded = (!event.is_review_only())
            .then(|| self.record(happening, decision, ruling, counters))
            .transpose();
        let note = match (&recorded, ruling) {
            (Ok(Some(id)), Ruling::Asked(_) | Ruling::Refused(_)) => format!(
                "They can allow it once by running `policy approve {id}` in their own terminal. \
                 Then repeat the call unchanged."
            ),
            (Ok(_), _) => String::new(),
            (Err(cause), Ruling::Asked(_) | Ruling::Refused(_)) => {
                format!("This refusal cannot be approved, as it was not recorded: {cause:#}")
            }
            (Err(cause), _) => format!("toolpf did not record this call: {cause:#}"),
        };
        if matches!(ruling, Ruling::Released(_)) {
            message.clear();
        }
        let message = format!("{}\n{note}", message.trim_end()).trim().to_owned();
        match ruling {
            Ruling::Refused(_) => event.reply(Answer::Block(&message)),
            Ruling::Asked(_) => event.reply(Answer::Ask(&message)),
            Ruling::Shadowed => event.reply(Answer::Warn(&shadowed(&message))),
            _ if message.is_empty() => pass(),
            _ => event.reply(Answer::Warn(&message)),
        }
    }

    /// Appends to the ledger, leaves word for the post-tool event, and gives the record's id.
    fn record(
        &self,
        happening: Happening,
        decision: &Decision,
        ruling: &Ruling,
        counters: &Session,
    ) -> Result<String> {
        let event = self.hook.event;
        let (session, delivery) = self.names();
        let mut redactor = Redactor::new();
        let input = redactor.input(event.input());

        let mut record = Record {
            call: Some(RecordedCall {
                harness: event.harness().to_string(),
                session: event.session().map(str::to_owned),
                root: self.root.to_string_lossy().into_owned().into(),
                cwd: self.cwd.to_string_lossy().into_owned().into(),
                tool: event.tool().to_owned(),
                input,
                agent: event.agent().map(str::to_owned),
                mode: event.mode().map(str::to_owned),
                withheld: redactor.has_withheld(),
                no_host: self.options.no_host,
            }),
            counters: counters.counters().map(|(name, count)| (name.to_owned(), count)).collect(),
            facts: self
                .facts
                .iter()
                .map(|(name, value)| (name.clone(), redactor.text(value)))
                .collect(),
            policy: RecordedPolicy::new(self.policy.policy().ok(), self.options.policy.as_deref()),
            delivery: Some(delivery.clone()),
            ..Record::new(happening, decision, &redactor)?
        };
        match ruling {
            Ruling::Released(refusal) => record.refusal = Some(refusal.clone()),
            Ruling::Asked(subject) | Ruling::Refused(subject) => {
                record.subject = Some(subject.clone());
            }
            Ruling::Runs | Ruling::Shadowed => {}
        }
        let warning = || redactor.message(&decision.to_string());
        let followup = match happening {
            Happening::Asked => Some(Followup::Asked { asked: record.id.clone() }),
            Happening::Warned if event.defers_warnings() => {
                Some(Followup::Warning { warning: warning() })
            }
            Happening::Shadowed if event.defers_warnings() => {
                Some(Followup::Warning { warning: shadowed(&warning()) })
            }
            _ => None,
        };
        Ledger::locate()?.append(&record)?;
        if let Some(followup) = followup {
            followup.leave(&setup::state_folder()?, session, delivery)?;
        }
        Ok(record.id)
    }
}
