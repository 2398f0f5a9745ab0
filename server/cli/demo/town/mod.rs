//! An isometric town. The ground and what stands on it are two tilemaps, in one layer with the crowd,
//! and the daemon works out what hides what. It also moves the camera, the clouds and the water, so a
//! frame sends only where the people are.

mod crowd;
mod plan;
mod sky;

use std::collections::HashMap;

use fastrand::Rng;
use glam::{Vec3A, ivec2};
use multiplane_client::{
    Camera, Clip, Error, Follow, Region, Scene, SceneOptions, Server, SheetOptions, TilemapOptions, Tiles,
    View,
};

use self::crowd::{Crowd, HERO};
use self::plan::{BLOCK, Piece, REACH};
use super::models::{self, Cutout, Model, TILE, Z_HEIGHT, buildings, nature};
use super::paint::bytes;
use super::{Show, VIEW};

/// The top of the sky, on the plane.
const TOP: f32 = -495.0;
/// How far the camera can move down.
const SLACK: f32 = 60.0;

pub fn open(server: &Server, people: usize) -> Result<(View, Show), Error> {
    let axes = SceneOptions::new().isometric(TILE.x.into(), TILE.y.into()).z_height(Z_HEIGHT.into());
    let scene = server.scene_with(axes).wait()?;
    sky::hang(server, &scene)?;
    build(server, &scene)?;
    let mut crowd = Crowd::new(server, &scene, people)?;

    let view = scene.view((VIEW.x as u32, VIEW.y as u32)).wait()?;
    let reach = (REACH * BLOCK) as f32 * TILE.x / 2.0;
    view.camera(Camera::new().snap(true));
    view.bounds(Region { rect: [-reach, TOP, 2.0 * reach, VIEW.y + SLACK].map(f64::from), plane: true });
    view.follow(
        Follow::sprite(&crowd.sprites, HERO).smoothing(30.0).dead_zone(120.0, 80.0).offset(0.0, -180.0),
    )?;
    view.teleport();
    Ok((view, Box::new(move |_| crowd.walk())))
}

/// Lays the ground, and then what stands on it.
fn build(server: &Server, scene: &Scene) -> Result<(), Error> {
    let (sheet, kinds) = Kit::paint().into_sheet();
    let sheet = server.sheet(sheet).wait()?;
    // Rows and columns of the screen, with a margin for what leans into view.
    let (rows, reach) = (-4..(2.0 * (TOP + VIEW.y + SLACK) / TILE.y) as i32 + 8, REACH * BLOCK + 6);
    let places =
        rows.flat_map(|row| (-reach / 2..reach / 2).map(move |x| ivec2(row / 2 + x, row - row / 2 - x)));
    let cells: Vec<_> = places.filter_map(|at| Some((at.to_array(), plan::cell(at)?))).collect();
    let ground = cells.iter().map(|(at, cell)| (*at, cell.ground, cell.height, cell.tint));
    let props = cells.iter().filter_map(|(at, cell)| cell.prop.map(|(prop, z)| (*at, prop, z, Vec3A::ONE)));
    let mut rng = Rng::with_seed(2);
    for layer in [ground.collect::<Vec<_>>(), props.collect()] {
        let columns = layer.into_iter().map(|(at, piece, z, tint)| {
            (at, kinds[&piece][rng.usize(..kinds[&piece].len())], z, bytes(tint, 1.0))
        });
        let (at, tile, z, tint): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) = columns.collect();
        let map = scene.tilemap(&sheet, TilemapOptions::new()).wait()?;
        map.patch(&at, Tiles::new().tile(&tile).z(&z).tint(&tint));
    }
    Ok(())
}

/// The tiles, and those that each piece can be.
#[derive(Default)]
struct Kit {
    frames: Vec<Cutout>,
    clips: Vec<Clip>,
    kinds: HashMap<Piece, Vec<i32>>,
}

impl Kit {
    fn paint() -> Kit {
        let (mut kit, rng) = (Kit::default(), &mut Rng::with_seed(11));
        for color in [0xe85858, 0xf8d048, 0x5888d8, 0xf898c0] {
            kit.add(Piece::Grass, nature::grass(rng));
            kit.add(Piece::Street, nature::paving(rng, 0.2, 0xe0d2b8));
            kit.add(Piece::Pine, nature::pine(1.0, rng));
            kit.add(Piece::Flowers, nature::flowers(1.0, rng, color));
            kit.add(Piece::Stall, buildings::stall(1.0, color));
            let seed = 99.0 * rng.f32();
            kit.animate(Piece::Water, 9.0, |phase| nature::water(seed, phase));
        }
        for leaves in [0x5ca844, 0x48984c, 0x80b840, 0x5ca844, 0xf8a8c0, 0xe8a838] {
            kit.add(Piece::Tree, nature::tree(1.0, rng, leaves));
        }
        for plaster in [0xfaf2e2, 0xf8d890, 0xf4b8a0, 0xb8d8e0, 0xf8e8c8] {
            for tiles in [0xd05c3c, 0xe08048, 0x58709c] {
                kit.add(Piece::House, buildings::house(1.0, rng, plaster, tiles));
            }
        }
        kit.add(Piece::Wheat, nature::wheat(rng));
        kit.add(Piece::Square, nature::paving(rng, 1.0 / 3.0, 0xdcb890));
        kit.add(Piece::Planks, buildings::planks());
        kit.add(Piece::Tower, buildings::tower(1.0));
        kit.add(Piece::Lighthouse, buildings::lighthouse());
        kit.animate(Piece::Windmill, 6.0, buildings::windmill);
        kit.animate(Piece::Fountain, 3.0, buildings::fountain);
        for (paint, ticks) in [(0xd8503c, 15.0), (0x305890, 18.0)] {
            kit.animate(Piece::Boat, ticks, |phase| buildings::boat(1.0, paint, phase));
        }
        kit
    }

    fn add(&mut self, piece: Piece, model: Model) {
        self.kinds.entry(piece).or_default().push(self.frames.len() as i32);
        self.frames.push(model.draw(piece.casts_shadow()));
    }

    /// Adds an animated tile. `model` is given a phase from 0 to 1.
    fn animate(&mut self, piece: Piece, ticks: f64, model: impl Fn(f32) -> Model) {
        const STEPS: u32 = 8;
        let first = self.frames.len() as u32;
        self.add(piece, model(0.0));
        self.frames
            .extend((1..STEPS).map(|step| model(step as f32 / STEPS as f32).draw(piece.casts_shadow())));
        self.clips.push(Clip::new("", first..first + STEPS).ticks([ticks]).tile(first));
    }

    fn into_sheet(self) -> (SheetOptions, HashMap<Piece, Vec<i32>>) {
        (self.clips.into_iter().fold(models::sheet(self.frames), SheetOptions::clip), self.kinds)
    }
}
