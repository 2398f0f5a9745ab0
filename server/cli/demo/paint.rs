//! Ways to make pictures, and to pack them into a sheet.

use glam::{FloatExt, Vec2, Vec3A, Vec4, vec2};
use image::{Rgba, RgbaImage, imageops};
use multiplane_client::{Filter, SheetOptions};

pub fn rgb(hex: u32) -> Vec3A {
    Vec3A::from([16, 8, 0].map(|shift| f32::from((hex >> shift) as u8) / 255.0))
}

pub fn bytes(color: Vec3A, alpha: f32) -> [u8; 4] {
    // Adding 2^23 leaves the rounded value in the low byte, which is much faster than a cast.
    let shifted = color.extend(alpha).clamp(Vec4::ZERO, Vec4::ONE) * 255.0 + 8_388_608.0;
    shifted.to_array().map(|channel| channel.to_bits() as u8)
}

/// Eases from 0 at `from` to 1 at `to`.
pub fn ease(from: f32, to: f32, x: f32) -> f32 {
    let t = ((x - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// The unit vector that is `angle` clockwise from straight up.
pub fn heading(angle: f32) -> Vec2 {
    vec2(libm::sinf(angle), -libm::cosf(angle))
}

/// A number from 0 to 1 that is the same all over a unit square, and unlike that of the next.
pub fn speckle(at: Vec2) -> f32 {
    let cell = at.floor().as_ivec2().as_u64vec2();
    fastrand::Rng::with_seed((cell.x << 32) ^ cell.y).f32()
}

/// Smooth noise from 0 to 1, which repeats every `period` along x.
pub fn noise(at: Vec2, period: f32) -> f32 {
    let corner = |x: f32, y: f32| speckle(vec2((at.x + x).rem_euclid(period), at.y + y));
    let [across, down] = at.fract_gl().to_array().map(|part| ease(0.0, 1.0, part));
    let [top, bottom] = [0.0, 1.0].map(|y| corner(0.0, y).lerp(corner(1.0, y), across));
    top.lerp(bottom, down)
}

/// Asks for the colour and alpha of each texel, by a position that runs from 0 to 1.
pub fn shade(width: u32, height: u32, texel: impl Fn(Vec2) -> (Vec3A, f32)) -> RgbaImage {
    RgbaImage::from_fn(width, height, |x, y| {
        let (color, alpha) = texel((vec2(x as f32, y as f32) + 0.5) / vec2(width as f32, height as f32));
        Rgba(bytes(color, alpha))
    })
}

/// A grey shape, made of curved limbs, for a tint to colour.
pub struct Figure {
    size: Vec2,
    /// How far inside the shape each texel is, and its brightness.
    texels: Vec<(f32, f32)>,
}

impl Figure {
    pub fn new(width: usize, height: usize) -> Figure {
        Figure { size: vec2(width as f32, height as f32), texels: vec![(-1.0, 0.0); width * height] }
    }

    /// Adds a Bézier curve, lit from above. `style` gives its radius and brightness from 0 to 1 along it.
    pub fn limb(&mut self, [a, b, c]: [Vec2; 3], style: impl Fn(f32) -> (f32, f32)) {
        let steps = (a.distance(c) / 7.0).clamp(2.0, 48.0) as usize;
        let knot = |step| {
            let t = step as f32 / steps as f32;
            let ((radius, tone), at) = (style(t), a.lerp(b, t).lerp(b.lerp(c, t), t));
            Vec4::new(at.x, at.y, radius, tone)
        };
        for (from, to) in (0..steps).map(|step| (knot(step), knot(step + 1))) {
            let (start, end, reach) = (vec2(from.x, from.y), vec2(to.x, to.y), from.z.max(to.z) + 1.0);
            let (low, high) = (start.min(end) - reach, (start.max(end) + reach).min(self.size));
            let along = (end - start) / start.distance_squared(end);
            for y in low.y as usize..high.y as usize {
                for x in low.x as usize..high.x as usize {
                    let at = vec2(x as f32, y as f32) + 0.5;
                    let near = from.lerp(to, (at - start).dot(along).clamp(0.0, 1.0));
                    let inside = near.z - at.distance(vec2(near.x, near.y));
                    let texel = &mut self.texels[y * self.size.x as usize + x];
                    if inside > texel.0 {
                        *texel = (inside, near.w * (0.85 + 0.25 * (near.y - at.y) / (near.z + 1.0)));
                    }
                }
            }
        }
    }

    pub fn picture(&self) -> RgbaImage {
        RgbaImage::from_fn(self.size.x as u32, self.size.y as u32, |x, y| {
            let (inside, tone) = self.texels[(y * self.size.x as u32 + x) as usize];
            Rgba(bytes(Vec3A::splat(tone), inside + 0.5))
        })
    }
}

/// Packs pictures on shelves. Each becomes a frame, in order.
pub fn pack(pictures: &[RgbaImage], filter: Filter) -> SheetOptions {
    let (sheet, places) = shelve(pictures);
    places.into_iter().fold(sheet.filter(filter), |sheet, place| sheet.frame("", place, None))
}

/// A sheet with no frames yet, and the rectangle of each picture in it.
pub fn shelve(pictures: &[RgbaImage]) -> (SheetOptions, Vec<[u32; 4]>) {
    let (atlas, places) = atlas(pictures);
    (SheetOptions::rgba(atlas.width(), atlas.height(), atlas.into_raw()), places)
}

/// The image of `shelve`.
pub fn atlas(pictures: &[RgbaImage]) -> (RgbaImage, Vec<[u32; 4]>) {
    const SHELF: u32 = 2048;
    let (mut places, mut x, mut y, mut width, mut height) = (Vec::new(), 0, 0, 0, 0);
    for picture in pictures {
        if x + picture.width() > SHELF {
            (x, y) = (0, height);
        }
        places.push([x, y, picture.width(), picture.height()]);
        x += picture.width();
        (width, height) = (width.max(x), height.max(y + picture.height()));
    }
    let mut sheet = RgbaImage::new(width, height);
    for (picture, &[x, y, ..]) in pictures.iter().zip(&places) {
        imageops::replace(&mut sheet, picture, x.into(), y.into());
    }
    (sheet, places)
}
