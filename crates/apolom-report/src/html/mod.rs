//! Pages and drawings. They hold no script and fetch nothing, and the templates escape all text that goes in.

mod changes;
mod diagram;
mod faces;
mod line_route;
mod mutation;
mod overview;
mod page;
mod plot;
mod scale;
mod search;
mod verdicts;

pub use diagram::{Diagram, Mark};
pub use maud::Markup;
pub use page::{DRAWING_STYLE, Html, PAGE_STYLE, badge};

pub use crate::plot::{Lane, Plot, Shade, Strip};
