//! Who gets to see what each command prints, and what it is given.

use smallvec::SmallVec;

use crate::{
    action::{Command, Reading},
    catalog::{self, Relay},
    stakes::Audience,
};

/// Where some code's output goes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Outlet {
    #[default]
    Conversation,
    /// A pipe or a substitution: the commands that name it in their `from`.
    Commands,
    File,
    Nowhere,
}

impl Outlet {
    /// That of output which is sent to the absolute `path`.
    pub fn to(path: &str) -> Self {
        match path {
            "/dev/null" => Self::Nowhere,
            _ if path.starts_with("/dev/") => Self::Conversation,
            _ => Self::File,
        }
    }
}

/// Fills in each command's audiences. `outlets` has one entry for each.
pub fn follow_output(commands: &mut [Command], outlets: &[Outlet]) {
    // What the later commands that take each one's output make of it.
    let mut taken = SmallVec::<[_; 16]>::from_elem(Audience::Nobody, commands.len());
    for (index, outlet) in outlets.iter().enumerate().rev() {
        let Some((command, earlier)) = commands[..=index].split_last_mut() else { continue };
        let sent = match outlet {
            Outlet::Conversation => Audience::Conversation,
            Outlet::Commands => taken[index],
            Outlet::File => Audience::Program,
            Outlet::Nowhere => Audience::Nobody,
        };
        let relay = catalog::relay(command);
        command.output = if relay == Relay::Hides { Audience::Nobody } else { sent };
        // In `env $(cat FILE) PROGRAM`, the program is given variables and not words.
        let is_loaded = std::iter::successors(command.via, |&via| earlier.get(via)?.via)
            .filter_map(|via| earlier.get(via))
            .any(|wrapper| {
                wrapper.program == "env" && command.from.iter().all(|it| wrapper.from.contains(it))
            });
        command.input = match relay {
            Relay::Prints if command.program == "tee" => sent.max(Audience::Program),
            Relay::Prints => sent,
            Relay::Loads if command.program != "env" && taken[index] == Audience::Conversation => {
                Audience::Conversation
            }
            Relay::Takes if !is_loaded => Audience::Program,
            Relay::Hides | Relay::Loads | Relay::Takes => Audience::Nobody,
        };
        for &from in command.from.iter().filter(|_| command.reading == Reading::Plain) {
            taken[from] = taken[from].max(command.input);
        }
    }
}
