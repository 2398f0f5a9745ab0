//! Lockstep and latest, and clients that do not keep up.

use multiplane_client::{Error, Rows, Select, Transport};
use multiplane_proto::command::Kind;
use multiplane_proto::{AppendRows, Delivery, Frame, SetRows};

use crate::support::art::{self, BLACK, WHITE};
use crate::support::daemon::Daemon;
use crate::support::eventually;
use crate::support::raw::{self, Stream, drawn, frame, set_up};
use crate::support::staged::set_rows;
use crate::support::studio::{Studio, shared_address};

/// Adds a sprite that lights pixel `2 * at` of the top row, and its neighbour.
fn light(at: usize) -> Kind {
    let columns = SetRows::from(Rows::new().xy([2.0 * at as f32 + 1.0, 1.0])).columns;
    Kind::AppendRows(AppendRows { batch: 0, count: 1, columns })
}

fn lit(payload: &[u8], width: usize) -> usize {
    payload[..width * 4].chunks(8).filter(|pixels| pixels[0] == 255).count()
}

fn latest(frame: Frame) -> Frame {
    Frame { delivery: Delivery::Latest.into(), ..frame }
}

#[test]
fn frames_in_flight_are_each_answered_and_stand_on_their_own() {
    for transport in [Transport::Grpc, Transport::Ring] {
        let studio = Studio::over(transport);
        let (view, sprites) = (studio.view((1200, 900)), studio.sprites(art::solid(2, WHITE)));
        let send = |at: u8| {
            let x = if at % 10 == 5 { f32::NAN } else { 1.0 };
            sprites.set(Rows::new().xy(&[[x, 1.0]]).tint([at, 0, 0, 255]));
            view.render()
        };
        let flying: Vec<_> = (0..40).map(send).collect();
        // Waiting in reverse shows that no answer depends on being asked for in order.
        for (at, image) in flying.into_iter().enumerate().rev() {
            match image.wait() {
                Ok(image) => {
                    assert_eq!((image.pixel(0, 0)[0] as usize, image.tick as usize), (at, at - (at + 4) / 10))
                }
                Err(error) => assert!(at % 10 == 5 && matches!(error, Error::Rejected(_)), "{error}"),
            }
        }
    }
}

#[tokio::test]
async fn a_slow_reader_pauses_only_its_own_session_and_loses_nothing() {
    let daemon = Daemon::start(&["--backend=cpu"]);
    // Both on one connection, so that neither can hide behind its own window.
    let client = raw::client(&daemon.address()).await;
    let (mut slow, mut other) = (Stream::on(client.clone()).await, Stream::on(client).await);
    slow.send(frame(set_up(1920, 1080))).await;
    for at in 0..60 {
        slow.send(drawn([light(at)])).await;
    }
    other.ask(frame(set_up(64, 2))).await;
    for at in 0..32 {
        assert_eq!(lit(&other.ask(drawn([light(at)])).await.1, 64), at + 1);
    }
    assert!(daemon.resident_megabytes() < 100, "half a gigabyte of images must not be drawn ahead");

    slow.frames = None;
    slow.receive().await.unwrap();
    for at in 0..60 {
        let (outcome, payload) = slow.receive().await.unwrap().unwrap();
        assert_eq!((outcome.frame as usize, lit(&payload, 1920)), (at + 2, at + 1));
    }
    assert!(slow.receive().await.unwrap().is_none());
}

#[tokio::test]
async fn latest_never_waits_for_the_reader_and_loses_no_change() {
    let mut stream = Stream::open(&shared_address()).await;
    stream.ask(frame(set_up(1920, 1080))).await;
    // Each frame is 64 kB, so that together they are far more than all the queues on the way hold.
    let ballast = |rows: usize| set_rows(0, Rows::new().key(&vec![0.0; rows]));
    stream.ask(frame([set_rows(0, Rows::new().count(16_000).xy([-9.0, -9.0]))])).await;
    for at in 0..900 {
        stream.send(latest(drawn([ballast(16_000 + at), light(at)]))).await;
    }
    stream.frames = None;
    let (mut drawn, mut skipped, mut last) = (0, 0, 0);
    while let Some((outcome, payload)) = stream.receive().await.unwrap() {
        assert_eq!(
            lit(&payload, 1920) as u64,
            outcome.frame - 2,
            "an image shows exactly the frame that it names"
        );
        (drawn, skipped, last) = (drawn + 1, skipped + outcome.skipped, outcome.frame);
    }
    assert_eq!((last, drawn + skipped), (902, 900));
    assert!(drawn < 10);
}

#[test]
fn the_sdk_reports_the_newest_image_and_any_rejection() {
    for transport in [Transport::Grpc, Transport::Ring] {
        let studio = Studio::over(transport);
        let (view, small, sprites) =
            (studio.view((200, 1)), studio.view((1, 1)), studio.sprites(art::solid(1, WHITE)));
        assert!(studio.scene.latest().unwrap().is_none());
        studio.scene.offer(&[&small]).wait().unwrap();
        for at in 0..200 {
            sprites.append(Rows::new().xy([at as f32 + 0.5, 0.5]));
            if at == 50 {
                sprites.remove(Select::Ids(&[1]));
            }
            studio.scene.offer(&[&view]).wait().unwrap();
        }
        // A lockstep frame is answered after all the latest ones before it.
        assert_eq!(studio.scene.step().wait().unwrap().tick, 200);
        assert!(
            matches!(studio.scene.latest(), Err(Error::Rejected(error)) if error.field.contains("remove_rows"))
        );
        let newest = studio.scene.next_latest().wait().unwrap();
        let image = newest.images.iter().find(|image| image.view == view.id()).unwrap();
        assert!((0..200).all(|x| image.pixel(x, 0) == if x == 50 { BLACK } else { WHITE }));
        assert_eq!((newest.tick, newest.images.len()), (199, 2));
        assert!((198..=199).contains(&newest.skipped));
        assert!(studio.scene.latest().unwrap().is_none());
    }
}

#[test]
fn latest_frames_of_several_scenes_are_all_answered() {
    for transport in [Transport::Grpc, Transport::Ring] {
        let first = Studio::over(transport);
        let studios = [Studio::on(first.server.clone()), first];
        let views = studios.each_ref().map(|studio| studio.view((640, 480)));
        for _ in 0..100 {
            studios.iter().zip(&views).for_each(|(studio, view)| studio.scene.offer(&[view]).wait().unwrap());
        }
        for studio in &studios {
            eventually("the last frame is drawn", || {
                studio.scene.latest().unwrap().is_some_and(|frame| frame.tick == 99)
            });
        }
    }
}

#[test]
fn a_light_client_is_served_in_the_middle_of_a_heavy_frame() {
    ["--backend=cpu", "--backend=gpu"].into_iter().for_each(light_beside_heavy);
}

fn light_beside_heavy(backend: &str) {
    let daemon = Daemon::start(&[backend]);
    let (heavy, light) = (Studio::on(daemon.connect()), Studio::on(daemon.connect()));
    // Minutes of drawing, which ends with the test.
    heavy
        .sprites(art::solid(2, [9; 4]))
        .set(Rows::new().count(if backend.ends_with("cpu") { 2000 } else { 20 }).scale(1e5));
    let mut endless = heavy.view((16_000, 8000)).render();
    let view = light.view((8, 8));
    for _ in 0..20 {
        assert_eq!(light.shot(&view).count(BLACK), 64);
    }
    assert!(endless.wait_until(std::time::Instant::now()).is_none());
}

#[tokio::test]
async fn what_a_latest_frame_made_is_told_even_if_it_is_overtaken() {
    use multiplane_proto::{SetMesh, Solid, SolidKind, set_mesh};
    let mut stream = Stream::open(&shared_address()).await;
    stream.ask(frame(set_up(1920, 1080))).await;
    for id in 0..40 {
        let source =
            Some(set_mesh::Source::Solid(Solid { kind: SolidKind::Box.into(), ..Default::default() }));
        stream
            .send(latest(drawn([Kind::SetMesh(SetMesh { id, source, ..Default::default() }.into())])))
            .await;
    }
    stream.frames = None;
    let (mut told, mut images) = (Vec::new(), 0);
    while let Some((outcome, _)) = stream.receive().await.unwrap() {
        told.extend(outcome.meshes.iter().map(|mesh| mesh.id));
        images += outcome.images.len();
    }
    told.sort_unstable();
    assert!(told.into_iter().eq(0..40) && images < 40);
}
