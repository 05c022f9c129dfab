/* The options of blurctl video. The work is done by blurd-video, which is blurctl with video/ in
 * place of launch.c, so that blurctl itself does not load FFmpeg's libraries. */
#pragma once

#include "cli/chain.h"

enum weighting {
    WEIGHTING_BOX,
    WEIGHTING_TRIANGLE,
    WEIGHTING_GAUSSIAN
};

struct video_order {
    const char *input, *output;
    const char *codec; /* NAME[:key=value,...], or NULL */
    double fps;        /* 0 keeps the frames' own times, unless the speed or the shutter is given */
    double speed;
    double shutter; /* in frames of the output; negative if it is not given */
    enum weighting weighting;
    /* velocity's keys for a change of rate; quality may also be "blend". */
    const char *quality, *overlays;
    const char *mask, *keyframes; /* paths, or NULL */
    bool keeps_repeats;
    double start, duration; /* in seconds of the input; the duration may be infinite */
    const char *container;  /* the muxer that --format names, or NULL */
    int audio_count;
    const char *audio_words[2];
    /* video_run sorts audio_words into these: a list of tracks or "none", and an encoder. Each may
     * be NULL. */
    const char *audio, *audio_codec;
    int effect_count;
    char **effects;
};

void video_run(struct cli *cli, struct video_order *order);
