//! The frame of every page, and its badges.

use maud::{DOCTYPE, Markup, PreEscaped, html};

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
