//! The page of `search`.

use maud::{Markup, html};

use super::page::Html;
use crate::search::SearchReport;

impl Html for SearchReport {
    fn title(&self) -> &'static str {
        "Search"
    }

    fn body(&self) -> Markup {
        html! { p { (self.summary()) } }
    }
}
