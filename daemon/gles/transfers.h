/* Uploads and readbacks through the driver's own buffers. They cost one more copy, but the GPU can
 * work on one request while the next is sent and the last is fetched. */
#pragma once

#include "gles/textures.h"
#include "plan/plan.h"

/* A larger image is moved in pieces instead, between which other jobs have their turn. */
#define MAX_BUFFERED_BYTES (36 << 20)

struct transfers {
    struct cache buffers;
};

/* A list of readbacks under way, which starts out NULL. */
struct readback;

void transfers_init(struct transfers *transfers);

/* transfer_upload and readback_begin return false if no buffer is available, and have then done
 * nothing. */
bool transfer_upload(struct transfers *transfers, const struct texture *texture,
                     const struct image *image, struct rect rect);
/* Starts to read back the texture that is being drawn to, and adds that to `list`. */
bool readback_begin(struct transfers *transfers, struct readback **list,
                    const struct texture *texture, const struct plan_output *output);

/* Copies each readback to its output's image. */
bool readbacks_deliver(const struct readback *list, struct error *error);
void readbacks_release(struct transfers *transfers, struct readback *list);
