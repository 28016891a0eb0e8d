//! What a test such as `[ -f .env ]` tells the code that depends on it.

use super::{state::Shell, tree::Node};
use crate::text::Text;

/// A test for a file.
#[derive(Clone)]
pub(super) struct Probe {
    pub path: Text,
    /// The test succeeds if there is no such file.
    pub is_negated: bool,
}

impl Shell<'_, '_> {
    /// The test that `node`, which has just been walked, makes.
    pub(super) fn probe(&mut self, node: &Node) -> Option<Probe> {
        let words: Text = match node {
            Node::List(nodes) => return self.probe(nodes.last()?),
            Node::Not(node) => {
                return self.probe(node).map(|it| Probe { is_negated: !it.is_negated, ..it });
            }
            Node::Test(_) => std::mem::take(&mut self.state.condition),
            _ if matches!(node.name(), Some("test" | "[")) => {
                let words = self.sink.effects().commands.last()?.operands.iter();
                words.filter(|word| *word != "]").map(Text::as_str).collect()
            }
            _ => return None,
        };
        let (is_negated, test) = words.strip_prefix('!').map_or((false, &*words), |it| (true, it));
        let path = ["-f", "-e", "-s"].iter().find_map(|option| test.strip_prefix(option))?;
        Some(Probe { path: self.sink.resolve(path), is_negated })
    }
}
