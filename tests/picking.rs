//! The ids at a point or in a rectangle.

use multiplane_client::*;

use crate::support::art::{self, CLEAR, WHITE};
use crate::support::studio::{Studio, on, on_both};

fn pick(view: &View, x: i32, y: i32) -> Option<u32> {
    view.pick(x, y).wait().unwrap()
}

#[test]
fn a_pick_follows_the_layers_and_the_texels_and_names_the_parent() {
    on_both(|studio| {
        let (view, nodes) = (studio.view((16, 8)), studio.nodes());
        let ring = studio
            .sheet(art::sheet(&art::paint(8, 8, |x, _| if x < 4 { WHITE } else { [255, 255, 255, 127] })));
        let sprites = studio.batch(&ring, BatchOptions::new());
        nodes.set(Rows::new().xy(&[[4.0, 4.0], [6.0, 4.0]]).id(&[11, 12]).layer(&[1, 0]));
        sprites.set(Rows::new().count(2).parent(&[11, 12]).tint([255, 255, 255, 9]));
        studio.shot(&view);
        assert_eq!(
            [-1, 0, 3, 5, 7, 99].map(|x| pick(&view, x, 4)),
            [None, Some(11), Some(11), Some(12), None, None]
        );
        assert_eq!(view.pick_rect(-5, -5, 500, 500).wait().unwrap(), [11, 12]);
        nodes.set(Rows::new().layer(NO_LAYER));
        assert_eq!(pick(&view, 3, 4), Some(11), "a pick is about the last frame");
        studio.shot(&view);
        assert_eq!(view.pick_rect(0, 0, 16, 8).wait().unwrap(), [12, 11]);
    });
}

#[test]
fn a_pick_honours_masks_effects_and_camera_layers() {
    on_both(|studio| {
        let view = studio.view(ViewOptions::new().size(64, 16).ids(true));
        studio.squares(16, on(0)).set(Rows::new().xy(&[[8.0, 8.0]]).id(1));
        studio.squares(4, on(1)).set(Rows::new().xy(&[[2.0, 8.0], [6.0, 8.0], [10.0, 8.0]]).id(&[
            u32::MAX,
            0,
            3,
        ]));
        let hole = studio.sheet(art::sheet(&art::paint(8, 1, |x, _| if x == 5 { CLEAR } else { WHITE })));
        studio.effect(
            1,
            Effect::new().opacity(0.1).blur(2.0).mask(Mask::sprite(&hole, 0).over([0.0, 0.0, 16.0, 16.0])),
        );
        studio.effect(2, Effect::new().ambient([20, 20, 20]));
        let camera =
            LayerCamera::new().shows([0, 1]).viewport([32.0, 0.0, 32.0, 16.0]).center([8.0, 8.0]).zoom(2.0);
        studio.scene.layer_camera(3, camera.flip(Flip::Horizontal)).wait().unwrap();
        let image = studio.images(&[&view]).remove(0);
        let expected = [Some(u32::MAX), None, Some(3), Some(1), Some(1)];
        assert_eq!([1, 5, 9, 11, 13].map(|x| pick(&view, x, 8)), expected);
        assert_eq!([1, 5, 9, 11, 13].map(|x| pick(&view, 63 - 2 * x, 8)), expected);
        (0..64).for_each(|x| {
            assert_eq!(pick(&view, x as i32, 8).unwrap_or(0), image.id(x, 8).unwrap_or(0), "at {x}")
        });
        assert_eq!(view.pick_rect(0, 0, 16, 16).wait().unwrap(), [3, u32::MAX, 1]);
        studio.effect(1, Effect::new().opacity(0.0));
        assert_eq!(view.pick_rect(0, 0, 64, 16).wait().unwrap(), [1]);
    });
}

#[test]
fn each_camera_can_be_picked_in_and_a_missing_one_is_named() {
    let studio = Studio::on_cpu().with_scene(SceneOptions::new().worlds(2));
    let view = studio.view((8, 8));
    studio.squares(8, on(0)).set(Rows::new().count(2).xy([4.0, 4.0]).id(&[5, 6]).world(&[0, 1]));
    studio.scene.step().wait().unwrap();
    assert_eq!(
        view.picks([1, 0, 1].map(|camera| Pick::point(4, 4).camera(camera))).wait().unwrap(),
        [[6], [5], [6]]
    );
    let error = view.picks([Pick::point(0, 0).camera(2)]).wait().unwrap_err();
    assert!(error.to_string().contains("camera 2 is past the view's last, 1"), "{error}");
}
