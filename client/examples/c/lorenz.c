// 200,000 sparks in the Lorenz attractor, over the rings. Usage: lorenz SOCKET

#include <err.h>
#include <inttypes.h>
#include <math.h>
#include <pb_encode.h>
#include <stdio.h>

#include "ring.h"

// Every id here is 0, which an initialiser can leave out.
enum { WIDTH = 960, HEIGHT = 720, CELL = 4, SPARKS = 200000, TICKS = 30 };

#define COMMAND(name, ...) {.which_kind = multiplane_v1_Command_##name##_tag, .kind.name = {__VA_ARGS__}}
// A `bytes` field that is read from the array when the frame is encoded.
#define BYTES(array) {.funcs.encode = encode_bytes, .arg = &(struct bytes){array, sizeof array}}
#define COLUMN(name, how, array) \
    .has_##name = true, .name = {.which_values = multiplane_v1_Column_##how##_tag, .values.how = BYTES(array)}
#define SET_ROWS(...) \
    COMMAND(set_rows, .has_count = true, .count = SPARKS, .has_columns = true, .columns = {__VA_ARGS__})

struct bytes {
    const void *start;
    size_t length;
};

static bool encode_bytes(pb_ostream_t *stream, const pb_field_t *field, void *const *argument) {
    const struct bytes *bytes = *argument;
    return pb_encode_tag_for_field(stream, field) && pb_encode_string(stream, bytes->start, bytes->length);
}

static struct point { float x, y, z; } sparks[SPARKS];
static float xy[SPARKS][2];
static uint8_t tint[SPARKS][4];

static struct point flow(struct point p) {
    const float dt = 0.004f;
    return (struct point){p.x + dt * 10 * (p.y - p.x), p.y + dt * (p.x * (28 - p.z) - p.y),
                          p.z + dt * (p.x * p.y - 8 * p.z / 3)};
}

// Returns the payload, or says why the frame was rejected and returns NULL.
static const uint8_t *submit(struct session *session, const multiplane_v1_Frame *frame, size_t *bytes) {
    multiplane_v1_Outcome outcome;
    const uint8_t *payload = session_submit(session, frame, &outcome);
    if (outcome.has_error) printf("rejected: %s: %s\n", outcome.error.field, outcome.error.rule);
    if (bytes) *bytes = outcome.payload_bytes;
    return outcome.has_error ? NULL : payload;
}

static void set_up(struct session *session) {
    uint8_t glow[CELL][CELL][4];
    for (int y = 0; y < CELL; y++)
        for (int x = 0; x < CELL; x++) {
            glow[y][x][0] = glow[y][x][1] = glow[y][x][2] = 255;
            glow[y][x][3] = 255 * expf(-powf(hypotf(x - 1.5f, y - 1.5f), 2));
        }
    multiplane_v1_Frame frame = {.keep_tick = true, .commands_count = 5, .commands = {
        COMMAND(set_scene, .has_y_up = true, .y_up = true),
        COMMAND(set_sheet, .which_image = multiplane_v1_SetSheet_raw_tag, .image.raw = {CELL, CELL, BYTES(glow)},
                .filter = multiplane_v1_Filter_FILTER_LINEAR),
        COMMAND(set_batch, .has_sheet = true, .blend = multiplane_v1_Blend_BLEND_ADDITIVE),
        COMMAND(set_view, .has_width = true, .width = WIDTH, .has_height = true, .height = HEIGHT,
                .has_background = true, .background = 0x06060fff),
        COMMAND(set_camera, .has_camera = true, .camera.has_center = true),
    }};
    if (!submit(session, &frame, NULL)) errx(1, "cannot set the scene up");
}

int main(int argc, char **argv) {
    if (argc != 2) errx(2, "usage: lorenz SOCKET");
    struct session session = session_open(argv[1]);
    set_up(&session);

    // The sheet has no frame 7. The daemon says so, changes nothing, and the session goes on.
    uint32_t seven[] = {7};
    submit(&session, &(multiplane_v1_Frame){.commands_count = 1, .commands = {SET_ROWS(COLUMN(frame, all, seven))}},
           NULL);

    struct point start = {-6, -7, 22};
    for (int row = 0; row < SPARKS; row++) sparks[row] = start = flow(start);

    // The first of these frames outgrows the command slots, and its picture the pixel slots.
    multiplane_v1_Frame frame = {
        .commands_count = 1, .commands = {SET_ROWS(COLUMN(xy, each, xy), COLUMN(tint, each, tint))},
        .render_count = 1,
    };
    for (int tick = 0; tick < TICKS; tick++) {
        for (int row = 0; row < SPARKS; row++) {
            struct point p = sparks[row] = flow(sparks[row]);
            xy[row][0] = 22 * p.x, xy[row][1] = 15 * (p.z - 26);
            uint8_t heat = fminf(fmaxf(128 + 7 * p.y, 0), 255);
            tint[row][0] = heat, tint[row][1] = 110, tint[row][2] = 255 - heat, tint[row][3] = 110;
        }
        // The payload is HEIGHT x WIDTH x RGBA, straight from the compositor.
        if (!submit(&session, &frame, NULL)) errx(1, "cannot draw tick %d", tick);
    }

    // Draws the same tick again, as a PNG.
    frame = (multiplane_v1_Frame){
        .commands_count = 1, .commands = {COMMAND(set_view, .encoding = multiplane_v1_Encoding_ENCODING_PNG)},
        .render_count = 1, .keep_tick = true,
    };
    size_t bytes;
    const uint8_t *png = submit(&session, &frame, &bytes);
    if (!png) errx(1, "cannot draw the PNG");
    FILE *file = fopen("lorenz.png", "wb");
    if (!file || fwrite(png, 1, bytes, file) != bytes || fclose(file)) err(1, "cannot write lorenz.png");
    printf("wrote lorenz.png, after %" PRIu64 " command rings and %" PRIu64 " pixel rings\n",
           session.commands.number, session.pixels.number);
    session_close(&session);
}
