//! Layers that slide against the camera.

use multiplane_proto::command::Kind;
use multiplane_proto::{
    self as proto, Blend, ChangeParallax, FreeParallax, Listing, ParallaxImage, ParallaxInfo, Preset,
    SetParallax, set_parallax,
};

use crate::{Error, Lens, Pending, Scene, Sheet, Sprites, Tilemap, View};

/// What a parallax layer draws. A `&Sheet` stands for its first frame. A tilemap or a batch that is a
/// source is drawn only through its parallax layers.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    /// A frame, or the part `[x, y, width, height]` of it.
    Image {
        sheet: &'a Sheet,
        frame: u32,
        rect: Option<[u32; 4]>,
    },
    Tilemap(&'a Tilemap),
    Sprites(&'a Sprites),
}

impl<'a> From<&'a Sheet> for Source<'a> {
    fn from(sheet: &'a Sheet) -> Self {
        Source::Image { sheet, frame: 0, rect: None }
    }
}

impl<'a> From<&'a Tilemap> for Source<'a> {
    fn from(tilemap: &'a Tilemap) -> Self {
        Source::Tilemap(tilemap)
    }
}

impl<'a> From<&'a Sprites> for Source<'a> {
    fn from(sprites: &'a Sprites) -> Self {
        Source::Sprites(sprites)
    }
}

/// With the camera's centre at `p`, the content is moved by `factor * (p - center) + offset`. In an
/// isometric scene all of these are on the plane.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct ParallaxOptions(SetParallax);

impl ParallaxOptions {
    pub fn new() -> ParallaxOptions {
        ParallaxOptions::default()
    }

    /// Gives the defaults of the layer and the factor.
    pub fn preset(mut self, preset: Preset) -> Self {
        self.0.set_preset(preset);
        self
    }

    /// The default is that of a tilemap or batch, and for an image 0.
    pub fn layer(mut self, layer: i32) -> Self {
        self.0.layer = Some(layer);
        self
    }

    /// 0 is fixed in the world, and 1 is fixed on screen.
    pub fn factor(mut self, x: f64, y: f64) -> Self {
        self.0.factor = Some([x, y].into());
        self
    }

    pub fn center(mut self, x: f64, y: f64) -> Self {
        self.0.center = Some([x, y].into());
        self
    }

    pub fn offset(mut self, x: f64, y: f64) -> Self {
        self.0.offset = Some([x, y].into());
        self
    }

    /// What an image covers, or the distance between the repeats of a tilemap.
    pub fn size(mut self, width: f64, height: f64) -> Self {
        self.0.size = Some([width, height].into());
        self
    }

    /// Repeats an image or a tilemap without end.
    pub fn repeat(mut self, x: bool, y: bool) -> Self {
        (self.0.repeat_x, self.0.repeat_y) = (x, y);
        self
    }

    /// What each tick adds to the scroll, as a fraction of the size.
    pub fn scroll(mut self, u: f64, v: f64) -> Self {
        self.0.scroll = Some([u, v].into());
        self
    }

    pub fn blend(mut self, blend: Blend) -> Self {
        self.0.set_blend(blend);
        self
    }

    /// Straight-alpha RGBA, which multiplies all that it draws.
    pub fn tint(mut self, rgba: [u8; 4]) -> Self {
        self.0.tint = Some(u32::from_be_bytes(rgba));
        self
    }

    pub fn enabled(mut self, enabled: bool) -> Self {
        self.0.enabled = Some(enabled);
        self
    }

    /// Puts its numbers on the scene's plane, even where y is up.
    pub fn plane(mut self, plane: bool) -> Self {
        self.0.plane = plane;
        self
    }

    /// Hangs an image from a node.
    pub fn parent(mut self, node: u32) -> Self {
        self.0.parent = node;
        self
    }
}

/// Changes to it are queued for the scene's next frame. Reading it back sends the queued changes first.
#[derive(Clone)]
pub struct Parallax {
    pub(crate) scene: Scene,
    pub(crate) id: u32,
}

impl Parallax {
    pub fn id(&self) -> u32 {
        self.id
    }

    /// Replaces the layer whole, which resets its scroll. If that is rejected, nothing changes.
    pub fn replace<'a>(&self, source: impl Into<Source<'a>>, options: ParallaxOptions) -> Pending<()> {
        self.source(source.into()).map_or_else(Pending::failed, |source| {
            let set = SetParallax { id: self.id, source: Some(source), ..options.0 };
            self.scene.supersede(self.id, Kind::SetParallax(set.into()))
        })
    }

    /// Sets the scroll, which goes on from there. Any finite number is wrapped into [0, 1).
    pub fn set_uv(&self, u: f64, v: f64) {
        self.change(ChangeParallax { uv: Some([u, v].into()), ..ChangeParallax::default() });
    }

    pub fn set_offset(&self, x: f64, y: f64) {
        self.change(ChangeParallax { offset: Some([x, y].into()), ..ChangeParallax::default() });
    }

    pub fn set_tint(&self, rgba: [u8; 4]) {
        self.change(ChangeParallax { tint: Some(u32::from_be_bytes(rgba)), ..ChangeParallax::default() });
    }

    pub fn enable(&self, enabled: bool) {
        self.change(ChangeParallax { enabled: Some(enabled), ..ChangeParallax::default() });
    }

    /// The scroll at the present tick, in world 0.
    pub fn uv(&self) -> Pending<[f64; 2]> {
        self.info().map(|info| info.uv.unwrap_or_default().into())
    }

    /// The layer's world offset under the view's first camera.
    pub fn offset(&self, view: &View) -> Pending<[f64; 2]> {
        self.offsets(view).map(|offsets| offsets.first().copied().unwrap_or_default())
    }

    /// The layer's world offset under each of the view's cameras.
    pub fn offsets(&self, view: &View) -> Pending<Vec<[f64; 2]>> {
        let id = self.id;
        self.scene.locate(view, true).and_then(move |(lenses, listing)| {
            let layer = find(&listing, id)?.parallax.unwrap_or_default();
            let on_plane = layer.plane || listing.scene.is_some_and(|scene| scene.isometric.is_some());
            let center = |lens: &Lens| match on_plane {
                true => lens.to_plane(lens.camera.center, 0.0),
                false => lens.camera.center,
            };
            Ok(lenses.iter().map(|lens| layer.world_offset(center(lens))).collect())
        })
    }

    /// The layer's world offset under a camera at `camera`, which is in the units of its `center`.
    pub fn offset_at(&self, camera: [f64; 2]) -> Pending<[f64; 2]> {
        self.info().map(move |info| info.parallax.unwrap_or_default().world_offset(camera))
    }

    pub fn free(&self) -> Pending<()> {
        self.scene.supersede(self.id, Kind::FreeParallax(FreeParallax { id: self.id }))
    }

    fn info(&self) -> Pending<ParallaxInfo> {
        let id = self.id;
        self.scene.list().and_then(move |listing| find(&listing, id))
    }

    fn change(&self, change: ChangeParallax) {
        self.scene.queue(self.id, Kind::ChangeParallax(ChangeParallax { id: self.id, ..change }));
    }

    fn source(&self, source: Source) -> Result<set_parallax::Source, Error> {
        let (scene, source) = match source {
            Source::Image { sheet, frame, rect } => {
                let (sheet, rect) = (sheet.use_in(&self.scene)?, rect.map(|rect| rect.map(f64::from).into()));
                (&self.scene, set_parallax::Source::Image(ParallaxImage { sheet, frame, rect }))
            }
            Source::Tilemap(tilemap) => (&tilemap.scene, set_parallax::Source::Tilemap(tilemap.id)),
            Source::Sprites(sprites) => (&sprites.scene, set_parallax::Source::Batch(sprites.id)),
        };
        self.scene.check_same(scene, "the source belongs to another scene").map(|()| source)
    }
}

fn find(listing: &Listing, id: u32) -> Result<ParallaxInfo, Error> {
    let found = listing.parallaxes.iter().find(|info| info.parallax.is_some_and(|layer| layer.id == id));
    found.copied().ok_or_else(|| Error::Rejected(proto::Error::unknown("id", "parallax layer", id)))
}
