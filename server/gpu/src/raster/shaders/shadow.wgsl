// The first sun's shadow. Every bias is in texels of the cascade, so none depends on the scale of the scene.

#if SHADOWS
// How many texels a point is lifted off its surface: always, and besides that where the sun grazes it.
const LIFT = vec2f(0.3, 1.0);
// A few times what rounding does to a depth.
const DEPTH_SLACK = 5e-7;

fn choose(past: vec3<bool>, first: vec4f, second: vec4f, third: vec4f, fourth: vec4f) -> vec4f {
    return select(select(first, second, past.x), select(third, fourth, past.z), past.y);
}

fn cascade_row(past: vec3<bool>, row: u32) -> vec4f {
    return choose(past, view.cascades[0][row], view.cascades[1][row], view.cascades[2][row], view.cascades[3][row]);
}

// How much of the sun reaches a point.
fn sunshine(position: vec3f, normal: vec3f) -> f32 {
    let past = vec3f(-position.z) > view.fars.xyz;
    let layer = u32(past.x) + u32(past.y) + u32(past.z);
    let texel = choose(past, view.texels.xxxx, view.texels.yyyy, view.texels.zzzz, view.texels.wwww).x;
    let cosine = dot(normal, view.to_sun);
    let lifted = position + normal * (texel * (LIFT.x + LIFT.y * sqrt(saturate(1.0 - cosine * cosine))));
    let at = vec4f(lifted, 1.0) * mat3x4f(cascade_row(past, 0u), cascade_row(past, 1u), cascade_row(past, 2u));
    let depth = max(at.z, 0.0) + DEPTH_SLACK;

    // A quadratic B-spline over 3x3 texels, as four bilinear samples that share the middle one.
    let middle = floor(at.xy) + 0.5;
    let off = at.xy - middle;
    let before = 0.5 * (0.5 - off) * (0.5 - off);
    let after = 0.5 * (0.5 + off) * (0.5 + off);
    let share = 0.5 + 0.5 * off;
    let low = (middle - before / (1.0 - share)) / view.shadow_size;
    let high = (middle + after / share) / view.shadow_size;
    let sunny = mix(
        mix(compare(low, layer, depth), compare(vec2f(high.x, low.y), layer, depth), share.x),
        mix(compare(vec2f(low.x, high.y), layer, depth), compare(high, layer, depth), share.x),
        share.y,
    );
    return select(sunny, 1.0, -position.z > view.shadow_far);
}

fn compare(uv: vec2f, layer: u32, depth: f32) -> f32 {
    return textureSampleCompareLevel(shadows, comparer, uv, layer, depth);
}
#end
