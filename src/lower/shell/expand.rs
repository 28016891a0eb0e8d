//! Words to the arguments that a command receives, running the substitutions in them.

use std::{ops::Range, rc::Rc};

use compact_str::{ToCompactString, format_compact};

use super::{
    operators::{shows_value, slice, trim},
    state::Shell,
    tree::{Expansion, Operator, Part, Word},
};
use crate::{
    limits,
    lower::{
        braces,
        names::is_name,
        sink::{Arg, Args, Commands, POSITIONAL, Stream, Value, unknown},
    },
    path,
    text::{Text, UNKNOWN, WILD},
};

/// Stands for a quoted part or an expansion while the braces around it are expanded.
const HOLE: char = '\u{3}';

/// What flows into the words of a command.
pub struct Sources<'a> {
    /// The standard input of its substitutions.
    input: &'a Stream,
    /// The commands substituted so far.
    pub from: Commands,
    /// The variables so far whose values are not known.
    pub unknown: Vec<Text>,
    /// Those from outside the call whose values have been taken whole.
    pub inherited: Vec<Text>,
}

impl<'a> Sources<'a> {
    pub fn new(input: &'a Stream) -> Self {
        Self { input, from: Commands::new(), unknown: Vec::new(), inherited: Vec::new() }
    }
}

/// Gathers the fields of one word.
struct Fields<'a> {
    out: &'a mut Args,
    range: &'a Range<usize>,
    current: Option<Arg>,
}

impl Fields<'_> {
    fn field(&mut self) -> &mut Arg {
        self.current.get_or_insert_with(|| Arg::new("", self.range.clone()))
    }

    fn quoted(&mut self, text: &str) {
        self.field().text.push_str(text);
    }

    fn bare(&mut self, text: &str) {
        if text.is_empty() {
            return;
        }
        let field = self.field();
        if !text.bytes().any(|byte| matches!(byte, b'*' | b'?' | b'[' | b'(')) {
            return field.text.push_str(text);
        }
        field.is_pattern = true;
        // An extended pattern such as `!(a|b)` may match any name.
        let group = text.find('(').filter(|open| *open > 0).zip(text.rfind(')'));
        let group = group.and_then(|(open, close)| {
            let before = text.get(..open)?.strip_suffix(['!', '@', '+', '?', '*'])?;
            Some(format_compact!("{before}*{}", text.get(close + 1..)?))
        });
        let text = group.as_deref().unwrap_or(text);
        field.text.extend(text.chars().map(|c| if c == '*' { WILD } else { c }));
    }

    fn end(&mut self) {
        self.out.extend(self.current.take());
    }
}

/// A part of a word with its value worked out.
enum Piece<'a> {
    Bare(&'a str),
    Quoted(&'a str),
    Values { values: Rc<Vec<Text>>, quoted: bool },
}

fn one(text: Text) -> Rc<Vec<Text>> {
    Rc::new(vec![text])
}

/// The steps that it takes to copy `values`.
fn weight(values: &[Text]) -> usize {
    values.iter().map(|text| 1 + text.len() / limits::STEP_BYTES).sum()
}

impl Shell<'_, '_> {
    /// The arguments that `words` give.
    pub(super) fn expand_words(&mut self, words: &[Word], sources: &mut Sources<'_>) -> Args {
        let mut out = Args::with_capacity(words.len());
        for word in words {
            // In zsh, a wildcard's qualifiers can run code.
            for part in &word.parts {
                if let Part::Bare(text) = part
                    && text.contains('(')
                {
                    self.sink.note_hazard(text, "is a pattern that was not worked out");
                }
            }
            let mut fields = Fields { out: &mut out, range: &word.range, current: None };
            match word.parts.as_slice() {
                [Part::Quoted(text)] => fields.quoted(text),
                [Part::Bare(text)] if !text.bytes().any(|byte| matches!(byte, b'~' | b'{')) => {
                    fields.bare(text);
                }
                parts => {
                    let earlier = sources.unknown.len();
                    let pieces: Vec<_> =
                        parts.iter().map(|part| self.piece(part, sources)).collect();
                    for name in sources.unknown.iter().skip(earlier) {
                        self.sink.note_unknown(&word.range, name);
                    }
                    self.expand_braces(&pieces, &mut fields);
                }
            }
            fields.end();
        }
        self.sink.spend(out.iter().map(|arg| 1 + arg.text.len() / limits::STEP_BYTES).sum());
        out
    }

    /// The value of a word that is not split, such as an assignment's or a heredoc's.
    pub(super) fn expand_text(&mut self, word: &Word, sources: &mut Sources<'_>) -> Text {
        let mut text = Text::default();
        for (index, part) in word.parts.iter().enumerate() {
            match self.piece(part, sources) {
                Piece::Bare(bare) if index == 0 => {
                    let (home, rest) = self.tilde(bare);
                    text.extend([home.as_str(), rest]);
                }
                Piece::Bare(piece) | Piece::Quoted(piece) => text.push_str(piece),
                Piece::Values { values, .. } => text.push_str(&values.join(" ")),
            }
        }
        self.sink.spend(word.parts.len() / 4 + text.len() / limits::STEP_BYTES);
        text
    }

    #[inline(never)]
    fn expand_braces(&mut self, pieces: &[Piece<'_>], fields: &mut Fields<'_>) {
        if !pieces.iter().any(|piece| matches!(piece, Piece::Bare(text) if text.contains('{'))) {
            for (index, piece) in pieces.iter().enumerate() {
                self.add_piece(piece, index == 0, fields);
            }
            return;
        }
        let outline = pieces.iter().enumerate().map(|(index, piece)| match piece {
            Piece::Bare(text) => text.split(HOLE).collect(),
            _ => format_compact!("{HOLE}{index}{HOLE}"),
        });
        let outline: Text = outline.collect();
        const LONGEST: usize = limits::CODE_BYTES / limits::EXPANSION;
        let is_worked_out = outline.len() <= LONGEST && !self.sink.is_spent();
        let words = is_worked_out.then(|| braces::expand(&outline)).flatten();
        let samples = (is_worked_out && words.is_none()).then(|| braces::sample(&outline));
        let samples = samples.unwrap_or_default();
        let count = words.as_ref().map_or(limits::EXPANSION + samples.len(), Vec::len);
        let each = limits::WORD_STEPS + outline.len().min(LONGEST) / limits::STEP_BYTES;
        if !self.sink.spend(count * each) {
            return;
        }
        // Past the limit, what comes before the first brace is still known.
        let start = outline.split('{').next().unwrap_or_default();
        let words = words.unwrap_or_else(|| {
            self.sink.note_hazard(start, "has too many braces to work out");
            vec![format_compact!("{start}{UNKNOWN}")]
        });
        for word in words.into_iter().chain(samples) {
            for (index, text) in word.split(HOLE).enumerate() {
                let held = text.parse().ok().filter(|_| index % 2 == 1);
                match held.and_then(|held: usize| pieces.get(held)) {
                    Some(piece) => self.add_piece(piece, false, fields),
                    None => self.add_piece(&Piece::Bare(text), index == 0, fields),
                }
            }
            fields.end();
        }
    }

    fn add_piece(&mut self, piece: &Piece<'_>, is_first: bool, fields: &mut Fields<'_>) {
        match piece {
            Piece::Quoted(text) if self.sink.spend(text.len() / limits::STEP_BYTES) => {
                fields.quoted(text)
            }
            Piece::Quoted(_) => fields.quoted("\0"),
            Piece::Bare(text) if is_first => {
                // Bash also expands the tilde of an argument that looks like an assignment.
                let value = text.find("=~").filter(|_| !text.starts_with('-'));
                let (name, value) = text.split_at(value.map_or(0, |equals| equals + 1));
                let (home, rest) = self.tilde(value);
                fields.bare(name);
                if !home.is_empty() {
                    fields.quoted(&home);
                }
                fields.bare(rest);
            }
            Piece::Bare(text) => fields.bare(text),
            Piece::Values { values, quoted } => {
                if !self.sink.spend(weight(values)) {
                    return;
                }
                let separators = if *quoted { Text::default() } else { self.separators() };
                for (index, value) in values.iter().enumerate() {
                    if index > 0 {
                        fields.end();
                    }
                    if *quoted {
                        fields.quoted(value);
                        continue;
                    }
                    for (index, field) in value.split(|c| separators.contains(c)).enumerate() {
                        if index > 0 {
                            fields.end();
                        }
                        if !self.sink.spend(1) {
                            return;
                        }
                        fields.bare(field);
                    }
                }
            }
        }
    }

    /// The characters at which words are split.
    pub(super) fn separators(&mut self) -> Text {
        match self.sink.bound("IFS") {
            Some(Value::Text(text)) if !text.contains(UNKNOWN) && text.len() < 24 => text,
            _ => Text::const_new(" \t\n"),
        }
    }

    /// The folder that a leading tilde stands for, and the rest of `text`.
    pub(super) fn tilde<'t>(&mut self, text: &'t str) -> (Text, &'t str) {
        let Some(after) = text.strip_prefix('~') else { return (Text::default(), text) };
        let (user, rest) = after.split_at(after.find(['/', ':']).unwrap_or(after.len()));
        let folder = match user {
            "" => self.sink.known_home(),
            "+" => self.sink.cwd(),
            "-" => self.sink.variable("OLDPWD").unwrap_or_else(unknown),
            "root" => Text::const_new("/root"),
            _ if is_name(user) => path::resolve(&self.sink.home(), &format_compact!("../{user}")),
            _ => return (Text::default(), text),
        };
        (folder, rest)
    }

    fn piece<'w>(&mut self, part: &'w Part, sources: &mut Sources<'_>) -> Piece<'w> {
        let (expansion, mut quoted) = match part {
            Part::Bare(text) => return Piece::Bare(text),
            Part::Quoted(text) => return Piece::Quoted(text),
            Part::Expansion { expansion, quoted } => (&**expansion, *quoted),
        };
        let values = match expansion {
            _ if self.sink.is_spent() => None,
            Expansion::Parameter { name, subscript, operator } => {
                let is_all = |word: &Word| matches!(word.parts.as_slice(), [Part::Quoted(text)] if text == "@");
                let is_list = subscript.as_ref().map_or(name == "@", is_all);
                self.sink.note_expansion(name);
                if matches!(operator, Operator::Indirect) {
                    self.sink.note_hazard(name, "may name any variable");
                }
                let values = self.parameter(name, subscript.as_ref(), sources);
                if shows_value(operator) {
                    sources.inherited.extend(self.outside_origin(name));
                }
                let values = match operator {
                    Operator::Slice { .. } if name == "*" => None,
                    Operator::Slice { offset, length } => values.and_then(|values| {
                        slice(
                            &values,
                            is_list,
                            offset.checked_sub(usize::from(is_list && subscript.is_none()))?,
                            *length,
                        )
                    }),
                    _ => self.operate(name, values, operator, &mut quoted, sources),
                };
                if !matches!(operator, Operator::None | Operator::Fallback { .. })
                    && values
                        .as_ref()
                        .is_none_or(|it| it.iter().any(|it| it.contains([UNKNOWN, WILD])))
                {
                    self.sink.note_data();
                }
                self.name_if_unknown(name, values.as_deref(), sources);
                values
            }
            Expansion::Command(node) => {
                let output = self.substitute(node, sources.input);
                sources.from.extend(output.from.iter().copied());
                self.sink.note_substitution(&output);
                Some(one(self.sink.written_text(&output).trim_end_matches('\n').into()))
            }
            Expansion::ProcessOutput(node) => {
                let output = self.substitute(node, sources.input);
                sources.from.extend(output.from.iter().copied());
                Some(one(self.sink.open_pipe(output)))
            }
            Expansion::ProcessInput(node) => {
                self.substitute(node, &Stream::unknown(sources.from.clone()));
                Some(one(Text::const_new("/dev/fd/62")))
            }
            Expansion::Computed(word) => {
                match self.expand_text(word, sources) {
                    text if text.starts_with('(') && text.ends_with(')') => {
                        self.sink.note_arithmetic(&text)
                    }
                    text if text
                        .strip_prefix('#')
                        .is_some_and(|it| is_name(it.trim_end_matches("[@]"))) => {}
                    text => self.sink.note_hazard(&text, "is an expansion that was not worked out"),
                }
                None
            }
        };
        let values = values.filter(|values| self.sink.spend(weight(values)));
        Piece::Values { values: values.unwrap_or_else(|| one(unknown())), quoted }
    }

    /// The variable from outside the call that `name` is, or was copied from.
    fn outside_origin(&self, name: &str) -> Option<Text> {
        let origin = match self.sink.scope.get(name) {
            Some(binding) => binding.unknown.clone()?,
            None => name.into(),
        };
        (is_name(&origin) && self.sink.scope.get(&origin).is_none()).then_some(origin)
    }

    /// Adds the variable to those not known, or else the one that its value was made from.
    fn name_if_unknown(&self, name: &str, values: Option<&Vec<Text>>, sources: &mut Sources<'_>) {
        if values.is_none_or(|values| values.iter().any(|value| value.contains(UNKNOWN))) {
            match self.sink.scope.get(name).and_then(|binding| binding.unknown.clone()) {
                Some(origin) => sources.unknown.push(origin),
                None => sources.unknown.push(name.into()),
            }
        }
    }

    /// The words of a parameter; `None` if nothing is known of it.
    fn parameter(
        &mut self,
        name: &str,
        subscript: Option<&Word>,
        sources: &mut Sources<'_>,
    ) -> Option<Rc<Vec<Text>>> {
        let subscript = subscript.map(|word| self.expand_text(word, sources));
        subscript.iter().for_each(|text| self.sink.note_arithmetic(text));
        let (name, subscript) = match (name, name.parse::<usize>()) {
            ("@" | "*", _) => (POSITIONAL, Some(name.into())),
            ("BASH_SOURCE", _) => (name, None),
            (_, Ok(position @ 1..)) => (POSITIONAL, Some((position - 1).to_compact_string())),
            _ => (name, subscript),
        };
        let words = self.sink.list(name)?;
        sources
            .from
            .extend(self.sink.scope.get(name).iter().flat_map(|found| found.from.iter().copied()));
        self.sink.spend(self.sink.scope.get(name).map_or(0, |found| found.from.len()));
        match subscript.as_deref().unwrap_or("0") {
            "-1" => words.last().cloned().map(one),
            "@" => Some(words),
            "*" => Some(one(words.join(" ").into())),
            index => match words.get(index.parse::<usize>().ok()?) {
                Some(word) => Some(one(word.clone())),
                // An unknown word may stand for several.
                None if words.iter().any(|word| word.contains(UNKNOWN)) => None,
                None => Some(one(Text::default())),
            },
        }
    }

    /// The words of a default, and whether they are quoted. A lone `"$@"` stays a list.
    fn fallback(&mut self, word: &Word, sources: &mut Sources<'_>) -> (Rc<Vec<Text>>, bool) {
        let is_empty = |part: &&Part| matches!(part, Part::Quoted(text) if text.is_empty());
        let mut parts = word.parts.iter().filter(|part| !is_empty(part));
        if let (Some(only @ Part::Expansion { .. }), None) = (parts.next(), parts.next())
            && let Piece::Values { values, quoted } = self.piece(only, sources)
        {
            return (values, quoted);
        }
        let is_quoted = matches!(word.parts.as_slice(), [Part::Quoted(_)]);
        (one(self.expand_text(word, sources)), is_quoted)
    }

    fn operate(
        &mut self,
        name: &str,
        values: Option<Rc<Vec<Text>>>,
        operator: &Operator,
        quoted: &mut bool,
        sources: &mut Sources<'_>,
    ) -> Option<Rc<Vec<Text>>> {
        let each = |change: &dyn Fn(&str) -> Text| {
            values.as_ref().map(|values| Rc::new(values.iter().map(|text| change(text)).collect()))
        };
        match operator {
            Operator::None | Operator::Slice { .. } => values,
            Operator::Indirect => self.parameter(values?.first()?, None, sources),
            Operator::Fallback { sign, colon, word } => {
                let (fallback, is_quoted) = self.fallback(word, sources);
                let is_empty = |values: &Rc<Vec<Text>>| values.iter().all(|text| text.is_empty());
                let is_blank = values.as_ref().is_some_and(is_empty);
                let is_set = values.is_some() && !(is_blank && (*colon || name.len() == 1));
                match (sign, is_set) {
                    (b'+', false) if values.is_some() => Some(one(Text::default())),
                    (b'+', _) | (b'-', false) => {
                        *quoted |= is_quoted;
                        Some(fallback)
                    }
                    (b'=', false) => {
                        self.sink.note_assignment(name);
                        self.sink.scope.set(name, Value::Text(fallback.join(" ").into()));
                        Some(fallback)
                    }
                    (_, false) => None,
                    (_, true) => values,
                }
            }
            Operator::Trim { suffix, longest, pattern } => {
                let pattern = self.expand_text(pattern, sources);
                let cost =
                    |text: &Text| text.len() * (1 + pattern.len().min(limits::EXPANSION) / 4);
                let is_tried = |text: &&Text| text.len() <= limits::EXPANSION;
                let cost =
                    values.iter().flat_map(|values| values.iter()).filter(is_tried).map(cost);
                self.sink.spend(cost.sum::<usize>() / 8).then_some(())?;
                each(&|text| {
                    trim(text, &pattern, *suffix, *longest).map_or_else(unknown, Text::from)
                })
            }
            Operator::Replace { every, pattern, with } => {
                let (pattern, with) =
                    (self.expand_text(pattern, sources), self.expand_text(with, sources));
                let is_plain =
                    !pattern.is_empty() && !pattern.contains(['*', '?', '[', '#', '%', UNKNOWN]);
                let size =
                    values.iter().flat_map(|values| values.iter()).map(Text::len).sum::<usize>();
                let is_plain = is_plain && size.saturating_mul(with.len()) <= limits::CODE_BYTES;
                let count = if *every { usize::MAX } else { 1 };
                each(&|text| match is_plain {
                    true => text.replacen(pattern.as_str(), &with, count).into(),
                    false => unknown(),
                })
            }
        }
    }
}
