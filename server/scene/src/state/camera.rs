//! A camera, and where it is at the time that is drawn.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use glam::DVec2;
use multiplane_proto as proto;

use super::rig::Rig;
use super::{Scene, View};

#[derive(Clone)]
pub(crate) struct Camera {
    pub world: u32,
    /// In the world. `None` follows the view's size.
    pub center: Option<DVec2>,
    pub zoom: DVec2,
    pub rotation: f64,
    pub snap: bool,
    pub rig: Option<Arc<Rig>>,
    /// The centre that it was given, while it follows that.
    pub goal: Option<DVec2>,
    /// The span of changes in which it last jumped.
    pub jumped: Option<u64>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Pose {
    /// In the world.
    pub center: DVec2,
    pub zoom: DVec2,
    pub rotation: f64,
    pub snap: bool,
}

impl Camera {
    pub fn on(world: u32) -> Camera {
        Camera {
            world,
            center: None,
            zoom: DVec2::ONE,
            rotation: 0.0,
            snap: false,
            rig: None,
            goal: None,
            jumped: None,
        }
    }

    pub fn aim(&mut self, center: DVec2) {
        *if self.goal.is_some() { &mut self.goal } else { &mut self.center } = Some(center);
    }
}

impl Pose {
    /// With every field set.
    pub fn message(&self) -> proto::Camera {
        proto::Camera {
            center: Some(self.center.to_array().into()),
            zoom: Some(self.zoom.x),
            zoom_y: Some(self.zoom.y),
            rotation: Some(self.rotation),
            snap: Some(self.snap),
        }
    }
}

impl Scene {
    /// Where one of a view's cameras is, before it snaps.
    pub fn pose(&self, view: &View, at: usize) -> Pose {
        let (camera, clock, ground) = (&view.cameras[at], &self.settings.clock, &self.settings.ground);
        let mut pose = camera.at_rest(view.half_size(), ground);
        let was = self.gliding_from(&view.was, camera.world).filter(|_| camera.jumped < clock.present_span());
        if let Some(before) =
            was.and_then(|(was, _)| was.get(at)).filter(|before| before.world == camera.world)
        {
            let (before, fraction) = (before.at_rest(view.half_size(), ground), clock.fraction);
            pose.center = before.center + (pose.center - before.center) * fraction;
            pose.zoom = before.zoom * (pose.zoom / before.zoom).map(|ratio| libm::pow(ratio, fraction));
            pose.rotation = before.rotation + shortest_turn(before.rotation, pose.rotation) * fraction;
        }
        let shake = camera
            .rig
            .as_ref()
            .and_then(|rig| rig.shake)
            .filter(|&(_, start)| start >= self.world_start(camera.world));
        if let Some((shake, start)) = shake {
            let [x, y, turn] = super::rig::tremble(&shake, clock.since(start));
            pose.center += ground.world(DVec2::new(x, y));
            pose.rotation += turn;
        }
        pose
    }
}

/// The turn from one angle to another by the short way.
#[inline(always)]
pub(crate) fn shortest_turn(from: f64, to: f64) -> f64 {
    let turn = to - from;
    turn - ((turn + PI) / TAU).floor() * TAU
}
