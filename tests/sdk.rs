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
    (0..=proto::limits::MESSAGE_ITEMS).for_each(|_| view.camera(Camera::new()));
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
