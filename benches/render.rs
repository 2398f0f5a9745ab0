//! `multiplane render` against Tiled's `tmxrasterizer`: the whole command, from a map's files to a PNG.
//!
//! It draws two maps that it makes itself, or else the maps named after `--`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use image::{Rgba, RgbaImage};

const BINARY: &str = env!("CARGO_BIN_EXE_multiplane");
const RUNS: usize = 3;

/// Sixteen by sixteen tiles in a few shades each, as pixel art has. The lower half are discs.
fn tileset(side: u32) -> RgbaImage {
    let mut rng = fastrand::Rng::with_seed(1);
    RgbaImage::from_fn(16 * side, 16 * side, |x, y| {
        let mut hue = fastrand::Rng::with_seed(u64::from(y / side * 16 + x / side));
        let shade = 20 * (rng.u8(..4) & rng.u8(..4));
        let [dx, dy] = [x, y].map(|at| (at % side).abs_diff(side / 2));
        let inside = y < 8 * side || 4 * (dx * dx + dy * dy) < side * side;
        Rgba([hue.u8(..190) + shade, hue.u8(..190) + shade, hue.u8(..190) + shade, 255 * u8::from(inside)])
    })
}

/// Ground in every cell, and two sparse layers over it.
fn write_map(folder: &Path, orientation: &str, cells: u32, [width, height]: [u32; 2]) -> PathBuf {
    let mut rng = fastrand::Rng::with_seed(2);
    tileset(width).save(folder.join(format!("{orientation}.png"))).unwrap();
    let layers = [(1..129, 1.0), (129..257, 0.3), (129..257, 0.1)].map(|(gids, share)| {
        let gids = (0..cells * cells).map(|_| if rng.f32() < share { rng.u32(gids.clone()) } else { 0 });
        let csv = gids.map(|gid| gid.to_string()).collect::<Vec<_>>().join(",");
        format!(r#"<layer width="{cells}" height="{cells}"><data encoding="csv">{csv}</data></layer>"#)
    });
    let map = format!(
        r#"<map orientation="{orientation}" width="{cells}" height="{cells}" tilewidth="{width}" tileheight="{height}">
           <tileset firstgid="1" tilewidth="{width}" tileheight="{width}"><image source="{orientation}.png"/></tileset>
           {}</map>"#,
        layers.concat(),
    );
    let path = folder.join(format!("{orientation}.tmx"));
    fs::write(&path, map).unwrap();
    path
}

fn seconds(command: &mut Command) -> f64 {
    let started = Instant::now();
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    started.elapsed().as_secs_f64()
}

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let mut maps: Vec<_> =
        std::env::args().skip(1).filter(|word| !word.starts_with("--")).map(PathBuf::from).collect();
    if maps.is_empty() {
        maps = vec![
            write_map(folder, "orthogonal", 512, [16, 16]),
            write_map(folder, "isometric", 256, [32, 16]),
        ];
    }
    let pictures = ["ours.png", "theirs.png"].map(|name| folder.join(name));
    for map in maps {
        let (mut ours, mut theirs) = (Command::new(BINARY), Command::new("tmxrasterizer"));
        ours.arg("render").arg(&map).arg("--out").arg(&pictures[0]);
        theirs.arg(&map).arg(&pictures[1]).env("QT_QPA_PLATFORM", "offscreen");
        let runs = [(); RUNS].map(|()| [seconds(&mut ours), seconds(&mut theirs)]);
        let [ours, theirs] = [0, 1].map(|side| {
            let mut times = runs.map(|run| run[side]);
            times.sort_by(f64::total_cmp);
            times[RUNS / 2]
        });
        let [(width, height), size] = pictures.each_ref().map(|path| image::image_dimensions(path).unwrap());
        assert_eq!((width, height), size);
        let [our_file, their_file] =
            pictures.each_ref().map(|path| path.metadata().unwrap().len() as f64 / 1e6);
        println!(
            "{}, {width}x{height}: {ours:.2} s and {our_file:.1} MB, tmxrasterizer {theirs:.2} s and {their_file:.1} MB: {:.1} times as fast",
            map.file_name().unwrap().display(),
            theirs / ours,
        );
    }
}
