//! Other people's maps.

use std::fs;
use std::path::{Path, PathBuf};

use multiplane_client::MapOptions;

use super::folder::{Folder, compare, differences};
use super::rasterizer::ROUNDING;
use crate::support::studio::Studio;

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

/// Copies the samples with their Tiled files changed, and returns the names and new texts of the maps.
fn copy(folder: &Folder, change: impl Fn(String) -> String) -> Vec<(String, String)> {
    let root = Path::new(&std::env::var_os("MULTIPLANE_SAMPLES").unwrap()).join("tiled");
    let mut maps = Vec::new();
    for path in files(&root) {
        let name = path.strip_prefix(&root).unwrap().to_str().unwrap();
        let extension = path.extension().unwrap_or_default().to_str().unwrap();
        if !["tmx", "json", "tsx", "tx"].contains(&extension) {
            folder.write(name, fs::read(&path).unwrap());
            continue;
        }
        let text = change(fs::read_to_string(&path).unwrap());
        folder.write(name, &text);
        if ["tmx", "json"].contains(&extension) {
            maps.push((name.to_owned(), text));
        }
    }
    assert!(maps.len() > 40);
    maps
}

#[test]
#[cfg_attr(not(samples), ignore = "needs MULTIPLANE_SAMPLES")]
fn every_map_loads_as_it_is_and_as_windows_saves_it() {
    let (plain, windows, studio) = (Folder::new(), Folder::new(), Studio::on_cpu());
    copy(&windows, |text| {
        let parts = text.split('"').map(|part| {
            let is_path = [".png", ".tsx", ".tx"].iter().any(|end| part.ends_with(end));
            if is_path && !part.contains('\\') { part.replace('/', "\\") } else { part.to_owned() }
        });
        format!(
            "\u{feff}{}",
            parts.collect::<Vec<_>>().join("\"").replace("\r\n", "\n").replace('\n', "\r\n")
        )
    });
    for (name, _) in copy(&plain, |text| text) {
        let [first, second] = [&plain, &windows].map(|folder| {
            let map = studio.scene.load(MapOptions::file(folder.path(&name)).unwrap()).wait()?;
            map.free().wait().map(|()| (map.info().objects.clone(), map.info().bounds))
        });
        assert_eq!(first.expect(&name), second.expect(&name), "{name}");
    }
}

#[test]
#[cfg_attr(not(samples), ignore = "needs MULTIPLANE_SAMPLES")]
fn tile_and_image_layers_match() {
    let folder = Folder::new();
    let without_objects = |text: String| {
        let parts = text.split_inclusive("</objectgroup>").map(|part| match part.split_once("<object ") {
            Some((before, _)) if part.ends_with("</objectgroup>") => format!("{before}</objectgroup>"),
            _ => part.to_owned(),
        });
        parts.collect()
    };
    let mut faults = Vec::new();
    for (name, text) in copy(&folder, without_objects) {
        // Tiled 1.8 has no oblique maps, nor the parts of images that the forest uses. The JSON map has only
        // objects.
        if name.ends_with(".tmx") && !text.contains("\"oblique\"") && !name.ends_with("forest.tmx") {
            let compared = compare(&folder.render(&name, ""), &folder.rasterize(&name), ROUNDING);
            faults.extend(compared.err().map(|fault| format!("{name}: {fault}")));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
#[cfg_attr(not(samples), ignore = "needs MULTIPLANE_SAMPLES")]
fn maps_made_of_scaled_and_turned_objects_match_but_for_edges() {
    let folder = Folder::new();
    let maps = copy(&folder, |text| text);
    for (name, _) in maps.iter().filter(|(name, _)| name.contains("sticker-knight")) {
        let ours = folder.render(name, "");
        // The rasterizer of 1.8 reads no templates.
        folder.tiled("tiled", &["--detach-templates", "--export-map", "tmx", name, "detached.tmx"]);
        let wrong = differences(&ours, &folder.rasterize("detached.tmx"), ROUNDING).unwrap().len();
        assert!(wrong < ours.pixels().len() / 200, "{name}: {wrong} pixels differ");
    }
}
