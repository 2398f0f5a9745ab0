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
    // Its w is 1. Mesa's software driver corrects the centroid for the perspective of the pixel's middle, which multiplies
    // all that is taken there by the same error. Dividing by w takes that out.
    @location(0) @interpolate(perspective, centroid) position: vec4f,
    @location(1) @interpolate(perspective, centroid) normal: vec3f,
#end
#if TANGENTS
    @location(2) tangent: vec4f,
#else
#if NORMAL_MAP
    // The position at the pixel's middle, which has derivatives.
    @location(2) middle: vec3f,
#end
#end
#if VERTEX_COLORS
    @location(3) color: vec4f,
#end
#if COLORS
    // Its colour has the material's in it, but its alpha has not.
    @location(4) @interpolate(flat) tint: vec4f,
#end
#if IDS
    @location(0) @interpolate(flat) id: u32,
    @location(1) depth: f32,
#end
#if COLOR_MAP
    @location(5) color_uv: vec2f,
#end
#if METAL_MAP
    @location(6) metal_uv: vec2f,
#end
#if NORMAL_MAP
    @location(7) normal_uv: vec2f,
#end
#if OCCLUSION_MAP
    @location(8) occlusion_uv: vec2f,
#end
#if EMISSIVE_MAP
    @location(9) emissive_uv: vec2f,
#end
    // Where it is in each cascade.
#if SHADOWS
    @location(10) @interpolate(perspective, centroid) first: vec4f,
#end
#if SECOND_CASCADE
    @location(11) @interpolate(perspective, centroid) second: vec4f,
#end
#if THIRD_CASCADE
    @location(12) @interpolate(perspective, centroid) third: vec4f,
#end
#if FOURTH_CASCADE
    @location(13) @interpolate(perspective, centroid) fourth: vec4f,
#end
#if RELAYED
    @location(14) @interpolate(flat) up: vec4f,
    @location(15) @interpolate(flat) ground: vec4f,
    @location(16) @interpolate(flat) sky: vec4f,
    @location(17) @interpolate(flat) to_sun: vec4f,
    @location(18) @interpolate(flat) sun_color: vec4f,
    @location(19) @interpolate(flat) grid: vec4u,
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
    out.position = vec4f(position, 1.0);
    out.normal = unit(in.normal * cofactors) * HANDEDNESS;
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
    out.tint = vec4f(decode(in.tint.rgb) * material.color.rgb, in.tint.a);
#end
#if IDS
    out.id = in.id;
    out.depth = -position.z;
#end
#if COLOR_MAP
    out.color_uv = uv_of(in, 0u);
#end
#if METAL_MAP
    out.metal_uv = uv_of(in, 1u);
#end
#if NORMAL_MAP
    out.normal_uv = uv_of(in, 2u);
#end
#if OCCLUSION_MAP
    out.occlusion_uv = uv_of(in, 3u);
#end
#if EMISSIVE_MAP
    out.emissive_uv = uv_of(in, 4u);
#end
#if SHADOWS
    let lift = lift_of(out.normal);
#end
#if SHADOWS
    out.first = in_cascade(0u, position, lift);
#end
#if SECOND_CASCADE
    out.second = in_cascade(1u, position, lift);
#end
#if THIRD_CASCADE
    out.third = in_cascade(2u, position, lift);
#end
#if FOURTH_CASCADE
    out.fourth = in_cascade(3u, position, lift);
#end
#if RELAYED
    given = read_given();
    out.up = given.up;
    out.ground = given.ground;
    out.sky = given.sky;
    out.to_sun = given.to_sun;
    out.sun_color = given.sun_color;
    out.grid = given.grid;
#end
    return out;
}

fn uv_of(in: Vertex, map: u32) -> vec2f {
    let transform = material.transforms[map];
    var uv = transform[2].xy;
#if FIRST_UVS
    uv += in.first_uv * mat2x2f(transform[0].xy, transform[1].xy);
#end
#if SECOND_UVS
    uv += in.second_uv * mat2x2f(transform[0].zw, transform[1].zw);
#end
    return uv;
}

fn decode(srgb: vec3f) -> vec3f {
    return select(pow((srgb + 0.055) / 1.055, vec3f(2.4)), srgb / 12.92, srgb <= vec3f(0.04045));
}
