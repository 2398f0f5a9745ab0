//! Light that any model can be seen by. Files give their own lights in any units, such as Blender's, in which a small lamp
//! has thousands of candela. So those are measured and turned down, and the studio's make up the rest.

use glam::{DQuat, DVec3};
use multiplane_client::{Batch, BatchOptions, Error, Image, Lighting, Rows, Scene};
use multiplane_import::srgb::SRGB;

/// In the eye's space: from above its left, from its right, and from behind. The first has the shadow.
const SUNS: [(DVec3, f32); 3] = [
    (DVec3::new(0.6, -0.7, -0.7), 2.0),
    (DVec3::new(-1.0, 0.1, -0.4), 0.6),
    (DVec3::new(-0.3, -0.6, 1.0), 0.6),
];
const AMBIENT: f32 = 0.45;
/// The most that a model's own lights may give a white surface, on all but the brightest twentieth of what they light.
const OWN: f32 = 0.75;
/// While the preview is overexposed it is dimmed by this, which still leaves 25 levels to measure by.
const STOP: f32 = 0.01;
const STOPS: i32 = 12;

pub struct Studio<'a> {
    scene: &'a Scene,
    suns: Batch,
    has_lights: bool,
}

/// What a model's own lights are multiplied by, and what they then give.
#[derive(Clone, Copy)]
pub struct Own {
    pub brightness: f32,
    light: f32,
}

impl Studio<'_> {
    /// It starts dark. A model that has lights keeps the shadow for its own sun.
    pub fn new(scene: &Scene, has_lights: bool) -> Result<Studio<'_>, Error> {
        scene.lighting(Lighting::new().ambient(0.0));
        Ok(Studio { scene, suns: scene.suns(BatchOptions::new().shadows(!has_lights)).wait()?, has_lights })
    }

    /// `draw` gives a picture of the model in white. One of those is returned.
    pub fn meter(&self, draw: impl Fn() -> Result<Image, Error>) -> Result<(Image, Own), Error> {
        let expose = |exposure: f32| {
            self.scene.lighting(Lighting::new().exposure(exposure));
            draw()
        };
        let levels = |image: &Image| -> Vec<u8> {
            image.data.as_chunks().0.iter().map(|&[red, green, blue, _]| red.max(green).max(blue)).collect()
        };
        // What shows in the dark is lines and points, which no light reaches.
        let (dark, mut light) = (expose(0.0)?, 0.0_f32);
        for exposure in (0..STOPS).map(|stops| STOP.powi(stops)).take_while(|_| self.has_lights) {
            let both = levels(&expose(exposure)?).into_iter().zip(levels(&dark));
            let mut lit: Vec<_> =
                both.filter(|&(lit, dark)| lit > 0 && dark == 0).map(|(lit, _)| lit).collect();
            lit.sort_unstable();
            let level = lit.get(lit.len() * 19 / 20).copied().unwrap_or(0);
            light = light.max(SRGB.light[usize::from(level)] / exposure);
            if level < u8::MAX {
                break;
            }
        }
        Ok((dark, Own { brightness: (OWN / light).min(1.0), light: light.min(OWN) }))
    }

    pub fn light(&self, own: Own, eye: DQuat) {
        let share = 1.0 - own.light;
        self.scene.lighting(Lighting::new().exposure(1.0).ambient(AMBIENT * share));
        let directions = SUNS.map(|(direction, _)| (eye * direction).as_vec3().to_array());
        let intensities = SUNS.map(|(_, intensity)| intensity * share);
        self.suns.set(Rows::new().direction(&directions).intensity(&intensities));
    }
}
