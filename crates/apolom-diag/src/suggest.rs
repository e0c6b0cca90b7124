//! "Did you mean".

const LONGEST_COMPARED: usize = 200;

/// The candidate that `typed` is most likely a misspelling of, ignoring letter case. `None` if none is close.
pub fn closest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    if typed.chars().count() > LONGEST_COMPARED {
        return None;
    }
    let (_, nearest) = candidates
        .into_iter()
        .filter(|candidate| candidate.len() <= LONGEST_COMPARED)
        .filter_map(|candidate| Some((distance_if_close(&typed, &candidate.to_lowercase())?, candidate)))
        .min()?;
    Some(nearest)
}

/// The number of edits between the two, if they are few or one text holds the other.
fn distance_if_close(typed: &str, candidate: &str) -> Option<usize> {
    let length = typed.chars().count();
    let edits = strsim::osa_distance(typed, candidate);
    let has_few_edits = edits <= (length / 3).max(1) && edits < length;
    let is_contained = length.min(candidate.len()) >= 3 && (candidate.contains(typed) || typed.contains(candidate));
    (has_few_edits || is_contained).then_some(edits)
}

#[cfg(test)]
mod tests {
    use super::closest;

    #[test]
    fn finds_slips_and_nothing_far_fetched() {
        let names = ["Speed", "Speed limit", "Torque", "x"];
        assert_eq!(closest("Sped", names), Some("Speed"));
        assert_eq!(closest("torque", names), Some("Torque"));
        assert_eq!(closest("limit", names), Some("Speed limit"));
        assert_eq!(closest("y", names), None);
        assert_eq!(closest("altitude", names), None);
    }

    #[test]
    fn the_fewest_edits_win_and_then_the_alphabet() {
        assert_eq!(closest("speed", ["speed limit", "speeds"]), Some("speeds"));
        assert_eq!(closest("gain", ["rain", "main"]), Some("main"));
    }
}
