//! What is known of a script's values before it runs.

use std::rc::Rc;

use super::tree::Tree;
use crate::{
    limits::{EXPANSION, NESTING},
    text::Text,
};

/// The texts that a value may be. Each may hold the marks of [`crate::text`].
pub(super) type Choices = Rc<[Text]>;

/// A clone copies no more than one name.
#[derive(Clone, Debug, Default)]
pub(super) enum Value<'a> {
    #[default]
    Unknown,
    Number(usize),
    /// A string or a path.
    Text(Choices),
    /// An open file, or a temporary file or folder.
    File(Choices),
    /// Something that the script does not define, by its full name: `os.path.join`.
    Name(Text),
    List(Rc<Items<'a>>),
    Function(Function<'a>),
    /// A function, then the arguments that it already has. Its receiver is named `this`.
    Bound(Rc<Items<'a>>),
    /// A class or an instance, by its place among the evaluator's objects.
    Object(usize),
    /// A file of the project, by its place among the evaluator's modules.
    Module(usize),
    /// An import that is not followed until it is used: the module's name, and the member's.
    Import(Rc<(Text, Text)>),
    /// What an imported module has read from these files.
    Contents(Choices),
}

/// The members of a list or map, or the arguments of a call.
#[derive(Clone, Debug, Default)]
pub(super) struct Items<'a> {
    pub listed: Vec<Value<'a>>,
    pub named: Vec<(&'a str, Value<'a>)>,
    /// The values in it at any depth, which bounds the work of visiting them.
    size: usize,
    depth: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Function<'a> {
    /// The module and the byte where it is defined, which tell it from any other.
    pub place: (usize, usize),
    /// The class of which it is a method.
    pub class: Option<usize>,
    pub parameters: &'a [Tree<'a>],
    pub body: &'a [Tree<'a>],
}

impl<'a> Items<'a> {
    pub fn of(listed: impl IntoIterator<Item = Value<'a>>) -> Self {
        Self { listed: listed.into_iter().collect(), ..Self::default() }
    }

    pub fn named(named: impl IntoIterator<Item = (&'a str, Value<'a>)>) -> Self {
        Self { named: named.into_iter().collect(), ..Self::default() }
    }

    pub fn at(&self, index: usize) -> Value<'a> {
        self.listed.get(index).cloned().unwrap_or_default()
    }

    pub fn get(&self, name: &str) -> Option<Value<'a>> {
        self.named.iter().find(|(key, _)| *key == name).map(|(_, value)| value.clone())
    }

    /// A keyword argument, or a member of a map of options.
    pub fn option(&self, name: &str) -> Option<Value<'a>> {
        let in_map = |value: &Value<'a>| value.items()?.get(name);
        self.get(name).or_else(|| self.listed.iter().find_map(in_map))
    }

    pub fn is_set(&self, name: &str) -> bool {
        self.option(name).is_some_and(|value| match value {
            Value::Name(name) => !name.eq_ignore_ascii_case("false"),
            other => !matches!(other, Value::Number(0)),
        })
    }

    fn values(&self) -> impl Iterator<Item = &Value<'a>> {
        self.listed.iter().chain(self.named.iter().map(|(_, value)| value))
    }
}

impl<'a> Value<'a> {
    pub fn text(text: impl Into<Text>) -> Self {
        Self::Text(Rc::new([text.into()]))
    }

    /// Any one of `texts`.
    pub fn one_of(texts: impl IntoIterator<Item = Text>) -> Self {
        let texts: Choices = texts.into_iter().take(EXPANSION + 1).collect();
        if (1..=EXPANSION).contains(&texts.len()) { Self::Text(texts) } else { Self::Unknown }
    }

    pub fn list(values: impl IntoIterator<Item = Self>) -> Self {
        Items::of(values).into()
    }

    pub fn items(&self) -> Option<&Items<'a>> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    /// The members of a list; anything else, alone.
    pub fn members(&self) -> &[Self] {
        self.items().map_or(std::slice::from_ref(self), |items| &items.listed)
    }

    /// `self` as a function that is given `arguments` ahead of any others.
    pub fn bound(self, mut arguments: Items<'a>) -> Self {
        arguments.listed.insert(0, self);
        match arguments.into() {
            Self::List(items) => Self::Bound(items),
            other => other,
        }
    }

    /// `self` as a member of `receiver`.
    pub fn on(self, receiver: &Self) -> Self {
        match self {
            Self::Function(_) => self.bound(Items::named([("this", receiver.clone())])),
            other => other,
        }
    }

    pub fn is_function(&self) -> bool {
        matches!(self, Self::Function(_) | Self::Bound(_))
    }

    pub fn is_text(&self) -> bool {
        matches!(self, Self::Text(_) | Self::File(_))
    }

    /// The bytes and values in it: what it costs to copy them all.
    pub fn size(&self) -> usize {
        match self {
            Self::Text(texts) | Self::File(texts) => texts.iter().map(|text| text.len() + 1).sum(),
            Self::List(items) | Self::Bound(items) => items.size,
            _ => 1,
        }
    }

    /// The texts that it may be or, for a list, hold.
    pub fn choices(&self) -> Choices {
        match self {
            Self::Text(texts) | Self::File(texts) => texts.clone(),
            Self::Number(number) => Rc::new([number.to_string().into()]),
            Self::List(items) => {
                Self::one_of(items.listed.iter().flat_map(|item| item.choices().to_vec())).choices()
            }
            _ => Rc::new([Text::const_new("\0")]),
        }
    }

    /// The first text that it may be.
    pub fn first(&self) -> Text {
        self.choices().first().cloned().unwrap_or_default()
    }

    pub fn map(&self, change: impl Fn(&str) -> Text) -> Self {
        Self::one_of(self.choices().iter().map(|text| change(text)))
    }

    /// What a loop over it binds. Rows of a table are merged column by column.
    pub fn each(&self) -> Self {
        match self.items().map(|items| &items.listed[..]) {
            None => Self::Unknown,
            Some([only]) => only.clone(),
            Some(rows @ [Self::List(first), ..]) if rows.len() <= EXPANSION => {
                let column = |index| {
                    let cell = |row: &Self| row.members().get(index).cloned().unwrap_or_default();
                    Self::Text(Self::list(rows.iter().map(cell)).choices())
                };
                let field = |(name, _): &(&'a str, Self)| {
                    let cell =
                        |row: &Self| row.items().and_then(|it| it.get(name)).unwrap_or_default();
                    (*name, Self::Text(Self::list(rows.iter().map(cell)).choices()))
                };
                let listed = (0..first.listed.len().min(NESTING)).map(column).collect();
                Items { listed, ..Items::named(first.named.iter().take(NESTING).map(field)) }.into()
            }
            Some(_) => Self::Text(self.choices()),
        }
    }
}

impl<'a> From<Items<'a>> for Value<'a> {
    fn from(mut items: Items<'a>) -> Self {
        let depth_of = |value: &Self| match value {
            Self::List(inner) | Self::Bound(inner) => inner.depth,
            _ => 0,
        };
        let depth = items.values().map(depth_of).max();
        items.depth = depth.unwrap_or(0) + 1;
        items.size = items.values().map(Self::size).fold(1, usize::saturating_add);
        if items.depth > NESTING { Self::Unknown } else { Self::List(Rc::new(items)) }
    }
}
