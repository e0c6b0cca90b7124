//! Judging logs that are still being written, batch by batch as they come.

use apolom_diag::Result;

use super::group::{Group, finish_groups};
use super::table_reader::{TableReader, read_live_batches};
use super::watcher::Watcher;
use crate::timeline::Ending;

/// Returns how the run has ended: with `ending`, or paused if the watcher stopped it.
pub fn follow(
    mut readers: Vec<TableReader>,
    groups: &mut [Group],
    ending: Ending,
    watcher: &mut dyn Watcher,
) -> Result<Ending> {
    let mut read_ahead = None;
    loop {
        let batches = match read_ahead.take() {
            Some(batches) => batches?,
            None => read_live_batches(&mut readers)?,
        };
        let has_ended = batches.iter().all(|batch| batch.has_ended);
        let is_idle = batches.iter().all(|batch| batch.blocks.is_empty());
        // While rows keep coming, the next are read beside the judging. Such reading never waits for the writer.
        rayon::in_place_scope(|scope| {
            if !is_idle && !has_ended {
                scope.spawn(|_| read_ahead = Some(read_live_batches(&mut readers)));
            }
            for group in groups.iter_mut() {
                group.take(&batches);
            }
        });
        if has_ended || groups.iter().any(|group| group.must_merge) || !groups.iter().any(Group::wants_more) {
            return Ok(ending);
        }
        if watcher.wants_interim_outcomes(is_idle) {
            let outcomes = finish_groups(groups.to_vec(), Ending::Paused);
            let goes_on = watcher.take_interim_outcomes(&outcomes);
            if !goes_on {
                return Ok(Ending::Paused);
            }
        }
    }
}
