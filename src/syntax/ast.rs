//! The syntax tree. It holds spans, not text, so parsing copies nothing: read a name with
//! [`Span::of`] and a string with [`Literal::value`].

use std::borrow::Cow;

pub(crate) use crate::condition::{Field, Keyed, Property};
use crate::{
    action::Kind,
    diagnostic::Span,
    session::{Change, Trigger},
    verdict::Verdict,
};

#[derive(Clone, Debug)]
pub(crate) enum Statement {
    Rule(Rule),
    Table(Table),
    Include(Include),
    Anchor(Anchor),
    Require(Require),
    Describe(Describe),
    Test(Test),
    Trust(Trust),
    Except(Box<Except>),
    /// `require version "0.2"`
    Version(Literal),
}

#[derive(Clone, Debug)]
pub(crate) struct Except {
    pub label: Span,
    /// The verdict after `to`.
    pub to: Option<Verdict>,
    /// Its body and clauses, as those of a `match`.
    pub rule: Rule,
}

#[derive(Clone, Debug)]
pub(crate) struct Rule {
    pub span: Span,
    /// From the verdict to the last condition.
    pub head: Span,
    /// The verdict, or `match`.
    pub keyword: Span,
    /// `None` for `match`.
    pub verdict: Option<Verdict>,
    pub quick: Option<Span>,
    pub log: Option<Span>,
    pub grant: Option<Span>,
    /// Empty for `all`, and for a rule with conditions alone.
    pub kinds: Vec<(Kind, Span)>,
    pub subject: Option<Value>,
    pub conditions: Vec<Condition>,
    pub clauses: Vec<Clause>,
}

/// `table <name> { ... }` or `table <name> file "path"`.
#[derive(Clone, Debug)]
pub(crate) struct Table {
    /// With its angle brackets.
    pub name: Span,
    pub members: Members,
}

#[derive(Clone, Debug)]
pub(crate) enum Members {
    List(Value),
    File { optional: bool, path: Literal },
}

#[derive(Clone, Debug)]
pub(crate) struct Include {
    pub span: Span,
    pub optional: bool,
    pub path: Literal,
}

#[derive(Clone, Debug)]
pub(crate) struct Anchor {
    pub name: Span,
    pub conditions: Vec<Condition>,
    pub statements: Vec<Statement>,
}

#[derive(Clone, Debug)]
pub(crate) struct Require {
    pub clauses: Vec<(ClauseName, Span)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Describe {
    /// `describe tool`, not `describe program`.
    pub is_tool: bool,
    pub target: Value,
    pub effects: Vec<Effect>,
}

#[derive(Clone, Debug)]
pub(crate) struct Effect {
    pub span: Span,
    /// `None` for `content`.
    pub kind: Option<Kind>,
    pub source: EffectSource,
}

#[derive(Clone, Debug)]
pub(crate) enum EffectSource {
    Operands,
    Flag(Value),
    Input(Literal),
    Fixed(Literal),
    /// `value flag "--name"`
    Skipped(Value),
}

#[derive(Clone, Debug)]
pub(crate) struct Test {
    pub span: Span,
    pub verdict: Verdict,
    pub sample: Sample,
    pub label: Option<Span>,
}

#[derive(Clone, Debug)]
pub(crate) struct Trust {
    pub span: Span,
    pub roots: Value,
}

/// One pattern or table, or a list of them.
#[derive(Clone, Debug)]
pub(crate) struct Value {
    pub span: Span,
    pub items: Vec<Item>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Item {
    Literal(Literal),
    /// With its angle brackets.
    Table(Span),
}

impl Item {
    pub fn span(self) -> Span {
        match self {
            Self::Literal(Literal { span, .. }) | Self::Table(span) => span,
        }
    }
}

/// A quoted token. Its span covers the quotes, and the `re` of a regex.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Literal {
    pub span: Span,
    pub quoting: Quoting,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Quoting {
    /// `"..."`: has escapes, and is a glob where a pattern is expected.
    Double,
    /// `'...'`
    Single,
    /// `re'...'`
    Regex,
}

impl Literal {
    /// What is between the quotes, with escapes undone. `source` is the whole file.
    pub fn value(self, source: &str) -> Cow<'_, str> {
        let token = self.span.of(source);
        let opening = if self.quoting == Quoting::Regex { 3 } else { 1 };
        let inner = token.get(opening..token.len().saturating_sub(1)).unwrap_or_default();
        if self.quoting != Quoting::Double || !inner.contains('\\') {
            return Cow::Borrowed(inner);
        }
        let mut chars = inner.chars();
        let unescaped = std::iter::from_fn(|| match chars.next()? {
            '\\' => chars.next().map(|escaped| match escaped {
                'n' => '\n',
                't' => '\t',
                other => other,
            }),
            plain => Some(plain),
        });
        Cow::Owned(unescaped.collect())
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Condition {
    /// With its `not`.
    pub span: Span,
    pub negated: bool,
    pub check: Check,
}

#[derive(Clone, Debug)]
pub(crate) enum Check {
    Field(Field, Value),
    Keyed(Keyed, Value, Option<Value>),
    Property(Property),
    Tagged(Span),
    /// A counter's name and the least count; 1 without `>=`.
    Seen(Span, u64),
}

#[derive(Clone, Debug)]
pub(crate) struct Clause {
    pub span: Span,
    pub name: ClauseName,
    pub body: ClauseBody,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ClauseName {
    Label,
    Tag,
    Because,
    Instead,
    Try,
    Incident,
    Intent,
    Gap,
    Owner,
    Until,
    Catches,
    Spares,
    Misses,
    Remember,
    Forget,
}

impl From<Change> for ClauseName {
    fn from(change: Change) -> Self {
        match change {
            Change::Remember => Self::Remember,
            Change::Forget => Self::Forget,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum ClauseBody {
    /// Of `label` and `tag`.
    Name(Span),
    Text(Literal),
    Sample(Box<Sample>),
    Update {
        change: Change,
        counter: Span,
        on: Trigger,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Sample {
    pub span: Span,
    pub call: SampleCall,
    pub given: Vec<Given>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum SampleCall {
    Shell(Literal),
    Read(Literal),
    Write { path: Literal, content: Option<Literal> },
    Tool { name: Literal, input: Literal },
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Given {
    Agent(Literal),
    Cwd(Literal),
    Fact(Literal, Literal),
    File(Literal, Literal),
    /// Only `recoverable` and `unrecoverable` can be given.
    Property(Property, Span),
    Seen(Span, u64),
}
