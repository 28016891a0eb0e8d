//! A value that is cheap to clone, and costs nothing at all if it is the standard library's.

use std::{
    fmt,
    hash::{Hash, Hasher},
    ops::Deref,
    sync::Arc,
};

pub(crate) enum Shared<T: 'static> {
    BuiltIn(&'static T),
    Counted(Arc<T>),
}

impl<T> From<T> for Shared<T> {
    fn from(value: T) -> Self {
        Self::Counted(Arc::new(value))
    }
}

impl<T: Clone> Shared<T> {
    /// The value to change, which is first copied unless nothing else has it.
    pub fn to_mut(&mut self) -> &mut T {
        match self {
            Self::Counted(value) => Arc::make_mut(value),
            Self::BuiltIn(value) => {
                *self = T::clone(value).into();
                self.to_mut()
            }
        }
    }

    pub fn into_owned(self) -> T {
        match self {
            Self::Counted(value) => Arc::unwrap_or_clone(value),
            Self::BuiltIn(value) => value.clone(),
        }
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        match self {
            Self::BuiltIn(value) => value,
            Self::Counted(value) => value,
        }
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        match self {
            Self::BuiltIn(value) => Self::BuiltIn(value),
            Self::Counted(value) => Self::Counted(value.clone()),
        }
    }
}

impl<T: fmt::Debug> fmt::Debug for Shared<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, f)
    }
}

impl<T: PartialEq> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: Eq> Eq for Shared<T> {}

impl<T: Hash> Hash for Shared<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        T::hash(self, state);
    }
}
