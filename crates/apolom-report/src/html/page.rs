//! The frame of every page, and the small parts that all share.

use apolom_diag::{Diagnostic, Result};
use chrono::{DateTime, Utc};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::opening::opening;
use crate::summary::{Standing, Summarised, Tone};

pub const PAGE_STYLE: &str = concat!(include_str!("page.css"), include_str!("plot.css"));
pub const DRAWING_STYLE: &str = include_str!("drawing.css");
const PINNED_DATE: &str = "SOURCE_DATE_EPOCH";

/// Now, unless the environment pins it.
pub fn date_of_page() -> Result<String> {
    let date = match std::env::var(PINNED_DATE).ok().filter(|seconds| !seconds.is_empty()) {
        Some(seconds) => seconds.parse().ok().and_then(|seconds| DateTime::from_timestamp(seconds, 0)),
        None => Some(DateTime::<Utc>::from(std::time::SystemTime::now())),
    };
    match date {
        Some(date) => Ok(date.format("%Y-%m-%d %H:%M UTC").to_string()),
        None => Diagnostic::error(format!("{PINNED_DATE} is no date"))
            .help("give whole seconds since 1970, or unset it")
            .into(),
    }
}

pub trait Html: Summarised {
    /// All that follows the summary.
    fn details(&self) -> Markup;

    fn body(&self) -> Markup {
        html! { (opening(&self.summary())) (self.details()) }
    }

    fn to_html(&self) -> String {
        let summary = self.summary();
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                    title { "Apolom: " (summary.title) }
                    style { (PreEscaped(PAGE_STYLE)) (PreEscaped(DRAWING_STYLE)) }
                }
                body { main.report { h1 { (summary.title) } (opening(&summary)) (self.details()) } }
            }
        };
        page.into_string() + "\n"
    }
}

impl Tone {
    pub(super) fn class(self) -> &'static str {
        match self {
            Self::Bad => "fail",
            Self::Doubtful => "doubt",
            Self::Excused => "excused",
            Self::Neutral => "neutral",
            Self::Good => "pass",
        }
    }
}

pub fn badge(standing: impl Into<Standing>) -> Markup {
    let Standing { word, tone } = standing.into();
    html! { span.badge.(tone.class()) { (word) } }
}

pub(super) fn link(anchor: &str, text: &str) -> Markup {
    html! { a href={ "#" (anchor) } { (text) } }
}

/// Says what a size limit has dropped.
pub(super) fn dropped(text: &str) -> Markup {
    html! { p.dropped { (text) } }
}

pub(super) fn heading_row(names: &[&str]) -> Markup {
    html! { thead { tr { @for name in names { th { (name) } } } } }
}
