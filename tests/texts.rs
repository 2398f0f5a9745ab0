//! Text: where it goes, and how it looks at any size and turn.

use std::f32::consts::{FRAC_PI_2, PI};

use multiplane_client::*;

use crate::support::art::*;
use crate::support::studio::{Shot, Studio, on_both};

/// From DejaVu Sans's own tables, in ems.
const ASCENT: f32 = 1901.0 / 2048.0;
const LINE: f32 = 2384.0 / 2048.0;
/// The left, top, right and bottom of its "I" from the origin, and its advance.
const STEM: [f32; 4] = [201.0 / 2048.0, -1493.0 / 2048.0, 403.0 / 2048.0, 0.0];
const STEM_ADVANCE: f32 = 604.0 / 2048.0;

pub fn label(text: &str, size: f32) -> Rows {
    Rows::new().xy(&[[8.0, 8.0]]).anchor([0.0, 0.0]).size(size).text(text)
}

/// White on black, by itself in a view of 256x128.
pub fn draw_with(studio: &Studio, style: Style, rows: Rows) -> Shot {
    let studio = studio.with_scene(SceneOptions::new());
    studio.scene.batch(BatchKind::Texts, None, BatchOptions::new(), style).wait().unwrap().set(rows);
    studio.shot(&studio.view_on(256, 128, BLACK))
}

pub fn draw(studio: &Studio, rows: Rows) -> Shot {
    draw_with(studio, Style::new(), rows)
}

fn texts(studio: &Studio) -> Batch {
    studio.scene.texts(BatchOptions::new()).wait().unwrap()
}

/// In pixels.
pub fn ink(shot: &Shot) -> f32 {
    shot.0.pixels().map(|pixel| f32::from(pixel[0]) / 255.0).sum()
}

/// The left, top, right and bottom of the ink in some rows.
fn extent_in(shot: &Shot, rows: std::ops::Range<u32>) -> [f32; 4] {
    let inked = shot.0.enumerate_pixels().filter(|(_, y, pixel)| rows.contains(y) && pixel[0] >= 100);
    let boxes = inked.map(|(x, y, _)| [x, y, x + 1, y + 1].map(|side| side as f32));
    boxes
        .reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])])
        .expect("it is blank")
}

fn extent(shot: &Shot) -> [f32; 4] {
    extent_in(shot, 0..u32::MAX)
}

#[track_caller]
fn assert_near<const N: usize>(found: [f32; N], expected: [f32; N], slack: f32) {
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= slack), "{found:?}, not {expected:?}");
}

/// How much two pictures differ, as a part of the first's ink.
fn difference(a: &Shot, b: &Shot) -> f32 {
    a.0.pixels().zip(b.0.pixels()).map(|(a, b)| f32::from(a[0].abs_diff(b[0])) / 255.0).sum::<f32>() / ink(a)
}

#[test]
fn a_glyph_has_the_place_and_area_that_its_font_gives_it() {
    on_both(|studio| {
        for size in [9.0, 16.0, 37.3, 100.0] {
            let shot = draw(studio, label("I", size));
            let area = (STEM[2] - STEM[0]) * -STEM[1] * size * size;
            assert_near([ink(&shot) / area], [1.0], 0.01);
            let edges = [STEM[0], ASCENT + STEM[1], STEM[2], ASCENT].map(|ems| 8.0 + ems * size);
            assert_near(extent(&shot), edges, 1.1);
        }
    });
}

#[test]
fn the_anchor_is_a_fraction_of_the_box() {
    on_both(|studio| {
        let at = |anchor: [f32; 2]| {
            extent(&draw(studio, label("III\nI", 20.0).xy(&[[128.0, 64.0]]).anchor(anchor)))
        };
        let [left, top, ..] = at([0.0, 0.0]);
        for anchor @ [x, y] in [[1.0, 0.0], [0.5, 0.5], [0.0, 1.0], [-1.0, 0.25]] {
            let found = at(anchor);
            assert_near([left - found[0], top - found[1]], [x * 60.0 * STEM_ADVANCE, y * 40.0 * LINE], 1.0);
        }
    });
}

#[test]
fn lines_wrap_between_words_or_else_within_them() {
    on_both(|studio| {
        for (wrapped, broken) in [
            ("one two three four", "one two\nthree four"),
            ("x MMMMMMMMMMMMMM", "x\nMMMMMM\nMMMMMM\nMM"),
            ("a well-balanced", "a well-\nbalanced"),
        ] {
            draw(studio, label(wrapped, 16.0).wrap(90.0)).assert_same(&draw(studio, label(broken, 16.0)));
        }
        // A box narrower than a letter holds one on each line, with its accent.
        draw(studio, label("ax\u{301}c", 16.0).wrap(1.0))
            .assert_same(&draw(studio, label("a\nx\u{301}\nc", 16.0)));
    });
}

#[test]
fn lines_are_aligned_in_the_box() {
    on_both(|studio| {
        let bearing = 20.0 * STEM[0];
        let lines = |rows: Rows| {
            let shot = draw(studio, rows);
            [8..31, 31..54]
                .map(|rows| extent_in(&shot, rows))
                .map(|[left, _, right, _]| [left - bearing, right + bearing])
        };
        let short = 20.0 * STEM_ADVANCE;
        for (align, part) in [(Align::Left, 0.0), (Align::Center, 0.5), (Align::Right, 1.0)] {
            for (wrap, width) in [(0.0, 11.0 * short), (200.0, 200.0)] {
                let [_, second] = lines(label("IIIIIIIIIII\nI", 20.0).wrap(wrap).align(align));
                let left = 8.0 + (width - short) * part;
                assert_near(second, [left, left + short], 1.0);
            }
        }
        let [first, last] = lines(label("III II IIII IIIIIIIIII", 20.0).wrap(100.0).align(Align::Justify));
        assert_near(first, [8.0, 108.0], 1.0);
        assert_near(last, [8.0, 8.0 + 10.0 * short], 1.0);
    });
}

#[test]
fn every_kind_of_newline_ends_a_line_and_tabs_go_to_stops() {
    on_both(|studio| {
        let plain = draw(studio, label("ab\n\ncd", 16.0));
        assert_near([extent(&plain)[3]], [8.0 + 16.0 * (2.0 * LINE + ASCENT)], 1.0);
        for newline in ["\r\n", "\r", "\u{2028}", "\u{2029}", "\u{85}"] {
            draw(studio, label(&["ab", "", "cd"].join(newline), 16.0)).assert_same(&plain);
        }
        let right = |text| extent(&draw(studio, label(text, 16.0)))[2];
        assert_eq!([right("i\tI"), right("mm\tI")], [right("        I"); 2]);
        assert_eq!(right("mmm\tI"), right("\t\tI"));
        for blank in ["", " ", "\t\n", "\u{200b}"] {
            assert_eq!(ink(&draw(studio, label(blank, 16.0))), 0.0);
        }
    });
}

#[test]
fn text_is_kerned_joined_and_put_in_the_order_of_reading() {
    on_both(|studio| {
        let shot = |text: &str| draw(studio, label(text, 24.0));
        assert!(extent(&shot("AVAVAV"))[2] < extent(&shot("AAAVVV"))[2] - 4.0);
        shot("e\u{301}").assert_same(&shot("é"));
        // U+202D lays out what follows from left to right, as it is written.
        for (read, seen) in [
            ("a \u{5d0}\u{5d1} \u{5d2} z", "\u{202d}a \u{5d2} \u{5d1}\u{5d0} z"),
            ("\u{5d0}\u{5d1} 12 (\u{5d2})", "\u{202d}(\u{5d2}) 12 \u{5d1}\u{5d0}"),
            ("\u{628}\u{64a}\u{62a}", "\u{202d}\u{fe96}\u{fef4}\u{fe91}"),
        ] {
            assert!(difference(&shot(read), &shot(seen)) < 0.02, "{read}");
        }
        let word = "\u{5d0}\u{5d1}\u{5d2}".repeat(5);
        let [long, wrapped] =
            [0.0, 60.0].map(|wrap| ink(&draw(studio, label(&format!("a \u{5d3} {word}"), 16.0).wrap(wrap))));
        assert_near([wrapped / long], [1.0], 0.01);
    });
}

#[test]
fn a_missing_glyph_is_a_box() {
    on_both(|studio| {
        let shot = draw(studio, label("\u{4e2d}", 60.0));
        let [left, top, right, bottom] = extent(&shot).map(|side| side as u32);
        assert_eq!(shot.at((left + right) / 2, (top + bottom) / 2), BLACK);
        assert!(
            (left + 1..right - 1).all(|x| shot.at(x, top + 1) == WHITE && shot.at(x, bottom - 2) == WHITE)
        );
        assert!(
            (top + 1..bottom - 1).all(|y| shot.at(left + 1, y) == WHITE && shot.at(right - 2, y) == WHITE)
        );
        draw(studio, label("\u{10ffff}", 60.0)).assert_same(&shot);
    });
}

#[test]
fn zoom_and_scale_give_the_pixels_of_a_larger_size() {
    on_both(|studio| {
        let rows = |size| {
            label("Crisp text", size).xy(&[[128.0, 64.0]]).anchor([0.5, 0.5]).width(size / 16.0).stroke(RED)
        };
        let large = draw(studio, rows(40.0));
        draw(studio, rows(10.0).scale(4.0)).assert_same(&large);
        let (batch, view) = (texts(studio), studio.view_on(256, 128, BLACK));
        batch.set(rows(2.5));
        view.camera(Camera::new().center(128.0, 64.0).zoom(16.0));
        studio.shot(&view).assert_same(&large);

        batch.style(Style::new().pixel_size(true).pixel_stroke(true)).unwrap();
        batch.set(rows(40.0));
        view.camera(Camera::new().zoom(0.3).rotation(1.0));
        studio.shot(&view).assert_same(&large);
    });
}

#[test]
fn text_stays_upright_in_every_kind_of_scene() {
    on_both(|studio| {
        let rows = || label("Up", 30.0).xy(&[[0.0, 0.0]]);
        let flat = draw(studio, rows().xy(&[[128.0, 64.0]]));
        for options in [SceneOptions::new().y_up(true), SceneOptions::new().isometric(64.0, 32.0)] {
            let studio = studio.with_scene(options);
            texts(&studio).set(rows());
            let view = studio.view_on(256, 128, BLACK);
            view.camera(Camera::new().center(0.0, 0.0));
            studio.shot(&view).assert_same(&flat);
        }
    });
}

#[test]
fn mirrors_and_quarter_turns_move_pixels_and_change_none() {
    on_both(|studio| {
        let rows = || label("Rag\n7", 21.0).xy(&[[64.0, 64.0]]);
        let plain = draw(studio, rows());
        let check = |rows: Rows, from: fn(u32, u32) -> (u32, u32)| {
            let moved = |x, y| if x < 128 { plain.0[from(x, y)].0 } else { BLACK };
            assert!(difference(&draw(studio, rows), &Shot(paint(256, 128, moved))) < 0.002);
        };
        check(rows().scale_xy([-1.0, 1.0]), |x, y| (127 - x, y));
        check(rows().rotation(PI), |x, y| (127 - x, 127 - y));
        check(rows().rotation(FRAC_PI_2), |x, y| (y, 127 - x));
    });
}

#[test]
fn turned_and_sheared_text_is_like_a_larger_picture_of_it_shrunk() {
    on_both(|studio| {
        for (size, turn, squash) in [(14.0, 0.5, 1.0), (30.0, -2.0, 1.0), (70.0, 0.3, 1.0), (30.0, 0.8, 0.4)]
        {
            let studio = studio.with_scene(SceneOptions::new());
            texts(&studio).set(Rows::new().xy(&[[0.0, 0.0]]).text("Hog").size(size).rotation(turn));
            let [plain, fine] = [1.0, 4.0].map(|times| {
                let view = studio
                    .view(ViewOptions::new().size(160, 128).background(BLACK).supersample(times, times));
                view.camera(Camera::new().center(0.0, 0.0).zoom_xy(1.0, squash));
                studio.shot(&view)
            });
            assert_near([ink(&plain) / ink(&fine)], [1.0], 0.02);
            assert!(difference(&fine, &plain) < 0.25, "{} at size {size}", difference(&fine, &plain));
        }
    });
}

#[test]
fn tiny_text_keeps_its_ink() {
    on_both(|studio| {
        let per_em =
            |size: f32, turn| ink(&draw(studio, label("small print", size).rotation(turn))) / (size * size);
        for (size, turn) in [(4.0, 0.0), (1.5, 0.0), (0.75, 0.0), (3.0, 0.4)] {
            assert_near([per_em(size, turn) / per_em(32.0, 0.0)], [1.0], 0.06);
        }
        assert_eq!(ink(&draw(studio, label("gone", 1e-6))) + ink(&draw(studio, label("gone", 0.0))), 0.0);
    });
}

#[test]
fn a_glyph_larger_than_the_view_has_sharp_edges_and_no_seams() {
    on_both(|studio| {
        let (batch, view) = (texts(studio), studio.view_on(600, 300, BLACK));
        let rows = label("I", 2048.0).xy(&[[0.0, 0.0]]).fill(WHITE).stroke(RED);
        batch.style(Style::new().pixel_stroke(true)).unwrap();
        batch.set(rows.width(10.0));
        for zoom in [2.0, 1e3, 1e7] {
            // On the top left corner of the stem.
            view.camera(Camera::new().center(201.0, 1901.0 - 1493.0).zoom(zoom));
            let shot = studio.shot(&view);
            assert_eq!((shot.bounds(WHITE), shot.count(WHITE)), (Some([300, 150, 600, 300]), 300 * 150));
            assert_eq!(shot.bounds(RED), Some([290, 140, 600, 300]));
            assert_eq!([shot.at(294, 144), shot.at(291, 141)], [RED, BLACK]);
        }
        batch.set(label("Ogre", 4096.0).scale(3e38).rotation(1.0).width(3e38));
        studio.shot(&view);
    });
}

#[test]
fn an_outline_is_outside_of_the_ink_and_under_all_of_it() {
    on_both(|studio| {
        let plain = draw(studio, label("WAVE", 50.0));
        let outlined = draw(studio, label("WAVE", 50.0).width(4.0).stroke(BLUE));
        outlined.assert_each(|x, y| {
            let level = plain.at(x, y)[0];
            [level, level, if level > 0 { 255 } else { outlined.at(x, y)[2] }, 255]
        });
        let ring = draw(studio, label("I", 100.0).width(3.0).stroke(RED).fill(CLEAR));
        let (width, height) = ((STEM[2] - STEM[0]) * 100.0, -STEM[1] * 100.0);
        assert_near([ink(&ring)], [6.0 * (width + height) + 9.0 * PI], 3.0);
    });
}

#[test]
fn a_label_is_picked_on_its_ink() {
    on_both(|studio| {
        texts(studio).set(label("Oo", 60.0).id(7).tint([255, 255, 255, 255]));
        let view = studio.view(ViewOptions::new().size(128, 96).background(BLACK).ids(true));
        let image = studio.images(&[&view]).remove(0);
        for (x, y) in (0..96).flat_map(|y| (0..128).map(move |x| (x, y))) {
            assert_eq!(image.id(x, y) == Some(7), image.pixel(x, y)[0] >= 128, "at ({x}, {y})");
        }
        assert_eq!([14, 32].map(|x| view.pick(x, 42).wait().unwrap()), [Some(7), None]);
    });
}

#[test]
fn a_changed_row_looks_as_a_new_one_does() {
    on_both(|studio| {
        let (batch, view) = (texts(studio), studio.view_on(256, 128, BLACK));
        let rows = |(text, size, wrap, align)| label(text, size).wrap(wrap).align(align);
        let mut now = ("one two three", 16.0, 0.0, Align::Left);
        batch.set(rows(now));
        for step in 0..5 {
            studio.shot(&view).assert_same(&draw(studio, rows(now)));
            let change;
            (change, now) = match step {
                0 => (Rows::new().wrap(80.0), (now.0, now.1, 80.0, now.3)),
                1 => (Rows::new().size(24.0), (now.0, 24.0, now.2, now.3)),
                2 => (Rows::new().align(Align::Right), (now.0, now.1, now.2, Align::Right)),
                _ => (Rows::new().text("four five"), ("four five", now.1, now.2, now.3)),
            };
            batch.set(change);
        }
    });
}

#[test]
fn the_longest_texts_of_any_characters_draw() {
    let studio = Studio::on_cpu();
    let pool = "aZ 1\t\n(!\u{0}\u{301}\u{5d0}\u{644}\u{627}\u{4e2d}\u{200d}\u{202b}\u{202a}\u{202c}\u{2067}\u{2069}\u{1c}\u{1f600}\u{a0}";
    let (pool, mut rng): (Vec<_>, _) = (pool.chars().collect(), fastrand::Rng::with_seed(3));
    for round in 0..24 {
        let few = rng.choose_multiple(pool.iter(), 1 + round);
        let mut text: String =
            "ok".chars().chain((0..65_536).map(|_| *few[rng.usize(..few.len())])).collect();
        text.truncate(text.floor_char_boundary(65_536));
        let rows = label(&text, 12.0)
            .wrap([200.0, 5.0, 0.0][round % 3])
            .align([Align::Left, Align::Justify][round % 2]);
        let shot = draw(&studio, rows);
        assert!(ink(&shot) > 0.0, "{few:?}");
    }
}

#[test]
fn too_much_to_rasterise_is_refused() {
    let studio = Studio::on_cpu();
    let (batch, view) = (texts(&studio), studio.view_on(1024, 1024, BLACK));
    batch.set(label("Kept", 16.0));
    let before = studio.shot(&view);
    // Accents take no room, so these all cover the view.
    batch.set(label(&"\u{301}".repeat(30_000), 4096.0).width(3000.0));
    let Err(Error::Rejected(error)) = view.render().wait() else { panic!("it was drawn") };
    assert_eq!(error.code(), ErrorCode::Limit);
    studio.shot(&view).assert_same(&before);
}
