//! Light layers, point and cone lights, and normal maps.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use fastrand::Rng;
use glam::{DVec2, DVec3};
use image::{ImageFormat, RgbaImage, imageops};
use multiplane_client::*;
use multiplane_cpu::SimdLevel;
use multiplane_proto::command::Kind;
use multiplane_proto::{
    ErrorCode, Frame, RawImage, SetBatch, SetEffect, SheetFrame, Trim, set_effect, set_sheet,
};
use multiplane_scene::{DrawList, Preparer, Stage};

use crate::properties::{commands, composite};
use crate::support::art::{self, BLACK, CLEAR, Rgba, WHITE};
use crate::support::daemon::Daemon;
use crate::support::random::{VIEWS, between, pick};
use crate::support::raw::{Stream, frame};
use crate::support::staged::apply;
use crate::support::studio::{Shot, Studio, assert_same_bytes, on, on_both};

const LIGHT_LAYER: i32 = 5;
/// Leans 45 degrees to the right.
const RIGHT: Rgba = [218, 128, 218, 255];

/// A light layer with no ambient light.
fn night(studio: &Studio) -> Batch {
    studio.effect(LIGHT_LAYER, Effect::new().ambient([0; 3]));
    studio.scene.lights(on(LIGHT_LAYER)).wait().unwrap()
}

fn middle(x: u32, y: u32) -> DVec2 {
    DVec2::new(x.into(), y.into()) + 0.5
}

/// How strong a light is, this many radii from it.
fn falloff(radii: f64) -> f64 {
    (1.0 - radii * radii).max(0.0).powi(2)
}

#[track_caller]
fn assert_red_near(shot: &Shot, levels: f64, expected: impl Fn(DVec2) -> f64) {
    for (x, y, pixel) in shot.0.enumerate_pixels() {
        let exact = expected(middle(x, y)).min(255.0);
        assert!((f64::from(pixel[0]) - exact).abs() <= levels, "{} at ({x}, {y}) is not {exact}", pixel[0]);
    }
}

fn with_normals(colors: &RgbaImage, normals: &RgbaImage) -> SheetOptions {
    art::sheet(colors).normals_rgba(normals.width(), normals.height(), normals.to_vec())
}

fn white(side: u32) -> RgbaImage {
    art::paint(side, side, |_, _| WHITE)
}

/// The normals of a low dome that fills a square.
fn dome(side: u32) -> RgbaImage {
    art::paint(side, side, |x, y| {
        let way = (middle(x, y) / f64::from(side) - 0.5) * DVec2::new(1.0, -1.0);
        let [red, green, blue] =
            (way.extend(0.6).normalize() * 127.0 + 128.5).to_array().map(|part| part as u8);
        [red, green, blue, 0]
    })
}

#[test]
fn a_point_light_falls_smoothly_to_nothing_at_its_radius() {
    on_both(|studio| {
        let (view, lights) = (studio.view_on(200, 140, WHITE), night(studio));
        for (radius, intensity) in [(0.9, 1.0), (60.0, 1.0), (60.0, 0.1), (130.0, 2.5), (66.0, 16.0)] {
            lights.set(Rows::new().xy(&[[100.25, 70.5]]).radius(radius).intensity(intensity));
            let (shot, radii) =
                (studio.shot(&view), |at: DVec2| at.distance([100.25, 70.5].into()) / f64::from(radius));
            assert_red_near(&shot, 0.75, |at| 255.0 * f64::from(intensity) * falloff(radii(at)));
            assert!(
                shot.0.enumerate_pixels().all(|(x, y, pixel)| radii(middle(x, y)) < 1.0 || pixel.0 == BLACK)
            );
        }
        lights.set(Rows::new().radius(50.0).intensity(1.0).scale_xy([2.0, -0.5]).rotation(0.5));
        assert_red_near(&studio.shot(&view), 0.75, |at| {
            let own = DVec2::from_angle(-0.5).rotate(at - DVec2::new(100.25, 70.5));
            255.0 * falloff((own / DVec2::new(100.0, 25.0)).length())
        });
    });
}

#[test]
fn lights_add_to_the_ambient_and_multiply_only_what_is_below() {
    on_both(|studio| {
        let (view, lights) =
            (studio.view(ViewOptions::new().size(40, 8).background(CLEAR).ids(true)), night(studio));
        studio.effect(LIGHT_LAYER, Effect::new().ambient([20, 40, 60]));
        studio
            .squares(8, on(0))
            .set(Rows::new().xy(&[[4.0, 4.0], [20.0, 4.0]]).frame(3).tint([255, 255, 0, 255]).id(1));
        studio.squares(8, on(9)).set(Rows::new().xy(&[[36.0, 4.0]]).frame(3).id(2));
        lights.set(
            Rows::new().xy(&[[4.5, 4.5]; 2]).radius(9.0).tint(&[[100, 0, 0, 255], [100, 200, 0, 51]]).id(3),
        );
        let image = studio.images(&[&view]).remove(0);
        assert_eq!(
            [4, 9, 20, 36].map(|x| image.pixel(x, 4)),
            [[140, 80, 0, 255], CLEAR, [20, 40, 0, 255], WHITE]
        );
        assert_eq!([4, 9, 20, 36].map(|x| image.id(x, 4)), [1, 0, 1, 2].map(Some));

        studio.scene.clear_layer_effect(LIGHT_LAYER).wait().unwrap();
        let glow = studio.images(&[&view]).remove(0);
        assert!(
            glow.pixel(9, 4)[3] > 0 && glow.id(9, 4) == Some(0),
            "on a plain layer it glows, and has no id"
        );
    });
}

#[test]
fn a_cone_lights_its_angle_and_no_more() {
    on_both(|studio| {
        let (view, lights) = (studio.view_on(150, 140, WHITE), night(studio));
        for (lit, full) in
            [(0.1, 0.05), (1.0, 1.0), (1.0, 2.0), (PI, 0.0), (5.0, 4.0), (TAU, 0.0), (0.0, 0.0)]
        {
            for (rotation, mirror) in [(0.0, 1.0), (0.8, 1.0), (-2.0, -1.0)] {
                let rows =
                    Rows::new().xy(&[[75.0, 70.0]]).radius(65.0).rotation(rotation).scale_xy([mirror, 1.0]);
                lights.set(rows.cone_soft([lit, full]));
                let (lit, full) =
                    (f64::from(lit), f64::from(if full == lit { 0.8 * lit } else { full.min(lit) }));
                for (x, y, pixel) in studio.shot(&view).0.enumerate_pixels() {
                    let way = middle(x, y) - DVec2::new(75.0, 70.0);
                    let angle =
                        2.0 * (DVec2::from_angle(rotation.into()) * f64::from(mirror)).angle_to(way).abs();
                    // The fade is smooth, and stays near to a straight line.
                    let part = ((lit - angle) / (lit - full).max(1e-4)).clamp(0.0, 1.0);
                    let slack = if angle > full - 1e-3 && angle < lit + 1e-3 { 0.22 } else { 0.0 };
                    let (whole, drawn) = (255.0 * falloff(way.length() / 65.0), f64::from(pixel[0]));
                    let on_hard_edge = lit == full && slack > 0.0;
                    let near = on_hard_edge || (drawn - whole * part).abs() <= whole * slack + 0.75;
                    assert!(
                        near,
                        "{drawn} at ({x}, {y}) in a cone of {lit} and {full}, turned by {rotation}"
                    );
                }
            }
        }
    });
}

#[test]
fn a_light_far_larger_than_the_view_keeps_its_falloff_and_its_cone() {
    on_both(|studio| {
        let (view, lights) = (studio.view_on(90, 60, WHITE), night(studio));
        for radius in [1e4, 1e7, 1e30] {
            lights.set(Rows::new().xy(&[[-radius / 2.0, 0.0]]).radius(radius).cone(TAU));
            assert_red_near(&studio.shot(&view), 0.75, |at| 255.0 * falloff(0.5 + at.x / f64::from(radius)));
            lights.set(Rows::new().xy(&[[10.25, 30.0]]).cone_soft([FRAC_PI_2, 9.0]));
            let is_lit = |x, y| middle(x, y).x - 10.25 > (middle(x, y).y - 30.0).abs();
            studio.shot(&view).assert_each(|x, y| if is_lit(x, y) { WHITE } else { BLACK });
        }
        for radius in [0.0, 1e-30, f32::MAX] {
            lights.set(Rows::new().radius(radius).scale_xy([f32::MAX, 1e-38]).rotation(1.0));
            assert!(studio.shot(&view).count(BLACK) > 90 * 50);
        }
    });
}

#[test]
fn a_light_out_of_view_reaches_in_and_thousands_out_of_range_cost_no_quad() {
    on_both(|studio| {
        let (narrow, wide) = (studio.view_on(12, 40, WHITE), studio.view_on(412, 240, WHITE));
        wide.camera(Camera::new().center(6.0, 20.0));
        let lights = night(studio);
        lights.set(
            Rows::new()
                .xy(&[[-70.0, -30.0], [40.0, 30.0]])
                .radius(&[150.0, 50.0])
                .cone(&[0.5, TAU])
                .rotation(0.6),
        );
        let (few, quads, wide) = (studio.shot(&narrow), studio.stats(&narrow).visible, studio.shot(&wide));
        few.assert_each(|x, y| wide.at(x + 200, y + 100));
        assert!(few.at(0, 18)[0] > 100);

        // Half are too far, and half are near but point away.
        let xy: Vec<_> = (0..5000).map(|at| [[900.0 + at as f32, 0.0], [20.0, 20.0]][at % 2]).collect();
        lights.append(Rows::new().xy(&xy).radius(200.0).cone(2.0).rotation(0.0));
        studio.shot(&narrow).assert_same(&few);
        assert_eq!(studio.stats(&narrow).visible, quads);
    });
}

#[test]
fn each_world_has_its_own_ambient_and_lights() {
    on_both(|studio| {
        let studio = studio.with_scene(SceneOptions::new().worlds(3));
        night(&studio).set(Rows::new().xy(&[[0.5; 2]; 2]).world(&[0, 2]).intensity(&[0.2, 0.4]));
        studio.effect(LIGHT_LAYER, Effect::new().ambient(&[[0, 0, 0], [10, 20, 30], [100, 0, 200]]));
        let image = studio.images(&[&studio.view_on(4, 4, WHITE)]).remove(0);
        assert_eq!(
            [0, 1, 2].map(|world| &image.picture(world)[..3]),
            [[51; 3], [10, 20, 30], [202, 102, 255]]
        );
    });
}

#[test]
fn a_light_hangs_from_a_node_and_is_cut_by_its_crop() {
    on_both(|studio| {
        let (view, lights, nodes) = (studio.view_on(140, 140, WHITE), night(studio), studio.nodes());
        nodes.set(Rows::new().xy(&[[70.0, 70.0]]).id(1).rotation(0.5).scale(2.0));
        lights.set(Rows::new().xy(&[[-10.0, 0.0]]).parent(1).radius(40.0).cone(1.5));
        let whole = studio.shot(&view);
        nodes.set(Rows::new().crop([20.3, 10.3]));
        let cut = studio.shot(&view);
        cut.assert_each(|x, y| {
            let own = DVec2::from_angle(-0.5).rotate(middle(x, y) - 70.0) / 2.0;
            if own.min_element() > 0.0 && own.x < 20.3 && own.y < 10.3 { whole.at(x, y) } else { BLACK }
        });
        assert!(cut.count(BLACK) < 140 * 140 - 600);
    });
}

#[test]
fn a_normal_map_gets_lamberts_share_of_what_level_ground_gets() {
    on_both(|studio| {
        let (view, lights, normals) = (studio.view((150, 150)), night(studio), dome(150));
        studio.sprites(with_normals(&white(150), &normals)).set(Rows::new().xy(&[[75.0; 2]]));
        for elevation in [0.25, 1.0, 100.0] {
            lights.set(
                Rows::new()
                    .xy(&[[20.0, 50.0]])
                    .radius(200.0)
                    .intensity(0.5)
                    .rotation(2.0)
                    .elevation(elevation),
            );
            assert_red_near(&studio.shot(&view), 2.5, |at| {
                let [x, y, z, _] = normals[(at.x as u32, at.y as u32)].0.map(|part| f64::from(part) - 128.0);
                let way = (DVec2::new(20.0, 50.0) - at) / 200.0;
                let share = DVec3::new(x, -y, z).normalize().dot((way / f64::from(elevation)).extend(1.0));
                127.5 * falloff(way.length()) * share.clamp(0.0, 2.0)
            });
        }
    });
}

#[test]
fn normals_turn_and_mirror_with_their_sprite() {
    on_both(|studio| {
        let (view, lights) = (studio.view((41, 41)), night(studio));
        // Right and up, so that no flip or turn leaves it as it is.
        let (normals, way) = (art::paint(16, 16, |_, _| [208, 168, 218, 0]), DVec2::new(80.0, -40.0) / 127.0);
        let sprites = studio.sprites(with_normals(&white(16), &normals).filter(Filter::Linear));
        let flips = [Flip::None, Flip::Horizontal, Flip::Vertical, Flip::Both];
        let poses = [(0.0, [1.0; 2]), (0.0, [2.0, 0.3]), (FRAC_PI_2, [1.0; 2]), (-2.2, [0.5, 1.5])];
        for (flip, (rotation, scale)) in flips.into_iter().flat_map(|flip| poses.map(|pose| (flip, pose))) {
            sprites.set(Rows::new().xy(&[[20.0; 2]]).flip(flip).rotation(rotation).scale_xy(scale));
            let signs = DVec2::from([1, 2].map(|bit| if flip as u8 & bit == 0 { 1.0 } else { -1.0 }));
            let turned = DVec2::from_angle(rotation.into()).rotate(way * signs);
            for toward in [DVec2::X, DVec2::NEG_Y] {
                let at = (toward * 50.0 + 20.5).as_vec2().to_array();
                lights.set(Rows::new().xy(&[at]).radius(200.0).intensity(0.5));
                let exact = 127.5 * falloff(0.25) * (90.0 / 127.0 + turned.dot(toward));
                let drawn = f64::from(studio.shot(&view).at(20, 20)[0]);
                assert!(
                    (drawn - exact).abs() < 2.5,
                    "{drawn} is not {exact}: {flip:?}, {rotation}, {scale:?}"
                );
            }
        }
    });
}

#[test]
fn normals_show_through_surfaces_and_mirror_with_a_camera_layer() {
    on_both(|studio| {
        let (view, lights) =
            (studio.view(ViewOptions::new().size(60, 40).layers([1, LIGHT_LAYER])), night(studio));
        let sheet = studio.sheet(with_normals(&white(20), &dome(20)));
        let [hidden, shown] = [0, 1].map(|layer| studio.batch(&sheet, on(layer)));
        lights.set(Rows::new().xy(&[[5.0, 0.0]]).radius(90.0));
        shown.set(Rows::new().xy(&[[30.0, 20.0]]).flip(Flip::Both));
        let direct = studio.shot(&view);
        studio.effect(1, Effect::new().opacity(1.0));
        studio.shot(&view).assert_same(&direct);
        shown.set(Rows::new().visible(false));
        hidden.set(Rows::new().xy(&[[0.0; 2]]));
        let camera = LayerCamera::new().shows([0]).viewport([0.0, 0.0, 60.0, 40.0]).flip(Flip::Both);
        studio.scene.layer_camera(1, camera).wait().unwrap();
        studio.shot(&view).assert_same(&direct);
    });
}

#[test]
fn what_has_no_normal_map_is_lit_as_if_nothing_had() {
    on_both(|studio| {
        let draw = |normal: Option<Rgba>| {
            let studio = studio.with_scene(SceneOptions::new());
            night(&studio).set(Rows::new().xy(&[[50.0, 10.0]]).radius(70.0).intensity(0.6));
            let normals = normal.map(|normal| art::paint(20, 20, |_, _| normal));
            let sheet = normals.map_or(art::sheet(&white(20)), |normals| with_normals(&white(20), &normals));
            studio.sprites(sheet).set(Rows::new().xy(&[[20.0, 10.0]]).tint([255, 0, 99, 255]));
            studio.squares(8, on(1)).set(Rows::new().xy(&[[14.0, 4.0]]).frame(3));
            studio.squares(8, on(2).blend(Blend::Multiply)).set(Rows::new().xy(&[[24.0, 14.0]]).frame(3));
            studio.shot(&studio.view_on(60, 30, WHITE))
        };
        let (plain, sloped) = (draw(None), draw(Some(RIGHT)));
        draw(Some([128, 128, 255, 0])).assert_same(&plain);
        for (x, y, pixel) in sloped.0.enumerate_pixels() {
            let is_mapped = (10..30).contains(&x) && y < 20 && !(x < 18 && y < 8);
            assert_eq!(pixel[0] > plain.at(x, y)[0], is_mapped, "at ({x}, {y})");
            assert!(is_mapped || pixel.0 == plain.at(x, y));
        }
    });
}

#[test]
fn a_packed_normal_map_is_that_of_its_source_at_every_size() {
    on_both(|studio| {
        let colors =
            art::paint(
                24,
                24,
                |x, y| if (4..20).contains(&x) && (2..12).contains(&y) { WHITE } else { CLEAR },
            );
        let packed =
            |image: &RgbaImage| imageops::rotate90(&imageops::crop_imm(image, 4, 2, 16, 10).to_image());
        let trim = Some(Trim { x: 4, y: 2, width: 24, height: 24 });
        let atlas = art::sheet(&packed(&colors))
            .packed_frame(SheetFrame { width: 10, height: 16, rotated: true, trim, ..Default::default() })
            .normals_encoded(art::encode(packed(&dome(24)), ImageFormat::Png));
        let [source, atlas, plain] =
            [with_normals(&colors, &dome(24)), atlas, art::sheet(&colors)].map(|sheet| {
                let studio = studio.with_scene(SceneOptions::new());
                night(&studio).set(Rows::new().xy(&[[0.0; 2]]).radius(200.0));
                let rows =
                    Rows::new().xy(&[[14.0, 14.0], [50.0, 30.0], [10.0, 34.0]]).scale(&[1.0, 1.7, 0.3]);
                studio.sprites(sheet.filter(Filter::Linear)).set(rows.rotation(&[0.0, 1.0, 0.0]));
                studio.shot(&studio.view((80, 60)))
            });
        atlas.assert_same(&source);
        assert!([(8, 5), (55, 24), (9, 32)].iter().all(|&(x, y)| source.at(x, y) != plain.at(x, y)));
    });
}

#[test]
fn a_normal_map_that_does_not_fit_is_rejected() {
    let studio = Studio::on_cpu();
    let page = || RawImage { width: 1, height: 1, rgba: WHITE.to_vec().into() };
    let faults = [
        (with_normals(&white(4), &white(3)), ErrorCode::Conflict, "normals_raw", "3x3"),
        (
            art::solid(1, WHITE).normals_rgba(1, 1, vec![0; 3]),
            ErrorCode::WrongLength,
            "normals_raw",
            "3 bytes",
        ),
        (art::solid(1, WHITE).normals_encoded(vec![1, 2, 3]), ErrorCode::BadImage, "normals_file", ""),
        (
            SheetOptions::pages([page(), page()]).normals_rgba(1, 1, RIGHT.to_vec()),
            ErrorCode::Conflict,
            "normals_raw",
            "one page",
        ),
    ];
    for (sheet, code, field, cause) in faults {
        let Err(Error::Rejected(error)) = studio.server.sheet(sheet).wait() else {
            panic!("{field} was taken")
        };
        assert!(
            error.code() == code && error.field.contains(field) && error.to_string().contains(cause),
            "{error}"
        );
    }
}

/// A random scene, with normal maps on most sheets and a light layer over it.
fn lit(seed: u64) -> Vec<Kind> {
    let (mut commands, rng) = (commands(seed, 40), &mut Rng::with_seed(seed));
    for command in &mut commands {
        if let Kind::SetSheet(sheet) = command
            && let Some(set_sheet::Image::Raw(image)) = sheet.image.as_ref().filter(|_| rng.u8(..4) > 0)
        {
            let rgba = image.rgba.iter().map(|_| rng.u8(..)).collect();
            sheet.normals = Some(set_sheet::Normals::NormalsRaw(RawImage { rgba, ..*image }));
        }
    }
    let kind = BatchKind::Lights.into();
    commands.push(Kind::SetBatch(SetBatch { id: 60, kind, layer: Some(LIGHT_LAYER), ..SetBatch::default() }));
    for _ in 0..8 {
        let rows = Rows::new()
            .xy(&[[(); 2].map(|()| between(rng, -20.0, 200.0))])
            .world(0)
            .radius(pick(rng, &[3.0, 60.0, 200.0, 1e6]))
            .scale_xy([(); 2].map(|()| pick(rng, &[1.0, 1.0, -0.4])))
            .rotation(between(rng, -4.0, 4.0))
            .cone_soft([(); 2].map(|()| pick(rng, &[TAU, TAU, 4.0, 1.0, 0.1])))
            .tint(rng.u32(..).to_le_bytes())
            .intensity(pick(rng, &[0.2, 1.0, 3.0]))
            .elevation(pick(rng, &[0.0, 0.25, 2.0]));
        let multiplane_proto::SetRows { columns, .. } = rows.into();
        commands.push(Kind::AppendRows(multiplane_proto::AppendRows { batch: 60, count: 1, columns }));
    }
    let of = Some(set_effect::Of::Layer(LIGHT_LAYER));
    commands
        .push(Kind::SetEffect(SetEffect { of, ambient: vec![0x2030_4000], ..SetEffect::default() }.into()));
    commands
}

#[tokio::test]
async fn random_lit_scenes_are_the_same_on_the_gpu_at_every_simd_level_and_without_shortcuts() {
    let gpu = Daemon::start(&["--backend=gpu"]);
    for seed in 20..60 {
        let mut stage = Stage::default();
        apply(&mut stage, lit(seed));
        let [fast, plain] = [true, false].map(|shortcuts| {
            let (mut preparer, mut list) = (Preparer::default(), DrawList::default());
            preparer.shortcuts = shortcuts;
            preparer.prepare(&stage, 0, &VIEWS, &mut list).unwrap();
            list
        });
        let expected = composite(&plain, SimdLevel::best(), false);
        for level in SimdLevel::available() {
            assert_same_bytes(
                &composite(&fast, level, true),
                &expected,
                &format!("scene {seed} on {}", level.name()),
            );
        }
        let request = Frame { render: VIEWS.into(), ..frame(lit(seed)) };
        let (outcome, payload) = Stream::open(&gpu.address()).await.ask(request).await;
        assert_eq!(outcome.stats.unwrap().backend(), Backend::Gpu);
        assert_same_bytes(&payload, &expected, &format!("scene {seed} on the GPU and the CPU"));
    }
}
