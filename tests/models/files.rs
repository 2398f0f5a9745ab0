//! Models as they are found on disks.

use multiplane_client::{Error, MeshOptions};
use multiplane_proto::ErrorCode;
use serde_json::json;

use super::gltf::{Gltf, data_uri, png};
use crate::support::studio::{Studio, on_both};
use crate::tiled::folder::{Folder, noise};

/// The card with one image, which has this URI.
fn painted(uri: &str) -> Gltf {
    Gltf::with(|file| {
        (file.json["images"], file.json["textures"]) = (json!([{"uri": uri}]), json!([{"source": 0}]));
        file.material()["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": 0});
    })
}

#[test]
fn every_way_of_saving_a_model_gives_the_same_picture() {
    let (folder, image, buffer) = (Folder::new(), png(&noise(4, 4, 1)), Gltf::card().buffer);
    folder.write("art/caf\u{e9} wall.png", &image);
    folder.write("models/100%25.png", &image);
    folder.write("models/Card.BIN", &buffer);
    let plain = painted("../art/caf%C3%A9%20wall.png").text("Card.BIN");
    let utf16: Vec<_> = format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut loose = painted("100%25.png");
    (loose.json["extras"], loose.json["nodes"][0]["extras"], loose.json["nodes"][0]["name"]) =
        (json!("words"), json!([1]), json!(null));
    (loose.json["accessors"][0]["count"], loose.json["bufferViews"][0]["byteStride"]) =
        (json!(4.0), json!(0));
    let mut padded = painted(&data_uri(&image));
    padded.json["asset"]["generator"] = "x".repeat(9).into();
    let mut padded = padded.glb();
    let end = 20 + u32::from_le_bytes(padded[12..16].try_into().unwrap()) as usize;
    padded[..end].iter_mut().rev().take_while(|byte| **byte == b' ').for_each(|byte| *byte = 0);
    // With a chunk of an unknown kind straight after the JSON, and then the buffer or nothing.
    let extended = |mut file: Gltf, uri: Option<&str>| {
        uri.inspect(|&uri| file.json["buffers"][0]["uri"] = uri.into());
        let glb = file.glb();
        let (head, tail) = glb.split_at(glb.len() - file.buffer.len() - 8);
        let mut glb = [head, b"\x04\0\0\0NOTEabcd", if uri.is_some() { &[] } else { tail }].concat();
        let length = glb.len() as u32;
        glb[8..12].copy_from_slice(&length.to_le_bytes());
        glb
    };
    let files = [
        ("extended.glb", extended(painted("100%25.png"), None)),
        ("extended and linked.glb", extended(painted("100%25.png"), Some("Card.BIN"))),
        ("plain.gltf", plain.clone().into()),
        ("windows.GLTF", format!("\u{feff}{}", plain.replace('\n', "\r\n")).into()),
        ("utf16.gltf", utf16),
        ("slashes.json", painted("..\\Art\\CAFE\u{301} WALL.PNG").text(".\\card.bin").into()),
        ("loose.gltf", loose.text("Card.BIN").into()),
        ("embedded.gltf", painted(&data_uri(&image)).text(&data_uri(&buffer)).into()),
        ("linked.glb", painted("../art/caf\u{e9} wall.png").glb()),
        ("padded.gltf", [padded, vec![0; 7]].concat()),
    ];
    let mut whole = painted("");
    whole.json["textures"][0]["source"] = whole.texture(&image).into();
    on_both(|studio| {
        for (name, content) in &files {
            folder.write(&format!("models/{name}"), content);
            let shot = studio.look(MeshOptions::file(folder.path(&format!("models/{name}"))).unwrap());
            assert!(shot == studio.look(&whole) && shot != studio.look(&Gltf::card()), "{name}");
        }
    });
}

#[test]
fn all_missing_files_are_named_at_once_and_only_buffers_and_images_are_sent() {
    let (folder, studio) = (Folder::new(), Studio::on_cpu());
    let load = |text: String| {
        folder.write("model.gltf", text);
        match studio.server.mesh(MeshOptions::file(folder.path("model.gltf")).unwrap()).wait() {
            Err(Error::Rejected(error)) => error,
            other => panic!("{other:?}"),
        }
    };
    let error = load(painted("art/a%20b.png").text("gone.bin"));
    assert_eq!(
        (error.code(), &error.missing[..]),
        (ErrorCode::MissingFiles, &["gone.bin".to_owned(), "art/a b.png".to_owned()][..])
    );
    assert!(error.rule.starts_with("model.gltf: buffers[0]: the file \"gone.bin\" is missing"), "{error}");

    folder.write("notes.txt", Gltf::card().buffer);
    let error = load(Gltf::card().text("notes.txt"));
    assert!(
        error.rule.contains("it has 0 bytes of 104 (a buffer is sent only if its name ends in .bin"),
        "{error}"
    );
}
