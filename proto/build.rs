//! Compiles the protocol with protox, so that building needs no `protoc`.

use std::{env, error::Error, fs, path::PathBuf};

use prost::Message;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=multiplane");
    let descriptors = protox::compile(["multiplane/v1/service.proto"], ["."])?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    // The daemon decodes these as it starts, and the comments are most of them.
    let mut bare = descriptors.clone();
    bare.file.iter_mut().for_each(|file| file.source_code_info = None);
    fs::write(out.join("descriptors.bin"), bare.encode_to_vec())?;

    let grpc = env::var_os("CARGO_FEATURE_TRANSPORTS").is_some();
    let mut config = tonic_prost_build::Config::new();
    config.enable_type_names();
    tonic_prost_build::configure()
        .bytes(".")
        .boxed(".multiplane.v1.Command.kind.set_sheet")
        .boxed(".multiplane.v1.Command.kind.set_cameras")
        .boxed(".multiplane.v1.Command.kind.set_tilemap")
        .boxed(".multiplane.v1.Command.kind.set_tiles")
        .boxed(".multiplane.v1.Command.kind.patch_tiles")
        .boxed(".multiplane.v1.Command.kind.set_parallax")
        .boxed(".multiplane.v1.Command.kind.steer")
        .boxed(".multiplane.v1.Command.kind.set_effect")
        .boxed(".multiplane.v1.Command.kind.set_layer_camera")
        .boxed(".multiplane.v1.Command.kind.set_style")
        .boxed(".multiplane.v1.Command.kind.set_mesh")
        .boxed(".multiplane.v1.Command.kind.set_material")
        .boxed(".multiplane.v1.Command.kind.set_eye")
        .boxed(".multiplane.v1.Command.kind.set_lighting")
        .boxed(".multiplane.v1.SetRows.columns")
        .boxed(".multiplane.v1.AppendRows.columns")
        .boxed(".multiplane.v1.PatchRows.columns")
        .build_client(grpc)
        .build_server(grpc)
        .build_transport(false)
        .codec_path("crate::grpc::Codec")
        .compile_fds_with_config(descriptors, config)?;
    Ok(())
}
