//! Many worlds in one scene, views with many cameras, and id images.

use fastrand::Rng;
use multiplane_client::*;

use crate::support::art::{self, BLACK, CLEAR, RED, WHITE};
use crate::support::studio::{Studio, assert_same_bytes, on_both};

fn rejection<T>(pending: Pending<T>) -> proto::Error {
    match pending.wait() {
        Err(Error::Rejected(error)) => error,
        _ => panic!("it was not rejected"),
    }
}

fn ids(image: &Image) -> Vec<u32> {
    bytemuck::pod_collect_to_vec(image.ids.as_ref().unwrap())
}

#[derive(Clone, Copy)]
struct Row {
    world: u32,
    xy: [f32; 2],
    frame: u32,
    rotation: f32,
}

fn fill(studio: &Studio, sheet: &Sheet, batches: &[Vec<Row>], world_of: impl Fn(&Row) -> Option<u32>) {
    for (rows, at) in batches.iter().zip(0..) {
        let options = BatchOptions::new().sort(Sort::Y).layer(at / 2).origin(0.0, f64::from(at) * 0.3);
        let (kept, id): (Vec<&Row>, Vec<u32>) =
            rows.iter().zip(1..).filter(|(row, _)| world_of(row).is_some()).unzip();
        let world: Vec<_> = kept.iter().filter_map(|row| world_of(row)).collect();
        let (xy, (frame, rotation)): (Vec<_>, (Vec<_>, Vec<_>)) =
            kept.iter().map(|row| (row.xy, (row.frame, row.rotation))).unzip();
        studio
            .batch(sheet, options)
            .set(Rows::new().xy(&xy).frame(&frame).rotation(&rotation).world(&world).id(&id));
    }
}

#[test]
fn each_world_has_the_bytes_that_it_would_have_alone() {
    const WORLDS: u32 = 7;
    on_both(|studio| {
        let mut rng = Rng::with_seed(4);
        let mut rows = |count| -> Vec<Row> {
            // The last world stays empty.
            let row = |_| Row {
                world: rng.u32(..WORLDS - 1),
                xy: [rng.f32() * 900.0 - 300.0, rng.u8(..) as f32 - 60.0],
                frame: rng.u32(..4),
                rotation: if rng.bool() { rng.f32() } else { 0.0 },
            };
            (0..count).map(row).collect()
        };
        // Scattered through many pages, in order of world across pages, and a few.
        let mut batches = [rows(30_000), rows(10_000), rows(9)];
        batches[1].sort_by_key(|row| row.world);
        let sheet = studio.sheet(art::sheet(&art::numbered(10, 10)).cell(5, 5).filter(Filter::Linear));
        let options = ViewOptions::new().size(141, 37).format(Format::Rgb).ids(true);
        let centers: Vec<_> = (0..WORLDS).map(|world| [f64::from(world) * 31.3, 40.0]).collect();
        let zooms: Vec<_> = (0..WORLDS).map(|world| 1.0 + f64::from(world % 3) / 2.0).collect();

        let together = studio.with_scene(SceneOptions::new().worlds(WORLDS));
        fill(&together, &sheet, &batches, |row| Some(row.world));
        let view = together.view(options.clone());
        view.cameras(Cameras::new().center(&centers).zoom(&zooms));
        let all = together.images(&[&view]).remove(0);
        assert_eq!(all.count, WORLDS);
        assert!(all.cameras().map(|camera| camera.center).eq(centers.iter().copied()));

        for (world, all_ids) in (0..WORLDS).zip(ids(&all).chunks(141 * 37)) {
            let alone = studio.with_scene(SceneOptions::new());
            fill(&alone, &sheet, &batches, |row| (row.world == world).then_some(0));
            let (view, [x, y]) = (alone.view(options.clone()), centers[world as usize]);
            view.camera(Camera::new().center(x, y).zoom(zooms[world as usize]));
            let image = alone.images(&[&view]).remove(0);
            assert_same_bytes(
                all.picture(world),
                &image.data,
                &format!("world {world} among others and alone"),
            );
            assert!(ids(&image) == all_ids && all_ids.iter().any(|&id| id != 0) == (world < WORLDS - 1));
        }
    });
}

/// The red of each picture's one pixel.
fn reds(studio: &Studio, view: &View) -> Vec<u8> {
    studio.images(&[view])[0].data.iter().step_by(4).copied().collect()
}

/// World w has one sprite, whose red is 10 (w + 1) and whose id is w + 1.
fn marked(studio: &Studio, worlds: u32) -> (Studio, Sprites) {
    let studio = studio.with_scene(SceneOptions::new().worlds(worlds));
    let sprites = studio.sprites(art::solid(2, WHITE));
    for world in (0..worlds).rev() {
        sprites.append(Rows::new().world(world).id(world + 1).tint([10 * (world as u8 + 1), 0, 0, 255]));
    }
    (studio, sprites)
}

#[test]
fn any_cameras_can_look_at_any_worlds_and_rows_can_move_between_them() {
    on_both(|studio| {
        let (studio, sprites) = marked(studio, 3);
        let view = studio.view(ViewOptions::new().size(1, 1).cameras([2, 2, 0, 1, 2]));
        view.cameras(Cameras::new().center(&[[0.0, 0.0], [9.0, 0.0], [0.0, 0.0], [0.0, 0.0], [0.0, 0.0]]));
        assert_eq!(reds(&studio, &view), [30, 0, 10, 20, 30]);
        sprites.patch(Select::Ids(&[3]), Rows::new().world(1));
        sprites.remove(Select::Ids(&[2]));
        assert_eq!(reds(&studio, &view), [0, 0, 10, 30, 0]);
        sprites.set(Rows::new().world(&[0, 2]));
        view.configure(ViewOptions::new().cameras([2, 0]));
        view.camera(Camera::new().center(0.0, 0.0));
        assert_eq!(reds(&studio, &view), [10, 30]);
        sprites.set(Rows::new().world(0));
        assert_eq!(reds(&studio, &view), [0, 10]);
    });
}

#[test]
fn resetting_a_world_restarts_its_clock_and_leaves_the_others() {
    let (studio, _sprites) = marked(&Studio::on_cpu(), 3);
    let view = studio.view((1, 1));
    let clocks = || view.render().wait().unwrap().cameras().map(|camera| camera.tick).collect::<Vec<_>>();
    assert_eq!([clocks(), clocks()], [[0, 0, 0], [1, 1, 1]]);
    studio.scene.reset(&[1], false);
    assert_eq!([clocks(), clocks()], [[2, 0, 2], [3, 1, 3]]);
    assert_eq!(reds(&studio, &view), [10, 20, 30]);

    studio.scene.reset(&[0, 3], true);
    let error = rejection(view.render());
    assert_eq!((error.field.as_str(), error.row), ("commands[0].reset_worlds.worlds", Some(1)));
    studio.scene.reset(&[2], true);
    view.redraw().wait().unwrap();
    assert_eq!(clocks(), [5, 3, 0]);
    assert_eq!(reds(&studio, &view), [10, 20, 0]);
}

#[test]
fn channels_first_is_the_same_pixels_in_planes() {
    on_both(|studio| {
        let studio = studio.with_scene(SceneOptions::new().worlds(2));
        studio
            .sprites(art::sheet(&art::numbered(90, 90)))
            .set(Rows::new().xy(&[[99.0, 9.0], [140.0, 120.0]]).world(&[0, 1]));
        for format in [Format::Rgba, Format::Rgb, Format::Gray] {
            let options = ViewOptions::new().size(150, 131).format(format).background([5, 6, 7, 99]);
            let [last, first, png] = [
                options.clone(),
                options.clone().channels_first(true),
                options.encoding(Encoding::Png).ids(true),
            ]
            .map(|options| studio.view(options));
            let images = studio.images(&[&last, &first, &png]);
            let (channels, plane) = (format.channels(), 150 * 131);
            for world in 0..2 {
                let (last, first) = (images[0].picture(world), images[1].picture(world));
                assert!(
                    (0..last.len()).all(|at| last[at] == first[at % channels * plane + at / channels]),
                    "{format:?}"
                );
            }
            assert!(image::load_from_memory(&images[2].data).unwrap().as_bytes() == images[0].data);
            assert_eq!(ids(&images[2]).len(), 2 * plane);
        }
    });
}

#[test]
fn an_id_image_takes_the_topmost_texel_that_is_half_opaque() {
    on_both(|studio| {
        let view = studio.view(ViewOptions::new().size(6, 1).ids(true));
        studio.sprites(art::solid(1, RED)).set(Rows::new().xy(&[[2.5, 0.5]]).scale_xy([5.0, 1.0]).id(7));
        let image = art::paint(4, 1, |x, _| [CLEAR, [9, 9, 9, 127], [9, 9, 9, 128], BLACK][x as usize]);
        let top = studio.sprites(art::sheet(&image).pivot(0.0, 0.0));
        for (scale, blend) in
            [(1.0, Blend::Normal), (1.01, Blend::Normal), (1.0, Blend::Additive), (1.01, Blend::Multiply)]
        {
            top.configure(BatchOptions::new().blend(blend));
            for (alpha, id) in [(255, u32::MAX), (1, u32::MAX), (0, 7)] {
                top.set(Rows::new().count(1).scale(scale).id(u32::MAX).tint([255, 255, 255, alpha]));
                assert_eq!(
                    ids(&studio.images(&[&view])[0]),
                    [7, 7, id, id, 7, 0],
                    "{scale}, {blend:?}, {alpha}"
                );
            }
        }
    });
}

#[test]
fn ids_agree_with_the_picture_under_a_very_deep_pile() {
    on_both(|studio| {
        let mut rng = Rng::with_seed(5);
        let id: Vec<u32> = (1..=20_000).collect();
        let tint: Vec<_> = id.iter().map(|id| (id | 0xff << 24).to_le_bytes()).collect();
        // The first rows are the only ones on the right, so their ids must last through all the rest.
        let xy: Vec<_> =
            id.iter().map(|&id| [rng.f32() * if id < 99 { 60.0 } else { 20.0 }, rng.f32() * 20.0]).collect();
        let rotation: Vec<_> = id.iter().map(|id| (id % 3) as f32).collect();
        studio.sprites(art::solid(3, WHITE)).set(Rows::new().xy(&xy).id(&id).tint(&tint).rotation(&rotation));
        let image = studio.images(&[&studio.view(ViewOptions::new().size(60, 20).ids(true))]).remove(0);
        let colors = image.data.as_chunks::<4>().0.iter().map(|&pixel| u32::from_le_bytes(pixel) & 0xff_ffff);
        assert!(colors.eq(ids(&image)) && image.id(3, 3) > Some(99));
    });
}

#[test]
fn bad_worlds_and_cameras_are_named() {
    let (studio, sprites) = marked(&Studio::on_cpu(), 3);
    let view = studio.view((1, 1));
    studio.scene.step().wait().unwrap();
    let expect = |field: &str, row, rule: &str| {
        let error = rejection(view.render());
        assert!(error.field.ends_with(field) && error.row == row && error.rule.contains(rule), "{error}");
        assert_eq!(reds(&studio, &view), [10, 20, 30]);
    };
    sprites.set(Rows::new().world(&[0, 3, 1]));
    expect("columns.world", Some(1), "world 3 is past the scene's last, 2");
    sprites.set(Rows::new().xy(&[[0.0, 0.0]; 4]));
    expect("columns.world", None, "must be given for new rows");
    sprites.set(Rows::new().count(0).world(3));
    expect("columns.world", None, "world 3");
    view.cameras(Cameras::new().center(&[[0.0, 0.0]; 2]));
    expect("set_cameras.center", None, "2 rows, and the view has 3 cameras");
    view.cameras(Cameras::new().center(&[[9.0, 9.0]; 3]).zoom(&[1.0, 1.0, -1.0]));
    expect("set_cameras.zoom", Some(2), "-1.0");
    view.cameras(Cameras::new().rotation(f64::NAN));
    expect("set_cameras.rotation", None, "NaN");
    view.configure(ViewOptions::new().cameras([0, 5]));
    expect("cameras.worlds", Some(1), "world 5");
    view.configure(ViewOptions::new().cameras([]));
    expect("cameras.worlds", None, "at least one");
    view.configure((8192, 8192));
    expect("height", None, "pixels in a view");
    view.configure(ViewOptions::new().channels_first(true).encoding(Encoding::Png));
    expect("channels_first", None, "PNG");
    for worlds in [0, 65_537] {
        assert!(
            rejection(studio.server.scene_with(SceneOptions::new().worlds(worlds))).field.ends_with("worlds")
        );
    }
}

#[test]
fn every_world_can_be_cleared_and_refilled_by_itself_in_one_frame() {
    const WORLDS: u32 = 4096;
    let studio = Studio::on_cpu().with_scene(SceneOptions::new().worlds(WORLDS));
    let (view, sprites) = (studio.view((1, 1)), studio.sprites(art::solid(2, WHITE)));
    sprites.set(
        Rows::new().count(20 * WORLDS).world(&(0..20 * WORLDS).map(|row| row % WORLDS).collect::<Vec<_>>()),
    );
    for world in (0..WORLDS).chain([7]) {
        studio.scene.reset(&[world], true);
        sprites.append(Rows::new().count(10).world(world).tint([world as u8, 0, 0, 255]));
    }
    assert!(reds(&studio, &view).into_iter().eq((0..WORLDS).map(|world| world as u8)));
    assert_eq!(studio.scene.list().wait().unwrap().batches[0].rows, 10 * WORLDS);
}
