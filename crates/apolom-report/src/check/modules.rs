//! Grouping requirements and covers by the module in their ids.

use std::collections::HashMap;

/// An id's module, which is empty at the top level, and its name within that.
pub(crate) fn split_id(id: &str) -> (&str, &str) {
    id.rsplit_once('.').unwrap_or(("", id))
}

/// Takes items with their ids, and gives each module with its items. The top level comes first, even if it is empty,
/// and the others follow in the order in which they first appear.
pub(crate) fn group_by_module<'a, T>(items: impl IntoIterator<Item = (&'a str, T)>) -> Vec<(&'a str, Vec<T>)> {
    let mut groups = vec![("", Vec::new())];
    let mut positions = HashMap::from([("", 0)]);
    for (id, item) in items {
        let (module, _) = split_id(id);
        let position = *positions.entry(module).or_insert(groups.len());
        if position == groups.len() {
            groups.push((module, Vec::new()));
        }
        let (_, members) = &mut groups[position];
        members.push(item);
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_top_level_comes_first_and_modules_keep_their_order() {
        let groups = group_by_module([("pump.on", 1), ("alarm.loud.on", 2), ("safe", 3), ("pump.off", 4)]);
        assert_eq!(groups, [("", vec![3]), ("pump", vec![1, 4]), ("alarm.loud", vec![2])]);
    }
}
