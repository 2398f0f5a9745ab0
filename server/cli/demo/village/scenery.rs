//! All that keeps still: the land, the buildings, and their lights.

use fastrand::Rng;
use glam::{Vec2, Vec3A, vec2};
use image::RgbaImage;
use multiplane_client::{BatchOptions, Error, Filter, Rows, Scene, Server, Style};

use super::plan::{self, Piece, REACH};
use super::{SCALE, art, layer};
use crate::demo::models::{Model, TILE, buildings, nature};
use crate::demo::paint::{bytes, ease, noise, pack, rgb, shade};

/// Plaster and roof tiles.
const HOUSES: [[u32; 2]; 7] = [
    [0xfaf2e2, 0xd05c3c],
    [0xf8d890, 0x58709c],
    [0xf4b8a0, 0x58709c],
    [0xfaf2e2, 0xe08048],
    [0xb8d8e0, 0xd05c3c],
    [0xf8e8c8, 0xe08048],
    [0xfaf2e2, 0x58709c],
];
const BULBS: [u32; 4] = [0xffc040, 0xff5040, 0x50e080, 0x5098ff];
/// Pixels to a texel of the land.
const COARSE: f32 = 5.0;
/// Flattens a light, so that it seems to lie on the ground.
pub const POOL: [f32; 2] = [1.0, 0.66];

pub fn build(server: &Server, scene: &Scene) -> Result<(), Error> {
    let land = server.sheet(pack(&[land()], Filter::Linear)).wait()?;
    let ground = BatchOptions::new().layer(layer::GROUND);
    scene.sprites(&land, ground).wait()?.set(Rows::new().count(1).scale(COARSE));

    let rng = &mut Rng::with_seed(5);
    let cobbles = plan::cobbles(rng).into_iter().map(|at| (at, Piece::Cobble(rng.usize(..6))));
    let (flat, standing): (Vec<_>, Vec<_>) = (cobbles.collect::<Vec<_>>().into_iter())
        .chain(plan::things(rng))
        .partition(|(_, piece)| matches!(piece, Piece::Cobble(_) | Piece::Tuft(_)));
    for (things, is_flat) in [(flat, true), (standing, false)] {
        let mut pieces: Vec<_> = things.iter().map(|&(_, piece)| piece).collect();
        pieces.sort();
        pieces.dedup();
        let [colors, glows] = art::batches(
            (server, scene),
            &pieces,
            |&piece| (model(piece), !is_flat && piece != Piece::Boat),
            &[],
        )?;
        let columns = things.into_iter().map(|(at, piece)| {
            (
                at.to_array(),
                pieces.partition_point(|&other| other < piece) as u32,
                bytes(tint(piece, rng), 1.0),
            )
        });
        let (xy, frame, tint): (Vec<_>, Vec<_>, Vec<_>) = columns.collect();
        let rows = Rows::new().xy(&xy).frame(&frame).tint(&tint);
        if is_flat {
            colors.configure(ground);
        } else {
            glows.set(rows.clone());
        }
        colors.set(rows);
    }
    light(scene)?;
    string_bulbs(scene)
}

fn model(piece: Piece) -> Model {
    let seeded = |look: usize| Rng::with_seed(look as u64 + 3);
    match piece {
        Piece::Cobble(look) => art::cobble(&mut seeded(look)),
        Piece::Tuft(look) => art::tuft(&mut seeded(look)),
        Piece::Flowers(look) => {
            nature::flowers(SCALE, &mut seeded(look), [0xf898c0, 0xf8d048, 0xf8f8ff][look])
        }
        Piece::House(look) => {
            buildings::house(1.5 * SCALE, &mut seeded(look), HOUSES[look][0], HOUSES[look][1])
        }
        Piece::Tree(look) => {
            nature::tree(1.5 * SCALE, &mut seeded(look), [0x5ca844, 0x48984c, 0xf8a8c0, 0xe8a838][look])
        }
        Piece::Pine(look) => nature::pine(1.5 * SCALE, &mut seeded(look)),
        Piece::Stall(look) => buildings::stall(1.25 * SCALE, [0xe85858, 0x5888d8][look]),
        Piece::Fence(axis) => art::fence(Vec3A::AXES[axis]),
        Piece::Tower => buildings::tower(1.05 * SCALE),
        Piece::Lamp => art::lamp(),
        Piece::Hearth => art::hearth(&mut seeded(0)),
        Piece::Barrels => art::barrels(),
        Piece::Boat => buildings::boat(SCALE, 0xd8503c, 0.0),
    }
}

fn tint(piece: Piece, rng: &mut Rng) -> Vec3A {
    match piece {
        Piece::Cobble(_) => rgb(0xc8b4b0).lerp(rgb(0xd8b094), rng.f32()) * (0.62 + 0.3 * rng.f32()),
        Piece::Pine(_) | Piece::Tuft(_) => Vec3A::splat(0.8 + 0.2 * rng.f32()),
        _ => Vec3A::ONE,
    }
}

/// Grass, bare earth and water, as they lie on the plane.
fn land() -> RgbaImage {
    let side = REACH * TILE.x * SCALE;
    shade((side / COARSE) as u32, (side / COARSE / 1.5) as u32, |at| {
        let Vec2 { x, y } = (at - 0.5) * vec2(side, side / 1.5) / (TILE * SCALE);
        let at = vec2(y + x, y - x);
        let (rough, shore) = (noise(at * 3.0, 1e3), plan::from_water(at));
        let water = rgb(0x407888).lerp(rgb(0x285078), ease(0.0, -0.8, shore));
        let color = (rgb(0x4c8840).lerp(rgb(0x6ca448), rough))
            .lerp(rgb(0x483c34), ease(0.25, 0.0, plan::from_paving(at) + 0.2 * rough - 0.1))
            .lerp(rgb(0x6c6848), ease(0.25, 0.05, shore))
            .lerp(water, ease(0.03, -0.03, shore));
        (color, 1.0)
    })
}

/// Lamps, what spills from the two walls of each house that can be seen, and the moon on the pond.
fn light(scene: &Scene) -> Result<(), Error> {
    let lights = scene.lights(BatchOptions::new().layer(layer::LIGHT)).wait()?;
    let pools = |xy: &[[f32; 2]], color| Rows::new().xy(xy).tint(bytes(rgb(color), 1.0)).scale_xy(POOL);
    lights.append(pools(&plan::lamps(), 0xffa040).z(0.15).radius(230.0).intensity(0.7).elevation(0.4));
    let houses = plan::houses().into_iter().chain([plan::TOWER.to_array()]);
    let doors: Vec<_> = houses.flat_map(|[x, y]| [[x + 0.9, y], [x, y + 0.9]]).collect();
    lights.append(pools(&doors, 0xff9838).z(0.1).radius(140.0).intensity(0.4).elevation(0.6));
    lights.append(pools(&[plan::POND.to_array()], 0x78a0e0).radius(380.0).intensity(0.6).elevation(1.0));
    // Outside of a light layer, a light is a haze.
    let halos = Rows::new().xy(&plan::lamps()).z(art::LAMP).radius(56.0).tint([255, 150, 50, 80]);
    scene.lights(BatchOptions::new().layer(layer::AIR)).wait()?.set(halos);
    Ok(())
}

/// Strings of coloured bulbs, which sag from lamp to lamp round the square.
fn string_bulbs(scene: &Scene) -> Result<(), Error> {
    const STEPS: u32 = 11;
    let spans = plan::STRUNG_LAMPS.windows(2);
    let bulbs = spans.flat_map(|ends| {
        (0..=STEPS).map(|step| step as f32 / STEPS as f32).map(|along| {
            let at = Vec2::from(ends[0]).lerp(ends[1].into(), along);
            (at.to_array(), art::LAMP - 0.1 - 0.8 * along * (1.0 - along))
        })
    });
    let (xy, z): (Vec<_>, Vec<_>) = bulbs.collect();
    let fill: Vec<_> = BULBS.iter().cycle().take(xy.len()).map(|&color| bytes(rgb(color), 1.0)).collect();
    let style = Style::new().pixel_size(true);
    let bulbs = scene.circles(BatchOptions::new().layer(layer::GLOW)).wait()?;
    bulbs.set(Rows::new().xy(&xy).z(&z).fill(&fill).radius(4.5));
    bulbs.style(style)
}
