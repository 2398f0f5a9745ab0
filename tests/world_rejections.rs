//! As `rejections`, for tilemaps, parallax layers, clips and steering.

use multiplane_client::{Rows, Values};
use multiplane_proto::ErrorCode::*;
use multiplane_proto::command::Kind;
use multiplane_proto::set_parallax::Source;
use multiplane_proto::steer::{Bounding, Following};
use multiplane_proto::*;

use crate::support::raw::{drawn, frame, raw_sheet};
use crate::support::staged::set_rows;
use crate::support::victim::{Case, Victim, set_tile};

/// A default message, changed.
fn with<T: Default>(change: impl FnOnce(&mut T)) -> T {
    let mut message = T::default();
    change(&mut message);
    message
}

fn tile_cases() -> Vec<Case> {
    let map = |change: fn(&mut SetTilemap)| Kind::SetTilemap(with(change).into());
    let layout = |change: fn(&mut Layout)| {
        Kind::SetTilemap(SetTilemap { layout: Some(with(change)), ..Default::default() }.into())
    };
    let four = |columns| {
        Kind::SetTiles(SetTiles { width: 2, height: 2, columns: Some(columns), ..Default::default() }.into())
    };
    let tiles =
        |tiles: &[i16]| four(TileColumns { tile: Some(Values::Each(tiles).into()), ..Default::default() });
    let set = |change: fn(&mut SetTiles)| Kind::SetTiles(with(change).into());
    let patch =
        |cells: Vec<u8>| Kind::PatchTiles(PatchTiles { cells: cells.into(), ..Default::default() }.into());
    vec![
        (map(|map| map.id = 1), Missing, "set_tilemap.sheet", None, "must be set"),
        (map(|map| map.scale = Some(0.0)), OutOfRange, "set_tilemap.scale", None, "1e-12"),
        (map(|map| map.per_world = Some(true)), Conflict, "set_tilemap.per_world", None, "cannot change"),
        (layout(|it| it.orientation = 9), OutOfRange, "set_tilemap.layout.orientation", None, "9"),
        (
            layout(|it| it.cell = Some([4.0, -1.0].into())),
            OutOfRange,
            "set_tilemap.layout.cell.y",
            None,
            "-1",
        ),
        (
            layout(|it| it.skew = Some([2.0, 2.0].into())),
            OutOfRange,
            "set_tilemap.layout.skew",
            None,
            "one line",
        ),
        (
            tiles(&[0, 1, 2, 0]),
            OutOfRange,
            "set_tiles.columns.tile",
            Some(2),
            "frame 2 is past the sheet's last, 1",
        ),
        (tiles(&[0, -2, 0, 0]), OutOfRange, "set_tiles.columns.tile", Some(1), "-2 is below -1"),
        (tiles(&[0; 3]), WrongLength, "set_tiles.columns.tile", None, "needs 8"),
        (
            four(with(|it: &mut TileColumns| it.z = Some(Values::All(f32::NAN).into()))),
            NotFinite,
            "set_tiles.columns.z",
            None,
            "NaN",
        ),
        (set(|it| it.tilemap = 3), UnknownId, "set_tiles.tilemap", None, "id 3"),
        (set(|it| it.worlds = vec![0, 1]), OutOfRange, "set_tiles.worlds", Some(1), "world 1"),
        (set(|it| (it.x, it.width) = (1 << 30, 2)), OutOfRange, "set_tiles.x", None, "further"),
        (set(|it| (it.width, it.height) = (u32::MAX, u32::MAX)), Limit, "set_tiles.height", None, "cells"),
        (patch(vec![0; 12]), WrongLength, "patch_tiles.cells", None, "12 bytes"),
        (patch([[0; 8], [0x7f; 8]].concat()), OutOfRange, "patch_tiles.cells", Some(1), "further"),
        (Kind::FreeTilemap(FreeTilemap { id: 2 }), UnknownId, "free_tilemap.id", None, "id 2"),
    ]
}

fn parallax_cases() -> Vec<Case> {
    let of = |source, change: fn(&mut SetParallax)| {
        Kind::SetParallax(SetParallax { source: Some(source), ..with(change) }.into())
    };
    let image = |change: fn(&mut ParallaxImage)| Source::Image(with(change));
    let (sky, map) = (image(|_| {}), Source::Tilemap(0));
    let change = |id, uv: [f64; 2]| {
        Kind::ChangeParallax(ChangeParallax { id, uv: Some(uv.into()), ..Default::default() })
    };
    vec![
        (Kind::SetParallax(Box::default()), Missing, "set_parallax.source", None, "must be set"),
        (of(Source::Tilemap(5), |_| {}), UnknownId, "set_parallax.tilemap", None, "id 5"),
        (of(image(|it| it.frame = 2), |_| {}), OutOfRange, "set_parallax.image.frame", None, "frame 2"),
        (
            of(image(|it| it.rect = Some([1.0, 0.0, 2.0, 1.0].into())), |_| {}),
            OutOfRange,
            "set_parallax.image.rect",
            None,
            "2x2 frame",
        ),
        (
            of(sky, |it| it.factor = Some([0.0, f64::NAN].into())),
            NotFinite,
            "set_parallax.factor.y",
            None,
            "NaN",
        ),
        (of(sky, |it| it.size = Some([0.0, 1.0].into())), OutOfRange, "set_parallax.size.x", None, "0.0"),
        (of(sky, |it| it.layer = Some(512)), OutOfRange, "set_parallax.layer", None, "511"),
        (of(map, |it| it.repeat_x = true), Missing, "set_parallax.size", None, "repeats"),
        (of(map, |it| it.scroll = Some([0.1, 0.0].into())), Conflict, "set_parallax.scroll", None, "repeat"),
        (change(0, [f64::INFINITY, 0.0]), NotFinite, "change_parallax.uv.x", None, "inf"),
        (change(4, [0.0; 2]), UnknownId, "change_parallax.id", None, "id 4"),
    ]
}

fn sheet_cases() -> Vec<Case> {
    let sheet = |frames, clips| {
        Kind::SetSheet(SetSheet { id: 2, frames, clips, ..raw_sheet(2, 2, vec![0; 16]) }.into())
    };
    let clip = |frames: &[u32], durations: &[f64]| {
        let good = Clip { frames: vec![0], durations: vec![1.0], ..Default::default() };
        sheet(
            vec![],
            vec![good, Clip { frames: frames.into(), durations: durations.into(), ..Default::default() }],
        )
    };
    let cut =
        |change: fn(&mut SheetFrame)| sheet(vec![SheetFrame { width: 2, height: 1, ..with(change) }], vec![]);
    vec![
        (clip(&[], &[1.0]), Missing, "set_sheet.clips.frames", Some(1), "must be set"),
        (clip(&[1], &[1.0]), OutOfRange, "set_sheet.clips.frames", Some(1), "frame 1"),
        (clip(&[0; 3], &[1.0; 2]), WrongLength, "set_sheet.clips.durations", Some(1), "each of 3"),
        (clip(&[0], &[0.0]), OutOfRange, "set_sheet.clips.durations", Some(1), "all 0"),
        (cut(|it| it.page = 1), OutOfRange, "set_sheet.frames.page", Some(0), "page 1"),
        (
            cut(|it| it.trim = Some(Trim { x: 1, y: 0, width: 2, height: 2 })),
            OutOfRange,
            "set_sheet.frames.trim",
            Some(0),
            "does not hold",
        ),
        (
            cut(|it| it.trim = Some(Trim { x: 0, y: 0, width: 1 << 31, height: 2 })),
            Limit,
            "set_sheet.frames.trim",
            Some(0),
            "a side",
        ),
        (
            set_rows(0, Rows::new().clip(&[-1, 0, -1])),
            OutOfRange,
            "set_rows.columns.clip",
            Some(1),
            "no clip 0",
        ),
    ]
}

fn camera_cases() -> Vec<Case> {
    let steer = |change: fn(&mut Steer)| Kind::Steer(with(change).into());
    let zoom = |zoom, zoom_y| {
        Kind::SetCamera(SetCamera { view: 0, camera: Some(Camera { zoom, zoom_y, ..Default::default() }) })
    };
    let supersample = Kind::SetView(SetView { supersample: Some([9.0, 1.0].into()), ..Default::default() });
    let scene = |change: fn(&mut SetScene)| Kind::SetScene(with(change));
    vec![
        (steer(|it| it.cameras = vec![1]), OutOfRange, "steer.cameras", Some(0), "camera 1"),
        (
            steer(|it| {
                it.following = Some(Following::Follow(Follow { batch: Some(9), ..Default::default() }))
            }),
            UnknownId,
            "steer.follow.batch",
            None,
            "id 9",
        ),
        (
            steer(|it| {
                it.following = Some(Following::Follow(Follow { smoothing: -1.0, ..Default::default() }))
            }),
            OutOfRange,
            "steer.follow.smoothing",
            None,
            "-1",
        ),
        (
            steer(|it| it.bounding = Some(Bounding::Bounds(Rect::default()))),
            OutOfRange,
            "steer.bounds.width",
            None,
            "0.0",
        ),
        (
            steer(|it| it.fit = Some(Fit { rect: Some([1.0; 4].into()), margin: 4.0, stretch: false })),
            OutOfRange,
            "steer.fit.margin",
            None,
            "3.5",
        ),
        (
            steer(|it| it.shake = Some(Shake { amplitude: f64::NAN, ..Default::default() })),
            NotFinite,
            "steer.shake.amplitude",
            None,
            "NaN",
        ),
        (zoom(Some(1.0), Some(33.0)), OutOfRange, "set_camera.camera.zoom", None, "32 times"),
        (zoom(None, Some(2.0)), Missing, "set_camera.camera.zoom", None, "zoom_y"),
        (supersample, OutOfRange, "set_view.supersample.x", None, "8.0"),
        (
            scene(|it| it.isometric = Some(Isometric::default())),
            Conflict,
            "set_scene.isometric",
            None,
            "holds anything",
        ),
        (scene(|it| it.tick_rate = Some(0.0)), OutOfRange, "set_scene.tick_rate", None, "0.0"),
    ]
}

#[tokio::test]
async fn bad_commands_are_named_and_change_nothing() {
    Victim::new()
        .await
        .reject_each([tile_cases(), parallax_cases(), sheet_cases(), camera_cases()].concat())
        .await;
}

#[tokio::test]
async fn what_is_in_use_cannot_go() {
    let mut victim = Victim::new().await;
    let no_batch = || Kind::FreeBatch(FreeBatch { id: 0 });
    let one_frame = || Kind::SetSheet(raw_sheet(1, 1, vec![0; 4]).into());
    let of_map = |size: [f64; 2]| {
        let set = SetParallax {
            source: Some(Source::Tilemap(0)),
            repeat_x: true,
            repeat_y: true,
            size: Some(size.into()),
            ..Default::default()
        };
        Kind::SetParallax(set.into())
    };
    for (bad, code, rule) in [
        (
            frame([no_batch(), set_tile(40, 40, 1), one_frame()]),
            OutOfRange,
            "in tilemap 0 of scene 0, frame 1",
        ),
        (frame([no_batch(), one_frame()]), OutOfRange, "in parallax layer 0 of scene 0, frame 1"),
        (
            frame([no_batch(), Kind::FreeSheet(FreeSheet { id: 0 })]),
            Conflict,
            "in tilemap 0 of scene 0, sheet 0 is in use",
        ),
        (
            frame([of_map([9.0; 2]), Kind::FreeTilemap(FreeTilemap { id: 0 })]),
            Conflict,
            "its source is in use",
        ),
        (drawn([set_tile(0, 3, -1), set_tile(1, 1, 1), of_map([1e-9; 2])]), Limit, "rows in a frame"),
        (Frame { fraction: Some(0.5), ..drawn([set_tile(1, 1, 1)]) }, Conflict, "`interpolate`"),
        (Frame { locate: vec![4], ..frame([]) }, UnknownId, "no view with id 4"),
    ] {
        let error = victim.reject(bad).await;
        assert!(error.code() == code && error.rule.contains(rule), "{error} lacks {rule:?}");
    }
}
