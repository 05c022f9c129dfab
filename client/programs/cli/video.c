#include "cli/video.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

static void run(struct cli *cli, int argc, char **argv)
{
    static const struct option options[] = {{"fps", required_argument, NULL, 'f'},
                                            {"shutter", required_argument, NULL, 's'},
                                            {"codec", required_argument, NULL, 'c'},
                                            {"audio", required_argument, NULL, 'a'},
                                            {"start", required_argument, NULL, 'b'},
                                            {"duration", required_argument, NULL, 'd'},
                                            {"format", required_argument, NULL, 'm'},
                                            CHAIN_OPTIONS,
                                            COMMON_OPTIONS};
    struct video_order order = {.shutter = -1, .duration = INFINITY};
    for (int code; (code = cli_next_option(cli, argc, argv, options));) {
        if (code == 'f')
            order.fps = cli_option_rate(cli, "--fps");
        else if (code == 's')
            order.shutter = cli_option_number(cli, "--shutter", 0, 1);
        else if (code == 'b')
            order.start = cli_option_time(cli, "--start");
        else if (code == 'd')
            order.duration = cli_option_time(cli, "--duration");
        else if (code == 'm')
            order.container = optarg;
        else if (code == 'c')
            order.codec = optarg;
        else if (order.audio_count++ < COUNT_OF(order.audio_words))
            order.audio_words[order.audio_count - 1] = optarg;
    }
    if (argc - optind < 2 || cli_looks_like_effect(argv[optind + 1])) {
        cli_fail(cli, EXIT_USAGE,
                 "video takes an input and an output, then the effects; see blurctl video --help");
    } else if (order.shutter >= 0 && order.fps == 0) {
        cli_fail(cli, EXIT_USAGE,
                 "--shutter goes with --fps; at the same rate, use velocity:shutter=%g",
                 order.shutter);
    } else if (order.duration == 0 || order.audio_count > COUNT_OF(order.audio_words)) {
        cli_fail(cli, EXIT_USAGE, "%s",
                 order.duration == 0 ? "--duration has to be more than 0"
                                     : "--audio goes once for the tracks, and once for an encoder");
    } else if (strcmp(argv[optind + 1], "-") == 0 && isatty(STDOUT_FILENO)) {
        cli_fail(cli, EXIT_USAGE, "stdout is a terminal; redirect it");
    } else if (strcmp(argv[optind + 1], "-") != 0 && file_is_same(argv[optind], argv[optind + 1])) {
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
        "Effects see the video as a player shows it: progressive, upright, with square pixels, "
        "and\n"
        "with the player's time as their clock. Sound, subtitles and colour tags are kept, and a "
        "GPS\n"
        "position is not. IN and OUT may be - for stdin and stdout. OUT appears whole or not at "
        "all.\n"
        "An image key may name a video, or numbered frames such as m%04d.png. velocity needs no\n"
        "map: it estimates the motion.\n"
        "\n"
        "  --start TIME      begin there, such as 1.5 or 1:02.5; the clock stays the input's\n"
        "  --duration TIME   write that much. A photograph is held for that long.\n"
        "  --fps N           a new rate, such as 30 or 24000/1001. A lower one exposes over\n"
        "                    the frames between, and a higher one makes in-between frames.\n"
        "  --shutter N       the share of each frame's time that a lower rate exposes\n"
        "                    (default 0.5)\n"
        "  --codec CODEC     an FFmpeg encoder, as name[:key=value,key=value...]\n"
        "                    An MP4 is H.264 in 8-bit 4:2:0, or HEVC for HDR; other files keep\n"
        "                    the depth and alpha. The key pix_fmt asks for another format.\n"
        "  --audio CHOICE    none; or the tracks to keep, as numbers from 1 or languages, such\n"
        "                    as 2 or eng,deu; or an encoder, such as aac:b=128k\n"
        "  --format KIND     that of OUT, such as mp4 or nut (default: by its extension, and\n"
        "                    mkv for stdout)\n" CHAIN_HELP "\n"
        "Examples:\n"
        "  $ blurctl video in.mp4 out.mp4 velocity:shutter=0.5,phase=-0.5\n"
        "  $ blurctl video capture.mkv film.mkv --fps 24000/1001\n"
        "  $ blurctl video in.mp4 try.mp4 --start 1:00 --duration 3 gaussian:0@1:00~8@1:02\n",
    .run = run,
};
