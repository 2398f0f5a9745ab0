//! Grids of numbers, and colour maps.

use glam::{DVec2, dvec2};
use multiplane_client::BatchKind::Heatmaps;
use multiplane_client::*;
use multiplane_proto::ErrorCode;

use crate::support::art::{BLACK, BLUE, GREEN, RED, WHITE};
use crate::support::coverage::{EYES, Eye, SIDE};
use crate::support::studio::{Shot, Studio, on_both};

const NAN: f32 = f32::NAN;
const PITCH: f64 = 0.866_025_403_784_438_6;

fn grid(cells: [u32; 2], value: impl Fn(u32, u32) -> f32) -> Rows {
    let values: Vec<f32> = (0..cells[0] * cells[1]).map(|at| value(at % cells[0], at / cells[0])).collect();
    Rows::new().xy(&[[0.0, 0.0]]).cells(cells).values(&values)
}

fn grays(tiling: Tiling) -> Style {
    Style::new().colors("gray").tiling(tiling)
}

fn speckle(x: u32, y: u32) -> f32 {
    ((x * 7 + y * 13 + x * y) % 5) as f32 / 4.0
}

/// The column and row of the nearest hexagon of width 1, in rows that start at the origin.
fn hexagon(point: DVec2) -> [i32; 2] {
    let middle = |[x, y]: [i32; 2]| {
        dvec2(f64::from(x) + 0.5 + f64::from(y & 1) / 2.0, (f64::from(y) + 2.0 / 3.0) * PITCH)
    };
    let near =
        (0..9).map(|at| [point.x.floor() as i32 + at % 3 - 1, (point.y / PITCH).floor() as i32 + at / 3 - 1]);
    near.min_by(|&a, &b| middle(a).distance_squared(point).total_cmp(&middle(b).distance_squared(point)))
        .unwrap()
}

fn speckle_within([x, y]: [i32; 2], [columns, rows]: [i32; 2]) -> f64 {
    if (0..columns).contains(&x) && (0..rows).contains(&y) { speckle(x as u32, y as u32).into() } else { 0.0 }
}

/// Upright cells have whole pixels, and others are anti-aliased.
#[track_caller]
fn assert_squares(shot: &Shot, eye: Eye, level: impl Fn(DVec2) -> f64) {
    if eye.rotation != 0.0 {
        return shot.assert_covers("squares", eye, 0.2, level);
    }
    shot.assert_each(|x, y| {
        let gray = (level(eye.world(dvec2(x.into(), y.into()) + 0.51)) * 256.0).min(255.0) as u8;
        [gray, gray, gray, 255]
    });
}

#[test]
fn cells_on_whole_pixels_have_exactly_their_colors() {
    on_both(|studio| {
        for y_up in [false, true] {
            let studio = studio.with_scene(SceneOptions::new().y_up(y_up));
            let view = studio.view((300, 20));
            let map = studio.figures(Heatmaps, Style::new().colors(Colors::steps([RED, GREEN, BLUE])));
            let value = |x: u32, y: u32| [10.0, 11.0, 12.0, NAN][(x + 2 * y) as usize % 4];
            map.set(grid([97, 3], value).xy(&[[2.0, 1.0]]).size_xy([3.0, 5.0]).range([10.0, 12.0]));
            let expect = |colors: [[u8; 4]; 4]| {
                studio.shot(&view).assert_each(|x, y| match (x, if y_up { 19 - y } else { y }) {
                    (x @ 2..293, y @ 1..16) => colors[((x - 2) / 3 + 2 * ((y - 1) / 5)) as usize % 4],
                    _ => BLACK,
                })
            };
            expect([RED, GREEN, BLUE, BLACK]);
            map.set(Rows::new().range([11.5, 9.0]));
            expect([GREEN, RED, RED, BLACK]);
            map.style(Style::new().colors(Colors::steps([WHITE, BLUE]))).unwrap();
            expect([BLUE, WHITE, WHITE, BLACK]);
        }
    });
}

#[test]
fn every_category_gets_its_own_color() {
    on_both(|studio| {
        for (count, range) in [(10, [0.0, 0.0]), (10, [0.0, 10.0]), (49, [0.0, 49.0]), (200, [0.0, 199.0])] {
            let (studio, color) = (studio.with_scene(SceneOptions::new()), |at: u32| [at as u8, 9, 9, 255]);
            let style = Style::new().colors(Colors::steps((0..count).map(color)));
            studio.figures(Heatmaps, style).set(grid([count, 1], |x, _| x as f32).range(range));
            studio.shot(&studio.view((count, 1))).assert_each(|x, _| color(x));
        }
    });
}

#[test]
fn a_category_keeps_its_color_whichever_others_are_present() {
    on_both(|studio| {
        let colors = [RED, GREEN, BLUE, WHITE];
        let map = studio.figures(Heatmaps, Style::new().colors(Colors::steps(colors)));
        let view = studio.view((2, 1));
        for present in [[0, 1], [1, 2], [2, 2], [3, 0], [3, 9]] {
            map.set(grid([2, 1], |x, _| present[x as usize] as f32));
            studio.shot(&view).assert_each(|x, _| colors[usize::min(present[x as usize], 3)]);
        }
    });
}

#[test]
fn every_tiling_covers_its_cells() {
    on_both(|studio| {
        let rows = grid([6, 5], speckle).xy(&[[9.3, 12.0]]).size(7.0);
        let own = |point: DVec2| (point - dvec2(9.3, 12.0)) / 7.0;
        for eye in EYES {
            let sketch = |tiling| studio.sketch(Heatmaps, grays(tiling), rows.clone(), eye.camera());
            let square = |p| speckle_within(own(p).floor().as_ivec2().into(), [6, 5]);
            assert_squares(&sketch(Tiling::Square), eye, square);
            sketch(Tiling::HexRows)
                .assert_covers("rows", eye, 0.2, |p| speckle_within(hexagon(own(p)), [6, 5]));
            sketch(Tiling::HexColumns).assert_covers("columns", eye, 0.2, |p| {
                let [y, x] = hexagon(dvec2(own(p).y, own(p).x));
                speckle_within([x, y], [6, 5])
            });
            sketch(Tiling::Smooth).assert_covers("smooth", eye, 0.2, |p| {
                let at = (own(p) - 0.5).clamp(DVec2::ZERO, dvec2(5.0, 4.0));
                let weight = |x: u32, y: u32| (1.0 - (at - dvec2(x.into(), y.into())).abs()).max(DVec2::ZERO);
                let taps = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y)| (at.x as u32 + x, at.y as u32 + y));
                let level: f64 = taps
                    .iter()
                    .map(|&(x, y)| weight(x, y).element_product() * f64::from(speckle(x, y)))
                    .sum();
                level * f64::from(own(p).min_element() > 0.0 && own(p).cmplt(dvec2(6.0, 5.0)).all())
            });
        }
    });
}

#[test]
fn there_is_no_seam_between_cells_at_any_size() {
    on_both(|studio| {
        for tiling in [Tiling::Square, Tiling::Smooth, Tiling::HexRows, Tiling::HexColumns] {
            for (size, eye) in [0.45, 1.7, 5.3, 3000.0, 1e9].into_iter().zip(EYES.into_iter().cycle()) {
                let rows =
                    grid([200, 200], |_, _| 1.0).xy(&[[32.0, 32.0]]).anchor([0.5, 0.5]).range([0.0, 1.0]);
                studio
                    .sketch(Heatmaps, grays(tiling), rows.size(size), eye.camera())
                    .assert_each(|_, _| WHITE);
            }
        }
    });
}

#[test]
fn the_sides_of_huge_cells_are_in_their_places() {
    on_both(|studio| {
        for (size, eye) in [900.0, 3e4, 1e9].into_iter().flat_map(|size| EYES.map(|eye| (size, eye))) {
            let rows = grid([4, 4], speckle).xy(&[[30.3, 35.0]]).size(size as f32).anchor([0.5, 0.5]);
            let own = |point: DVec2| (point - dvec2(30.3, 35.0)) / size;
            let shot = studio.sketch(Heatmaps, grays(Tiling::Square), rows.clone(), eye.camera());
            assert_squares(&shot, eye, |p| speckle_within((own(p) + 2.0).floor().as_ivec2().into(), [4, 4]));
            let shot = studio.sketch(Heatmaps, grays(Tiling::HexRows), rows, eye.camera());
            let middle = dvec2(2.25, 13.0 / 6.0 * PITCH);
            // The largest are drawn as polygons are, whose edges reach further so that they leave no seam.
            shot.assert_covers(
                "hexagons",
                eye,
                if size * eye.zoom.max_element() > 1024.0 { 0.55 } else { 0.2 },
                |p| speckle_within(hexagon(own(p) + middle), [4, 4]),
            );
        }
    });
}

#[test]
fn a_shrunken_grid_is_averaged() {
    on_both(|studio| {
        for size in [0.6, 0.31, 0.07] {
            let rows = grid([1000, 1000], |x, y| ((x + y) % 2) as f32).xy(&[[-0.4, -2.0]]).size(size);
            let shot = studio.sketch(Heatmaps, grays(Tiling::Square), rows, Camera::new());
            assert!(shot.0.pixels().all(|pixel| pixel[0].abs_diff(128) <= 1), "at size {size}");
        }
        let speck = grid([30, 30], |_, _| 1.0).xy(&[[9.9, 9.2]]).range([0.0, 1.0]).size(0.02);
        let weight = studio.sketch(Heatmaps, grays(Tiling::Square), speck, Camera::new()).weight();
        assert!((weight - 0.36).abs() < 0.03, "{weight}");
    });
}

#[test]
fn a_vast_grid_is_right_wherever_the_camera_goes() {
    on_both(|studio| {
        let (view, map) = (studio.view((SIDE, 2)), studio.figures(Heatmaps, grays(Tiling::Square)));
        let is_lit = |x: u32, y: u32| (x + y).is_multiple_of(3);
        map.set(grid([16_384, 260], |x, y| is_lit(x, y).into()));
        for left in [0, 250, 9_001, 16_384 - SIDE] {
            view.camera(Camera::new().center(f64::from(left + SIDE / 2), 1.0));
            studio.shot(&view).assert_each(|x, y| if is_lit(left + x, y) { WHITE } else { BLACK });
        }
    });
}

#[test]
fn each_world_has_its_own_grid_and_ids_skip_what_is_clear() {
    on_both(|studio| {
        let studio = studio.with_scene(SceneOptions::new().worlds(2));
        let view = studio.view(ViewOptions::new().size(2, 1).ids(true));
        let rows = Rows::new().xy(&[[0.0; 2]; 2]).world(&[0, 1]).id(&[7, 8]).cells([2, 1]).range([0.0, 1.0]);
        studio.figures(Heatmaps, grays(Tiling::Square)).set(rows.values(&[vec![1.0, NAN], vec![0.0, 1.0]]));
        let image = studio.images(&[&view]).remove(0);
        assert_eq!(image.data, [WHITE, BLACK, BLACK, WHITE].as_flattened());
        assert_eq!(bytemuck::pod_collect_to_vec::<u8, u32>(&image.ids.unwrap()), [7, 0, 8, 8]);
    });
}

#[test]
fn color_maps_are_found_by_name() {
    let studio = Studio::on_cpu();
    let (view, map) = (studio.view((3, 1)), studio.figures(Heatmaps, Style::new()));
    map.set(grid([3, 1], |x, _| [f32::NEG_INFINITY, -5.0, 5.0][x as usize]));
    let ends = || {
        let shot = studio.shot(&view);
        assert_eq!(shot.at(0, 0), shot.at(1, 0));
        [1, 2].map(|x| u32::from_be_bytes(shot.at(x, 0)) >> 8)
    };
    assert_eq!(ends(), [0x440154, 0xfde725]);
    for (name, expected) in
        [("MAGMA_r", [0xfcfdbf, 0x000004]), ("bwr", [0x0000ff, 0xff0000]), ("tab10", [0x1f77b4, 0x17becf])]
    {
        map.style(Style::new().colors(name)).unwrap();
        assert_eq!(ends(), expected, "{name}");
    }
    for (colors, code, words) in [
        (Colors::named("sunset"), ErrorCode::OutOfRange, "viridis, plasma"),
        (Colors::gradient([RED; 257]), ErrorCode::Limit, "256"),
    ] {
        map.style(Style::new().colors(colors)).unwrap();
        let Err(Error::Rejected(error)) = view.render().wait() else { panic!("a bad map was taken") };
        assert!(error.code() == code && error.rule.contains(words), "{error}");
    }
    assert_eq!(ends(), [0x1f77b4, 0x17becf]);
}
