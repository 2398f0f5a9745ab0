//! What holds for all the rows of a batch of shapes, texts or emitters.

use multiplane_proto::command::Kind;
use multiplane_proto::{self as proto, Cap, ColorMap, Fonts, SetStyle, Tiling};

use crate::{Batch, Error, Font};

/// What is not set stays as it is.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Style {
    set: SetStyle,
    fonts: Option<Vec<Font>>,
}

impl Style {
    pub fn new() -> Style {
        Style::default()
    }

    /// Measures `size`, `radius` and `wrap` in the view's pixels, so that markers and labels keep their
    /// size and stay upright.
    pub fn pixel_size(mut self, pixel_size: bool) -> Self {
        self.set.pixel_size = Some(pixel_size);
        self
    }

    /// Measures `width`, `dash` and the heads of arrows in the view's pixels.
    pub fn pixel_stroke(mut self, pixel_stroke: bool) -> Self {
        self.set.pixel_stroke = Some(pixel_stroke);
        self
    }

    /// The ends of lines and dashes.
    pub fn cap(mut self, cap: Cap) -> Self {
        self.set.set_cap(cap);
        self
    }

    /// Colours heat maps and bars by value, and particles by age. Give a name, such as `"magma"`, or
    /// any other [`Colors`].
    pub fn colors(mut self, colors: impl Into<Colors>) -> Self {
        self.set.colors = Some(colors.into().0);
        self
    }

    /// The cells of heat maps.
    pub fn tiling(mut self, tiling: Tiling) -> Self {
        self.set.set_tiling(tiling);
        self
    }

    /// Each character comes from the first of these that has it, or else from the built-in font.
    pub fn fonts<'a>(self, fonts: impl IntoIterator<Item = &'a Font>) -> Self {
        Style { fonts: Some(fonts.into_iter().cloned().collect()), ..self }
    }

    /// Replaces the emitter whole.
    pub fn emitter(mut self, emitter: Emitter) -> Self {
        self.set.emitter = Some(emitter.0);
        self
    }

    /// `None` if nothing is set.
    pub(crate) fn into_command(self, batch: &Batch) -> Result<Option<Kind>, Error> {
        let ids = |fonts: Vec<Font>| fonts.iter().map(|font| font.use_in(&batch.scene)).collect();
        let fonts = self.fonts.map(ids).transpose()?.map(|fonts| Fonts { fonts });
        let set = SetStyle { fonts, ..self.set };
        Ok((set != SetStyle::default()).then(|| Kind::SetStyle(SetStyle { batch: batch.id, ..set }.into())))
    }
}

/// From a number between 0 and 1 to a colour. The default is viridis for heat maps, and otherwise white.
#[derive(Clone, Debug, Default)]
pub struct Colors(ColorMap);

impl Colors {
    /// One of matplotlib's or ColorBrewer's, such as "viridis" or "RdBu". "_r" at its end reverses it.
    pub fn named(name: impl Into<String>) -> Colors {
        Colors(ColorMap { name: name.into(), ..ColorMap::default() })
    }

    /// Blends between up to 256 evenly spaced straight-alpha RGBA colours.
    pub fn gradient(rgba: impl IntoIterator<Item = [u8; 4]>) -> Colors {
        Colors(ColorMap { colors: rgba.into_iter().map(u32::from_be_bytes).collect(), ..ColorMap::default() })
    }

    /// Gives each colour an equal share, with no blending: for categories.
    pub fn steps(rgba: impl IntoIterator<Item = [u8; 4]>) -> Colors {
        Colors(ColorMap { steps: true, ..Colors::gradient(rgba).0 })
    }
}

impl From<&str> for Colors {
    fn from(name: &str) -> Colors {
        Colors::named(name)
    }
}

/// How the rows of a batch throw particles. Where there is a least and a most, each particle draws its
/// own value between them.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Emitter(proto::Emitter);

impl Emitter {
    pub fn new() -> Emitter {
        Emitter::default()
    }

    /// Particles a tick, from a row's `start` until its `stop`.
    pub fn rate(self, rate: f64) -> Self {
        Emitter(proto::Emitter { rate, ..self.0 })
    }

    /// Particles at a row's `start`.
    pub fn burst(self, burst: u32) -> Self {
        Emitter(proto::Emitter { burst, ..self.0 })
    }

    /// In ticks. The default is 60.
    pub fn life(self, least: f64, most: f64) -> Self {
        Emitter(proto::Emitter { life: Some([least, most].into()), ..self.0 })
    }

    /// In units of the plane a tick.
    pub fn speed(self, least: f64, most: f64) -> Self {
        Emitter(proto::Emitter { speed: Some([least, most].into()), ..self.0 })
    }

    /// The width of the fan that they leave in, about the row's x axis. The default is a full turn.
    pub fn spread(self, radians: f64) -> Self {
        Emitter(proto::Emitter { spread: Some(radians), ..self.0 })
    }

    /// The box that they start in.
    pub fn area(self, width: f64, height: f64) -> Self {
        Emitter(proto::Emitter { area: Some([width, height].into()), ..self.0 })
    }

    /// What each tick adds to their velocity, on the plane.
    pub fn gravity(self, x: f64, y: f64) -> Self {
        Emitter(proto::Emitter { gravity: Some([x, y].into()), ..self.0 })
    }

    /// The part of its velocity that a particle loses in a tick.
    pub fn drag(self, drag: f64) -> Self {
        Emitter(proto::Emitter { drag, ..self.0 })
    }

    /// The scale of a frame, or with no sheet the diameter of a disc. The default is 1, or for a disc 4.
    pub fn size(self, least: f64, most: f64) -> Self {
        Emitter(proto::Emitter { size: Some([least, most].into()), ..self.0 })
    }

    /// What its size is multiplied by at the end of its life.
    pub fn growth(self, growth: f64) -> Self {
        Emitter(proto::Emitter { growth: Some(growth), ..self.0 })
    }

    /// In radians a tick.
    pub fn spin(self, least: f64, most: f64) -> Self {
        Emitter(proto::Emitter { spin: Some([least, most].into()), ..self.0 })
    }

    /// Plays this many frames over its life, from the row's `frame`.
    pub fn frames(self, frames: u32) -> Self {
        Emitter(proto::Emitter { frames, ..self.0 })
    }
}
