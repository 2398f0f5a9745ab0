//! An eye as it is at the time that is drawn.

use glam::{DMat3, DQuat, DVec2, DVec3};
use multiplane_proto::columns::DrawnEye;
use multiplane_proto::eye::{Aim, Lens};

use super::Places;
use crate::state::{Eye, Name, Scene, View, slerp};

#[derive(Clone, Copy)]
pub(crate) struct Gaze {
    /// In the world.
    pub position: DVec3,
    pub orientation: DQuat,
    /// The screen's units to a metre, at a depth of 1 unless it is orthographic, and where its line of sight meets the screen.
    pub focal: DVec2,
    pub principal: DVec2,
    pub near: f64,
    pub far: f64,
    pub orthographic: bool,
}

impl Gaze {
    /// Within its parent, on a screen of some size.
    fn of(eye: &Eye, size: DVec2) -> Gaze {
        let orientation = match eye.aim {
            Aim::Target(target) => {
                looking((DVec3::from_array(target.into()) - eye.position).normalize(), eye.up)
            }
            Aim::Orientation(turn) => DQuat::from_array(turn.into()).normalize(),
        };
        let (focal, principal) = match eye.lens {
            Lens::Fov(fov) => (DVec2::splat(size.y / 2.0 / libm::tan(fov / 2.0)), size / 2.0),
            Lens::Height(height) => (DVec2::splat(size.y / height), size / 2.0),
            Lens::Pinhole(it) => (DVec2::new(it.fx, it.fy), DVec2::new(it.cx, it.cy) + 0.5),
        };
        let orthographic = matches!(eye.lens, Lens::Height(_));
        Gaze {
            position: eye.position,
            orientation,
            focal,
            principal,
            near: eye.near,
            far: eye.far,
            orthographic,
        }
    }

    /// Where a point of the world is on screen, and its depth, unless that is not between near and far.
    #[inline]
    pub fn project(&self, point: DVec3) -> Option<(DVec2, f64)> {
        let DVec3 { x, y, z } = self.orientation.conjugate() * (point - self.position);
        let offset = DVec2::new(x, -y) * self.focal / if self.orthographic { 1.0 } else { -z };
        (self.near..=self.far).contains(&-z).then_some((self.principal + offset, -z))
    }

    /// An eye that sees nothing is NaN throughout.
    pub fn describe(gaze: Option<Gaze>) -> DrawnEye {
        gaze.map_or(bytemuck::cast([f64::NAN; 14]), |gaze| DrawnEye {
            position: gaze.position.into(),
            orientation: gaze.orientation.into(),
            focal: gaze.focal.into(),
            principal: (gaze.principal - 0.5).into(),
            near: gaze.near,
            far: gaze.far,
            orthographic: f64::from(u8::from(gaze.orthographic)),
        })
    }
}

/// `forward` is one unit long.
fn looking(forward: DVec3, up: DVec3) -> DQuat {
    let ups = [up.normalize_or_zero(), DVec3::NEG_Z, DVec3::Y].into_iter();
    let right = ups.map(|up| forward.cross(up)).find(|right| right.length_squared() > 1e-24);
    let right = right.map_or(DVec3::X, DVec3::normalize);
    DQuat::from_mat3(&DMat3::from_cols(right, right.cross(forward), -forward)).normalize()
}

impl Scene {
    /// Of one of a view's cameras, on a screen of some size, unless it sees nothing.
    pub fn gaze(&self, places: &Places, view: &View, camera: usize, size: DVec2) -> Option<Gaze> {
        let (eye, world) = (view.eyes.get(camera).copied().unwrap_or_default(), view.cameras[camera].world);
        let (clock, mut gaze) = (&self.settings.clock, Gaze::of(&eye, size));
        let were = self.gliding_from(&view.eyes_were, world).filter(|_| eye.jumped < clock.present_span());
        if let Some(was) = were.and_then(|(were, _)| were.get(camera)).filter(|was| was.parent == eye.parent)
        {
            let (was, back) = (Gaze::of(was, size), 1.0 - clock.fraction);
            gaze.position += (was.position - gaze.position) * back;
            gaze.orientation = slerp(gaze.orientation, was.orientation, back);
            if was.orthographic == gaze.orthographic {
                gaze.focal *= (was.focal / gaze.focal).map(|ratio| libm::pow(ratio, back));
                gaze.principal += (was.principal - gaze.principal) * back;
            }
        }
        self.hang(places, gaze, Name { id: eye.parent, world })
    }

    /// The same for an eye that has no past.
    pub fn gaze_of(&self, places: &Places, eye: &Eye, world: u32, size: DVec2) -> Option<Gaze> {
        self.hang(places, Gaze::of(eye, size), Name { id: eye.parent, world })
    }

    fn hang(&self, places: &Places, gaze: Gaze, parent: Name) -> Option<Gaze> {
        if parent.id == 0 {
            return Some(gaze);
        }
        let node = places.of(self.tree.find(parent)?);
        let [forward, up] =
            [DVec3::NEG_Z, DVec3::Y].map(|axis| node.transform_vector3(gaze.orientation * axis));
        let position = Some(node.transform_point3(gaze.position)).filter(|it| it.is_finite())?;
        Some(Gaze { position, orientation: looking(forward.try_normalize()?, up), ..gaze })
    }
}
