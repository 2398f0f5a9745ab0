//! Circles, rectangles, lines, arrows, polylines, polygons and bars.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, dvec2};
use multiplane_client::BatchKind::*;
use multiplane_client::*;
use multiplane_cpu::SimdLevel;
use multiplane_proto::command::Kind;
use multiplane_proto::{ErrorCode, Frame};
use multiplane_scene::{DrawList, Preparer, Stage};

use crate::properties::composite;
use crate::support::art::{BLACK, BLUE, CLEAR, GREEN, RED, WHITE};
use crate::support::coverage::{EYES, SIDE};
use crate::support::daemon::Daemon;
use crate::support::random::{VIEWS, scene, with_ids};
use crate::support::random_figures::with_figures;
use crate::support::random_tree::with_tree;
use crate::support::raw::{Stream, frame};
use crate::support::staged::apply;
use crate::support::studio::{Studio, assert_same_bytes, on_both};

const FAINT: [u8; 4] = [255, 255, 255, 128];
const GREY: [u8; 4] = [128, 128, 128, 255];

fn at(x: f32, y: f32) -> Rows {
    Rows::new().xy(&[[x, y]])
}

fn outlined(rows: Rows, width: f32) -> Rows {
    rows.fill(CLEAR).stroke(WHITE).width(width)
}

/// From a box about the origin with round corners. It is negative inside.
fn box_distance(point: DVec2, half: DVec2, radius: f64) -> f64 {
    let past = point.abs() - half + radius;
    past.max(DVec2::ZERO).length() + past.max_element().min(0.0) - radius
}

fn wide(point: [f32; 2]) -> DVec2 {
    point.map(f64::from).into()
}

fn chain_distance(point: DVec2, chain: &[[f32; 2]]) -> f64 {
    let distance = |ends: &[[f32; 2]]| {
        let (from, step) = (wide(ends[0]), wide(ends[1]) - wide(ends[0]));
        point.distance(from + step * ((point - from).dot(step) / step.length_squared()).clamp(0.0, 1.0))
    };
    chain.windows(2).map(distance).fold(f64::MAX, f64::min)
}

fn is_within(point: DVec2, ring: &[[f32; 2]]) -> bool {
    let sides = ring.iter().zip(ring.iter().cycle().skip(1)).map(|(&a, &b)| (wide(a), wide(b)));
    let crossed = sides.filter(|(a, b)| {
        (a.y > point.y) != (b.y > point.y) && point.x < a.x + (point.y - a.y) * (b.x - a.x) / (b.y - a.y)
    });
    crossed.count() % 2 == 1
}

/// Through every eye.
#[track_caller]
fn check(
    studio: &Studio,
    what: &str,
    (kind, style, rows): (BatchKind, Style, Rows),
    inside: impl Fn(DVec2) -> bool,
) {
    for eye in EYES {
        let shot = studio.sketch(kind, style.clone(), rows.clone(), eye.camera());
        shot.assert_covers(what, eye, 0.2, |point| inside(point).into());
    }
}

#[test]
fn circles_and_rectangles_cover_their_area() {
    on_both(|studio| {
        let (plain, middle) = (Style::new, dvec2(31.3, 32.6));
        for radius in [1.7, 6.0, 19.5] {
            let (rows, r) = (at(31.3, 32.6).radius(radius), f64::from(radius));
            check(studio, "disc", (Circles, plain(), rows.clone()), |p| p.distance(middle) < r);
            check(studio, "ring", (Circles, plain(), outlined(rows, 3.0)), |p| {
                (p.distance(middle) - r).abs() < 1.5
            });
        }
        let own = |p: DVec2| DVec2::from_angle(-0.3).rotate(p - middle) - dvec2(7.5, 0.0);
        let (rows, half) =
            (at(31.3, 32.6).size_xy([30.0, 17.0]).anchor([0.25, 0.5]).rotation(0.3), dvec2(15.0, 8.5));
        for radius in [0.0, 5.0, 100.0] {
            let distance = |p| box_distance(own(p), half, f64::min(radius, 8.5));
            let rows = rows.clone().radius(radius as f32);
            check(studio, "box", (Rectangles, plain(), rows.clone()), |p| distance(p) < 0.0);
            check(studio, "frame", (Rectangles, plain(), outlined(rows, 4.0)), |p| match radius {
                0.0 => (own(p).abs() - half).max_element().abs() < 2.0,
                _ => distance(p).abs() < 2.0,
            });
        }
    });
}

#[test]
fn lines_have_caps_and_dashes() {
    on_both(|studio| {
        let rows = at(12.0, 20.0).to([52.0, 50.0]).width(4.0);
        let own = |p: DVec2| dvec2(0.8, -0.6).rotate(p - dvec2(12.0, 20.0));
        for (cap, overhang, radius) in
            [(Cap::Butt, 0.0, 0.0), (Cap::Square, 2.0, 0.0), (Cap::Round, 2.0, 2.0)]
        {
            let covers = |p, from: f64, to: f64| {
                let half = dvec2((to - from) / 2.0 + overhang, 2.0);
                box_distance(own(p) - dvec2((from + to) / 2.0, 0.0), half, radius) < 0.0
            };
            check(studio, "line", (Lines, Style::new().cap(cap), rows.clone()), |p| covers(p, 0.0, 50.0));
            let dashed =
                |p| [0.0, 15.0, 30.0, 45.0].iter().any(|&from| covers(p, from, f64::min(from + 8.0, 50.0)));
            check(
                studio,
                "dashes",
                (Lines, Style::new().cap(cap), rows.clone().dash_gap([8.0, 7.0])),
                dashed,
            );
            let chain = at(12.0, 20.0).points(&[[0.0, 0.0], [16.0, 12.0], [40.0, 30.0]]).width(4.0);
            check(studio, "chain", (Polylines, Style::new().cap(cap), chain.dash_gap([8.0, 7.0])), dashed);
        }
        let arrow = rows.size_xy([12.0, 14.0]);
        check(studio, "arrow", (Arrows, Style::new(), arrow), |p| {
            let DVec2 { x, y } = own(p);
            x > 0.0 && y.abs() < if x < 38.0 { 2.0 } else { (50.0 - x) / 12.0 * 7.0 }
        });
        let ring = outlined(at(32.0, 32.0).radius(18.0), 3.0).dash_gap([9.0, 6.0]);
        check(studio, "dashed circle", (Circles, Style::new(), ring), |p| {
            (p.distance(DVec2::splat(32.0)) - 18.0).abs() < 1.5
                && (p - 32.0).to_angle().rem_euclid(TAU) * 18.0 % 15.0 < 9.0
        });
    });
}

#[test]
fn polygons_fill_even_odd() {
    let star: Vec<_> = (0..5).map(|at| DVec2::from_angle(f64::from(at) * 0.8 * PI) * 25.0 + 32.0).collect();
    let star: Vec<[f32; 2]> = star.iter().map(|point| point.as_vec2().into()).collect();
    let outer = [[8.2, 9.0], [55.0, 12.5], [30.0, 30.0], [50.0, 56.0], [10.0, 50.0]];
    let hole = [[14.0, 20.0], [24.0, 22.0], [18.0, 40.0]];
    on_both(|studio| {
        for rings in [vec![&star[..]], vec![&outer, &hole], vec![&hole]] {
            let points: Vec<_> =
                rings.iter().flat_map(|ring| ring.iter().chain(&ring[..1])).copied().collect();
            for eye in EYES {
                // It is faint, since the edges of an opaque one are made stronger.
                let rows = at(0.0, 0.0).points(&points).fill([255, 255, 255, 51]);
                studio.sketch(Polygons, Style::new(), rows, eye.camera()).assert_covers(
                    "polygon",
                    eye,
                    0.02,
                    |p| 0.2 * (rings.iter().filter(|ring| is_within(p, ring)).count() % 2) as f64,
                );
            }
        }
    });
}

#[test]
fn a_translucent_stroke_is_never_drawn_twice() {
    let chain =
        [[8.0, 8.0], [50.0, 14.0], [12.0, 20.0], [30.0, 55.0], [31.0, 54.0], [34.0, 5.0], [56.0, 50.0]];
    on_both(|studio| {
        let (round, rows) = (Style::new().cap(Cap::Round), at(0.0, 0.0).width(7.0).stroke(FAINT));
        for eye in EYES {
            let shot = studio.sketch(Polylines, round.clone(), rows.clone().points(&chain), eye.camera());
            shot.assert_covers("polyline", eye, 0.27, |p| 0.5 * f64::from(chain_distance(p, &chain) < 3.5));
        }
        for (kind, rows) in [
            (Polylines, rows.clone().points(&chain)),
            (Polygons, rows.clone().points(&chain).fill(CLEAR)),
            (Arrows, rows.clone().to([60.0, 50.0])),
            (Lines, rows.clone().to([60.0, 50.0]).dash_gap([4.0, 2.0])),
            (Rectangles, rows.clone().size(90.0).fill(CLEAR).dash_gap([20.0, 3.0])),
        ] {
            let shot = studio.sketch(kind, round.clone(), rows, Camera::new());
            assert!(shot.count(GREY) > 200 && shot.0.pixels().all(|pixel| pixel[0] <= 128), "{kind:?}");
        }
    });
}

/// Its last point is its first, but for rounding.
fn laps(count: u32, steps: u32, radius: f64) -> Vec<[f32; 2]> {
    let point = |step| DVec2::from_angle(TAU * f64::from(step) / f64::from(steps)) * radius;
    (0..=count * steps).map(|step| point(step).as_vec2().into()).collect()
}

#[test]
fn a_stroke_that_goes_over_itself_covers_its_union() {
    let mut rng = fastrand::Rng::with_seed(7);
    let shaky: Vec<_> =
        laps(1, 2000, 25.0).iter().map(|point| point.map(|side| side + 0.1 * (rng.f32() - 0.5))).collect();
    on_both(|studio| {
        let sketch = |kind, rows| studio.sketch(kind, Style::new().cap(Cap::Round), rows, Camera::new());
        for (points, width, half) in
            [(&laps(20, 200, 25.0), 1.0, 0.5), (&laps(20, 200, 25.0), 0.3, 0.15), (&shaky, 3.0, 1.53)]
        {
            let shot = sketch(Polylines, at(32.0, 32.0).points(points).width(width));
            shot.assert_covers("laps", EYES[0], 0.1, |p| {
                f64::from(((p - 32.0).length() - 25.0).abs() < half)
            });
        }
        let dots = sketch(Lines, at(-9.0, 30.3).to([80.0, 30.3]).width(8.0).dash(0.8));
        dots.assert_covers("dashes", EYES[0], 0.1, |p| f64::from((p.y - 30.3).abs() < 4.0));
    });
    let studio = Studio::on_cpu();
    let [once, often] = [3, (1 << 18) + 1].map(|count| {
        let points: Vec<_> = [[5.0, 32.3], [60.0, 32.3]].into_iter().cycle().take(count).collect();
        studio.sketch(Polylines, Style::new(), at(0.0, 0.0).points(&points).width(6.0), Camera::new())
    });
    assert_eq!(often.at(32, 32), WHITE);
    often.assert_same(&once);
}

#[test]
fn a_ring_closes_in_spite_of_rounding() {
    let rough = [laps(1, 4, 25.0), laps(1, 5, 10.0)];
    let exact = rough.clone().map(|ring| [&ring[..ring.len() - 1], &ring[..1]].concat());
    assert!(rough[0] != exact[0] && rough[1] != exact[1]);
    let studio = Studio::on_cpu();
    let sketch = |kind, points: &[[f32; 2]]| {
        let rows = at(32.0, 32.0).points(points).stroke(RED).width(4.0);
        studio.sketch(kind, Style::new(), rows, Camera::new())
    };
    sketch(Polygons, &rough.concat()).assert_same(&sketch(Polygons, &exact.concat()));
    sketch(Polylines, &rough[0]).assert_same(&sketch(Polylines, &exact[0]));
    let road = sketch(Polygons, &[[-20.0, -9.0], [1e8, -9.0], [1e8, 9.0], [-20.0, 9.0]]);
    assert_eq!(road.bounds(WHITE), Some([14, 25, 64, 39]));
}

#[test]
fn small_polygons_stay_near_their_weight() {
    let studio = Studio::on_cpu();
    let places: Vec<_> = (0..36).map(|at| [at % 6, at / 6].map(|step| 2.0 + 9.17 * step as f32)).collect();
    for (width, height, slack) in [(5.0, 3.0, 0.15), (3.0, 3.0, 0.02)] {
        let triangles = vec![vec![[0.0, 0.0], [width, 0.0], [width / 2.0, height]]; 36];
        let rows = Rows::new().xy(&places).points(&triangles);
        let weight = studio.sketch(Polygons, Style::new(), rows, Camera::new()).weight();
        assert!((weight / f64::from(18.0 * width * height) - 1.0).abs() < slack, "{width} wide: {weight}");
    }
}

#[test]
fn nothing_shows_between_polygons_that_share_edges() {
    let mut rng = fastrand::Rng::with_seed(3);
    let knots: Vec<[f32; 2]> = (0..24 * 24)
        .map(|at| [at % 24, at / 24].map(|step| step as f32 * 9.0 - 70.0 + 3.0 * rng.f32()))
        .collect();
    let cells = (0..23 * 24).filter(|at| at % 24 < 23);
    let halves = cells.flat_map(|at| [[at, at + 1, at + 25], [at, at + 24, at + 25]]);
    let mesh: Vec<Vec<_>> = halves.map(|corners| corners.map(|at| knots[at]).into()).collect();
    on_both(|studio| {
        for eye in EYES {
            let rows = Rows::new().count(mesh.len() as u32).points(&mesh);
            studio.sketch(Polygons, Style::new(), rows.clone(), eye.camera()).assert_each(|_, _| WHITE);
            let shot = studio.sketch(Polygons, Style::new(), rows.fill(FAINT), eye.camera());
            assert!(shot.0.pixels().all(|pixel| pixel[0].abs_diff(128) <= 2), "{eye:?}");
        }
        let comb =
            [[2.0, 2.0], [62.0, 3.0], [61.0, 60.0], [40.0, 45.0], [30.0, 62.0], [20.0, 44.0], [3.0, 61.0]];
        let shot =
            studio.sketch(Polygons, Style::new(), at(0.0, 0.0).points(&comb).fill(FAINT), Camera::new());
        assert!((5..42).all(|y| (5..59).all(|x| shot.at(x, y) == GREY)));
    });
}

#[test]
fn edges_on_whole_pixels_are_crisp() {
    let corners = [[0.0, 0.0], [20.0, 0.0], [20.0, 10.0], [0.0, 10.0], [0.0, 0.0]];
    on_both(|studio| {
        let boxed = || at(10.0, 20.0).size_xy([20.0, 10.0]).anchor([0.0, 0.0]);
        for (kind, rows, bounds, count) in [
            (Rectangles, boxed(), [10, 20, 30, 30], 200),
            (Bars, boxed(), [10, 20, 30, 30], 200),
            (Polygons, at(10.0, 20.0).points(&corners), [10, 20, 30, 30], 200),
            (Lines, at(10.0, 25.0).to([30.0, 25.0]).width(10.0), [10, 20, 30, 30], 200),
            (Lines, at(10.5, 20.0).to([10.5, 30.0]), [10, 20, 11, 30], 10),
            (Rectangles, outlined(boxed(), 2.0), [9, 19, 31, 31], 120),
            (Polygons, outlined(at(10.0, 20.0).points(&corners), 2.0), [9, 19, 31, 31], 120),
            (Polylines, at(10.0, 20.0).points(&corners).width(2.0), [9, 19, 31, 31], 120),
        ] {
            let shot = studio.sketch(kind, Style::new(), rows, Camera::new());
            assert_eq!((shot.bounds(WHITE), shot.count(WHITE)), (Some(bounds), count), "{kind:?}");
            assert_eq!(shot.count(BLACK), 64 * 64 - count, "{kind:?}");
        }
    });
}

#[test]
fn what_is_finer_than_a_pixel_keeps_its_weight_as_it_moves() {
    on_both(|studio| {
        for step in 0..8 {
            let (x, y) = (10.0 + 0.13 * step as f32, 10.0 + 0.37 * step as f32);
            let (here, far) = (|| at(x, y), [x + 30.0, y + 30.0]);
            let diagonal = 30.0 * 2f64.sqrt();
            for (kind, rows, area) in [
                (Circles, here().radius(0.4), PI * 0.16),
                (Circles, here().radius(1.2), PI * 1.44),
                (Circles, here().radius(1.6), PI * 2.56),
                (Circles, outlined(here().radius(6.0), 0.2), TAU * 6.0 * 0.2),
                (Rectangles, here().size_xy([0.3, 9.0]).rotation(0.4), 2.7),
                (Lines, here().to(far).width(0.2), diagonal * 0.2),
                (Lines, here().to(far).dash_gap([0.001, 0.003]), diagonal / 4.0),
                (Polylines, here().points(&[[0.0, 0.0], [30.0, 0.0], [30.0, 20.0]]).width(0.1), 5.0),
                (Polygons, here().points(&[[0.0, 0.0], [30.0, 30.0], [30.0, 30.4]]), 6.0),
            ] {
                let weight = studio.sketch(kind, Style::new(), rows, Camera::new()).weight();
                assert!(
                    (weight / area - 1.0).abs() < 0.05,
                    "{kind:?} weighs {weight}, not {area}, at step {step}"
                );
            }
        }
    });
}

#[test]
fn what_is_far_larger_than_the_view_is_exact_in_it() {
    on_both(|studio| {
        let plain = Style::new;
        for size in [300.0, 1e4, 1.6e7] {
            let (r, center) = (f64::from(size), dvec2(32.0, 30.0 + f64::from(size)));
            let circle = at(32.0, 30.0 + size).radius(size);
            check(studio, "disc", (Circles, plain(), circle.clone()), |p| p.distance(center) < r);
            check(studio, "ring", (Circles, plain(), outlined(circle, 5.0)), |p| {
                (p.distance(center) - r).abs() < 2.5
            });
        }
        for radius in [0.0, 9.0] {
            let corner = at(20.0, 25.5).size(1e9).anchor([0.0, 0.0]).radius(radius as f32);
            let own = |p: DVec2| p - dvec2(20.0, 25.5) - 500.0;
            check(studio, "corner", (Rectangles, plain(), corner), |p| {
                box_distance(own(p), DVec2::splat(500.0), radius) < 0.0
            });
        }
        let dashed = |p: DVec2| (p.y - 30.3).abs() < 1.5 && (p.x + 1e9) % 12.0 < 7.0;
        let line = at(-1e9, 30.3).width(3.0).dash_gap([7.0, 5.0]);
        check(studio, "dashes", (Lines, plain(), line.to([1e9, 30.3])), dashed);
        let wedge = [[30.0, 30.0], [1e9, 30.0], [1e9, 1e9]];
        let shot = studio.sketch(Polygons, plain(), at(0.0, 0.0).points(&wedge), Camera::new());
        assert!((31..64).all(|x| (30..=x).all(|y| shot.at(x, y) == WHITE) && shot.at(x - 1, x) == BLACK));
    });
}

#[test]
fn only_what_is_seen_of_a_long_chain_matters() {
    let wave = |x: i32| [x as f32, 30.0 + [0.0, 3.0, 6.0, 3.0][(x / 4).rem_euclid(4) as usize]];
    on_both(|studio| {
        for (kind, rows) in
            [(Polylines, at(0.0, 0.0).width(2.0).dash(5.0)), (Polygons, at(0.0, 0.0).fill(FAINT))]
        {
            // Each step is 5 long, so the dashes of both begin alike.
            let [long, short] = [2_000_000, 160].map(|reach| {
                let ends = [[reach as f32, 90.0], [-reach as f32, 90.0]];
                let points: Vec<_> = (-reach..=reach).step_by(4).map(wave).chain(ends).collect();
                studio.sketch(kind, Style::new(), rows.clone().points(&points), Camera::new())
            });
            assert!(short.weight() > 50.0);
            assert!(long.0.iter().zip(short.0.iter()).all(|(a, b)| a.abs_diff(*b) <= 1), "{kind:?}");
        }
    });
}

#[test]
fn pixel_sizes_and_strokes_ignore_the_camera() {
    on_both(|studio| {
        let pixels = Style::new().pixel_size(true).pixel_stroke(true);
        let marker = at(32.0, 32.0).size_xy([20.0, 8.0]).radius(3.0).stroke(RED).width(2.0);
        let shots = EYES.map(|eye| studio.sketch(Rectangles, pixels.clone(), marker.clone(), eye.camera()));
        assert_eq!(shots[0].bounds(WHITE), Some([23, 29, 41, 35]));
        shots.iter().for_each(|shot| shot.assert_same(&shots[0]));

        let corners = [[-9.0, -3.0], [9.0, -3.0], [9.0, 3.0], [-9.0, 3.0], [-9.0, -3.0]];
        for eye in EYES {
            let marker = at(32.0, 32.0).points(&corners);
            let shot = studio.sketch(Polygons, pixels.clone(), marker.clone(), eye.camera());
            assert_eq!((shot.bounds(WHITE), shot.count(WHITE)), (Some([23, 29, 41, 35]), 108));
            let shot = studio.sketch(Polylines, pixels.clone(), marker.width(2.0), eye.camera());
            assert_eq!((shot.bounds(WHITE), shot.count(WHITE)), (Some([22, 28, 42, 36]), 96));
        }

        let (strokes, zoomed) =
            (Style::new().pixel_stroke(true), Camera::new().center(0.0, 0.0).zoom_xy(10.0, 5.0));
        let frame = outlined(at(0.0, 0.0).size(4.0), 2.0);
        let shot = studio.sketch(Rectangles, strokes.clone(), frame, zoomed);
        assert_eq!((shot.bounds(WHITE), shot.count(WHITE)), (Some([11, 21, 53, 43]), 240));
        let shot = studio.sketch(Lines, strokes, at(-2.0, 0.0).to([2.0, 0.0]).width(2.0).dash(5.0), zoomed);
        assert_eq!((shot.bounds(WHITE), shot.count(WHITE)), (Some([12, 31, 47, 33]), 40));
    });
}

#[test]
fn shapes_lie_on_the_ground_and_bars_stand_on_it() {
    on_both(|studio| {
        let isometric = studio.with_scene(SceneOptions::new().isometric(32.0, 16.0));
        let view = isometric.view((SIDE, SIDE));
        view.camera(Camera::new().center(0.0, 0.0));
        isometric.figures(Circles, Style::new()).set(at(0.0, 0.0).radius(1.0));
        let ground = |p: DVec2| {
            dvec2((p.x - 32.0) / 32.0 + (p.y - 32.0) / 16.0, (p.y - 32.0) / 16.0 - (p.x - 32.0) / 32.0)
        };
        isometric
            .shot(&view)
            .assert_covers("ellipse", EYES[0], 0.15, |p| f64::from(ground(p).length() < 1.0));

        let upwards = studio.with_scene(SceneOptions::new().y_up(true));
        let view = upwards.view((SIDE, SIDE));
        upwards.figures(Rectangles, Style::new()).set(at(4.0, 4.0).size(6.0).anchor([0.0, 0.0]));
        let bar = at(20.0, 20.0).anchor([0.0, 0.0]).value(0.25).back(BLUE);
        upwards.figures(Bars, Style::new().colors(Colors::steps([RED, GREEN]))).set(bar);
        let shot = upwards.shot(&view);
        assert_eq!(shot.bounds(WHITE), Some([4, 54, 10, 60]));
        assert_eq!((shot.bounds(RED), shot.bounds(BLUE)), (Some([20, 44, 28, 48]), Some([28, 44, 52, 48])));
    });
}

#[test]
fn nothing_shows_between_the_parts_of_a_bar() {
    on_both(|studio| {
        for radius in [0.0, 4.0, 1000.0] {
            let rows =
                at(32.0, 32.0).size_xy([50.0, 10.0].map(|side| side * f32::max(1.0, radius))).radius(radius);
            let whole = studio.sketch(Bars, Style::new(), rows.clone(), Camera::new());
            let rows = rows.value(0.5 + 0.3 / 50.0 / f32::max(1.0, radius)).back([255, 0, 0, 255]);
            let parted = studio.sketch(Bars, Style::new(), rows, Camera::new());
            assert!(whole.0.pixels().zip(parted.0.pixels()).all(|(a, b)| a[0] == b[0]), "radius {radius}");
            assert!(
                parted.at(31, 32) == WHITE
                    && parted.at(32, 32)[1].abs_diff(77) <= 1
                    && parted.at(33, 32) == RED
            );
        }
    });
}

#[test]
fn ids_follow_coverage_in_each_world() {
    on_both(|studio| {
        let studio = studio.with_scene(SceneOptions::new().worlds(3));
        let view = studio.view(ViewOptions::new().size(SIDE, SIDE).ids(true));
        let row = |world: u32| at(30.3, 30.0).world(world).id(world + 1).rotation(0.5);
        studio.figures(Circles, Style::new()).set(row(0).radius(11.0));
        studio.figures(Rectangles, Style::new()).set(outlined(row(1).size(30.0), 4.0));
        studio.figures(Arrows, Style::new()).set(row(2).to([60.0, 30.0]).width(4.0));
        let image = studio.images(&[&view]).remove(0);
        let ids: Vec<u32> = bytemuck::pod_collect_to_vec(image.ids.as_ref().unwrap());
        for (world, ids) in (0..3).zip(ids.chunks(64 * 64)) {
            let expected =
                image.picture(world).chunks(4).map(|pixel| if pixel[0] >= 128 { world + 1 } else { 0 });
            assert!(ids.contains(&(world + 1)) && expected.eq(ids.iter().copied()), "world {world}");
        }
        assert_eq!([30, 50].map(|x| view.pick(x, 30).wait().unwrap()), [Some(1), None]);
    });
}

#[test]
fn any_points_at_all_are_drawn_or_refused() {
    let studio = Studio::on_cpu();
    let (view, polygons) = (studio.view((512, 512)), studio.figures(Polygons, Style::new()));
    let mut rng = fastrand::Rng::with_seed(5);
    let mut scribble = |count: usize, side: u32| -> Vec<[f32; 2]> {
        // The first is never repeated, so it is one ring.
        let rest = (0..count).map(|_| [(); 2].map(|()| (rng.u32(..side) * (512 / side)) as f32));
        [[0.5; 2]].into_iter().chain(rest).collect()
    };
    for (count, side) in (0..300).map(|round| (round % 40, [2, 8, 512][round % 3])).chain([(2000, 512)]) {
        let points = scribble(count, side);
        polygons.set(at(0.0, 0.0).points(&points));
        let shot = studio.shot(&view);
        for (x, y) in (0..200).map(|at| (at * 37 % 512, at * 101 % 512)) {
            let point = dvec2(x.into(), y.into()) + 0.5;
            if chain_distance(point, &[&points[..], &points[..1]].concat()) > 0.75 {
                assert_eq!(
                    shot.at(x, y),
                    if is_within(point, &points) { WHITE } else { BLACK },
                    "{points:?}"
                );
            }
        }
    }
    polygons.set(at(0.0, 0.0).points(&scribble(1_000_000, 2)).scale(2.0).stroke(WHITE).width(1.0));
    match view.render().wait() {
        Err(Error::Rejected(error)) => assert_eq!(error.code(), ErrorCode::Limit),
        _ => panic!("a million edges across the view were drawn"),
    }
    studio.shot(&view);
}

fn random_scene(seed: u64, wild: bool) -> Vec<Kind> {
    let figures = with_figures(seed, wild, with_ids(seed, scene(seed, 4)));
    if seed.is_multiple_of(3) { with_tree(seed, figures) } else { figures }
}

/// `None` if it is too much to draw.
fn prepare(seed: u64, wild: bool) -> Option<DrawList> {
    let (mut stage, mut list) = (Stage::default(), DrawList::default());
    apply(&mut stage, random_scene(seed, wild));
    Preparer::default().prepare(&stage, 0, &VIEWS, &mut list).ok().map(|_| list)
}

#[tokio::test]
async fn random_figures_have_the_same_bytes_however_they_are_drawn() {
    let (daemon, mut hash, mut drawn) =
        (Daemon::start(&["--backend=gpu"]), xxhash_rust::xxh3::Xxh3::new(), 0);
    for (seed, wild) in (0..60).map(|seed| (seed, seed >= 20)) {
        let Some(list) = prepare(seed, wild) else { continue };
        let plain = composite(&list, SimdLevel::best(), false);
        for level in SimdLevel::available() {
            assert_same_bytes(
                &plain,
                &composite(&list, level, true),
                &format!("scene {seed} on {}", level.name()),
            );
        }
        let request = Frame { render: VIEWS.into(), ..frame(random_scene(seed, wild)) };
        let (_, payload) = Stream::open(&daemon.address()).await.ask(request).await;
        assert_same_bytes(&payload, &plain, &format!("scene {seed} on the GPU and the CPU"));
        drawn += 1;
        if !wild && !seed.is_multiple_of(3) {
            hash.update(&plain);
        }
    }
    assert!(drawn >= 50, "only {drawn} scenes were drawn");
    assert_eq!(format!("{:016x}", hash.digest()), "040c7f8aec77a5ff");
}
