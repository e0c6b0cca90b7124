//! Chooses the inputs that a search tries, and simplifies those that it finds. Knows nothing of models or formulas.
//!
//! Internal to Apolom, with no stable interface. Use the `apolom` crate.

mod moves;
mod opening;
mod optimiser;
mod simplify;
mod space;
mod surrogate;

pub use opening::opening;
pub use optimiser::Optimiser;
pub use simplify::simplify;
pub use space::{Input, Point, Space};
