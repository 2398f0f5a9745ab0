// Lambert's diffuse light, and GGX highlights with Smith's correlated masking and Schlick's Fresnel term.

#if LIT
const PI = 3.14159265;
// As in `steps.rs`.
const TILE = 2048u;
// A smoother highlight would be too narrow for f32, and for a pixel.
const LEAST_ROUGHNESS = 0.05;

struct Surface {
    position: vec3f,
    normal: vec3f,
    to_eye: vec3f,
    // The cosine between those two.
    facing: f32,
    diffuse: vec3f,
    // What it reflects head on.
    specular: vec3f,
    roughness: f32,
}

// `finish` is its roughness, and how metallic it is.
fn surface_at(position: vec3f, normal: vec3f, color: vec3f, finish: vec2f) -> Surface {
#if ORTHOGRAPHIC
    let to_eye = vec3f(0.0, 0.0, 1.0);
#else
    let to_eye = unit(-position);
#end
    let specular = mix(vec3f(0.04), color, finish.y);
    let diffuse = color * (1.0 - finish.y);
    return Surface(position, normal, to_eye, dot(normal, to_eye), diffuse, specular, max(finish.x, LEAST_ROUGHNESS));
}

fn fifth(x: f32) -> f32 {
    return (x * x) * (x * x) * x;
}

// What goes to the eye, of a light of this strength. It is exactly 0 if that is.
fn reflected(surface: Surface, to_light: vec3f, strength: f32) -> vec3f {
    let lit = saturate(dot(surface.normal, to_light));
    let seen = max(surface.facing, 1e-4);
    // The halfway vector is left as long as it is, which spares a root and a division.
    let halfway = to_light + surface.to_eye;
    let whole = max(dot(halfway, halfway), 1e-8);
    let aligned = dot(surface.normal, halfway) * dot(surface.normal, halfway);
    let alpha = surface.roughness * surface.roughness;
    let square = alpha * alpha;
    let spread = max(whole - aligned + aligned * square, whole * square);
    let masking = lit * sqrt(mix(seen * seen, 1.0, square)) + seen * sqrt(mix(lit * lit, 1.0, square));
    let highlight = (0.5 * square) * (whole * whole) / max(spread * spread * masking, 1e-36);
    let fresnel = mix(surface.specular, vec3f(1.0), fifth(saturate(1.0 - 0.5 * sqrt(whole))));
    return (surface.diffuse + fresnel * highlight) * (lit * strength * (1.0 / PI));
}

// The sky is one colour and the ground another. The smoother a surface is, the sharper is the horizon that it mirrors.
fn ambient(surface: Surface) -> vec3f {
    let height = dot(surface.normal, given.up.xyz);
    let mirrored = 2.0 * surface.facing * height - dot(surface.to_eye, given.up.xyz);
    let blur = mix(0.1, 1.0, surface.roughness);
    let seen = mix(mirrored, height, surface.roughness * surface.roughness) / blur;
    let grazing = max(vec3f(1.0 - surface.roughness), surface.specular);
    let fresnel = mix(surface.specular, grazing, fifth(1.0 - saturate(surface.facing)));
    let scattered = surface.diffuse * mix(given.ground.rgb, given.sky.rgb, 0.5 + 0.5 * height);
    return mix(scattered, mix(given.ground.rgb, given.sky.rgb, saturate(0.5 + 0.5 * seen)), fresnel);
}

// `sunny` is how much of the first gets there.
fn suns(surface: Surface, sunny: f32) -> vec3f {
    var sum = reflected(surface, given.to_sun.xyz, sunny) * given.sun_color.rgb;
#if MORE_SUNS
    var at = view.suns.x;
    loop {
        let sun = rows_of(lights, at);
        sum += reflected(surface, sun[0].xyz, 1.0) * sun[1].rgb;
        continuing {
            at++;
            break if at >= view.suns.y;
        }
    }
#end
    return sum;
}

fn cell_of(pixel: vec2f, depth: f32) -> u32 {
#if ORTHOGRAPHIC
    let key = bitcast<i32>(depth + view.depth_shift);
#else
    let key = bitcast<i32>(depth);
#end
    let last = (vec3u(given.grid.y) >> vec3u(0u, 12u, 24u)) & vec3u(0xfffu);
    let bytes = (vec4u(given.grid.z) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(0xffu);
    let at = vec3u(vec2u(pixel) + TILE * bytes.xy, u32(max(key, i32(given.grid.w))) - given.grid.w);
    let cell = min(at >> bytes.zzw, last);
    return given.grid.x + (cell.z * (last.y + 1u) + cell.y) * (last.x + 1u) + cell.x;
}

// A lamp's rows are its position and one over the square of its radius, its colour and the cosine at the edge of its cone,
// and its direction and how fast it brightens from that edge.
fn lamps(surface: Surface, pixel: vec2f) -> vec3f {
    var sum = vec3f();
    var at = cell_of(pixel, -surface.position.z);
    // The test comes last, since a software adapter would run the body once more after it had failed.
    loop {
        let link = textureLoad(links, place(at)).xy;
        if link.x != 0u {
            let lamp = rows_of(lights, link.x);
            let offset = lamp[0].xyz - surface.position;
            let square = max(dot(offset, offset), 1e-20);
            let nearness = inverseSqrt(square);
            let to_light = offset * nearness;
            let share = square * lamp[0].w;
            let fade = saturate(1.0 - share * share) * saturate((-dot(to_light, lamp[2].xyz) - lamp[1].w) * lamp[2].w);
            sum += reflected(surface, to_light, (fade * nearness) * (fade * nearness)) * lamp[1].rgb;
        }
        continuing {
            at = link.y;
            break if at == 0u;
        }
    }
    return sum;
}
#end
