//! From the notes to a word on each action.

use serde_json::Value;

use super::{
    notes::Vetting,
    places::{OUTSIDE, SECRET},
};
use crate::{
    action::{Action, Implied, Kind},
    call::ToolClass,
    catalog::harmless,
    lower::sink::state::Sink,
    stakes::Harm,
};

const COMPUTED: &str = "has a value that comes from data, and may be anything";

impl Sink<'_> {
    /// For each action, why it is not known to be harmless. Empty if no rule asks.
    pub(in crate::lower::sink) fn harms(&mut self) -> Vec<Option<Harm>> {
        let Some(mut notes) = self.vetting.take() else { return Vec::new() };
        let arithmetic = notes.arithmetic.as_ref().filter(|_| notes.has_data);
        let hazard = notes.hazard.clone().or(arithmetic.map(|text| Harm::new(text, COMPUTED)));
        for command in &self.effects.commands {
            if let Some(wrapper) = command.via.and_then(|via| notes.commands.get_mut(via)) {
                wrapper.runs.retain(|program| *program != command.program);
            }
        }
        let actions = std::mem::take(&mut self.effects.actions);
        let harms = actions.iter().map(|it| self.harm(it, &notes).err().or_else(|| hazard.clone()));
        let harms = harms.collect();
        self.effects.actions = actions;
        harms
    }

    #[inline(never)]
    fn harm(&mut self, action: &Action, notes: &Vetting) -> Result<(), Harm> {
        let vetted = action.by.and_then(|by| notes.commands.get(by));
        if let Some(harm) = vetted.and_then(|vetted| vetted.harm.clone()) {
            return Err(harm);
        }
        let is_indifferent = action.kind == Kind::Exec && vetted.is_some_and(|it| it.takes_data);
        let spelt = self.effects.spelling(action).and_then(|(code, range)| code.text.get(range));
        if let Some(spelt) = spelt.filter(|_| notes.has_data && !is_indifferent)
            && let Some(start) = spelt.find(['$', '`'])
        {
            return Err(Harm::new(&spelt[start..], COMPUTED));
        }
        let subject = action.subject.as_str();
        let refused = |cause| Err(Harm::new(subject, cause));
        match (action.kind, vetted) {
            _ if action.remote => refused(OUTSIDE),
            (Kind::Exec, Some(vetted)) => match vetted.runs.first() {
                Some(program) => Err(Harm::new(program, "is run in a way that was not followed")),
                None => Ok(()),
            },
            // The command's own words have been checked, and no rule has a name for these.
            (Kind::Read, Some(_)) if !action.redirected && action.implied.is_none() => Ok(()),
            (Kind::Read, Some(_))
                if action.implied == Some(Implied::Wildcard) && !action.redirected =>
            {
                Ok(())
            }
            (Kind::Read, _) => match self.in_project(subject).filter(|_| !action.unresolved) {
                Some(inside) if harmless::is_sensitive(inside) => refused(SECRET),
                Some(_) => Ok(()),
                None => refused(OUTSIDE),
            },
            (Kind::Use, _) if self.call.tool_class() == Some(ToolClass::Search) => {
                self.vet_listing()
            }
            (Kind::Write, _) => refused("is written"),
            (Kind::Delete, _) => refused("is deleted"),
            (Kind::Fetch, _) => refused("is reached over the network"),
            _ => refused("is not known to only read"),
        }
    }

    /// Checks a tool that lists names, and so has no other action. Any text in its input, but for a
    /// regex, is taken for a path.
    fn vet_listing(&mut self) -> Result<(), Harm> {
        let call = self.call;
        let tool = call.tool.to_ascii_lowercase();
        let has_regex = tool == "rg" || tool.contains("grep") || tool.contains("content");
        let fields = call.input.as_object().ok_or_else(|| Harm::new(&call.tool, OUTSIDE))?;
        let values = fields.iter().filter(|(name, _)| !(has_regex && *name == "pattern"));
        let values =
            values.flat_map(|(_, it)| it.as_array().map_or(std::slice::from_ref(it), |it| it));
        self.vet_path(".", false)?;
        for text in values.filter_map(Value::as_str) {
            let text = text.trim();
            if text.contains("..")
                || text.contains('{') && [",/", "{/", "~"].iter().any(|it| text.contains(it))
            {
                return Err(Harm::new(text, OUTSIDE));
            }
            let path = self.tool_path(text);
            self.vet_path(&path.text, false)?;
        }
        Ok(())
    }
}
