//! 3D: from a scene's meshes, lamps and suns to a list's shots.
//!
//! The [`Index`] keeps a box for each mesh and lamp, and finds those that touch a [`Volume`]. Only the rows that it finds
//! are read, so a shot costs what is in its view. Places are f64 until they have been moved into the eye's space.

mod bounds;
mod cast;
mod finder;
mod frustum;
mod gaze;
mod index;
mod lights;
mod parts;
mod places;
mod postures;
mod rows;
mod shadows;
mod shine;
mod shooter;
mod slices;
mod visible;

pub(crate) use bounds::{Bounds, Extent, Volume};
pub(crate) use cast::Cast;
pub(crate) use finder::Space;
pub(crate) use frustum::Frustum;
pub(crate) use gaze::Gaze;
pub(crate) use index::Index;
pub(crate) use places::Places;
pub(crate) use rows::Rows;
pub(crate) use shine::Shine;
pub(crate) use shooter::{Shooter, Take};
