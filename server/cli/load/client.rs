//! One client of a load test.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use multiplane_client::{
    BatchOptions, Blend, Error, Filter, Pending, Rendered, Rows, Scene, Server, SheetOptions, Sort, Sprites,
    Tick, View,
};
use multiplane_workloads::{self as workloads, CELL, Kind, SHEET_SIDE, VIEW, Workload};

use super::tally::Tally;
use super::{Args, Delivery};

pub struct Client<'a> {
    args: &'a Args,
    workload: Workload,
    scene: Scene,
    view: View,
    batches: Vec<(Sprites, Range<usize>)>,
    /// The tick of each frame that has no answer yet, when it was due, and in lockstep its answer.
    flying: VecDeque<(u64, Instant, Option<Pending<Rendered>>)>,
    tally: Tally,
}

impl<'a> Client<'a> {
    /// Sets the scene up, and draws the warm-up frames.
    pub fn warm(server: &Server, args: &'a Args) -> Result<Client<'a>, Error> {
        let workload = Workload::new(args.scene, args.sprites as usize);
        let filter = if args.scene.bilinear() { Filter::Linear } else { Filter::Nearest };
        let sheet =
            SheetOptions::rgba(SHEET_SIDE, SHEET_SIDE, workloads::sheet()).cell(CELL, CELL).filter(filter);
        let (sheet, scene) = (server.sheet(sheet).wait()?, server.scene().wait()?);
        let view = scene.view((VIEW[0], VIEW[1])).wait()?;
        let mut batches = Vec::new();
        for (rows, blend) in workload
            .batches()
            .into_iter()
            .zip([Blend::Normal, Blend::Additive])
            .filter(|(rows, _)| !rows.is_empty())
        {
            let batch = scene.sprites(&sheet, BatchOptions::new().sort(Sort::Y).blend(blend)).wait()?;
            let fixed = Rows::new().count(rows.len() as u32).frame(&workload.frame[rows.clone()]);
            batch.set(match args.scene {
                Kind::Flat => fixed,
                _ => fixed.scale(&workload.scale[rows.clone()]).tint(&workload.tint[rows.clone()]),
            });
            batches.push((batch, rows));
        }
        let mut client =
            Client { args, workload, scene, view, batches, flying: VecDeque::new(), tally: Tally::new() };
        for tick in 0..args.warmup {
            client.workload.seek(tick);
            client.move_sprites();
            client.view.render().wait()?;
        }
        Ok(client)
    }

    pub fn measure(mut self, progress: &ProgressBar, interrupted: &AtomicBool) -> Tally {
        let (args, started) = (self.args, Instant::now());
        let window = if args.delivery == Delivery::Lockstep { args.in_flight.get() } else { usize::MAX };
        for frame in 0.. {
            let due = args
                .rate
                .map(|period| started + Duration::from_nanos_u128(period.as_nanos() * u128::from(frame)));
            let now = Instant::now().max(due.unwrap_or(started));
            let done = args.duration.map_or(frame == args.frames, |time| frame > 0 && now - started >= time);
            if done || self.tally.ended || interrupted.load(Ordering::Relaxed) {
                break;
            }
            let tick = args.warmup + frame;
            self.workload.seek(tick);
            while self.collect(Some(due.unwrap_or(started))) {}
            std::thread::sleep(due.unwrap_or(started).saturating_duration_since(Instant::now()));
            self.send(tick, due.unwrap_or_else(Instant::now));
            while self.flying.len() >= window && self.collect(None) {}
            match args.duration {
                Some(_) => progress.set_position(started.elapsed().as_millis() as u64),
                None => progress.inc(1),
            }
        }
        while self.collect(None) {}
        self.tally.seconds = started.elapsed().as_secs_f64();
        if let (Some(period), Some(time), false) =
            (args.rate, args.duration, interrupted.load(Ordering::Relaxed))
        {
            self.tally.unsent =
                (time.as_nanos().div_ceil(period.as_nanos()) as u64).saturating_sub(self.tally.sent);
            self.tally.seconds = self.tally.seconds.max(time.as_secs_f64());
        }
        self.tally
    }

    fn move_sprites(&self) {
        for (batch, rows) in &self.batches {
            let moved = Rows::new().xy(&self.workload.xy[rows.clone()]);
            batch.set(if self.args.scene == Kind::Flat {
                moved
            } else {
                moved.rotation(&self.workload.rotation[rows.clone()])
            });
        }
    }

    fn send(&mut self, tick: u64, due: Instant) {
        self.move_sprites();
        self.tally.sent += 1;
        match self.args.delivery {
            Delivery::Lockstep => {
                self.flying.push_back((tick, due, Some(self.scene.render_at(Tick::At(tick), &[&self.view]))))
            }
            Delivery::Latest => match self.scene.offer_at(Tick::At(tick), &[&self.view]).wait() {
                Ok(()) => self.flying.push_back((tick, due, None)),
                Err(error) => self.tally.fail(error),
            },
        }
    }

    /// Takes one answer. Returns false if none is owed, or none has come by the deadline.
    fn collect(&mut self, deadline: Option<Instant>) -> bool {
        let Some((_, _, owed)) = self.flying.front_mut() else { return false };
        let mut pending = owed.take().unwrap_or_else(|| self.scene.next_latest());
        let result = match deadline.map(|deadline| pending.wait_until(deadline)) {
            None => pending.wait(),
            Some(Some(result)) => result,
            Some(None) => {
                *owed = Some(pending);
                return false;
            }
        };
        match result {
            Ok(rendered) => {
                let answered = self.flying.partition_point(|&(tick, ..)| tick <= rendered.tick);
                if let Some((_, due, _)) = self.flying.drain(..answered).next_back() {
                    self.tally.record(rendered, due.elapsed());
                }
            }
            Err(error) => {
                // An error in latest delivery does not say which frames it answers.
                self.flying
                    .drain(..if self.args.delivery == Delivery::Latest { self.flying.len() } else { 1 });
                self.tally.fail(error);
            }
        }
        true
    }
}
