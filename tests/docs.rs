//! The docs say what the product does.

use std::path::Path;
use std::process::Command;

use multiplane_proto::limits;

use crate::support::BINARY;

#[test]
fn the_readmes_first_program_draws_its_picture() {
    assert!(include_str!("../README.md").contains(include_str!("../client/examples/rust/first.rs")));
    let folder = tempfile::TempDir::new().unwrap();
    // Cargo builds the examples beside the binary when it builds all tests.
    let example = Path::new(BINARY).with_file_name("examples/first");
    assert!(
        Command::new(example).env("MULTIPLANE_BIN", BINARY).current_dir(&folder).status().unwrap().success()
    );
    let picture = image::open(folder.path().join("first.png")).unwrap().into_rgba8();
    assert_eq!((picture[(130, 100)].0, picture[(5, 5)].0), ([200, 125, 31, 255], [0, 0, 0, 255]));
}

#[test]
fn the_protocol_page_states_every_limit() {
    let page = include_str!("../docs/protocol.md").replace(',', "");
    for field in
        format!("{:?}", limits::ALL).trim_start_matches("Limits { ").trim_end_matches(" }").split(", ")
    {
        let (name, value) = field.split_once(": ").unwrap();
        assert!(page.contains(&format!("| `{name}` | {value} |")), "{field}");
    }
}
