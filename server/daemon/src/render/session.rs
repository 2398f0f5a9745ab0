//! One client's scenes and frames, on the render thread. The two delivery modes are here.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::mem::take;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, TryRecvError};
use multiplane_proto::{Error, Outcome, Stats};
use multiplane_scene::Stage;

use super::job::{Job, Progress, Tools, check_size};
use super::{Need, Outlet};
use crate::inlet::Request;

/// The length of a turn. Shorter ones leave threads idle more often, at the end of each.
const SLICE: Duration = Duration::from_millis(10);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Turn {
    /// It may have more to do at once.
    Busy,
    /// It can do nothing until the bell rings.
    Idle,
    Ended,
}

pub(super) struct Session {
    /// For the log.
    pub id: u64,
    stage: Stage,
    requests: Receiver<Box<Request>>,
    /// Taken from the queue, and waiting for its time.
    next: Option<Box<Request>>,
    /// The client has sent its last frame.
    finishing: bool,
    outlet: Box<dyn Outlet>,
    job: Option<Job>,
    /// For each scene, the latest frames that have been applied but not answered.
    unanswered: BTreeMap<u32, Unanswered>,
}

#[derive(Default)]
struct Unanswered {
    /// The first of them, so that the scene that has waited longest is drawn first.
    since: u64,
    /// The newest one's outcome.
    outcome: Outcome,
    /// Every view that they asked for.
    views: Vec<u32>,
    /// How many of them asked for any.
    asked: u64,
}

impl Session {
    pub fn new(requests: Receiver<Box<Request>>, outlet: Box<dyn Outlet>) -> Session {
        static OPENED: AtomicU64 = AtomicU64::new(1);
        Session {
            id: OPENED.fetch_add(1, Relaxed),
            stage: Stage::default(),
            requests,
            next: None,
            finishing: false,
            outlet,
            job: None,
            unanswered: BTreeMap::new(),
        }
    }

    pub fn turn(&mut self, tools: &mut Tools) -> Turn {
        self.try_turn(tools).unwrap_or_else(|error| {
            tracing::error!(session = self.id, %error, "cannot deliver a frame");
            Turn::Ended
        })
    }

    fn try_turn(&mut self, tools: &mut Tools) -> io::Result<Turn> {
        if !self.flush()? {
            return Ok(Turn::Ended);
        }
        let deadline = Instant::now() + SLICE;
        let mut busy = false;
        while Instant::now() < deadline
            && let Some(request) = self.take_request()
        {
            self.apply(*request, tools);
            busy = true;
        }
        if self.job.is_none() && !self.unanswered.is_empty() && self.outlet.has_room(Need::Latest) {
            self.answer_latest(tools);
            busy = true;
        }
        busy |= self.advance_job(tools)?;
        if !self.flush()? {
            return Ok(Turn::Ended);
        }
        let finished = self.finishing && self.job.is_none() && self.unanswered.is_empty();
        Ok(if busy {
            Turn::Busy
        } else if finished {
            Turn::Ended
        } else {
            Turn::Idle
        })
    }

    /// Returns false if the client is gone.
    fn flush(&mut self) -> io::Result<bool> {
        self.outlet.flush(self.job.is_some())
    }

    /// The next frame, if it may be applied now. A latest frame waits for no drawing, since a
    /// DrawList does not look back at its scene.
    fn take_request(&mut self) -> Option<Box<Request>> {
        if self.next.is_none() {
            let received = self.requests.try_recv();
            self.finishing = matches!(received, Err(TryRecvError::Disconnected));
            self.next = received.ok();
        }
        self.next.take_if(|request| match request.latest {
            true => self.outlet.has_room(Need::Rejection),
            false => self.job.is_none() && self.unanswered.is_empty() && self.outlet.has_room(Need::Lockstep),
        })
    }

    fn apply(&mut self, request: Request, tools: &mut Tools) {
        let Request { number, scene, latest, transaction, decoding, .. } = request;
        let started = Instant::now();
        let applied = transaction.and_then(|mut transaction| {
            let (views, list) = (transaction.render.clone(), transaction.list);
            let (locate, picks) = (take(&mut transaction.locate), transaction.picks.clone());
            let (mut maps, sheets) = (take(&mut transaction.maps), take(&mut transaction.sheets));
            let (meshes, visible) = (take(&mut transaction.meshes), transaction.visible.clone());
            // A lockstep frame is prepared inside its transaction, so one that is too much to draw
            // is rejected like any other.
            self.stage.apply(transaction, |stage| {
                stage.place_objects(scene, &mut maps)?;
                let mut outcome = Outcome {
                    frame: number,
                    scene,
                    tick: stage.tick(scene),
                    applied: true,
                    stats: Some(Stats {
                        apply_ns: (decoding + started.elapsed()).as_nanos() as u64,
                        ..Stats::default()
                    }),
                    listing: list.then(|| stage.list(scene)).transpose()?,
                    located: stage.locate(scene, &locate)?,
                    maps,
                    sheets,
                    meshes,
                    ..Outcome::default()
                };
                check_size(&outcome, if list { "list" } else { "commands" })?;
                let list_visible = |outcome: &mut Outcome| {
                    if visible.is_empty() {
                        return Ok(());
                    }
                    outcome.visible =
                        stage.visible(scene, &visible, outcome.stats.get_or_insert_default())?;
                    check_size(outcome, "visible")
                };
                if latest {
                    let unanswered = self.unanswered.entry(scene).or_default();
                    unanswered.add(outcome, views).into_iter().for_each(|told| self.outlet.send(told));
                } else if views.is_empty() && picks.is_empty() {
                    list_visible(&mut outcome)?;
                    self.outlet.send(outcome);
                } else {
                    let mut job = tools.prepare(stage, &views, &picks, outcome)?;
                    list_visible(&mut job.outcome)?;
                    self.job = Some(job);
                }
                Ok(())
            })
        });
        if let Err(error) = applied {
            self.fail(
                Outcome { frame: number, scene, tick: self.stage.tick(scene), ..Outcome::default() },
                error,
                tools,
            );
        }
    }

    fn answer_latest(&mut self, tools: &mut Tools) {
        let oldest = self.unanswered.iter().min_by_key(|(_, frames)| frames.since).map(|(&scene, _)| scene);
        let Some(Unanswered { mut outcome, mut views, asked, .. }) =
            oldest.and_then(|scene| self.unanswered.remove(&scene))
        else {
            return;
        };
        views.retain(|&view| self.stage.has_view(outcome.scene, view));
        outcome.skipped = asked - u64::from(!views.is_empty());
        if views.is_empty() {
            return self.outlet.send(outcome);
        }
        match tools.prepare(&self.stage, &views, &[], outcome.clone()) {
            Ok(job) => self.job = Some(job),
            Err(error) => self.fail(outcome, error, tools),
        }
    }

    /// Returns whether anything happened.
    fn advance_job(&mut self, tools: &mut Tools) -> io::Result<bool> {
        let Some(job) = &mut self.job else { return Ok(false) };
        let progress = job.advance(tools, &mut *self.outlet, Instant::now() + SLICE)?;
        if let Some(job) = self.job.take_if(|_| progress == Progress::Done) {
            self.outlet.send(job.outcome);
        }
        Ok(progress != Progress::Waiting)
    }

    fn fail(&mut self, outcome: Outcome, error: Error, tools: &mut Tools) {
        if let Some(unlogged) = tools.rejections.admit(Instant::now()) {
            tracing::warn!(target: "rejections", session = self.id, frame = outcome.frame, error = error.to_string(), unlogged, "rejected a frame");
        }
        self.outlet.send(Outcome { error: Some(error), ..outcome });
    }
}

impl Unanswered {
    /// Returns the outcome that this one overtakes, if that tells of sheets or meshes, and so must still be sent.
    fn add(&mut self, outcome: Outcome, views: Vec<u32>) -> Option<Outcome> {
        self.since = if self.since == 0 { outcome.frame } else { self.since };
        let overtaken = std::mem::replace(&mut self.outcome, outcome);
        self.asked += u64::from(!views.is_empty());
        if views != self.views {
            let mut seen: HashSet<u32> = self.views.iter().copied().collect();
            self.views.extend(views.into_iter().filter(|&view| seen.insert(view)));
        }
        (overtaken.sheets.len() + overtaken.meshes.len() > 0).then_some(overtaken)
    }
}
