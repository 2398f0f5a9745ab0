//! The pictures of the reef and its animals.

use std::f32::consts::PI;

use fastrand::Rng;
use glam::{Vec2, Vec3A, vec2};
use image::RgbaImage;
use libm::{expf, powf, sinf};

use super::paint::{Figure, bytes, ease, heading, rgb, shade};

/// In pixels of the view.
pub const SUN: Vec2 = vec2(1130.0, -90.0);

/// The colour of open water at a pixel of the view. Far things fade into it.
pub fn water(at: Vec2) -> Vec3A {
    const STOPS: [u32; 7] = [0xf6ffee, 0x5cdcdc, 0x18a4c8, 0x0c74ae, 0x0b5092, 0x0b3474, 0x0a2252];
    let far = (((at - SUN) * vec2(0.78, 1.0)).length() / 185.0 - 0.15).clamp(0.0, 5.999);
    // A quadratic spline, since straight ramps between the stops would show as rings.
    let (stop, t) = (far as usize, far.fract());
    let [a, b, c] = [0, 1, 2].map(|next| rgb(STOPS[(stop + next).saturating_sub(1).min(6)]));
    a.lerp(b, 0.5 + t / 2.0).lerp(b.lerp(c, t / 2.0), t)
}

/// The water, with the ripples of its surface in perspective along the top.
pub fn sea() -> RgbaImage {
    shade(480, 270, |at| {
        let color = water(at * super::VIEW);
        if at.y > 0.2 {
            return (color, 1.0);
        }
        let (x, y) = ((at.x - 0.59) * 17.0 / (0.36 - at.y), 9.0 / (0.36 - at.y));
        let ripple = sinf(y * 2.3 + 1.7 * sinf(x * 0.9 + y)) + sinf(x * 1.3 + 1.9 * sinf(y * 1.4 - x * 0.4));
        (color + (color + 0.25) * 0.19 * ease(0.2, -0.03, at.y) * (ease(-0.4, 1.9, ripple) - 0.25), 1.0)
    })
}

/// A shaft of light that widens downwards.
pub fn shaft() -> RgbaImage {
    shade(48, 96, |at| {
        let across = (at.x - 0.5).abs() / (0.06 + 0.44 * at.y);
        (Vec3A::ONE, ease(1.0, 0.1, across) * ease(1.0, 0.15, at.y))
    })
}

pub fn bubble() -> RgbaImage {
    shade(16, 16, |at| {
        let (out, glint) = (at.distance(Vec2::splat(0.5)), at.distance(vec2(0.6, 0.33)));
        (Vec3A::ONE, ease(0.5, 0.42, out) * (0.12 + 0.7 * ease(0.27, 0.45, out) + ease(0.17, 0.05, glint)))
    })
}

/// A fish that faces right, `height` texels tall, with bars of the second colour.
pub fn fish(height: u32, [body, bars, fins]: [u32; 3]) -> RgbaImage {
    shade(96, height, |at| {
        let (x, y) = (at.x, at.y * 2.0 - 1.0);
        let girth = 0.1 * ease(1.0, 0.9, x)
            + 0.66 * sinf(PI * powf(((x - 0.17) / 0.83).max(0.0), 1.3)).max(0.0).sqrt() * ease(0.1, 0.55, x);
        let tail = (0.8 - 3.2 * x - y.abs()).min((x - 0.11) * 5.0 + y.abs() * 0.8);
        let fin = ease(0.24, 0.4, x) * ease(0.95, 0.35, x) * (0.9 - 0.1 * y) - y.abs();
        let cover = |inside: f32| (inside * height as f32 / 2.0 + 0.5).clamp(0.0, 1.0);
        let flesh = cover(girth - y.abs()) * ease(0.14, 0.22, x);
        let skin = rgb(body).lerp(rgb(bars), ease(0.3, 0.6, sinf(x * 25.0 + y * y * 1.5 + 1.2)));
        let eye = ease(3.2, 1.8, ((at - vec2(0.87, 0.44)) * vec2(96.0, height as f32)).length());
        let color = rgb(fins).lerp(skin * (0.76 + 0.26 * ease(0.8, -0.3, y)), flesh).lerp(rgb(0x101830), eye);
        (color, flesh.max(0.9 * cover(tail.max(fin))))
    })
}

/// A humpback that faces right.
pub fn whale() -> RgbaImage {
    let mut figure = Figure::new(660, 320);
    let body = |t: f32| 7.0 + 50.0 * sinf(0.89 * PI * powf(t, 1.35));
    figure.limb([vec2(80.0, 175.0), vec2(320.0, 75.0), vec2(610.0, 92.0)], |t| (body(t), 1.0));
    for (points, width) in [
        ([(460, 125), (425, 235), (320, 295)], 17.0),
        ([(490, 125), (490, 190), (445, 240)], 11.0),
        ([(88, 172), (40, 168), (6, 128)], 17.0),
        ([(86, 172), (52, 205), (58, 256)], 17.0),
        ([(300, 112), (268, 84), (232, 72)], 15.0),
    ] {
        let points = points.map(|(x, y)| vec2(x as f32, y as f32));
        figure.limb(points, |t| (1.0 + width * sinf(PI * (0.15 + 0.85 * t)), 0.95));
    }
    figure.picture()
}

/// Coral that forks `forks` times: staghorn if it is thick, and a sea fan if it is thin.
pub fn coral(rng: &mut Rng, forks: u32, radius: f32) -> RgbaImage {
    let mut figure = Figure::new(240, 180);
    let (root, reach) = (vec2(120.0, 180.0), 168.0 / (forks as f32 + 1.0));
    let mut buds = vec![(root, -0.6, 0), (root, 0.0, 0), (root, 0.6, 0)];
    while let Some((from, angle, fork)) = buds.pop() {
        let (length, turned) = (reach * (0.6 + 0.5 * rng.f32()), angle * 0.8);
        let middle = from + heading(angle) * length / 2.0;
        let to = middle + heading(turned) * length / 2.0;
        figure.limb([from, middle, to], |t| {
            let out = (fork as f32 + t) / (forks as f32 + 1.0);
            (radius * (1.0 - 0.6 * out), 0.25 + 0.95 * out)
        });
        for side in [-1.0, 1.0] {
            if fork < forks && rng.f32() < 0.9 {
                buds.push((to, turned + side * (0.25 + 0.4 * rng.f32()), fork + 1));
            }
        }
    }
    figure.picture()
}

/// A tuft of grass if it is thin, and an anemone if it is thick.
pub fn tuft(rng: &mut Rng, height: f32, [root, tip]: [f32; 2]) -> RgbaImage {
    let mut figure = Figure::new(160, height as usize + 8);
    for _ in 0..26 {
        let (lean, length) = (rng.f32() * 2.0 - 1.0, height * (0.45 + 0.55 * rng.f32()));
        let from = vec2(80.0 + lean * 20.0, height + 8.0);
        let to = from + vec2(lean * 52.0, -length * (1.0 - 0.4 * lean * lean));
        let middle = from + vec2(rng.f32() * 30.0 - 15.0, -length * 0.6);
        figure.limb([from, middle, to], |t| (root + (tip - root) * t, 0.25 + 0.9 * t * t));
    }
    figure.picture()
}

pub fn kelp(rng: &mut Rng) -> RgbaImage {
    let mut figure = Figure::new(190, 640);
    let phase = rng.f32() * 6.0;
    let stalk = |t: f32| vec2(88.0 + 24.0 * t.sqrt() * sinf(t * 7.0 + phase), 640.0 - 560.0 * t);
    for leaf in 0..28 {
        let (t, side) = (leaf as f32 / 28.0, if leaf % 2 == 0 { 1.0 } else { -1.0 });
        let (from, tone) = (stalk(t + 1.0 / 28.0), 0.4 + 0.7 * t);
        figure.limb([stalk(t), stalk(t + 0.5 / 28.0), from], |_| (2.2, tone));
        let (angle, length) = (side * (0.7 + 0.5 * rng.f32()), 42.0 - 10.0 * t + 8.0 * rng.f32());
        let middle = from + heading(angle) * length;
        let to = middle + heading(angle * 0.2 + 0.2) * length * 1.2;
        figure.limb([from, middle, to], |t| (0.6 + 7.5 * sinf(PI * t), tone * (0.75 + 0.3 * t)));
    }
    figure.picture()
}

/// Rock below a skyline, which is a depth from the top for each column. Its crest catches the light.
pub fn ridge(skyline: &[f32], height: u32) -> RgbaImage {
    let glow: Vec<_> = (0..height).map(|depth| 0.5 + 0.5 * expf(depth as f32 / -24.0)).collect();
    RgbaImage::from_fn(skyline.len() as u32, height, |x, y| {
        let depth = y as f32 - skyline[x as usize];
        bytes(Vec3A::splat(glow[depth as usize]), depth).into()
    })
}
