//! What cameras are to 3D, and the command that changes that.

use std::f64::consts::PI;
use std::sync::Arc;

use glam::{DVec3, DVec4};
use multiplane_proto::eye::{Aim, Lens};
use multiplane_proto::{self as proto, Error, ErrorCode, Pinhole};

use super::Scene;
use crate::decode::{EyeChange, between, finite, not_zero, positive, triple};

#[derive(Clone, Copy)]
pub(crate) struct Eye {
    pub position: DVec3,
    pub aim: Aim,
    pub up: DVec3,
    pub lens: Lens,
    pub near: f64,
    pub far: f64,
    pub parent: u32,
    /// The span of changes in which it last jumped.
    pub jumped: Option<u64>,
}

impl Default for Eye {
    fn default() -> Eye {
        Eye {
            position: 5.0 * DVec3::Z,
            aim: Aim::Target(Default::default()),
            up: DVec3::Y,
            lens: Lens::Fov(PI / 3.0),
            near: 0.1,
            far: f64::INFINITY,
            parent: 0,
            jumped: None,
        }
    }
}

impl Eye {
    /// With the fields that `set` gives.
    pub fn with(self, set: &proto::Eye) -> Eye {
        let vector = |given: Option<proto::Vec3>, old| given.map_or(old, |it| DVec3::from_array(it.into()));
        Eye {
            position: vector(set.position, self.position),
            aim: set.aim.unwrap_or(self.aim),
            up: vector(set.up, self.up),
            lens: set.lens.unwrap_or(self.lens),
            near: set.near.unwrap_or(self.near),
            far: set.far.unwrap_or(self.far),
            parent: set.parent.unwrap_or(self.parent),
            jumped: self.jumped,
        }
    }

    /// With every field set.
    pub fn message(&self) -> proto::Eye {
        proto::Eye {
            position: Some(self.position.to_array().into()),
            aim: Some(self.aim),
            up: Some(self.up.to_array().into()),
            lens: Some(self.lens),
            near: Some(self.near),
            far: Some(self.far),
            parent: Some(self.parent),
        }
    }

    pub fn check(&self) -> Result<(), Error> {
        triple("position", self.position.to_array().into())?;
        not_zero("up", triple("up", self.up.to_array().into())?.extend(0.0))?;
        match self.aim {
            Aim::Target(target) if (triple("target", target)? - self.position).try_normalize().is_none() => {
                let rule = format!("is {}, which is where the eye is, so it has no direction", self.position);
                return Err(Error::new(ErrorCode::Conflict, "target", rule));
            }
            Aim::Target(_) => {}
            Aim::Orientation(turn) => not_zero("orientation", DVec4::from_array(turn.into()))?,
        }
        match self.lens {
            Lens::Fov(fov) if finite("fov", fov)? >= PI => {
                let rule = format!("{fov:?} is not under half a turn: angles are in radians");
                return Err(Error::new(ErrorCode::OutOfRange, "fov", rule));
            }
            Lens::Fov(fov) => positive("fov", fov)?,
            Lens::Height(height) => positive("height", height)?,
            Lens::Pinhole(Pinhole { fx, fy, cx, cy }) => {
                let middle = |field, value| between(field, value, -1e12, 1e12);
                (positive("fx", fx).and(positive("fy", fy)).and(middle("cx", cx)).and(middle("cy", cy)))
                    .map_err(|error| error.within("pinhole"))?
            }
        };
        let least = if matches!(self.lens, Lens::Height(_)) { -1e12 } else { 1e-12 };
        between("near", self.near, least, 1e12)?;
        if self.far != f64::INFINITY && finite("far", self.far)? <= self.near {
            let rule =
                format!("the near plane, at {:?}, is not before the far one, at {:?}", self.near, self.far);
            return Err(Error::new(ErrorCode::Conflict, "near", rule));
        }
        Ok(())
    }
}

impl Scene {
    pub fn set_eye(&mut self, change: &EyeChange) -> Result<(), Error> {
        let (span, view) = (self.now.span, self.all_cameras("view", change.view)?);
        let (chosen, count, eyes) =
            (view.chosen(&change.cameras)?, view.cameras.len(), Arc::make_mut(&mut view.eyes));
        eyes.resize(count, Eye::default());
        let chosen = chosen.iter().map(|&camera| camera as usize);
        let mut changed: Vec<_> = chosen.clone().map(|camera| eyes[camera].with(&change.eye)).collect();
        change.position.write(&mut changed, |eye, position| eye.position = position.into())?;
        change.target.write(&mut changed, |eye, target| eye.aim = Aim::Target(target.into()))?;
        change.orientation.write(&mut changed, |eye, turn| eye.aim = Aim::Orientation(turn.into()))?;
        change.fov.write(&mut changed, |eye, [fov]| eye.lens = Lens::Fov(fov))?;
        for (at, (camera, eye)) in chosen.zip(&changed).enumerate() {
            eye.check().map_err(|error| error.at_row_unless(changed.len() == 1, at))?;
            eyes[camera] = Eye { jumped: if change.teleport { Some(span) } else { eye.jumped }, ..*eye };
        }
        Ok(())
    }
}
