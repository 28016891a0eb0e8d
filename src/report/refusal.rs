//! The message for the agent. The agent acts on it, so its sentences come from us and the policy
//! alone: text from the call appears only [`Quoted`].

use std::fmt;

use crate::{
    decision::{Decision, Reason},
    text::{Quoted, is_deceptive},
    verdict::Verdict,
};

/// Harnesses cut long messages short, and the last line must survive.
const MOST_REASONS: usize = 10;

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const NOT_A_FAULT: &str = "That is a policy decision, not a tool failure.";
        match self.verdict {
            Verdict::Pass => return Ok(()),
            Verdict::Warn => {
                write!(f, "Policy warning: this call is allowed, but a rule objects to it.")
            }
            Verdict::Ask => write!(f, "This call needs a person's approval. {NOT_A_FAULT}"),
            Verdict::Block if self.declined => {
                write!(f, "A person declined this call. {NOT_A_FAULT}")
            }
            Verdict::Block => write!(f, "This call is blocked. {NOT_A_FAULT}"),
        }?;
        if self.error.is_some() || !self.reasons.is_empty() {
            write!(f, "\n\n{}", self.objections())?;
        }
        if self.verdict.refuses() {
            f.write_str("\n\nDo not look for another way to the same effect. If it is needed, say why to the user.")?;
        }
        Ok(())
    }
}

impl Decision {
    /// The message without the sentences that address the agent: what to show the person who
    /// answers an [`Ask`](Verdict::Ask).
    pub fn objections(&self) -> String {
        let error = self
            .error
            .iter()
            .map(|cause| format!("The call could not be judged: {}", Indented(cause)));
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
        write!(
            f,
            "Rule {} {verb} {} {}",
            Indented(&self.rule.to_string()),
            self.kind.name(),
            Quoted(&self.subject)
        )?;
        if let Some((script, line)) = &self.script {
            write!(f, " at line {line} of {}", Quoted(script))?;
        }
        if self.more > 0 {
            write!(f, " and {} more", self.more)?;
        }
        let rule = &self.rule;
        for (name, text) in [
            ("because:", rule.because()),
            ("instead:", rule.instead()),
            ("try:", rule.try_command()),
            ("owner:", rule.owner()),
        ] {
            if let Some(text) = text {
                write!(f, "\n  {name:8} {}", Indented(text))?;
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
