//! One frame's images, from the DrawList to the outlet.

use std::time::{Duration, Instant};
use std::{io, thread};

use crossbeam_channel::{Receiver, TryRecvError, bounded};
use multiplane_proto::{Encoding, Error, Image, Outcome, Pick, Stats, limits};
use multiplane_scene::{DrawList, Preparer, Stage};
use prost::Message;

use super::backend::{Backend, Drawing};
use super::throttle::Throttle;
use super::{Bell, Outlet, png};

/// Buffers larger than this are freed once no frame has needed half of them for this long.
const LARGE_BYTES: usize = 2 << 20;
const UNUSED_FOR: Duration = Duration::from_secs(2);

/// What all sessions share.
pub(super) struct Tools {
    backend: Backend,
    preparer: Preparer,
    /// The list of the last job that finished. Jobs rarely overlap, so one is enough.
    spare: Option<Box<DrawList>>,
    /// The same for a job's `drawing` and `raw`.
    spare_drawing: Drawing,
    spare_raw: Vec<u8>,
    /// The weight of the largest list that the buffers have held, and when one last came near it.
    largest: (usize, Instant),
    bell: Bell,
    pub rejections: Throttle,
}

impl Tools {
    pub fn new(backend: Backend, bell: Bell) -> Tools {
        Tools {
            backend,
            preparer: Preparer::default(),
            spare: None,
            spare_drawing: Drawing::default(),
            spare_raw: Vec::new(),
            largest: (0, Instant::now()),
            bell,
            rejections: Throttle::default(),
        }
    }

    /// Frees the buffers, which are the size of the largest frame so far.
    pub fn shrink(&mut self) {
        (self.preparer, self.spare, self.spare_raw, self.largest.0) =
            (Preparer::default(), None, Vec::new(), 0);
        self.spare_drawing = Drawing::default();
        self.backend.shrink();
    }

    /// Frees what was kept for things that are gone.
    pub fn tidy(&mut self) {
        self.backend.tidy();
    }

    /// When to shrink, unless a large frame comes first.
    pub fn shrink_time(&self) -> Option<Instant> {
        (self.largest.0 > LARGE_BYTES).then(|| self.largest.1 + UNUSED_FOR)
    }

    fn note_use(&mut self, weight: usize) {
        if 2 * weight >= self.largest.0 {
            self.largest = (weight.max(self.largest.0), Instant::now());
        }
    }

    /// Returns a job whose outcome is `outcome` with the images of `views` and the answers to `picks`.
    pub fn prepare(
        &mut self,
        stage: &Stage,
        views: &[u32],
        picks: &[Pick],
        mut outcome: Outcome,
    ) -> Result<Job, Error> {
        let mut list = self.spare.take().unwrap_or_default();
        let stats = self
            .preparer
            .prepare_with(stage, outcome.scene, views, picks, &mut list)
            .inspect_err(|_| self.shrink())?;
        outcome.stats = Some(Stats { apply_ns: outcome.stats.unwrap_or_default().apply_ns, ..stats });
        outcome.images = self.preparer.images(stage, outcome.scene, views, &list)?;
        check_size(&outcome, "render")?;
        let spare = std::mem::take(&mut self.spare_drawing);
        let drawing =
            Box::new(self.backend.start(&list, spare, &mut outcome).inspect_err(|_| self.shrink())?);
        let raw = (encodes(&outcome) || list.bytes() > list.payload_bytes() || views.is_empty()).then(|| {
            let mut raw = std::mem::take(&mut self.spare_raw);
            raw.resize(list.bytes(), 0);
            raw
        });
        let weight = list.weight() + drawing.weight() + raw.as_ref().map_or(0, Vec::len);
        // Its session may end before it is drawn.
        self.note_use(weight);
        Ok(Job { outcome, weight, step: Step::Draw { list, drawing, raw } })
    }
}

pub(super) struct Job {
    pub outcome: Outcome,
    /// Roughly the memory that it needs.
    weight: usize,
    step: Step,
}

enum Step {
    /// Straight into the outlet's payload, unless the pixels must be averaged or encoded first.
    Draw {
        list: Box<DrawList>,
        drawing: Box<Drawing>,
        raw: Option<Vec<u8>>,
    },
    Encode(Receiver<(Vec<Image>, Vec<u8>)>),
}

#[derive(PartialEq, Eq)]
pub(super) enum Progress {
    /// The time ran out.
    Paused,
    /// The bell will ring when it can go on.
    Waiting,
    /// The outcome and its payload are ready to send.
    Done,
}

impl Job {
    pub fn advance(
        &mut self,
        tools: &mut Tools,
        outlet: &mut dyn Outlet,
        deadline: Instant,
    ) -> io::Result<Progress> {
        match &mut self.step {
            Step::Draw { list, drawing, raw } => {
                let started = Instant::now();
                let out = match raw {
                    Some(raw) => raw,
                    None => outlet.payload(list.bytes(), &self.outcome)?,
                };
                let stats = self.outcome.stats.get_or_insert_default();
                let drawn = tools.backend.draw(list, drawing, out, deadline, stats);
                if drawn == Ok(true) && list.bytes() > list.payload_bytes() {
                    list.finish(out);
                }
                stats.composite_ns += started.elapsed().as_nanos() as u64;
                if drawn == Ok(false) {
                    return Ok(Progress::Paused);
                }
                let answered = drawn.and_then(|_| {
                    self.outcome.picked = list.picked(out);
                    if self.outcome.picked.is_empty() { Ok(()) } else { check_size(&self.outcome, "picks") }
                });
                if let Err(error) = answered {
                    (self.outcome.error, self.outcome.picked, self.outcome.images) =
                        (Some(error), Vec::new(), Vec::new());
                }
                let length = if self.outcome.images.is_empty() { 0 } else { list.payload_bytes() };
                self.outcome.payload_bytes = length as u64;
                tools.note_use(self.weight);
                list.release();
                (tools.spare, tools.spare_drawing) =
                    (Some(std::mem::take(list)), std::mem::take(&mut **drawing));
                let Some(raw) = raw.take() else { return Ok(Progress::Done) };
                if !encodes(&self.outcome) {
                    if length > 0 {
                        outlet.payload(length, &self.outcome)?.copy_from_slice(&raw[..length]);
                    }
                    tools.spare_raw = raw;
                    return Ok(Progress::Done);
                }
                self.step =
                    Step::Encode(encode_elsewhere(self.outcome.images.clone(), raw, tools.bell.clone())?);
                Ok(Progress::Waiting)
            }
            Step::Encode(encoded) => match encoded.try_recv() {
                Ok((images, payload)) => {
                    outlet.payload(payload.len(), &self.outcome)?.copy_from_slice(&payload);
                    (self.outcome.images, self.outcome.payload_bytes) = (images, payload.len() as u64);
                    Ok(Progress::Done)
                }
                Err(TryRecvError::Empty) => Ok(Progress::Waiting),
                Err(TryRecvError::Disconnected) => Err(io::Error::other("encoding a PNG failed")),
            },
        }
    }
}

fn encodes(outcome: &Outcome) -> bool {
    outcome.images.iter().any(|image| image.encoding() == Encoding::Png)
}

/// An outcome is not cut into pieces, and one that is too large would end a stock client's stream.
pub(super) fn check_size(outcome: &Outcome, field: &str) -> Result<(), Error> {
    Error::check_limit(field, "bytes in an outcome", outcome.encoded_len() as u64, limits::OUTCOME_BYTES)
}

fn encode_elsewhere(
    mut images: Vec<Image>,
    raw: Vec<u8>,
    bell: Bell,
) -> io::Result<Receiver<(Vec<Image>, Vec<u8>)>> {
    let (done, encoded) = bounded(1);
    thread::Builder::new().name("png".into()).spawn(move || {
        if let Ok(payload) = png::encode(&mut images, &raw) {
            _ = done.send((images, payload));
        }
        drop(done);
        bell.ring();
    })?;
    Ok(encoded)
}
