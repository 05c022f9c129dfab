/* The one connection that all instances of a filter share, whatever threads they are on. */
#pragma once

#include <blurd.h>

/* The connection lasts for as long as some instance has joined. */
bool connection_join(void);
void connection_leave(void);

/* Of straight RGBA8. Neither needs a daemon. */
struct blurd_buffer *connection_allocate(uint32_t width, uint32_t height,
                                         struct blurd_error *error);
void connection_free(struct blurd_buffer *buffer);

/* Renders the second frame. The first, which may have no input, is the one before it. */
bool connection_render(const struct blurd_chain *chain, const struct blurd_frame frames[2],
                       struct blurd_buffer *output, struct blurd_error *error);
