//! One client of a load test.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use multiplane_client::{Error, Pending, Rendered, Scene, Server, Tick, View};
use multiplane_proto::command::Kind;
use multiplane_proto::{Culling, SetScene};
use multiplane_workloads::Script;

use super::tally::Tally;
use super::{Args, Delivery};

pub struct Client<'a> {
    args: &'a Args,
    script: Script,
    scene: Scene,
    view: View,
    /// The tick of each frame that has no answer yet, when it was due, and in lockstep its answer.
    flying: VecDeque<(u64, Instant, Option<Pending<Rendered>>)>,
    tally: Tally,
}

impl<'a> Client<'a> {
    /// Sets the scene up, and draws the warm-up frames.
    pub fn warm(server: &Server, args: &'a Args) -> Result<Client<'a>, Error> {
        let (script, scene) = (args.script(), server.scene().wait()?);
        scene.command(script.scene());
        let culling = Culling::from(args.cull).into();
        scene.command(Kind::SetScene(SetScene { culling, ..SetScene::default() }));
        scene.render_at(Tick::Keep, &[]).wait()?;
        // The script gives the view its size.
        let view = scene.view((1, 1)).wait()?;
        script.set_up(view.id()).into_iter().for_each(|command| scene.command(command));
        scene.render_at(Tick::Keep, &[]).wait()?;
        let mut client = Client { args, script, scene, view, flying: VecDeque::new(), tally: Tally::new() };
        for tick in 0..args.warmup {
            client.script.seek(tick);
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
            self.script.seek(tick);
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
        self.script.moves(self.view.id()).into_iter().for_each(|command| self.scene.command(command));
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
