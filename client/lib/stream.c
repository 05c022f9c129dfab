/* Making and releasing streams. */
#include "lib/stream.h"

#include <stdlib.h>

struct blurd_stream *blurd_stream_create(struct blurd *blurd, struct blurd_error *error)
{
    struct blurd_stream *stream = calloc(1, sizeof *stream);
    if (!stream)
        return fail_null(error, OUT_OF_MEMORY);
    stream->blurd = connection_retain(blurd);
    while (!stream->id)
        stream->id = ++blurd->last_stream;
    return stream;
}

void blurd_stream_destroy(struct blurd_stream *stream)
{
    if (!stream)
        return;
    Blurd__ReleaseStream release = BLURD__RELEASE_STREAM__INIT;
    release.stream = stream->id;
    Blurd__Request request = BLURD__REQUEST__INIT;
    request.body_case = BLURD__REQUEST__BODY_RELEASE_STREAM;
    request.release_stream = &release;
    connection_send(stream->blurd, &request, NULL, 0, NULL, NULL);
    connection_release(stream->blurd);
    free(stream);
}
