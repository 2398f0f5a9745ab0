//! A scene drawn by its definition, in floats, with no rounding until the end.

use image::RgbaImage;
use multiplane_workloads::{CELL, SHEET_SIDE, VIEW, Workload, sheet};

/// Draws `rows` back to front.
pub fn draw(workload: &Workload, rows: &[usize]) -> RgbaImage {
    let sheet: Vec<[f64; 4]> = sheet().as_chunks().0.iter().copied().map(premultiply).collect();
    let mut light = vec![[0.0; 3]; (VIEW[0] * VIEW[1]) as usize];
    let half = f64::from(CELL / 2);
    for &row in rows {
        let [center_x, center_y] = workload.xy[row].map(f64::from);
        let (sin, cos) = f64::from(workload.rotation[row]).sin_cos();
        let scale = f64::from(workload.scale[row]);
        let reach = half * scale * (sin.abs() + cos.abs()) + 1.0;
        let span = |center: f64, side: u32| (center - reach) as u32..side.min((center + reach) as u32);
        let mut tint = premultiply(workload.tint[row]);
        if workload.additive.contains(&row) {
            tint[3] = 0.0;
        }
        for y in span(center_y, VIEW[1]) {
            for x in span(center_x, VIEW[0]) {
                let (dx, dy) = (f64::from(x) + 0.5 - center_x, f64::from(y) + 0.5 - center_y);
                let uv = [dx * cos + dy * sin, dy * cos - dx * sin].map(|along| along / scale + half);
                if uv.iter().all(|along| (0.0..2.0 * half).contains(along)) {
                    let texel = sample(&sheet, workload.frame[row], uv);
                    for (channel, value) in light[(y * VIEW[0] + x) as usize].iter_mut().enumerate() {
                        let behind = *value * (1.0 - texel[3] * tint[3]);
                        *value = f64::min(texel[channel] * tint[channel] + behind, 1.0);
                    }
                }
            }
        }
    }
    let bytes = light.iter().flat_map(|&[r, g, b]| [r, g, b, 1.0].map(|value| (value * 255.0).round() as u8));
    RgbaImage::from_vec(VIEW[0], VIEW[1], bytes.collect()).unwrap()
}

/// Bilinear, which on whole pixels is the same as nearest.
fn sample(sheet: &[[f64; 4]], frame: u32, uv: [f64; 2]) -> [f64; 4] {
    let columns = SHEET_SIDE / CELL;
    let taps = |along: f64, cell: u32| {
        let along = (along - 0.5).clamp(0.0, f64::from(CELL - 1));
        let (near, weight) = (along as u32, along.fract());
        [(cell * CELL + near, 1.0 - weight), (cell * CELL + (near + 1).min(CELL - 1), weight)]
    };
    let mut sum = [0.0; 4];
    for (y, y_weight) in taps(uv[1], frame / columns) {
        for (x, x_weight) in taps(uv[0], frame % columns) {
            for (sum, value) in sum.iter_mut().zip(sheet[(y * SHEET_SIDE + x) as usize]) {
                *sum += value * x_weight * y_weight;
            }
        }
    }
    sum
}

fn premultiply(straight: [u8; 4]) -> [f64; 4] {
    let [r, g, b, a] = straight.map(|channel| f64::from(channel) / 255.0);
    [r * a, g * a, b * a, a]
}
