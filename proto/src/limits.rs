//! The limits that the handshake reports. `Limits` in `service.proto` says what each one counts.

use crate::Limits;

/// The largest raw sheet, with room to spare for the rest of its frame.
pub const MESSAGE_BYTES: u64 = SHEET_TEXELS * 4 + (64 << 20);
/// An empty command is two bytes on the wire and hundreds once decoded.
pub const MESSAGE_ITEMS: u64 = 1 << 18;
/// With `FRAME_PIXELS`, this bounds a view's diagonal, which keeps edge functions within 32 bits.
pub const VIEW_SIDE: u64 = 16_384;
pub const FRAME_PIXELS: u64 = 1 << 27;
/// Any wider, and texel coordinates would have fewer than 16 bits of fraction.
pub const SHEET_SIDE: u64 = 16_384;
pub const SHEET_TEXELS: u64 = 1 << 26;
pub const SHEET_TOTAL_TEXELS: u64 = 1 << 28;
pub const SHEET_FRAMES: u64 = 1 << 18;
pub const SESSION_TEXELS: u64 = 1 << 30;
/// A quad names its texture in 16 bits.
pub const OBJECTS: u64 = 1 << 16;
pub const SCENE_ROWS: u64 = 1 << 23;
pub const SESSION_ROWS: u64 = 1 << 24;
pub const SESSION_CELLS: u64 = 1 << 28;
pub const FRAME_ROWS: u64 = 1 << 26;
pub const FRAME_OVERLAPS: u64 = 1 << 25;
/// With a piece of its payload, it is under the 4 MiB that gRPC clients accept by default.
pub const OUTCOME_BYTES: u64 = 3_160_000;
pub const NAME_BYTES: u64 = 1024;
pub const LEASE_MS: u64 = 24 * 3600 * 1000;
pub const NESTING: u64 = 16;
pub const BLUR: u64 = 256;
pub const FRAME_SURFACES: u64 = 1 << 18;
pub const FRAME_SURFACE_PIXELS: u64 = 1 << 28;
pub const SESSION_LIST_BYTES: u64 = 1 << 30;
pub const TEXT_BYTES: u64 = 1 << 16;
pub const TEXT_SIZE: u64 = 4096;
pub const ROW_POINTS: u64 = 1 << 20;
pub const SESSION_FONT_BYTES: u64 = 1 << 28;
pub const EMITTER_PARTICLES: u64 = 1 << 20;
pub const SESSION_MESH_BYTES: u64 = 1 << 32;
pub const GEOMETRY_VERTICES: u64 = 1 << 24;
pub const FRAME_INSTANCES: u64 = 1 << 23;
pub const FRAME_TRIANGLES: u64 = 1 << 30;
pub const WORLD_SUNS: u64 = 64;

/// Frames from its frame. Further out, f64 could not tell a frame's corners apart.
pub const FURTHEST_PIVOT: f64 = 1e6;
/// Of a frame in a sheet. The least is one over it.
pub const LARGEST_SCALE: f64 = 1e6;
pub const FURTHEST_OFFSET: f64 = 1e9;
/// Of one frame of a clip.
pub const LONGEST_DURATION: f64 = 1e12;
/// The ids that one `LoadMap` may take.
pub const MAP_IDS: u32 = 1 << 14;

pub const ALL: Limits = Limits {
    message_bytes: MESSAGE_BYTES,
    message_items: MESSAGE_ITEMS,
    view_side: VIEW_SIDE,
    frame_pixels: FRAME_PIXELS,
    sheet_side: SHEET_SIDE,
    sheet_texels: SHEET_TEXELS,
    sheet_frames: SHEET_FRAMES,
    session_texels: SESSION_TEXELS,
    objects: OBJECTS,
    scene_rows: SCENE_ROWS,
    frame_rows: FRAME_ROWS,
    frame_overlaps: FRAME_OVERLAPS,
    name_bytes: NAME_BYTES,
    lease_ms: LEASE_MS,
    session_rows: SESSION_ROWS,
    outcome_bytes: OUTCOME_BYTES,
    sheet_total_texels: SHEET_TOTAL_TEXELS,
    session_cells: SESSION_CELLS,
    nesting: NESTING,
    blur: BLUR,
    frame_surfaces: FRAME_SURFACES,
    frame_surface_pixels: FRAME_SURFACE_PIXELS,
    session_list_bytes: SESSION_LIST_BYTES,
    text_bytes: TEXT_BYTES,
    text_size: TEXT_SIZE,
    row_points: ROW_POINTS,
    session_font_bytes: SESSION_FONT_BYTES,
    emitter_particles: EMITTER_PARTICLES,
    session_mesh_bytes: SESSION_MESH_BYTES,
    geometry_vertices: GEOMETRY_VERTICES,
    frame_instances: FRAME_INSTANCES,
    frame_triangles: FRAME_TRIANGLES,
    world_suns: WORLD_SUNS,
};
