//! The ambient light, the exposure and the shadow maps of a scene's 3D.

use multiplane_proto::SetLighting;
use multiplane_proto::command::Kind;

use crate::{Scene, Values};

/// What is not set stays as it is. The first four are one for all worlds, or a slice with one for each.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Lighting(SetLighting);

impl Lighting {
    pub fn new() -> Lighting {
        Lighting::default()
    }

    /// The sRGB of the ambient light from above. The default is white.
    pub fn sky<'a>(self, rgb: impl Into<Values<'a, [u8; 3]>>) -> Self {
        Lighting(SetLighting { sky: packed(rgb.into()), ..self.0 })
    }

    /// The sRGB of the ambient light from below. The default is mid grey.
    pub fn ground<'a>(self, rgb: impl Into<Values<'a, [u8; 3]>>) -> Self {
        Lighting(SetLighting { ground: packed(rgb.into()), ..self.0 })
    }

    /// Multiplies both. The default is 0.3.
    pub fn ambient<'a>(self, ambient: impl Into<Values<'a, f32>>) -> Self {
        Lighting(SetLighting { ambient: ambient.into().as_slice().to_vec(), ..self.0 })
    }

    /// Multiplies all light. The default is 1.
    pub fn exposure<'a>(self, exposure: impl Into<Values<'a, f32>>) -> Self {
        Lighting(SetLighting { exposure: exposure.into().as_slice().to_vec(), ..self.0 })
    }

    /// The side of a shadow map. With 0, the default, it follows the size of each view.
    pub fn shadow_size(self, texels: u32) -> Self {
        Lighting(SetLighting { shadow_size: Some(texels), ..self.0 })
    }

    /// How many shadow maps share the depths in view, up to 4. With 0, the default, it follows those depths.
    pub fn cascades(self, cascades: u32) -> Self {
        Lighting(SetLighting { cascades: Some(cascades), ..self.0 })
    }

    /// The depth past which nothing is in shadow. The default is infinity.
    pub fn shadow_distance(self, distance: f64) -> Self {
        Lighting(SetLighting { shadow_distance: Some(distance), ..self.0 })
    }
}

fn packed(colors: Values<'_, [u8; 3]>) -> Vec<u32> {
    colors.as_slice().iter().map(|&[red, green, blue]| u32::from_be_bytes([red, green, blue, 0])).collect()
}

impl Scene {
    /// Queues a change of the lighting.
    pub fn lighting(&self, lighting: Lighting) {
        self.queue(self.id, Kind::SetLighting(lighting.0.into()));
    }
}
