//! Threads, progress and cancellation for the length of one call.
//!
//! Work is cut into tasks whose bounds never depend on the number of threads, and each task writes
//! its own output. That is what makes results identical, bit for bit, on any number of threads.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::{self, JoinHandle, ThreadId};
use std::time::{Duration, Instant};

use crate::error::{Error, Result};
use crate::memory;

/// Receives a stage and the fraction of it that is done; returns `false` to cancel.
pub(crate) type Progress = Arc<dyn Fn(&str, f64) -> bool + Send + Sync>;

const REPORT_EVERY: Duration = Duration::from_millis(50);

/// The threads and the progress callback of one call. Dropping it joins the threads.
pub(crate) struct Runtime {
    threads: usize,
    workers: OnceLock<Option<Workers>>,
    /// Set while tasks run, so that a task which has tasks of its own runs them serially.
    busy: AtomicBool,
    caller: ThreadId,
    progress: Option<Progress>,
    report: Mutex<Report>,
    done: AtomicUsize,
    total: AtomicUsize,
    cancelled: AtomicBool,
    /// The bytes that every poll must find free, if there is a cap on address space.
    margin: Option<usize>,
}

struct Report {
    stage: &'static str,
    fraction: f64,
    last: Option<Instant>,
}

impl Runtime {
    /// `threads = 0` means every available core. No thread starts until there are tasks to share.
    pub fn new(threads: usize, progress: Option<Progress>) -> Self {
        Self {
            threads,
            workers: OnceLock::new(),
            busy: AtomicBool::new(false),
            caller: thread::current().id(),
            progress,
            report: Mutex::new(Report { stage: "starting", fraction: 0.0, last: None }),
            done: AtomicUsize::new(0),
            total: AtomicUsize::new(0),
            cancelled: AtomicBool::new(false),
            margin: None,
        }
    }

    /// Under a cap on address space, keeps this many bytes free for vectors whose allocation cannot fail.
    pub fn with_margin(self, bytes: usize) -> Self {
        Self { margin: memory::room().map(|_| bytes), ..self }
    }

    /// Names the work that follows. Inside a task it only polls.
    pub fn stage(&self, stage: &'static str) -> Result<()> {
        if !self.busy.load(Relaxed) {
            let mut report = lock(&self.report);
            (report.stage, report.fraction) = (stage, 0.0);
            self.total.store(0, Relaxed);
        }
        self.poll()
    }

    /// Reports progress if it is due and this is the calling thread, and fails once cancelled or short of memory.
    /// Any loop that can run for a tenth of a second calls this.
    pub fn poll(&self) -> Result<()> {
        if let Some(progress) = &self.progress
            && thread::current().id() == self.caller
            && !self.cancelled.load(Relaxed)
        {
            let mut report = lock(&self.report);
            if report.last.is_none_or(|last| last.elapsed() >= REPORT_EVERY) {
                let fraction = self.done.load(Relaxed) as f64 / self.total.load(Relaxed) as f64;
                if fraction.is_finite() {
                    report.fraction = report.fraction.max(fraction.min(1.0));
                }
                report.last = Some(Instant::now());
                self.cancelled.store(!progress(report.stage, report.fraction), Relaxed);
            }
        }
        if self.cancelled.load(Relaxed) {
            return Err(Error::Cancelled);
        }
        self.margin.map_or(Ok(()), |margin| {
            let workers = self.workers.get().and_then(Option::as_ref).map_or(0, Workers::count);
            memory::require(margin.saturating_mul(1 + workers))
        })
    }

    /// Runs `work` on every task. The error returned is that of the first task to fail, in task order.
    pub fn for_each<T>(
        &self,
        tasks: impl ExactSizeIterator<Item = T> + Send,
        work: impl Fn(T) -> Result<()> + Sync,
    ) -> Result<()> {
        self.for_each_with(tasks, || Ok(()), |(), task| work(task))
    }

    /// Like [`Self::for_each`], with scratch space that each thread makes once.
    pub fn for_each_with<T, S>(
        &self,
        tasks: impl ExactSizeIterator<Item = T> + Send,
        scratch: impl Fn() -> Result<S> + Sync,
        work: impl Fn(&mut S, T) -> Result<()> + Sync,
    ) -> Result<()> {
        self.poll()?;
        let count = tasks.len();
        let outermost = count > 1 && !self.busy.swap(true, Relaxed);
        if outermost {
            self.done.store(0, Relaxed);
            self.total.store(count, Relaxed);
        }
        let queue = Mutex::new(tasks.enumerate());
        let failure = Mutex::new(None::<(usize, Error)>);
        let drain = || {
            let mut space = None;
            while lock(&failure).is_none() {
                let Some((index, task)) = lock(&queue).next() else { break };
                let outcome = self.poll().and_then(|()| match &mut space {
                    Some(space) => work(space, task),
                    None => work(space.insert(scratch()?), task),
                });
                self.done.fetch_add(usize::from(outermost), Relaxed);
                if let Err(error) = outcome {
                    let mut failure = lock(&failure);
                    if failure.as_ref().is_none_or(|(first, _)| index < *first) {
                        *failure = Some((index, error));
                    }
                }
            }
        };
        match outermost.then(|| self.workers.get_or_init(|| Workers::start(self.threads, self.margin))) {
            Some(Some(workers)) => workers.share(count - 1, &drain, &|| drop(self.poll())),
            _ => drain(),
        }
        if outermost {
            self.busy.store(false, Relaxed);
        }
        let failure = lock(&failure).take();
        failure.map_or_else(|| self.poll(), |(_, error)| Err(error))
    }

    /// The results of `work` on every task, in task order.
    pub fn map<T, U: Send>(
        &self,
        tasks: impl ExactSizeIterator<Item = T> + Send,
        work: impl Fn(T) -> Result<U> + Sync,
    ) -> Result<Vec<U>> {
        let mut results: Vec<Option<U>> = (0..tasks.len()).map(|_| None).collect();
        self.for_each(tasks.zip(&mut results), |(task, slot)| work(task).map(|result| *slot = Some(result)))?;
        Ok(results.into_iter().flatten().collect())
    }
}

/// Cuts `0..count` into consecutive ranges of at most `size`.
pub(crate) fn ranges(count: usize, size: usize) -> impl ExactSizeIterator<Item = std::ops::Range<usize>> + Clone {
    (0..count).step_by(size).map(move |start| start..count.min(start + size))
}

/// A pool that lives for one call: a lasting one would hang a forked child and crash `dlclose`.
struct Workers {
    // Fields drop in order: the pool tells its threads to end, then they are joined.
    pool: rayon::ThreadPool,
    _threads: Joined,
}

struct Joined(Vec<JoinHandle<()>>);

impl Drop for Joined {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|thread| drop(thread.join()));
    }
}

impl Workers {
    /// Starts all threads but the caller's. `None`, and so serial work, if there are none or they cannot start.
    fn start(threads: usize, margin: Option<usize>) -> Option<Self> {
        let threads = if threads == 0 { thread::available_parallelism().map_or(1, usize::from) } else { threads };
        // Under a cap, threads may take a quarter of what is left.
        let affordable = |margin: usize| Some(1 + memory::room()? / 4 / margin.saturating_add(memory::THREAD_BYTES));
        let threads = margin.and_then(affordable).map_or(threads, |most| threads.min(most));
        if threads == 1 {
            return None;
        }
        let mut joined = Joined(Vec::new());
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads - 1)
            .spawn_handler(|worker| thread::Builder::new().spawn(|| worker.run()).map(|thread| joined.0.push(thread)))
            .build();
        pool.ok().map(|pool| Self { pool, _threads: joined })
    }

    fn count(&self) -> usize {
        self.pool.current_num_threads()
    }

    /// Runs `job` here and on up to `most` workers, and calls `idle` while it waits for them.
    fn share(&self, most: usize, job: &(dyn Fn() + Sync), idle: &dyn Fn()) {
        struct Finished<'a>(&'a (Mutex<usize>, Condvar));
        impl Drop for Finished<'_> {
            fn drop(&mut self) {
                *lock(&self.0.0) -= 1;
                self.0.1.notify_one();
            }
        }
        let helpers = most.min(self.count());
        let running = (Mutex::new(helpers), Condvar::new());
        self.pool.in_place_scope(|scope| {
            for _ in 0..helpers {
                scope.spawn(|_| {
                    let _finished = Finished(&running);
                    job();
                });
            }
            job();
            let still_running = || {
                let wait = running.1.wait_timeout_while(lock(&running.0), REPORT_EVERY, |running| *running > 0);
                wait.unwrap_or_else(PoisonError::into_inner).1.timed_out()
            };
            while still_running() {
                idle();
            }
        });
    }
}

/// A poisoned lock means that a panic is already on its way to the caller.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
