// Runs some jobs of one wave. A workgroup owns 16x16 texels of one job's area, and a thread one of them.

struct Area {
    texel: u32,
    stride: u32,
    size: vec2<u32>,
}

// `jobs.rs` says what each field means to each kind.
struct Job {
    area: Area,
    other: Area,
    background: vec2<u32>,
    first_group: u32,
    kind: u32,
    has_ids: u32,
    mode: u32,
    list: u32,
    count: u32,
    first: i32,
    step: u32,
    corner: u32,
    first_unfinished: u32,
}

@group(0) @binding(1) var<storage> jobs: array<Job>;

const DRAW = 0u;
const MATRIX = 1u;
const MASK = 2u;
const CONVOLVE = 3u;
const MATRIX_BITS = 13u;

fn place(area: Area, at: vec2<u32>) -> u32 {
    return area.texel + at.y * area.stride + at.x;
}

fn narrow(color: vec4<u32>) -> u32 {
    let bytes = (min(color, color.aaaa) + 128u) >> vec4(8u);
    return bytes.r | (bytes.g << 8u) | (bytes.b << 16u) | (bytes.a << 24u);
}

fn transform(job: Job, color: vec4<u32>) -> vec4<u32> {
    let straight = vec4<i32>(widen(finish(color)) >> vec4(8u));
    var sums = vec4(0);
    for (var channel = 0u; channel < 4u; channel++) {
        let row = slice.first_factor + job.list + 5u * channel;
        let factors = vec4<i32>(vec4(starts[row], starts[row + 1u], starts[row + 2u], starts[row + 3u]));
        sums[channel] = dot(factors, straight) + i32(starts[row + 4u]);
    }
    let result = vec4<u32>(clamp(sums, vec4(0), vec4(255i << MATRIX_BITS))) >> vec4(MATRIX_BITS - 8u);
    return select(scale(result, vec4(vec3(result.a + (result.a >> 8u)), 65535u)), vec4(0u), color.a == 0u);
}

// A texel of the row or column of `job.other` that `at` is in.
fn along(job: Job, at: vec2<u32>, texel: u32) -> vec4<u32> {
    return widen(scratch[place(job.other, select(vec2(texel, at.y), vec2(at.x, texel), job.mode == 1u))]);
}

fn convolve(job: Job, at: vec2<u32>) -> vec4<u32> {
    let first = job.first + i32(at[job.mode] * job.step);
    let size = job.other.size;
    var sum = vec4(0u);
    for (var tap = max(-first, 0); tap < min(i32(job.count), i32(size[job.mode]) - first); tap++) {
        sum += (along(job, at, u32(first + tap)) * starts[slice.first_weight + job.list + u32(tap)]) >> vec4(16u);
    }
    return sum;
}

fn stretch(job: Job, at: vec2<u32>) -> vec4<u32> {
    let exact = u32(job.first) + 2u * at[job.mode];
    let texel = exact >> job.step;
    return between(along(job, at, texel), along(job, at, texel + 1u), (exact << (32u - job.step)) >> 16u);
}

fn apply(job: Job, at: vec2<u32>, out: u32) -> vec4<u32> {
    switch job.kind {
        case MATRIX: { return transform(job, widen(scratch[out])); }
        case MASK: {
            let kept = (scratch[place(job.other, at)] >> 24u) ^ (255u * job.mode);
            if job.has_ids != 0u && kept < 128u {
                scratch[slice.texels + out] = slice.no_id;
            }
            return scale(widen(scratch[out]), vec4(257u * kept));
        }
        case CONVOLVE: { return convolve(job, at); }
        default: { return stretch(job, at); }
    }
}

// The job that a workgroup belongs to.
fn find(group: u32) -> u32 {
    var range = vec2(slice.first_job, slice.end_job);
    while range.y - range.x > 1u {
        let middle = (range.x + range.y) / 2u;
        range = select(vec2(range.x, middle), vec2(middle, range.y), jobs[middle].first_group <= group);
    }
    return range.x;
}

@compute @workgroup_size(16, 16)
fn work(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(local_invocation_id) local: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    let number = jobs[slice.first_job].first_group + group.x;
    let job = jobs[find(number)];
    let across = (job.area.size.x + 15u) / 16u;
    let tile = vec2((number - job.first_group) % across, (number - job.first_group) / across) * 16u;
    let at = tile + local.xy;
    let in_area = all(at < job.area.size);
    let out = place(job.area, at);
    if slice.start > 0u && (job.kind != DRAW || slice.start >= job.count) {
        return;
    }

    let waiting = job.first_unfinished + at.y * job.area.size.x + at.x;
    var pixel = Pixel(halves(job.background), slice.no_id);
    if slice.start > 0u && in_area {
        pixel = Pixel(halves(unfinished[waiting]), scratch[out + job.has_ids * slice.texels]);
    }
    let draws = job.kind == DRAW;
    var normal = 0u;
    if draws && job.mode == LIT && in_area {
        normal = scratch[place(job.other, at)];
    }
    let corner = halves(vec2(job.corner, 0u)).xy + tile;
    pixel = draw(pixel, corner, local.xy, thread, job.list, select(0u, job.count, draws), job.mode, normal);
    if !in_area {
        return;
    }
    if !draws {
        pixel.color = apply(job, at, out);
    } else if job.has_ids != 0u {
        scratch[slice.texels + out] = pixel.id;
    }
    if draws && slice.end < job.count {
        unfinished[waiting] = pixel.color.xz | (pixel.color.yw << vec2(16u));
    } else {
        scratch[out] = narrow(pixel.color);
    }
}
