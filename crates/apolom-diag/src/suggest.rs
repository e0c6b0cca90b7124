//! "Did you mean".

const LONGEST_COMPARED: usize = 200;

/// The candidate that `typed` is most likely a slip for, ignoring letter case.
pub fn closest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let length = typed.chars().count();
    let allowed = (length / 3).max(1);
    let distance = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let edits = strsim::osa_distance(&typed, &candidate);
        let contained = length.min(candidate.len()) >= 3 && (candidate.contains(&typed) || typed.contains(&candidate));
        ((edits <= allowed && edits < length) || contained).then_some(edits)
    };
    if length > LONGEST_COMPARED {
        return None;
    }
    let comparable = candidates.into_iter().filter(|candidate| candidate.len() <= LONGEST_COMPARED);
    comparable.filter_map(|candidate| Some((distance(candidate)?, candidate))).min().map(|(_, candidate)| candidate)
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
}
