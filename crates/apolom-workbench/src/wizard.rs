//! The Rule Wizard: from signals, behaviors and phrases to the text of a requirement.

use apolom_spec::help::{self, Entry};
use apolom_spec::{Spec, as_name};
use maud::{Markup, html};
use serde::Deserialize;

/// The built-in behaviors that are offered, in everyday words.
const PHRASES: [(&str, &str); 13] = [
    ("on", "is on"),
    ("off", "is off"),
    ("greaterthan", "is above"),
    ("lessthan", "is below"),
    ("greaterequalsthan", "is at least"),
    ("lessequalsthan", "is at most"),
    ("equals", "equals"),
    ("betweenC", "is between"),
    ("compares", "is close to"),
    ("diffG", "is far from"),
    ("ascendant", "rises"),
    ("descendant", "falls"),
    ("Changes", "changes"),
];

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Condition {
    /// Each in turn is the behavior's first argument, and it must hold of them all.
    signals: Vec<String>,
    behavior: String,
    /// Numbers, or other signals.
    arguments: Vec<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Draft {
    pub name: String,
    description: String,
    when: Condition,
    /// `holds`, `starts` or `ends`.
    moment: String,
    then: Condition,
    within: String,
    during: String,
    as_long_as: bool,
    times: String,
    /// `s`, or empty for instants.
    unit: String,
}

/// The spec's own come last, each under its name.
pub fn behaviors(spec: &Spec) -> Vec<(String, Entry)> {
    let built_in = help::built_in();
    let offered = PHRASES
        .iter()
        .filter_map(|&(name, phrase)| Some((phrase.into(), built_in.iter().find(|own| own.name == name)?.clone())));
    offered
        .chain(spec.outline().into_iter().filter(|own| !own.parameters.is_empty()).map(|own| (own.name.clone(), own)))
        .collect()
}

impl Condition {
    fn behavior<'a>(&self, behaviors: &'a [(String, Entry)]) -> &'a Entry {
        &behaviors.iter().rfind(|(_, own)| own.name == self.behavior).unwrap_or(&behaviors[0]).1
    }

    fn to_text(&self, behaviors: &[(String, Entry)]) -> Result<Option<String>, String> {
        let behavior = self.behavior(behaviors);
        let argument = |(index, (name, usual)): (usize, &(String, Option<String>))| {
            let given = self.arguments.get(index).map(|text| text.trim()).filter(|text| !text.is_empty());
            given.or(usual.as_deref()).map(|text| format!(", {text}")).ok_or_else(|| format!("Fill in `{name}`."))
        };
        if self.signals.is_empty() {
            return Ok(None);
        }
        let rest = behavior.parameters[1..].iter().enumerate().map(argument).collect::<Result<String, _>>()?;
        Ok(Some(
            self.signals
                .iter()
                .map(|signal| format!("{}({}{rest})", behavior.name, as_name(signal)))
                .collect::<Vec<_>>()
                .join(" AND "),
        ))
    }

    fn form(&self, part: &str, behaviors: &[(String, Entry)], signals: &[&str]) -> Markup {
        let chosen = self.behavior(behaviors);
        html! {
            div.choices { @for signal in signals { label.choice { input type="checkbox" name={ (part) ".signals" } value=(signal) checked[self.signals.iter().any(|own| own == signal)]; (signal) } } }
            div.fields {
                select name={ (part) ".behavior" } aria-label="Behavior" title=(chosen.usage) {
                    @for (phrase, own) in behaviors { option value=(own.name) selected[own.name == chosen.name] { (phrase) } }
                }
                @for (index, (name, usual)) in chosen.parameters[1..].iter().enumerate() {
                    input name={ (part) ".arguments" } list="signals" aria-label=(name) placeholder=(usual.as_ref().map_or(name.clone(), |usual| format!("{name} = {usual}"))) value=[self.arguments.get(index)];
                }
            }
        }
    }
}

impl Draft {
    pub fn form(&self, behaviors: &[(String, Entry)], signals: &[&str]) -> Markup {
        html! {
            datalist #signals { @for signal in signals { option value=(as_name(signal)) {} } }
            @if signals.is_empty() { p.note { "Map some signals in the model first." } }
            fieldset {
                legend { "When" } (self.when.form("when", behaviors, signals))
                select name="moment" aria-label="Moment" {
                    @for (value, phrase) in [("holds", "at every instant of that"), ("starts", "as that starts"), ("ends", "as that ends")] { option value=(value) selected[self.moment == value] { (phrase) } }
                }
                p.soft { "Pick no signal for a rule that always applies." }
            }
            fieldset { legend { "Then" } (self.then.form("then", behaviors, signals)) }
        }
    }

    /// The error says what is missing.
    pub fn to_rule(&self, behaviors: &[(String, Entry)]) -> Result<String, String> {
        let (when, mut then) =
            (self.when.to_text(behaviors)?, self.then.to_text(behaviors)?.ok_or("Pick a signal under Then.")?);
        let number = |text: &str, unit: &str| match text.trim() {
            "" => Ok(None),
            text if text.parse::<f64>().is_ok_and(|value| value.is_finite() && value >= 0.0) => {
                Ok(Some(format!("{text}{unit}")))
            }
            text => Err(format!("`{text}` is not a number of 0 or more.")),
        };
        let unit = if self.unit == "s" { "s" } else { "" };
        let (within, during, times) =
            (number(&self.within, unit)?, number(&self.during, unit)?, number(&self.times, "")?);
        let mut trigger = when.as_ref().map(|when| match self.moment.as_str() {
            "starts" => format!("Starts({when})"),
            "ends" => format!("Ends({when})"),
            _ => when.clone(),
        });
        match (self.as_long_as, &when, &during) {
            (true, Some(when), None) if self.moment != "ends" => {
                (trigger, then) = (
                    Some(format!("Starts({when}) AND length = NowOn({when}) > 0")),
                    format!("Lasts({then}, length - 1)"),
                );
            }
            (true, ..) => return Err("`For as long as` needs a When that holds or starts, and no `during`.".into()),
            (false, _, Some(during)) => then = format!("Lasts({then}, {during})"),
            (false, _, None) => {}
        }
        then = match (&times, &within) {
            (Some(times), _) => {
                format!("ExistsQ(Starts({then}), 0, {}) == {times}", within.as_deref().unwrap_or("inf"))
            }
            (None, Some(within)) => format!("Exists({then}, 0, {within})"),
            (None, None) => then,
        };
        let trigger = trigger
            .or_else(|| times.or(within).or(during).map(|_| "AtStart()".into()))
            .map(|own| own + " -> ")
            .unwrap_or_default();
        let description: String = self
            .description
            .lines()
            .filter(|line| !line.trim().is_empty())
            .map(|line| format!("/// {}\n", line.trim().replace('\r', " ")))
            .collect();
        let name = Some(self.name.trim()).filter(|name| !name.is_empty()).ok_or("Give the rule a name.")?;
        Ok(format!("{description}requirement {}: {trigger}{then}\n", as_name(name)))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn each_phrase_has_its_operator() {
        let when = json!({ "signals": ["a", "b c"], "behavior": "greaterthan", "arguments": ["2"] });
        for (mut draft, expected) in [
            (json!({}), "on(x)"),
            (
                json!({ "when": when, "during": "2", "unit": "s" }),
                "greaterthan(a, 2) AND greaterthan(`b c`, 2) -> Lasts(on(x), 2s)",
            ),
            (json!({ "within": "5" }), "AtStart() -> Exists(on(x), 0, 5)"),
            (json!({ "times": "3" }), "AtStart() -> ExistsQ(Starts(on(x)), 0, inf) == 3"),
            (
                json!({ "when": { "signals": ["a"] }, "as_long_as": true, "within": "3" }),
                "Starts(on(a)) AND length = NowOn(on(a)) > 0 -> Exists(Lasts(on(x), length - 1), 0, 3)",
            ),
        ] {
            (draft["name"], draft["then"]) = (json!("r"), json!({ "signals": ["x"] }));
            let rule = serde_json::from_value::<super::Draft>(draft)
                .unwrap()
                .to_rule(&super::behaviors(&<_>::default()))
                .unwrap();
            assert_eq!(rule, format!("requirement r: {expected}\n"));
            assert!(
                apolom::commands::lint::problems(
                    &apolom_spec::Spec::parse(apolom_diag::Source::new("", &rule)),
                    None,
                    &<_>::default()
                )
                .is_empty()
            );
        }
    }
}
