//! What the peers share, so that they differ only in the graphics library that they call, and what
//! `compare` needs to judge their results. Nothing here names wgpu or OpenGL.

mod allocator;
pub mod atlas;
pub mod instance;
pub mod load;
pub mod order;
pub mod picture;
pub mod report;
