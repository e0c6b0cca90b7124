//! The When and Then parts of the wizard's form.

use apolom_spec::as_name;
use maud::{Markup, html};

use super::draft::{Condition, Draft, Moment};
use super::phrases::{Field, Group, Phrase, phrase_for};

/// With more signals, the form has a field to narrow them down.
const FEW_SIGNALS: usize = 12;

impl Draft {
    pub fn form(&self, phrases: &[Phrase], signals: &[String]) -> Markup {
        html! {
            datalist #signals { @for signal in signals { option value=(as_name(signal)) {} } }
            @if signals.len() > FEW_SIGNALS {
                input name="filter" type="search" placeholder="Narrow down the signals" aria-label="Narrow down the signals"
                    value=(self.filter);
            }
            fieldset {
                legend { "When" } (self.when.form("when", &[Group::State, Group::Event, Group::OfSpec], phrases, signals))
                select name="moment" aria-label="Moment" {
                    @for moment in Moment::ALL {
                        option value=(moment.name()) selected[self.chosen_moment() == Some(moment)] { (moment.phrase()) }
                    }
                }
                p.soft { "Pick no signal for a rule that always applies." }
            }
            fieldset { legend { "Then" } (self.then.form("then", &Group::ALL, phrases, signals)) }
        }
    }
}

impl Condition {
    /// The names of the fields begin with `part`.
    fn form(&self, part: &str, groups: &[Group], phrases: &[Phrase], signals: &[String]) -> Markup {
        let chosen = phrase_for(phrases, &self.behavior).unwrap_or(&phrases[0]);
        let is_offered = |group: &&Group| phrases.iter().any(|phrase| phrase.group == **group);
        // A signal that is gone stays on the form, so that the rule never has one that cannot be seen.
        let gone = self.signals.iter().filter(|picked| !signals.contains(picked));
        html! {
            div.choices {
                @for signal in signals.iter().chain(gone) {
                    label.choice {
                        input type="checkbox" name={ (part) ".signals" } value=(signal) checked[self.signals.contains(signal)];
                        (signal)
                    }
                }
            }
            div.fields {
                select name={ (part) ".behavior" } aria-label="Behavior" {
                    @for &group in groups.iter().filter(is_offered) {
                        optgroup label=(group.heading()) {
                            @for phrase in phrases.iter().filter(|phrase| phrase.group == group) {
                                option value=(phrase.key) selected[phrase.key == chosen.key] { (phrase.words) }
                            }
                        }
                    }
                }
                @for (index, field) in chosen.fields.iter().enumerate() {
                    input #{ (part) "-" (index) } name={ (part) ".arguments" } list="signals" aria-label=(field.name)
                        placeholder=(placeholder(field)) value=[self.arguments.get(index)];
                }
            }
        }
    }
}

fn placeholder(field: &Field) -> String {
    match &field.default {
        Some(default) => format!("{} = {default}", field.name),
        None => field.name.clone(),
    }
}
