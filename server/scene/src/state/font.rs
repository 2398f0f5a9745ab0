//! A font, and all that reads its file. No check at upload can find every fault in one, so the libraries
//! that read it are never trusted not to panic.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use bytes::Bytes;
use cosmic_text::fontdb::{Database, FaceInfo, ID, Language, Source};
use cosmic_text::{Attrs, AttrsList, Family, FontSystem, ShapeLine, ShapeWord, Shaping};
use glam::DVec2;
use skrifa::charmap::Charmap;
use skrifa::instance::{LocationRef, Size};
use skrifa::outline::{DrawSettings, OutlinePen};
use skrifa::{FontRef, MetadataProvider};
use unicode_bidi::Level;

use super::table::Table;

pub(crate) type Fonts = Table<u32, Arc<Font>>;

/// Threads that can shape with one font at once.
const SHAPERS: usize = 32;
/// What cosmic-text is told that every font is called. It is only ever given one.
const FAMILY: &str = "font";
static ATTRIBUTES: LazyLock<AttrsList> =
    LazyLock::new(|| AttrsList::new(&Attrs::new().family(Family::Name(FAMILY))));

/// It never changes: replacing a font makes a new one.
pub(crate) struct Font {
    file: Bytes,
    /// No other font of this process has had it, so caches can name a font without keeping it alive.
    pub serial: u64,
    /// In ems: from the top of a line to its baseline, and to the top of the next.
    pub ascent: f32,
    pub line_height: f32,
    units_per_em: f64,
    shapers: [Mutex<Option<Box<FontSystem>>>; SHAPERS],
}

/// A cubic Bézier curve.
pub(crate) type Curve = [DVec2; 4];

/// `None` if it panics.
pub(crate) fn guarded<T>(read: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(read)).ok()
}

impl Font {
    pub fn new(file: Bytes) -> Font {
        static MADE: AtomicU64 = AtomicU64::new(0);
        let metrics =
            FontRef::from_index(&file, 0).map(|face| face.metrics(Size::unscaled(), LocationRef::default()));
        let metrics = metrics.unwrap_or_default();
        let em = f32::from(metrics.units_per_em.max(1));
        Font {
            file,
            serial: MADE.fetch_add(1, Ordering::Relaxed),
            ascent: metrics.ascent / em,
            line_height: (metrics.ascent + metrics.descent.abs() + metrics.leading.max(0.0)) / em,
            units_per_em: em.into(),
            shapers: Default::default(),
        }
    }

    /// DejaVu Sans. Its glyph 0 is a box.
    pub fn built_in() -> &'static Font {
        static FONT: LazyLock<Font> =
            LazyLock::new(|| Font::new(Bytes::from_static(dejavu::sans::regular())));
        &FONT
    }

    pub fn bytes(&self) -> u64 {
        self.file.len() as u64
    }

    pub fn charmap(&self) -> Option<Charmap<'_>> {
        guarded(|| FontRef::from_index(&self.file, 0).ok().map(|face| face.charmap()))?
    }

    /// Shapes text that has one direction and no place to wrap. Returns false if the font is too damaged to.
    pub fn shape(&self, text: &str, rtl: bool, word: &mut ShapeWord) -> bool {
        let slot = &self.shapers[rayon::current_thread_index().unwrap_or(0) % SHAPERS];
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        let level = if rtl { Level::rtl() } else { Level::ltr() };
        let shaped = guarded(|| {
            // A shaper that panics is dropped, so that it can't affect a later word.
            let mut shaper = slot.take().unwrap_or_else(|| self.shaper());
            word.build(&mut shaper, text, &ATTRIBUTES, 0..text.len(), level, false, Shaping::Advanced);
            *slot = Some(shaper);
        });
        shaped.is_some()
    }

    /// It has no guard, so it is for the built-in font.
    pub fn line(&self, text: &str) -> ShapeLine {
        ShapeLine::new(&mut self.shaper(), text, &ATTRIBUTES, Shaping::Advanced, 1)
    }

    fn shaper(&self) -> Box<FontSystem> {
        let mut fonts = Database::new();
        fonts.push_face_info(FaceInfo {
            id: ID::dummy(),
            source: Source::Binary(Arc::new(self.file.clone())),
            index: 0,
            families: vec![(FAMILY.to_owned(), Language::English_UnitedStates)],
            post_script_name: String::new(),
            style: Default::default(),
            weight: Default::default(),
            stretch: Default::default(),
            monospaced: false,
        });
        Box::new(FontSystem::new_with_locale_and_db(String::new(), fonts))
    }

    /// A glyph's closed contours, unhinted, in ems with y down. It is `None` if there is no such glyph, or it
    /// is damaged.
    pub fn contours(&self, glyph: u16) -> Option<Vec<Curve>> {
        guarded(|| {
            let face = FontRef::from_index(&self.file, 0).ok()?;
            // cosmic-text shapes a variable font at this weight.
            let location = face.axes().location([("wght", 400.0)]);
            let mut pen = Pen { scale: DVec2::new(1.0, -1.0) / self.units_per_em, ..Pen::default() };
            let settings = DrawSettings::unhinted(Size::unscaled(), &location);
            face.outline_glyphs().get(glyph.into())?.draw(settings, &mut pen).ok()?;
            pen.close();
            Some(pen.curves)
        })?
    }
}

#[derive(Default)]
struct Pen {
    scale: DVec2,
    start: DVec2,
    at: DVec2,
    curves: Vec<Curve>,
}

impl Pen {
    fn point(&self, x: f32, y: f32) -> DVec2 {
        DVec2::new(x.into(), y.into()) * self.scale
    }

    fn add(&mut self, first: DVec2, second: DVec2, to: DVec2) {
        self.curves.push([self.at, first, second, to]);
        self.at = to;
    }
}

impl OutlinePen for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.close();
        [self.start, self.at] = [self.point(x, y); 2];
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.add(self.at, self.point(x, y), self.point(x, y));
    }

    fn quad_to(&mut self, control_x: f32, control_y: f32, x: f32, y: f32) {
        let (control, to) = (2.0 * self.point(control_x, control_y), self.point(x, y));
        self.add((self.at + control) / 3.0, (to + control) / 3.0, to);
    }

    fn curve_to(&mut self, x0: f32, y0: f32, x1: f32, y1: f32, x: f32, y: f32) {
        self.add(self.point(x0, y0), self.point(x1, y1), self.point(x, y));
    }

    fn close(&mut self) {
        if self.at != self.start {
            self.add(self.at, self.start, self.start);
        }
    }
}
