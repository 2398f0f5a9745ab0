//! The JSON that TexturePacker writes, and that Aseprite and many other packers copy and add to.

use std::fmt;

use multiplane_proto::{Error, File};
use serde::Deserialize;
use serde::de::{self, Deserializer, IgnoredAny, MapAccess, SeqAccess, Unexpected, Visitor};
use serde_untagged::UntaggedEnumVisitor;

use crate::document::bad;
use crate::text::text;

/// Room for the most frames that a sheet may have. Parsed, a file can take eight times its size.
const FILE_BYTES: usize = 1 << 27;

/// One file of an atlas.
#[derive(Deserialize)]
#[serde(expecting = "an object with `frames` or `textures`")]
pub struct Pack {
    pub frames: Option<Entries<Frame>>,
    /// Phaser's form, which has all pages in one file.
    #[serde(default)]
    pub textures: Vec<Texture>,
    #[serde(default)]
    pub animations: Entries<Vec<String>>,
    #[serde(default)]
    pub meta: Meta,
}

impl Pack {
    pub fn parse(file: &File) -> Result<Pack, Error> {
        if file.content.len() > FILE_BYTES {
            return Err(bad(&file.name, "", format!("is over the limit of {FILE_BYTES} bytes")));
        }
        let text = text(file)?;
        let mut json = serde_json::Deserializer::from_str(&text);
        let pack: Pack = serde_path_to_error::deserialize(&mut json).map_err(|error| {
            bad(&file.name, error.path().to_string().trim_end_matches(['.', '?']), error.inner())
        })?;
        json.end().map_err(|error| bad(&file.name, "", error))?;
        if pack.frames.is_none() && pack.textures.is_empty() {
            return Err(bad(&file.name, "", "has no `frames`, so is not from TexturePacker or Aseprite"));
        }
        Ok(pack)
    }
}

#[derive(Deserialize)]
#[serde(expecting = "a texture")]
pub struct Texture {
    pub image: String,
    pub scale: Option<Number>,
    pub frames: Entries<Frame>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object")]
pub struct Meta {
    pub image: Option<String>,
    pub scale: Option<Number>,
    pub related_multi_packs: Vec<String>,
    #[serde(rename = "frameTags")]
    pub tags: Vec<Tag>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a frame")]
pub struct Frame {
    pub filename: Option<String>,
    /// Its size is that of the upright frame, even if it lies rotated.
    pub frame: Rectangle,
    #[serde(default)]
    pub rotated: bool,
    pub sprite_source_size: Option<Rectangle>,
    pub source_size: Option<Size>,
    pub pivot: Option<Point>,
    /// PixiJS's word for the pivot.
    pub anchor: Option<Point>,
    /// Milliseconds.
    pub duration: Option<Number>,
    pub triangles: Option<Vec<IgnoredAny>>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(expecting = "an object with x, y, w and h")]
pub struct Rectangle {
    pub x: Whole,
    pub y: Whole,
    pub w: Whole,
    pub h: Whole,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(expecting = "an object with w and h")]
pub struct Size {
    pub w: Whole,
    pub h: Whole,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(expecting = "an object with x and y")]
pub struct Point {
    pub x: Number,
    pub y: Number,
}

#[derive(Deserialize)]
#[serde(expecting = "a tag")]
pub struct Tag {
    pub name: String,
    pub from: Whole,
    pub to: Whole,
    #[serde(default)]
    pub direction: Direction,
    pub repeat: Option<Whole>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    #[default]
    Forward,
    Reverse,
    Pingpong,
    PingpongReverse,
}

/// A finite number. Packers write some of theirs as strings.
#[derive(Clone, Copy)]
pub struct Number(pub f64);

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Number, D::Error> {
        let number = UntaggedEnumVisitor::new().expecting("a number");
        let number = number.f64(|n| Ok(Number(n))).i64(|n| Ok(Number(n as f64)));
        let number = number.string(|text| {
            let parsed = text.trim().parse().ok().filter(|n: &f64| n.is_finite());
            parsed.map(Number).ok_or_else(|| de::Error::invalid_value(Unexpected::Str(text), &"a number"))
        });
        number.deserialize(json)
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Number")]
pub struct Whole(pub u32);

impl TryFrom<Number> for Whole {
    type Error = String;

    fn try_from(Number(number): Number) -> Result<Whole, String> {
        let whole = Some(Whole(number as u32)).filter(|whole| f64::from(whole.0) == number);
        whole.ok_or_else(|| format!("{number} is not a whole number from 0 to {}", u32::MAX))
    }
}

/// An object or an array, in the order of the file. Only an object's entries have keys.
pub struct Entries<T>(pub Vec<(Option<String>, T)>);

impl<T> Default for Entries<T> {
    fn default() -> Entries<T> {
        Entries(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Entries<T> {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Entries<T>, D::Error> {
        json.deserialize_any(Entries::default())
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Entries<T> {
    type Value = Entries<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object or an array")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Entries<T>, A::Error> {
        while let Some((key, value)) = map.next_entry()? {
            self.0.push((Some(key), value));
        }
        Ok(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut array: A) -> Result<Entries<T>, A::Error> {
        while let Some(value) = array.next_element()? {
            self.0.push((None, value));
        }
        Ok(self)
    }
}
