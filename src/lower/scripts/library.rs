//! Data: what each language's functions, methods and constants do.

use crate::{catalog::Language, text::Text};

/// A method takes its receiver as the first argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operation {
    Read,
    /// Reads the environment file that is named, or else `.env`.
    ReadEnvironment,
    /// Writes the second argument to the first.
    Write,
    /// Adds the second argument to the end of the first.
    Extend,
    /// Writes to a file that is open, or in Ruby to a path.
    WriteOpened,
    /// Writes the first argument to the open file that is the second.
    Dump,
    /// Reads or writes, as its mode says.
    Open,
    /// Deletes the first argument, and what is below it if the options say `recursive`.
    Delete,
    DeleteEach,
    DeleteTree,
    Copy,
    Move,
    /// A command line, a list of words, or words as separate arguments.
    Run,
    /// [`Self::Run`], after an argument that names the program once more.
    RunAs,
    /// The program of this name, with the arguments as its words.
    Program(&'static str),
    /// With the HTTP method that the function's name gives.
    Fetch(&'static str),
    /// Makes a request for a fetch to send.
    Prepare,
    /// A fetch whose first argument is the method.
    Request,
    /// Runs the argument that is SQL, if there is one.
    Sql,
    Evaluate,
    Import,
    ChangeFolder,
    /// Tells Python where else to look for modules.
    SearchPath,
    Print,
    /// Calls the function among its arguments with those that follow.
    Later,
    /// Makes a function that does so.
    Partial,
    /// Makes a parser of the script's arguments.
    Parser,
    /// A step in setting one up or using it.
    Parse(Parsing),

    Same,
    /// Joins paths, starting again at one that is absolute.
    Join,
    /// Joins paths with slashes, whatever they start with.
    Append,
    /// [`Self::Join`], from the working folder.
    Absolute,
    /// Ruby's `File.expand_path`, or Node's `new URL`: the base comes second.
    Expand,
    Parent,
    Parents,
    FileName,
    WithName,
    Glob,
    GlobBelow,
    /// The names in a folder.
    Names,
    /// The paths in a folder.
    Children,
    Walk,
    /// Calls a function on each path below a folder.
    Visit,
    /// Python's `getattr`.
    Member,

    Format,
    Replace,
    Split,
    Slice,
    /// `", ".join(list)`, `list.join(", ")` or `path.join(name)`.
    JoinWith,
    /// Calls a function on each member of a list.
    Map,
    Filter,
    Enumerate,
    /// The pairs of a map.
    Entries,
    Values,
    /// Perl's `shift`.
    NextArgument,

    Variable,
    Home,
    WorkingFolder,
    TemporaryFolder,
    Temporary,
    Script,
    ScriptFolder,
    /// The arguments, after this many words for the interpreter and the script.
    Arguments(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Parsing {
    Argument,
    Group,
    Subcommands,
    Subcommand,
    Finish,
}

use Operation::*;

pub(super) fn function(language: Language, name: &str) -> Option<Operation> {
    match language {
        Language::Python => python(name),
        Language::JavaScript => javascript(name.strip_suffix("Sync").unwrap_or(name)),
        Language::Perl => perl(name.rsplit('.').next().unwrap_or(name)),
        Language::Ruby => ruby(name.strip_prefix("Kernel.").unwrap_or(name)),
    }
}

#[rustfmt::skip]
fn python(name: &str) -> Option<Operation> {
    Some(match name.split_once('.').unwrap_or(("", name)) {
        ("" | "io" | "codecs" | "gzip" | "builtins" | "aiofiles", "open") => Open,
        ("dotenv", "dotenv_values") => ReadEnvironment,
        ("dotenv", "get_key") | ("fileinput", "input") | ("pandas", "read_csv") => Read,
        ("os", "truncate") => Write,
        ("json" | "yaml" | "toml", "dump") => Dump,
        ("os", "remove" | "unlink" | "rmdir" | "removedirs") => Delete,
        ("os", "execv" | "execvp" | "execl" | "execlp") => RunAs,
        ("", "getattr") => Member,
        ("shutil", "rmtree") | ("send2trash", "send2trash") | ("distutils", "dir_util.remove_tree") => DeleteTree,
        ("shutil", "copy" | "copy2" | "copyfile" | "copytree") => Copy,
        ("shutil", "move") | ("os", "rename" | "renames" | "replace") => Move,
        ("os", "system" | "popen") | ("pty" | "pexpect", "spawn")
        | ("asyncio", "create_subprocess_shell" | "create_subprocess_exec")
        | ("subprocess", "run" | "call" | "check_call" | "check_output" | "Popen" | "getoutput" | "getstatusoutput") => Run,
        ("requests" | "httpx", "request") => Request,
        ("requests" | "httpx", name) => Fetch(http_method(name)?),
        ("urllib", "request.urlopen" | "request.urlretrieve") => Fetch("get"),
        ("urllib", "request.Request") => Prepare,
        ("", "eval" | "exec") => Evaluate,
        ("", "__import__") | ("importlib", "import_module") => Import,
        ("os" | "contextlib", "chdir") => ChangeFolder,
        ("", "str" | "list" | "sorted" | "reversed" | "set" | "tuple") | ("os", "fspath" | "path.normpath")
        | ("shlex", "quote") | ("textwrap", "dedent") | ("sqlalchemy", "text") => Same,
        ("pathlib", "Path" | "PurePath" | "PosixPath") | ("", "Path") | ("os", "path.join") => Join,
        ("os", "path.abspath" | "path.realpath") => Absolute,
        ("os", "path.expanduser" | "path.expandvars") => Expand,
        ("os", "path.dirname") => Parent,
        ("os", "path.basename") => FileName,
        ("glob", "glob" | "iglob") => Glob,
        ("os", "listdir") => Names,
        ("os", "scandir") => Children,
        ("os", "walk") => Walk,
        ("shlex", "split") => Split,
        ("", "map") => Map,
        ("", "enumerate") => Enumerate,
        ("", "print") | ("sys", "stdout.write") => Print,
        ("sys", "path.insert" | "path.append") => SearchPath,
        ("functools", "partial") => Partial,
        ("asyncio", "to_thread") | ("atexit", "register") | ("threading", "Thread" | "Timer") | ("multiprocessing", "Process") => Later,
        ("argparse", "ArgumentParser") => Parser,
        ("os", "getenv" | "environ.get") => Variable,
        ("pathlib", "Path.home") | ("Path", "home") => Home,
        ("os", "getcwd") | ("pathlib", "Path.cwd") | ("Path", "cwd") => WorkingFolder,
        ("tempfile", "gettempdir") => TemporaryFolder,
        ("tempfile", "mkdtemp" | "mktemp" | "TemporaryDirectory" | "NamedTemporaryFile") => Temporary,
        _ => return None,
    })
}

#[rustfmt::skip]
fn javascript(name: &str) -> Option<Operation> {
    Some(match name.split_once('.').unwrap_or(("", name)) {
        ("fs", "readFile" | "createReadStream" | "readJson") | ("Deno", "readFile" | "readTextFile") => Read,
        ("fs", "appendFile") => Extend,
        ("fs", "writeFile" | "outputFile" | "writeJson" | "truncate")
        | ("Deno", "writeFile" | "writeTextFile") | ("Bun", "write") => Write,
        ("fs", "open") => Open,
        ("fs", "createWriteStream") => Write,
        ("fs", "rm" | "unlink" | "rmdir") | ("Deno", "remove") => Delete,
        ("fs", "remove" | "emptyDir") | ("", "rimraf" | "del") | ("rimraf", "sync" | "rimraf")
        | ("del", "sync" | "delete" | "deleteAsync") => DeleteTree,
        ("fs" | "Deno", "copyFile" | "cp" | "copy") => Copy,
        ("fs" | "Deno", "rename" | "move") => Move,
        ("child_process", "exec" | "execFile" | "spawn") | ("Bun", "spawn") | ("shelljs", "exec")
        | ("" | "execa" | "zx" | "Bun", "$" | "execa" | "execaCommand") => Run,
        ("", "fetch" | "axios") | ("axios" | "http" | "https", "request") => Fetch("get"),
        ("axios" | "http" | "https", name) => Fetch(http_method(name)?),
        ("shelljs", "rm") => Program("rm"),
        ("shelljs", "cat") => Program("cat"),
        ("", "sql") => Sql,
        ("", "eval" | "Function") | ("vm", "runInThisContext" | "runInNewContext") => Evaluate,
        ("", "require" | "import") => Import,
        ("process" | "Deno", "chdir") => ChangeFolder,
        ("", "String") | ("path", "normalize") | ("url", "fileURLToPath") | ("util", "promisify") | ("Bun", "file") => Same,
        ("path", "join") => Append,
        ("path", "resolve") | ("fs", "realpath") => Absolute,
        ("", "URL") => Expand,
        ("path", "dirname") => Parent,
        ("path", "basename") => FileName,
        ("fs" | "glob" | "", "glob") | ("glob", "sync") => Glob,
        ("fs", "readdir") => Names,
        ("Object", "entries") => Entries,
        ("Object", "values") => Values,
        ("Object", "freeze") | ("Array", "from") => Same,
        ("console", "log") | ("process", "stdout.write") => Print,
        ("Deno", "env.get") => Variable,
        ("os", "homedir") => Home,
        ("process" | "Deno", "cwd") => WorkingFolder,
        ("os", "tmpdir") => TemporaryFolder,
        ("fs", "mkdtemp") | ("Deno", "makeTempDir") => Temporary,
        _ => return None,
    })
}

fn http_method(name: &str) -> Option<&'static str> {
    ["get", "post", "put", "patch", "delete", "head"].into_iter().find(|method| *method == name)
}

fn perl(name: &str) -> Option<Operation> {
    Some(match name {
        "read_file" | "read_text" => Read,
        "write_file" | "write_text" => Write,
        "open" => Open,
        "unlink" | "rmdir" => DeleteEach,
        "find" | "finddepth" => Visit,
        "rmtree" | "remove_tree" => DeleteTree,
        "copy" | "cp" => Copy,
        "rename" | "move" | "mv" => Move,
        "system" | "exec" => Run,
        "eval" => Evaluate,
        "chdir" => ChangeFolder,
        "catfile" | "catdir" | "path" => Append,
        "abs_path" | "rel2abs" => Absolute,
        "dirname" => Parent,
        "basename" => FileName,
        "glob" | "bsd_glob" => Glob,
        "sprintf" => Format,
        "shift" => NextArgument,
        "getcwd" | "cwd" => WorkingFolder,
        "tempdir" => Temporary,
        _ => return None,
    })
}

#[rustfmt::skip]
fn ruby(name: &str) -> Option<Operation> {
    Some(match name.split_once('.').unwrap_or(("", name)) {
        ("File" | "IO", "read" | "readlines" | "binread" | "foreach") | ("YAML", "load_file") => Read,
        ("File" | "IO", "write" | "binwrite" | "truncate") => Write,
        ("File", "open" | "new") | ("", "open") => Open,
        ("Find", "find") => Visit,
        ("File" | "Dir", "delete" | "unlink" | "rmdir")
        | ("FileUtils", "rmdir" | "rm" | "rm_f" | "remove" | "remove_file" | "safe_unlink") => DeleteEach,
        ("FileUtils", "rm_r" | "rm_rf" | "rmtree" | "remove_dir" | "remove_entry" | "remove_entry_secure") => DeleteTree,
        ("FileUtils", "cp" | "cp_r" | "copy" | "copy_file") => Copy,
        ("FileUtils", "mv" | "move") | ("File", "rename") => Move,
        ("", "system" | "exec" | "spawn" | "sh") | ("IO", "popen") | ("Process", "spawn")
        | ("Open3", "capture2" | "capture2e" | "capture3" | "popen3") => Run,
        ("Net", "HTTP.get" | "HTTP.get_response") | ("URI", "open") => Fetch("get"),
        ("Net", "HTTP.post") => Fetch("post"),
        ("", "eval") => Evaluate,
        ("Dir" | "FileUtils", "chdir" | "cd") => ChangeFolder,
        ("", "Pathname" | "URI") | ("Pathname", "new") | ("URI", "parse") => Same,
        ("File", "join") => Append,
        ("File", "expand_path" | "absolute_path" | "realpath") => Expand,
        ("File", "dirname") => Parent,
        ("File", "basename") => FileName,
        ("Dir" | "Pathname", "glob") => Glob,
        ("Dir", "children" | "entries" | "each_child" | "foreach") => Names,
        ("ENV", "fetch") => Variable,
        ("Dir", "home") => Home,
        ("Dir", "pwd" | "getwd") | ("Rails", "root") => WorkingFolder,
        ("Dir", "tmpdir") => TemporaryFolder,
        ("Dir", "mktmpdir") | ("Tempfile", "new" | "create") => Temporary,
        _ => return None,
    })
}

/// Methods of paths, strings, lists and database handles. The languages do not disagree on them.
#[rustfmt::skip]
pub(super) fn method(name: &str) -> Option<Operation> {
    Some(match name {
        "read_text" | "read_bytes" | "read" | "readlines" | "slurp" | "text" => Read,
        "write_text" | "write_bytes" | "spew" => Write,
        "write" | "writelines" | "puts" => WriteOpened,
        "open" => Open,
        "unlink" | "rmdir" => Delete,
        "rmtree" | "remove_tree" => DeleteTree,
        "rename" => Move,
        "execute" | "executemany" | "executescript" | "exec_driver_sql" | "exec" | "query" | "run" | "prepare"
        | "raw" | "unsafe" | "sql" | "do" | "$executeRaw" | "$executeRawUnsafe" | "$queryRaw" | "$queryRawUnsafe" => Sql,
        "strip" | "trim" | "chomp" | "as_posix" | "to_s" | "toString" | "encode" | "sort" | "freeze" => Same,
        "joinpath" => Join,
        "resolve" | "absolute" | "realpath" => Absolute,
        "expanduser" | "expand_path" => Expand,
        "with_name" => WithName,
        "glob" => Glob,
        "rglob" => GlobBelow,
        "iterdir" | "children" => Children,
        "format" => Format,
        "replace" | "replaceAll" | "sub" | "gsub" => Replace,
        "split" => Split,
        "slice" => Slice,
        "join" => JoinWith,
        "map" | "forEach" | "each" | "flatMap" => Map,
        "filter" | "select" => Filter,
        "items" => Entries,
        "values" => Values,
        "submit" | "run_in_executor" | "apply_async" => Later,
        "add_argument" => Parse(Parsing::Argument),
        "add_argument_group" | "add_mutually_exclusive_group" => Parse(Parsing::Group),
        "add_subparsers" => Parse(Parsing::Subcommands),
        "add_parser" => Parse(Parsing::Subcommand),
        "parse_args" => Parse(Parsing::Finish),
        _ => return None,
    })
}

pub(super) fn property(name: &str) -> Option<Operation> {
    Some(match name {
        "parent" | "dirname" => Parent,
        "parents" => Parents,
        "name" => FileName,
        "path" | "pathname" => Same,
        _ => return None,
    })
}

pub(super) fn constant(name: &str) -> Option<Operation> {
    Some(match name {
        "__file__" | "__filename" | "__FILE__" | "import.meta.url" | "import.meta.filename" => {
            Script
        }
        "__dirname" | "__dir__" | "import.meta.dirname" | "import.meta.dir" | "$FindBin.Bin" => {
            ScriptFolder
        }
        "ARGV" | "@ARGV" | "$ARGV" | "Deno.args" => Arguments(0),
        "sys.argv" => Arguments(1),
        "process.argv" | "Bun.argv" => Arguments(2),
        _ => return None,
    })
}

pub(super) fn is_environment(name: &str) -> bool {
    matches!(name, "os.environ" | "process.env" | "Bun.env" | "ENV" | "$ENV")
}

/// The name under which the tables know a module.
pub(super) fn module(name: &str) -> Text {
    match name.strip_prefix("node:").unwrap_or(name) {
        "fs/promises" | "fs-extra" | "graceful-fs" => "fs",
        "fast-glob" => "glob",
        "bun" => "Bun",
        name => name,
    }
    .into()
}

/// Whether Python's module `name` is one that scripts often import, and no project has its own.
#[rustfmt::skip]
pub(super) fn is_standard(name: &str) -> bool {
    matches!(name.split('.').next().unwrap_or(name), "__future__" | "argparse" | "asyncio" | "collections" | "csv"
        | "dataclasses" | "datetime" | "functools" | "glob" | "io" | "itertools" | "json" | "logging" | "math" | "os"
        | "pathlib" | "random" | "re" | "shutil" | "sqlite3" | "subprocess" | "sys" | "tempfile" | "time" | "typing")
}

/// Words that are never a value, and never called.
#[rustfmt::skip]
pub(super) fn is_keyword(word: &str) -> bool {
    matches!(word, "if" | "elif" | "elsif" | "else" | "unless" | "while" | "until" | "for" | "foreach" | "in" | "of"
        | "or" | "and" | "with" | "as" | "try" | "except" | "catch" | "finally" | "return" | "class" | "switch"
        | "case" | "when" | "then" | "export" | "const" | "let" | "my" | "eq")
}
