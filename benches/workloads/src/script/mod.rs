//! The scenes as the protocol's commands, for a daemon or for a bare stage.

mod city;

use bytemuck::NoUninit;
use multiplane_proto::command::Kind as Command;
use multiplane_proto::*;

use crate::city::{City, SAMPLES};
use crate::crowd::Crowd;
use crate::iso::{self, Iso};
use crate::worlds::{self, Worlds};
use crate::{CELL, Kind, Picture, SHEET_SIDE, Scene, VIEW, Workload};

pub enum Script {
    Scatter(Workload),
    Iso(Iso),
    Worlds(Worlds),
    Crowd(Crowd),
    City(Box<City>),
}

impl Script {
    /// In `city`, only the eye moves.
    pub fn new(scene: Scene, sprites: usize) -> Script {
        match scene {
            Scene::Scatter(kind) => Script::Scatter(Workload::new(kind, sprites)),
            Scene::Iso | Scene::IsoWhole => Script::Iso(Iso::new(sprites, scene == Scene::IsoWhole)),
            Scene::Worlds => Script::Worlds(Worlds::new(worlds::WORLDS, sprites)),
            Scene::Crowd => Script::Crowd(Crowd::new(sprites)),
            Scene::City => Script::city(sprites, 0.0),
        }
    }

    /// `moving` is a percentage.
    pub fn city(instances: usize, moving: f64) -> Script {
        Script::City(City::new(instances, moving).into())
    }

    /// What the scene must be before it holds anything.
    pub fn scene(&self) -> Command {
        let mut scene = SetScene::default();
        match self {
            Script::Scatter(_) | Script::Crowd(_) | Script::City(_) => {}
            Script::Iso(_) => {
                let [tile_width, tile_height] = iso::TILE.map(|side| Some(side.into()));
                scene.isometric = Some(Isometric { tile_width, tile_height, z_height: None });
            }
            Script::Worlds(worlds) => scene.worlds = Some(worlds.center.len() as u32),
        }
        Command::SetScene(scene)
    }

    /// Makes all that the scene holds, with ids from 0, and makes or changes `view`.
    pub fn set_up(&self, view: u32) -> Vec<Command> {
        let (mut commands, [width, height], format) = match self {
            Script::Scatter(workload) => (set_up_scatter(workload), VIEW, Format::Rgba),
            Script::Iso(iso) => (set_up_iso(iso), VIEW, Format::Rgba),
            Script::Worlds(worlds) => (set_up_worlds(worlds), [worlds::VIEW_SIDE; 2], Format::Rgb),
            Script::Crowd(crowd) => (set_up_crowd(crowd), VIEW, Format::Rgba),
            Script::City(city) => (city::set_up(city), Scene::City.view(), Format::Rgba),
        };
        let (width, height, format) = (Some(width), Some(height), format.into());
        let samples = matches!(self, Script::City(_)).then_some(SAMPLES);
        commands.push(Command::SetView(SetView {
            id: view,
            width,
            height,
            format,
            samples,
            ..SetView::default()
        }));
        commands
    }

    /// Works out a tick. This is the sim's work, which is never timed.
    pub fn seek(&mut self, tick: u64) {
        match self {
            Script::Scatter(workload) => workload.seek(tick),
            Script::Iso(iso) => iso.seek(tick),
            Script::Worlds(worlds) => worlds.seek(tick),
            Script::Crowd(crowd) => crowd.seek(tick),
            Script::City(city) => city.seek(tick),
        }
    }

    /// Puts the sprites and cameras where `seek` left them.
    pub fn moves(&self, view: u32) -> Vec<Command> {
        match self {
            Script::Scatter(workload) => {
                let batches = workload.batches().into_iter().zip(0..).filter(|(rows, _)| !rows.is_empty());
                let moves = batches.map(|(rows, id)| {
                    let turns = workload.kind != Kind::Flat;
                    let rotation = turns.then(|| each(&workload.rotation[rows.clone()])).flatten();
                    set_rows(
                        id,
                        None,
                        Columns { xy: each(&workload.xy[rows]), rotation, ..Columns::default() },
                    )
                });
                moves.collect()
            }
            Script::Iso(iso) => {
                let moves = iso.batches().zip(0..).map(|((rows, ..), id)| {
                    let (xy, z) = (each(&iso.xy[rows.clone()]), each(&iso.z[rows]));
                    set_rows(id, None, Columns { xy, z, ..Columns::default() })
                });
                let camera =
                    Camera { center: Some(iso.center.into()), zoom: Some(iso.zoom), ..Camera::default() };
                moves.chain([Command::SetCamera(SetCamera { view, camera: Some(camera) })]).collect()
            }
            Script::Worlds(worlds) => vec![
                set_rows(0, None, Columns { xy: each(&worlds.xy), ..Columns::default() }),
                Command::SetCameras(
                    SetCameras { view, center: each(&worlds.center), ..Default::default() }.into(),
                ),
            ],
            Script::Crowd(crowd) => {
                vec![set_rows(0, None, Columns { xy: each(&crowd.xy), ..Columns::default() })]
            }
            Script::City(city) => city::moves(city, view),
        }
    }
}

fn set_up_scatter(workload: &Workload) -> Vec<Command> {
    let picture = Picture { size: [SHEET_SIDE; 2], cell: [CELL; 2], rgba: crate::sheet() };
    let filter = if workload.kind.bilinear() { Filter::Linear } else { Filter::Nearest }.into();
    let mut commands = vec![Command::SetSheet(SetSheet { filter, ..sheet(0, picture) }.into())];
    for (rows, id) in workload.batches().into_iter().zip(0..).filter(|(rows, _)| !rows.is_empty()) {
        let mut columns = Columns { frame: each(&workload.frame[rows.clone()]), ..Columns::default() };
        if workload.kind != Kind::Flat {
            columns.scale = each(&workload.scale[rows.clone()]);
            columns.tint = each(&workload.tint[rows.clone()]);
        }
        commands.extend([batch(id, 0, Sort::Y, id == 1), set_rows(id, Some(rows.len()), columns)]);
    }
    commands
}

fn set_up_iso(iso: &Iso) -> Vec<Command> {
    let blocks = iso::tile_sheet();
    let ([width, height], tile_offset) = (blocks.cell, Some([0.0, iso::TILE[1].into()].into()));
    let frame = |x| SheetFrame { x, width, height, tile_offset, ..SheetFrame::default() };
    let frames = (0..blocks.size[0]).step_by(width as usize).map(frame).collect();
    let mut sheets = vec![SetSheet { grid: None, frames, ..sheet(0, blocks) }];
    let columns = TileColumns { tile: each(&iso.tile), z: each(&iso.height), ..TileColumns::default() };
    let mut commands = tilemap(SetTilemap::default(), iso::MAP_SIDE, Vec::new(), columns).to_vec();

    let pivot = Some([0.5, 1.0].into());
    sheets.extend((0..iso::SHEETS).map(|at| SetSheet { pivot, ..sheet(1 + at, iso::sprite_sheet(at)) }));
    for ((rows, sheet, additive), id) in iso.batches().zip(0..) {
        let columns = Columns { frame: each(&iso.frame[rows.clone()]), ..Columns::default() };
        commands
            .extend([batch(id, 1 + sheet, Sort::Depth, additive), set_rows(id, Some(rows.len()), columns)]);
    }
    for (iso::Parallax { picture, layer, factor, scroll }, id) in
        iso::parallax().into_iter().zip(1 + iso::SHEETS..)
    {
        sheets.push(sheet(id, picture));
        let parallax = SetParallax {
            id,
            source: Some(set_parallax::Source::Image(ParallaxImage { sheet: id, ..Default::default() })),
            layer: Some(layer),
            factor: Some([factor; 2].into()),
            repeat_x: true,
            repeat_y: true,
            scroll: Some(scroll.into()),
            ..SetParallax::default()
        };
        commands.push(Command::SetParallax(parallax.into()));
    }
    sheets.into_iter().map(|sheet| Command::SetSheet(sheet.into())).chain(commands).collect()
}

fn set_up_worlds(worlds: &Worlds) -> Vec<Command> {
    let sheets = [sheet(0, worlds::tile_sheet()), sheet(1, worlds::sprite_sheet())];
    let mut commands = sheets.map(|sheet| Command::SetSheet(sheet.into())).to_vec();
    let map = SetTilemap { layer: Some(-1), per_world: Some(true), ..SetTilemap::default() };
    let columns = TileColumns { tile: each(&worlds.tile), ..TileColumns::default() };
    commands.extend(tilemap(map, worlds::MAP_SIDE, (0..worlds.center.len() as u32).collect(), columns));
    let columns = Columns { frame: each(&worlds.frame), world: each(&worlds.world), ..Columns::default() };
    commands.extend([batch(0, 1, Sort::Y, false), set_rows(0, Some(worlds.xy.len()), columns)]);
    commands
}

/// Batch 0 has the nodes. Each part has a sheet, a batch and a layer, all of one number.
fn set_up_crowd(crowd: &Crowd) -> Vec<Command> {
    let (count, ids) = (Some(crowd.xy.len()), each(&Vec::from_iter(1..=crowd.xy.len() as u32)));
    let mut commands = vec![
        Command::SetBatch(SetBatch { kind: BatchKind::Nodes.into(), ..SetBatch::default() }),
        set_rows(0, count, Columns { id: ids.clone(), ..Columns::default() }),
    ];
    for (part, id) in crowd.parts.iter().zip(1..) {
        let (layer, sort) = (Some(id as i32), if part.sorted { Sort::Y } else { Sort::None }.into());
        let xy = each(&vec![part.offset; crowd.xy.len()]);
        commands.extend([
            Command::SetSheet(sheet(id, part.picture.clone()).into()),
            Command::SetBatch(SetBatch { id, sheet: Some(id), layer, sort, ..SetBatch::default() }),
            set_rows(
                id,
                count,
                Columns { xy, frame: each(&part.frame), parent: ids.clone(), ..Columns::default() },
            ),
        ]);
    }
    commands
}

fn sheet(id: u32, picture: Picture) -> SetSheet {
    let grid = Some(Grid { cell_width: picture.cell[0], cell_height: picture.cell[1], ..Grid::default() });
    SetSheet { id, image: Some(set_sheet::Image::Raw(raw(picture))), grid, ..SetSheet::default() }
}

fn raw(Picture { size: [width, height], rgba, .. }: Picture) -> RawImage {
    RawImage { width, height, rgba: rgba.into() }
}

/// Tilemap 0, of sheet 0, with a square of cells.
fn tilemap(map: SetTilemap, side: u32, worlds: Vec<u32>, columns: TileColumns) -> [Command; 2] {
    let tiles = SetTiles { width: side, height: side, worlds, columns: Some(columns), ..SetTiles::default() };
    [Command::SetTilemap(SetTilemap { sheet: Some(0), ..map }.into()), Command::SetTiles(tiles.into())]
}

fn batch(id: u32, sheet: u32, sort: Sort, additive: bool) -> Command {
    let blend = if additive { Blend::Additive } else { Blend::Normal }.into();
    Command::SetBatch(SetBatch { id, sheet: Some(sheet), sort: sort.into(), blend, ..SetBatch::default() })
}

fn set_rows(batch: u32, count: Option<usize>, columns: Columns) -> Command {
    Command::SetRows(SetRows { batch, count: count.map(|count| count as u32), columns: Some(columns.into()) })
}

fn each<T: NoUninit>(values: &[T]) -> Option<Column> {
    Some(Column { values: Some(column::Values::Each(packed(values))), width: size_of::<T>() as u32 })
}

fn packed<T: NoUninit, Bytes: From<Vec<u8>>>(values: &[T]) -> Bytes {
    bytemuck::cast_slice(values).to_vec().into()
}
