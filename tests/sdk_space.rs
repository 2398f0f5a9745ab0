//! What the Rust SDK adds to the protocol for 3D.

use multiplane_client::*;

use crate::support::studio::Studio;

fn boxes(studio: &Studio, material: Option<&Material>) -> (Mesh, Batch) {
    let mesh = studio.server.mesh(Solid::new(SolidKind::Box).size([2.0; 3])).wait().unwrap();
    let batch = studio.scene.meshes(&mesh, material, BatchOptions::new()).wait().unwrap();
    (mesh, batch)
}

fn random_change(random: &mut fastrand::Rng) -> Eyes {
    let mut point = |z: f64| [random.f64(), random.f64(), z + random.f64()];
    let (near, far) = ([point(3.0), point(3.0)], [point(-3.0), point(-3.0)]);
    let turns = far.map(|[x, y, z]| [x, y, z, 1.0]);
    let mut eye = Eye::new();
    for _ in 0..random.u8(..3) {
        eye = match random.u8(..8) {
            0 => eye.position(near[1]),
            1 => eye.target(far[1]),
            2 => eye.orientation(turns[1]),
            3 => eye.up(near[0]),
            4 => eye.fov(0.5 + random.f64()),
            5 => eye.height(1.0 + random.f64()),
            6 => eye.near(0.1 + random.f64()),
            _ => eye.far(2.0 + random.f64()),
        };
    }
    let eyes = Eyes::from(eye);
    match random.u8(..8) {
        0 => eyes.position(&near),
        1 => eyes.target(&far),
        2 => eyes.orientation(&turns),
        3 => eyes.fov(&[0.4, 0.5 + random.f64()]),
        _ => eyes,
    }
}

#[test]
fn eyes_that_are_merged_in_the_queue_end_as_if_each_had_been_sent() {
    let [merged, sent] = [(); 2].map(|()| Studio::on_cpu());
    let views = [&merged, &sent].map(|studio| studio.view(ViewOptions::new().size(8, 6).cameras([0, 0])));
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        for _ in 0..random.u8(1..6) {
            let (change, cameras) =
                (random_change(&mut random), (random.u8(..5) == 0).then_some(&[1, 0][..]));
            views.iter().for_each(|view| view.steer(cameras).eye(change.clone()));
            sent.scene.step().wait().unwrap();
        }
        let [merged, sent] = views.each_ref().map(|view| view.sights().wait().unwrap());
        assert_eq!((merged.len(), merged), (2, sent));
    }
}

#[test]
fn moving_meshes_eyes_and_light_do_not_pile_up() {
    let studio = Studio::on_cpu();
    let (view, (_, batch)) = (studio.view((4, 4)), boxes(&studio, None));
    studio.scene.lighting(Lighting::new().exposure(2.0).cascades(3));
    for step in 0..=proto::limits::MESSAGE_ITEMS {
        let x = step as f32;
        batch.set(Rows::new().position(&[[-9.0; 3], [x, 0.0, 0.0]]).yaw(&[x; 2]).scale_xyz([1.0, 2.0, 3.0]));
        view.eye(Eye::new().position([x.into(), 0.0, 5.0]).target([x.into(), 0.0, 0.0]));
        studio.scene.lighting(Lighting::new().ambient(x));
    }
    assert_eq!(
        view.visible().wait().unwrap(),
        [Visible { camera: 0, batch: batch.id(), rows: vec![1], ids: vec![0] }]
    );
    let lighting = studio.scene.list().wait().unwrap().lighting.unwrap();
    let last = proto::limits::MESSAGE_ITEMS as f32;
    assert_eq!((lighting.ambient, lighting.exposure, lighting.cascades), (vec![last], vec![2.0], Some(3)));
}

#[test]
fn pictures_ids_and_depths_each_find_their_place_in_the_payload() {
    for transport in [Transport::Ring, Transport::Grpc] {
        let studio = Studio::over(transport);
        let unlit =
            studio.server.material(MaterialOptions::new().color([90; 4]).alpha(Alpha::Opaque).unlit(true));
        boxes(&studio, Some(&unlit.wait().unwrap())).1.set(Rows::new().position([0.0; 3]).id(7));
        // The last is too large for one gRPC message.
        let views = [(5, false, 2), (7, true, 1), (401, true, 1)].map(|(side, ids, cameras)| {
            let options = ViewOptions::new().size(side, side).format(Format::Gray).ids(ids).depth(true);
            studio.view(options.samples(1).cameras(vec![0; cameras]))
        });
        for image in studio.images(&views.each_ref()) {
            let middle = image.width / 2;
            assert!(image.pixel(middle, middle)[0].abs_diff(90) <= 1);
            assert_eq!(image.id(middle, middle), image.ids.is_some().then_some(7));
            assert_eq!((image.depth(0, 0), image.depth(image.width, 0)), (Some(f32::INFINITY), None));
            let points = image.points().unwrap();
            assert_eq!(points.len(), image.data.len());
            for picture in points.chunks((image.width * image.height) as usize) {
                let [x, y, z] = picture[picture.len() / 2];
                assert!(
                    picture[0][0].is_nan() && x.abs() + y.abs() + (z - 1.0).abs() < 1e-3,
                    "{x}, {y}, {z}"
                );
            }
        }
    }
}

#[test]
fn a_mesh_or_a_material_goes_once_the_queued_changes_let_go_of_it() {
    let studio = Studio::on_cpu();
    let material = studio.server.material(MaterialOptions::new()).wait().unwrap();
    let other = studio.with_scene(SceneOptions::new());
    let (mesh, first) = boxes(&studio, Some(&material));
    let second = other.scene.meshes(&mesh, Some(&material), BatchOptions::new()).wait().unwrap();
    let ball = studio.server.mesh(SolidKind::Sphere).wait().unwrap();

    first.set(Rows::new().position(&[[0.0; 3]; 2]));
    assert!(matches!(mesh.free().wait(), Err(Error::Rejected(_))));
    for batch in [first, second] {
        batch.set_mesh(&ball).and(batch.set_material(None)).unwrap();
    }
    mesh.free().wait().and(material.free().wait()).unwrap();
    let listing = studio.scene.list().wait().unwrap();
    assert_eq!((listing.meshes, listing.materials, listing.batches[0].rows), (vec![ball.info()], vec![], 2));
}

#[test]
fn another_sessions_mesh_or_material_is_refused() {
    let [studio, other] = [(); 2].map(|()| Studio::on_cpu());
    let material = other.server.material(MaterialOptions::new()).wait().unwrap();
    let ((own, batch), (mesh, _)) = (boxes(&studio, None), boxes(&other, None));
    for result in [
        batch.set_mesh(&mesh),
        batch.set_material(Some(&material)),
        studio.scene.meshes(&mesh, None, BatchOptions::new()).wait().map(drop),
        studio.scene.meshes(&own, Some(&material), BatchOptions::new()).wait().map(drop),
    ] {
        assert!(matches!(result, Err(Error::WrongHandle(_))));
    }
}

#[test]
fn too_many_items_for_one_message_do_not_end_the_session() {
    let studio = Studio::on_cpu();
    let (view, many) = (studio.view((1, 1)), proto::limits::MESSAGE_ITEMS as usize + 1);
    let clips = vec![proto::ModelClip { tracks: vec![Default::default(); many], ..Default::default() }];
    let skins = vec![proto::Skin { joints: vec![0; many], ..Default::default() }];
    let step = |queue: &dyn Fn()| {
        queue();
        studio.scene.step().wait().map(drop)
    };
    for result in [
        studio.server.mesh(proto::Model { clips, ..Default::default() }).wait().map(drop),
        studio.server.mesh(proto::Model { skins, ..Default::default() }).wait().map(drop),
        step(&|| studio.scene.lighting(Lighting::new().sky(&vec![[0; 3]; many]))),
        step(&|| view.steer(Some(&vec![0; many])).eye(Eye::new())),
    ] {
        assert!(matches!(result, Err(Error::Rejected(error)) if error.code() == ErrorCode::Limit));
    }
    assert_eq!(view.render().wait().unwrap().tick, 0);
}
