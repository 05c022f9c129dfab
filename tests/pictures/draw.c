/* blurd-draw [SCENE]: writes the sample picture, or the files of a scene, into the current folder.
 */
#include "pictures/stage.h"
#include "pictures/transfer.h"

#include <stdio.h>

#define SUB_FRAMES 16

static void save(struct blurd *blurd, struct picture picture, const char *path)
{
    picture_save(blurd, picture, path);
    picture_destroy(picture);
}

static void save_scene(struct blurd *blurd, const struct stage *stage)
{
    char path[32];
    save(blurd, stage_exposure(stage, -1, 0), "truth.png");
    save(blurd, stage_depth(stage, 0), "depth.png");
    for (int back = 0; back < 4; back++) {
        struct picture map = stage_velocity(stage, -back);
        snprintf(path, sizeof path, "map%d.flo", back);
        picture_save_flo(map, path);
        picture_destroy(map);
        snprintf(path, sizeof path, "frame%d.png", back);
        save(blurd, stage_frame(stage, -back), path);
    }
    for (int i = 0; i < SUB_FRAMES; i++) {
        snprintf(path, sizeof path, "sub%d.png", i);
        save(blurd, stage_frame(stage, -(i + 0.5) / SUB_FRAMES), path);
    }
}

int main(int argc, char **argv)
{
    struct blurd_error error;
    struct blurd_options options = {
        .size = sizeof options, .daemon = BLURD_DAEMON_PRIVATE, .backend = "cpu"};
    struct blurd *blurd = blurd_connect(&options, &error);
    if (!blurd) {
        fprintf(stderr, "blurd-draw: %s\n", error.message);
        return 1;
    }
    if (argc > 1) {
        struct stage stage = stage_named(argv[1], 250, 150);
        save_scene(blurd, &stage);
    } else {
        save(blurd, picture_sample(640, 400), "sample.png");
    }
    blurd_disconnect(blurd);
    return 0;
}
