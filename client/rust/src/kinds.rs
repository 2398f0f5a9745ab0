//! Making batches.

use multiplane_proto::set_batch::Dressing;
use multiplane_proto::{BatchKind, Blend, SetBatch, Sort};

use crate::{Batch, Emitter, Error, Material, Mesh, Pending, Scene, Sheet, Sprites, Style};

/// What is not set stays as it is. A new batch has the normal blend, and its rows are on their parents'
/// layers, or else on layer 0.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct BatchOptions(pub(crate) SetBatch);

impl BatchOptions {
    pub fn new() -> BatchOptions {
        BatchOptions::default()
    }

    /// From -512 to 511. Higher layers are on top.
    pub fn layer(mut self, layer: i32) -> Self {
        self.0.layer = Some(layer);
        self
    }

    /// Names a group from [`Scene::group`] in place of a layer. With 0 the batch names neither.
    pub fn group(mut self, group: u32) -> Self {
        self.0.group = Some(group);
        self
    }

    /// Sets the order of the batch's whole layer. Two batches of a layer may not disagree.
    pub fn sort(mut self, sort: Sort) -> Self {
        self.0.set_sort(sort);
        self
    }

    pub fn blend(mut self, blend: Blend) -> Self {
        self.0.set_blend(blend);
        self
    }

    /// Added to every row's position. Keep it near the sprites when they are far from (0, 0).
    pub fn origin(mut self, x: f64, y: f64) -> Self {
        self.0.origin = Some([x, y].into());
        self
    }

    /// As [`BatchOptions::origin`], for [`Rows::position`](crate::Rows::position).
    pub fn origin_3d(mut self, origin: [f64; 3]) -> Self {
        self.0.origin_3d = Some(origin.into());
        self
    }

    /// Whether meshes cast shadows, or suns make them. At first they do.
    pub fn shadows(mut self, shadows: bool) -> Self {
        self.0.shadows = Some(shadows);
        self
    }

    pub fn visible(mut self, visible: bool) -> Self {
        self.0.visible = Some(visible);
        self
    }

    /// Puts its origin and positions on the scene's plane, whatever the scene's axes. z lifts by one unit.
    pub fn plane(mut self, plane: bool) -> Self {
        self.0.plane = Some(plane);
        self
    }

    /// Moves its picture on the plane, and not its place in the order.
    pub fn shift(mut self, x: f64, y: f64) -> Self {
        self.0.shift = Some([x, y].into());
        self
    }

    /// Puts its rows in every world, whatever their `world`. [`Scene::reset`] does not remove them.
    pub fn all_worlds(mut self, all_worlds: bool) -> Self {
        self.0.all_worlds = Some(all_worlds);
        self
    }

    pub(crate) fn mesh(mut self, mesh: &Mesh, scene: &Scene) -> Result<Self, Error> {
        self.0.mesh = Some(mesh.use_in(scene)?);
        Ok(self)
    }

    pub(crate) fn material(mut self, material: Option<&Material>, scene: &Scene) -> Result<Self, Error> {
        let material = material.map(|material| material.use_in(scene)).transpose()?;
        self.0.dressing = Some(material.map_or(Dressing::OwnMaterials(true), Dressing::Material));
        Ok(self)
    }
}

macro_rules! kinds {
    ($($(#[$doc:meta])* $name:ident: $kind:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name(&self, options: BatchOptions) -> Pending<Batch> {
            self.batch(BatchKind::$kind, None, options, Style::new())
        }
    )*};
}

/// Each of these makes an empty batch. [`BatchKind`] lists the columns of each kind.
impl Scene {
    pub fn sprites(&self, sheet: &Sheet, options: BatchOptions) -> Pending<Sprites> {
        self.batch(BatchKind::Sprites, Some(sheet), options, Style::new())
    }

    kinds! {
        /// Nodes draw nothing. They move, turn, scale, tint and hide the rows that name them as
        /// [`Rows::parent`], and when one is removed, so are those.
        nodes: Nodes;
        circles: Circles;
        rectangles: Rectangles;
        /// Each goes from `xy` to [`Rows::to`].
        lines: Lines;
        arrows: Arrows;
        polylines: Polylines;
        /// They may be concave, cross themselves or have holes.
        polygons: Polygons;
        /// Each fills from the left, as far as [`Rows::value`].
        bars: Bars;
        texts: Texts;
        /// Each row is a grid of [`Rows::values`].
        heatmaps: Heatmaps;
        /// They belong in a layer with [`Effect::ambient`](crate::Effect::ambient).
        lights: Lights;
        /// Point and spot lights, for meshes.
        lamps: Lamps;
        /// Lights from far away, for meshes. A world's first has a shadow.
        suns: Suns;
    }

    /// Each row shows the mesh, in its own materials unless one is given.
    pub fn meshes(&self, mesh: &Mesh, material: Option<&Material>, options: BatchOptions) -> Pending<Batch> {
        let options = options.mesh(mesh, self).and_then(|options| options.material(material, self));
        options.map_or_else(Pending::failed, |options| {
            self.batch(BatchKind::Meshes, None, options, Style::new())
        })
    }

    /// Each row throws particles, which with no sheet are discs.
    pub fn emitters(&self, sheet: Option<&Sheet>, emitter: Emitter, options: BatchOptions) -> Pending<Batch> {
        self.batch(BatchKind::Emitters, sheet, options, Style::new().emitter(emitter))
    }

    /// A batch of any kind, made together with its style or not at all.
    pub fn batch(
        &self,
        kind: BatchKind,
        sheet: Option<&Sheet>,
        options: BatchOptions,
        style: Style,
    ) -> Pending<Batch> {
        let batch = Batch::new(self.clone(), self.connection.new_id(), kind, false);
        let options = BatchOptions(SetBatch { kind: kind.into(), ..options.0 });
        let style = style.into_command(&batch);
        style.map_or_else(Pending::failed, |style| self.make(batch.command(options, sheet), style, batch))
    }
}
