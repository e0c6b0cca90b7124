//! The page of `mutate`.

use maud::{Markup, html};

use super::page::{Html, badge};
use crate::mutate::{MutantRow, MutationReport, RowOutcome};

fn mutant_row(MutantRow { outcome, mutant, remark }: MutantRow) -> Markup {
    let is_killed = outcome == RowOutcome::Killed;
    let has_survived = outcome == RowOutcome::Survived;
    html! {
        tr {
            td { span.badge.pass[is_killed].fail[has_survived] { (outcome.name()) } }
            td { (mutant.block) }
            td { code { (mutant.description) } }
            td { (remark) }
            td.soft { (mutant.id) }
        }
    }
}

impl Html for MutationReport {
    fn title(&self) -> &'static str {
        "Mutation"
    }

    fn body(&self) -> Markup {
        html! {
            p { (badge(self.verdict)) " " (self.summary()) }
            table {
                tr { th { "Requirement" } th { "Killed" } }
                @for id in &self.requirements {
                    @let killed = self.mutants.iter().filter(|mutant| mutant.killed_by.contains(id)).count();
                    tr {
                        td { (id) }
                        td { @if killed > 0 { (killed) } @else { span.badge { "nothing" } } }
                    }
                }
            }
            table.wide {
                tr { th { "Outcome" } th { "Block" } th { "Change" } th {} th { "Mutant" } }
                @for row in self.rows() { (mutant_row(row)) }
            }
        }
    }
}
