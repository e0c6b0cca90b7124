//! Pages and drawings. They hold no script and fetch nothing, and the templates escape all text that goes in.

mod changes;
mod diagram;
mod faces;
mod plot;
mod verdicts;

pub use diagram::{Diagram, Mark};
pub use maud::Markup;
use maud::{DOCTYPE, PreEscaped, html};
pub use plot::{Lane, Plot, Shade};

use crate::check::Verdict;

pub const PAGE_STYLE: &str = include_str!("page.css");
pub const DRAWING_STYLE: &str = include_str!("drawing.css");

pub trait Html {
    fn title(&self) -> &'static str;

    fn body(&self) -> Markup;

    fn to_html(&self) -> String {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                    title { "Apolom: " (self.title()) }
                    style { (PreEscaped(PAGE_STYLE)) (PreEscaped(DRAWING_STYLE)) }
                }
                body { main.report { h1 { (self.title()) } (self.body()) } }
            }
        };
        page.into_string() + "\n"
    }
}

pub fn badge(verdict: Verdict) -> Markup {
    html! { span.badge.(verdict.name()) { (verdict.name()) } }
}

/// At most this many characters, on one line.
fn clipped(text: &str, most: usize) -> String {
    let text = crate::text::plain(text).replace(['\u{fffe}', '\u{ffff}'], " ");
    if text.chars().count() > most { text.chars().take(most.saturating_sub(1)).chain(['…']).collect() } else { text }
}
