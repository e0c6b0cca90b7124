//! Judging finished logs on several cores.
//!
//! Each worker reads a batch, and carries it through the groups while it is still in that core's cache. Batches pass
//! each group in order, so one worker reads while another judges, and different groups are judged at once.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use apolom_diag::{Error, Result};

use super::Watcher;
use super::group::Group;
use super::reader::{Batch, Reader, batch_rows, common_rows, read_abreast};
use super::relay::Relay;

/// The watcher hears of progress after this many batches.
const BATCHES_PER_REPORT: u64 = 64;

struct Crew<'a, 'g> {
    /// Where all the tables have this many rows and can be read anywhere, each worker has readers of its own.
    rows: Option<u64>,
    open: &'a (dyn Fn() -> Result<Vec<Reader>> + Sync),
    shared: Relay<Vec<Reader>>,
    groups: Vec<Relay<&'a mut Group<'g>>>,
    finish: Relay<(&'a mut dyn Watcher, u64, Option<Error>)>,
    total: Option<u64>,
    tickets: AtomicU64,
    is_over: AtomicBool,
}

/// Lets the others go home even if a worker panics.
struct Dismissal<'a>(&'a AtomicBool);

impl Drop for Dismissal<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Release);
    }
}

impl Crew<'_, '_> {
    fn read(&self, ticket: u64, own: &mut Vec<Reader>) -> Option<Result<Vec<Batch>>> {
        let Some(rows) = self.rows else {
            return self.shared.at_turn(ticket, &self.is_over, |readers| read_abreast(readers, false));
        };
        if own.is_empty() {
            *own = match (self.open)() {
                Ok(readers) => readers,
                Err(error) => return Some(Err(error)),
            };
        }
        let length = batch_rows(own);
        Some(own.iter_mut().map(|reader| reader.rows_from(ticket * length..(ticket + 1) * length, rows)).collect())
    }

    /// Takes one batch all the way, and gives nothing once the work is over.
    fn carry(&self, own: &mut Vec<Reader>) -> Option<()> {
        let ticket = self.tickets.fetch_add(1, Ordering::Relaxed);
        let read = self.read(ticket, own)?;
        let batches = read.as_deref().unwrap_or_default();
        let (mut wants_more, mut must_restart) = (false, false);
        for group in &self.groups {
            group.at_turn(ticket, &self.is_over, |group| {
                group.take(batches);
                (wants_more, must_restart) = (wants_more || group.wants_more(), must_restart || group.must_restart());
            })?;
        }
        let is_last = batches.iter().all(|batch| batch.has_ended) || must_restart || !wants_more;
        let rows: usize = batches.iter().flat_map(|batch| &batch.blocks).map(|block| block.len()).sum();
        self.finish.at_turn(ticket, &self.is_over, |(watcher, done, error)| {
            let goes_on = !self.is_over.load(Ordering::Acquire);
            if goes_on {
                (*done, *error) = (*done + rows as u64, read.as_ref().err().cloned());
                self.is_over.fetch_or(is_last, Ordering::AcqRel);
            }
            if ticket.is_multiple_of(BATCHES_PER_REPORT) {
                watcher.progress(*done, self.total);
            }
            (goes_on && !is_last).then_some(())
        })?
    }

    fn work(&self, mut own: Vec<Reader>) {
        let _dismissal = Dismissal(&self.is_over);
        while self.carry(&mut own).is_some() {}
    }
}

pub fn judge(
    readers: Vec<Reader>,
    open: &(dyn Fn() -> Result<Vec<Reader>> + Sync),
    groups: &mut [Group],
    cores: usize,
    watcher: &mut dyn Watcher,
) -> Result<()> {
    let rows = common_rows(&readers);
    let total = readers.iter().map(|reader| reader.rows).sum();
    let (mut own, shared) = if rows.is_some() { (readers, Vec::new()) } else { (Vec::new(), readers) };
    let crew = Crew {
        rows,
        open,
        shared: Relay::new(shared),
        groups: groups.iter_mut().map(Relay::new).collect(),
        finish: Relay::new((watcher, 0, None)),
        total,
        tickets: AtomicU64::new(0),
        is_over: AtomicBool::new(false),
    };

    if crew.carry(&mut own).is_some() {
        std::thread::scope(|scope| {
            (1..cores.min(crew.groups.len() + 2)).for_each(|_| _ = scope.spawn(|| crew.work(Vec::new())));
            crew.work(own);
        });
    }
    crew.finish.into_inner().2.map_or(Ok(()), Err)
}
