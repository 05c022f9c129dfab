/* blurctl video. The work is done by blurd-video, which is blurctl with video/ in place of
 * launch.c, so that blurctl itself does not load FFmpeg's libraries. */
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
    const char *quality,
        *overlays; /* of a change of rate, as velocity takes them; the first may be "blend" */
    const char *mask, *keyframes; /* files, or NULL */
    bool keeps_repeats;
    double start, duration; /* in seconds of the input; the second may be infinite */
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
