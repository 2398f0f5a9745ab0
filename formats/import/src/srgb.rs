//! Between levels of sRGB and linear light, by table.

use std::sync::LazyLock;

/// Of light. The darkest levels are 20 of them apart.
const STEPS: usize = 1 << 16;

pub static SRGB: LazyLock<Srgb> = LazyLock::new(Srgb::new);

pub struct Srgb {
    /// The light of each level, from 0 to 1.
    pub light: [f32; 256],
    levels: Vec<u8>,
}

impl Srgb {
    fn new() -> Srgb {
        let light = |level: f64| match level / 255.0 {
            dark @ ..=0.04045 => dark / 12.92,
            bright => libm::pow((bright + 0.055) / 1.055, 2.4),
        };
        let mut levels = Vec::with_capacity(STEPS);
        for level in 0..=255 {
            let end = (light(f64::from(level) + 0.5) * (STEPS - 1) as f64).ceil() as usize;
            levels.resize(end.min(STEPS), level);
        }
        Srgb { light: std::array::from_fn(|level| light(level as f64) as f32), levels }
    }

    /// The nearest level to some light.
    #[inline]
    pub fn level(&self, light: f32) -> u8 {
        self.levels[usize::from((light * (STEPS - 1) as f32 + 0.5) as u16)]
    }
}

#[cfg(test)]
mod tests {
    use super::SRGB;

    #[test]
    fn every_level_comes_back_and_light_out_of_range_is_held() {
        assert!((0..=255).all(|level| SRGB.level(SRGB.light[usize::from(level)]) == level));
        assert_eq!([-1.0, 0.5, 7.0, f32::NAN].map(|light| SRGB.level(light)), [0, 188, 255, 0]);
    }
}
