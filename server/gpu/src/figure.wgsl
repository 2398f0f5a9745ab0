// The paint of anti-aliased shapes and heat maps. `draw/figure.rs` says what their cells hold.

const FLAT = 0u;
const SLAB = 1u;
const RING = 2u;
const SMOOTH = 4u;
const HEXAGONS = 5u;
const DISC = 6u;

// How much of a pixel a slab covers, where 32768 is all.
fn slab_coverage(slab: Shape, uv: vec2<i32>) -> i32 {
    let half = slab[0].zw;
    let radius = slab[1].xy;
    let band = min(uv + 32768, vec2(slab[0].y, half.y)) - max(uv - 32768, vec2(slab[0].x, -half.y));
    let sides = max(band, vec2(0)) >> vec2(1u);
    let area = (sides.x * sides.y) >> 15u;
    let past = abs(uv) - (half - radius);
    if radius.x == 0 || any(past < vec2(0)) {
        return area;
    }
    let part = ((min(past, radius + (radius >> vec2(1u))) >> vec2(8u)) * slab[1].zw) >> vec2(16u);
    let squares = part * part;
    let gains = radius >> vec2(11u);
    let gain = gains.y + (((gains.x - gains.y) * min(squares.x >> 20u, 256)) >> 8u);
    let within = max((0x10000000 - squares.x - squares.y) >> 13u, -32768);
    return min(area, max(16384 + ((within * gain) >> 6u), 0));
}

fn disc_coverage(gain: i32, uv: vec2<i32>) -> i32 {
    let part = abs(uv) >> vec2(12u);
    let falls = (((part * part) >> vec2(13u)) * gain) >> vec2(6u);
    return clamp(16384 + gain * 512 - falls.x - falls.y, 0, 32768);
}

fn covered(coverage: i32) -> vec4<u32> {
    return vec4(u32(2 * coverage - (coverage >> 7u)));
}

fn ramp(width_slope: vec2<i32>, at: i32) -> u32 {
    let along = max(at + (width_slope.x >> 1u), 0);
    return select((u32(along) * u32(width_slope.y)) >> 16u, 65535u, along >= width_slope.x);
}

fn squares_sample(shape: Shape, ramps: Shape, first: u32, stride: u32, exact: vec2<i32>) -> vec4<u32> {
    let shift = vec2(u32(shape[1].w) & 0x1fu);
    let last = halves(vec2(u32(shape[1].z), 0u)).xy;
    let uv = min(vec2<u32>(max(exact, vec2(0))), last << shift);
    let whole = uv >> shift;
    let from_middle = vec2<i32>(uv - (whole << shift)) - (vec2(1) << (shift - 1u));
    var part = vec2(ramp(ramps[0].xy, from_middle.x), ramp(ramps[0].zw, from_middle.y));
    if u32(shape[1].w) >> 8u == SMOOTH {
        part = select(part, (uv << (32u - shift)) >> vec2(16u), (whole >= vec2(2u)) & (whole + 2u < last));
    }
    let texel = first + whole.y * stride + whole.x;
    let upper = between(fetch(texel), fetch(texel + 1u), part.x);
    return between(upper, between(fetch(texel + stride), fetch(texel + stride + 1u), part.x), part.y);
}

// A pixel lies between the middles of three hexagons. Two are the same in both halves of a rhombus.
fn hexagons_sample(shape: Shape, ramps: Shape, first: u32, stride: u32, uv: vec2<i32>) -> vec4<u32> {
    let shift = u32(shape[1].w) & 0x1fu;
    let one = 1 << shift;
    let last = vec2<i32>(halves(vec2(u32(shape[1].z), 0u)).xy);
    let row = uv.y >> shift;
    let odd = row & 1;
    let t = uv.y & (one - 1);
    let skewed = uv.x - (((odd << shift) + t) >> 1u);
    let s = skewed & (one - 1);
    let corner = vec2(skewed >> shift, row);
    let far = s + t >= one;
    let cells = array(vec2(1, 0), vec2(odd, 1), select(vec2(0), vec2(odd + 1, 1), far));
    var colors: array<vec4<u32>, 3>;
    for (var at = 0u; at < 3u; at++) {
        let cell = vec2<u32>(clamp(corner + cells[at], vec2(0), last));
        colors[at] = fetch(first + cell.y * stride + cell.x);
    }
    let sums = vec2(2 * s + t, s + 2 * t);
    let lead = select(one - sums, sums - 2 * one, far);
    let pair = between(colors[0], colors[1], ramp(ramps[0].xy, t - s));
    return between(pair, colors[2], min(ramp(ramps[0].zw, lead.x), ramp(ramps[1].xy, lead.y)));
}

// `index` is the shape's, and `first` the texel at u = v = 0.
fn figure_sample(index: u32, first: u32, stride: u32, uv: vec2<i32>) -> vec4<u32> {
    let shape = shapes[index];
    let form = u32(shape[1].w) >> 8u;
    if form == FLAT {
        return WHITE;
    } else if form == DISC {
        return covered(disc_coverage(shape[1].z, uv));
    }
    let cell = index + select(1u, 3u, has_edges(shape));
    if form == HEXAGONS {
        return hexagons_sample(shape, shapes[cell], first, stride, uv);
    } else if form > RING {
        return squares_sample(shape, shapes[cell], first, stride, uv);
    }
    var coverage = slab_coverage(shapes[cell], uv);
    if form == RING {
        coverage = max(coverage - slab_coverage(shapes[cell + 1u], uv), 0);
    }
    return covered(coverage);
}
