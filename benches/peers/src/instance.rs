//! What a peer uploads for each sprite.

use bytemuck::{Pod, Zeroable};
use multiplane_workloads::{CELL, Workload};

use crate::atlas;

/// A quad as two triangles. A strip would do on hardware, but llvmpipe finds upright rectangles
/// only in triangle lists, and draws them on a path that is several times as fast.
pub const INDICES: [u16; 6] = [0, 1, 2, 2, 1, 3];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Instance {
    pub center: [f32; 2],
    /// From the centre to the middle of the right edge, in pixels.
    pub axis: [f32; 2],
    /// The frame's column and row, then 1 to cover what is behind or 0 to add to it, then padding.
    pub cell: [u8; 4],
    /// Straight alpha: premultiplied in 8 bits, a faint tint would lose its colour.
    pub tint: [u8; 4],
}

const _: () = assert!(size_of::<Instance>() == 24);

impl Instance {
    pub fn new(workload: &Workload, row: usize) -> Instance {
        let half = workload.scale[row] * (CELL / 2) as f32;
        let rotation = workload.rotation[row];
        let (sin, cos) = if rotation == 0.0 { (0.0, 1.0) } else { rotation.sin_cos() };
        let [column, line] = atlas::cell(workload.frame[row]);
        Instance {
            center: workload.xy[row],
            axis: [cos * half, sin * half],
            cell: [column, line, u8::from(!workload.additive.contains(&row)), 0],
            tint: workload.tint[row],
        }
    }
}
