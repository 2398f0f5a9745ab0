//! Clips, and drawing between ticks. Both go with a row's id.

use multiplane_client::proto::Play;
use multiplane_client::*;

use crate::support::art::*;
use crate::support::studio::{Studio, assert_same_bytes, on_both};

const COLORS: [Rgba; 4] = [RED, GREEN, BLUE, WHITE];

fn in_a_row(count: usize) -> Rows {
    Rows::new().xy(&(0..count).map(|x| [x as f32 + 0.5, 0.5]).collect::<Vec<_>>())
}

/// Ends a tick, and returns the frame at each pixel that has one.
fn frames(studio: &Studio, view: &View) -> Vec<usize> {
    studio
        .shot(view)
        .0
        .pixels()
        .filter_map(|pixel| COLORS.iter().position(|&color| color == pixel.0))
        .collect()
}

/// Clip 0 counts through the frames, a tick each, and clip 1 counts down.
fn counters(studio: &Studio) -> (Sprites, View) {
    let count = |name, frames: [u32; 4]| Clip::new(name, frames).ticks([1.0]);
    (
        studio.sprites(palette(1).clip(count("up", [0, 1, 2, 3])).clip(count("down", [3, 2, 1, 0]))),
        studio.view((4, 1)),
    )
}

#[test]
fn clips_loop_stop_and_bounce_at_the_tick_rate() {
    on_both(|studio| {
        let studio = studio.with_scene(SceneOptions::new().tick_rate(30.0));
        let clip = |name, play| {
            Clip::new(name, [0, 1, 2]).milliseconds([100.0 / 3.0, 200.0 / 3.0, 100.0 / 3.0]).play(play)
        };
        let sheet = palette(1)
            .clip(clip("loop", Play::Loop))
            .clip(clip("once", Play::Once))
            .clip(clip("bounce", Play::PingPong));
        studio.sprites(sheet).set(in_a_row(4).clip(&[0, 1, 2, -1]).frame(3));
        let view = studio.view((4, 1));
        for tick in 0..26 {
            let expected =
                [[0, 1, 1, 2][tick % 4], [0, 1, 1, 2][tick.min(3)], [0, 1, 1, 2, 1, 1][tick % 6], 3];
            assert_eq!(frames(&studio, &view), expected, "at {tick}");
        }
    });
}

#[test]
fn a_clip_starts_when_it_changes_or_when_told() {
    on_both(|studio| {
        let (sprites, view) = counters(studio);
        studio.scene.render_at(Tick::At(101), &[]).wait().unwrap();
        sprites.set(in_a_row(3).clip(0));
        assert_eq!(frames(studio, &view), [0, 0, 0]);
        sprites.set(in_a_row(3).clip(&[0, 1, 0]));
        assert_eq!(frames(studio, &view), [1, 3, 1]);
        sprites.patch(Select::Rows(&[0, 1]), Rows::new().clip(1));
        sprites.append(Rows::new().xy([3.5, 0.5]));
        assert_eq!(frames(studio, &view), [3, 2, 2, 0]);
        sprites.set(Rows::new().clip(0).start(&[105, 104, -2, 900]));
        assert_eq!(frames(studio, &view), [0, 1, 3, 0]);
        studio.scene.reset(&[0], false);
        assert_eq!([frames(studio, &view), frames(studio, &view)], [[0; 4], [1, 1, 1, 0]]);
    });
}

#[test]
fn clips_go_with_ids() {
    on_both(|studio| {
        let (sprites, view) = counters(studio);
        sprites.set(in_a_row(3).id(&[10, 20, 30]).clip(&[0, 1, 0]).start(&[0, 0, -1]));
        assert_eq!(frames(studio, &view), [0, 3, 1]);
        sprites.set(in_a_row(2).id(&[30, 20]));
        assert_eq!(frames(studio, &view), [2, 2]);
        sprites.set(in_a_row(3).id(&[40, 20, 30]).clip(&[0, 1, 0]));
        assert_eq!(frames(studio, &view), [0, 1, 3]);
        sprites.remove(Select::Ids(&[40]));
        assert_eq!(frames(studio, &view), [0, 0]);
    });
}

struct Glide {
    studio: Studio,
    view: View,
    dots: Sprites,
}

impl Glide {
    fn new() -> Glide {
        let studio = Studio::on_cpu().with_scene(SceneOptions::new().interpolate(true));
        Glide { view: studio.view((100, 1)), dots: studio.sprites(solid(1, RED).pivot(0.0, 0.0)), studio }
    }

    fn at(xs: &[f32]) -> Rows {
        Rows::new().xy(&xs.iter().map(|&x| [x, 0.0]).collect::<Vec<_>>())
    }

    /// Where the dots are.
    fn draw(&self, tick: Tick, fraction: f64) -> Vec<u32> {
        let image = self.view.render_at(tick.fraction(fraction)).wait().unwrap();
        (0..100).filter(|&x| image.pixel(x, 0) == RED).collect()
    }

    fn halfway(&self) -> Vec<u32> {
        self.draw(Tick::Next, 0.5)
    }
}

#[test]
fn a_tick_can_be_drawn_at_any_point_on_the_way() {
    let glide = Glide::new();
    glide.dots.set(Glide::at(&[10.0]));
    assert_eq!(glide.halfway(), [10]);
    glide.dots.set(Glide::at(&[99.0]));
    glide.studio.scene.list().wait().unwrap();
    glide.dots.set(Glide::at(&[40.0]));
    assert_eq!(glide.draw(Tick::Next, 0.0), [10]);
    assert_eq!([1.0 / 3.0, 2.0 / 3.0, 1.0].map(|part| glide.draw(Tick::Keep, part)), [[20], [30], [40]]);
    assert_eq!(glide.halfway(), [40]);
    glide.dots.configure(BatchOptions::new().origin(20.0, 0.0));
    assert_eq!(glide.halfway(), [50]);
    glide.dots.set(Glide::at(&[0.0]).teleport(true));
    assert_eq!(glide.halfway(), [20]);
    glide.dots.set(Glide::at(&[10.0]));
    assert_eq!(glide.halfway(), [25]);
    glide.dots.set(Glide::at(&[50.0]));
    glide.studio.scene.reset(&[0], false);
    assert_eq!(glide.halfway(), [70]);
}

#[test]
fn no_sprite_slides_into_another() {
    let glide = Glide::new();
    glide.dots.set(Glide::at(&[0.0, 40.0, 80.0]).id(&[1, 2, 3]));
    glide.halfway();
    glide.dots.set(Glide::at(&[84.0, 44.0, 20.0]).id(&[3, 2, 4]));
    assert_eq!(glide.halfway(), [20, 42, 82]);
    glide.dots.remove(Select::Rows(&[0]));
    glide.dots.append(Glide::at(&[90.0]).id(5));
    glide.dots.set(Glide::at(&[48.0, 24.0, 94.0]));
    assert_eq!(glide.halfway(), [22, 46, 94]);
    glide.dots.patch(Select::Rows(&[0]), Glide::at(&[70.0]).id(6));
    assert_eq!(glide.halfway(), [24, 70, 94]);

    // With no ids, a removal still says which row went, but a shorter array does not.
    let glide = Glide::new();
    glide.dots.set(Glide::at(&[0.0, 40.0, 80.0]));
    glide.halfway();
    glide.dots.remove(Select::Rows(&[0]));
    glide.dots.set(Glide::at(&[44.0, 84.0]));
    assert_eq!(glide.halfway(), [42, 82]);
    glide.dots.set(Glide::at(&[88.0]));
    assert_eq!(glide.halfway(), [88]);
}

#[test]
fn cameras_glide_too_unless_they_teleport() {
    let glide = Glide::new();
    glide.dots.set(Glide::at(&[50.0]));
    glide.halfway();
    glide.view.camera(Camera::new().center(70.0, 0.5));
    assert_eq!(glide.halfway(), [40]);
    glide.view.camera(Camera::new().center(30.0, 0.5));
    glide.view.teleport();
    assert_eq!(glide.halfway(), [70]);
    glide.view.follow(Follow::sprite(&glide.dots, 0).offset(0.0, 0.5)).unwrap();
    glide.halfway();
    glide.dots.set(Glide::at(&[500.0]));
    assert_eq!([glide.draw(Tick::Next, 0.2), glide.draw(Tick::Keep, 0.6)], [[50], [50]]);
}

#[test]
fn between_ticks_looks_like_the_tick_between() {
    let studio = Studio::on_cpu();
    let sheet =
        studio.sheet(sheet(&numbered(32, 8)).cell(8, 8).clip(Clip::new("", [0, 1, 2, 3]).ticks([1.0])));
    let draw = |states: [(u64, f32); 2], fraction| {
        let studio = studio.with_scene(SceneOptions::new().interpolate(true));
        studio
            .scene
            .parallax(&sheet, ParallaxOptions::new().repeat(true, true).scroll(0.125, 0.0))
            .wait()
            .unwrap();
        let (view, sprite) = (studio.view((40, 40)), studio.batch(&sheet, BatchOptions::new()));
        for (tick, t) in states {
            // The angle passes through a whole turn by the short way.
            let angle = (6.0 + t).rem_euclid(std::f32::consts::TAU);
            sprite.set(
                Rows::new()
                    .xy(&[[12.0 + 8.0 * t, 30.0]])
                    .z(12.0 * t)
                    .scale(1.0 + 2.0 * t)
                    .rotation(angle)
                    .clip(0),
            );
            view.camera(Camera::new().zoom(4f64.powf(t.into()) / 2.0));
            studio.scene.render_at(Tick::At(tick), &[]).wait().unwrap();
        }
        view.render_at(Tick::Keep.fraction(fraction)).wait().unwrap().data
    };
    assert_same_bytes(&draw([(0, 0.0), (4, 1.0)], 0.5), &draw([(0, 0.0), (2, 0.5)], 1.0), "the pictures");
}

#[test]
fn changes_between_the_pictures_of_a_tick_stop_nothing_from_gliding() {
    let glide = Glide::new();
    let hud = glide.studio.sprites(solid(1, BLUE));
    glide.dots.set(Glide::at(&[10.0, 20.0]).id(&[1, 2]));
    glide.view.follow(Follow::sprite(&glide.dots, 1).offset(0.0, 0.5)).unwrap();
    glide.halfway();
    glide.dots.set(Glide::at(&[30.0, 20.0]));
    assert_eq!(glide.draw(Tick::Next, 0.25), [50, 55]);
    hud.set(Glide::at(&[0.0]));
    glide.dots.append(Glide::at(&[40.0]).id(3));
    glide.view.camera(Camera::new().zoom(1.0));
    assert_eq!([0.75, 1.0].map(|part| glide.draw(Tick::Keep, part)), [[45, 50, 65], [40, 50, 60]]);
    glide.dots.set(Glide::at(&[30.0, 10.0, 44.0]));
    assert_eq!(glide.halfway(), [35, 50, 64]);
}

#[test]
fn moving_maps_and_parallax_layers_glide() {
    let glide = Glide::new();
    let (scene, sheet) = (&glide.studio.scene, glide.studio.sheet(solid(1, RED)));
    let (raft, sky) =
        (scene.tilemap(&sheet, TilemapOptions::new()), scene.parallax(&sheet, ParallaxOptions::new()));
    let (raft, sky) = (raft.wait().unwrap(), sky.wait().unwrap());
    raft.patch(&[[0, 0]], Tiles::new().tile(0));
    glide.halfway();
    raft.configure(TilemapOptions::new().origin(20.0, 0.0));
    sky.set_offset(60.0, 0.0);
    assert_eq!([glide.halfway(), glide.halfway()], [[10, 30], [20, 60]]);
}

#[test]
fn things_start_with_the_next_tick_whatever_its_number_and_again_if_it_goes_back() {
    let studio = Studio::on_cpu();
    let (sprites, view) = counters(&studio);
    studio.scene.step().wait().unwrap();
    let sheet = studio.sheet(solid(1, BLACK));
    let sky =
        studio.scene.parallax(&sheet, ParallaxOptions::new().layer(-1).scroll(0.125, 0.0)).wait().unwrap();
    sprites.set(in_a_row(1).clip(0));
    studio.scene.reset(&[0], false);
    view.shake(Shake::new(0.25).duration(2.0));
    view.lenses().wait().unwrap();
    for first in [1002, 7] {
        for age in 0..3 {
            let image = view.render_at(Tick::At(first + age)).wait().unwrap();
            let camera = image.cameras().next().unwrap();
            assert_eq!(
                (image.pixel(0, 0), camera.tick, camera.center[0] != 2.0),
                (&COLORS[age as usize][..], age, age < 2)
            );
            assert_eq!(sky.uv().wait().unwrap(), [age as f64 / 8.0, 0.0]);
        }
    }
}
