//! What is done to a layer or a subtree that is drawn as one image.

use multiplane_proto::command::Kind;
use multiplane_proto::set_effect::Of;
use multiplane_proto::{self as proto, Blend, SetEffect};

use crate::{Error, Scene, Sheet, Values};

/// The image is blurred, goes through the matrix, is masked, and is drawn with the opacity and the blend.
/// What is not set stays as it is. Numbers are one for all worlds, or a slice with one for each.
#[derive(Clone, Default)]
#[must_use]
pub struct Effect {
    set: SetEffect,
    mask_sheet: Option<Sheet>,
}

impl Effect {
    pub fn new() -> Effect {
        Effect::default()
    }

    /// Starts anew, in place of changing what is there. With nothing else set, it takes the effect away.
    pub fn clear(mut self) -> Self {
        self.set.clear = true;
        self
    }

    pub fn opacity<'a>(mut self, opacity: impl Into<Values<'a, f32>>) -> Self {
        self.set.opacity = opacity.into().as_slice().to_vec();
        self
    }

    pub fn blend(mut self, blend: Blend) -> Self {
        self.set.set_blend(blend);
        self
    }

    /// The standard deviation of a Gaussian blur, in the view's pixels.
    pub fn blur<'a>(mut self, pixels: impl Into<Values<'a, f32>>) -> Self {
        self.set.blur = pixels.into().as_slice().to_vec();
        self
    }

    /// For each of red, green, blue and alpha, the factors of those four and then an offset. It works on
    /// straight-alpha colours from 0 to 1.
    pub fn matrix<'a>(mut self, matrix: impl Into<Values<'a, [f32; 20]>>) -> Self {
        self.set.matrix = matrix.into().as_slice().concat();
        self
    }

    /// Replaces the mask whole.
    pub fn mask(mut self, mask: Mask) -> Self {
        (self.set.mask, self.mask_sheet) = (Some(mask.mask), mask.sheet);
        self
    }

    /// Makes a light layer: it starts as this RGB, its lights add to that, and it multiplies what is below.
    pub fn ambient<'a>(mut self, rgb: impl Into<Values<'a, [u8; 3]>>) -> Self {
        let packed = |&[red, green, blue]: &[u8; 3]| u32::from_be_bytes([red, green, blue, 0]);
        self.set.ambient = rgb.into().as_slice().iter().map(packed).collect();
        self
    }

    /// Whether nothing is set.
    pub fn is_empty(&self) -> bool {
        self.set == SetEffect::default()
    }

    pub(crate) fn into_command(mut self, scene: &Scene, of: Of) -> Result<Kind, Error> {
        if let (Some(mask), Some(sheet)) = (&mut self.set.mask, self.mask_sheet) {
            mask.sheet = Some(sheet.use_in(scene)?);
        }
        Ok(Kind::SetEffect(SetEffect { of: Some(of), ..self.set }.into()))
    }
}

/// An image keeps as much of each pixel as its mask has alpha there.
#[derive(Clone, Default)]
#[must_use]
pub struct Mask {
    mask: proto::Mask,
    sheet: Option<Sheet>,
}

impl Mask {
    /// Removes the mask.
    pub fn none() -> Mask {
        Mask::default()
    }

    /// `[x, y, width, height]` in the units of the layer or the node, for all worlds or for each.
    pub fn rect<'a>(rect: impl Into<Values<'a, [f64; 4]>>) -> Mask {
        Mask::none().over(rect)
    }

    /// A frame, placed as a sprite at (0, 0) would be.
    pub fn sprite(sheet: &Sheet, frame: u32) -> Mask {
        Mask { mask: proto::Mask { frame, ..proto::Mask::default() }, sheet: Some(sheet.clone()) }
    }

    /// What a layer draws. That layer is then not otherwise drawn.
    pub fn layer(layer: i32) -> Mask {
        Mask { mask: proto::Mask { layer: Some(layer), ..proto::Mask::default() }, sheet: None }
    }

    /// Stretches the frame over `[x, y, width, height]`.
    pub fn over<'a>(mut self, rect: impl Into<Values<'a, [f64; 4]>>) -> Self {
        self.mask.rect = rect.into().as_slice().concat();
        self
    }

    /// Hangs the rectangle or the frame from a node.
    pub fn parent(mut self, node: u32) -> Self {
        self.mask.parent = node;
        self
    }

    /// Keeps what is outside instead.
    pub fn invert(mut self, invert: bool) -> Self {
        self.mask.invert = invert;
        self
    }
}
