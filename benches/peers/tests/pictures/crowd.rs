//! The same for PixiJS, on `crowd`.

use std::process::Command;

use image::{Rgba, RgbaImage};
use multiplane_peers::picture::{Difference, Tolerance};
use multiplane_workloads::crowd::{CHARACTERS, Crowd, Part};
use multiplane_workloads::{Scene, VIEW};

use crate::{TICK, run};

#[test]
fn pixi() {
    let mut command = Command::new("node");
    command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/pixi/main.js"));
    command.args(["--columns", env!("CARGO_BIN_EXE_columns")]);
    let (peer, mut crowd) = (run(command, Scene::Crowd), Crowd::new(CHARACTERS));
    let expect = |tolerable: bool, case: &str, crowd: &Crowd| {
        let difference = Difference::between(Tolerance::CROWD, &draw(crowd), &peer);
        println!("crowd, {case}: {difference}");
        assert_eq!(difference.is_tolerable(), tolerable, "{case}");
    };
    crowd.seek(TICK + 1);
    expect(false, "a tick late", &crowd);
    crowd.seek(TICK);
    expect(true, "as defined", &crowd);
    for (part, case) in [(1, "bodies unsorted"), (2, "bars sorted")] {
        crowd.parts[part].sorted ^= true;
        expect(false, case, &crowd);
        crowd.parts[part].sorted ^= true;
    }
    crowd.parts[0].picture.rgba.fill(0);
    expect(false, "no shadows", &crowd);
}

/// By the scene's definition, in floats.
fn draw(crowd: &Crowd) -> RgbaImage {
    let mut light = vec![[0.0; 3]; (VIEW[0] * VIEW[1]) as usize];
    for Part { picture, offset, sorted, frame } in &crowd.parts {
        let mut rows = Vec::from_iter(0..crowd.xy.len());
        if *sorted {
            rows.sort_by(|&a, &b| crowd.xy[a][1].total_cmp(&crowd.xy[b][1]));
        }
        let ([width, height], across) = (picture.cell, picture.size[0] / picture.cell[0]);
        for row in rows {
            let corner = [0, 1].map(|axis| {
                let middle = f64::from(crowd.xy[row][axis]) + f64::from(offset[axis]);
                (middle - f64::from(picture.cell[axis]) / 2.0 - 0.5).ceil() as i32
            });
            for (u, v) in (0..height).flat_map(|v| (0..width).map(move |u| (u, v))) {
                let (x, y) = (u.wrapping_add_signed(corner[0]), v.wrapping_add_signed(corner[1]));
                let (u, v) = (frame[row] % across * width + u, frame[row] / across * height + v);
                let texel =
                    picture.rgba.as_chunks::<4>().0[(v * picture.size[0] + u) as usize].map(f64::from);
                if x < VIEW[0] && y < VIEW[1] {
                    for (value, color) in light[(y * VIEW[0] + x) as usize].iter_mut().zip(texel) {
                        *value += (color - *value) * texel[3] / 255.0;
                    }
                }
            }
        }
    }
    RgbaImage::from_fn(VIEW[0], VIEW[1], |x, y| {
        let [r, g, b] = light[(y * VIEW[0] + x) as usize].map(|value: f64| value.round() as u8);
        Rgba([r, g, b, 255])
    })
}
