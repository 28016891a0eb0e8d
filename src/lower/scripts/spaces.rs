//! What holds a script's names: its modules and its objects.

use std::{cell::OnceCell, sync::Arc};

use rustc_hash::FxHashMap;

use super::{tree::Tree, value::Value};
use crate::text::Text;

pub(super) type Names<'a> = FxHashMap<Text, Value<'a>>;

/// Room for the imported files, which values point into for as long as the walk lasts.
#[derive(Clone, Copy)]
pub(super) struct Shelf<'a> {
    pub texts: &'a [OnceCell<Arc<str>>],
    pub trees: &'a [OnceCell<Vec<Tree<'a>>>],
}

#[derive(Default)]
pub(super) struct Module<'a> {
    pub path: Option<Text>,
    /// The number that its findings carry; `None` for the script itself.
    pub file: Option<usize>,
    pub names: Names<'a>,
    /// The modules whose every name is in scope in it.
    pub opened: Vec<Value<'a>>,
    /// What each name of a module, as it spells it, has turned out to mean.
    pub found: Names<'a>,
}

#[derive(Default)]
pub(super) struct Object<'a> {
    /// A property is kept as `get NAME`.
    pub fields: Names<'a>,
    /// An instance's class, or a class's base.
    pub parent: Option<usize>,
    /// The fields that a class with no constructor takes as arguments, in order.
    pub declared: Vec<&'a str>,
    pub latest_instance: Option<usize>,
    /// For `super`: the instance that its methods work on.
    pub stands_for: Option<usize>,
}
