// Draws a DrawList. A workgroup owns 16x16 pixels of a bin. It takes the bin's quads 256 at a time,
// each thread testing one against those pixels, and then each thread draws its own pixel from the
// quads that passed. The arithmetic is that of docs/pixels.md, and of the CPU compositor, to the bit.

// Pairs of u16 are packed in a u32, low half first.
struct Bin {
    bounds: vec2<u32>,
    background: vec2<u32>,
    first_entry: u32,
    entries: u32,
    first_pixel: u32,
    has_ids_pass: u32,
}

struct Quad {
    bounds: vec2<u32>,
    tint: vec2<u32>,
    texel: u32,
    id: u32,
    stride_texture: u32,
    shape_blend_paint: u32,
}

// As an edge, each half is a, b, and the low and high words of c. As a shape, they are u's a, b and c, then
// v's, then the last texel, and then the settings.
alias Shape = array<vec4<i32>, 2>;

// `dispatch.rs` says what its fields mean.
struct Slice {
    start: u32,
    end: u32,
    first_job: u32,
    end_job: u32,
    first_run: u32,
    first_factor: u32,
    first_weight: u32,
    texels: u32,
    no_id: u32,
}

struct Pixel {
    color: vec4<u32>,
    id: u32,
}

@group(0) @binding(0) var<uniform> slice: Slice;
@group(0) @binding(1) var<storage> bins: array<Bin>;
@group(0) @binding(2) var<storage> entries: array<u32>;
// Each texture's first texel, which is made odd for a normal map. Then each run's first quad and first shape,
// and then the jobs' factors and weights.
@group(0) @binding(3) var<storage> starts: array<u32>;
@group(0) @binding(4) var<storage> quads: array<Quad>;
@group(0) @binding(5) var<storage> shapes: array<Shape>;
// Colours that a later dispatch goes on with.
@group(0) @binding(6) var<storage, read_write> unfinished: array<vec2<u32>>;
@group(0) @binding(7) var<storage, read_write> scratch: array<u32>;
@group(0) @binding(8) var texels: texture_2d_array<u32>;
@group(0) @binding(9) var<storage, read_write> pixels: array<u32>;

const RUN = 4096u;
const LAYER_SIDE = 1024u;
const WHITE = vec4(65280u);
const NORMAL = 0u;
const ADDITIVE = 1u;
const MULTIPLY = 2u;
const SCREEN = 3u;
const SOLID = 4u;
const LIGHT = 5u;
const MIRRORED_COPY = 1u;
const NEAREST = 2u;
const LINEAR = 3u;
const FIGURE = 4u;
const LIGHT_PAINT = 5u;
const SCRATCH = 0xffffu;
const COLORS = 0u;
const NORMALS = 1u;
const LIT = 2u;

// The index of each candidate's quad and of its run's first shape, and a bit for each that passed.
var<workgroup> candidates: array<vec2<u32>, 256>;
var<workgroup> passed: array<atomic<u32>, 8>;

fn halves(words: vec2<u32>) -> vec4<u32> {
    return vec4(words.x, words.x >> 16u, words.y, words.y >> 16u) & vec4(0xffffu);
}

fn widen(texel: u32) -> vec4<u32> {
    return vec4(texel << 8u, texel, texel >> 8u, texel >> 16u) & vec4(0xff00u);
}

fn fetch(at: u32) -> vec4<u32> {
    let row = at / LAYER_SIDE;
    return widen(textureLoad(texels, vec2(at % LAYER_SIDE, row % LAYER_SIDE), row / LAYER_SIDE, 0).x);
}

fn between(a: vec4<u32>, b: vec4<u32>, part: u32) -> vec4<u32> {
    return a - ((a * part) >> vec4(16u)) + ((b * part) >> vec4(16u));
}

fn scale(value: vec4<u32>, factor: vec4<u32>) -> vec4<u32> {
    return ((value + 1u) * factor) >> vec4(16u);
}

fn rest(value: vec4<u32>) -> vec4<u32> {
    return 65535u - value - (value >> vec4(8u));
}

fn blend(mode: u32, top: vec4<u32>, below: vec4<u32>) -> vec4<u32> {
    switch mode {
        case ADDITIVE: { return min(((top + 1u) & vec4(0xfffeu)) + below, WHITE); }
        case MULTIPLY: { return min(scale(top, rest(below.aaaa)) + scale(below, rest(top.aaaa - top)), WHITE); }
        case SCREEN: { return top + scale(below, rest(top)); }
        case LIGHT: { return scale(below, rest(top.aaaa - top)); }
        default: { return top + scale(below, rest(top.aaaa)); }
    }
}

// The sum needs 64 bits. Near the edge its low word is all of it, and far away a float has its sign.
fn inside(edge: vec4<i32>, at: vec2<i32>) -> bool {
    let low = edge.x * at.x + edge.y * at.y + edge.z;
    let rough = dot(vec2<f32>(edge.xy), vec2<f32>(at)) + f32(u32(edge.z)) + f32(edge.w) * 4294967296.0;
    return select(low >= 0, rough > 0.0, abs(rough) > 1e9);
}

fn has_edges(shape: Shape) -> bool {
    return (shape[1].w & 0x20) != 0;
}

// Whether a pixel of a quad's bounds is inside the edges of its shape.
fn covers(index: u32, at: vec2<i32>) -> bool {
    if !has_edges(shapes[index]) {
        return true;
    }
    let edges = array(shapes[index + 1u], shapes[index + 2u]);
    return inside(edges[0][0], at) && inside(edges[0][1], at) && inside(edges[1][0], at) && inside(edges[1][1], at);
}

fn coordinates(shape: Shape, at: vec2<i32>) -> vec2<i32> {
    return shape[0].xw * at.x + vec2(shape[0].y, shape[1].x) * at.y + vec2(shape[0].z, shape[1].y);
}

// The texel of its texture that a copy has at a pixel of its bounds.
fn copied(quad: Quad, at: vec2<i32>) -> u32 {
    let mirrored = quad.shape_blend_paint >> 24u == MIRRORED_COPY;
    return quad.texel + u32(at.y * (i32(quad.stride_texture << 16u) >> 16u) + select(at.x, -at.x, mirrored));
}

// The quad's colour at a pixel of its bounds, before the tint. `index` is its shape's.
fn sample(quad: Quad, index: u32, at: vec2<i32>) -> vec4<u32> {
    let start = starts[quad.stride_texture >> 16u] & ~1u;
    let paint = quad.shape_blend_paint >> 24u;
    if paint < NEAREST {
        return fetch(start + copied(quad, at));
    }
    if !covers(index, at) {
        return vec4(0u);
    }
    let first = start + quad.texel;
    let stride = u32(i32(quad.stride_texture << 16u) >> 16u);
    let shape = shapes[index];
    if paint == FIGURE {
        return figure_sample(index, first, stride, coordinates(shape, at));
    }
    let settings = u32(shape[1].w);
    let shift = vec2(settings & 0x1fu);
    let repeats = (vec2(settings) & vec2(0x40u, 0x80u)) != vec2(0u);
    let last = halves(vec2(u32(shape[1].z), 0u)).xy;
    let exact = coordinates(shape, at);
    let fraction = vec2<u32>(exact);
    let wrapped = (fraction >> (32u - shift)) * (last + 1u) + ((((fraction << shift) >> shift) * (last + 1u)) >> (32u - shift));
    let uv = select(min(vec2<u32>(max(exact, vec2(0))), last << shift), wrapped, repeats);
    let whole = uv >> shift;
    let texel = first + whole.y * stride + whole.x;
    if paint != LINEAR {
        return fetch(texel);
    }
    let next = select(vec2(1u), vec2(0u) - last, repeats & (whole == last)) * vec2(1u, stride);
    let part = (uv << (32u - shift)) >> vec2(16u);
    let upper = between(fetch(texel), fetch(texel + next.x), part.x);
    return between(upper, between(fetch(texel + next.y), fetch(texel + next.y + next.x), part.x), part.y);
}

// Draws a quad on a pixel of its bounds.
fn cover(below: Pixel, quad: Quad, index: u32, at: vec2<i32>, role: u32, normal: u32) -> Pixel {
    let mode = (quad.shape_blend_paint >> 16u) & 0xffu;
    let paint = quad.shape_blend_paint >> 24u;
    let tint = halves(quad.tint);
    if role == NORMALS && (paint == LIGHT_PAINT || (mode != NORMAL && mode != SOLID)) {
        return below;
    }
    if paint == LIGHT_PAINT {
        return Pixel(blend(ADDITIVE, shine(index, tint, at, normal), below.color), below.id);
    }
    var top: Pixel;
    if quad.stride_texture >> 16u == SCRATCH {
        let texel = copied(quad, at);
        let id = scratch[texel + select(0u, slice.texels, quad.id != 0u)];
        top = Pixel(widen(scratch[texel]), select(below.id, id, quad.id != 0u && id != slice.no_id));
    } else {
        let sampled = sample(quad, index, at);
        top = Pixel(sampled, select(below.id, quad.id, sampled.a >= WHITE.a / 2u));
    }
    if role == NORMALS {
        return Pixel(blend(mode, face(quad, index, scale(top.color, tint.aaaa)), below.color), below.id);
    }
    return Pixel(blend(mode, scale(top.color, tint), below.color), top.id);
}

// Draws this dispatch's share of `count` entries on the thread's pixel. The whole workgroup must call it.
fn draw(below: Pixel, corner: vec2<u32>, local: vec2<u32>, thread: u32, first: u32, count: u32, role: u32, normal: u32) -> Pixel {
    let pixel = corner + local;
    var drawn = below;
    let end = min(count, slice.end);
    for (var next = slice.start; next < end; next += 256u) {
        if thread < 8u {
            atomicStore(&passed[thread], 0u);
        }
        workgroupBarrier();
        if next + thread < end {
            let entry = entries[first + next + thread];
            let run = slice.first_run + 2u * (entry / RUN);
            let index = starts[run] + entry % RUN;
            let bounds = halves(quads[index].bounds);
            if all(bounds.xy < corner + 16u) && all(bounds.zw > corner) {
                candidates[thread] = vec2(index, starts[run + 1u]);
                atomicOr(&passed[thread / 32u], 1u << (thread % 32u));
            }
        }
        workgroupBarrier();
        for (var word = 0u; word < 8u; word++) {
            for (var bits = atomicLoad(&passed[word]); bits != 0u; bits &= bits - 1u) {
                let candidate = candidates[word * 32u + firstTrailingBit(bits)];
                let quad = quads[candidate.x];
                let bounds = halves(quad.bounds);
                if all(pixel >= bounds.xy) && all(pixel < bounds.zw) {
                    let index = candidate.y + (quad.shape_blend_paint & 0xffffu);
                    drawn = cover(drawn, quad, index, vec2<i32>(pixel - bounds.xy), role, normal);
                }
            }
        }
        workgroupBarrier();
    }
    return drawn;
}

fn finish(color: vec4<u32>) -> u32 {
    if color.a < 128u {
        return 0u;
    }
    let straight = (min(color.rgb, color.aaa) * 255u + color.a / 2u) / color.a;
    return straight.r | (straight.g << 8u) | (straight.b << 16u) | (((color.a + 128u) >> 8u) << 24u);
}

@compute @workgroup_size(16, 16)
fn composite(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(local_invocation_id) local: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    let bin = bins[group.z];
    let bin_bounds = halves(bin.bounds);
    let corner = bin_bounds.xy + group.xy * 16u;
    if any(corner >= bin_bounds.zw) || (slice.start > 0u && slice.start >= bin.entries) {
        return;
    }
    let pixel = corner + local.xy;
    let in_bin = all(pixel < bin_bounds.zw);
    let out = bin.first_pixel + (pixel.y - bin_bounds.y) * (bin_bounds.z - bin_bounds.x) + pixel.x - bin_bounds.x;
    let has_ids = (bin.has_ids_pass & 1u) != 0u;
    let id_out = out + (bin_bounds.z - bin_bounds.x) * (bin_bounds.w - bin_bounds.y);
    var drawn = Pixel(halves(bin.background), 0u);
    if slice.start > 0u && in_bin {
        drawn = Pixel(halves(unfinished[out]), pixels[select(out, id_out, has_ids)]);
    }
    drawn = draw(drawn, corner, local.xy, thread, bin.first_entry, bin.entries, COLORS, 0u);
    if !in_bin {
        return;
    }
    if has_ids {
        pixels[id_out] = drawn.id;
    }
    if slice.end < bin.entries {
        unfinished[out] = drawn.color.xz | (drawn.color.yw << vec2(16u));
    } else {
        pixels[out] = finish(drawn.color);
    }
}
