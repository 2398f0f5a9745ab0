//! Blurs, colour matrices and masks against floating point, and the jobs that run them.

use std::time::Instant;

use fastrand::Rng;
use image::RgbaImage;
use multiplane_client::*;
use multiplane_cpu::SimdLevel;
use multiplane_gpu::Want;
use multiplane_scene::DrawList;

use crate::properties::{composite, finished, prepare};
use crate::support::art::{self, CLEAR, Rgba, WHITE};
use crate::support::studio::{Shot, Studio, assert_same_bytes, on, on_both};

/// Shows an image on a layer, with its top left at (0, 0).
fn show(studio: &Studio, image: &RgbaImage, layer: i32) -> Sprites {
    let sprites = studio.batch(&studio.sheet(art::sheet(image).pivot(0.0, 0.0)), on(layer));
    sprites.set(Rows::new().xy(&[[0.0; 2]]));
    sprites
}

/// Red, green and blue as they show on black.
fn on_black([red, green, blue, alpha]: [f64; 4]) -> [f64; 3] {
    [red, green, blue].map(|channel| channel * alpha / 255.0)
}

#[track_caller]
fn assert_near(shot: &Shot, levels: f64, what: &str, expected: impl Fn(u32, u32) -> [f64; 3]) {
    for (x, y, pixel) in shot.0.enumerate_pixels() {
        let exact = expected(x, y);
        let near = exact.iter().zip(pixel.0).all(|(exact, drawn)| (exact - f64::from(drawn)).abs() <= levels);
        assert!(near, "{what}: {:?} at ({x}, {y}) is not {exact:?}", pixel.0);
    }
}

/// A row that is blurred, with nothing past its ends.
fn gaussian(row: &[f64], sigma: f64) -> Vec<f64> {
    let weight = |away: i32| libm::exp(-f64::from(away * away) / (2.0 * sigma * sigma));
    let whole: f64 = (-9999..=9999).map(weight).sum();
    let blurred = |at: i32| row.iter().zip(0..).map(|(value, from)| value * weight(at - from)).sum::<f64>();
    (0..row.len() as i32).map(|at| blurred(at) / whole).collect()
}

#[test]
fn a_blur_is_within_three_levels_of_a_gaussian() {
    on_both(|studio| {
        // Each channel is a column times a row, so it can be blurred one axis at a time.
        let rng = &mut Rng::with_seed(1);
        let mut line = |length: u32, channel: u32| -> Vec<f64> {
            let lit =
                |at| (20..length - 30).contains(&at) && [true, at % 2 == 0, rng.bool()][channel as usize];
            (0..length).map(lit).map(f64::from).collect()
        };
        let lines = [0, 1, 2].map(|channel| [line(150, channel), line(135, channel)]);
        let colors = |lines: &[[Vec<f64>; 2]; 3], x: u32, y: u32| {
            lines.each_ref().map(|[across, down]| 255.0 * across[x as usize] * down[y as usize])
        };
        let image = art::paint(150, 135, |x, y| {
            let [red, green, blue] = colors(&lines, x, y).map(|channel| channel as u8);
            [red, green, blue, red]
        });
        show(studio, &image, 0);
        let view = studio.view((150, 135));
        for sigma in [0.01, 0.3, 0.7, 1.5, 2.49, 2.5, 5.0, 9.99, 10.0, 20.0, 33.0, 81.0] {
            studio.effect(0, Effect::new().blur(sigma));
            let blurred =
                lines.each_ref().map(|both| both.each_ref().map(|line| gaussian(line, sigma.into())));
            assert_near(&studio.shot(&view), 3.0, &format!("a blur of {sigma}"), |x, y| {
                colors(&blurred, x, y)
            });
        }
    });
}

#[test]
fn the_widest_blur_is_a_gaussian_along_each_axis_of_a_supersampled_view() {
    let studio = Studio::on_cpu();
    studio.squares(4, on(0)).set(Rows::new().xy(&[[300.0, 100.0]]).frame(3).scale_xy([100.0, 50.0]));
    let view = studio.view(ViewOptions::new().size(600, 200).supersample(4.0, 1.0));
    let line = |length, lit: std::ops::Range<i32>| {
        (0..length).map(|at| f64::from(lit.contains(&at))).collect::<Vec<_>>()
    };
    for sigma in [1.0, 256.0] {
        studio.effect(0, Effect::new().blur(sigma));
        let drawn = gaussian(&line(2400, 400..2000), 4.0 * f64::from(sigma));
        let across: Vec<f64> = drawn.chunks(4).map(|four| four.iter().sum::<f64>() / 4.0).collect();
        let down = gaussian(&line(200, 0..200), sigma.into());
        let exact = |x: u32, y: u32| [255.0 * across[x as usize] * down[y as usize]; 3];
        assert_near(&studio.shot(&view), 3.0, &format!("a blur of {sigma}"), exact);
    }
}

#[test]
fn a_blur_leaves_what_is_flat_exactly_as_it_is() {
    on_both(|studio| {
        let (view, squares) = (studio.view_on(20, 9, CLEAR), studio.squares(4, on(0)));
        for tint in [WHITE, [1, 128, 254, 255], [255, 0, 255, 3]] {
            squares.set(Rows::new().xy(&[[0.0; 2]]).frame(3).scale(1000.0).tint(tint));
            for sigma in [0.4, 2.4, 9.9, 19.9, 80.0] {
                studio.effect(0, Effect::new().blur(sigma));
                studio.shot(&view).assert_each(|_, _| tint);
            }
        }
    });
}

#[test]
fn a_blur_keeps_its_ids_and_does_not_depend_on_what_else_is_in_its_area() {
    on_both(|studio| {
        let (view, squares) =
            (studio.view(ViewOptions::new().size(260, 150).ids(true)), studio.squares(9, on(0)));
        for sigma in [1.0, 3.0, 9.0] {
            studio.effect(0, Effect::new().blur(sigma));
            squares.set(Rows::new().xy(&[[137.5, 70.5]]).id(7));
            let alone = studio.images(&[&view]).remove(0);
            // It stretches the area over the whole view.
            let clear = show(studio, &art::paint(257, 149, |_, _| CLEAR), 0);
            assert_same_bytes(
                &alone.data,
                &studio.images(&[&view])[0].data,
                "the blur in a small area and a large",
            );
            clear.free().wait().unwrap();
            assert_eq!([132, 133, 141, 142].map(|x| alone.id(x, 70)), [0, 7, 7, 0].map(Some));
            assert!(alone.pixel(132, 70)[0] > 10);
        }
    });
}

fn noise(seed: u64) -> RgbaImage {
    let rng = &mut Rng::with_seed(seed);
    art::paint(141, 23, |x, _| [rng.u8(..), rng.u8(..), rng.u8(..), [255, rng.u8(..), 0][x as usize / 47]])
}

/// As a sheet stores it, and straight again.
fn stored(texel @ [.., alpha]: Rgba) -> [f64; 4] {
    let part = f64::from(alpha.max(1)) / 255.0;
    let [red, green, blue, _] =
        texel.map(|channel| ((f64::from(channel) * part).round() / part + 1e-9).round());
    [red, green, blue, alpha.into()]
}

#[test]
fn a_matrix_is_within_a_level_of_floating_point() {
    on_both(|studio| {
        let (image, view, rng) = (noise(2), studio.view((141, 23)), &mut Rng::with_seed(3));
        show(studio, &image, 0);
        for largest in [0.5, 1.0, 2.0, 128.0] {
            let extreme = largest == 128.0;
            let matrix: [f32; 20] = std::array::from_fn(|at| match extreme {
                true => [128.0, -128.0, rng.f32().round() * 256.0 - 128.0, 128.0][at / 5],
                false => largest * (rng.f32() * 1.5 - 0.5),
            });
            studio.effect(0, Effect::new().matrix(matrix));
            assert_near(&studio.shot(&view), 1.0, &format!("factors up to {largest}"), |x, y| {
                let texel = stored(image[(x, y)].0);
                let row = |row: usize| {
                    let terms = matrix[5 * row..].iter().zip(texel.into_iter().chain([255.0]));
                    terms.map(|(&factor, value)| f64::from(factor) * value).sum::<f64>().clamp(0.0, 255.0)
                };
                if texel[3] == 0.0 { [0.0; 3] } else { on_black(std::array::from_fn(row)) }
            });
        }
    });
}

#[test]
fn the_identity_matrix_changes_no_texel() {
    on_both(|studio| {
        show(studio, &art::paint(256, 256, |x, y| [x as u8, 255 - x as u8, 255, y as u8]), 0);
        let view = studio.view_on(256, 256, CLEAR);
        let plain = studio.shot(&view);
        studio
            .effect(0, Effect::new().matrix(std::array::from_fn::<f32, 20, _>(|at| f32::from(at % 6 == 0))));
        studio.shot(&view).assert_same(&plain);
    });
}

#[test]
fn a_mask_keeps_as_much_as_its_alpha_and_ids_where_that_is_half() {
    on_both(|studio| {
        let (image, mask) = (art::numbered(256, 3), art::paint(256, 3, |x, _| [9, 0, 0, x as u8]));
        let view = studio.view(ViewOptions::new().size(256, 3).ids(true));
        show(studio, &image, 0).set(Rows::new().id(5));
        show(studio, &mask, 1);
        for invert in [false, true] {
            studio.effect(0, Effect::new().mask(Mask::layer(1).invert(invert)));
            let kept = |x: u32| if invert { 255 - x } else { x };
            assert_near(&studio.shot(&view), 0.51, "the masked image", |x, y| {
                let [red, green, blue, _] = image[(x, y)].0.map(f64::from);
                on_black([red, green, blue, kept(x).into()])
            });
            let ids = studio.images(&[&view]).remove(0);
            (0..256).for_each(|x| assert_eq!(ids.id(x, 1), Some(if kept(x) < 128 { 0 } else { 5 })));
        }
    });
}

#[test]
fn a_pile_that_takes_several_dispatches_is_drawn_whole_in_a_surface() {
    on_both(|studio| {
        let (view, squares) =
            (studio.view(ViewOptions::new().size(12, 4).ids(true)), studio.squares(4, on(0)));
        let xy: Vec<_> = (0..40_000).map(|row| [if row == 0 { 2.0 } else { 8.0 }, 2.0]).collect();
        let frames: Vec<u32> = (0..40_000).map(|row| u32::from(row == 39_999)).collect();
        squares.set(Rows::new().xy(&xy).frame(&frames).id(&(1..=40_000).collect::<Vec<_>>()));
        studio.effect(0, Effect::new().opacity(0.5));
        let image = studio.images(&[&view]).remove(0);
        assert_eq!(
            [1, 5, 7].map(|x| image.pixel(x, 1)),
            [[128, 0, 0, 255], [0, 0, 0, 255], [0, 128, 0, 255]]
        );
        assert_eq!([1, 5, 7].map(|x| image.id(x, 1)), [1, 0, 40_000].map(Some));
    });
}

#[test]
fn many_small_surfaces_take_few_dispatches() {
    on_both(|studio| {
        let studio = studio.with_scene(SceneOptions::new().worlds(64));
        studio.squares(4, on(0).all_worlds(true)).set(Rows::new().xy(&[[4.0, 4.0]]));
        let blurs: Vec<f32> = (0..64).map(|world| 0.5 + world as f32 / 64.0).collect();
        studio.effect(0, Effect::new().blur(&blurs));
        let view = studio.view((8, 8));
        let image = studio.images(&[&view]).remove(0);
        assert_ne!(image.picture(0), image.picture(63));
        assert!(studio.stats(&view).dispatches < 20);
    });
}

/// A list that is drawn a slice at a time.
struct Drawing {
    list: DrawList,
    out: Vec<u8>,
    next: usize,
    slices: usize,
    cpu: multiplane_cpu::Scratch,
    gpu: multiplane_gpu::Scratch,
}

#[test]
fn lists_can_take_turns_and_the_cpu_can_take_over_at_any_slice() {
    let mut cpu = multiplane_cpu::Compositor::new(SimdLevel::best());
    let mut gpu = multiplane_gpu::Compositor::open(Want::Any).unwrap();
    for gpu_slices in [0, 1, 3, usize::MAX] {
        let lists = (20..).map(|seed| prepare(seed, 40, true)).filter(|list| list.jobs.all().len() > 20);
        let drawing = |list: DrawList| {
            let (cpu, gpu) = Default::default();
            Drawing { out: vec![0xcd; list.bytes()], list, next: 0, slices: 0, cpu, gpu }
        };
        let mut drawings: Vec<_> = lists.take(4).map(drawing).collect();
        while let Some(it) =
            drawings.iter_mut().filter(|it| it.next < it.list.bin_count()).min_by_key(|it| it.slices)
        {
            it.next = match it.slices < gpu_slices {
                true => gpu.draw_slice(&it.list, &mut it.gpu, &mut it.out, it.next, Instant::now()).unwrap(),
                false => cpu.draw_slice(&it.list, &mut it.cpu, &mut it.out, it.next, Some(Instant::now())),
            };
            it.slices += 1;
        }
        for Drawing { list, out, slices, .. } in drawings {
            assert!(gpu_slices > 0 || slices > list.jobs.all().last().unwrap().wave as usize);
            let whole = composite(&list, SimdLevel::best(), true);
            assert_same_bytes(
                &finished(&list, out),
                &whole,
                &format!("a list with {gpu_slices} slices on the GPU"),
            );
        }
    }
}

#[test]
fn sessions_that_draw_effects_at_once_get_their_own_pictures() {
    on_both(|studio| {
        let other = Studio::on(Server::connect(studio.server.address().clone()).wait().unwrap());
        let views = [(studio, 0), (&other, 1)].map(|(studio, frame)| {
            studio
                .squares(4, on(0))
                .set(Rows::new().xy(&[[300.0, 200.0]]).scale(130.0).rotation(0.3).frame(frame));
            studio.effect(0, Effect::new().blur(2.0 + frame as f32));
            studio.view((640, 400))
        });
        let alone = [studio.images(&[&views[0]]).remove(0), other.images(&[&views[1]]).remove(0)];
        let together = [0, 1, 0, 1].map(|at| (at, views[at].render()));
        for (at, image) in together {
            assert_same_bytes(
                &image.wait().unwrap().data,
                &alone[at].data,
                "a picture drawn in turns and alone",
            );
        }
    });
}
