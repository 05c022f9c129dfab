/* The one connection that all instances of a filter share, whatever threads they are on. */
#pragma once

#include <blurd.h>

/* Each instance joins once and leaves once. The connection lasts while any has joined. */
bool connection_join(void);
void connection_leave(void);

/* These make and destroy a buffer of straight RGBA8. Neither needs a daemon. */
struct blurd_buffer *connection_allocate(uint32_t width, uint32_t height,
                                         struct blurd_error *error);
void connection_free(struct blurd_buffer *buffer);

/* Renders frames[1]. frames[0] is the frame before it, and may have no input. If the daemon has
 * gone, this tries once more. */
bool connection_render(const struct blurd_chain *chain, const struct blurd_frame frames[2],
                       struct blurd_buffer *output, struct blurd_error *error);
