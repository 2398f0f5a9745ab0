//! Grids of tiles. `multiplane._tilemap` has made the shapes of the columns agree.

use multiplane_client::proto::columns::TileAttribute;
use multiplane_client::{self as sdk, TilemapOptions, Tiles, Values};
use pyo3::prelude::*;

use crate::argument::{Argument, flag, number, pair, point, whole, worlds};
use crate::error::exception;
use crate::keywords::Keywords;
use crate::narrow::Narrow;
use crate::numbers::Numbers;
use crate::session::{Session, call};
use crate::sheet::Sheet;
use crate::{Given, colors, names};

#[pyclass(frozen, module = "multiplane._native")]
pub struct Tilemap {
    pub session: Session,
    pub tilemap: sdk::Tilemap,
}

#[pymethods]
impl Tilemap {
    #[getter]
    fn id(&self) -> u32 {
        self.tilemap.id()
    }

    fn set(&self, cells: Keywords) -> PyResult<()> {
        self.session.check()?;
        let (at, size, tiles) = rectangle(&cells)?;
        self.tilemap.set(at, size, tiles);
        Ok(())
    }

    fn patch(&self, cells: &Bound<PyAny>, world: Given, columns: Keywords) -> PyResult<()> {
        self.session.check()?;
        let cells = Numbers::<i32>::read(Argument::new("cells", "an array of shape (N, 2)"), cells)?;
        let mut tiles = tiles(&columns)?;
        if let Some(world) = world {
            tiles = tiles.worlds(Argument::whole("world").list::<u32>(world)?.values().iter().copied());
        }
        self.tilemap.patch(cells.values().as_chunks().0, tiles);
        Ok(())
    }

    fn clear(&self, world: Given) -> PyResult<()> {
        self.session.check()?;
        match world {
            Some(world) => self.tilemap.clear_worlds(&worlds("world", world)?),
            None => self.tilemap.clear(),
        }
        Ok(())
    }

    fn configure(&self, sheet: Option<&Sheet>, settings: Keywords) -> PyResult<()> {
        self.session.check()?;
        let options = options(&settings)?;
        if let Some(sheet) = sheet {
            self.tilemap.set_sheet(&sheet.sheet).map_err(exception)?;
        }
        self.tilemap.configure(options);
        Ok(())
    }

    fn free(&self, py: Python) -> PyResult<()> {
        call(py, || self.tilemap.free())
    }
}

pub fn options(settings: &Keywords) -> PyResult<TilemapOptions> {
    let applied = settings
        .onto(TilemapOptions::new())
        .set("layer", whole, TilemapOptions::layer)?
        .choose(&names::ORIENTATION, TilemapOptions::orientation)?
        .set_xy("cell", pair, TilemapOptions::cell)?
        .choose(&names::STAGGER, TilemapOptions::stagger)?
        .set("hex_side", number, TilemapOptions::hex_side)?
        .set_xy("skew", point, TilemapOptions::skew)?
        .choose(&names::ORDER, TilemapOptions::order)?
        .set_xy("origin", point, TilemapOptions::origin)?
        .set("scale", number, TilemapOptions::scale)?
        .choose(&names::BLEND, TilemapOptions::blend)?
        .set("tint", colors::one, TilemapOptions::tint)?
        .set("visible", flag, TilemapOptions::visible)?
        .set("per_world", flag, TilemapOptions::per_world)?
        .set("plane", flag, TilemapOptions::plane)?
        .set_xy("shift", point, TilemapOptions::shift)?
        .set("parent", whole, TilemapOptions::parent)?
        .set("tile_id", whole, TilemapOptions::tile_id)?;
    Ok(applied.options)
}

/// The arguments of `Tilemap::set`.
pub fn rectangle(cells: &Keywords) -> PyResult<([i32; 2], [u32; 2], Tiles)> {
    let at = cells.need("at", |name, at| Argument::new(name, "a cell (x, y)").exactly(at))?;
    let size = cells.need("size", |name, size| Argument::new(name, "(width, height)").exactly(size))?;
    Ok((at, size, cells.onto(tiles(cells)?).set("world", worlds, Tiles::worlds)?.options))
}

fn tiles(columns: &Keywords) -> PyResult<Tiles> {
    let argument = |name| Argument::new(name, "numbers").or_booleans();
    let mut tiles = Tiles::new();
    if let Some(tile) = columns.given("tiles")? {
        // Half as much to hold and to send.
        tiles = match Numbers::<i16>::read(argument("tiles"), &tile) {
            Ok(narrow) => with(tiles, TileAttribute::Tile, narrow),
            Err(_) => with(tiles, TileAttribute::Tile, Numbers::<i32>::read(argument("tiles"), &tile)?),
        };
    }
    if let Some(flip) = columns.given("flip")? {
        tiles = with(tiles, TileAttribute::Flip, Numbers::<u8>::read(argument("flip").at_most(15), &flip)?);
    }
    if let Some(z) = columns.given("z")? {
        tiles = with(tiles, TileAttribute::Z, Numbers::<f32>::read(argument("z"), &z)?);
    }
    if let Some(tint) = columns.given("tint")? {
        let tint = colors::read(Argument::new("tint", "RGBA or RGB colours"), &tint)?;
        let rgba = colors::rgba(tint.values(), tint.shape.last().copied().unwrap_or(1));
        tiles = match (&tint.shape[..], &rgba[..]) {
            ([_], &[color]) => tiles.tint(color),
            (_, colors) => tiles.tint(colors),
        };
    }
    Ok(tiles)
}

fn with<T: Narrow>(tiles: Tiles, attribute: TileAttribute, numbers: Numbers<T>) -> Tiles {
    match numbers.shape[..] {
        [] => tiles.column(attribute, Values::All(numbers.values()[0])),
        _ => tiles.packed(attribute, numbers.into_bytes(), size_of::<T>() as u32),
    }
}
