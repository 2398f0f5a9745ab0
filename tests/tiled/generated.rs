//! Random maps that use all that Tiled 1.8 draws on whole pixels.

use fastrand::Rng;
use image::Rgba;

use super::folder::{ENCODINGS, Folder, encode, map, noise};

const KEY: Rgba<u8> = Rgba([255, 0, 255, 255]);
pub const ALIGNMENTS: [&str; 10] = [
    "unspecified",
    "topleft",
    "top",
    "topright",
    "left",
    "center",
    "right",
    "bottomleft",
    "bottom",
    "bottomright",
];

struct Generator<'a> {
    rng: Rng,
    folder: &'a Folder,
    orientation: &'a str,
    size: [u32; 2],
    cell: [u32; 2],
    infinite: bool,
    encoding: &'a str,
    /// The global ids that there are.
    tiles: Vec<u32>,
    images: u32,
}

/// Writes the images and the tilesets of a map, and returns the map.
pub fn generate(folder: &Folder, orientation: &str, seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut map = Generator {
        folder,
        orientation,
        size: [rng.u32(1..20), rng.u32(1..20)],
        cell: [rng.u32(6..22), rng.u32(6..18)],
        infinite: rng.u8(..3) == 0,
        encoding: ENCODINGS[seed as usize % ENCODINGS.len()],
        tiles: Vec::new(),
        images: 0,
        rng,
    };
    map.map()
}

impl Generator<'_> {
    fn pick<'b>(&mut self, choices: &[&'b str]) -> &'b str {
        choices[self.rng.usize(..choices.len())]
    }

    /// One time in three.
    fn sometimes(&mut self, make: impl FnOnce(&mut Self) -> String) -> String {
        if self.rng.u8(..3) == 0 { make(self) } else { String::new() }
    }

    fn map(&mut self) -> String {
        let ([width, height], [across, down]) = (self.size, self.cell);
        let (orientation, axis) = (self.orientation, self.pick(&["x", "y"]));
        // Tiled 1.8 draws columns with an odd side further apart than its own grid has them.
        let side = if axis == "x" { self.rng.u32(..across) & !1 } else { self.rng.u32(..down) };
        let attributes = format!(
            r#"orientation="{orientation}" width="{width}" height="{height}" tilewidth="{across}" tileheight="{down}" infinite="{}"
               renderorder="{}" staggeraxis="{axis}" staggerindex="{}" hexsidelength="{side}""#,
            u8::from(self.infinite),
            self.pick(&["right-down", "right-up", "left-down", "left-up"]),
            self.pick(&["odd", "even"]),
        );
        let tilesets: String = (0..self.rng.u32(1..4)).map(|number| self.tileset(number)).collect();
        map(&attributes, &(tilesets + &self.tile_layer("") + &self.layers(0)))
    }

    /// With holes, translucent texels and a colour that may be keyed out.
    fn image(&mut self, [width, height]: [u32; 2]) -> String {
        let mut image = noise(width, height, self.rng.u64(..));
        for texel in image.pixels_mut() {
            match self.rng.u8(..8) {
                0 | 1 => texel[3] = 0,
                2 => texel[3] = self.rng.u8(..),
                3 => *texel = KEY,
                _ => {}
            }
        }
        self.images += 1;
        self.folder.image(&format!("{}.png", self.images), &image);
        let key = self.sometimes(|_| r#"trans="ff00ff""#.into());
        format!(r#"<image source="{}.png" {key}/>"#, self.images)
    }

    /// At least as large as a cell.
    fn tile_size(&mut self) -> [u32; 2] {
        if self.rng.bool() { self.cell } else { self.cell.map(|side| side + self.rng.u32(..14)) }
    }

    fn tileset(&mut self, number: u32) -> String {
        let first = 1 + 100 * number;
        let [width, height] = self.tile_size();
        let (margin, spacing) = (self.rng.u32(..3), self.rng.u32(..3));
        let mut body = self
            .sometimes(|map| format!(r#"<tileoffset x="{}" y="{}"/>"#, map.rng.i8(-9..9), map.rng.i8(-9..9)));
        if self.rng.u8(..3) == 0 {
            for id in [0, 3, 4] {
                let size = self.tile_size();
                body += &format!(r#"<tile id="{id}">{}</tile>"#, self.image(size));
                self.tiles.push(first + id);
            }
        } else {
            let whole = [width * 3, height * 2].map(|sides| margin + sides + 2 * spacing + self.rng.u32(..3));
            body += &self.image(whole);
            body += r#"<tile id="2"><animation><frame tileid="4" duration="90"/><frame tileid="2" duration="9"/></animation></tile>"#;
            self.tiles.extend(first..first + 6);
        }
        let rest = format!(
            r#"name="set{number}" tilewidth="{width}" tileheight="{height}" margin="{margin}" spacing="{spacing}" objectalignment="{}">{body}</tileset>"#,
            self.pick(&ALIGNMENTS),
        );
        if self.rng.bool() {
            return format!("<tileset firstgid=\"{first}\" {rest}\n");
        }
        self.folder.write(&format!("{number}.tsx"), format!("<tileset {rest}"));
        format!("<tileset firstgid=\"{first}\" source=\"{number}.tsx\"/>\n")
    }

    fn layers(&mut self, depth: u32) -> String {
        let layer = |_| {
            let style = self.style();
            match self.rng.u8(..6) {
                0 if depth < 2 => format!("<group {style}>\n{}</group>\n", self.layers(depth + 1)),
                1 => {
                    let size = [self.rng.u32(1..90), self.rng.u32(1..90)];
                    let [x, y] =
                        ["repeatx", "repeaty"].map(|axis| self.sometimes(|_| format!(r#"{axis}="1""#)));
                    format!("<imagelayer {style} {x} {y}>{}</imagelayer>\n", self.image(size))
                }
                _ => self.tile_layer(&style),
            }
        };
        (0..3 - depth).map(layer).collect()
    }

    fn style(&mut self) -> String {
        let parts = [
            self.sometimes(|map| {
                format!(r#"offsetx="{}" offsety="{}""#, map.rng.i8(-30..30), map.rng.i8(-30..30))
            }),
            self.sometimes(|map| format!(r#"opacity="0.{}""#, map.rng.u8(2..10))),
            self.sometimes(|map| {
                format!(r##"tintcolor="#{}{:06x}""##, map.pick(&["", "c0"]), map.rng.u32(..1 << 24))
            }),
            self.sometimes(|_| r#"parallaxx="0.5" parallaxy="2""#.into()),
            format!(r#"visible="{}""#, u8::from(self.rng.u8(..10) > 0)),
        ];
        parts.join(" ")
    }

    fn cells(&mut self, count: u32) -> (String, String) {
        // Tiled draws a flipped tile at a half pixel with other rounding, and turns hexagons between pixels.
        let flags = match self.orientation {
            "isometric" if (self.cell[0] | self.cell[1]) & 1 == 1 => 0,
            "hexagonal" => 0xc000_0000,
            _ => 0xf000_0000,
        };
        let gids = (0..count).map(|_| {
            let gid = self.tiles[self.rng.usize(..self.tiles.len())];
            if self.rng.u8(..3) == 0 { 0 } else { gid | self.rng.u32(..) & flags }
        });
        let gids: Vec<_> = gids.collect();
        encode(self.encoding, &gids)
    }

    fn tile_layer(&mut self, style: &str) -> String {
        let [width, height] = self.size;
        let (format, mut data) = self.cells(width * height);
        if self.infinite {
            let (x, y, side) = (self.rng.i32(-24..8), self.rng.i32(-24..8), self.rng.i32(3..17));
            let chunks = [(x, y), (x + side, y), (x - side, y + side)].map(|(x, y)| {
                let (_, data) = self.cells((side * side) as u32);
                format!("<chunk x=\"{x}\" y=\"{y}\" width=\"{side}\" height=\"{side}\">{data}</chunk>\n")
            });
            data = chunks.concat();
        }
        format!(
            "<layer width=\"{width}\" height=\"{height}\" {style}><data {format}>\n{data}\n</data></layer>\n"
        )
    }
}
