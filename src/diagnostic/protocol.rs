//! Diagnostics for other programs: miette's protocol, and JSON.

use std::fmt::Display;

use miette::{LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};
use serde::{Serialize, Serializer};

use super::{Diagnostic, Diagnostics, Label, Severity, Source};

impl miette::Diagnostic for Diagnostics {
    fn severity(&self) -> Option<miette::Severity> {
        self.iter().map(Diagnostic::severity).max().map(Severity::for_miette)
    }

    fn related(&self) -> Option<Box<dyn Iterator<Item = &dyn miette::Diagnostic> + '_>> {
        Some(Box::new(self.iter().map(|diagnostic| diagnostic as _)))
    }
}

/// miette gives a diagnostic one source, so a label in another file is a related diagnostic.
impl miette::Diagnostic for Diagnostic {
    fn code(&self) -> Option<Box<dyn Display + '_>> {
        Some(Box::new(self.name))
    }

    fn severity(&self) -> Option<miette::Severity> {
        Some(self.severity.for_miette())
    }

    fn help(&self) -> Option<Box<dyn Display + '_>> {
        self.help.as_ref().map(|help| Box::new(help) as _)
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        self.labels.first()?.source_code()
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        let (primary, others) = self.labels.split_first()?;
        let here = others.iter().filter(|label| label.span.file() == primary.span.file());
        let first = LabeledSpan::new_primary_with_span(primary.words(), primary.span.range());
        Some(Box::new(std::iter::once(first).chain(here.map(Label::for_miette))))
    }

    fn related(&self) -> Option<Box<dyn Iterator<Item = &dyn miette::Diagnostic> + '_>> {
        let file = self.labels.first()?.span.file();
        let elsewhere = self.labels.iter().filter(move |label| label.span.file() != file);
        Some(Box::new(elsewhere.map(|label| label as _)))
    }
}

impl miette::Diagnostic for Label {
    fn severity(&self) -> Option<miette::Severity> {
        Some(miette::Severity::Advice)
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        self.file.as_ref().map(|source| source as _)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(std::iter::once(LabeledSpan::underline(self.span.range()))))
    }
}

impl Label {
    fn words(&self) -> Option<String> {
        (!self.text.is_empty()).then(|| self.text.clone())
    }

    fn for_miette(&self) -> LabeledSpan {
        LabeledSpan::new_with_span(self.words(), self.span.range())
    }
}

impl Severity {
    fn for_miette(self) -> miette::Severity {
        match self {
            Self::Warning => miette::Severity::Warning,
            Self::Error => miette::Severity::Error,
        }
    }
}

impl SourceCode for Source {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        lines_before: usize,
        lines_after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let found = self.text().read_span(span, lines_before, lines_after)?;
        Ok(Box::new(MietteSpanContents::new_named(
            self.name.to_string(),
            found.data(),
            *found.span(),
            found.line(),
            found.column(),
            found.line_count(),
        )))
    }
}

/// As `policy lint --format json` prints it: `name`, `severity`, `message`, `help` and `labels`,
/// of which the first marks the fault.
impl Serialize for Diagnostic {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Json<'a> {
            name: &'a str,
            severity: Severity,
            message: &'a str,
            help: Option<&'a str>,
            labels: Vec<JsonLabel<'a>>,
        }

        let Self { severity, name, ref message, .. } = *self;
        let labels = self.labels.iter().filter_map(JsonLabel::new).collect();
        Json { name, severity, message, help: self.help.as_deref(), labels }.serialize(serializer)
    }
}

/// Lines and columns count characters from 1; the end is just past the last character.
#[derive(Serialize)]
struct JsonLabel<'a> {
    source: &'a str,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
    message: &'a str,
}

impl<'a> JsonLabel<'a> {
    fn new(label: &'a Label) -> Option<Self> {
        let (source, range) = (label.file.as_ref()?, label.span.range());
        let (line, column) = source.position(range.start);
        let (end_line, end_column) = source.position(range.end);
        Some(Self {
            source: &source.name,
            line,
            column,
            end_line,
            end_column,
            message: &label.text,
        })
    }
}
