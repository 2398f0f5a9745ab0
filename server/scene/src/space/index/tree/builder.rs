//! The thread that builds large trees while frames go on.
//!
//! It is not one of the pool's, since the render thread would take such a task up while it waited for another.

use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, LazyLock, Mutex, PoisonError, Weak};

use super::super::boxes::Boxes;
use super::Tree;

/// A tree that has been asked for. If this is dropped before its turn, the tree is never built.
pub(in super::super) struct Building(Arc<Job>);

struct Job {
    batches: Vec<Boxes>,
    homes: usize,
    tree: Mutex<Option<Tree>>,
}

static QUEUE: LazyLock<Sender<Weak<Job>>> = LazyLock::new(|| {
    let (sender, jobs) = channel::<Weak<Job>>();
    let work = move || jobs.iter().filter_map(|job| job.upgrade()).for_each(|job| job.run());
    // If there can be no thread, sending fails.
    _ = std::thread::Builder::new().name("trees".into()).spawn(work);
    sender
});

impl Building {
    pub fn start(batches: Vec<Boxes>, homes: usize) -> Building {
        let job = Arc::new(Job { batches, homes, tree: Mutex::default() });
        if QUEUE.send(Arc::downgrade(&job)).is_err() {
            job.run();
        }
        Building(job)
    }

    /// The tree, once it is finished.
    pub fn take(&self) -> Option<Tree> {
        self.0.tree.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

impl Job {
    fn run(&self) {
        let tree = Tree::build(&self.batches, self.homes);
        *self.tree.lock().unwrap_or_else(PoisonError::into_inner) = Some(tree);
    }
}
