//! Emitters.

use std::f32::consts::FRAC_PI_2;

use multiplane_client::*;

use crate::support::art::{self, *};
use crate::support::studio::{Shot, Studio, on_both};

/// An emitter in a scene of its own, seen through 128x128 pixels.
struct Stand {
    studio: Studio,
    batch: Batch,
    view: View,
}

impl Stand {
    fn new(studio: &Studio, sheet: Option<SheetOptions>, emitter: Emitter, rows: Rows) -> Stand {
        let studio = studio.with_scene(SceneOptions::new().interpolate(true));
        let sheet = sheet.map(|sheet| studio.sheet(sheet));
        let batch = studio.scene.emitters(sheet.as_ref(), emitter, BatchOptions::new()).wait().unwrap();
        batch.set(rows);
        Stand { view: studio.view_on(128, 128, BLACK), studio, batch }
    }

    /// Its particles are one white pixel each.
    fn of_dots(studio: &Studio, emitter: Emitter, rows: Rows) -> Stand {
        Stand::new(studio, Some(solid(1, WHITE)), emitter, rows)
    }

    fn at(&self, moment: impl Into<Moment>) -> Shot {
        self.studio.shot_at(moment, &self.view)
    }

    /// The white pixels at a tick, row by row.
    fn dots(&self, tick: u64) -> Vec<[u32; 2]> {
        dots(&self.at(Tick::At(tick)))
    }
}

fn dots(shot: &Shot) -> Vec<[u32; 2]> {
    shot.0.enumerate_pixels().filter(|(_, _, pixel)| pixel.0 == WHITE).map(|(x, y, _)| [x, y]).collect()
}

fn from(x: f32, y: f32) -> Rows {
    Rows::new().xy(&[[x + 0.5, y + 0.5]]).start(0)
}

/// Along the x axis.
fn jet(speed: f64) -> Emitter {
    Emitter::new().spread(0.0).speed(speed, speed)
}

fn fountain() -> Emitter {
    let emitter = Emitter::new().rate(3.3).burst(40).life(10.0, 50.0).speed(0.5, 2.0).area(9.0, 5.0);
    emitter.gravity(0.0, 0.03).drag(0.02).size(2.0, 7.0).growth(0.3).spin(-0.2, 0.2)
}

#[test]
fn particles_are_born_at_the_rate_from_start_until_stop_and_die() {
    on_both(|studio| {
        let stand =
            Stand::of_dots(studio, jet(2.0).rate(0.25).life(10.0, 10.0), from(4.0, 9.0).start(100).stop(116));
        for tick in [0, 99, 100, 101, 104, 109, 110, 115, 116, 121, 122, 500_u32] {
            let ages = [112, 108, 104, 100].into_iter().filter_map(|born| tick.checked_sub(born));
            let expected: Vec<_> = ages.filter(|&age| age < 10).map(|age| [4 + 2 * age, 9]).collect();
            assert_eq!(stand.dots(tick.into()), expected, "at tick {tick}");
        }
    });
}

#[test]
fn an_emitter_starts_when_its_row_is_added() {
    on_both(|studio| {
        let stand = Stand::of_dots(studio, jet(1.0).burst(1), Rows::new().count(0));
        stand.dots(70);
        stand.batch.append(Rows::new().xy(&[[0.5, 0.5]]));
        assert_eq!([stand.dots(71), stand.dots(80)], [[[0, 0]], [[9, 0]]]);
    });
}

#[test]
fn gravity_is_on_the_plane_and_drag_slows_all_motion() {
    on_both(|studio| {
        let thrown = jet(1.0).burst(1).gravity(0.5, 0.0);
        let stand = Stand::of_dots(studio, thrown, from(10.0, 10.0).rotation(FRAC_PI_2).scale(2.0));
        assert_eq!(stand.at(Tick::At(10)).count(WHITE), 4);
        assert_eq!(stand.dots(10)[3], [35, 30]);

        for drag in [1e-15, 0.1, 1.0] {
            let stand =
                Stand::of_dots(studio, jet(5.0).burst(1).gravity(0.0, 0.4).drag(drag), from(0.0, 0.0));
            let (mut at, mut velocity) = ([0.5, 0.5], [5.0, 0.0]);
            for _ in 0..20_000 {
                velocity =
                    [velocity[0], velocity[1] + 0.4e-3].map(|speed| speed * (1.0_f64 - drag).powf(1e-3));
                at = [0, 1].map(|axis| at[axis] + velocity[axis] * 1e-3);
            }
            assert_eq!(stand.dots(20), [at.map(|at| at as u32)], "with a drag of {drag}");
        }
    });
}

#[test]
fn ranges_are_filled_evenly() {
    on_both(|studio| {
        let fan = Emitter::new().burst(3000).spread(1.0).speed(6.0, 12.0);
        let polar: Vec<_> = Stand::of_dots(studio, fan, from(0.0, 64.0)).dots(10);
        let polar =
            polar.iter().map(|&[x, y]| (x as f32, y as f32 - 64.0)).map(|(x, y)| [x.hypot(y), y.atan2(x)]);
        for (axis, least, most, slack) in [(0, 60.0, 120.0, 1.0), (1, -0.5, 0.5, 0.015)] {
            let values = || polar.clone().map(|place| place[axis]);
            let ends = [values().fold(f32::MAX, f32::min), values().fold(f32::MIN, f32::max)];
            assert!((ends[0] - least).abs() < slack && (ends[1] - most).abs() < slack, "{ends:?}");
        }
        let ring =
            Stand::of_dots(studio, Emitter::new().burst(20_000).speed(5.0, 5.0), from(64.0, 64.0)).dots(10);
        assert!(
            ring.len() > 370
                && ring.iter().all(|&[x, y]| ((x as f32 - 64.0).hypot(y as f32 - 64.0) - 50.0).abs() < 0.72)
        );

        let field = Emitter::new().burst(20_000).area(39.9, 19.9);
        let shot = Stand::of_dots(studio, field, from(63.5, 63.5)).at(Tick::At(0));
        assert_eq!((shot.bounds(WHITE), shot.count(WHITE)), (Some([44, 54, 84, 74]), 800));

        let stand = Stand::of_dots(
            studio,
            Emitter::new().burst(400).area(128.0, 128.0).life(20.0, 60.0),
            from(63.5, 63.5),
        );
        let alive = [19, 30, 50, 60].map(|tick| stand.dots(tick).len());
        assert!(
            alive[0] > 385 && alive[1].abs_diff(300) < 30 && alive[2].abs_diff(100) < 30 && alive[3] == 0,
            "{alive:?}"
        );
    });
}

#[test]
fn a_particle_is_a_sprite_that_plays_frames_grows_spins_and_changes_colour() {
    on_both(|studio| {
        let art = || art::sheet(&numbered(32, 8)).cell(8, 8).pivot(0.25, 0.5);
        let emitter =
            jet(2.0).burst(1).life(32.0, 32.0).size(2.0, 2.0).growth(3.0).spin(0.125, 0.125).frames(3);
        let stand = Stand::new(studio, Some(art()), emitter, from(30.0, 60.0).frame(1).id(9));
        let colors = [WHITE, [255, 0, 255, 128]];
        stand.batch.style(Style::new().colors(Colors::steps(colors))).unwrap();
        let other = studio.with_scene(SceneOptions::new());
        let (sprite, view) = (other.sprites(art()), other.view_on(128, 128, BLACK));
        for tick in [0, 8, 12, 20, 24] {
            let rows = Rows::new().xy(&[[30.5 + 2.0 * tick as f32, 60.5]]).frame(1 + tick * 3 / 32);
            sprite.set(
                rows.scale(2.0 + tick as f32 / 8.0)
                    .rotation(tick as f32 / 8.0)
                    .tint(colors[tick as usize / 16]),
            );
            stand.at(Tick::At(tick.into())).assert_same(&other.shot(&view));
        }
        assert_eq!(stand.view.pick(78, 60).wait().unwrap(), Some(9));
    });
}

#[test]
fn with_no_sheet_a_particle_is_a_disc() {
    on_both(|studio| {
        let stand = Stand::new(studio, None, jet(1.5).burst(1).size(21.0, 21.0), from(30.0, 60.0).tint(RED));
        let other = studio.with_scene(SceneOptions::new());
        let circle = other.scene.circles(BatchOptions::new()).wait().unwrap();
        circle.set(Rows::new().xy(&[[41.0, 60.5]]).radius(10.5).fill(RED));
        stand.at(Tick::At(7)).assert_same(&other.shot(&other.view_on(128, 128, BLACK)));
    });
}

#[test]
fn a_picture_depends_on_the_seed_and_the_ticks_alone() {
    on_both(|studio| {
        let stand = |rows: Rows| Stand::new(studio, None, fountain(), rows);
        let rows = || from(64.0, 50.0).seed(5);
        let stepped = stand(rows());
        let last = (0..=30).step_by(6).map(|tick| stepped.at(Tick::At(tick))).last().unwrap();
        stand(rows()).at(Tick::At(30)).assert_same(&last);
        stand(rows().start(1 << 40)).at(Tick::At(30 + (1 << 40))).assert_same(&last);
        assert!(
            stand(rows().seed(6)).at(Tick::At(30)) != last && stand(rows().id(1)).at(Tick::At(30)) != last
        );
        // Recordings and trained policies rely on these staying the same from one version to the next.
        let few = Stand::of_dots(studio, Emitter::new().burst(2).rate(0.1).speed(1.0, 5.0), rows());
        assert_eq!(few.dots(9), [[30, 30], [31, 46], [34, 63]]);

        let between = stand(rows());
        between.at(Tick::At(20));
        between.at(Tick::At(40).fraction(0.5)).assert_same(&last);
    });
}

#[test]
fn rows_with_no_seed_or_id_differ() {
    on_both(|studio| {
        let emitter = Emitter::new().burst(1).area(100.0, 100.0);
        assert_eq!(Stand::of_dots(studio, emitter, Rows::new().xy(&[[64.0; 2]; 5])).dots(0).len(), 5);
        assert_eq!(Stand::of_dots(studio, emitter, Rows::new().xy(&[[64.0; 2]; 5]).seed(1)).dots(0).len(), 1);
    });
}

#[test]
fn a_late_tick_costs_only_the_living() {
    on_both(|studio| {
        let stand = Stand::of_dots(studio, jet(1.0).rate(0.5).life(9.0, 9.0), from(0.0, 0.0));
        for tick in [1_000_000_000, 1 << 50] {
            assert_eq!(stand.dots(tick), [0, 2, 4, 6, 8].map(|x| [x, 0]));
        }
        assert_eq!(stand.dots(i64::MAX as u64 / 2).len(), 5);
    });
}

#[test]
fn a_moving_emitter_leaves_a_trail() {
    on_both(|studio| {
        let emitter = Emitter::new().rate(1.0).life(3.0, 3.0);
        let stand =
            Stand::of_dots(studio, emitter, from(50.0, 50.0).velocity([5.0, 2.0]).rotation(FRAC_PI_2));
        assert_eq!(stand.dots(9), [[40, 46], [45, 48], [50, 50]]);
    });
}

#[test]
fn particles_show_when_their_emitter_is_out_of_view() {
    on_both(|studio| {
        let far = || from(-500.0, 64.0);
        for (emitter, rows) in [
            (jet(55.0), far()),
            (jet(-55.0), far().rotation(2.0 * FRAC_PI_2)),
            (jet(0.0).gravity(11.0, 0.0), far()),
            (jet(0.0), far().velocity([-55.0, 0.0])),
            (jet(0.0).area(1200.0, 0.0), far()),
            (jet(0.0).size(200.0, 200.0).growth(7.0), far()),
        ] {
            for sheet in [None, Some(solid(1, WHITE))] {
                let stand = Stand::new(studio, sheet, emitter.burst(50).life(11.0, 11.0), rows.clone());
                assert!(!stand.dots(10).is_empty(), "{emitter:?}");
            }
        }
    });
}

#[test]
fn a_reset_starts_its_worlds_particles_again() {
    let studio = Studio::on_cpu().with_scene(SceneOptions::new().worlds(2));
    let batch = studio.scene.emitters(None, fountain(), BatchOptions::new()).wait().unwrap();
    batch.set(Rows::new().xy(&[[32.0; 2]; 4]).world(&[0, 1, 1, 0]).start(0));
    let view = studio.view(ViewOptions::new().size(64, 64).cameras([0, 1]));
    let at = |tick| view.render_at(Tick::At(tick)).wait().unwrap();
    let early = at(5);
    assert_eq!(early.picture(0), early.picture(1));
    studio.scene.reset(&[1], false);
    at(100);
    let late = at(105);
    assert!(late.picture(1) == early.picture(1) && late.picture(0) != early.picture(0));
}

#[test]
fn a_bad_emitter_is_refused_by_name() {
    let (studio, new) = (Studio::on_cpu(), Emitter::new());
    for (emitter, code, field) in [
        (new.rate(-1.0), ErrorCode::OutOfRange, "rate"),
        (new.rate(20_000.0), ErrorCode::Limit, "rate"),
        (new.burst(u32::MAX), ErrorCode::Limit, "burst"),
        (new.life(9.0, 3.0), ErrorCode::OutOfRange, "life"),
        (new.speed(0.0, f64::NAN), ErrorCode::NotFinite, "speed.y"),
        (new.drag(1.5), ErrorCode::OutOfRange, "drag"),
        (new.size(-1.0, 1.0), ErrorCode::OutOfRange, "size.x"),
        (new.gravity(f64::INFINITY, 0.0), ErrorCode::NotFinite, "gravity.x"),
    ] {
        let made = studio.scene.emitters(None, emitter, BatchOptions::new()).wait();
        let Err(Error::Rejected(error)) = made else { panic!("{emitter:?} was taken") };
        assert!(error.code() == code && error.field.ends_with(&format!("emitter.{field}")), "{error:?}");
    }
    assert!(studio.scene.list().wait().unwrap().batches.is_empty());
}

#[test]
fn gravity_points_up_where_y_does() {
    let studio = Studio::on_cpu().with_scene(SceneOptions::new().y_up(true));
    let (sheet, emitter) = (studio.sheet(solid(1, WHITE)), Emitter::new().burst(1).gravity(0.0, -0.1));
    let batch = studio.scene.emitters(Some(&sheet), emitter, BatchOptions::new()).wait().unwrap();
    batch.set(Rows::new().xy(&[[64.5, 63.5]]));
    let stand = Stand { view: studio.view_on(128, 128, BLACK), studio, batch };
    assert_eq!([stand.dots(0), stand.dots(20)], [[[64, 64]], [[64, 84]]]);
}
