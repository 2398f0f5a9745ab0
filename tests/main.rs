//! End-to-end tests. They are one binary, so that they link once and share their daemons.

mod accuracy;
mod allocations;
mod animation;
mod atlases;
mod batches;
mod cameras;
mod commands;
mod delivery;
mod docs;
mod geometry;
mod grpc;
mod isometric;
mod parallax;
mod pitfalls;
mod properties;
mod rejections;
mod ring;
mod sdk;
mod serve;
mod sheets;
mod shrinking;
mod support;
mod tilemaps;
mod views;
mod world_rejections;
mod worlds;
