// The shading and the shadow filter that Multiplane has, on Bevy's lights, clusters and shadow maps, and no more than
// the city needs: one sun, an exposure of 1, and lamps that cast no shadow.

#import bevy_pbr::{
    clustered_forward::{get_clusterable_object_id, view_fragment_cluster_index},
    forward_io::{Vertex, VertexOutput},
    lighting::{D_GGX, V_SmithGGXCorrelated, getDistanceAttenuation},
    mesh_functions,
    mesh_view_bindings::{cluster_offsets_and_counts, clustered_lights, lights, view},
    shadow_sampling::sample_shadow_map_hardware,
    view_transformations::position_world_to_clip,
}
#import bevy_render::maths::PI

const SHADOW_SIZE = f32(#{SHADOW_SIDE});

struct Surface {
    position: vec3<f32>,
    normal: vec3<f32>,
    to_eye: vec3<f32>,
    facing: f32,
    diffuse: vec3<f32>,
    specular: vec3<f32>,
}

struct Lean {
    emissive: vec3<f32>,
    metallic: f32,
    roughness: f32,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(0) var<uniform> material: Lean;
@group(#{MATERIAL_BIND_GROUP}) @binding(1) var color_map: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(2) var color_sampler: sampler;
@group(#{MATERIAL_BIND_GROUP}) @binding(3) var emissive_map: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(4) var emissive_sampler: sampler;

@vertex
fn vertex(in: Vertex) -> VertexOutput {
    var out: VertexOutput;
    out.world_position = mesh_functions::get_world_from_local(in.instance_index) * vec4(in.position, 1.0);
    out.position = position_world_to_clip(out.world_position.xyz);
    out.world_normal = mesh_functions::mesh_normal_local_to_world(in.normal, in.instance_index);
#ifdef VERTEX_UVS_A
    out.uv = in.uv;
#endif
    // The tag has the square roots of the linear tint.
    let root = unpack4x8unorm(mesh_functions::get_tag(in.instance_index));
    out.color = in.color * root * root;
    return out;
}

@fragment
fn fragment(in: VertexOutput) -> @location(0) vec4<f32> {
    var color = in.color.rgb;
    var emitted = material.emissive;
#ifdef COLOR_MAP
    color *= textureSample(color_map, color_sampler, in.uv).rgb;
#endif
#ifdef EMISSIVE_MAP
    emitted *= textureSample(emissive_map, emissive_sampler, in.uv).rgb;
#endif
    let normal = normalize(in.world_normal);
    let to_eye = normalize(view.world_position - in.world_position.xyz);
    let surface = Surface(
        in.world_position.xyz,
        normal,
        to_eye,
        max(dot(normal, to_eye), 1e-4),
        color * (1.0 - material.metallic),
        mix(vec3(0.04), color, material.metallic),
    );
    let depth = 1.0 / in.position.w;
    let sun = &lights.directional_lights[0];
    let sunlight = reflected(surface, (*sun).direction_to_light) * (*sun).color.rgb * sunshine(surface, depth);
    let light = saturate(emitted + ambient(surface) + sunlight + lamps(surface, in.position.xy, depth));
    return vec4(select(1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, 12.92 * light, light <= vec3(0.0031308)), 1.0);
}

fn schlick(head_on: vec3<f32>, grazing: vec3<f32>, cosine: f32) -> vec3<f32> {
    let away = 1.0 - saturate(cosine);
    return mix(head_on, grazing, (away * away) * (away * away) * away);
}

fn ambient(surface: Surface) -> vec3<f32> {
    let grazing = max(vec3(1.0 - material.roughness), surface.specular);
    return mix(surface.diffuse, vec3(1.0), schlick(surface.specular, grazing, surface.facing)) * lights.ambient_color.rgb;
}

// Lambert and GGX.
fn reflected(surface: Surface, to_light: vec3<f32>) -> vec3<f32> {
    let lit = saturate(dot(surface.normal, to_light));
    let halfway = normalize(to_light + surface.to_eye);
    let alpha = material.roughness * material.roughness;
    let highlight = D_GGX(alpha, saturate(dot(surface.normal, halfway))) * V_SmithGGXCorrelated(alpha, surface.facing, lit);
    return (surface.diffuse * (1.0 / PI) + schlick(surface.specular, vec3(1.0), dot(to_light, halfway)) * highlight) * lit;
}

// Point and spot lights share a loop, which tests last: llvmpipe runs a loop's body once more after its test has failed.
fn lamps(surface: Surface, pixel: vec2<f32>, depth: f32) -> vec3<f32> {
    // The first index, and the counts of point and of spot lights.
    let cluster = cluster_offsets_and_counts.data[view_fragment_cluster_index(pixel, -depth, false)][0].xyz;
    let count = cluster.y + cluster.z;
    var sum = vec3(0.0);
    var at = 0u;
    loop {
        if at < count {
            let lamp = &clustered_lights.data[get_clusterable_object_id(cluster.x + at)];
            let color = (*lamp).color_inverse_square_range;
            let offset = (*lamp).position_radius.xyz - surface.position;
            let to_light = normalize(offset);
            // The x and z of its direction, whose y is negative all over the city, and a scale and an offset for the cosine.
            let cone = (*lamp).light_custom_data;
            let back = vec3(-cone.x, sqrt(saturate(1.0 - dot(cone.xy, cone.xy))), -cone.y);
            let inside = select(saturate(dot(back, to_light) * cone.z + cone.w), 1.0, at < cluster.y);
            let strength = inside * inside * getDistanceAttenuation(dot(offset, offset), color.w);
            sum += reflected(surface, to_light) * color.rgb * strength;
        }
        continuing {
            at++;
            break if at >= count;
        }
    }
    return sum;
}

// For two cascades. Four bilinear samples make a quadratic B-spline over 3x3 texels.
fn sunshine(surface: Surface, depth: f32) -> f32 {
    let sun = &lights.directional_lights[0];
    let far = depth > (*sun).cascades[0].far_bound;
    let texel = select((*sun).cascades[0].texel_size, (*sun).cascades[1].texel_size, far);
    let cosine = dot(surface.normal, (*sun).direction_to_light);
    let lifted = vec4(surface.position + surface.normal * texel * (0.3 + sqrt(saturate(1.0 - cosine * cosine))), 1.0);
    let clip = select((*sun).cascades[0].clip_from_world * lifted, (*sun).cascades[1].clip_from_world * lifted, far);
    let at = (clip.xy * vec2(0.5, -0.5) + 0.5) * SHADOW_SIZE;
    let middle = floor(at) + 0.5;
    let share = 0.5 + 0.5 * (at - middle);
    let reach = vec4(middle - at, at - middle) + 0.5;
    let taps = (middle.xyxy + 0.5 * reach * reach / vec4(share - 1.0, share)) / SHADOW_SIZE;
    let layer = i32(far);
    let upper = mix(sample_shadow_map_hardware(taps.xy, clip.z, layer), sample_shadow_map_hardware(taps.zy, clip.z, layer), share.x);
    let lower = mix(sample_shadow_map_hardware(taps.xw, clip.z, layer), sample_shadow_map_hardware(taps.zw, clip.z, layer), share.x);
    return select(mix(upper, lower, share.y), 1.0, depth > (*sun).cascades[1].far_bound);
}
