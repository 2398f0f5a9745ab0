//! Where a parallax layer is. The daemon draws by this, and the SDKs report it.

use crate::{Preset, SetParallax};

impl Preset {
    /// The layer and the factor that it stands for.
    pub fn defaults(self) -> Option<(i32, f64)> {
        match self {
            Preset::Unspecified => None,
            Preset::Background => Some((-2, 0.75)),
            Preset::Midground => Some((-1, 0.5)),
            Preset::Foreground => Some((1, -0.25)),
        }
    }
}

impl SetParallax {
    /// The factor as given, or else the preset's, or else 0.
    pub fn resolved_factor(&self) -> [f64; 2] {
        let preset = self.preset().defaults().map_or(0.0, |(_, factor)| factor);
        self.factor.map_or([preset; 2], Into::into)
    }

    /// How far the layer's content is moved while the camera's centre is at `camera`. In an isometric
    /// scene, or with `plane`, both are on the plane.
    pub fn world_offset(&self, camera: [f64; 2]) -> [f64; 2] {
        let factor = self.resolved_factor();
        let [center, offset] = [self.center, self.offset].map(|v| <[f64; 2]>::from(v.unwrap_or_default()));
        [0, 1].map(|axis| factor[axis] * (camera[axis] - center[axis]) + offset[axis])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_axis_has_its_own_factor() {
        let (center, offset) = (Some([2.0, 4.0].into()), Some([1.0, 2.0].into()));
        let layer = SetParallax { factor: Some([0.25, 1.0].into()), center, offset, ..Default::default() };
        assert_eq!(layer.world_offset([2.0, 4.0]), [1.0, 2.0]);
        assert_eq!(layer.world_offset([10.0, -4.0]), [3.0, -6.0]);
    }

    #[test]
    fn a_factor_outranks_the_preset() {
        let mut layer = SetParallax { preset: Preset::Background.into(), ..Default::default() };
        assert_eq!(layer.world_offset([8.0, 4.0]), [6.0, 3.0]);
        layer.factor = Some([0.0; 2].into());
        assert_eq!(layer.world_offset([8.0, 4.0]), [0.0; 2]);
    }
}
