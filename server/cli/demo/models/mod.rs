//! Isometric art is modelled as surfaces in the scene's own axes, then lit and drawn as the scene
//! would see it.

pub mod buildings;
pub mod nature;
pub mod people;

use std::array::from_fn;
use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3A, Vec4, vec2, vec3a};
use image::RgbaImage;
use libm::{sincosf, sinf};
use multiplane_client::proto::SheetFrame;
use multiplane_client::{Filter, SheetOptions};

use crate::demo::paint::{bytes, shelve};

/// The size of a cell on the plane, at scale 1.
pub const TILE: Vec2 = vec2(64.0, 32.0);
/// With this, a ball is round.
pub const Z_HEIGHT: f32 = TILE.x * 5.0 / 8.0;
/// Samples along each side of a texel.
const FINE: usize = 2;
/// Points to a unit of length, at scale 1. Any fewer, and some samples would get none.
const DENSITY: f32 = TILE.x * FINE as f32;
/// Towards the sun. Shadows fall along -y, on cells that are drawn earlier, so a tile can carry its own.
const SUN: Vec3A = vec3a(0.0, 0.66, 0.75);
const EYE: Vec3A = vec3a(1.0, 1.0, TILE.y / Z_HEIGHT);
const SUNLIGHT: Vec3A = vec3a(0.56, 0.45, 0.24);
const SKYLIGHT: Vec3A = vec3a(0.64, 0.67, 0.80);
/// Premultiplied. Over sunlit ground it leaves about the light of the sky.
const SHADOW: Vec4 = Vec4::new(0.02, 0.04, 0.12, 0.38);

pub struct Point {
    pub at: Vec3A,
    pub normal: Vec3A,
    pub color: Vec3A,
}

/// Its origin is a sprite's pivot, or the middle of a tile's cell.
pub struct Model {
    points: Vec<Point>,
    /// How many times as large as `TILE` its cells are drawn.
    scale: f32,
}

/// A picture, and where the model's origin is in it.
pub type Cutout = (RgbaImage, Vec2);

impl Default for Model {
    fn default() -> Model {
        Model::new(1.0)
    }
}

impl Model {
    pub fn new(scale: f32) -> Model {
        Model { points: Vec::new(), scale }
    }

    /// A parallelogram. `paint` is given how far along each side a point is, and may leave it out.
    pub fn face(&mut self, corner: Vec3A, [u, v]: [Vec3A; 2], paint: impl Fn(Vec2) -> Option<Vec3A>) {
        let (size, normal) = (vec2(u.length(), v.length()), u.cross(v).normalize());
        let drawn = size * self.scale;
        for (across, down) in steps(drawn.x).flat_map(|across| steps(drawn.y).map(move |down| (across, down)))
        {
            let at = corner + u * across + v * down;
            let normal = normal * normal.dot(EYE).signum();
            self.points.extend(paint(vec2(across, down) * size).map(|color| Point { at, normal, color }));
        }
    }

    /// The top and the two near sides of a box that stands on `foot`. `wall` is given how far right of
    /// the middle of its side a point is, and how high.
    pub fn block(
        &mut self,
        foot: Vec3A,
        size: Vec3A,
        top: impl Fn(Vec2) -> Vec3A,
        wall: impl Fn(Vec2) -> Vec3A,
    ) {
        let [x, y, z] = Vec3A::AXES.map(|axis| axis * size);
        for (corner, along) in [((y - x) / 2.0, x), ((x + y) / 2.0, -y)] {
            self.face(foot + corner, [along, z], |at| Some(wall(at - vec2(along.length() / 2.0, 0.0))));
        }
        self.face(foot + z - (x + y) / 2.0, [x, y], |at| Some(top(at)));
    }

    /// A round thing. `radius` is given the fraction of the way along it, and `paint` also that round it.
    pub fn lathe(
        &mut self,
        [from, to]: [Vec3A; 2],
        radius: impl Fn(f32) -> f32,
        paint: impl Fn(Vec2) -> Vec3A,
    ) {
        let (axis, length) = (to - from).normalize_and_length();
        let ((a, b), mut along) = (axis.any_orthonormal_pair(), 0.0_f32);
        while along < 1.0 {
            let (reach, ahead) = (radius(along), (along + 1e-3).min(1.0));
            let slope = (radius(ahead) - reach) / (1e-3 * length);
            for round in steps(TAU * reach * self.scale) {
                let (sin, cos) = sincosf(TAU * round);
                let out = a * cos + b * sin;
                let (at, normal) = (from.lerp(to, along) + out * reach, (out - axis * slope).normalize());
                self.points.push(Point { at, normal, color: paint(vec2(round, along)) });
            }
            along += 1.0 / (DENSITY * self.scale * length * (1.0 + slope * slope).sqrt());
        }
    }

    pub fn rod(&mut self, ends: [Vec3A; 2], radius: f32, color: Vec3A) {
        self.lathe(ends, |along| radius * sinf(PI * along).max(0.0).sqrt().sqrt(), |_| color);
    }

    pub fn ball(&mut self, center: Vec3A, radius: f32, color: Vec3A) {
        let ends = [-radius, radius].map(|z| center + Vec3A::Z * z);
        self.lathe(ends, |along| 2.0 * radius * (along - along * along).sqrt(), |_| color);
    }

    /// With `shadow`, it also darkens the ground at height 0.
    pub fn draw(&self, shadow: bool) -> Cutout {
        let ([picture], origin) = self.draw_with(shadow, |_, lit| [lit]);
        (picture, origin)
    }

    /// Several pictures of one size. `paint` is given the point that a sample sees and its colour in the sun,
    /// and gives its colour in each. Only the first has the shadow.
    pub fn draw_with<const N: usize>(
        &self,
        shadow: bool,
        paint: impl Fn(&Point, Vec3A) -> [Vec3A; N],
    ) -> ([RgbaImage; N], Vec2) {
        let plane = |at: Vec3A| plane(at) * self.scale;
        let cast = |at: Vec3A| plane(at - SUN * (at.z / SUN.z));
        let places = self
            .points
            .iter()
            .flat_map(|point| [plane(point.at), if shadow { cast(point.at) } else { Vec2::ZERO }]);
        let (low, high) =
            places.fold((Vec2::ZERO, Vec2::ZERO), |(low, high), at| (low.min(at), high.max(at)));
        let (low, size) = (low.floor() - 1.0, (high.ceil() - low.floor() + 2.0).as_uvec2());
        let width = size.x as usize * FINE;
        let sample = |at: Vec2| ((at - low) * FINE as f32).as_usizevec2().dot([1, width].into());

        // At each sample: the nearest point, and the height of the highest whose shadow falls there.
        let mut samples = vec![(None::<&Point>, f32::MIN); width * size.y as usize * FINE];
        for point in &self.points {
            let nearest = &mut samples[sample(plane(point.at))].0;
            if nearest.is_none_or(|other| (point.at - other.at).dot(EYE) > 0.0) {
                *nearest = Some(point);
            }
            if shadow {
                let highest = &mut samples[sample(cast(point.at))].1;
                *highest = highest.max(point.at.z);
            }
        }
        let light = |at: usize| match samples[at] {
            (Some(point), _) => {
                let shaded = shadow && samples[sample(cast(point.at))].1 > point.at.z + 0.07;
                let sun = point.normal.dot(SUN).max(0.0) * if shaded { 0.15 } else { 1.0 };
                paint(point, (point.color * (SKYLIGHT + SUNLIGHT * sun)).min(Vec3A::ONE))
                    .map(|color| color.extend(1.0))
            }
            (None, highest) => from_fn(|picture| SHADOW * f32::from(picture == 0 && highest > 0.0)),
        };
        let mut pictures = from_fn(|_| RgbaImage::new(size.x, size.y));
        for (x, y) in (0..size.y).flat_map(|y| (0..size.x).map(move |x| (x, y))) {
            let first = (y as usize * width + x as usize) * FINE;
            let colors: [_; FINE * FINE] = from_fn(|at| light(first + at / FINE * width + at % FINE));
            for (which, picture) in pictures.iter_mut().enumerate() {
                let sum: Vec4 = colors.iter().map(|colors| colors[which]).sum();
                picture[(x, y)].0 =
                    bytes(Vec3A::from_vec4(sum) / sum.w.max(1e-6), sum.w / (FINE * FINE) as f32);
            }
        }
        (pictures, -low)
    }
}

/// Where a point is drawn, at scale 1.
pub fn plane(at: Vec3A) -> Vec2 {
    vec2(at.x - at.y, at.x + at.y) * TILE / 2.0 - Vec2::Y * at.z * Z_HEIGHT
}

pub fn up(z: f32) -> Vec3A {
    Vec3A::Z * z
}

/// Fractions from 0 to 1, close enough to cover this length.
fn steps(length: f32) -> impl Iterator<Item = f32> {
    let count = (length * DENSITY) as u32 + 1;
    (0..count).map(move |step| (step as f32 + 0.5) / count as f32)
}

/// A frame for each cutout, which is in its place both as a sprite and as a tile.
pub fn sheet(cutouts: Vec<Cutout>) -> SheetOptions {
    let (pictures, origins): (Vec<_>, Vec<_>) = cutouts.into_iter().unzip();
    let (sheet, places) = shelve(&pictures);
    let frames = places.into_iter().zip(origins).map(|([x, y, width, height], origin)| {
        let size = vec2(width as f32, height as f32);
        let offset = vec2(TILE.x / 2.0, size.y - TILE.y / 2.0) - origin;
        let [pivot, tile_offset] = [origin / size, offset].map(|at| Some(at.as_dvec2().to_array().into()));
        SheetFrame { x, y, width, height, pivot, tile_offset, ..SheetFrame::default() }
    });
    frames.fold(sheet.filter(Filter::Linear), SheetOptions::packed_frame)
}
