//! The standard layout.
//!
//! It works on tokens and never reorders them, so only white space and commas change. A line break
//! that the author put before a condition, clause or list member stays, and more are added where a
//! line is too long; that is why formatting twice gives what formatting once does.

mod page;
mod tree;

use self::{
    page::{INDENT, Page, WIDTH},
    tree::{List, Node},
};
use super::{braces::Holds, lexer::Token, parse};
use crate::{
    diagnostic::{Diagnostic, Diagnostics, Source},
    limits::POLICY_BYTES,
};

/// `text` in the standard layout, with its comments kept. `name` is shown in errors.
///
/// A byte order mark stays, and lines end as the first one does.
///
/// ```
/// let tidy = toolpf::format("policy.pf", r#"block  exec {"dd" "mkfs"}  # disks"#)?;
/// assert_eq!(tidy, "block exec { \"dd\", \"mkfs\" } # disks\n");
/// # Ok::<(), toolpf::Diagnostics>(())
/// ```
///
/// # Errors
///
/// If `text` does not parse. It need not compile, so a fragment can be formatted alone.
pub fn format(name: &str, text: &str) -> Result<String, Diagnostics> {
    if text.len() > POLICY_BYTES {
        let message = format!("`{name}` passes the size limit of {} MB", POLICY_BYTES >> 20);
        return Err(Diagnostics::new(vec![Diagnostic::error("too-big", message)], &[]));
    }
    let source = Source::new(name, text.to_owned());
    let mut errors = Vec::new();
    parse(0, source.text(), &mut errors);
    if !errors.is_empty() {
        return Err(Diagnostics::new(errors, &[source]));
    }

    let mark = text.strip_suffix(source.text()).unwrap_or_default();
    let is_crlf = text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
    let tidy = lay_out(source.text());
    Ok(mark.to_owned() + &if is_crlf { tidy.replace('\n', "\r\n") } else { tidy })
}

fn lay_out(text: &str) -> String {
    let (statements, last_comments) = tree::read(text);
    let (mut page, mut indent) = (Page::new(), 0_usize);
    for nodes in &statements {
        let (Some(first), Some(last)) = (nodes.first(), nodes.last()) else { continue };
        if first.word.token == Token::Close {
            indent = indent.saturating_sub(INDENT);
        }
        page.start_line(&first.word, indent);
        statement(&mut page, nodes, indent + INDENT);
        if last.word.token == Token::Open && last.list.is_none() {
            indent += INDENT;
        }
    }
    page.finish(&last_comments)
}

/// Writes all but the first word. `hang` is the indent of any further lines.
fn statement(page: &mut Page, nodes: &[Node<'_>], hang: usize) {
    let mut parts = nodes.chunk_by(|_, next| !next.word.token.starts_clause());
    let head = parts.next().unwrap_or_default();
    let clauses: Vec<_> = parts.collect();
    let is_unbroken =
        pieces(nodes).skip(1).chain(clauses.iter().copied()).all(|piece| !is_on_new_line(piece));
    let is_short =
        is_unbroken && flat_width(nodes).is_some_and(|width| hang - INDENT + width <= WIDTH);
    fill(page, head, hang);

    let mut clauses = clauses.into_iter().peekable();
    while let Some(clause) = clauses.next_if(|clause| is_short || stays_with_head(page, clause)) {
        inline(page, clause, hang);
    }
    let keywords = clauses.clone().filter_map(|clause| clause.first());
    let widest = keywords.map(|keyword| keyword.word.text.len()).max().unwrap_or_default();
    for clause in clauses {
        let [keyword, value, ..] = clause else { continue };
        page.start_line(&keyword.word, hang);
        if value.word.comments.is_empty() {
            page.push(&" ".repeat(widest - keyword.word.text.len()));
        }
        fill(page, clause, hang + INDENT);
    }
}

/// A label or tag reads well beside what it names, if the author put it there.
fn stays_with_head(page: &Page, clause: &[Node<'_>]) -> bool {
    clause.first().is_some_and(|first| matches!(first.word.token, Token::Label | Token::Tag))
        && !is_on_new_line(clause)
        && flat_width(clause).is_some_and(|width| page.has_room(width))
}

/// Splits where a line may break: before each condition, and before `given`.
fn pieces<'a, 'b>(nodes: &'a [Node<'b>]) -> impl Iterator<Item = &'a [Node<'b>]> {
    nodes.chunk_by(|last, next| match (last.word.token, next.word.token) {
        (Token::Not | Token::Describe, _) => true,
        (_, next) => !next.starts_condition() && next != Token::Given,
    })
}

/// Writes all but the first word, with as many pieces on a line as fit.
fn fill(page: &mut Page, nodes: &[Node<'_>], hang: usize) {
    for (index, piece) in pieces(nodes).enumerate() {
        let Some((first, rest)) = piece.split_first() else { continue };
        if index > 0 {
            match is_on_new_line(piece) || !page.has_room(first_line_width(piece, hang)) {
                true => page.start_line(&first.word, hang),
                false => page.continue_line(&first.word, hang),
            }
        }
        inline(page, rest, hang);
    }
}

/// The room that a piece needs to start: all of it, unless it will take several lines anyway.
fn first_line_width(piece: &[Node<'_>], hang: usize) -> usize {
    flat_width(piece).filter(|width| hang + width <= WIDTH).unwrap_or_else(|| {
        let opening = piece.split_inclusive(|node| node.list.is_some()).next().unwrap_or_default();
        opening.iter().map(|node| node.word.text.chars().count() + 1).sum::<usize>() - 1
    })
}

fn inline(page: &mut Page, nodes: &[Node<'_>], hang: usize) {
    for node in nodes {
        page.continue_line(&node.word, hang);
        match &node.list {
            Some(list)
                if list_width(list).is_some_and(|width| width == 1 || page.has_room(width - 1)) =>
            {
                flat_list(page, list);
            }
            Some(list) => tall_list(page, list),
            None => {}
        }
    }
}

fn flat_list(page: &mut Page, list: &List<'_>) {
    for (index, element) in list.elements.iter().enumerate() {
        if index > 0 {
            page.push(separator(list.holds));
        }
        inline(page, element, 0);
    }
    page.push(if list.elements.is_empty() { "}" } else { " }" });
}

/// Patterns and keywords fill their lines; longer members take a line each.
fn tall_list(page: &mut Page, list: &List<'_>) {
    let (outer, inner) = (page.indent(), page.indent() + INDENT);
    let fills = !matches!(list.holds, Holds::Effects | Holds::Given);
    let separator = if fills { separator(list.holds) } else { "" };
    for (index, element) in list.elements.iter().enumerate() {
        let Some((first, rest)) = element.split_first() else { continue };
        let fits = page.has_room(first.word.text.chars().count() + separator.len());
        match fills && index > 0 && fits && !first.word.is_on_new_line() {
            true => page.continue_line(&first.word, inner),
            false => page.start_line(&first.word, inner),
        }
        inline(page, rest, inner + INDENT);
        page.push(separator);
    }
    page.start_line(&list.close, outer);
}

fn separator(holds: Holds) -> &'static str {
    if matches!(holds, Holds::Kinds | Holds::ClauseNames) { "" } else { "," }
}

fn is_on_new_line(nodes: &[Node<'_>]) -> bool {
    nodes.first().is_some_and(|first| first.word.is_on_new_line())
}

/// The width of `nodes` on one line; `None` if a comment or a tall list is among them.
fn flat_width(nodes: &[Node<'_>]) -> Option<usize> {
    let width = |(index, node): (usize, &Node<'_>)| {
        let list = node.list.as_ref().map_or(Some(0), list_width)?;
        let own = usize::from(index > 0) + node.word.text.chars().count();
        (index == 0 || node.word.comments.is_empty()).then_some(own + list)
    };
    nodes.iter().enumerate().map(width).sum()
}

/// The width of what follows a `{`; `None` if the author spread it over lines.
fn list_width(list: &List<'_>) -> Option<usize> {
    if list.close.is_on_new_line() || list.elements.iter().any(|element| is_on_new_line(element)) {
        return None;
    }
    let members = list.elements.iter().map(|element| flat_width(element)).sum::<Option<usize>>()?;
    let gaps = list.elements.len().saturating_sub(1) * (separator(list.holds).len() + 1);
    Some(if list.elements.is_empty() { "}".len() } else { members + gaps + "  }".len() })
}
