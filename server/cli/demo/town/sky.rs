//! What is behind the town, as parallax layers: sky, clouds, mountains and hills.

use fastrand::Rng;
use glam::{Vec2, Vec3A, vec2};
use image::RgbaImage;
use multiplane_client::{Error, Filter, ParallaxOptions, Scene, Server, Source};

use super::TOP;
use crate::demo::VIEW;
use crate::demo::paint::{bytes, ease, noise, pack, rgb, shade};

const HAZE: u32 = 0xfbe6cc;

pub fn hang(server: &Server, scene: &Scene) -> Result<(), Error> {
    let rng = &mut Rng::with_seed(5);
    // From the back: a picture, its size on the plane, its distance from the top, its factor and its drift.
    let layers = [
        (sky(), vec2(VIEW.x, 600.0), 0.0, 1.0, 0.0),
        (clouds(rng, 7, 13.0), vec2(1700.0, 200.0), 30.0, 0.95, 4e-5),
        (range(1.0, 0x7088c4, true), vec2(2400.0, 380.0), 75.0, 0.9, 0.0),
        (clouds(rng, 4, 24.0), vec2(2200.0, 240.0), -20.0, 0.82, 9e-5),
        (range(2.0, 0x6c9cb4, false), vec2(2000.0, 300.0), 215.0, 0.72, 0.0),
        (range(3.0, 0x5c9c78, false), vec2(2300.0, 360.0), 265.0, 0.5, 0.0),
    ];
    let pictures: Vec<_> = layers.iter().map(|layer| layer.0.clone()).collect();
    let sheet = &server.sheet(pack(&pictures, Filter::Linear)).wait()?;
    for ((_, size, top, factor, drift), frame) in layers.into_iter().zip(0..) {
        let options = ParallaxOptions::new().layer(-1).factor(factor, factor).scroll(drift, 0.0);
        let options = options.center(0.0, (TOP + VIEW.y / 2.0).into()).size(size.x.into(), size.y.into());
        let options = options.offset((-VIEW.x / 2.0).into(), (TOP + top).into()).repeat(factor < 1.0, false);
        scene.parallax(Source::Image { sheet, frame, rect: None }, options).wait()?;
    }
    Ok(())
}

fn sky() -> RgbaImage {
    shade(480, 150, |at| {
        let blue =
            rgb(0x4c9ce4).lerp(rgb(0xb0d8f0), ease(-0.15, 0.35, at.y)).lerp(rgb(HAZE), ease(0.2, 0.55, at.y));
        let glow = ease(0.5, -0.1, ((at - vec2(0.05, 0.2)) * vec2(1.0, 0.45)).length());
        (blue.lerp(rgb(0xfff4d8), 0.7 * glow), 1.0)
    })
}

/// Heaps of round puffs on flat bases. `size` is the radius of the largest.
fn clouds(rng: &mut Rng, count: u32, size: f32) -> RgbaImage {
    const SIZE: Vec2 = vec2(1400.0, 150.0);
    let mut picture = RgbaImage::new(SIZE.x as u32, SIZE.y as u32);
    for cloud in 0..count {
        let base =
            vec2(SIZE.x * (cloud as f32 + 0.35 + 0.3 * rng.f32()) / count as f32, 75.0 + 70.0 * rng.f32());
        let puffs: [_; 16] = std::array::from_fn(|_| {
            let side = 2.0 * rng.f32() - 1.0;
            let radius = size * (1.15 - 0.8 * side.abs()) * (0.6 + 0.4 * rng.f32());
            (base + vec2(3.6 * size * side, -radius * (0.2 + 1.3 * rng.f32() * (1.0 - side.abs()))), radius)
        });
        let near =
            |(x, y, _): &(u32, u32, _)| (*x as f32 - base.x).abs() < 4.5 * size && (*y as f32) < base.y;
        for (x, y, texel) in picture.enumerate_pixels_mut().filter(near) {
            let at = vec2(x as f32, y as f32);
            let inside = |at: Vec2| {
                puffs
                    .iter()
                    .fold(-9.0, |most, (center, radius)| f32::max(most, radius - at.distance(*center)))
            };
            let lit = ease(2.0, -3.0, inside(at - vec2(2.0, 3.0)) - inside(at)) * 0.5
                + ease(0.0, 1.4 * size, base.y - at.y) * 0.7;
            let alpha = ease(0.0, 1.5, inside(at)) * ease(0.0, 5.0, base.y - at.y);
            texel.0 = bytes(rgb(0xd0d4ec).lerp(rgb(0xfffcf4), lit.min(1.0)), 0.95 * alpha).max(texel.0);
        }
    }
    picture
}

/// Mountains with snow, or else wooded hills. Both fade into the haze at their feet.
fn range(seed: f32, color: u32, alpine: bool) -> RgbaImage {
    let wave = |x: f32, y: f32, count: f32| noise(vec2(x * count, y + 9.0 * seed + count), count);
    let skyline = |x: f32| match alpine {
        true => {
            [(7.0, 0.75), (19.0, 0.22), (53.0, 0.06)]
                .iter()
                .map(|&(count, height)| height * (wave(x, 0.0, count) - 0.5).abs())
                .sum::<f32>()
                + 0.04
        }
        false => 0.34 * wave(x, 0.0, 6.0) + 0.1 * wave(x, 0.0, 17.0) + 0.022 * wave(x, 0.0, 330.0),
    };
    shade(1600, 240, |at| {
        let depth = at.y - skyline(at.x);
        // A slope is lit if the skyline rises above it. Spurs wander as they go down.
        let spur = at.x + depth * 0.05 * (wave(at.x, at.y * 14.0, 60.0) - 0.5);
        let span = 0.001 + 0.03 * depth.max(0.0);
        let lit = if alpine { ease(0.003, -0.003, skyline(spur + span) - skyline(spur - span)) } else { 0.0 };
        let snow =
            f32::from(alpine) * ease(0.26, 0.245, at.y + 0.09 * (wave(at.x, at.y * 12.0, 150.0) - 0.5));
        let color = rgb(color).lerp(rgb(0xd0dcf8), snow) + Vec3A::new(0.2, 0.14, 0.04) * lit;
        (color.lerp(rgb(0xd8e4dc), 0.8 * ease(0.15, 0.95, at.y)), depth * 240.0)
    })
}
