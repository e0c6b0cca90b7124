//! The text of the requirement that a draft stands for. An error tells the user what is missing or wrong.

use apolom_spec::as_name;

use super::amount;
use super::draft::{Condition, Draft, Moment};
use super::phrases::{Field, FieldKind, Group, Phrase, phrase_for};

/// The timing fields that are filled in, as a spec writes them.
struct Timing {
    within: Option<String>,
    during: Option<String>,
    times: Option<String>,
}

impl Timing {
    fn is_empty(&self) -> bool {
        self.within.is_none() && self.during.is_none() && self.times.is_none()
    }

    /// Applies `times` and `within` to what the rule demands.
    fn with_deadline(&self, demand: String) -> String {
        match (&self.times, &self.within) {
            (Some(times), within) => {
                format!("ExistsQ(Starts({demand}), 0, {}) == {times}", within.as_deref().unwrap_or("inf"))
            }
            (None, Some(within)) => format!("Exists({demand}, 0, {within})"),
            (None, None) => demand,
        }
    }
}

/// `None` for an empty field.
fn filled(field: &str) -> Option<&str> {
    Some(field.trim()).filter(|text| !text.is_empty())
}

impl Condition {
    fn phrase<'a>(&self, phrases: &'a [Phrase]) -> Result<&'a Phrase, String> {
        phrase_for(phrases, &self.behavior).ok_or_else(|| format!("The spec has no behavior `{}`.", self.behavior))
    }

    /// The condition as a spec writes it. `None` if no signal is picked.
    fn to_text(&self, phrases: &[Phrase]) -> Result<Option<String>, String> {
        if self.signals.is_empty() {
            return Ok(None);
        }
        let phrase = self.phrase(phrases)?;
        let mut operands = vec![String::new()];
        for (index, Field { name, kind, default }) in phrase.fields.iter().enumerate() {
            let given = self.arguments.get(index).and_then(|text| filled(text));
            let text = given.or(default.as_deref()).ok_or_else(|| format!("Fill in `{name}`."))?;
            operands.push(match kind {
                FieldKind::Value => amount::operand(text)?,
                FieldKind::Time => amount::duration(text, "s")?,
            });
        }
        let mut conditions = Vec::new();
        for signal in &self.signals {
            operands[0] = as_name(signal);
            conditions.push(phrase.filled_with(&operands));
        }
        Ok(Some(conditions.join(" AND ")))
    }
}

impl Draft {
    pub fn formula(&self, phrases: &[Phrase]) -> Result<String, String> {
        let when = self.when.to_text(phrases)?;
        let then = self.then.to_text(phrases)?.ok_or("Pick a signal under Then.")?;
        let timing = self.timing()?;
        if self.then.phrase(phrases)?.group == Group::Step && (self.as_long_as || !timing.is_empty()) {
            return Err("A step response has its own timing, so leave the Timing empty.".into());
        }
        if self.as_long_as {
            self.as_long_as_formula(when, &then, &timing)
        } else {
            Ok(self.plain_formula(when, then, &timing))
        }
    }

    pub fn rule(&self, formula: &str) -> Result<String, String> {
        let name = filled(&self.name).ok_or("Give the rule a name.")?;
        Ok(format!("{}requirement {}: {formula}\n", self.doc_comment(), as_name(name)))
    }

    fn timing(&self) -> Result<Timing, String> {
        let unit = if self.unit == "s" { "s" } else { "" };
        let duration = |field| filled(field).map(|text| amount::duration(text, unit)).transpose();
        Ok(Timing {
            within: duration(&self.within)?,
            during: duration(&self.during)?,
            times: filled(&self.times).map(amount::count).transpose()?,
        })
    }

    fn plain_formula(&self, when: Option<String>, then: String, timing: &Timing) -> String {
        let lasting = match &timing.during {
            Some(during) => format!("Lasts({then}, {during})"),
            None => then,
        };
        let demand = timing.with_deadline(lasting);
        match when {
            Some(when) => format!("{} -> {demand}", self.trigger(when)),
            None if timing.is_empty() => demand,
            None => format!("AtStart() -> {demand}"),
        }
    }

    fn trigger(&self, when: String) -> String {
        match self.chosen_moment() {
            Some(Moment::Holds) | None => when,
            Some(Moment::Starts) => format!("Starts({when})"),
            Some(Moment::Ends) => format!("Ends({when})"),
        }
    }

    /// The Then must last for as many instants as the When does.
    fn as_long_as_formula(&self, when: Option<String>, then: &str, timing: &Timing) -> Result<String, String> {
        match when {
            Some(when) if timing.during.is_none() && self.chosen_moment() != Some(Moment::Ends) => {
                let demand = timing.with_deadline(format!("Lasts({then}, length - 1)"));
                Ok(format!("Starts({when}) AND length = NowOn({when}) > 0 -> {demand}"))
            }
            _ => Err("`For as long as` needs a When that holds or starts, and no `during`.".into()),
        }
    }

    fn doc_comment(&self) -> String {
        let lines = self.description.lines().map(str::trim).filter(|line| !line.is_empty());
        lines.map(|line| format!("/// {}\n", line.replace('\r', " "))).collect()
    }
}
