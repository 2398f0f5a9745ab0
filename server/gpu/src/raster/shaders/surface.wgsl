// A material at one fragment, and what each pass makes of it.

// What multiplies its tint.
fn color_of(in: Fragment) -> vec4f {
    var color = vec4f(1.0);
#if MASKED TRANSLUCENT
    color.a = material.color.a;
#end
#if COLOR_MAP
    color *= textureSample(color_map, color_sampler, in.color_uv);
#end
#if VERTEX_COLORS
    color *= saturate(in.color);
#end
    return color;
}

#if CAST
#if MASKED
@fragment
fn cast_shadow(in: Fragment) {
    if color_of(in).a < material.cutoff {
        discard;
    }
}
#end
#end

#if IDS
@fragment
fn mark(in: Fragment) -> Marks {
#if MASKED
    if color_of(in).a < material.cutoff {
        discard;
    }
#end
    return Marks(in.id, bitcast<u32>(in.depth));
}
#end

#if LIT
// Of its front.
fn normal_of(in: Fragment) -> vec3f {
    let normal = unit(in.normal);
#if NORMAL_MAP
    let uv = in.normal_uv;
    let bump = textureSample(normal_map, normal_sampler, uv).xyz * 2.0 - 1.0;
#if TANGENTS
    let along = in.tangent.xyz;
    let handedness = in.tangent.w;
#else
    let steps = mat2x3f(dpdx(in.middle), dpdy(in.middle));
    let across = dpdx(uv);
    let down = dpdy(uv);
    let side = sign(across.x * down.y - across.y * down.x);
    let along = unit(steps * vec2f(down.y, -across.y)) * side;
    let against_v = unit(steps * vec2f(down.x, -across.x)) * side;
    let handedness = dot(cross(normal, along), against_v);
#end
    let tangent = unit(along - normal * dot(normal, along));
    let bitangent = cross(normal, tangent) * select(1.0, -1.0, handedness < 0.0);
    return unit((tangent * bump.x + bitangent * bump.y) * material.normal_scale + normal * bump.z);
#else
    return normal;
#end
}

// The light that leaves it. `side` is 1 on its front, and -1 on its back.
fn radiance(in: Fragment, color: vec3f, side: f32) -> vec3f {
#if RELAYED
    given = Given(in.up, in.ground, in.sky, in.to_sun, in.sun_color, in.grid);
#else
    given = read_given();
#end
    var finish = vec2f(given.up.w, given.ground.w);
#if METAL_MAP
    finish *= textureSample(metal_map, metal_sampler, in.metal_uv).gb;
#end
    var open = 1.0;
#if OCCLUSION_MAP
    open += material.occlusion_strength * (textureSample(occlusion_map, occlusion_sampler, in.occlusion_uv).r - 1.0);
#end
    var emitted = vec3f();
#if EMISSIVE
    emitted = vec3f(given.sky.w, given.to_sun.w, given.sun_color.w);
#end
#if EMISSIVE_MAP
    emitted *= textureSample(emissive_map, emissive_sampler, in.emissive_uv).rgb;
#end
    var sunny = 1.0;
#if SHADOWS
    sunny = sunshine(in);
#end
    let surface = surface_at(in.position.xyz / in.position.w, normal_of(in) * side, color, finish);
    var light = emitted + ambient(surface) * open + suns(surface, sunny);
#if LAMPS
    light += lamps(surface, in.clip.xy);
#end
    return light;
}
#end

#if COLORS
struct Paint {
    @location(0) color: vec4f,
#if MASKED
#if MULTISAMPLED
    @builtin(sample_mask) samples: u32,
#end
#end
}

@fragment
fn paint(
    in: Fragment,
#if BACKS
    @builtin(front_facing) front: bool,
#end
) -> Paint {
    let color = color_of(in);
    var light = color.rgb * in.tint.rgb;
#if LIT
#if BACKS
    light = radiance(in, light, select(-1.0, 1.0, front));
#else
    light = radiance(in, light, 1.0);
#end
#end
    var out: Paint;
    out.color = vec4f(encode(light), 1.0);
#if BLENDED
    out.color *= in.tint.a;
#end
#if TRANSLUCENT
    out.color *= saturate(color.a);
#end
#if MASKED
#if MULTISAMPLED
    out.samples = (1u << u32(4.0 * coverage(color.a) + 0.5)) - 1u;
#else
    if color.a < material.cutoff {
        discard;
    }
#end
#end
    return out;
}

// How much of the pixel is over the cutoff. An alpha of 0 or 1, or one that does not change, gives all or nothing.
fn coverage(alpha: f32) -> f32 {
    let cutoff = material.cutoff;
    let change = min(max(abs(dpdx(alpha)), abs(dpdy(alpha))), 2.0 * min(cutoff, 1.0 - cutoff));
    return select(step(cutoff, alpha), saturate((alpha - cutoff) / change + 0.5), change > 1e-4);
}

// Cuts light off at 1, and encodes it as sRGB. What is not a number is black.
fn encode(light: vec3f) -> vec3f {
    let shown = min(select(vec3f(), light, light > vec3f()), vec3f(1.0));
    // The curve is within 0.022 of a level, and in software far cheaper than `pow`.
    let root = sqrt(sqrt(shown));
    let curve = (((0.0775569 * root - 0.3248279) * root + 1.1120477) * root + 0.2005067) * root - 0.0652287;
    return select(min(curve, vec3f(1.0)), shown * 12.92, shown <= vec3f(0.0031308));
}
#end
