//! Whether one command is on the closed list, with every one of its words.

use compact_str::format_compact;

use super::{
    notes::Vetted,
    places::{OUTSIDE, SECRET},
    words::Sorted,
};
use crate::{
    action::{Command, Kind},
    catalog::{
        self, Relay,
        harmless::{self, Use},
    },
    limits,
    lower::{
        names::is_name,
        sink::{arguments::Arg, input::Invocation, scoped::Scoped, state::Sink},
    },
    path,
    stakes::Harm,
    text::{DEEP, UNKNOWN, WILD, is_in},
};

const COMPARISONS: [&str; 9] = ["=", "==", "!=", "-eq", "-ne", "-lt", "-le", "-gt", "-ge"];
const SETTING: &str = "is a variable that may change what a program does";

impl Sink<'_> {
    pub(in crate::lower::sink) fn vet(&mut self, command: &Command, invocation: Invocation<'_>) {
        if self.vetting.is_none() {
            return;
        }
        let mut vetted = Vetted::default();
        vetted.harm = self.vet_command(command, invocation, &mut vetted).err();
        vetted.gives_names &= vetted.harm.is_none();
        self.vetting.iter_mut().for_each(|it| it.commands.push(std::mem::take(&mut vetted)));
    }

    fn vet_command(
        &mut self,
        command: &Command,
        invocation: Invocation<'_>,
        vetted: &mut Vetted,
    ) -> Result<(), Harm> {
        let (name, rest) = invocation.words.split_first().ok_or_else(|| Harm::new("", OUTSIDE))?;
        let folder = command.path.as_ref().and_then(|path| Some(path.rsplit_once('/')?.0));
        if folder.is_some_and(|folder| !matches!(folder, "/bin" | "/usr/bin")) || self.frame.remote
        {
            return Err(Harm::new(&name.text, "may be any program"));
        }
        let mut env = command.env.iter();
        if let Some((name, _)) = env.find(|(name, it)| !harmless::is_harmless_setting(name, it)) {
            return Err(Harm::new(name, SETTING));
        }
        if matches!(rest, [only] if harmless::asks_for_version(&command.program, &only.text)) {
            return Ok(());
        }
        let query = harmless::query(&command.program);
        let query = query.ok_or_else(|| Harm::new(&name.text, "is not known to only read"))?;
        let sorted = Sorted::new(query, &name.with(command.program.clone()), rest)?;
        vetted.takes_data = sorted.query.operands.contains(&Use::Printed);
        if !vetted.takes_data {
            self.vet_path(".", false)?;
        }
        // `git -C` moves to another folder.
        self.isolated(|this| this.vet_words(&sorted, command, vetted))?;
        let is_telling = |word: &Arg| {
            vetted.takes_data && !is_plain_format(&word.text)
                || harmless::is_sensitive(word.text.trim_end_matches('$'))
        };
        vetted.gives_names = sorted.gives_names() && !rest.iter().any(is_telling);
        self.vet_particulars(&sorted, command, invocation, vetted)
    }

    fn vet_words(
        &mut self,
        sorted: &Sorted<'_>,
        command: &Command,
        vetted: &mut Vetted,
    ) -> Result<(), Harm> {
        let is_shown = catalog::relay(command) != Relay::Hides;
        let has_files = sorted.query.operands.contains(&Use::File);
        let mut moves = command.flags.iter().filter(|flag| flag.synonyms == "-C").count();
        vetted.takes_data |= sorted.query.operands == [Use::Test];
        for (index, (used, word)) in sorted.words.iter().enumerate() {
            let text = word.text.as_str();
            let refused = |cause| Err(Harm::new(text, cause));
            match *used {
                Use::Printed => {}
                Use::Test if self.is_compared(&sorted.words, index) => {}
                Use::Test if text.starts_with('-') && text != "-v" || text == "]" => {}
                Use::Test if text != "-v" => {
                    vetted.takes_data = false;
                    self.vet_path(text, false)?;
                }
                // What the shell makes of a wildcard may spill over into the files.
                Use::Text | Use::Pattern if word.is_pattern && has_files => {
                    self.vet_path(text, is_shown)?;
                }
                Use::Text | Use::Pattern => {}
                Use::Path if text == "-" || command.program == "tar" && text.contains(':') => {
                    return refused(OUTSIDE);
                }
                Use::Path => {
                    self.vet_path(text, false)?;
                    if command.program == "git" && moves > 0 {
                        moves -= 1;
                        self.change_folder(text);
                    }
                }
                Use::File => self.vet_path(text, is_shown)?,
                Use::Tree => {
                    self.vet_path(text, is_shown)?;
                    let path = self.resolve(text);
                    if is_shown && self.may_be_folder(&path, text) {
                        self.vet_unlisted(&format_compact!("{path}/{DEEP}/{WILD}"))?;
                    }
                }
                Use::Revision => self.vet_revision(text)?,
                Use::Sed | Use::Awk | Use::Jq | Use::Yq if !harmless::only_prints(*used, text) => {
                    return refused("is a script that may do more than print");
                }
                Use::Yq if !text.contains([' ', '[']) && !text.starts_with("..") => {
                    self.vet_path(text, true)?;
                    self.vet_revision(text)?;
                }
                Use::Sed | Use::Awk | Use::Jq | Use::Yq => {}
                Use::Variable if is_name(text) => self.note_assignment(text),
                Use::Setting => {
                    let (name, value) = text.split_once('=').unwrap_or((text, "\0"));
                    if name == "IFS" || !harmless::is_harmless_setting(name, value) {
                        return Err(Harm::new(name, SETTING));
                    }
                }
                used if is_allowed(used, text, &command.program) => {}
                Use::Key | Use::Resource => return refused("may show a secret"),
                _ => return refused("is not among the words that are known to be harmless there"),
            }
        }
        Ok(())
    }

    /// Whether an operand of `test` is one word, and is only compared with another.
    fn is_compared(&self, words: &[(Use, Arg)], index: usize) -> bool {
        let at = |index| words.get(index).map_or("", |(_, word): &(_, Arg)| word.text.as_str());
        let code = self.frame.code.and_then(|code| self.effects.codes.get(code));
        let spelt =
            code.zip(words.get(index)).and_then(|(code, it)| code.text.get(it.1.range.clone()));
        let is_quoted = spelt.is_some_and(|it| it.starts_with('"') && it.ends_with('"'));
        let before = at(index.wrapping_sub(1));
        (is_quoted || !at(index).contains(UNKNOWN))
            && (matches!(before, "-z" | "-n")
                || COMPARISONS.contains(&before)
                || COMPARISONS.contains(&at(index + 1)))
    }

    fn vet_revision(&mut self, text: &str) -> Result<(), Harm> {
        // What is left out of a listing is not shown.
        if text.starts_with(":!") || text.starts_with(":^") || text.starts_with(":(exclude)") {
            return Ok(());
        }
        let file = text.rsplit([':', ')']).next().unwrap_or(text);
        let name = path::file_name(file).replace('*', "\u{1}");
        if harmless::is_sensitive(&file.replace('*', "")) || harmless::may_be_sensitive(&name) {
            return Err(Harm::new(text, SECRET));
        }
        // No action tells of a word that may be a revision, so no rule has seen it.
        let path = self.resolve(file);
        if self.guarded.is_guarded(Kind::Read, &path, &self.call.workspace.root) {
            return Err(Harm::new(text, "is a path that a rule guards"));
        }
        // Git shows only what it tracks, unless a path leaves the repository.
        let is_revision = text.starts_with(UNKNOWN) && !text.contains('/') || text.contains("..\0");
        if is_revision { Ok(()) } else { self.vet_path(text, false) }
    }

    /// What the list cannot say of the programs that run others, and of a few more.
    fn vet_particulars(
        &mut self,
        sorted: &Sorted<'_>,
        command: &Command,
        invocation: Invocation<'_>,
        vetted: &mut Vetted,
    ) -> Result<(), Harm> {
        let (program, operands) = (command.program.as_str(), command.operands.as_slice());
        let refused = |cause| Err(Harm::new(program, cause));
        for words in sorted.commands.iter().filter(|_| !sorted.has_any("-v -V")) {
            let name = words.iter().find(|word| program != "env" || !word.text.contains('='));
            vetted.runs.extend(name.map(|name| path::file_name(&name.text).into()));
        }
        match program {
            "env" if vetted.runs.is_empty() => return refused("prints every variable"),
            "export" if operands.is_empty() => return refused("prints every variable"),
            "cd" | "pushd" if operands.is_empty() => return refused("leaves the project"),
            "cd" | "pushd" => {
                let folder = self.resolve(operands.last().map_or("", |it| it.as_str()));
                let is_sure = self.frame.tested || self.disk.is_folder(&folder) == Some(true);
                self.vetting.iter_mut().for_each(|it| it.is_folder_in_doubt |= !is_sure);
            }
            "xargs" if !vetted.runs.is_empty() => {
                let is_names = self.is_names(invocation.input) && !invocation.input.is_empty();
                if !is_names || self.written_text(invocation.input).contains(['"', '\'', '\\']) {
                    return refused("is given words that may be anything");
                }
            }
            "grep" | "egrep" | "fgrep" => {
                let files = sorted.words.iter().filter(|(used, _)| *used == Use::File);
                let mut folders: Vec<_> = files.map(|(_, it)| self.resolve(&it.text)).collect();
                let reads_files = !folders.is_empty() || sorted.has_any("-r -R --recursive");
                vetted.gives_names &= !reads_files || sorted.has_any("-l");
                if folders.is_empty() {
                    folders.push(self.cwd());
                }
                for folder in folders.iter().filter(|_| sorted.has_any("-R")) {
                    self.vet_tree(folder, |_| false)?;
                }
            }
            "git" if operands.iter().any(|it| it.starts_with("remote")) => {
                let file = format_compact!("{}/.git/config", self.call.workspace.root);
                let settings = self.disk.text(&file, limits::CODE_BYTES).unwrap_or_default();
                let has_login = |line: &str| line.contains("= http") && line.contains('@');
                if settings.lines().any(has_login) {
                    return Err(Harm::new(&file, SECRET));
                }
            }
            _ => {}
        }
        Ok(())
    }
}

/// Whether `printf` or `echo` gives its words as they are.
fn is_plain_format(text: &str) -> bool {
    !text.replace("%s", "").replace("\\n", "").replace("\\0", "").contains(['%', '\\'])
}

/// For the uses that the word's text alone decides.
fn is_allowed(used: Use, text: &str, program: &str) -> bool {
    const SECTIONS: &str = "user core init branch remote pull push fetch merge commit diff rebase";
    const CLOSED: &str = "graphql secrets variables hooks keys token tokens";
    let is_known = !text.contains([UNKNOWN, WILD, DEEP]);
    match used {
        Use::OneOf(values) => values.split(',').any(|value| value == text),
        Use::Code => is_known,
        // Any other word sets the clock.
        Use::Format if program == "date" => text.starts_with('+'),
        // `%n` sets a variable.
        Use::Format => {
            let is_count =
                |it: &str| it.trim_start_matches(|c: char| !c.is_alphabetic()).starts_with('n');
            is_known && !text.split('%').skip(1).any(is_count)
        }
        Use::Key => {
            let section = text.split_once('.').map_or("", |(section, _)| section);
            is_known && is_in(SECTIONS, section)
        }
        Use::Hosted => {
            let route = text.strip_prefix("https://github.com/").unwrap_or(text);
            let route = route.split('?').next().unwrap_or(route);
            let host = route.split_once('/').map_or("", |(first, _)| first);
            !host.contains(['.', ':', '@'])
                && !route.contains([':', '%'])
                && !harmless::is_sensitive(route)
                && !route.split('/').any(|part| is_in(CLOSED, part))
        }
        Use::Header => ["Accept:", "X-GitHub-Api-Version:"].iter().any(|it| text.starts_with(it)),
        Use::Resource => is_known && !text.to_ascii_lowercase().contains("secret"),
        _ => false,
    }
}
