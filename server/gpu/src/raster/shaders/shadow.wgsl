// The first sun's shadow. Every bias is in texels of the cascade, so none depends on the scale of the scene.

#if SHADOWS
// How many texels a point is lifted off its surface: always, and besides that where the sun grazes it.
const LIFT = vec2f(0.3, 1.0);
// A few times what rounding does to a depth.
const DEPTH_SLACK = 5e-7;

// In texels. Of two sides, only the one that faces the sun can be shaded.
fn lift_of(normal: vec3f) -> vec3f {
    let cosine = dot(normal, view.to_sun);
    let lift = normal * (LIFT.x + LIFT.y * sqrt(saturate(1.0 - cosine * cosine)));
#if BACKS
    return lift * sign(cosine);
#else
    return lift;
#end
}

// A point's place in texels, its depth, and how far it is from the end of the cascade.
fn in_cascade(layer: u32, position: vec3f, lift: vec3f) -> vec4f {
    let cascade = view.cascades[layer];
    return vec4f(vec4f(position + lift * cascade.texel, 1.0) * cascade.rows, cascade.far + position.z);
}

// How much of the sun reaches it.
fn sunshine(in: Fragment) -> f32 {
    var at = in.first;
    var layer = 0u;
#if SECOND_CASCADE
    layer += u32(at.w < 0.0);
    at = select(at, in.second, at.w < 0.0);
#end
#if THIRD_CASCADE
    layer += u32(at.w < 0.0);
    at = select(at, in.third, at.w < 0.0);
#end
#if FOURTH_CASCADE
    layer += u32(at.w < 0.0);
    at = select(at, in.fourth, at.w < 0.0);
#end
    at /= in.position.w;
    let depth = max(at.z, 0.0) + DEPTH_SLACK;

    // A quadratic B-spline over 3x3 texels, as four bilinear samples that share the middle one.
    let middle = floor(at.xy) + 0.5;
    let off = at.xy - middle;
    let before = 0.5 * (0.5 - off) * (0.5 - off);
    let after = 0.5 * (0.5 + off) * (0.5 + off);
    let share = 0.5 + 0.5 * off;
    let texel = 1.0 / f32(textureDimensions(shadows).x);
    let low = (middle - before / (1.0 - share)) * texel;
    let high = (middle + after / share) * texel;
    let sunny = mix(
        mix(compare(low, layer, depth), compare(vec2f(high.x, low.y), layer, depth), share.x),
        mix(compare(vec2f(low.x, high.y), layer, depth), compare(high, layer, depth), share.x),
        share.y,
    );
    return select(sunny, 1.0, at.w < 0.0);
}

fn compare(uv: vec2f, layer: u32, depth: f32) -> f32 {
    return textureSampleCompareLevel(shadows, comparer, uv, layer, depth);
}
#end
