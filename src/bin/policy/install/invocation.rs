//! The `policy hook` command in a harness's settings: writing one, and knowing one when we see it.

use std::{
    env, fmt, fs,
    path::{Path, PathBuf},
};

use anyhow::Context;

use super::Places;

const NAME: &str = "policy";
/// Most harnesses run the call when their hook is missing or crashes, but not after this status.
pub const OR_BLOCK: &str = " || exit 2";

/// A command that runs our hook and nothing else. Each part is kept as the shell text that it was.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Invocation {
    /// Leading `TOOLPF_NAME=value` words.
    variables: String,
    program: String,
    options: String,
}

impl Invocation {
    /// Runs `program` with no options.
    pub fn of(program: &str) -> anyhow::Result<Self> {
        Ok(Self { program: shlex::try_quote(program)?.into_owned(), ..Self::default() })
    }

    /// `None` if `command` is someone else's, or does more than run the hook.
    pub fn parse(command: &str) -> Option<Self> {
        let command = command.trim();
        let command = command.strip_suffix(OR_BLOCK).unwrap_or(command);
        let mut rest = command;
        while rest.starts_with("TOOLPF_") || rest.starts_with("env TOOLPF_") {
            rest = rest.split_once(' ')?.1.trim_start();
        }
        let variables = command.strip_suffix(rest)?;
        let is_whole_word = |&(at, word): &(usize, &str)| {
            rest.get(at + word.len()..)
                .is_some_and(|after| after.is_empty() || after.starts_with(' '))
        };
        let (program, options) =
            rest.split_at_checked(rest.rmatch_indices(" hook").find(is_whole_word)?.0)?;
        let options = options.strip_prefix(" hook")?;
        let [path] = <[String; 1]>::try_from(shlex::split(program)?).ok()?;
        let is_plain = |text: &str| {
            !text.contains([';', '|', '&', '<', '>', '`', '\n']) && !text.contains("$(")
        };
        let path = Path::new(&path);
        let is_ours = path.file_name() == Some(NAME.as_ref()) || is_this_program(path);
        (is_ours && is_plain(variables) && is_plain(options)).then(|| Self {
            variables: variables.to_owned(),
            program: program.to_owned(),
            options: options.to_owned(),
        })
    }

    /// This command with the user's variables and options, but running `other`'s program.
    pub fn with_program_of(self, other: &Self) -> Self {
        Self { program: other.program.clone(), ..self }
    }

    /// Whether it names the program as every teammate's machine would.
    pub fn is_portable(&self) -> bool {
        self.program == NAME
    }

    /// The file that a shell would run, if there is one.
    pub fn program(&self, places: &Places) -> Option<PathBuf> {
        let program = words(&self.program, places).pop()?;
        if program.contains('/') {
            Some(places.root.join(program)).filter(|path| path.is_file())
        } else {
            on_path(&program)
        }
    }

    /// The variables that it sets.
    pub fn variables(&self, places: &Places) -> Vec<(String, String)> {
        let split = |word: String| {
            word.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned()))
        };
        let all = words(&self.variables, places).into_iter().filter_map(split);
        all.filter(|(name, _)| name.starts_with("TOOLPF_")).collect()
    }

    /// The arguments after `hook`.
    pub fn options(&self, places: &Places) -> Vec<String> {
        words(&self.options, places)
    }
}

impl fmt::Display for Invocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{} hook{}", self.variables, self.program, self.options)
    }
}

/// The words of `text`, with the names of the home folder and the project's root filled in.
fn words(text: &str, places: &Places) -> Vec<String> {
    let (home, root) = (places.home.to_string_lossy(), places.root.to_string_lossy());
    let projects = ["CLAUDE", "GEMINI", "COPILOT", "CURSOR"]
        .map(|name| (format!("{name}_PROJECT_DIR"), &root));
    let expand = |word: String| {
        let word =
            word.strip_prefix("~/").map_or_else(|| word.clone(), |rest| format!("{home}/{rest}"));
        projects.iter().cloned().chain([("HOME".to_owned(), &home)]).fold(
            word,
            |word, (name, value)| {
                word.replace(&format!("${{{name}}}"), value).replace(&format!("${name}"), value)
            },
        )
    };
    shlex::split(text).unwrap_or_default().into_iter().map(expand).collect()
}

fn on_path(name: &str) -> Option<PathBuf> {
    let folders = env::var_os("PATH")?;
    let absolute = env::split_paths(&folders).filter(|folder| folder.is_absolute());
    absolute.map(|folder| folder.join(name)).find(|path| path.is_file())
}

/// Whether `path` is the running program, under any name.
pub fn is_this_program(path: &Path) -> bool {
    let this = env::current_exe().and_then(fs::canonicalize);
    this.is_ok_and(|this| fs::canonicalize(path).is_ok_and(|path| path == this))
}

/// How a hook should name this program: bare, if `portable` is wanted and `PATH` leads here.
pub fn program_name(portable: bool) -> anyhow::Result<String> {
    // A package manager's link on the PATH outlives the versioned file that it points to.
    let path = match on_path(NAME).filter(|path| is_this_program(path)) {
        Some(_) if portable => return Ok(NAME.to_owned()),
        Some(path) => path,
        None => env::current_exe().context("cannot find this program's own path")?,
    };
    path.to_str().map(str::to_owned).context("this program's path is not UTF-8")
}
