//! Maps made with Tiled.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use multiplane_proto::command::Kind;
use multiplane_proto::limits::MAP_IDS;
use multiplane_proto::{
    self as proto, BatchKind, Command, Document, ErrorCode, Filter, FreeBatch, FreeParallax, FreeSheet,
    FreeTilemap, LoadMap, MapInfo, MapObject,
};

use crate::map_sheets::release;
use crate::{Batch, Error, Parallax, Pending, Region, Scene, Sheet, Sprites, Tilemap, read_document};

/// A map's files, and where to put it. A unit of the scene's plane is a pixel of the map.
#[derive(Clone, Debug)]
#[must_use]
pub struct MapOptions(LoadMap);

impl MapOptions {
    /// Reads a map, as XML or JSON, with all that it names.
    pub fn file(path: impl AsRef<Path>) -> Result<MapOptions, Error> {
        read_document(path).map(MapOptions::document)
    }

    /// A map whose files are already in memory.
    pub fn document(document: Document) -> MapOptions {
        MapOptions(LoadMap { document: Some(document), ..LoadMap::default() })
    }

    /// The layer that all of it goes in, in the map's own order. The default is -1.
    pub fn layer(mut self, layer: i32) -> Self {
        self.0.layer = Some(layer);
        self
    }

    /// The default is nearest.
    pub fn filter(mut self, filter: Filter) -> Self {
        self.0.set_filter(filter);
        self
    }

    /// Where on the plane cell (0, 0) starts.
    pub fn offset(mut self, x: f64, y: f64) -> Self {
        self.0.offset = Some([x, y].into());
        self
    }

    /// With `false`, every layer is fixed in the world.
    pub fn parallax(mut self, parallax: bool) -> Self {
        self.0.no_parallax = !parallax;
        self
    }

    /// With `false`, objects and properties are not sent back. The picture is the same.
    pub fn data(mut self, data: bool) -> Self {
        self.0.no_data = !data;
        self
    }
}

/// A map in a scene. `&map` is also its [`Region`], as in `view.fit(&map)`.
#[derive(Clone)]
pub struct Map {
    scene: Scene,
    info: Arc<MapInfo>,
    sheets: HashMap<u32, Sheet>,
}

/// One of a map's layers, with what draws it. The handles are ordinary ones.
#[derive(Clone)]
pub struct MapLayer<'a> {
    pub info: &'a proto::MapLayer,
    pub sheet: Option<Sheet>,
    pub tilemap: Option<Tilemap>,
    /// An object layer's tile objects. Each row's id is its object's.
    pub sprites: Option<Sprites>,
    /// Its text objects: at most one batch under the tile objects, and then one over them.
    pub texts: Vec<Batch>,
    pub parallax: Option<Parallax>,
}

impl Map {
    pub(crate) fn load(scene: Scene, options: MapOptions) -> Pending<Map> {
        let first_id = scene.connection.new_ids(MAP_IDS);
        let command = Kind::LoadMap(LoadMap { first_id, ..options.0 });
        let sent = scene.connection.alone(scene.id, [command]);
        Pending::new(async move {
            let info = sent.await.map(|mut answer| answer.maps.pop().unwrap_or_default());
            let last = info.as_ref().ok().and_then(|info| made(info).max());
            scene.connection.return_ids(last.map_or(first_id, |last| last + 1)..first_id + MAP_IDS);
            let info = Arc::new(info?);
            let sheets: HashMap<_, _> =
                info.sheets.iter().map(|&id| (id, Sheet::made_in(&scene, id))).collect();
            let kept = scene.map_sheets()?.as_mut().map(|all| all.extend(sheets.clone())).is_some();
            if !kept {
                release(&sheets).await?;
            }
            Ok(Map { scene, info, sheets })
        })
    }

    /// Its size, properties, tilesets and objects.
    pub fn info(&self) -> &MapInfo {
        &self.info
    }

    /// The part of the plane that Tiled exports as an image.
    pub fn bounds(&self) -> Region {
        let proto::Rect { x, y, width, height } = self.info.bounds.unwrap_or_default();
        Region { rect: [x, y, width, height], plane: true }
    }

    /// The sheet that all of its tilesets share, if it has any.
    pub fn sheet(&self) -> Option<Sheet> {
        self.sheets.get(&self.info.tilesets.first()?.sheet).cloned()
    }

    /// From the bottom up.
    pub fn layers(&self) -> impl ExactSizeIterator<Item = MapLayer<'_>> {
        let scene = || self.scene.clone();
        self.info.layers.iter().map(move |info| MapLayer {
            info,
            sheet: info.sheet.and_then(|id| self.sheets.get(&id).cloned()),
            tilemap: info.tilemap.map(|id| Tilemap { scene: scene(), id }),
            sprites: info.batch.map(|id| Sprites::new(scene(), id, BatchKind::Sprites, true)),
            texts: info.texts.iter().map(|&id| Batch::new(scene(), id, BatchKind::Texts, true)).collect(),
            parallax: info.parallax.map(|id| Parallax { scene: scene(), id }),
        })
    }

    /// The first layer with this path, such as "town/roofs", or else with this name.
    pub fn layer(&self, name: &str) -> Option<MapLayer<'_>> {
        let by_path = self.layers().find(|layer| layer.info.path == name);
        by_path.or_else(|| self.layers().find(|layer| layer.info.name == name))
    }

    /// The first object with this name.
    pub fn object(&self, name: &str) -> Option<&MapObject> {
        self.info.objects.iter().find(|object| object.name == name)
    }

    pub fn objects_of_class<'a>(&'a self, class: &'a str) -> impl Iterator<Item = &'a MapObject> {
        self.info.objects.iter().filter(move |object| object.class_name == class)
    }

    /// Frees all that is left of it, or nothing if something else uses one of its sheets or layers.
    /// Once its scene is freed, this only frees the sheets that other scenes have since stopped using.
    pub fn free(&self) -> Pending<()> {
        if self.scene.map_sheets().is_ok_and(|sheets| sheets.is_none()) {
            return release(&self.sheets);
        }
        let info = &self.info;
        let parallaxes = info.parallaxes.iter().map(|&id| Kind::FreeParallax(FreeParallax { id }));
        let batches = info.batches.iter().map(|&id| Kind::FreeBatch(FreeBatch { id }));
        let tilemaps = info.tilemaps.iter().map(|&id| Kind::FreeTilemap(FreeTilemap { id }));
        let sheets = info.sheets.iter().map(|&id| Kind::FreeSheet(FreeSheet { id }));
        let mut commands: Vec<_> =
            parallaxes.chain(batches).chain(tilemaps).chain(sheets).map(Command::from).collect();
        let (Some(first), Some(last)) = (made(info).min(), made(info).max()) else {
            return Pending::new(async { Ok(()) });
        };
        let (scene, info) = (self.scene.clone(), Arc::clone(info));
        let mut sent = scene.connection.supersede(scene.id, first..=last, commands.clone());
        Pending::new(async move {
            loop {
                // A part may have been freed through its own handle.
                let result = sent.await;
                let Some(gone) = unknown_command(&result).filter(|&at| at < commands.len()) else {
                    if let (Ok(()), Some(kept)) = (&result, scene.map_sheets()?.as_mut()) {
                        info.sheets.iter().for_each(|id| _ = kept.remove(id));
                    }
                    return result;
                };
                commands.remove(gone);
                sent = scene.connection.supersede(scene.id, first..=last, commands.clone());
            }
        })
    }
}

impl From<&Map> for Region {
    fn from(map: &Map) -> Region {
        map.bounds()
    }
}

fn made(info: &MapInfo) -> impl Iterator<Item = u32> {
    [&info.sheets, &info.tilemaps, &info.batches, &info.parallaxes].into_iter().flatten().copied()
}

/// The place of the command that was rejected for naming nothing, if one was.
fn unknown_command(result: &Result<(), Error>) -> Option<usize> {
    let Err(Error::Rejected(error)) = result else { return None };
    let (place, _) = error.field.strip_prefix("commands[")?.split_once(']')?;
    place.parse().ok().filter(|_| error.code() == ErrorCode::UnknownId)
}
