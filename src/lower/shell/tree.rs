//! Shell code as the walker needs it. Ranges are bytes of the code that was parsed.

use std::{ops::Range, rc::Rc};

use smallvec::SmallVec;

use crate::{lower::sink::Limit, text::Text};

#[derive(Debug)]
pub enum Node {
    Simple(Simple),
    List(Vec<Node>),
    /// Commands joined by `&&` and `||`. The first one's link is `And`.
    Chain(Vec<(Link, Node)>),
    Pipeline(Vec<Node>),
    Not(Box<Node>),
    Background(Box<Node>),
    Subshell(Box<Node>),
    Redirected(Box<Node>, Vec<Redirect>),
    /// An `if` or a `case`: at most one body runs, each after its test.
    Branches(Vec<Branch>),
    For {
        name: Text,
        /// `None` for the positional parameters.
        words: Option<Vec<Word>>,
        body: Box<Node>,
    },
    While {
        test: Box<Node>,
        body: Box<Node>,
    },
    Function {
        name: Text,
        body: Rc<Node>,
    },
    /// `[[ ]]`, `(( ))` or a pattern, which runs nothing but its substitutions.
    Test(Word),
    /// Code that does not parse, with the mistake if it is one to bash too.
    Unreadable(Range<usize>, Option<Box<SyntaxError>>),
    /// Code that is past a limit.
    OverLimit(Limit),
    /// A guess at what some code may run, in which a syntax error says nothing.
    Guess(Box<Node>),
}

#[derive(Debug)]
pub struct SyntaxError {
    pub at: usize,
    /// Fixed words, with none of the code in them.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    And,
    Or,
}

#[derive(Debug)]
pub struct Branch {
    /// `None` if the body runs whenever it is reached.
    pub test: Option<Node>,
    pub body: Node,
    /// A later body may run as well, as after `;&`.
    pub goes_on: bool,
}

#[derive(Debug, Default)]
pub struct Simple {
    /// Those before the words or, if `declares`, the operands of `export` and its kin.
    pub assignments: Vec<Assignment>,
    pub declares: bool,
    pub words: Vec<Word>,
    pub redirects: Vec<Redirect>,
    pub range: Range<usize>,
}

#[derive(Debug)]
pub struct Assignment {
    pub name: Text,
    pub subscript: Option<Word>,
    pub appends: bool,
    pub is_array: bool,
    pub words: Vec<Word>,
}

#[derive(Debug)]
pub struct Redirect {
    pub kind: Redirection,
    pub descriptor: i32,
    pub word: Word,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Redirection {
    Read,
    Write,
    Append,
    /// `<>`
    Update,
    /// `<&` or `>&`, whose word is a descriptor or else a file.
    Duplicate,
    /// A heredoc or here-string, whose word is the text.
    Text,
}

#[derive(Debug, Default)]
pub struct Word {
    pub parts: SmallVec<[Part; 1]>,
    pub range: Range<usize>,
}

#[derive(Debug)]
pub enum Part {
    /// Text in which braces, tildes and wildcards have their meaning.
    Bare(Text),
    Quoted(Text),
    Expansion {
        expansion: Box<Expansion>,
        quoted: bool,
    },
}

#[derive(Debug)]
pub enum Expansion {
    Parameter {
        name: Text,
        subscript: Option<Word>,
        operator: Operator,
    },
    Command(Node),
    /// `<(...)`
    ProcessOutput(Node),
    /// `>(...)`
    ProcessInput(Node),
    /// Arithmetic, or another value that is not worked out, with the substitutions in it.
    Computed(Word),
}

#[derive(Debug)]
pub enum Operator {
    None,
    /// `${!name}`
    Indirect,
    /// `-`, `=`, `+` or `?`. With a colon, an empty value counts as unset.
    Fallback {
        sign: u8,
        colon: bool,
        word: Word,
    },
    /// `#`, `##`, `%` or `%%`.
    Trim {
        suffix: bool,
        longest: bool,
        pattern: Word,
    },
    /// `:offset` or `:offset:length`, in plain numbers.
    Slice {
        offset: usize,
        length: usize,
    },
    /// `/` or `//`.
    Replace {
        every: bool,
        pattern: Word,
        with: Word,
    },
}

impl Word {
    /// The text of a word with no quotes or expansions.
    pub fn bare(&self) -> Option<&str> {
        match self.parts.as_slice() {
            [Part::Bare(text)] => Some(text),
            _ => None,
        }
    }
}

impl Node {
    /// The name of a simple command, if it is spelt plainly.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Simple(simple) => simple.words.first()?.bare(),
            _ => None,
        }
    }

    /// The limit that parsing this code stopped at.
    pub fn limit(&self) -> Option<Limit> {
        match self {
            Self::OverLimit(limit) => Some(*limit),
            Self::List(nodes) => nodes.last()?.limit(),
            _ => None,
        }
    }

    /// The `exit` or `return` that this code ends in.
    pub fn exit(&self) -> Option<&Simple> {
        match self {
            Self::Simple(simple) if matches!(self.name(), Some("exit" | "return")) => Some(simple),
            Self::List(nodes) => nodes.last()?.exit(),
            _ => None,
        }
    }
}
