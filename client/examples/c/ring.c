#define _GNU_SOURCE
#include "ring.h"

#include <err.h>
#include <errno.h>
#include <pb_decode.h>
#include <pb_encode.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { HELLO = 1, COMMAND_RING, PIXEL_RING, OUTCOME, READ, ERROR, FRAME = 16, RELEASE, RESIZE };
enum { LAYOUT_VERSION = 1, MESSAGE_BYTES = 4096 };

static void unmap(struct ring *ring) {
    if (ring->base) munmap(ring->base, ring->slots * ring->slot_bytes);
}

static void replace(struct ring *ring, struct packet packet, const struct cmsghdr *rights, int protection) {
    if (!rights || rights->cmsg_type != SCM_RIGHTS) errx(1, "a ring came without its descriptor");
    int memfd;
    memcpy(&memfd, CMSG_DATA(rights), sizeof memfd);
    void *base = mmap(NULL, packet.slot * packet.length, protection, MAP_SHARED, memfd, 0);
    if (base == MAP_FAILED) err(1, "cannot map a ring");
    close(memfd);
    unmap(ring);
    *ring = (struct ring){base, packet.slot, packet.length, ring->number + 1};
}

// Reads messages until one of this kind, mapping any ring that arrives on the way.
static struct packet await(struct session *session, uint32_t kind) {
    for (;;) {
        struct {
            struct packet packet;
            char text[MESSAGE_BYTES - sizeof(struct packet)];
        } message;
        _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
        struct msghdr header = {
            .msg_iov = &(struct iovec){&message, sizeof message},
            .msg_iovlen = 1,
            .msg_control = control,
            .msg_controllen = sizeof control,
        };
        ssize_t bytes = TEMP_FAILURE_RETRY(recvmsg(session->socket, &header, MSG_CMSG_CLOEXEC));
        if (bytes < 0) err(1, "cannot hear the daemon");
        if (bytes < (ssize_t)sizeof(struct packet)) errx(1, "the daemon ended the session");

        struct packet packet = message.packet;
        const struct cmsghdr *rights = CMSG_FIRSTHDR(&header);
        if (packet.kind == ERROR) errx(1, "%.*s", (int)(bytes - sizeof packet), message.text);
        if (packet.kind == COMMAND_RING) replace(&session->commands, packet, rights, PROT_READ | PROT_WRITE);
        if (packet.kind == PIXEL_RING) replace(&session->pixels, packet, rights, PROT_READ);
        if (packet.kind == kind) return packet;
    }
}

static void post(struct session *session, const struct packet *packets, size_t count) {
    if (TEMP_FAILURE_RETRY(send(session->socket, packets, count * sizeof *packets, MSG_NOSIGNAL)) < 0)
        err(1, "cannot reach the daemon");
}

struct session session_open(const char *path) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (snprintf(address.sun_path, sizeof address.sun_path, "%s.ring", path) >= (int)sizeof address.sun_path)
        errx(1, "%s is too long for a socket's path", path);
    struct session session = {.socket = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0)};
    if (session.socket < 0 || connect(session.socket, (struct sockaddr *)&address, sizeof address) < 0)
        err(1, "cannot connect to %s", address.sun_path);
    if (await(&session, HELLO).slot != LAYOUT_VERSION) errx(1, "the daemon's rings have another layout");
    await(&session, COMMAND_RING);
    return session;
}

const uint8_t *session_submit(struct session *session, const multiplane_v1_Frame *frame,
                              multiplane_v1_Outcome *outcome) {
    size_t length;
    if (!pb_get_encoded_size(&length, multiplane_v1_Frame_fields, frame)) errx(1, "cannot size a frame");
    if (length > session->commands.slot_bytes) {
        post(session, &(struct packet){.kind = RESIZE, .length = length}, 1);
        await(session, COMMAND_RING);
    }
    // Slot 0 is always free: the last frame has had its outcome.
    pb_ostream_t slot = pb_ostream_from_buffer(session->commands.base, length);
    if (!pb_encode(&slot, multiplane_v1_Frame_fields, frame)) errx(1, "cannot encode: %s", PB_GET_ERROR(&slot));
    struct packet packets[] = {session->release, {.kind = FRAME, .slot = 0, .length = length}};
    bool holding = session->release.kind == RELEASE;
    post(session, holding ? packets : packets + 1, holding ? 2 : 1);

    struct packet answer = await(session, OUTCOME);
    session->release = (struct packet){.kind = RELEASE, .slot = answer.slot, .count = session->pixels.number};
    const uint8_t *payload = session->pixels.base + answer.slot * session->pixels.slot_bytes;
    pb_istream_t encoded = pb_istream_from_buffer(payload + answer.offset, answer.length);
    // With no callbacks set, nanopb skips the fields that would need them.
    *outcome = (multiplane_v1_Outcome)multiplane_v1_Outcome_init_zero;
    if (!pb_decode(&encoded, multiplane_v1_Outcome_fields, outcome))
        errx(1, "cannot decode: %s", PB_GET_ERROR(&encoded));
    return payload;
}

void session_close(struct session *session) {
    close(session->socket);
    unmap(&session->commands);
    unmap(&session->pixels);
}
