/* blurctl video. The work is done by blurd-video, which is blurctl with video/ in place of
 * launch.c, so that blurctl itself does not load FFmpeg's libraries. */
#pragma once

#include "cli/chain.h"

struct video_order {
    const char *input, *output;
    const char *codec; /* NAME[:key=value,...], or NULL */
    double fps;        /* 0 keeps the frames' own times */
    double shutter;
    double start, duration; /* in seconds; the second may be infinite */
    const char *container;  /* or NULL */
    int audio_count;
    const char *audio_words[2];
    /* What video_run makes of those: a list of tracks or "none", and an encoder. Each may be NULL.
     */
    const char *audio, *audio_codec;
    int effect_count;
    char **effects;
};

void video_run(struct cli *cli, struct video_order *order);
