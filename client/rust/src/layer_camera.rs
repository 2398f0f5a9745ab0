//! Layers that show other layers.

use multiplane_proto::SetLayerCamera;
use multiplane_proto::command::Kind;

use crate::{Eye, Flip, Values};

/// For minimaps, split screens and mirrors. A new one needs `shows` and `viewport`, and after that what is
/// not set stays as it is. Numbers are one for all worlds, or a slice with one for each.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct LayerCamera(SetLayerCamera);

impl LayerCamera {
    pub fn new() -> LayerCamera {
        LayerCamera::default()
    }

    /// Starts anew, in place of changing what is there. With nothing else set, it takes the camera away.
    pub fn clear(mut self) -> Self {
        self.0.clear = true;
        self
    }

    /// Each is shown with its own effect and the layers inside it.
    pub fn shows(mut self, layers: impl IntoIterator<Item = i32>) -> Self {
        self.0.shows = layers.into_iter().collect();
        self
    }

    /// Where the picture goes: `[x, y, width, height]` in the layer's units.
    pub fn viewport(mut self, rect: [f64; 4]) -> Self {
        self.0.viewport = Some(rect.into());
        self
    }

    /// The point in the middle of the picture.
    pub fn center<'a>(mut self, center: impl Into<Values<'a, [f64; 2]>>) -> Self {
        self.0.center = center.into().as_slice().concat();
        self
    }

    /// Units of the viewport to a unit of the plane.
    pub fn zoom<'a>(mut self, zoom: impl Into<Values<'a, f64>>) -> Self {
        self.0.zoom = zoom.into().as_slice().to_vec();
        self
    }

    /// Turns the camera clockwise.
    pub fn rotation<'a>(mut self, radians: impl Into<Values<'a, f64>>) -> Self {
        self.0.rotation = radians.into().as_slice().to_vec();
        self
    }

    /// Hangs the camera from a node, or with 0 from none. `center` is then in that node's units.
    pub fn parent(mut self, node: u32) -> Self {
        self.0.parent = Some(node);
        self
    }

    /// Keeps the camera from turning with its node.
    pub fn level(mut self, level: bool) -> Self {
        self.0.level = Some(level);
        self
    }

    /// Mirrors the picture.
    pub fn flip(mut self, flip: Flip) -> Self {
        self.0.flip = Some(flip as u32);
        self
    }

    /// Straight-alpha RGBA. The default is clear.
    pub fn background(mut self, rgba: [u8; 4]) -> Self {
        self.0.background = Some(u32::from_be_bytes(rgba));
        self
    }

    /// What it sees 3D with, in a view as large as the viewport. It is replaced whole. The default is the view's.
    pub fn eye(mut self, eye: Eye) -> Self {
        self.0.eye = Some(eye.0);
        self
    }

    pub(crate) fn into_command(self, layer: i32) -> Kind {
        Kind::SetLayerCamera(SetLayerCamera { layer, ..self.0 }.into())
    }
}
