//! On seeded random scenes with trees and effects: nothing that is remembered shows, and picks agree with id images.

use fastrand::Rng;
use multiplane_client::Rows;
use multiplane_cpu::SimdLevel;
use multiplane_proto::command::Kind;
use multiplane_proto::{Camera, Frame, Pick, SetCamera, SetLayer, SetView};
use multiplane_scene::{DrawList, Preparer, Stage};

use crate::properties::{commands, composite};
use crate::support::random::VIEWS;
use crate::support::random_tree::move_nodes;
use crate::support::raw::{Stream, frame};
use crate::support::staged::{apply, set_rows};
use crate::support::studio::{assert_same_bytes, shared_address};

/// Those whose scenes have trees.
fn seeds(count: usize) -> impl Iterator<Item = u64> {
    (20..).filter(|seed| seed % 4 >= 2).take(count)
}

fn change(rng: &mut Rng) -> Vec<Kind> {
    let camera = Camera { center: Some([rng.f64() * 200.0, 70.0].into()), ..Camera::default() };
    match rng.u8(..9) {
        0 | 1 => vec![move_nodes(rng)],
        2 => vec![set_rows(rng.u32(..5), Rows::new().tint(rng.u32(..).to_le_bytes()))],
        3 => vec![set_rows(rng.u32(..5), Rows::new().key(rng.f32()).z(rng.f32() * 9.0))],
        4 => vec![Kind::SetLayer(SetLayer {
            layer: rng.i32(-1..=1),
            sort: rng.i32(1..=6),
            screen: Some(rng.u8(..4) == 0),
            ..SetLayer::default()
        })],
        5 | 6 => vec![Kind::SetCamera(SetCamera { view: 0, camera: Some(camera) })],
        _ => Vec::new(),
    }
}

#[test]
fn earlier_frames_change_no_pixel() {
    for seed in seeds(40) {
        let (mut stage, mut list, mut preparer) =
            (Stage::default(), DrawList::default(), Preparer::default());
        let (mut rng, mut history) = (Rng::with_seed(seed), vec![commands(seed, 40)]);
        for step in 0..12 {
            apply(&mut stage, history[step].clone());
            preparer.prepare(&stage, 0, &VIEWS, &mut list).unwrap();

            let (mut fresh, mut first_list, mut plain) =
                (Stage::default(), DrawList::default(), Preparer::default());
            history.iter().for_each(|commands| apply(&mut fresh, commands.clone()));
            plain.shortcuts = false;
            plain.prepare(&fresh, 0, &VIEWS, &mut first_list).unwrap();
            let [later, first] = [&list, &first_list].map(|list| composite(list, SimdLevel::best(), true));
            assert_same_bytes(
                &later,
                &first,
                &format!("scene {seed} at step {step}, with a past and without"),
            );
            history.push(change(&mut rng));
        }
    }
}

#[tokio::test]
async fn picks_agree_with_the_id_image() {
    let mut found = 0;
    for seed in seeds(60) {
        let (mut stream, rng) = (Stream::open(&shared_address()).await, &mut Rng::with_seed(seed));
        let ids = Kind::SetView(SetView { id: 1, ids: Some(true), ..SetView::default() });
        let (outcome, payload) =
            stream.ask(Frame { render: vec![1], ..frame([commands(seed, 60), vec![ids]].concat()) }).await;
        let (width, height) = (outcome.images[0].width as i32, outcome.images[0].height as i32);
        let id = |x: i32, y: i32| u32::from_le_bytes(payload.as_chunks().0[(y * width + x) as usize]);
        for side in [1, 1, 1, 1, 9, 60] {
            let (x, y) = (rng.i32(0..width), rng.i32(0..height));
            let pick = Pick { view: 1, camera: 0, x, y, width: Some(side as u32), height: Some(side as u32) };
            let (outcome, _) =
                stream.ask(Frame { keep_tick: true, picks: vec![pick], ..Frame::default() }).await;
            let pixels =
                (y..height.min(y + side)).flat_map(|y| (x..width.min(x + side)).map(move |x| (x, y)));
            let mut expected: Vec<u32> = pixels.map(|(x, y)| id(x, y)).filter(|&id| id != 0).collect();
            expected.sort_unstable();
            expected.dedup();
            let mut picked = outcome.picked[0].ids.clone();
            picked.sort_unstable();
            assert_eq!(picked, expected, "scene {seed}, {side} pixels a side from ({x}, {y})");
            found += picked.len();
        }
    }
    assert!(found > 300);
}
