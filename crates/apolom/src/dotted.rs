//! Names with dots, which stand for the leaves of a bus or for the requirements of a module.

/// Whether `name` is `outer`, or lies inside it.
pub fn is_within(name: &str, outer: &str) -> bool {
    name.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
