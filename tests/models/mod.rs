//! Meshes and materials as they arrive, glTF, and `multiplane render` of a model.

mod command;
mod damage;
mod faults;
mod files;
mod gltf;
mod materials;
mod morphs;
mod motion;
mod rejections;
mod samples;
mod stand;
mod vertices;
