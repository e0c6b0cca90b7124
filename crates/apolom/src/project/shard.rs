//! Which part of a campaign one machine does.

/// Shard `index` of `count`, from 1.
#[derive(Clone, Copy, Debug)]
pub struct ShardChoice {
    pub index: usize,
    pub count: usize,
}

impl std::str::FromStr for ShardChoice {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (index, count) = text.split_once('/').unwrap_or_default();
        match (index.parse(), count.parse()) {
            (Ok(index), Ok(count)) if (1..=count).contains(&index) => Ok(Self { index, count }),
            _ => Err("expected I/N, with I from 1 to N"),
        }
    }
}

impl ShardChoice {
    /// Keeps every `count`th item, so that each shard gets its part of the slow items and of the quick ones.
    pub(crate) fn keep_share<T>(self, items: Vec<T>) -> Vec<T> {
        items.into_iter().skip(self.index - 1).step_by(self.count).collect()
    }

    /// The items that [`Self::keep_share`] drops.
    pub(crate) fn others<T>(self, items: impl Iterator<Item = T>) -> Vec<T> {
        items.enumerate().filter(|(place, _)| place % self.count != self.index - 1).map(|(_, item)| item).collect()
    }
}
