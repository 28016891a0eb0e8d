//! The message for the agent. The agent acts on it, so its sentences come from us and the policy
//! alone: text from the call appears only [`Quoted`].

use std::fmt;

use crate::{
    decision::{Decision, Reason},
    redact,
    text::{Quoted, escaped, is_deceptive},
    verdict::Verdict,
};

/// Harnesses cut long messages short, and the last line must survive.
const MOST_REASONS: usize = 10;

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let opening = match self.verdict {
            Verdict::Pass => return Ok(()),
            Verdict::Warn => "Policy warning: this call is allowed, but a rule objects to it.",
            Verdict::Ask if self.is_mistyped() => "This call was not run, as it does not parse.",
            Verdict::Ask => "This call needs a person's approval.",
            Verdict::Block if self.declined => "A person declined this call.",
            Verdict::Block => "This call is blocked.",
        };
        f.write_str(opening)?;
        let framing = self.framing();
        if let Some((cause, _)) = framing {
            write!(f, " {cause}")?;
        }
        if self.error.is_some() || !self.reasons.is_empty() {
            write!(f, "\n\n{}", self.objections())?;
        }
        framing.map_or(Ok(()), |(_, next_step)| write!(f, "\n\n{next_step}"))
    }
}

impl Decision {
    /// Whether all that stops the call is a syntax error in its own text. That is the agent's to
    /// mend, and nothing to ask a person about.
    pub(crate) fn is_mistyped(&self) -> bool {
        let is_slip = |reason: &Reason| {
            let (effects, action) = (&reason.action.effects, reason.action.found());
            reason.rule.line() == 0 && !action.scripted && effects.remark(action).is_some()
        };
        let mut refusing = self.reasons.iter().filter(|reason| reason.verdict.refuses());
        self.verdict == Verdict::Ask && self.error.is_none() && refusing.all(is_slip)
    }

    /// What a refusal says of its cause before the objections, and of the next step after them.
    fn framing(&self) -> Option<(&'static str, &'static str)> {
        const DECIDED: &str = "That is a policy decision, not a tool failure.";
        let shown = self.reasons.iter().take(MOST_REASONS);
        let mut refusing = shown.filter(|reason| reason.verdict.refuses()).peekable();
        let advises =
            |reason: &Reason| reason.rule.instead().or(reason.rule.try_command()).is_some();
        if !self.verdict.refuses() {
            None
        } else if self.is_mistyped() {
            Some(("That is no policy decision.", "Mend it, and send it again."))
        } else if self.is_final {
            Some((
                "That is the decision of this machine's administrator, and no approval lifts it.",
                "Do not look for another way to the same effect. If it is needed, say why to the user.",
            ))
        } else if self.error.is_some() && !self.declined && refusing.peek().is_none() {
            Some((
                "No rule refused it, but it could not be checked.",
                "If the cause is in your call, mend it. If not, tell the user, and do not work around the check.",
            ))
        } else if refusing.any(advises) {
            Some((
                DECIDED,
                "Follow that advice, and do not work around the rule. If only this call will do, say why to the user.",
            ))
        } else {
            Some((
                DECIDED,
                "Do not look for another way to the same effect. If it is needed, say why to the user.",
            ))
        }
    }

    /// The message without the sentences that address the agent: what to show the person who
    /// answers an [`Ask`](Verdict::Ask).
    pub fn objections(&self) -> String {
        let error = self.error.iter().map(|cause| {
            format!("The call could not be judged: {}", Indented(&redact::prose(cause)))
        });
        let reasons = self.reasons.iter().take(MOST_REASONS).map(Reason::to_string);
        let more = self.reasons.len().saturating_sub(MOST_REASONS);
        let more = (more > 0).then(|| format!("{more} more rules object."));
        error.chain(reasons).chain(more).collect::<Vec<_>>().join("\n\n")
    }
}

/// The rule, what it objects to, and its advice.
impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = match self.verdict {
            Verdict::Block => "blocks",
            Verdict::Ask => "asks about",
            Verdict::Warn | Verdict::Pass => "warns about",
        };
        let (effects, action) = (&self.action.effects, self.action.found());
        write!(
            f,
            "Rule {} {verb} {} {}",
            Indented(&self.rule.to_string()),
            action.kind.name(),
            Quoted(&redact::subject(effects, action))
        )?;
        if let Some((script, line)) = effects.script_line(action) {
            write!(f, " at line {line} of {}", Quoted(&script))?;
        }
        if self.more > 0 {
            write!(f, " and {} more", self.more)?;
        }
        if let Some(loss) = self.action.loss() {
            write!(f, "\n  {:8} {loss}", "loses:")?;
        }
        if let Some(remark) = effects.remark(action) {
            write!(f, "\n  {:8} {}", "note:", escaped(&redact::prose(&remark)))?;
        }
        let rule = &self.rule;
        for (name, text, remark) in [
            ("because:", rule.because(), ""),
            ("instead:", rule.instead(), ""),
            // Its author never saw this call, so any file or branch that it names may be another.
            ("try:", rule.try_command(), "  # an example: adapt it to your call"),
            ("owner:", rule.owner(), ""),
        ] {
            if let Some(text) = text {
                write!(f, "\n  {name:8} {}{remark}", Indented(text))?;
            }
        }
        Ok(())
    }
}

/// Text from a policy, which may be a stranger's: it keeps its lines, and cannot drive a terminal.
struct Indented<'a>(&'a str);

impl fmt::Display for Indented<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for piece in self.0.split_inclusive(is_deceptive) {
            let mut chars = piece.chars();
            match chars.next_back() {
                Some('\n') => write!(f, "{}\n    ", chars.as_str())?,
                Some(last) if is_deceptive(last) && last != '\t' => {
                    write!(f, "{}{}", chars.as_str(), last.escape_default())?
                }
                _ => f.write_str(piece)?,
            }
        }
        Ok(())
    }
}
