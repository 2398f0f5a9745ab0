// VIEW, CELL, PITCH and SIDE are defined by pipeline.rs.

@group(0) @binding(0) var atlas: texture_2d<f32>;
@group(0) @binding(1) var atlas_sampler: sampler;

struct Instance {
    @location(0) center: vec2f,
    @location(1) axis: vec2f,
    @location(2) cell: vec4u,
    @location(3) tint: vec4f,
}

struct Plain {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

struct Tinted {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(linear) uv: vec2f,
    @location(1) @interpolate(flat, either) tint: vec4f,
}

fn place(vertex: u32, instance: Instance) -> Plain {
    let corner = vec2f(vec2u(vertex & 1, vertex >> 1));
    let side = corner * 2 - 1;
    let pixel = instance.center + side.x * instance.axis + side.y * vec2f(-instance.axis.y, instance.axis.x);
    return Plain(
        vec4f((pixel * 2 / VIEW - 1) * vec2f(1, -1), 0, 1),
        (vec2f(instance.cell.xy) * PITCH + 1 + corner * CELL) / SIDE,
    );
}

@vertex
fn plain_vertex(@builtin(vertex_index) vertex: u32, instance: Instance) -> Plain {
    return place(vertex, instance);
}

@fragment
fn plain_fragment(@location(0) uv: vec2f) -> @location(0) vec4f {
    return textureSample(atlas, atlas_sampler, uv);
}

@vertex
fn tinted_vertex(@builtin(vertex_index) vertex: u32, instance: Instance) -> Tinted {
    let plain = place(vertex, instance);
    return Tinted(plain.position, plain.uv, vec4f(instance.tint.rgb, f32(instance.cell.z)) * instance.tint.a);
}

@fragment
fn tinted_fragment(
    @location(0) @interpolate(linear) uv: vec2f,
    @location(1) @interpolate(flat, either) tint: vec4f,
) -> @location(0) vec4f {
    return textureSample(atlas, atlas_sampler, uv) * tint;
}
