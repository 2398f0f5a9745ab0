//! From a client's frame to a [`DrawList`], one way:
//!
//! 1. [`Transaction::decode`] checks what can be checked without the scene, and does the heavy
//!    work: columns are copied and images decoded. It can run on any thread.
//! 2. [`Stage::apply`] applies a transaction to a session's sheets and scenes, whole or not at all.
//! 3. [`Preparer::prepare`] culls, sorts and bins what some views see.
//!
//! All float maths here is plain IEEE arithmetic or `libm`, with no fused multiply-add, so a
//! DrawList is the same on every machine.

mod decode;
pub mod draw;
mod mesh;
mod ordered;
mod prepare;
mod space;
mod state;

pub use decode::Transaction;
pub use draw::DrawList;
pub use prepare::Preparer;
pub use state::Stage;
