//! What the Rust SDK adds to the protocol.

use multiplane_client::*;

use crate::support::art::{self, BLACK, RED};
use crate::support::studio::{Studio, shared_address};

#[tokio::test]
async fn every_call_can_be_awaited() -> Result<(), Error> {
    let server = Server::connect(shared_address()).await?;
    let (sheet, scene) = tokio::try_join!(server.sheet(art::solid(2, RED)), server.scene())?;
    let view = scene.view((2, 2)).await?;
    scene.sprites(&sheet, BatchOptions::new()).await?.set(Rows::new().count(1));
    assert_eq!(tokio::spawn(view.render()).await.unwrap()?.pixel(0, 0), RED);
    scene.offer(&[&view]).await?;
    assert_eq!(scene.next_latest().await?.images[0].pixel(1, 1), BLACK);
    Ok(())
}

#[test]
fn a_rejection_discards_queued_changes_and_keeps_new_handles() {
    let studio = Studio::on_cpu();
    let sprites = studio.sprites(art::solid(2, RED));
    sprites.set(Rows::new().count(1).frame(9));
    let view = studio.view((1, 1));
    let error = view.render().wait().unwrap_err().to_string();
    assert!(error.contains("columns.frame: frame 9 is past"), "{error}");
    assert_eq!(studio.shot(&view).at(0, 0), BLACK);
    sprites.set(Rows::new().count(1));
    assert_eq!(studio.shot(&view).at(0, 0), RED);
}

#[test]
fn freeing_drops_only_the_changes_queued_for_what_is_freed() {
    let studio = Studio::on_cpu();
    let (view, sheet) = (studio.view((1, 1)), studio.sheet(art::solid(2, RED)));
    let [kept, freed] = [(); 2].map(|()| studio.batch(&sheet, BatchOptions::new()));
    kept.set(Rows::new().count(1));
    freed.set(Rows::new().count(1).tint(BLACK));
    freed.free().wait().unwrap();
    assert_eq!(studio.shot(&view).at(0, 0), RED);

    assert!(
        matches!(sheet.free().wait(), Err(Error::Rejected(error)) if error.code() == ErrorCode::Conflict)
    );
    studio.scene.free().wait().unwrap();
    sheet.free().wait().unwrap();
    assert!(
        matches!(view.render().wait(), Err(Error::Rejected(error)) if error.code() == ErrorCode::UnknownId)
    );
}

#[test]
fn handles_of_another_scene_or_session_are_refused() {
    let (ours, theirs) = (Studio::on_cpu(), Studio::on_cpu());
    let (_view, _sheet) = (ours.view((1, 1)), ours.sheet(art::solid(1, RED)));
    assert!(matches!(ours.scene.render(&[&theirs.view((1, 1))]).wait(), Err(Error::WrongHandle(_))));
    let sprites = ours.scene.sprites(&theirs.sheet(art::solid(1, RED)), BatchOptions::new());
    assert!(matches!(sprites.wait(), Err(Error::WrongHandle(_))));
}

#[test]
fn a_frame_too_large_to_send_does_not_end_the_session() {
    let studio = Studio::on_cpu();
    let view = studio.view((1, 1));
    (0..=proto::limits::MESSAGE_ITEMS).for_each(|_| view.configure(ViewOptions::new()));
    assert!(matches!(view.render().wait(), Err(Error::Rejected(error)) if error.code() == ErrorCode::Limit));
    assert_eq!(view.render().wait().unwrap().tick, 0);
}

#[test]
fn failing_to_start_or_connect_says_why() {
    let folder = tempfile::TempDir::new().unwrap();
    let absent = folder.path().join("absent");
    let error =
        Server::launch(Launch { program: Some(absent.clone()), ..Launch::default() }).wait().err().unwrap();
    assert!(error.to_string().contains("MULTIPLANE_BIN"), "{error}");
    let error = Server::connect(Address::unix(absent)).wait().err().unwrap();
    assert!(error.to_string().contains("absent: No such file"), "{error}");
}

#[test]
fn frame_names_follow_a_replacement_that_is_not_waited_for_but_not_a_rejected_one() {
    let studio = Studio::on_cpu();
    let named = |name, width| art::solid(2, RED).frame(name, [0, 0, width, 1], None);
    let sheet = studio.sheet(named("old", 1));
    drop(sheet.replace(named("new", 1)));
    assert!(sheet.replace(named("bad", 9)).wait().is_err());
    assert_eq!(["old", "new", "bad"].map(|name| sheet.frame(name)), [None, Some(0), None]);
    assert_eq!(studio.scene.list().wait().unwrap().sheets[0].names, ["new"]);
}

#[test]
fn changes_that_overwrite_each_other_do_not_pile_up() {
    let studio = Studio::on_cpu();
    let (view, sprites) = (studio.view((1, 1)), studio.sprites(art::solid(2, art::WHITE)));
    for step in 0..=proto::limits::MESSAGE_ITEMS as u32 {
        sprites.set(Rows::new().xy(&[[step as f32, 0.0]]));
        sprites.set(Rows::new().tint(&[[step as u8 ^ 9, 0, 0, 255]]));
        view.camera(Camera::new().center(step.into(), 0.0));
    }
    assert_eq!(studio.shot(&view).at(0, 0), [9, 0, 0, 255]);
    // Far more bytes than one message may have, in changes of varying length.
    let xy = vec![[0.0; 2]; 500_000];
    (0..100).for_each(|step| sprites.set(Rows::new().xy(&xy[step..])));
    assert_eq!(studio.scene.list().wait().unwrap().batches[0].rows, 499_901);
}

#[test]
fn a_sheet_changes_with_its_scenes_queued_changes_or_not_at_all() {
    let studio = Studio::on_cpu();
    let sheet = studio.sheet(art::solid(2, RED));
    let studios = [(); 3].map(|()| studio.with_scene(SceneOptions::new()));
    let views = studios.each_ref().map(|studio| studio.view((1, 1)));
    let [first, second] = [0, 1].map(|at| studios[at].batch(&sheet, BatchOptions::new()));
    views[2].camera(Camera::new().zoom(0.0));

    // Both failures are the sheet's own, so they lose nothing that is queued.
    first.set(Rows::new().count(1));
    assert!(sheet.free().wait().is_err());
    first.set(Rows::new().frame(3));
    assert!(sheet.replace(art::solid(0, RED)).wait().is_err());
    sheet.replace(art::solid(4, art::GREEN).cell(2, 2)).wait().unwrap();
    assert_eq!(studios[0].shot(&views[0]).at(0, 0), art::GREEN);
    for bad in [&first, &second] {
        [&first, &second].iter().for_each(|batch| batch.set(Rows::new().count(1)));
        bad.set(Rows::new().key(f32::NAN));
        assert!(sheet.replace(art::solid(4, art::BLUE).cell(2, 2)).wait().is_err());
        assert_eq!(studios[0].shot(&views[0]).at(0, 0), art::GREEN);
    }
    // A scene that does not use the sheet hears of its own fault itself.
    assert!(views[2].render().wait().is_err());
}
