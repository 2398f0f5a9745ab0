//! A folder of map files, and the programs that draw them.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use image::{Rgba, RgbaImage};
use multiplane_client::{Error, Map, MapOptions};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use tempfile::TempDir;

use crate::support::BINARY;
use crate::support::studio::{Studio, shared_address};

/// Sixteen tiles of 8x8 from tiles.png, which every folder has.
pub const TILESET: &str = r#"<tileset firstgid="1" name="terrain" tilewidth="8" tileheight="8"><image source="tiles.png"/></tileset>"#;
pub const GRID: &str = r#"orientation="orthogonal" width="4" height="3" tilewidth="8" tileheight="8""#;
pub const CELLS: [u32; 12] = [1, 2, 3, 4, 5, 0, 7, 8, 9, 10, 11, 16];
pub const ENCODINGS: [&str; 6] = ["xml", "csv", "base64", "zlib", "gzip", "zstd"];

pub fn map(attributes: &str, body: &str) -> String {
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<map {attributes}>\n{body}\n</map>\n")
}

/// A layer of 4x3 cells.
pub fn layer(attributes: &str, gids: &[u32]) -> String {
    let (format, data) = encode("csv", gids);
    format!("<layer {attributes} width=\"4\" height=\"3\"><data {format}>\n{data}\n</data></layer>\n")
}

/// The attributes and the content of a `data` element.
pub fn encode(encoding: &str, gids: &[u32]) -> (String, String) {
    let bytes: &[u8] = bytemuck::cast_slice(gids);
    let packed = match encoding {
        "xml" => {
            let tile =
                |&gid| if gid == 0 { "<tile/>\n".to_owned() } else { format!("<tile gid=\"{gid}\"/>\n") };
            return (String::new(), gids.iter().map(tile).collect());
        }
        "csv" => {
            return (
                r#"encoding="csv""#.into(),
                gids.iter().map(u32::to_string).collect::<Vec<_>>().join(","),
            );
        }
        "base64" => return (r#"encoding="base64""#.into(), BASE64_STANDARD.encode(bytes)),
        "zlib" => {
            let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
            encoder.write_all(bytes).and_then(|()| encoder.finish()).unwrap()
        }
        "gzip" => {
            let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
            encoder.write_all(bytes).and_then(|()| encoder.finish()).unwrap()
        }
        _ => compress_to_vec(bytes, CompressionLevel::Fastest),
    };
    (format!(r#"encoding="base64" compression="{encoding}""#), BASE64_STANDARD.encode(packed))
}

/// Opaque, and no two texels alike, so that any slip shows.
pub fn noise(width: u32, height: u32, seed: u64) -> RgbaImage {
    let mut rng = fastrand::Rng::with_seed(seed);
    RgbaImage::from_fn(width, height, |_, _| Rgba([rng.u8(..), rng.u8(..), rng.u8(..), 255]))
}

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Folder {
        let folder = Folder(TempDir::new().unwrap());
        folder.image("tiles.png", &noise(32, 32, 1));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn image(&self, name: &str, image: &RgbaImage) {
        self.write(name, "");
        image.save(self.path(name)).unwrap();
    }

    pub fn load(&self, studio: &Studio, name: &str) -> Result<Map, Error> {
        studio.scene.load(MapOptions::file(self.path(name))?).wait()
    }

    /// Runs `multiplane render` in the folder, on the daemon that the tests share.
    pub fn command(&self, name: impl AsRef<Path>, options: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.arg("render").arg(name.as_ref()).args(options.split_whitespace()).current_dir(&self.0);
        if !options.contains("--backend") {
            command.args(["--connect", &shared_address().to_string()]);
        }
        command
    }

    #[track_caller]
    pub fn render(&self, name: impl AsRef<Path>, options: &str) -> RgbaImage {
        succeed(&mut self.command(name, &format!("--out ours.png {options}")));
        self.open("ours.png")
    }

    /// The picture of a map with this text.
    #[track_caller]
    pub fn draw(&self, text: &str, options: &str) -> RgbaImage {
        self.write("drawn.tmx", text);
        self.render("drawn.tmx", options)
    }

    /// Runs one of the programs of Debian's `tiled` package.
    #[track_caller]
    pub fn tiled(&self, program: &str, arguments: &[&str]) {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.0).env("QT_QPA_PLATFORM", "offscreen");
        succeed(
            command.envs(["HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"].map(|name| (name, self.0.path()))),
        );
    }

    #[track_caller]
    pub fn rasterize(&self, name: &str) -> RgbaImage {
        self.tiled("tmxrasterizer", &["--no-smoothing", name, "theirs.png"]);
        self.open("theirs.png")
    }

    pub fn open(&self, name: &str) -> RgbaImage {
        image::open(self.path(name)).unwrap().into_rgba8()
    }
}

#[track_caller]
pub fn succeed(command: &mut Command) -> Output {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    output
}

/// The pixels that differ by more than `levels` once premultiplied, or else how the sizes differ.
pub fn differences(a: &RgbaImage, b: &RgbaImage, levels: u32) -> Result<Vec<(u32, u32)>, String> {
    if a.dimensions() != b.dimensions() {
        return Err(format!("the sizes are {:?} and {:?}", a.dimensions(), b.dimensions()));
    }
    let premultiplied = |Rgba([red, green, blue, alpha]): Rgba<u8>| {
        [red, green, blue, 255].map(|level| u32::from(level) * u32::from(alpha))
    };
    let differ =
        |a, b| premultiplied(a).iter().zip(premultiplied(b)).any(|(a, b)| a.abs_diff(b) > levels * 255);
    Ok(a.enumerate_pixels()
        .filter(|&(x, y, &pixel)| differ(pixel, b[(x, y)]))
        .map(|(x, y, _)| (x, y))
        .collect())
}

pub fn compare(a: &RgbaImage, b: &RgbaImage, levels: u32) -> Result<(), String> {
    match differences(a, b, levels)?[..] {
        [] => Ok(()),
        ref all @ [at, ..] => {
            Err(format!("{} pixels differ, first at {at:?}: {:?} and {:?}", all.len(), a[at].0, b[at].0))
        }
    }
}

/// Neither may be blank.
#[track_caller]
pub fn assert_same(a: &RgbaImage, b: &RgbaImage) {
    assert!(a.pixels().any(|pixel| pixel[3] > 0));
    compare(a, b, 0).unwrap();
}
