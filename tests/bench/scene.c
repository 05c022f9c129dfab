/* A drawn scene, as the buffers that `velocity` takes. */
#include "bench/bench.h"

struct blurd_buffer *upload_and_destroy(struct blurd *blurd, struct picture picture,
                                        enum blurd_format format)
{
    struct blurd_buffer *buffer = picture_upload(blurd, picture, format, BLURD_ALPHA_PREMULTIPLIED);
    picture_destroy(picture);
    return buffer;
}

void give_picture(struct blurd *blurd, struct blurd_chain *chain, const char *key,
                  struct picture picture, enum blurd_format format)
{
    struct blurd_error error;
    struct blurd_buffer *buffer = upload_and_destroy(blurd, picture, format);
    require(blurd_chain_add_buffer(chain, 0, key, buffer, &error), error.message);
    blurd_buffer_destroy(buffer);
}

void give_scene(struct blurd *blurd, struct blurd_chain *chain, const struct stage *stage,
                enum blurd_format map_format, bool two_frames)
{
    give_picture(blurd, chain, "map", stage_velocity(stage, 0), map_format);
    give_picture(blurd, chain, "depth", stage_depth(stage, 0), BLURD_FORMAT_R32F);
    if (two_frames)
        give_picture(blurd, chain, "previous", stage_frame(stage, -1), BLURD_FORMAT_RGBA8);
}
