//! Finds the rule that does not do what its author thinks.
