//! The card on a line or a block that was clicked.

use apolom::commands::inspect;
use apolom::commands::preview::{SignalPlot, has_logs, signal_plot};
use apolom_diag::Result;
use apolom_formats::Resolution;
use apolom_instrument::{Refusal, Safety};
use apolom_model::Port;
use maud::{Markup, html};

use super::{ModelPane, link_to, saved_meanwhile};
use crate::reply::Reply;
use crate::text_file::TextFile;

impl ModelPane<'_> {
    pub fn pick(&self, block: usize, port: &str, version: &str, case: &str) -> Result<Reply> {
        let output = self.output(block, port, version)?;
        let signal = inspect::describe(&self.model.whole, std::iter::once(output)).remove(0);
        let file = TextFile::read(&self.mapping_path)?;
        let mapped = self.mapped(&file, &file.text);
        let name = mapped.meanings.iter().find(|meaning| meaning.source == output).map(|meaning| &meaning.name);
        let has_entry = name.is_some_and(|name| mapped.entries.contains(name));
        let card = html! {
            div.card {
                h3 { (signal.block) } p.soft { (port) }
                @if let Some(reason) = &signal.reason {
                    p.problem { "Cannot be tapped: " (reason) "." }
                    (self.way_out(output))
                } @else {
                    @for note in &signal.notes { p.note { (note) } }
                    @if let Some(name) = name {
                        p { "Specs call it " strong { (name) } @if !has_entry { ", by " code { "[[select]]" } } "." }
                        (self.plot(name, case))
                    }
                    @if !has_entry {
                        form #map data-block=(block) data-port=(port) {
                            label { "Name in specs" input name="name" value=(name.unwrap_or(&signal.name)) required; }
                            button.primary { "Map" }
                        }
                    }
                }
            }
        };
        Ok(Reply::default().with_html("picked", card))
    }

    /// What to do about an output that cannot be tapped.
    fn way_out(&self, output: Port) -> Markup {
        let tree = self.tree();
        let safety = Safety::new(tree, self.model.whole.dialect());
        let Err(refusal) = safety.assess(output, None) else { return html! {} };
        if let Some(safe) = safety.nearest_safe(output, refusal) {
            let label = html! { (tree.path(safe.block)) ", " (safe) };
            return html! {
               p #alternative { "The nearest safe signal is " (link_to(tree, safe.block, Some(safe), label)) }
               p.soft { "It may have another value, so check in the drawing that it suits your rule." }
            };
        }
        let advice = match refusal {
            Refusal::File(_) => "Open the workbench on a model that uses this file, and map the line there.",
            Refusal::Event => "Map a signal that this event updates.",
            Refusal::Physical => "Add a sensor block in the model's own editor, and map its output.",
            _ => "Map a line further downstream, or lead the value out to an ordinary block in the model's own editor.",
        };
        html! { p #advice { "No signal nearby is safe. " (advice) } }
    }

    fn plot(&self, name: &str, wanted_case: &str) -> Markup {
        let cases: Vec<_> = self.project.cases.iter().filter(|case| has_logs(self.project, case)).collect();
        let Some(chosen) = cases.iter().find(|case| case.name == wanted_case).or(cases.first()) else {
            return html! { p.soft { "Once you have added a rule and pressed Run, it is plotted here." } };
        };
        html! {
            select #plotted aria-label="Case" {
                @for case in &cases { option value=(case.name) selected[case.name == chosen.name] { (case.name) } }
            }
            @match signal_plot(self.project, chosen, name) {
                Ok(SignalPlot { plot, change }) => {
                    @if let Some(change) = change { p.note.stale { "Out of date: " (change) " since this case was run." } }
                    figure { (plot.to_markup()) }
                },
                Err(error) => p.note {
                    "No plot: " (error.diagnostics()[0].message) ". "
                    @if chosen.is_simulated() {
                        "Run again."
                    } @else {
                        "This case has recorded logs. If they call it otherwise, say so under " code { "signals" } " in apolom.toml."
                    }
                },
            }
        }
    }

    pub fn explain(&self, block: usize, version: &str) -> Result<Reply> {
        let block = self.block(block, version).ok_or_else(saved_meanwhile)?;
        let target = self.tree()[block].reference().map(|(_, target)| target);
        let reference = self.model.whole.references().iter().find(|reference| reference.block == block);
        let card = html! {
            div.card {
                h3 { (self.tree().path(block)) }
                p { "It refers to " code { (target.unwrap_or_default()) } "." }
                @match reference.map(|reference| &reference.resolution) {
                    Some(Resolution::Failed(cause)) => {
                        p.problem { "That cannot be opened: " (cause) "." }
                        p { "If the file is in another folder, list that under " code { "path" } " in apolom.toml." }
                    },
                    Some(Resolution::MathWorks) => p { "That is in a library of MathWorks, which Apolom does not have." },
                    Some(Resolution::File(_)) | None => p { "It holds no blocks that Apolom can see." },
                }
                p.soft { "The lines that enter and leave it can be mapped." }
            }
        };
        Ok(Reply::default().with_html("picked", card))
    }
}
