//! The formulas of `docs/pixels.md`, in f64.

use std::f64::consts::PI;

use glam::DVec3;
use multiplane_client::MaterialOptions;

#[derive(Clone, Copy)]
pub struct Finish {
    pub color: [u8; 3],
    pub metallic: f64,
    pub roughness: f64,
}

pub const CLAY: Finish = Finish { color: [200, 150, 90], metallic: 0.0, roughness: 0.8 };
pub const PLASTIC: Finish = Finish { color: [40, 90, 220], metallic: 0.0, roughness: 0.35 };
pub const BRASS: Finish = Finish { color: [240, 200, 110], metallic: 1.0, roughness: 0.5 };

impl Finish {
    pub fn material(self) -> MaterialOptions {
        let [red, green, blue] = self.color;
        MaterialOptions::new()
            .color([red, green, blue, 255])
            .metallic(self.metallic as f32)
            .roughness(self.roughness as f32)
    }

    /// What goes to the eye of one lux.
    pub fn reflect(self, normal: DVec3, to_eye: DVec3, to_light: DVec3) -> DVec3 {
        let [n, v, l] = [normal, to_eye, to_light].map(DVec3::normalize);
        let (h, alpha2, color) = ((v + l).normalize(), self.roughness.powi(4), decode(self.color));
        if n.dot(l) <= 0.0 {
            return DVec3::ZERO;
        }
        let distribution = alpha2 / (PI * (n.dot(h).powi(2) * (alpha2 - 1.0) + 1.0).powi(2));
        let lambda = |cos: f64| ((1.0 + alpha2 * (1.0 / (cos * cos) - 1.0)).sqrt() - 1.0) / 2.0;
        let masking = 1.0 / (1.0 + lambda(n.dot(l)) + lambda(n.dot(v)));
        let head_on = DVec3::splat(0.04).lerp(color, self.metallic);
        let fresnel = head_on + (1.0 - head_on) * (1.0 - v.dot(h)).powi(5);
        let highlight = fresnel * distribution * masking / (4.0 * n.dot(l) * n.dot(v));
        (color * (1.0 - self.metallic) / PI + highlight) * n.dot(l)
    }
}

#[derive(Clone, Copy)]
pub struct Lamp {
    pub position: DVec3,
    pub radius: f64,
    pub intensity: f64,
}

impl Lamp {
    /// What a point of the wall sends to the eye.
    pub fn light(self, finish: Finish, point: DVec3, to_eye: DVec3) -> DVec3 {
        let distance = self.position.distance(point);
        let lux =
            self.intensity * (1.0 - (distance / self.radius).powi(4)).max(0.0).powi(2) / distance.powi(2);
        finish.reflect(DVec3::Z, to_eye, self.position - point) * lux
    }
}

pub fn decode(srgb: [u8; 3]) -> DVec3 {
    let linear =
        |level: f64| if level <= 0.04045 { level / 12.92 } else { ((level + 0.055) / 1.055).powf(2.4) };
    DVec3::from(srgb.map(|level| linear(f64::from(level) / 255.0)))
}

/// From 0 to 255.
pub fn encode(light: f64) -> f64 {
    255.0 * if light <= 0.003_130_8 { light * 12.92 } else { 1.055 * light.min(1.0).powf(1.0 / 2.4) - 0.055 }
}
