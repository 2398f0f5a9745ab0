// Lights, and the normals that shade them.

const BEARING_BITS = 19u;
// The bits of fraction in a direction.
const TURN_BITS = 14u;

fn root(square: u32) -> u32 {
    let rough = u32(sqrt(f32(square)) + 0.5);
    return rough - u32(rough * rough > square);
}

fn cone(uv: vec2<i32>, dark: i32, fade: i32, slope: u32) -> u32 {
    let part = abs(uv.y);
    let whole = max(abs(uv.x) + part, 1);
    // The float is off by at most one, and the remainder, which fits 32 bits, says which way.
    let rough = i32(f32(part) / f32(whole) * f32(1u << BEARING_BITS));
    let remainder = (part << BEARING_BITS) - rough * whole;
    let acute = rough - i32(remainder < 0) + i32(remainder >= whole);
    let bearing = select(acute, (2i << BEARING_BITS) - acute, uv.x < 0);
    let linear = min((u32(clamp(dark - bearing, 0, fade)) * slope) >> 15u, 65535u);
    let square = (linear * linear) >> 16u;
    return min(square + 2u * ((square * (65535u - linear)) >> 16u), 65535u);
}

// The light that falls on a normal, where 32768 falls on one that faces the viewer.
fn shade(uv: vec2<i32>, toward: vec4<i32>, normal: u32) -> u32 {
    let bytes = vec3<i32>(vec3(normal, normal >> 8u, normal >> 16u) & vec3(255u));
    let tilt = bytes.xy - ((bytes.z + 1) >> 1u);
    let z = i32(root(u32(max(16384 - dot(tilt, tilt), 0)) << 8u));
    let at = clamp(uv >> vec2(1u), vec2(-32767), vec2(32767));
    let way = (at.x * toward.xy + at.y * toward.zw) >> vec2(13u);
    return u32(clamp((z << 4u) + (dot(tilt, way) >> 4u), 0, 65535));
}

// What a light adds at a pixel of its bounds. `index` is its shape's.
fn shine(index: u32, tint: vec4<u32>, at: vec2<i32>, normal: u32) -> vec4<u32> {
    if !covers(index, at) {
        return vec4(0u);
    }
    let shape = shapes[index];
    let light = shapes[index + select(1u, 3u, has_edges(shape))];
    let uv = coordinates(shape, at);
    let shift = vec2(u32(shape[1].w) & 0x1fu);
    let away = min(vec2<u32>(abs(uv)) >> shift, vec2(65535u));
    let squares = (away * away) >> vec2(16u);
    let within = 65535u - min(squares.x + squares.y, 65535u);
    var strength = (within * within) >> 16u;
    if light[1].y != 0 {
        strength = (strength * cone(uv, light[1].x, light[1].y, u32(light[1].z))) >> 16u;
    }
    strength = (strength * shade(uv >> shift, light[0], normal)) >> 16u;
    let gain = vec4(u32(light[1].w) + 1u);
    return min((strength * tint) >> vec4(16u), WHITE >> gain) << gain;
}

// A gradient with a length of one.
fn direction(gradient: vec2<i32>, otherwise: vec2<i32>) -> vec2<i32> {
    let sizes = vec2<u32>(abs(gradient));
    if all(sizes == vec2(0u)) {
        return otherwise << vec2(TURN_BITS);
    }
    let small = (sizes << vec2(countLeadingZeros(max(sizes.x, sizes.y)))) >> vec2(21u);
    return vec2<i32>((small << vec2(TURN_BITS)) / root(dot(small, small))) * sign(gradient);
}

// The direction that a quad faces, from a sample that is tinted by its alpha alone.
fn face(quad: Quad, index: u32, top: vec4<u32>) -> vec4<u32> {
    let paint = quad.shape_blend_paint >> 24u;
    let texture = quad.stride_texture >> 16u;
    if paint > LINEAR || (texture != SCRATCH && (starts[texture] & 1u) == 0u) {
        return vec4(0u, 0u, 0u, top.a);
    }
    var gradients = vec4(select(1, -1, paint == MIRRORED_COPY), 0, 0, i32(quad.stride_texture << 16u));
    if paint >= NEAREST {
        gradients = vec4(shapes[index][0].xyw, shapes[index][1].x);
    }
    let middle = i32((top.b * 32897u) >> 16u);
    let tilt = vec2<i32>(top.rg) - middle;
    let turned = tilt.x * direction(gradients.xy, vec2(1, 0)) + tilt.y * direction(gradients.zw, vec2(0, 1));
    return vec4(vec2<u32>(clamp(middle + (turned >> vec2(TURN_BITS)), vec2(0), vec2(i32(top.a)))), top.ba);
}
