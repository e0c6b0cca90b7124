//! Judging finished logs on several cores.
//!
//! Each worker reads a batch, and carries it through the groups while it is still in that core's cache. Batches pass
//! each group in order, so one worker reads while another judges, and different groups are judged at once.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use apolom_diag::{Error, Result};

use super::group::Group;
use super::table_reader::{
    Batch, OpenReaders, TableReader, batch_rows, common_rows, read_next_batches, read_rows_of_all,
};
use super::ticket_lock::TicketLock;
use super::watcher::{BATCHES_PER_REPORT, Watcher};

/// A batch's ticket is its number. It passes the stages in this order: reading, each group, and progress.
struct Pipeline<'a, 'g> {
    /// Set if all the tables have this many rows and can be read anywhere. Each worker then opens its own readers.
    seekable_rows: Option<u64>,
    open: OpenReaders<'a>,
    /// The readers that the workers take turns with. Empty if `seekable_rows` is set.
    shared_readers: TicketLock<Vec<TableReader>>,
    groups: Vec<TicketLock<&'a mut Group<'g>>>,
    progress: TicketLock<Progress<'a>>,
    /// The rows of all the tables together, if that is known.
    total_rows: Option<u64>,
    /// The number of the next batch that a worker will take.
    next_ticket: AtomicU64,
    /// Set once the last batch has passed every stage, or a worker has ended. Waiting workers then give up.
    is_over: AtomicBool,
}

struct Progress<'a> {
    watcher: &'a mut dyn Watcher,
    rows_done: u64,
    error: Option<Error>,
}

#[derive(Clone, Copy, PartialEq)]
enum Next {
    GoOn,
    Stop,
}

/// Stops the other workers when one ends, even by a panic.
struct StopOnDrop<'a>(&'a AtomicBool);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Release);
    }
}

impl Pipeline<'_, '_> {
    fn work(&self, mut worker_readers: Vec<TableReader>) {
        let _stop_others = StopOnDrop(&self.is_over);
        while self.process_batch(&mut worker_readers) == Next::GoOn {}
    }

    /// Takes one batch through all the stages.
    fn process_batch(&self, worker_readers: &mut Vec<TableReader>) -> Next {
        let ticket = self.next_ticket.fetch_add(1, Ordering::Relaxed);
        let Some(read) = self.read(ticket, worker_readers) else { return Next::Stop };
        // A failed read passes through the groups as an empty list, so that its error is noted in ticket order.
        let batches = read.as_deref().unwrap_or_default();
        let Some(next) = self.judge(ticket, batches) else { return Next::Stop };
        let rows: u64 = batches.iter().map(Batch::rows).sum();
        self.note_progress(ticket, rows, read.as_ref().err(), next).unwrap_or(Next::Stop)
    }

    /// Reads the batches for a ticket. As with `judge` and `note_progress`, `None` means that the work ended while this
    /// worker waited for its turn.
    fn read(&self, ticket: u64, worker_readers: &mut Vec<TableReader>) -> Option<Result<Vec<Batch>>> {
        match self.seekable_rows {
            Some(rows) => Some(self.read_by_seeking(ticket, worker_readers, rows)),
            None => self.shared_readers.with_ticket(ticket, &self.is_over, |readers| read_next_batches(readers)),
        }
    }

    fn read_by_seeking(&self, ticket: u64, worker_readers: &mut Vec<TableReader>, rows: u64) -> Result<Vec<Batch>> {
        if worker_readers.is_empty() {
            *worker_readers = (self.open)()?;
        }
        let length = batch_rows(worker_readers);
        read_rows_of_all(worker_readers, ticket * length..(ticket + 1) * length, rows)
    }

    fn judge(&self, ticket: u64, batches: &[Batch]) -> Option<Next> {
        let mut wants_more = false;
        let mut must_restart = false;
        for group in &self.groups {
            group.with_ticket(ticket, &self.is_over, |group| {
                group.take(batches);
                wants_more |= group.wants_more();
                must_restart |= group.must_restart();
            })?;
        }
        let has_ended = batches.iter().all(|batch| batch.has_ended);
        Some(if has_ended || must_restart || !wants_more { Next::Stop } else { Next::GoOn })
    }

    fn note_progress(&self, ticket: u64, rows: u64, error: Option<&Error>, next: Next) -> Option<Next> {
        self.progress.with_ticket(ticket, &self.is_over, |progress| {
            // Batches that were read beyond the last one do not count, and neither do their errors.
            let is_beyond_last = self.is_over.load(Ordering::Acquire);
            if !is_beyond_last {
                progress.rows_done += rows;
                progress.error = error.cloned();
                self.is_over.fetch_or(next == Next::Stop, Ordering::AcqRel);
            }
            if ticket.is_multiple_of(BATCHES_PER_REPORT) {
                progress.watcher.progress(progress.rows_done, self.total_rows);
            }
            if is_beyond_last { Next::Stop } else { next }
        })
    }
}

/// Gives the groups the rows of the tables, until these end, no group wants more or one must restart.
pub fn feed(
    readers: Vec<TableReader>,
    open: OpenReaders,
    groups: &mut [Group],
    cores: usize,
    watcher: &mut dyn Watcher,
) -> Result<()> {
    let seekable_rows = common_rows(&readers);
    let total_rows = readers.iter().map(|reader| reader.rows).sum();
    let mut worker_readers = Vec::new();
    let mut shared_readers = Vec::new();
    if seekable_rows.is_some() {
        worker_readers = readers;
    } else {
        shared_readers = readers;
    }
    // Reading and progress are the two stages besides the groups.
    let stages = groups.len() + 2;
    let pipeline = Pipeline {
        seekable_rows,
        open,
        shared_readers: TicketLock::new(shared_readers),
        groups: groups.iter_mut().map(TicketLock::new).collect(),
        progress: TicketLock::new(Progress { watcher, rows_done: 0, error: None }),
        total_rows,
        next_ticket: AtomicU64::new(0),
        is_over: AtomicBool::new(false),
    };
    // A log of one batch needs no threads.
    if pipeline.process_batch(&mut worker_readers) == Next::GoOn {
        std::thread::scope(|scope| {
            for _ in 1..cores.min(stages) {
                scope.spawn(|| pipeline.work(Vec::new()));
            }
            pipeline.work(worker_readers);
        });
    }
    match pipeline.progress.into_inner().error {
        Some(error) => Err(error),
        None => Ok(()),
    }
}
