/* blurctl video: its options and help. The work is in video/. */
#include "cli/video.h"

#include "cli/follow.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

static const char *const weightings[] = {[WEIGHTING_BOX] = "box",
                                         [WEIGHTING_TRIANGLE] = "triangle",
                                         [WEIGHTING_GAUSSIAN] = "gaussian",
                                         NULL};
static const char *const qualities[] = {"blend", "fast", "normal", "best", NULL};
static const char *const overlays[] = {"find", "none", NULL};

static void run(struct cli *cli, int argc, char **argv)
{
    static const struct option options[] = {{"fps", required_argument, NULL, 'f'},
                                            {"shutter", required_argument, NULL, 's'},
                                            {"speed", required_argument, NULL, 'x'},
                                            {"weighting", required_argument, NULL, 'w'},
                                            {"quality", required_argument, NULL, 'q'},
                                            {"mask", required_argument, NULL, 'k'},
                                            {"overlays", required_argument, NULL, 'o'},
                                            {"keep-repeats", no_argument, NULL, 'r'},
                                            {"keyframes", required_argument, NULL, 'y'},
                                            {"codec", required_argument, NULL, 'c'},
                                            {"audio", required_argument, NULL, 'a'},
                                            {"start", required_argument, NULL, 'b'},
                                            {"duration", required_argument, NULL, 'd'},
                                            {"format", required_argument, NULL, 'm'},
                                            CHAIN_OPTIONS,
                                            COMMON_OPTIONS};
    struct video_order order = {
        .speed = 1, .shutter = -1, .quality = "normal", .overlays = "find", .duration = INFINITY};
    bool has_rate_options = false;
    for (int code; (code = cli_next_option(cli, argc, argv, options));) {
        has_rate_options |= strchr("wqko", code) != NULL;
        if (code == 'f')
            order.fps = cli_option_rate(cli, "--fps");
        else if (code == 's')
            order.shutter = cli_option_number(cli, "--shutter", 0, 4);
        else if (code == 'x')
            order.speed = cli_option_number(cli, "--speed", 0.01, 10000);
        else if (code == 'w')
            order.weighting = (enum weighting)cli_option_choice(cli, "--weighting", weightings);
        else if (code == 'q')
            order.quality = qualities[cli_option_choice(cli, "--quality", qualities)];
        else if (code == 'o')
            order.overlays = overlays[cli_option_choice(cli, "--overlays", overlays)];
        else if (code == 'k')
            order.mask = optarg;
        else if (code == 'r')
            order.keeps_repeats = true;
        else if (code == 'y')
            order.keyframes = optarg;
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
    } else if (has_rate_options && order.fps == 0 && order.speed == 1 && order.shutter < 0) {
        cli_fail(
            cli, EXIT_USAGE,
            "--weighting, --quality, --mask and --overlays go with --fps, --speed or --shutter; "
            "velocity has keys of its own, and the encoder's quality is part of --codec");
    } else if (order.keyframes && strcmp(order.keyframes, "-") == 0 &&
               strcmp(argv[optind + 1], "-") == 0) {
        cli_fail(cli, EXIT_USAGE, "the video and --keyframes cannot both go to stdout");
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
        "  --duration TIME   take that much of the input. A photograph is held for that long.\n"
        "  --fps N           a new rate, such as 30 or 24000/1001. A lower one exposes over\n"
        "                    the frames between, and a higher one makes in-between frames.\n"
        "  --speed N         0.25 is slow motion, and 8 a timelapse. The sound keeps its pitch.\n"
        "  --shutter N       how many frames of the output each is exposed for, up to 4\n"
        "                    (default: 0.5 where frames are dropped, and otherwise 0)\n"
        "  --weighting KIND  of the light in an exposure: box (the default), triangle, gaussian\n"
        "  --quality LEVEL   of the motion for those: fast, normal (the default), best, or blend,\n"
        "                    which only mixes the frames\n"
        "  --overlays WHAT   find (the default) keeps a HUD or a subtitle still; none does not\n"
        "  --mask FILE       black where an overlay is (default: the mask of a velocity effect)\n"
        "  --keep-repeats    let repeated frames stand, as for animation on twos. Otherwise a\n"
        "                    new rate and velocity put motion in their place.\n" KEYFRAMES_HELP
        "  --codec CODEC     an FFmpeg encoder, as name[:key=value,key=value...]\n"
        "                    An MP4 is H.264 in 8-bit 4:2:0, or HEVC for HDR; other files keep\n"
        "                    the depth and alpha. The key pix_fmt asks for another format.\n"
        "  --audio CHOICE    none; or the tracks to keep, as numbers from 1 or languages, such\n"
        "                    as 2 or eng,deu; or an encoder, such as aac:b=128k\n"
        "  --format KIND     that of OUT, such as mp4 or nut (default: by its extension, and\n"
        "                    mkv for stdout)\n" CHAIN_HELP "\n"
        "Examples:\n"
        "  $ blurctl video in.mp4 out.mp4 velocity:shutter=0.5,phase=-0.5\n"
        "  $ blurctl video game.mkv out.mp4 --fps 60 --shutter 1.5 --weighting gaussian\n"
        "  $ blurctl video jump.mp4 slow.mp4 --speed 0.25\n"
        "  $ blurctl video street.mp4 out.mp4 pixelate:24,region=420/180/90/110@2.5s,follow=yes\n"
        "  $ blurctl video in.mp4 try.mp4 --start 1:00 --duration 3 gaussian:0@1:00~8@1:02\n",
    .run = run,
};
