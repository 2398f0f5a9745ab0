//! A plain painter to judge the compositors by. It shares no code with them: it draws sprites one
//! by one, in f64, straight from the definitions.

use image::RgbaImage;
use multiplane_client::Blend;

#[derive(Clone, Copy, Debug)]
pub struct Sprite {
    pub xy: [f32; 2],
    pub rotation: f32,
    pub scale: [f32; 2],
    pub tint: [u8; 4],
    pub blend: Blend,
}

/// Where values are rounded to 8 bits.
#[derive(Clone, Copy, PartialEq)]
pub enum Rounding {
    Never,
    /// Premultiplied texels, as they are stored.
    Texels,
    /// The texels, and the picture after every sprite, as a browser or a GPU would.
    EveryDraw,
}

/// Premultiplied, from 0 to 1.
type Color = [f64; 4];

fn premultiplied(rgba: [u8; 4]) -> Color {
    let [r, g, b, a] = rgba.map(|channel| f64::from(channel) / 255.0);
    [r * a, g * a, b * a, a]
}

fn rounded(color: Color) -> Color {
    color.map(|channel| (channel * 255.0).round() / 255.0)
}

/// Returns premultiplied levels, from 0 to 255. Sampling is bilinear, and the pivot the centre.
pub fn paint(
    size: [u32; 2],
    background: [u8; 4],
    art: &RgbaImage,
    sprites: &[Sprite],
    rounding: Rounding,
) -> Vec<f64> {
    let (width, height) = (f64::from(art.width()), f64::from(art.height()));
    let texel = |x: f64, y: f64| {
        let color = premultiplied(
            art.get_pixel(x.clamp(0.0, width - 1.0) as u32, y.clamp(0.0, height - 1.0) as u32).0,
        );
        if rounding == Rounding::Never { color } else { rounded(color) }
    };
    let pixel = |x: u32, y: u32| {
        let mut below = premultiplied(background);
        for sprite in sprites {
            let (dx, dy) =
                (f64::from(x) + 0.5 - f64::from(sprite.xy[0]), f64::from(y) + 0.5 - f64::from(sprite.xy[1]));
            let (sin, cos) = f64::from(sprite.rotation).sin_cos();
            let u = (dx * cos + dy * sin) / f64::from(sprite.scale[0]) + width / 2.0;
            let v = (dy * cos - dx * sin) / f64::from(sprite.scale[1]) + height / 2.0;
            if !(0.0..width).contains(&u) || !(0.0..height).contains(&v) {
                continue;
            }
            let (left, top) = ((u - 0.5).floor(), (v - 0.5).floor());
            let (fx, fy) = (u - 0.5 - left, v - 0.5 - top);
            let taps = [
                (0.0, 0.0, (1.0 - fx) * (1.0 - fy)),
                (1.0, 0.0, fx * (1.0 - fy)),
                (0.0, 1.0, (1.0 - fx) * fy),
                (1.0, 1.0, fx * fy),
            ];
            let taps = taps.map(|(x, y, weight)| texel(left + x, top + y).map(|channel| channel * weight));
            let tint = premultiplied(sprite.tint);
            let top: Color = std::array::from_fn(|c| taps.iter().map(|tap| tap[c]).sum::<f64>() * tint[c]);
            below = std::array::from_fn(|c| match sprite.blend {
                Blend::Additive => (top[c] + below[c]).min(1.0),
                Blend::Multiply => top[c] * below[c] + top[c] * (1.0 - below[3]) + below[c] * (1.0 - top[3]),
                Blend::Screen => top[c] + below[c] - top[c] * below[c],
                _ => top[c] + below[c] * (1.0 - top[3]),
            });
            if rounding == Rounding::EveryDraw {
                below = rounded(below);
            }
        }
        below.map(|channel| channel * 255.0)
    };
    (0..size[1]).flat_map(|y| (0..size[0]).flat_map(move |x| pixel(x, y))).collect()
}
