//! What the Rust SDK adds to the protocol for nodes, lists and picks.

use multiplane_client::proto::command::Kind;
use multiplane_client::*;

use crate::support::art::{self, RED};
use crate::support::studio::Studio;

fn rows(studio: &Studio) -> Vec<u32> {
    studio.scene.list().wait().unwrap().batches.iter().map(|batch| batch.rows).collect()
}

#[test]
fn queued_edits_keep_their_order_across_the_removal_of_a_node() {
    let removals: [fn(&Batch); 3] = [
        |nodes| nodes.remove(Select::Ids(&[2])),
        |nodes| nodes.remove(Select::Rows(&[1])),
        |nodes| nodes.free().wait().unwrap(),
    ];
    for remove in removals {
        let studio = Studio::on_cpu();
        let sprites = studio.sprites(art::solid(2, RED));
        let nodes = studio.scene.nodes(BatchOptions::new()).wait().unwrap();
        nodes.set(Rows::new().id(&[1, 2]));
        sprites.set(Rows::new().count(3).parent(&[2, 2, 2]));
        studio.scene.step().wait().unwrap();

        // One row is moved out of harm's way, and the next change is to what is left.
        sprites.set(Rows::new().parent(&[0, 2, 2]));
        remove(&nodes);
        sprites.set(Rows::new().parent(&[0]));
        assert_eq!(rows(&studio)[0], 1);
    }
}

#[test]
fn a_node_that_is_removed_and_comes_back_has_lost_its_rows() {
    let studio = Studio::on_cpu();
    let sprites = studio.sprites(art::solid(2, RED));
    let nodes = studio.scene.nodes(BatchOptions::new()).wait().unwrap();
    nodes.set(Rows::new().id(&[1, 2]));
    sprites.set(Rows::new().count(2).parent(&[1, 2]));
    nodes.remove(Select::Ids(&[2]));
    nodes.set(Rows::new().id(&[1, 2]));
    assert_eq!(rows(&studio), [1, 2]);
}

#[test]
fn moving_nodes_and_changing_labels_do_not_pile_up() {
    let studio = Studio::on_cpu();
    let [trunks, branches] = [(); 2].map(|()| studio.scene.nodes(BatchOptions::new()).wait().unwrap());
    let labels = studio.scene.texts(BatchOptions::new()).wait().unwrap();
    for step in 0..=proto::limits::MESSAGE_ITEMS {
        let xy = [[step as f32, 0.0]];
        trunks.set(Rows::new().xy(&xy).id(&[1]));
        branches.set(Rows::new().xy(&xy).id(&[2]).parent(1));
        labels.set(Rows::new().xy(&xy).parent(2).text(&[step.to_string()]));
    }
    assert_eq!(rows(&studio), [1, 1, 1]);
}

#[test]
fn a_pick_is_about_what_was_last_drawn() {
    let studio = Studio::on_cpu().with_scene(SceneOptions::new().interpolate(true));
    let (view, sprites) = (studio.view((12, 2)), studio.sprites(art::solid(2, RED)));
    let found = || (0..12).filter(|&x| view.pick(x, 0).wait().unwrap() == Some(7)).collect::<Vec<_>>();
    sprites.set(Rows::new().xy(&[[1.0, 1.0]]).id(7));
    studio.scene.step().wait().unwrap();
    sprites.set(Rows::new().xy(&[[9.0, 1.0]]));
    assert_eq!(found(), [0, 1]);
    assert_eq!(view.render_at(Tick::Next.fraction(0.5)).wait().unwrap().tick, 1);
    assert_eq!(found(), [4, 5]);
    assert!(view.render_at(Tick::Keep.fraction(2.0)).wait().is_err());
    assert_eq!(found(), [4, 5]);
    studio.scene.step().wait().unwrap();
    assert_eq!(found(), [8, 9]);
}

#[test]
fn too_many_numbers_for_one_message_do_not_end_the_session() {
    let studio = Studio::on_cpu();
    let (view, many) = (studio.view((1, 1)), proto::limits::MESSAGE_ITEMS as usize + 1);
    let colors = Some(proto::ColorMap { colors: vec![0; many], ..Default::default() });
    studio.scene.command(Kind::SetStyle(proto::SetStyle { colors, ..Default::default() }.into()));
    for result in [
        studio.scene.step().wait().map(drop),
        studio.scene.layer_effect(0, Effect::new().blur(&vec![0.0; many])).wait(),
        studio.scene.layer_camera(0, LayerCamera::new().zoom(&vec![1.0; many])).wait(),
        view.picks(vec![Pick::point(0, 0); many]).wait().map(drop),
    ] {
        assert!(matches!(result, Err(Error::Rejected(error)) if error.code() == ErrorCode::Limit));
    }
    assert_eq!(view.render().wait().unwrap().tick, 0);
}
