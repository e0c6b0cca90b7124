//! The policy as the manual gives it, in `language.md`, `checking.md` and `mutation.md`. These tests need no logs.
//! Those on logs are in `tests/verdicts.rs`.

mod exit;
mod fixtures;
mod mutation;
mod requirement;
mod run;
mod waivers;
