//! What cameras are to 3D.

use multiplane_proto::command::Kind;
use multiplane_proto::eye::{Aim, Lens};
use multiplane_proto::{self as proto, Pinhole, SetEye};

use crate::Values;

/// What is not set stays as it is. At first an eye is at (0, 0, 5) and looks at (0, 0, 0). It looks along its
/// -z, with its y up.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Eye(pub(crate) proto::Eye);

impl Eye {
    pub fn new() -> Eye {
        Eye::default()
    }

    pub fn position(self, position: [f64; 3]) -> Self {
        Eye(proto::Eye { position: Some(position.into()), ..self.0 })
    }

    /// A point that it looks at, wherever it is moved to.
    pub fn target(self, target: [f64; 3]) -> Self {
        Eye(proto::Eye { aim: Some(Aim::Target(target.into())), ..self.0 })
    }

    /// With a target, what points up in the picture. The default is y.
    pub fn up(self, up: [f64; 3]) -> Self {
        Eye(proto::Eye { up: Some(up.into()), ..self.0 })
    }

    /// A quaternion, `[x, y, z, w]`, in place of a target.
    pub fn orientation(self, orientation: [f64; 4]) -> Self {
        Eye(proto::Eye { aim: Some(Aim::Orientation(orientation.into())), ..self.0 })
    }

    /// In perspective: the angle from the top of the view to the bottom. The default is a sixth of a turn.
    pub fn fov(self, radians: f64) -> Self {
        Eye(proto::Eye { lens: Some(Lens::Fov(radians)), ..self.0 })
    }

    /// Orthographic: the distance from the top of the view to the bottom.
    pub fn height(self, height: f64) -> Self {
        Eye(proto::Eye { lens: Some(Lens::Height(height)), ..self.0 })
    }

    /// In the view's pixels, as OpenCV has them: the middle of the top left pixel is (0, 0).
    pub fn pinhole(self, fx: f64, fy: f64, cx: f64, cy: f64) -> Self {
        Eye(proto::Eye { lens: Some(Lens::Pinhole(Pinhole { fx, fy, cx, cy })), ..self.0 })
    }

    /// The least depth that is drawn. The default is 0.1.
    pub fn near(self, near: f64) -> Self {
        Eye(proto::Eye { near: Some(near), ..self.0 })
    }

    /// The greatest depth that is drawn. The default is infinity.
    pub fn far(self, far: f64) -> Self {
        Eye(proto::Eye { far: Some(far), ..self.0 })
    }

    /// Hangs it from a node, or with 0 from none. Its points are then in that node's units.
    pub fn parent(self, node: u32) -> Self {
        Eye(proto::Eye { parent: Some(node), ..self.0 })
    }
}

/// Columns with a row for each camera. Made from an [`Eye`], it first changes all of them by that.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Eyes(SetEye);

impl From<Eye> for Eyes {
    fn from(eye: Eye) -> Eyes {
        Eyes(SetEye { eye: Some(eye.0), ..SetEye::default() })
    }
}

impl Eyes {
    pub fn new() -> Eyes {
        Eyes::default()
    }

    pub fn position<'a>(self, position: impl Into<Values<'a, [f64; 3]>>) -> Self {
        Eyes(SetEye { position: Some(position.into().into()), ..self.0 })
    }

    pub fn target<'a>(self, target: impl Into<Values<'a, [f64; 3]>>) -> Self {
        Eyes(SetEye { target: Some(target.into().into()), ..self.0 })
    }

    pub fn orientation<'a>(self, orientation: impl Into<Values<'a, [f64; 4]>>) -> Self {
        Eyes(SetEye { orientation: Some(orientation.into().into()), ..self.0 })
    }

    pub fn fov<'a>(self, radians: impl Into<Values<'a, f64>>) -> Self {
        Eyes(SetEye { fov: Some(radians.into().into()), ..self.0 })
    }

    /// Makes them jump to their places in this tick, with no interpolation.
    pub fn teleport(self, teleport: bool) -> Self {
        Eyes(SetEye { teleport, ..self.0 })
    }

    pub(crate) fn into_command(self, view: u32, cameras: Vec<u32>) -> Kind {
        Kind::SetEye(Box::new(SetEye { view, cameras, ..self.0 }))
    }
}
