//! Which adapter draws 3D, when it is opened, and what happens without one.

use std::process::Command;

use multiplane_client::*;

use crate::support::art::{self, BLUE, RED};
use crate::support::daemon::Daemon;
use crate::support::studio::{Studio, assert_same_bytes, on_both};
use crate::support::{BINARY, eventually};

/// Vulkan's loader then finds no driver.
const NO_DRIVERS: [(&str, &str); 2] = [("VK_ICD_FILENAMES", "/dev/null"), ("VK_DRIVER_FILES", "/dev/null")];

/// With one row, which is red and fills the middle of the default eye's view.
fn meshes(studio: &Studio, mesh: impl Into<MeshOptions>, material: MaterialOptions) -> Batch {
    let mesh = studio.server.mesh(mesh).wait().unwrap();
    let material = studio.server.material(material).wait().unwrap();
    let batch = studio.scene.meshes(&mesh, Some(&material), BatchOptions::new()).wait().unwrap();
    batch.set(Rows::new().count(1).scale(3.0).tint(RED).id(1));
    batch
}

fn red_box(studio: &Studio) -> Batch {
    meshes(studio, SolidKind::Box, MaterialOptions::new().unlit(true))
}

/// A scene of its own, with a blue pixel.
fn sprite(studio: &Studio) -> (Studio, View) {
    let studio = studio.with_scene(SceneOptions::new());
    studio.sprites(art::solid(1, BLUE)).set(Rows::new().xy(&[[0.5, 0.5]]));
    let view = studio.view((1, 1));
    (studio, view)
}

#[test]
fn the_cpu_back_end_opens_an_adapter_for_the_first_picture_of_a_mesh_and_names_it() {
    let daemon = Daemon::start(&["--backend=cpu"]);
    let studio = Studio::on(daemon.connect());
    let (flat, flat_view) = sprite(&studio);
    assert!(flat.scene.render(&[&flat_view]).wait().unwrap().adapter.is_none());
    red_box(&studio);
    let view = studio.view((8, 8));
    studio.scene.step().wait().unwrap();
    assert_eq!(view.visible().wait().unwrap().len(), 1);
    assert!(!daemon.read_proc("maps").contains("vulkan"));

    let rendered = studio.scene.render(&[&view]).wait().unwrap();
    assert_eq!(rendered.images[0].pixel(4, 4), RED);
    assert!(daemon.read_proc("maps").contains("vulkan"));
    let (adapter, best) = (rendered.adapter.unwrap(), multiplane_gpu::adapters().remove(0));
    assert_eq!((adapter.name, adapter.hardware), (best.name, best.hardware));
    assert_eq!(rendered.stats.backend(), Backend::Cpu);
    assert!((1..=rendered.stats.composite_ns).contains(&rendered.stats.space.unwrap().raster_ns));
}

#[test]
fn with_no_adapter_a_frame_of_meshes_is_rejected_whole_and_2d_goes_on() {
    let daemon = Daemon::start_with(&[], &NO_DRIVERS);
    let studio = Studio::on(daemon.connect());
    let (boxes, view) = (red_box(&studio), studio.view((8, 8)));
    studio.scene.step().wait().unwrap();
    for _ in 0..2 {
        boxes.set(Rows::new().count(5));
        let Err(Error::Rejected(error)) = view.render().wait() else { panic!("it was not rejected") };
        assert_eq!(error.code(), ErrorCode::Adapter);
        assert!(error.rule.contains("install") && error.rule.contains("mesa-vulkan-drivers"), "{error}");
        assert_eq!(studio.row_counts(), [1]);
        let (_, flat_view) = sprite(&studio);
        flat_view.configure(ViewOptions::new().depth(true));
        let image = flat_view.render().wait().unwrap();
        assert_eq!((image.pixel(0, 0), image.depth(0, 0)), (&BLUE[..], Some(f32::INFINITY)));
    }
    assert_eq!(view.visible().wait().unwrap().len(), 1);
}

#[test]
fn doctor_says_what_would_draw_3d() {
    let line = |variables: &[(&str, &str)]| {
        let output = Command::new(BINARY).arg("doctor").envs(variables.iter().copied()).output().unwrap();
        assert!(output.status.success());
        String::from_utf8(output.stdout)
            .unwrap()
            .lines()
            .find(|line| line.starts_with("3d"))
            .unwrap()
            .to_owned()
    };
    assert!(line(&[]).contains(&multiplane_gpu::adapters()[0].name));
    assert!(line(&NO_DRIVERS).contains("mesa-vulkan-drivers"));
}

#[test]
fn a_frame_of_many_slices_lets_other_sessions_draw_and_has_all_of_its_meshes() {
    on_both(|studio| {
        let (flat, flat_view) =
            sprite(&Studio::on(Server::connect(studio.server.address().clone()).wait().unwrap()));
        let balls =
            meshes(studio, Solid::new(SolidKind::Sphere).segments(128), MaterialOptions::new().unlit(true));
        let view = studio.view(ViewOptions::new().size(24, 24).samples(1));
        view.eye(Eye::new().height(24.0));
        let positions: Vec<_> =
            (0..24 * 24).map(|at| [(at % 24) as f32 - 11.5, (at / 24) as f32 - 11.5, 0.0]).collect();
        balls.set(Rows::new().position(&positions).scale(0.9).tint(RED));
        studio.scene.step().wait().unwrap();
        let draw_beside = |view: &View| {
            let slow = view.render();
            let (slow, mut meanwhile) = (std::thread::spawn(move || slow.wait().unwrap()), 0);
            while !slow.is_finished() {
                assert_eq!(flat.shot(&flat_view).at(0, 0), BLUE);
                meanwhile += 1;
            }
            assert!(slow.join().unwrap().data.chunks(4).all(|pixel| pixel == RED));
            // A card may be done before anything else can be asked of it.
            assert!(meanwhile > 2 || multiplane_gpu::adapters()[0].hardware, "only {meanwhile} were drawn");
        };
        draw_beside(&view);
        // Few triangles, and many pixels.
        balls.set_mesh(&studio.server.mesh(SolidKind::Box).wait().unwrap()).unwrap();
        balls.set(Rows::new().count(4000).position([0.0, 0.0, -50.0]).scale(30.0));
        view.configure(ViewOptions::new().size(128, 128));
        studio.scene.step().wait().unwrap();
        draw_beside(&view);
        balls.set(Rows::new().count(1));
        studio.shot(&view);
    });
}

#[test]
fn a_frame_that_the_gpu_compositor_cannot_hold_keeps_its_meshes() {
    // The colours and ids of 3D are more than Mesa's software driver can bind at once.
    let [cpu, gpu] = ["--backend=cpu", "--backend=gpu"].map(|backend| {
        let daemon = Daemon::start(&[backend]);
        let studio = Studio::on(daemon.connect());
        red_box(&studio).set(Rows::new().position(&[[-2.8, 2.8, 0.0], [2.8, -2.8, 0.0]]).scale(0.2));
        let view = studio.view(ViewOptions::new().size(4200, 4200).samples(1).ids(true).format(Format::Gray));
        let image = view.render().wait().unwrap();
        assert_eq!(
            [60, 2100, 4140].map(|at| (image.id(at, at), image.pixel(at, at)[0])),
            [(Some(1), 76), (Some(0), 0), (Some(1), 76)]
        );
        image.data.to_vec()
    });
    assert_same_bytes(&cpu, &gpu, "a large picture on both back ends");
}

#[test]
fn the_adapter_gives_back_targets_that_are_idle_and_textures_that_are_freed() {
    let daemon = Daemon::start(&["--backend=cpu"]);
    let studio = Studio::on(daemon.connect());
    let textured = |side| {
        MaterialOptions::new().color_map(Texture::rgba(side, side, vec![255; 4 * (side * side) as usize]))
    };
    let material = studio.server.material(textured(1)).wait().unwrap();
    red_box(&studio).set_material(Some(&material)).unwrap();
    let view = studio.view((8, 8));
    studio.shot(&view);
    let before = daemon.resident_megabytes();

    studio.scene.lighting(Lighting::new().shadow_size(4096).cascades(2));
    material.replace(textured(4096)).wait().unwrap();
    studio.shot(&view);
    // A card has memory of its own.
    assert!(
        daemon.resident_megabytes() > before + if multiplane_gpu::adapters()[0].hardware { 60 } else { 200 }
    );
    material.replace(textured(1)).wait().unwrap();
    eventually("the memory is back", || daemon.resident_megabytes() < before + 40);
}
