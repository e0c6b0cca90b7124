//! Pages and drawings. They hold no script and fetch nothing, and the templates escape all text that goes in.

mod card;
mod check;
mod comparison;
mod diagram;
mod diff;
mod faces;
mod lane;
mod line_route;
mod mutation;
mod opening;
mod page;
mod paths;
mod plot;
mod run;
mod scale;
mod search;
mod sweep;
mod traces;

pub use diagram::{Diagram, Drawing, Mark};
pub use maud::Markup;
pub use page::{DRAWING_STYLE, Html, PAGE_STYLE, badge, date_of_page};

pub use crate::plot::{Axis, Lane, Marker, MarkerKind, Plot, Shade, ShadeKind, Strip, names_in};
