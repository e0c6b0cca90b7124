//! The page of `mutate`.

use maud::{Markup, html};

use super::page::{Html, badge, heading_row};
use crate::mutate::{MutantRow, MutationReport};

fn mutant_row(MutantRow { outcome, mutant, remark, advice }: MutantRow) -> Markup {
    html! {
        tr #(mutant.id) {
            td { (badge(outcome.standing())) }
            td { strong { (mutant.block) } " " code { (mutant.description) } div.soft { (mutant.id) } }
            td.half { (advice.unwrap_or(remark)) }
        }
    }
}

impl Html for MutationReport {
    fn details(&self) -> Markup {
        html! {
            h2 #requirements { "Requirements" }
            table {
                (heading_row(&["Requirement", "Mutants that it killed"]))
                @for id in &self.requirements {
                    tr { td { (id) } td { (self.mutants.iter().filter(|mutant| mutant.killed_by.contains(id)).count()) } }
                }
            }
            h2 { "Mutants" }
            table #mutants .listing {
                (heading_row(&["Outcome", "Mutant", "What killed it, or what to do"]))
                @for row in self.rows() { (mutant_row(row)) }
            }
        }
    }
}
