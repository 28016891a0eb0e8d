//! Scans a list of commands, with as much of the grammar as it takes to tell what a `)`, `#` or
//! `<<` means, and enforces the limits on blocks and chains.

use smallvec::SmallVec;

use super::{
    heredoc::Heredoc,
    outline::FILLER,
    scan::{Fault, Scanned, Scanner},
};
use crate::{limits, lower::sink::Limit};

/// What the next word would be.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Next {
    /// A keyword, an assignment or a command's name.
    #[default]
    Command,
    /// An assignment or a command's name.
    Name,
    Argument,
    /// The name after `function` or `coproc`.
    Title,
    LoopVariable,
    /// The `in` or `do` after a loop's variable.
    LoopKeyword,
    CaseWord,
    CaseIn,
    /// The first pattern of a case, or `esac`.
    Case,
    Pattern,
}

/// What is known of one list as it is scanned.
#[derive(Default)]
struct List {
    /// For each open `(`, `{`, `if`, `case` or loop, the length of the chain that it is in.
    blocks: SmallVec<[usize; 4]>,
    chain: usize,
    /// The levels by which keywords such as `!` and `time` nest the next command.
    prefixes: usize,
    next: Next,
    /// How many commands it has had, each of which is an action.
    commands: usize,
    /// Heredocs whose bodies start on the next line.
    awaited: Vec<Heredoc>,
}

impl List {
    fn close(&mut self) {
        self.chain = self.blocks.pop().unwrap_or_default();
        self.next = Next::Command;
    }
}

impl Scanner<'_> {
    /// Moves `at` over commands to the end or, if `enclosed`, past the `)` that closes them.
    pub fn commands(&mut self, at: &mut usize, enclosed: bool) -> Scanned<()> {
        self.list(at, enclosed, false)
    }

    /// The end of the loop, branch or group at `start`.
    pub fn block(&mut self, mut start: usize) -> Scanned<usize> {
        self.list(&mut start, false, true).map(|()| start)
    }

    fn list(&mut self, at: &mut usize, enclosed: bool, is_one_block: bool) -> Scanned<()> {
        let mut list = List::default();
        // A line break just after an operator does not end its chain.
        let mut can_end = true;
        loop {
            let start = self.space(*at);
            *at = start;
            let is_case = matches!(list.next, Next::Case | Next::Pattern);
            let is_ended = std::mem::replace(&mut can_end, true);
            *at = match self.rest(start) {
                [] => break,
                [b'(' | b'|', ..] if is_case => {
                    list.next = Next::Pattern;
                    self.link(&mut list).map(|()| start + 1)?
                }
                [b')', ..] if is_case => {
                    list.next = Next::Command;
                    start + 1
                }
                [b')', ..] if enclosed && list.blocks.is_empty() => {
                    *at += 1;
                    // Versions of bash differ on where such a heredoc's body is.
                    return list.awaited.is_empty().then_some(()).ok_or(Fault::Ambiguous);
                }
                [b')', ..] => {
                    list.close();
                    start + 1
                }
                [b'(', ..] => self.parenthesis(start, &mut list)?,
                [b'&', b'&', ..] | [b'|', ..] => {
                    (list.next, can_end) = (Next::Command, false);
                    self.link(&mut list)?;
                    start + 1 + usize::from(matches!(self.byte(start + 1), Some(b'&' | b'|')))
                }
                [b'&', b'>', ..] => start + 1,
                [b'\n', ..] if !is_ended => {
                    can_end = false;
                    self.line_end(start, &mut list, enclosed)
                }
                [b'\n' | b';' | b'&', ..] => self.separator(start, &mut list, enclosed),
                [b'<' | b'>', rest @ ..] if !rest.starts_with(b"(") => {
                    self.redirect(start, &mut list)?
                }
                _ => self.token(start, &mut list)?,
            };
            if is_one_block && list.blocks.is_empty() {
                return list.awaited.is_empty().then_some(()).ok_or(Fault::Ambiguous);
            }
        }
        if let Some(outline) = &mut self.outline {
            outline.heredocs.append(&mut list.awaited);
        }
        if enclosed || is_one_block { Err(Fault::Unclosed) } else { Ok(()) }
    }

    fn link(&self, list: &mut List) -> Scanned<()> {
        list.chain += 1;
        if list.chain > limits::CHAIN { Err(Fault::OverLimit(Limit::Chain)) } else { Ok(()) }
    }

    fn separator(&mut self, start: usize, list: &mut List, enclosed: bool) -> usize {
        let (length, next) = match (self.rest(start), list.next) {
            ([b';', b';', b'&', ..], _) => (3, Next::Case),
            ([b';', b';' | b'&', ..], _) => (2, Next::Case),
            ([b'\n', ..], Next::LoopKeyword) if list.awaited.is_empty() => {
                return self.mask(start..start + 1, " ");
            }
            ([b'\n', ..], Next::Case | Next::CaseIn) => (1, list.next),
            _ => (1, Next::Command),
        };
        (list.next, list.chain) = (next, 0);
        match self.byte(start) {
            Some(b'\n') => self.line_end(start, list, enclosed),
            _ => start + length,
        }
    }

    /// The end of the line break at `start`, and of the heredocs that follow it.
    fn line_end(&mut self, start: usize, list: &mut List, enclosed: bool) -> usize {
        let mut end = start + 1;
        for mut heredoc in std::mem::take(&mut list.awaited) {
            let after = heredoc.read_body(self.text.as_bytes(), end, enclosed);
            end = self.mask(end..after, " ");
            if let Some(outline) = &mut self.outline {
                outline.heredocs.push(heredoc);
            }
        }
        end
    }

    fn open(&mut self, list: &mut List, next: Next) -> Scanned<()> {
        self.count()?;
        list.blocks.push(std::mem::take(&mut list.chain));
        list.next = next;
        self.check_depth(list)
    }

    fn check_depth(&mut self, list: &List) -> Scanned<()> {
        if let Some(outline) = &mut self.outline {
            outline.depth = outline.depth.max(list.blocks.len());
        }
        match self.depth + list.blocks.len() + list.prefixes > limits::NESTING {
            true => Err(Fault::OverLimit(Limit::Nesting)),
            false => Ok(()),
        }
    }

    fn parenthesis(&mut self, start: usize, list: &mut List) -> Scanned<usize> {
        if self.rest(start).starts_with(b"(\\\n(") {
            return Err(Fault::Ambiguous);
        }
        if self.byte(start + 1) != Some(b'(') {
            return self.open(list, Next::Command).map(|()| start + 1);
        }
        // `((` starts arithmetic only if it ends in `))`. Otherwise it opens two subshells.
        let end = self.balanced(start + 2, b')', false)?;
        let is_loop = std::mem::take(&mut list.next) == Next::LoopVariable;
        if self.byte(end) == Some(b')') {
            self.count()?;
            return Ok(self.mask(start + 2..end - 1, if is_loop { ";;" } else { "1" }) + 2);
        }
        self.open(list, Next::Command)?;
        // To scan it again at every level would double the time with each.
        Ok(if self.outline.is_some() { self.mask(start..start + 1, "( ") } else { end })
    }

    fn redirect(&mut self, start: usize, list: &mut List) -> Scanned<usize> {
        if list.next == Next::Command {
            list.next = Next::Name;
        }
        let length = match self.rest(start) {
            [b'<', b'<', b'<' | b'-', ..] => 3,
            [b'<', b'<' | b'>' | b'&', ..] | [b'>', b'>' | b'&' | b'|', ..] => 2,
            _ => 1,
        };
        let operator = self.text.get(start..start + length);
        if !matches!(operator, Some("<<" | "<<-")) {
            // The parser loses the descriptor before a here-string.
            if operator == Some("<<<") {
                self.mask(start..start + length, "< ");
            }
            let word = self.space(start + length);
            return self.word(word);
        }
        let outline = self.outline.take();
        let word = self.space(start + length);
        let end = self.word(word);
        self.outline = outline;
        let heredoc = Heredoc::new(self.text.as_bytes(), start + 1, word..end?, length == 3);
        list.awaited.push(heredoc.ok_or(Fault::Ambiguous)?);
        Ok(self.mask(start + 1..end?, FILLER))
    }

    /// The end of the keyword or word at `start`.
    fn token(&mut self, start: usize, list: &mut List) -> Scanned<usize> {
        let is_plain = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-!{}[".contains(byte);
        let end = start + self.rest(start).iter().take_while(is_plain).count();
        let plain = self.text.get(start..end).filter(|_| self.ends_at(end)).unwrap_or_default();
        let next = std::mem::replace(&mut list.next, Next::Argument);
        match (next, plain) {
            (Next::Command | Next::Title, "{" | "if" | "while" | "until") => {
                list.prefixes = 0;
                self.open(list, Next::Command)?;
            }
            (Next::Command | Next::Title, "for" | "select") => {
                self.open(list, Next::LoopVariable)?;
                return Ok(self.mask(start..end, "for "));
            }
            (Next::Command | Next::Title, "case") => self.open(list, Next::CaseWord)?,
            (Next::Command, "}" | "fi" | "done") | (Next::Command | Next::Case, "esac") => {
                list.close()
            }
            (Next::Command, "then" | "else" | "elif")
            | (Next::Command | Next::LoopKeyword, "do") => {
                list.next = Next::Command;
            }
            (Next::Command, "-p") if list.prefixes > 0 => list.next = Next::Command,
            (Next::Command | Next::Title, "!" | "time" | "coproc" | "function") => {
                list.next = if matches!(plain, "!" | "time") { Next::Command } else { Next::Title };
                // Each takes the parser as much stack as two blocks.
                list.prefixes += 2;
                self.check_depth(list)?;
                // The parser takes a second `!` for a command.
                if plain == "!" && self.rest(end).trim_ascii_start().starts_with(b"! ") {
                    return Ok(self.mask(start..end, " "));
                }
            }
            (Next::Command | Next::Title, "[[") => {
                list.next = Next::Command;
                return self.condition(end);
            }
            (Next::CaseIn, "in") => list.next = Next::Case,
            _ => return self.ordinary(start, plain, next, list),
        }
        self.count()?;
        // The parser needs a blank between a keyword and a bracket.
        Ok(if self.byte(end) == Some(b'(') { self.mask(end..end, " ") } else { end })
    }

    /// The end of a word that is no keyword here. `plain` is all of it, or nothing.
    fn ordinary(
        &mut self,
        start: usize,
        plain: &str,
        next: Next,
        list: &mut List,
    ) -> Scanned<usize> {
        let is_name = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
        let mut at = start + self.rest(start).iter().take_while(is_name).count();
        let may_assign = at > start && matches!(next, Next::Command | Next::Name);
        list.prefixes = 0;
        list.next = match next {
            Next::Title => Next::Command,
            Next::LoopVariable => Next::LoopKeyword,
            Next::CaseWord => Next::CaseIn,
            Next::Case | Next::Pattern => Next::Pattern,
            _ => Next::Argument,
        };
        let is_descriptor = matches!(plain.as_bytes(), [b'{', _, .., b'}'])
            && matches!(self.byte(start + plain.len()), Some(b'<' | b'>'));
        if is_descriptor {
            list.next = next;
            return Ok(self.mask(start..start + plain.len(), "9"));
        }
        // The parser would expand aliases itself, or take a pattern for a keyword.
        if plain == "expand_aliases" || list.next == Next::Pattern {
            let end = self.inside(|scanner| scanner.word(start))?;
            return Ok(self.mask(start..end, FILLER));
        }
        let mut rest = start;
        if may_assign && self.byte(at) == Some(b'[') {
            at = self.subscript(at)?;
            rest = at;
        }
        if may_assign && matches!(self.rest(at), [b'=', ..] | [b'+', b'=', ..] | [b'<' | b'>', ..])
        {
            list.next = Next::Name;
        }
        list.commands += usize::from(may_assign && list.next != Next::Name);
        if list.commands > limits::ACTIONS {
            return Err(Fault::OverLimit(Limit::Actions));
        }
        let end = self.word(rest)?;
        match self.rest(end.max(start + 1) - 1) {
            [b'=', b'(', ..] => self.array(end + 1),
            _ => Ok(end),
        }
    }

    fn subscript(&mut self, open: usize) -> Scanned<usize> {
        let end = self.balanced(open + 1, b']', false)?;
        Ok(self.mask(open + 1..end - 1, FILLER) + 1)
    }

    /// The end of the elements that follow `=(`, past their `)`.
    fn array(&mut self, mut at: usize) -> Scanned<usize> {
        loop {
            let start = self.space(at);
            at = match self.byte(start) {
                // The parser would take `))` for the end of arithmetic.
                Some(b')') if self.ends_at(start + 1) => {
                    return Ok(self.mask(start + 1..start + 1, " "));
                }
                Some(b'\n') => start + 1,
                Some(b'[') => self.subscript(start).and_then(|end| self.word(end))?,
                _ => self.word(start)?,
            };
            if at == start {
                return Err(Fault::Unclosed);
            }
        }
    }

    /// The end of what follows `[[`, past its `]]`. All between is masked.
    fn condition(&mut self, start: usize) -> Scanned<usize> {
        let mut operands = Vec::new();
        let close = self.inside(|scanner| {
            let (mut at, mut is_regex) = (start, false);
            loop {
                let word = scanner.space(at);
                at = scanner.word(word)?;
                // In a regex, brackets and bars are parts of the word.
                while let (true, Some(byte @ (b'(' | b'|'))) = (is_regex, scanner.byte(at)) {
                    at = if byte == b'(' { scanner.balanced(at + 1, b')', false)? } else { at + 1 };
                    at = scanner.word(at)?;
                }
                match scanner.text.get(word..at).unwrap_or_default() {
                    "]]" if !operands.is_empty() => return Ok(word),
                    "" if matches!(scanner.byte(at), None | Some(b';')) => {
                        return Err(Fault::Unclosed);
                    }
                    "" => at += 1,
                    operand => {
                        is_regex = operand == "=~";
                        operands.push(word..at);
                    }
                }
            }
        })?;
        if let Some(outline) = &mut self.outline {
            outline.operands.append(&mut operands);
        }
        Ok(self.mask(start..close, " . ") + 2)
    }
}
