//! End-to-end tests. They are one binary, so that they link once and share their daemons.

mod accuracy;
mod allocations;
mod atlases;
mod batches;
mod commands;
mod delivery;
mod docs;
mod geometry;
mod grpc;
mod pitfalls;
mod properties;
mod rejections;
mod ring;
mod sdk;
mod serve;
mod sheets;
mod support;
mod views;
mod worlds;
