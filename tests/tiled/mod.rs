//! Maps made with Tiled, and `multiplane render`.

mod command;
mod data;
mod equivalents;
mod faults;
mod files;
pub mod folder;
mod generated;
mod rasterizer;
mod samples;
mod scenes;
mod texts;
