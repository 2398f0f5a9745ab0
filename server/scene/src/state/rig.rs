//! What moves a camera by itself: following, bounds and shake.

use std::sync::Arc;

use glam::DVec2;
use multiplane_proto::steer::{Bounding, Following};
use multiplane_proto::{self as proto, Error, Fit, Shake, Steer};

use super::{Camera, Ground, Pose, Scene};
use crate::decode::{between, not_negative, pair_or, positive, rectangle, zoom};

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Rig {
    follow: Option<Follow>,
    /// On the plane.
    bounds: Option<[DVec2; 2]>,
    /// With its first tick.
    pub shake: Option<(Shake, u64)>,
}

#[derive(Clone, Copy, PartialEq)]
struct Follow {
    /// A batch and an id.
    row: Option<(u32, u32)>,
    smoothing: f64,
    /// Half of the dead zone.
    slack: DVec2,
    offset: DVec2,
}

impl Camera {
    /// Within its bounds, and not shaken. `half` is half of the view's size.
    pub(super) fn at_rest(&self, half: DVec2, ground: &Ground) -> Pose {
        let default = if ground.isometric { ground.world(half * DVec2::Y) } else { half };
        let mut center = self.center.unwrap_or(default);
        if let Some([low, high]) = self.rig.as_ref().and_then(|rig| rig.bounds) {
            let (reach, middle) = (turned_size(half / self.zoom, self.rotation), (low + high) / 2.0);
            let (from, to) = ((low + reach).min(middle), (high - reach).max(middle));
            let inside = ground.plane(center).max(from).min(to);
            center = if inside == ground.plane(center) { center } else { ground.world(inside) };
        }
        Pose { center, zoom: self.zoom, rotation: self.rotation, snap: self.snap }
    }

    pub(super) fn follows(&self) -> bool {
        self.rig.as_ref().is_some_and(|rig| rig.follow.is_some())
    }
}

/// The size of the upright box round one that is turned.
fn turned_size(size: DVec2, rotation: f64) -> DVec2 {
    let (sin, cos) = libm::sincos(rotation);
    size * cos.abs() + DVec2::new(size.y, size.x) * sin.abs()
}

impl Scene {
    pub fn steer(&mut self, steer: Steer) -> Result<(), Error> {
        let (ground, now) = (self.settings.ground, self.now);
        let on_plane =
            |field, rect| rectangle(field, rect).map(|rect| ground.unless(steer.plane).cover(rect));
        let follow = match steer.following {
            Some(Following::Follow(follow)) => {
                Some(Some(self.check_follow(follow).map_err(|error| error.within("follow"))?))
            }
            Some(Following::StopFollowing(true)) => Some(None),
            _ => None,
        };
        let bounds = match steer.bounding {
            Some(Bounding::Bounds(rect)) => Some(Some(on_plane("bounds", rect)?)),
            Some(Bounding::RemoveBounds(true)) => Some(None),
            _ => None,
        };
        let fit = steer
            .fit
            .map(|fit| {
                Ok::<_, Error>((fit, on_plane("fit.rect", fit.rect.ok_or(Error::missing("fit.rect"))?)?))
            })
            .transpose()?;
        steer.shake.map_or(Ok(()), check_shake).map_err(|error| error.within("shake"))?;

        let view = self.view_mut("view", steer.view)?;
        let (half, chosen) = (view.half_size(), view.chosen(&steer.cameras)?);
        view.may_follow |= follow.flatten().is_some();
        let (cameras, mut last) = (Arc::make_mut(&mut view.cameras), None::<Arc<Rig>>);
        for &at in &chosen {
            let camera = &mut cameras[at as usize];
            let old = camera.rig.as_deref().copied().unwrap_or_default();
            let shake = steer.shake.map(|shake| (shake, now.tick)).or(old.shake);
            let rig =
                Rig { follow: follow.unwrap_or(old.follow), bounds: bounds.unwrap_or(old.bounds), shake };
            last = Some(last.filter(|last| **last == rig).unwrap_or_else(|| Arc::new(rig)));
            camera.rig.clone_from(&last);
            if let Some(follow) = follow {
                let given = camera.goal.unwrap_or(camera.at_rest(half, &ground).center);
                camera.goal = follow.is_some_and(|follow| follow.row.is_none()).then_some(given);
            }
            if let Some((fit, [low, high])) = fit {
                camera.zoom = fitting_zoom(fit, turned_size(high - low, camera.rotation), half)
                    .map_err(|error| error.within("fit"))?;
                camera.aim(ground.world((low + high) / 2.0));
            }
            camera.jumped = if steer.teleport { Some(now.span) } else { camera.jumped };
        }
        for &at in chosen.iter().take_while(|_| steer.teleport) {
            Arc::make_mut(&mut view.eyes)
                .get_mut(at as usize)
                .into_iter()
                .for_each(|eye| eye.jumped = Some(now.span));
        }
        self.charge(chosen.len())
    }

    fn check_follow(&self, follow: proto::Follow) -> Result<Follow, Error> {
        follow.batch.map_or(Ok(()), |batch| self.check_flat(batch))?;
        Ok(Follow {
            row: follow.batch.map(|batch| (batch, follow.id)),
            smoothing: not_negative("smoothing", follow.smoothing)?,
            slack: pair_or("dead_zone", follow.dead_zone, DVec2::ZERO, not_negative)? / 2.0,
            offset: pair_or("offset", follow.offset, DVec2::ZERO, |axis, value| {
                between(axis, value, -1e12, 1e12)
            })?,
        })
    }

    /// Moves every camera that follows on by some ticks, if any has ended. If not, only the cameras whose next
    /// place does not depend on this one move, so that a frame that keeps the tick changes no later picture.
    pub(super) fn follow(&mut self, ticks: Option<u64>) -> Result<(), Error> {
        let all = ticks.is_some() || self.batches.changes().next().is_some();
        let changed = self.views.changes().filter_map(|(id, _, view)| Some((id, view?))).take_while(|_| !all);
        let views = self.views.iter().take_while(|_| all).chain(changed);
        let views: Vec<_> = views.filter(|(_, view)| view.may_follow).map(|(id, _)| id).collect();
        for id in views {
            let view = self.view_mut("", id)?;
            let (half, mut cameras) = (view.half_size(), std::mem::take(&mut view.cameras));
            for camera in Arc::make_mut(&mut cameras) {
                let work = self.move_camera(camera, half, ticks);
                self.charge(work + 1).map_err(|error| error.within("commands"))?;
            }
            let view = self.view_mut("", id)?;
            (view.may_follow, view.cameras) = (cameras.iter().any(Camera::follows), cameras);
        }
        Ok(())
    }

    /// Returns the rows that it looked at.
    fn move_camera(&self, camera: &mut Camera, half: DVec2, ticks: Option<u64>) -> usize {
        let Some(follow) = camera.rig.as_ref().and_then(|rig| rig.follow) else { return 0 };
        let ground = &self.settings.ground;
        let (target, work) = match follow.row {
            Some((batch, id)) => self.locate_row(batch, camera.world, id),
            None => (camera.goal.map(|goal| (ground.plane(goal), false)), 0),
        };
        let Some((target, teleported)) = target else { return work };
        if teleported
            || camera.center.is_none()
            || self.was_reset(camera.world) && self.world_start(camera.world) == self.now.tick
        {
            camera.jumped = Some(self.now.span);
        }
        let (target, center) = (target + follow.offset, ground.plane(camera.at_rest(half, ground).center));
        let keeps_up =
            camera.jumped == Some(self.now.span) || (follow.smoothing, follow.slack) == (0.0, DVec2::ZERO);
        let moved = match ticks {
            _ if keeps_up => target,
            None => return work,
            Some(ticks) => {
                let goal = center.max(target - follow.slack).min(target + follow.slack);
                let left = if follow.smoothing == 0.0 {
                    0.0
                } else {
                    libm::exp2(-(ticks as f64) / follow.smoothing)
                };
                goal + (center - goal) * left
            }
        };
        camera.center = Some(ground.world(moved)).filter(|center| center.is_finite()).or(camera.center);
        // A camera that is held at its bounds must start back at once.
        camera.center = Some(camera.at_rest(half, ground).center);
        work
    }

    /// Where a row is on the plane and whether it has just teleported, and the rows looked at.
    fn locate_row(&self, batch: u32, world: u32, id: u32) -> (Option<(DVec2, bool)>, usize) {
        let Some(batch) = self.batches.get(batch) else { return (None, 0) };
        let (row, work) = batch.find(world, id);
        let Some((transform, depth, teleported)) = row.map(|row| self.trace(batch, row as usize)) else {
            return (None, work);
        };
        (Some((transform.at(), teleported)), work + depth)
    }
}

fn fitting_zoom(fit: Fit, size: DVec2, half: DVec2) -> Result<DVec2, Error> {
    let room = 2.0 * (half - between("margin", fit.margin, 0.0, half.min_element() - 0.5)?);
    let each = if fit.stretch { room / size } else { DVec2::splat((room / size).min_element()) };
    zoom(each.x, each.y)
}

fn check_shake(shake: Shake) -> Result<(), Error> {
    for (field, value) in
        [("amplitude", shake.amplitude), ("angle", shake.angle), ("duration", shake.duration)]
    {
        not_negative(field, value)?;
    }
    shake.period.map_or(Ok(()), |period| positive("period", period).map(drop))
}

/// How far a shake moves and turns a camera, `ticks` after its start.
pub(super) fn tremble(shake: &Shake, ticks: f64) -> [f64; 3] {
    let left = if shake.duration == 0.0 { 1.0 } else { 1.0 - ticks / shake.duration };
    if ticks < 0.0 || left <= 0.0 {
        return [0.0; 3];
    }
    let steps = ticks / shake.period.unwrap_or(2.0);
    let (step, part) = (steps as u64, steps.fract());
    let ease = part * part * (3.0 - 2.0 * part);
    [(0, shake.amplitude), (1, shake.amplitude), (2, shake.angle)].map(|(channel, most)| {
        let [from, to] = [step, step.wrapping_add(1)].map(|step| noise(shake.seed, step, channel));
        (from + (to - from) * ease) * most * left * left
    })
}

/// From -1 to 1. Recorded runs depend on it, so it is a hash with a fixed specification.
fn noise(seed: u64, step: u64, channel: u64) -> f64 {
    xxhash_rust::xxh3::xxh3_64_with_seed(bytemuck::bytes_of(&[step, channel]), seed) as i64 as f64
        / -(i64::MIN as f64)
}
