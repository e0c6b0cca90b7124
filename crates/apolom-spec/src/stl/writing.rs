//! The text of the spec for a file, with the ways in which its meaning differs.

use apolom_diag::Diagnostic;

use super::draft::{Definition, Draft, Role};
use super::formula::Feature;
use super::term::{Level, Term};
use super::{Dialect, Judged, Translation};
use crate::as_name;

pub fn rule_of(formula: &Term, judged: Judged) -> String {
    match judged {
        Judged::AtStart => format!("AtStart() -> {}", formula.at_least(Level::Or)),
        Judged::Throughout => formula.text.clone(),
    }
}

/// Text for a comment, which ends with its line.
fn one_line(text: &str) -> String {
    text.split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

impl Draft<'_> {
    pub fn finish(mut self) -> Translation {
        if self.judged == Judged::AtStart {
            self.warn_of_timeless_formulas();
        }
        let differences = self.differences();
        let file = std::path::Path::new(self.source.name()).file_name().unwrap_or_default().to_string_lossy();
        let mut text = format!("// Imported from {}, which is for {}.\n", one_line(&file), self.dialect.name());
        for difference in &differences {
            text += &format!("// - {difference}\n");
        }
        if !self.undeclared.is_empty() {
            text += "\n// Give these a value here, or with --set.\n";
        }
        for name in self.undeclared.keys() {
            text += &format!("const {}\n", as_name(name));
        }
        let mut is_after_gap = true;
        for definition in &self.definitions {
            if is_after_gap || definition.is_requirement() || !definition.comments.is_empty() {
                text += "\n";
            }
            text += &self.text_of(definition);
            is_after_gap = definition.is_requirement();
        }
        let names = |is_chosen: fn(&&Definition) -> bool| {
            self.definitions.iter().filter(is_chosen).map(|definition| definition.name.clone()).collect()
        };
        Translation {
            text,
            requirements: names(|definition| definition.is_requirement()),
            helpers: names(|definition| definition.role == Role::Formula && !definition.is_requirement()),
            unset: self.undeclared.keys().cloned().collect(),
            differences,
            warnings: self.warnings,
        }
    }

    fn text_of(&self, definition: &Definition) -> String {
        let Definition { name, role, parameters, term, span, comments, .. } = definition;
        let lines = comments.iter().map(|comment| one_line(comment)).filter(|comment| !comment.is_empty());
        let comments: String = lines.map(|comment| format!("// {comment}\n")).collect();
        let name = as_name(name);
        let body = &term.text;
        let item = if definition.is_requirement() {
            let original = one_line(&self.source.text()[span.clone()]);
            format!("/// In {}: {original}\nrequirement {name}: {}", self.dialect.name(), rule_of(term, self.judged))
        } else if *role == Role::Constant {
            format!("const {name} = {body}")
        } else if parameters.is_empty() {
            format!("let {name} = {body}")
        } else {
            format!(
                "behavior {name}({}) = {body}",
                Vec::from_iter(parameters.iter().map(|name| as_name(name))).join(", ")
            )
        };
        format!("{comments}{item}\n")
    }

    fn warn_of_timeless_formulas(&mut self) {
        let requirements = self.definitions.iter().filter(|definition| definition.is_requirement());
        for definition in requirements.filter(|requirement| !requirement.looks_ahead) {
            let message =
                format!("`{}` says nothing of the future, so it tests only the start of a run", definition.name);
            let cure = "to have it hold throughout, delete its `AtStart() ->`, or import with --throughout";
            self.warnings.push(Diagnostic::warning(message).at(self.source, definition.span.clone()).help(cure));
        }
    }

    fn differences(&self) -> Vec<String> {
        let has = |feature| self.features.contains(&feature);
        let is_cut_at_ends = has(Feature::Window) || has(Feature::Shift);
        let tool = self.dialect.name();
        let at_the_ends = match self.dialect {
            Dialect::Breach => "holds the last value",
            Dialect::Rtamt => "takes `always` for true and `eventually` for false",
            Dialect::MoonLight => "gives no result",
        };
        let is_breach = self.dialect == Dialect::Breach;
        let candidates = [
            (self.judged == Judged::Throughout, format!("Each requirement must hold at every instant, and not only at the first as in {tool}.")),
            (is_cut_at_ends, format!("What lies beyond the ends of a log is unknown here, while {tool} {at_the_ends}.")),
            (has(Feature::BoundWithoutUnit), "Bounds without a unit are taken for seconds, and not for counts of samples.".into()),
            (is_breach, "A value holds until the next sample, while Breach may interpolate between samples.".into()),
            (is_breach && has(Feature::Equality), "`==` is exact, while Breach allows 1e-13 and gives it another margin.".into()),
            (is_breach && !self.undeclared.is_empty(), "A parameter without a value must be set, while Breach takes 0.".into()),
            (
                self.dialect == Dialect::MoonLight && has(Feature::LateUntil),
                "The left side of `until [a, b]` or `since [a, b]` must hold up to an answer within the bounds, while MoonLight also accepts a nearer one.".into(),
            ),
            (true, "At a margin of exactly 0 the comparison decides: `<=` holds, and `<` does not.".into()),
        ];
        candidates.into_iter().filter(|(applies, _)| *applies).map(|(_, difference)| difference).collect()
    }
}
