//! The When and Then parts of the wizard's form.

use apolom_spec::as_name;
use maud::{Markup, html};

use super::behaviors::{OfferedBehavior, behavior_named};
use super::draft::{Condition, Draft, Moment};

impl Draft {
    pub fn form(&self, behaviors: &[OfferedBehavior], signals: &[&str]) -> Markup {
        html! {
            datalist #signals { @for signal in signals { option value=(as_name(signal)) {} } }
            @if signals.is_empty() { p.note { "Map some signals in the model first." } }
            fieldset {
                legend { "When" } (self.when.form("when", behaviors, signals))
                select name="moment" aria-label="Moment" {
                    @for moment in Moment::ALL {
                        option value=(moment.name()) selected[self.chosen_moment() == Some(moment)] { (moment.phrase()) }
                    }
                }
                p.soft { "Pick no signal for a rule that always applies." }
            }
            fieldset { legend { "Then" } (self.then.form("then", behaviors, signals)) }
        }
    }
}

impl Condition {
    /// The names of the fields begin with `part`.
    fn form(&self, part: &str, behaviors: &[OfferedBehavior], signals: &[&str]) -> Markup {
        let chosen = behavior_named(behaviors, &self.behavior);
        html! {
            div.choices {
                @for signal in signals {
                    @let is_picked = self.signals.iter().any(|picked| picked == signal);
                    label.choice {
                        input type="checkbox" name={ (part) ".signals" } value=(signal) checked[is_picked];
                        (signal)
                    }
                }
            }
            div.fields {
                select name={ (part) ".behavior" } aria-label="Behavior" title=(chosen.usage) {
                    @for OfferedBehavior { phrase, entry } in behaviors {
                        option value=(entry.name) selected[entry.name == chosen.name] { (phrase) }
                    }
                }
                @for (index, (name, default)) in chosen.parameters[1..].iter().enumerate() {
                    input name={ (part) ".arguments" } list="signals" aria-label=(name)
                        placeholder=(placeholder(name, default.as_deref())) value=[self.arguments.get(index)];
                }
            }
        }
    }
}

fn placeholder(parameter: &str, default: Option<&str>) -> String {
    match default {
        Some(default) => format!("{parameter} = {default}"),
        None => parameter.into(),
    }
}
