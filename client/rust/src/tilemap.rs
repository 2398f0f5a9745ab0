//! Grids of tiles.

use multiplane_proto::command::Kind;
use multiplane_proto::{Blend, FreeTilemap, Layout, Orientation, PatchTiles, SetTilemap, SetTiles};

use crate::rows::bytes_of;
use crate::{Error, Pending, Scene, Sheet, Tiles, Values};

/// What is not set stays as it is, except that the layout is replaced whole: by any of `orientation`,
/// `cell`, `stagger`, `hex_side`, `skew` and `order`. A new tilemap is on layer 0, and is orthogonal,
/// or in an isometric scene isometric.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct TilemapOptions(SetTilemap);

/// Which rows or columns of a staggered or hexagonal layout are moved by half a cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stagger {
    #[default]
    OddRows,
    EvenRows,
    OddColumns,
    EvenColumns,
}

/// The order in which the cells of an orthogonal layout draw: along a row, and from row to row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    #[default]
    RightDown,
    RightUp,
    LeftDown,
    LeftUp,
}

impl TilemapOptions {
    pub fn new() -> TilemapOptions {
        TilemapOptions::default()
    }

    /// From -512 to 511. Higher layers are on top.
    pub fn layer(mut self, layer: i32) -> Self {
        self.0.layer = Some(layer);
        self
    }

    pub fn orientation(mut self, orientation: Orientation) -> Self {
        self.layout().set_orientation(orientation);
        self
    }

    /// The size of the box round a cell. The default is that of the sheet's first frame, or of an
    /// isometric scene's tile.
    pub fn cell(mut self, width: f64, height: f64) -> Self {
        self.layout().cell = Some([width, height].into());
        self
    }

    pub fn stagger(mut self, stagger: Stagger) -> Self {
        self.layout().stagger_columns = matches!(stagger, Stagger::OddColumns | Stagger::EvenColumns);
        self.layout().stagger_even = matches!(stagger, Stagger::EvenRows | Stagger::EvenColumns);
        self
    }

    /// The length of the two sides of a hexagon that lie along the stagger axis.
    pub fn hex_side(mut self, side: f64) -> Self {
        self.layout().hex_side = Some(side);
        self
    }

    /// How far each row of an orthogonal layout is moved right of the last, and each column down.
    pub fn skew(mut self, x: f64, y: f64) -> Self {
        self.layout().skew = Some([x, y].into());
        self
    }

    pub fn order(mut self, order: Order) -> Self {
        self.layout().leftwards = matches!(order, Order::LeftDown | Order::LeftUp);
        self.layout().upwards = matches!(order, Order::RightUp | Order::LeftUp);
        self
    }

    /// The world point where cell (0, 0) starts.
    pub fn origin(mut self, x: f64, y: f64) -> Self {
        self.0.origin = Some([x, y].into());
        self
    }

    /// Units of the plane to a texel.
    pub fn scale(mut self, scale: f64) -> Self {
        self.0.scale = Some(scale);
        self
    }

    pub fn blend(mut self, blend: Blend) -> Self {
        self.0.set_blend(blend);
        self
    }

    /// Straight-alpha RGBA, which multiplies every tile.
    pub fn tint(mut self, rgba: [u8; 4]) -> Self {
        self.0.tint = Some(u32::from_be_bytes(rgba));
        self
    }

    pub fn visible(mut self, visible: bool) -> Self {
        self.0.visible = Some(visible);
        self
    }

    /// Gives each world cells of its own. It cannot change.
    pub fn per_world(mut self, per_world: bool) -> Self {
        self.0.per_world = Some(per_world);
        self
    }

    /// Puts its origin on the scene's plane and its rows downwards, whatever the scene's axes.
    pub fn plane(mut self, plane: bool) -> Self {
        self.0.plane = Some(plane);
        self
    }

    /// Moves its picture on the plane, and not its place in the order: for an upper storey.
    pub fn shift(mut self, x: f64, y: f64) -> Self {
        self.0.shift = Some([x, y].into());
        self
    }

    /// What its tiles are in an id image.
    pub fn tile_id(mut self, id: u32) -> Self {
        self.0.tile_id = Some(id);
        self
    }

    /// Hangs it from a node, or with 0 from none. Unless it has been given a layer, it takes the node's.
    pub fn parent(mut self, node: u32) -> Self {
        self.0.parent = Some(node);
        self
    }

    fn layout(&mut self) -> &mut Layout {
        self.0.layout.get_or_insert_default()
    }
}

/// A grid with no edges. Changes to it are queued for the scene's next frame.
#[derive(Clone)]
pub struct Tilemap {
    pub(crate) scene: Scene,
    pub(crate) id: u32,
}

impl Tilemap {
    pub fn id(&self) -> u32 {
        self.id
    }

    /// Changes the rectangle of `size` cells that starts at cell `at`. The columns go row by row.
    pub fn set(&self, at: [i32; 2], size: [u32; 2], tiles: Tiles) {
        self.queue(self.fill(at, size, tiles, false));
    }

    /// Changes the cells listed.
    pub fn patch(&self, cells: &[[i32; 2]], tiles: Tiles) {
        let world = tiles.worlds.map(|worlds| match worlds[..] {
            [world] => Values::All(world).into(),
            _ => Values::Each(&worlds).into(),
        });
        let patch =
            PatchTiles { tilemap: self.id, cells: bytes_of(cells), world, columns: Some(tiles.columns) };
        self.scene.queue(self.id, Kind::PatchTiles(patch.into()));
    }

    /// Empties every cell.
    pub fn clear(&self) {
        self.queue(self.fill([0; 2], [0; 2], Tiles::new(), true));
    }

    /// Empties every cell of some worlds, in a tilemap with cells for each.
    pub fn clear_worlds(&self, worlds: &[u32]) {
        self.queue(self.fill([0; 2], [0; 2], Tiles::new().worlds(worlds.iter().copied()), true));
    }

    pub fn configure(&self, options: TilemapOptions) {
        self.scene.queue(self.id, Kind::SetTilemap(SetTilemap { id: self.id, ..options.0 }.into()));
    }

    /// Draws the tiles from another sheet.
    pub fn set_sheet(&self, sheet: &Sheet) -> Result<(), Error> {
        self.command(TilemapOptions::new(), sheet).map(|command| self.scene.queue(self.id, command))
    }

    /// Fails while it is the source of a parallax layer.
    pub fn free(&self) -> Pending<()> {
        self.scene.supersede(self.id, Kind::FreeTilemap(FreeTilemap { id: self.id }))
    }

    pub(crate) fn command(&self, options: TilemapOptions, sheet: &Sheet) -> Result<Kind, Error> {
        let sheet = Some(sheet.use_in(&self.scene)?);
        Ok(Kind::SetTilemap(SetTilemap { id: self.id, sheet, ..options.0 }.into()))
    }

    /// `None` for an empty list of worlds, which to the daemon would mean all of them.
    pub(crate) fn fill(
        &self,
        [x, y]: [i32; 2],
        [width, height]: [u32; 2],
        tiles: Tiles,
        clear: bool,
    ) -> Option<Kind> {
        let worlds =
            tiles.worlds.map_or(Some(Vec::new()), |worlds| (!worlds.is_empty()).then_some(worlds))?;
        let set =
            SetTiles { tilemap: self.id, x, y, width, height, worlds, clear, columns: Some(tiles.columns) };
        Some(Kind::SetTiles(set.into()))
    }

    fn queue(&self, change: Option<Kind>) {
        if let Some(change) = change {
            self.scene.queue(self.id, change);
        }
    }
}
