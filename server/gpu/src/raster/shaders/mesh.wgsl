// Placing vertices.

struct Vertex {
    @location(0) position: vec3f,
#if LIT
    @location(1) normal: vec3f,
#end
#if FIRST_UVS
    @location(2) first_uv: vec2f,
#end
#if SECOND_UVS
    @location(3) second_uv: vec2f,
#end
#if TANGENTS
    @location(4) tangent: vec4f,
#end
#if VERTEX_COLORS
    @location(5) color: vec4f,
#end
#if SKINNED
    @location(6) joints: vec4u,
    @location(7) weights: vec4f,
    @location(13) first_joint: u32,
#end
    @location(8) x: vec4f,
    @location(9) y: vec4f,
    @location(10) z: vec4f,
#if IDS
    @location(12) id: u32,
#else
    @location(11) tint: vec4f,
#end
}

// What is taken at the centroid stays on its triangle where that misses the pixel's middle, so edges do not sparkle.
struct Fragment {
    @builtin(position) clip: vec4f,
#if LIT
    @location(0) @interpolate(perspective, centroid) position: vec3f,
    @location(1) @interpolate(perspective, centroid) normal: vec3f,
#end
#if FIRST_UVS
    @location(2) first_uv: vec2f,
#end
#if SECOND_UVS
    @location(3) second_uv: vec2f,
#end
#if TANGENTS
    @location(4) tangent: vec4f,
#else
#if NORMAL_MAP
    // The position at the pixel's middle, which has derivatives.
    @location(4) middle: vec3f,
#end
#end
#if VERTEX_COLORS
    @location(5) color: vec4f,
#end
#if COLORS
    @location(6) @interpolate(flat) tint: vec4f,
#end
#if IDS
    @location(6) @interpolate(flat) id: u32,
    @location(7) depth: f32,
#end
}

#if MIRRORED
const HANDEDNESS = -1.0;
#else
const HANDEDNESS = 1.0;
#end

@vertex
fn place_vertex(in: Vertex) -> Fragment {
    var rows = mat3x4f(in.x, in.y, in.z);
#if SKINNED
    let at = in.first_joint + in.joints;
    let skin = rows_of(joints, at.x) * in.weights.x + rows_of(joints, at.y) * in.weights.y
        + rows_of(joints, at.z) * in.weights.z + rows_of(joints, at.w) * in.weights.w;
    rows = mat4x4f(skin[0], skin[1], skin[2], vec4f(0.0, 0.0, 0.0, 1.0)) * rows;
#end
    let position = vec4f(in.position, 1.0) * rows;
    var out: Fragment;
    out.clip = view.projection * vec4f(position, 1.0);
#if CAST
    out.clip = select(out.clip, vec4f(2.0, 2.0, 0.0, 1.0), in.tint.a < 0.5);
#end
#if LIT
    // Brought near to 1, so that its products are in range at any scale.
    let largest = max(max(abs(rows[0].xyz), abs(rows[1].xyz)), abs(rows[2].xyz));
    let turn = mat3x3f(rows[0].xyz, rows[1].xyz, rows[2].xyz) * (1.0 / max(max(largest.x, largest.y), max(largest.z, 1e-36)));
    // Unlike the inverse, these exist for a mesh that is squashed flat.
    let cofactors = mat3x3f(cross(turn[1], turn[2]), cross(turn[2], turn[0]), cross(turn[0], turn[1]));
    out.position = position;
    out.normal = unit(in.normal * cofactors) * HANDEDNESS;
#end
#if FIRST_UVS
    out.first_uv = in.first_uv;
#end
#if SECOND_UVS
    out.second_uv = in.second_uv;
#end
#if TANGENTS
    out.tangent = vec4f(unit(in.tangent.xyz * turn), in.tangent.w * HANDEDNESS);
#else
#if NORMAL_MAP
    out.middle = position;
#end
#end
#if VERTEX_COLORS
    out.color = in.color;
#end
#if COLORS
    out.tint = vec4f(decode(in.tint.rgb), in.tint.a);
#end
#if IDS
    out.id = in.id;
    out.depth = -position.z;
#end
    return out;
}

fn decode(srgb: vec3f) -> vec3f {
    return select(pow((srgb + 0.055) / 1.055, vec3f(2.4)), srgb / 12.92, srgb <= vec3f(0.04045));
}
