//! Keeping the ticks at which things start in step with the scene's.

use std::sync::Arc;

use multiplane_proto::columns::Attribute;

use super::Scene;
use super::clock::NEXT;
use crate::decode::Tick;

impl Scene {
    /// The first step of a transaction. What was waiting for the next tick starts now, and so does, if the
    /// tick goes back, whatever started in the time that is undone.
    pub fn begin_frame(&mut self, tick: Tick, has_changes: bool) {
        let (then, now) = (self.settings.clock.tick(), self.settings.clock.moment(tick));
        self.now = now;
        if let Tick::Keep = tick {
            self.settings.waiting |= has_changes;
            return;
        }
        if !std::mem::take(&mut self.settings.waiting) && now.tick >= then {
            return;
        }
        let moves = |start: u64| start == NEXT || now.tick < start && start <= then;
        let moved = |start: u64| if moves(start) { now.tick } else { start };
        self.starts.change_where(|&start| moves(start), |start| *start = now.tick);
        self.parallaxes.change_where(|parallax| moves(parallax.start), |parallax| parallax.start = now.tick);

        let shake_moves = |camera: &super::Camera| {
            camera.rig.as_ref().and_then(|rig| rig.shake).is_some_and(|(_, start)| moves(start))
        };
        self.views.change_where(
            |view| view.cameras.iter().any(shake_moves),
            |view| {
                let cameras =
                    Arc::make_mut(&mut view.cameras).iter_mut().filter(|camera| shake_moves(camera));
                for rig in cameras.flat_map(|camera| &mut camera.rig).map(Arc::make_mut) {
                    rig.shake = rig.shake.map(|(shake, _)| (shake, now.tick));
                }
            },
        );
        self.batches.change_where(
            |batch| batch.has_clips() && (now.tick < then || batch.changed == NEXT),
            |batch| {
                batch.columns[Attribute::Start as usize]
                    .change(|start| bytemuck::cast(moved(bytemuck::cast(start))));
                batch.changed = now.tick;
            },
        );
    }
}
