//! Other people's models.

use std::fs;
use std::path::{Path, PathBuf};

use multiplane_client::{BatchOptions, Eye, MeshOptions, Rows, Tick, ViewOptions};

use super::command::assert_well_shown;
use super::damage::damage;
use super::gltf::Gltf;
use crate::support::studio::Studio;
use crate::tiled::folder::Folder;

fn sample(name: &str) -> PathBuf {
    Path::new(&std::env::var_os("MULTIPLANE_SAMPLES").unwrap()).join("gltf").join(name)
}

fn models() -> Vec<PathBuf> {
    let paths = fs::read_dir(sample("")).unwrap().map(|entry| entry.unwrap().path());
    let models: Vec<_> = paths
        .filter(|path| path.extension().is_some_and(|ending| ending == "glb" || ending == "gltf"))
        .collect();
    assert!(models.len() >= 7);
    models
}

#[test]
#[cfg_attr(not(samples), ignore = "needs MULTIPLANE_SAMPLES")]
fn every_model_is_framed_and_lit() {
    let folder = Folder::new();
    models().iter().for_each(|path| assert_well_shown(&folder.render(path, "--size 96x72"), path.display()));
    let [binary, text] = ["Box.glb", "Box.gltf"].map(|name| folder.render(sample(name), "--size 48"));
    let [red, green, blue, _] = binary[(24, 24)].0;
    assert!(binary == text && red > 120 && green.max(blue) < red / 2);
}

#[test]
#[cfg_attr(not(samples), ignore = "needs MULTIPLANE_SAMPLES")]
fn the_sparse_box_holds_still_until_its_first_key_and_then_morphs() {
    let folder = Folder::new();
    let [start, key, middle, late] = [0.0, 1.0, 1.5, 1.9]
        .map(|time| folder.render(sample("box_sparse.glb"), &format!("--size 48 --time {time}")));
    assert!(start == key && key != middle && middle != late);
}

#[test]
#[cfg_attr(not(samples), ignore = "needs MULTIPLANE_SAMPLES")]
fn the_fox_moves_in_each_clip_and_fills_most_of_its_box() {
    let studio = Studio::on_cpu();
    let fox = studio.server.mesh(MeshOptions::file(sample("Fox.glb")).unwrap()).wait().unwrap();
    let info = fox.info();
    assert_eq!((info.clips.join(" "), info.triangles), ("Survey Walk Run".into(), 576));
    let batch = studio.scene.meshes(&fox, None, BatchOptions::new()).wait().unwrap();
    let view = studio.view(ViewOptions::new().size(64, 64).depth(true));
    view.eye(Eye::new().position([300.0, 200.0, 100.0]).target([0.0, 40.0, 0.0]).height(200.0));
    for clip in 0..3 {
        let [least, most] = [info.clip_least[clip], info.clip_most[clip]]
            .map(|corner| glam::DVec3::from(<[f64; 3]>::from(corner)).as_vec3());
        let (mut points, mut pictures) = (Vec::new(), Vec::new());
        for step in 0..8 {
            let tick = studio.scene.step().wait().unwrap().tick;
            batch.set(
                Rows::new()
                    .position(&[[0.0; 3]])
                    .clip(clip as i32)
                    .start(tick as i64 - (info.durations[clip] * 7.5) as i64 * step),
            );
            let image = view.render_at(Tick::Keep).wait().unwrap();
            points.extend(
                image.points().unwrap().into_iter().map(glam::Vec3::from).filter(|point| point.is_finite()),
            );
            assert!(!pictures.contains(&image.data.to_vec()), "clip {clip} stands still");
            pictures.push(image.data.to_vec());
        }
        let [low, high] =
            [glam::Vec3::min, glam::Vec3::max].map(|pick| points.iter().copied().reduce(pick).unwrap());
        assert!(
            least.cmple(low).all() && most.cmpge(high).all(),
            "{low} to {high} is not within {least} to {most}"
        );
        assert!(least.distance(most) < 1.4 * low.distance(high), "{least} to {most} for {low} to {high}");
    }
}

#[test]
#[cfg_attr(not(samples), ignore = "needs MULTIPLANE_SAMPLES")]
fn every_model_survives_damage() {
    for glb in models().iter().map(|path| fs::read(path).unwrap()).filter(|file| file.starts_with(b"glTF")) {
        let (json, rest) = glb[20..].split_at(u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize);
        damage(&Gltf { json: serde_json::from_slice(json).unwrap(), buffer: rest[8..].to_vec() }, 60);
    }
}
