//! Before a call runs: judge it, then apply approvals and shadow mode, count it and record it.
//!
//! A call that simply passes, and can make no file, touches no state and hashes nothing.

use std::{
    cell::OnceCell,
    time::{Duration, Instant},
};

use anyhow::{Result, anyhow, ensure};

use super::{
    deadline,
    handle::{Facts, Guard, context},
    judgement::{Judgement, shadowed},
    origins::{self, SessionFiles},
    request::Request,
    sameness,
    store::{
        Time, approvals,
        delivery::Names,
        doings,
        followups::Followup,
        record::{Happening, Record, RecordedCall, RecordedPolicy, Scope},
        sessions::{Admission, SessionFile},
        standing,
    },
    subject::{Witness, subject},
};
use crate::{
    context::Context, decision::Decision, harness::Event, host::Host, limits, policy::Policy,
    redact::Redactor, session::Session, verdict::Verdict,
};

/// How long a failure's record may take. The ledger may be the very thing that is stuck.
const RECORDING: Duration = Duration::from_secs(1);

impl Guard {
    /// The whole cycle, within the deadline.
    pub(super) fn judge(&self, request: Request) -> Judgement {
        let Some(limit) = self.settings.deadline else {
            return Cycle::new(self, &request, None).run();
        };
        let (guard, due) = (self.clone(), Instant::now().checked_add(limit));
        deadline::within(limit, move || Cycle::new(&guard, &request, due).run())
            .unwrap_or_else(|cause| self.fail(&cause))
    }

    /// Refuses a call that could not be judged at all.
    pub(super) fn fail(&self, cause: &str) -> Judgement {
        let decision = Decision::failure(cause);
        // The system's policy might have blocked it.
        let is_shadow = self.settings.is_shadow && self.sources().system_files().next().is_none();
        let (happening, verdict, message) = if is_shadow {
            (Happening::Shadowed, Verdict::Warn, shadowed(&decision))
        } else {
            let message = format!(
                "This call is blocked, as toolpf could not judge it: {cause}\nTell the user."
            );
            (Happening::Refused, Verdict::Block, message)
        };
        let (guard, failure) = (self.clone(), decision.clone());
        // Best effort: the message names the cause in any case.
        let recorded = deadline::within(RECORDING, move || -> Result<String> {
            let record = Record::new(happening, &failure, &Redactor::new())?;
            let record = Record { verdict: Verdict::Block, ..record };
            guard.store()?.ledger().append(&record).map(|()| record.id)
        });
        let id = recorded.ok().and_then(Result::ok);
        Judgement { verdict, decision, message, id, names: None }
    }
}

/// What becomes of a call, given the policy's decision.
enum Course {
    /// It passes, or draws a warning.
    Runs,
    /// A person approved the refusal with this id.
    Released(String),
    Shadowed,
    /// With the subject that an approval of it would have.
    Asked(Option<String>),
    Refused(Option<String>),
    /// The system's policy blocks it.
    Final,
}

impl Course {
    fn admission(&self) -> Admission {
        match self {
            Self::Runs | Self::Released(_) | Self::Shadowed => Admission::Started,
            Self::Asked(_) => Admission::Asked,
            Self::Refused(_) | Self::Final => Admission::Refused,
        }
    }
}

struct Cycle<'a> {
    guard: &'a Guard,
    request: &'a Request,
    witness: Option<Witness<'a>>,
    facts: Facts,
    now: Time,
    /// After this the caller has been given a refusal, so nothing more may be stored.
    due: Option<Instant>,
    names: OnceCell<Result<Names, String>>,
}

impl<'a> Cycle<'a> {
    fn new(guard: &'a Guard, request: &'a Request, due: Option<Instant>) -> Self {
        let (witness, facts) = (guard.host().map(Witness::new), guard.facts_for(&request.call));
        Self { guard, request, witness, facts, now: Time::now(), due, names: OnceCell::new() }
    }

    fn run(self) -> Judgement {
        let (decision, course, counters) = match self.guard.layers().any(Policy::has_counters) {
            true => self.decide_in_session(),
            false => self.settled(self.decide(&Session::new()), Session::new()),
        };
        if course.admission() != Admission::Refused {
            // Without the note, what the call makes is only taken for someone else's.
            drop(self.note_doings(&decision));
        }
        self.announce(decision, &course, &counters)
    }

    /// Notes that the call may make files, if a rule could later ask whose they are.
    fn note_doings(&self, decision: &Decision) -> Result<()> {
        let is_wanted =
            self.guard.layers().any(Policy::asks_about_loss) && !self.request.is_review_only();
        let host = self.guard.host().filter(|_| is_wanted);
        let effects = decision.actions().first().map(|action| &action.effects);
        match host.zip(effects).and_then(|(host, effects)| origins::plan(host, effects)) {
            Some(plan) => Ok(doings::begin(self.guard.store()?, self.names()?, plan)?),
            None => Ok(()),
        }
    }

    /// The call's names in the state. Whatever reads or changes that needs them.
    fn names(&self) -> Result<&Names> {
        ensure!(self.due.is_none_or(|due| Instant::now() < due), "the deadline passed");
        let settings = &self.guard.settings;
        let names = self.names.get_or_init(|| {
            (self.request.names(settings.workspace.root(), settings.rules.file()))
                .map_err(|error| error.to_string())
        });
        names.as_ref().map_err(|cause| anyhow!("cannot name the call: {cause}"))
    }

    fn decide(&self, counters: &Session) -> Decision {
        if let Some(cause) = &self.request.fault {
            // No approval may carry a call that cannot be read past the system's policy.
            let decision = Decision::failure(cause);
            return match self.guard.layers().system.is_empty() {
                true => decision,
                false => Decision { verdict: Verdict::Block, is_final: true, ..decision },
            };
        }
        let host = self.witness.as_ref().map(|witness| witness as &dyn Host);
        let (guard, request) = (self.guard, self.request);
        let doings = || {
            let names =
                request.names(guard.workspace().root(), guard.settings.rules.file()).ok()?;
            doings::read(guard.store().ok()?, &names.session).ok()
        };
        let origins = host.map(|host| SessionFiles::new(host, &doings));
        let context =
            Context { origins: origins.as_ref().map(|it| it as _), ..context(host, &self.facts) };
        self.guard.layers().decide(&self.request.call, &context.session(counters))
    }

    fn settled(&self, decision: Decision, counters: Session) -> (Decision, Course, Session) {
        let course = self.course(&decision);
        (decision, course, counters)
    }

    /// The session stays locked from reading its counters to changing them. A change that cannot
    /// be stored refuses the call, since a later refusal may depend on it.
    fn decide_in_session(&self) -> (Decision, Course, Session) {
        let (file, counters, decision) = match self.open_session() {
            Ok(opened) => opened,
            Err(cause) => {
                let decision = self.decide(&Session::new()).with_failure(format!("{cause:#}"));
                return self.settled(decision, Session::new());
            }
        };
        let course = self.course(&decision);
        let begin = |names: &Names| {
            file.begin(&names.delivery, self.now, decision.updates(), course.admission())
        };
        if self.changes_session(&decision)
            && let Err(cause) = self.names().and_then(begin)
        {
            let decision = decision.with_failure(format!("{cause:#}"));
            return match course {
                Course::Runs => self.settled(decision, counters),
                course => (decision, course, counters),
            };
        }
        (decision, course, counters)
    }

    fn open_session(&self) -> Result<(SessionFile<'a>, Session, Decision)> {
        let Names { session, delivery } = self.names()?;
        let mut file = SessionFile::open(self.guard.store()?, session)?;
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
        !decision.updates().is_empty() && !self.request.is_review_only()
    }

    fn course(&self, decision: &Decision) -> Course {
        if !decision.verdict().refuses() {
            return Course::Runs;
        }
        if decision.is_final {
            return Course::Final;
        }
        if self.guard.settings.is_shadow {
            return Course::Shadowed;
        }
        let subject = self.names().ok().and_then(|names| {
            subject(&names.delivery.key, decision, &self.facts, self.witness.as_ref())
        });
        let can_ask =
            self.guard.settings.can_ask && self.request.event().is_none_or(Event::can_ask);
        let once = || self.spend_approval(subject.as_deref()?);
        match self.standing_approval(decision).or_else(once) {
            Some(refusal) => Course::Released(refusal),
            None if decision.verdict() == Verdict::Ask && can_ask && !decision.is_mistyped() => {
                Course::Asked(subject)
            }
            None => Course::Refused(subject),
        }
    }

    #[inline(never)]
    fn standing_approval(&self, decision: &Decision) -> Option<String> {
        let needs = || sameness::needs(&self.request.call, decision);
        standing::covering(self.guard.store().ok()?, &self.names().ok()?.session, needs).ok()?
    }

    /// An approval that cannot be read, or marked as spent, is no approval.
    #[inline(never)]
    fn spend_approval(&self, subject: &str) -> Option<String> {
        let store = self.guard.store().ok().filter(|_| !self.request.is_review_only())?;
        approvals::spend(store, self.names().ok()?, subject, self.now).ok()?
    }

    /// Records what happened, and words the answer.
    fn announce(self, decision: Decision, course: &Course, counters: &Session) -> Judgement {
        let happening = match course {
            Course::Runs if decision.verdict() == Verdict::Warn => Some(Happening::Warned),
            Course::Runs if decision.logged().is_empty() => None,
            Course::Runs => Some(Happening::Logged),
            Course::Released(_) => Some(Happening::Released),
            Course::Shadowed => Some(Happening::Shadowed),
            Course::Asked(_) => Some(Happening::Asked),
            Course::Refused(_) | Course::Final => Some(Happening::Refused),
        };
        let recorded = (happening.filter(|_| !self.request.is_review_only()))
            .map(|happening| self.record(happening, &decision, course, counters))
            .transpose();
        let message = match course {
            Course::Released(_) => String::new(),
            Course::Shadowed => shadowed(&decision),
            _ => decision.to_string(),
        };
        let note = self.note(course, &recorded);
        let message = format!("{}\n{note}", message.trim_end()).trim().to_owned();
        let verdict = match course {
            Course::Refused(_) | Course::Final => Verdict::Block,
            Course::Asked(_) => Verdict::Ask,
            _ if message.is_empty() => Verdict::Pass,
            _ => Verdict::Warn,
        };
        let names = self.names.into_inner().and_then(Result::ok);
        Judgement { verdict, decision, message, id: recorded.ok().flatten(), names }
    }

    /// What the agent is told of the call's record.
    fn note(&self, course: &Course, recorded: &Result<Option<String>>) -> String {
        let (Course::Asked(subject) | Course::Refused(subject)) = course else {
            let lost = |cause| format!("toolpf did not record this call: {cause:#}");
            return recorded.as_ref().err().map(lost).unwrap_or_default();
        };
        let is_on_disk = self.guard.store().is_ok_and(|store| store.folder().is_some());
        match (recorded, subject) {
            (Err(cause), _) => {
                format!("This refusal cannot be approved, as it was not recorded: {cause:#}")
            }
            (Ok(Some(_)), None) => {
                "This refusal cannot be approved, as the call runs a file that is too large.".into()
            }
            (Ok(Some(id)), Some(_)) if is_on_disk => format!(
                "They can allow it once by running `policy approve {id}` in their own terminal. \
                 Then repeat the call unchanged."
            ),
            (Ok(_), _) => String::new(),
        }
    }

    /// Appends to the ledger, leaves word for the call's end, and gives the record's id.
    fn record(
        &self,
        happening: Happening,
        decision: &Decision,
        course: &Course,
        counters: &Session,
    ) -> Result<String> {
        let (guard, request, names) = (self.guard, self.request, self.names()?);
        let mut redactor = Redactor::new();
        let call = RecordedCall {
            session: request.session().map(str::to_owned),
            no_host: self.witness.is_none(),
            ..RecordedCall::new(&request.call, &request.cwd(), &mut redactor)?
        };
        let facts = self.facts.iter().map(|(name, value)| (name.clone(), redactor.text(value)));
        let mut record = Record {
            call: Some(call),
            counters: counters.counters().map(|(name, count)| (name.to_owned(), count)).collect(),
            facts: facts.collect(),
            policy: RecordedPolicy::new(guard.policy().ok(), guard.settings.rules.file()),
            delivery: Some(names.delivery.clone()),
            ..Record::new(happening, decision, &redactor)?
        };
        match course {
            Course::Released(refusal) => record.refusal = Some(refusal.clone()),
            Course::Asked(subject) | Course::Refused(subject) => {
                let is_named =
                    request.session().is_some() && decision.refusals.len() <= limits::EXPANSION;
                let keys = is_named.then(|| sameness::keys(&request.call, decision)).flatten();
                record.scope = keys.map(|keys| Scope { session: names.session.clone(), keys });
                record.subject.clone_from(subject);
            }
            Course::Final => record.is_final = true,
            Course::Runs | Course::Shadowed => {}
        }
        let warning = |text: String| Followup::Warning { warning: redactor.message(&text) };
        let defers = request.event().is_some_and(Event::defers_warnings);
        let followup = match happening {
            Happening::Asked => Some(Followup::Asked { asked: record.id.clone() }),
            Happening::Warned if defers => Some(warning(decision.to_string())),
            Happening::Shadowed if defers => Some(warning(shadowed(decision))),
            _ => None,
        };
        let store = guard.store()?;
        store.ledger().append(&record)?;
        if let Some(followup) = followup {
            followup.leave(store, names)?;
        }
        Ok(record.id)
    }
}
