/* Making and reading videos with ffmpeg. */
#pragma once

#include "support/daemon.h"

#define FFMPEG "ffmpeg -v error -nostdin -y "
#define PROBE(entries) "ffprobe -v error -of csv=p=0 -show_entries " entries " "
#define FRAME_TIMES PROBE("frame=best_effort_timestamp_time") "-select_streams v "
#define LOSSLESS " --codec ffv1"
/* 96x64 of the sample picture, moving left by this many pixels a second. */
#define PAN(rate, speed, frames)                                       \
    FFMPEG "-loop 1 -framerate " rate " -i sample.png -frames " frames \
           " -vf 'crop=96:64:round(200+" speed "*t):230' -c:v ffv1 -pix_fmt bgr0 "

double video_psnr(const char *first, const char *second);

/* Starts the daemon that every command then uses, and draws sample.png. */
int videos_start(void **state);
int videos_stop(void **state);
