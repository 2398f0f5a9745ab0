// What the shaders are given. Everything is in the eye's space. `variant.rs` reads the lines that start with `#`.

struct Cascade {
    // They give a point's place in texels, and its depth.
    rows: mat3x4f,
    far: f32,
    texel: f32,
}

struct View {
    projection: mat4x4f,
    up: vec3f,
    exposure: f32,
    ground: vec3f,
    no_id: u32,
    sky: vec3f,
    // The first cell's place among the links.
    first_link: u32,
    to_sun: vec3f,
    // The last column, row and slice of cells, in 12 bits each.
    last_cell: u32,
    sun_color: vec3f,
    // A byte each: the column and row of the picture's tile that the target holds, and how far a pixel and a key are
    // shifted down to give a cell.
    tile_and_bits: u32,
    // A depth's key is its bits, once this is added.
    depth_shift: f32,
    first_key: i32,
    // The range of the lights that are the suns after the first.
    suns: vec2u,
    cascades: array<Cascade, 4>,
}

struct Material {
    color: vec4f,
    emissive: vec3f,
    cutoff: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    // For each map: what u and v take of both pairs of texture coordinates, and then their offset.
    transforms: array<mat3x4f, 5>,
}

alias Table = texture_storage_2d<rgba32float, read>;

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var joints: Table;
@group(0) @binding(2) var links: texture_storage_2d<rg32uint, read>;
@group(0) @binding(3) var lights: Table;
@group(0) @binding(4) var shadows: texture_depth_2d_array;
@group(0) @binding(5) var comparer: sampler_comparison;

@group(1) @binding(0) var<uniform> material: Material;
@group(1) @binding(1) var color_map: texture_2d<f32>;
@group(1) @binding(2) var color_sampler: sampler;
@group(1) @binding(3) var metal_map: texture_2d<f32>;
@group(1) @binding(4) var metal_sampler: sampler;
@group(1) @binding(5) var normal_map: texture_2d<f32>;
@group(1) @binding(6) var normal_sampler: sampler;
@group(1) @binding(7) var occlusion_map: texture_2d<f32>;
@group(1) @binding(8) var occlusion_sampler: sampler;
@group(1) @binding(9) var emissive_map: texture_2d<f32>;
@group(1) @binding(10) var emissive_sampler: sampler;

// The uniforms that every lit fragment needs. Some versions of Mesa's software driver read each word of one lane by lane,
// so there the vertices read them and pass them on. Some hardware has no room for that.
struct Given {
    // The w of the first two is the material's roughness and how metallic it is. That of the next three is what it gives off.
    up: vec4f,
    ground: vec4f,
    sky: vec4f,
    to_sun: vec4f,
    sun_color: vec4f,
    // The view's `first_link`, `last_cell`, `tile_and_bits` and `first_key`.
    grid: vec4u,
}

var<private> given: Given;

fn read_given() -> Given {
    let emitted = material.emissive * view.exposure;
    return Given(
        vec4f(view.up, material.roughness),
        vec4f(view.ground, material.metallic),
        vec4f(view.sky, emitted.r),
        vec4f(view.to_sun, emitted.g),
        vec4f(view.sun_color, emitted.b),
        vec4u(view.first_link, view.last_cell, view.tile_and_bits, u32(view.first_key)),
    );
}

// What the pass of ids writes. The depth is an f32's bits.
struct Marks {
    @location(0) id: u32,
    @location(1) depth: u32,
}

// Where an item is in a table.
fn place(item: u32) -> vec2u {
    return vec2u(item & 2047u, item >> 11u);
}

// An item of three texels.
fn rows_of(table: Table, item: u32) -> mat3x4f {
    let at = place(item) * vec2u(3u, 1u);
    return mat3x4f(
        textureLoad(table, at),
        textureLoad(table, at + vec2u(1u, 0u)),
        textureLoad(table, at + vec2u(2u, 0u)),
    );
}

// As `normalize`, but nothing gives nothing.
fn unit(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-36));
}
