#include "cli/video.h"

static void run(struct cli *cli, int argc, char **argv)
{
    static const struct option options[] = {{"fps", required_argument, NULL, 'f'},
                                            {"shutter", required_argument, NULL, 's'},
                                            {"codec", required_argument, NULL, 'c'},
                                            CHAIN_OPTIONS,
                                            COMMON_OPTIONS};
    struct video_order order = {.shutter = -1};
    for (int code; (code = cli_next_option(cli, argc, argv, options));) {
        if (code == 'f')
            order.fps = cli_option_rate(cli, "--fps");
        else if (code == 's')
            order.shutter = cli_option_number(cli, "--shutter", 0, 1);
        else
            order.codec = optarg;
    }
    if (argc - optind < 2 || cli_looks_like_effect(argv[optind + 1])) {
        cli_fail(cli, EXIT_USAGE,
                 "video takes an input and an output, then the effects; see blurctl video --help");
    } else if (order.shutter >= 0 && order.fps == 0) {
        cli_fail(cli, EXIT_USAGE,
                 "--shutter goes with --fps; at the same rate, use velocity:shutter=%g",
                 order.shutter);
    } else if (file_is_same(argv[optind], argv[optind + 1])) {
        cli_fail(cli, EXIT_USAGE, "cannot write %s: that is the input", argv[optind + 1]);
    } else {
        order.input = argv[optind];
        order.output = argv[optind + 1];
        order.shutter = order.shutter < 0 ? 0.5 : order.shutter;
        order.effect_count = argc - optind - 2;
        order.effects = argv + optind + 2;
        video_run(cli, &order);
    }
}

const struct command command_video = {
    .name = "video",
    .arguments = "IN OUT [OPTION...] [EFFECT...]",
    .summary = "Apply effects to a video, or change its rate.",
    .help =
        "Effects see the video as a player shows it: upright, with square pixels. Sound, "
        "subtitles,\n"
        "timestamps, colour tags and bit depth are kept, and a GPS position is not. OUT appears\n"
        "whole or not at all. velocity needs no map: it estimates the motion.\n"
        "\n"
        "  --fps N           a new rate, such as 30 or 24000/1001. A lower one exposes over\n"
        "                    the frames between, and a higher one makes in-between frames.\n"
        "  --shutter N       the share of each frame's time that a lower rate exposes\n"
        "                    (default 0.5)\n"
        "  --codec CODEC     an FFmpeg encoder, as name[:key=value,key=value...]\n"
        "                    (default libx264:crf=18, and for WebM libvpx-vp9)\n" CHAIN_HELP "\n"
        "Examples:\n"
        "  $ blurctl video in.mp4 out.mp4 velocity:shutter=0.5,phase=-0.5\n"
        "  $ blurctl video capture.mkv film.mkv --fps 24000/1001\n",
    .run = run,
};
