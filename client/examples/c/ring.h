// A lockstep client of the rings that proto/ring.md specifies, for a little-endian machine.
// Anything but a rejected frame is fatal: it prints the reason and exits.
#pragma once

#include <stdint.h>

#include "multiplane/v1/frame.pb.h"
#include "multiplane/v1/outcome.pb.h"

struct packet {
    uint32_t kind, slot;
    uint64_t offset, length, count;
};

struct ring {
    uint8_t *base;
    uint64_t slots, slot_bytes;
    // How many rings of this kind the session has had.
    uint64_t number;
};

struct session {
    int socket;
    struct ring commands, pixels;
    // Gives the last outcome's slot back. Its kind is 0 until there is one.
    struct packet release;
};

// `path` is the daemon's gRPC socket.
struct session session_open(const char *path);

// Sends a frame and waits for its outcome. Returns the payload, which is valid until the next call.
const uint8_t *session_submit(struct session *, const multiplane_v1_Frame *, multiplane_v1_Outcome *);

void session_close(struct session *);
