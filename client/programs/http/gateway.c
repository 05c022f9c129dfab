/* Keeps uploads and responses under --max-held, by dropping slow downloads. */
#include "http/gateway.h"

#include <inttypes.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include "http/answers.h"

/* When room is needed, a download is dropped if its client has taken nothing for STALLED_MS, or has
 * been at it for SLOW_MS. */
#define STALLED_MS 1000
#define SLOW_MS 5000
/* A response must leave this many times its size free, up to a quarter of the limit, for uploads
 * and smaller responses. */
#define SPARE_FACTOR 64

static bool is_slow(const struct peer *peer)
{
    struct tcp_info info = {0};
    getsockopt(peer->fd, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info});
    return now_ms() - peer->since >=
           (info.tcpi_last_data_sent >= STALLED_MS ? STALLED_MS : SLOW_MS);
}

/* A peer's share of its download's bytes. A body that several clients get is freed only by the last
 * of them. */
static uint64_t share_of(const struct peer *peer)
{
    return peer->download ? (peer->download->size + (size_t)peer->download->references - 1) /
                                (size_t)peer->download->references
                          : 0;
}

/* Drops slow downloads until `more` bytes would fit under `limit`, and returns whether they will.
 * The memory is freed on the loop's next turn, when those connections close. */
static bool make_room(struct gateway *gateway, uint64_t more, uint64_t limit)
{
    uint64_t wanted = gateway->held + more;
    if (wanted <= limit)
        return true;
    struct peer *peer;
    LIST_FOREACH (peer, &gateway->peers, link)
        limit += peer->dropped ? share_of(peer) : 0;
    LIST_FOREACH (peer, &gateway->peers, link) {
        if (wanted > limit && peer->download && !peer->dropped && is_slow(peer)) {
            peer->dropped = true;
            shutdown(peer->fd, SHUT_RDWR);
            limit += share_of(peer);
        }
    }
    return wanted <= limit;
}

static bool fail_full(const struct gateway *gateway, struct blurd_error *error)
{
    return fail(error, BLURD_ERROR_BUSY,
                "the gateway holds its limit of %" PRIu64 " MiB (--max-held)",
                gateway->limits.held >> 20);
}

bool gateway_has_room(struct gateway *gateway, const char *what, uint64_t before, uint64_t after,
                      struct blurd_error *error)
{
    if (after > gateway->limits.body)
        return fail(error, BLURD_ERROR_LIMIT,
                    "the %s is past the limit of %" PRIu64 " MiB (--max-body)", what,
                    gateway->limits.body >> 20);
    return make_room(gateway, after - before, gateway->limits.held) || fail_full(gateway, error);
}

bool gateway_has_room_for_response(struct gateway *gateway, uint64_t size,
                                   struct blurd_error *error)
{
    uint64_t all = gateway->limits.held,
             limit = all - (SPARE_FACTOR * size < all / 4 ? SPARE_FACTOR * size : all / 4);
    if (size > all)
        return fail(error, BLURD_ERROR_LIMIT,
                    "the result is past the limit of %" PRIu64 " MiB (--max-held)", all >> 20);
    return make_room(gateway, size, size > limit ? size : limit) || fail_full(gateway, error);
}
