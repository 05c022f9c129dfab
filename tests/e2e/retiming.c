/* Other rates and speeds in blurctl video: repeated frames, shutters, sound and masks. */
#include "support/videos.h"

#include <math.h>
#include <stdlib.h>

#define MAX_FRAMES 128
/* 128x64 of some clouds, `x` pixels from their left. In `x`, n is the number of the frame. */
#define CLOUDS(rate, frames, x)                                        \
    FFMPEG "-loop 1 -framerate " rate " -i clouds.png -frames " frames \
           " -vf \"format=gbrp,crop=128:64:'" x "':0,format=bgr0\" -c:v ffv1 "

static int make_inputs(void **state)
{
    videos_start(state);
    shell(FFMPEG "-f lavfi -i "
                 "\"color=s=160x12,format=gbrp,geq='255*random(0)':'255*random(0)':'255*random(0)',"
                 "scale=1120:84\" -frames 1 clouds.png");
    return 0;
}

/* Finds how far from the clouds' left each frame of a video lies. Returns how many it has. */
static int find_positions(const char *video, double positions[MAX_FRAMES])
{
    const char *at = shell(text(
        FFMPEG "-i clouds.png -f rawvideo -pix_fmt gray clouds.raw && " FFMPEG
               "-i %s -f rawvideo -pix_fmt gray - | /usr/bin/python3 -c '\n"
               "import sys, numpy as n\n"
               "clouds = n.fromfile(\"clouds.raw\", n.uint8).reshape(84, -1)[:64].astype(float)\n"
               "windows = n.lib.stride_tricks.sliding_window_view(clouds[::8], 64, 1)\n"
               "for frame in n.frombuffer(sys.stdin.buffer.read(), n.uint8).reshape(-1, 64, 128):\n"
               "    errors = ((windows - frame[::8, None, 32:96]) ** 2).sum((0, 2))\n"
               "    i = errors.argmin()\n"
               "    a, b, c = errors[i - 1:i + 2]\n"
               "    print(i - 32 + (a - c) / (a - 2 * b + c) / 2)'",
        video));
    int count = 0;
    for (char *end; count < MAX_FRAMES && (positions[count] = strtod(at, &end), end != at);
         at = end)
        count++;
    return count;
}

static void assert_even(const char *video, int count, int first, int last, double step)
{
    double positions[MAX_FRAMES];
    assert_int_equal(find_positions(video, positions), count);
    for (int i = first; i < last; i++) {
        if (fabs(positions[i + 1] - positions[i] - step) > 0.4)
            fail_msg("%s moves %.2f pixels after frame %d, not %g", video,
                     positions[i + 1] - positions[i], i, step);
    }
}

static void repeats_take_no_part(void **state)
{
    (void)state;
    /* A game that lags, one that draws every other frame, and 24 frames a second in 30. */
    shell(CLOUDS("60", "16", "6*if(between(n,7,9),6,n)") "lag.mkv && " CLOUDS(
        "60", "16", "12*floor(n/2)") "twos.mkv && " CLOUDS("30", "30",
                                                           "10*floor(n*0.8)") "film.mkv");
    shell("for name in lag twos film; do " FFMPEG
          "-i $name.mkv -crf 24 -g 5 $name.mp4 || exit; done");
    shell("blurctl video lag.mp4 a.mkv --fps 120" LOSSLESS
          " && blurctl video lag.mp4 b.mkv velocity:phase=-0.5" LOSSLESS);
    assert_even("a.mkv", 32, 0, 30, 3);
    assert_even("b.mkv", 16, 0, 15, 6);
    shell("blurctl video twos.mp4 a.mkv --speed 0.5" LOSSLESS
          " && blurctl video film.mp4 b.mkv --fps 60" LOSSLESS);
    assert_even("a.mkv", 32, 0, 28, 3);
    assert_even("b.mkv", 60, 10, 50, 4);
    /* Nor does a still start throw it off. */
    shell(CLOUDS(
        "60", "40",
        "12*floor(max(n-24,0)/2)") "late.mkv && blurctl video late.mkv a.mkv --fps 60" LOSSLESS);
    assert_even("a.mkv", 40, 30, 36, 6);
    /* Neither another effect nor the option touches them. */
    shell("blurctl video twos.mkv a.mkv --fps 60 --keep-repeats" LOSSLESS
          " && blurctl video twos.mkv b.mkv box:0" LOSSLESS);
    assert_true(video_psnr("a.mkv", "twos.mkv") > 99 && video_psnr("b.mkv", "twos.mkv") > 99);
}

static void a_scene_that_stands_still_stays_still(void **state)
{
    (void)state;
    /* It stops for a fifth of a second, and in the second video has no frames for a whole one. */
    shell(CLOUDS(
        "30", "16",
        "6*(min(n,4)+max(n-10,0))") "pause.mkv && blurctl video pause.mkv a.mkv --fps 60" LOSSLESS
                                    " && " FFMPEG "-i pause.mkv -vf "
                                    "\"select='not(between(n,5,10))',setpts='PTS+gt("
                                    "N,4)/TB'\" -fps_mode vfr -c:v ffv1 held.mkv && "
                                    "blurctl video held.mkv b.mkv --fps 60" LOSSLESS);
    assert_even("a.mkv", 32, 8, 20, 0);
    assert_even("a.mkv", 32, 20, 30, 3);
    assert_even("b.mkv", 92, 8, 80, 0);
}

/* The truth is the mean of 1 px steps, each with the weight that awk's expression gives at s. */
static void expect_exposure(const char *options, double streak, const char *weight)
{
    shell(text("blurctl video fast.mkv a.mkv %s" LOSSLESS " && " FFMPEG
               "-i a.mkv a%%d.png && test -e a8.png && test ! -e a9.png && "
               "blurctl apply step80.png true.png --linear accumulate:$(awk 'BEGIN { printf "
               "\"weight=0\"; for (x = -%g; x <= %g; x++) { "
               "s = x / %g; printf \",frame=step%%d.png,weight=%%g\", 80 + x, (s * s < 0.99 ? 1 : "
               "0.5) * (%s) } }') && "
               "blurctl compare a6.png true.png --min-psnr 42",
               options, streak / 2, streak / 2, streak / 2, weight));
}

static void a_shutter_may_be_long_and_weighted(void **state)
{
    (void)state;
    shell(CLOUDS("120", "32", "4*n") "fast.mkv && " CLOUDS(
        "1", "113", "n") "-c:v png -pix_fmt rgb24 -start_number 0 step%d.png");
    expect_exposure("--fps 30", 8, "1");
    expect_exposure("--speed 4 --shutter 1.5", 24, "1");
    expect_exposure("--fps 30 --shutter 1.5 --weighting gaussian", 24, "exp(-3.125 * s * s)");
    expect_exposure("--fps 30 --shutter 3 --weighting triangle --quality best", 48,
                    "1 - (s < 0 ? -s : s)");
    for (int i = 0; i < 6; i++) {
        static const char *const rates[][2] = {{"--fps 25", "7"}, {"--speed 0.75", "43"}};
        assert_string_equal(
            shell(text("blurctl video fast.mkv a.mkv %s --shutter %g --quality blend 2>/dev/null "
                       "&& " FRAME_TIMES "a.mkv | grep -c . | tr -d '\\n'",
                       rates[i % 2][0], (double[]){0, 0.1, 4}[i / 2])),
            rates[i % 2][1]);
    }
    shell("blurctl video fast.mkv a.mkv --fps 240 --quality blend" LOSSLESS " && " FFMPEG
          "-i a.mkv a%d.png && "
          "blurctl apply step4.png true.png accumulate:frame=step8.png && blurctl compare a4.png "
          "true.png --max-diff 1");
    expect_shell(2, "--weighting is box, triangle or gaussian",
                 "blurctl video fast.mkv a.mkv --fps 30 --weighting cubic");
    expect_shell(2, "go with --fps", "blurctl video fast.mkv a.mkv --quality best");
}

/* A tone of 1 kHz sounds from 0.8 to 1.2 seconds, and a subtitle shows for as long. */
static void a_speed_retimes_sound_at_its_pitch(void **state)
{
    (void)state;
    shell(
        "printf '1\\n00:00:00,800 --> 00:00:01,200\\nHello\\n' >a.srt && " FFMPEG
        "-f lavfi -i color=s=32x32:r=30000/1001:d=2 -f lavfi -i "
        "'aevalsrc=between(t\\,0.8\\,1.2)*sin(2*PI*1000*t)/2:d=2' -i a.srt -c:s mov_text tone.mp4");
    static const struct {
        const char *options, *cue;
        double from, to, length, stretch;
    } cases[] = {
        {"--speed 0.25", "00:00:03,200 --> 00:00:04,800", 3.2, 4.8, 8, 4},
        {"--speed 4", "00:00:00,200 --> 00:00:00,300", 0.2, 0.3, 0.5, 1},
        {"--speed 0.5 --start 0.5 --duration 1", "00:00:00,600 --> 00:00:01,400", 0.6, 1.4, 2, 2}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        expect_shell(0, cases[i].cue,
                     text("blurctl video tone.mp4 a.mp4 %s && " FFMPEG "-i a.mp4 -map s -f srt -",
                          cases[i].options));
        expect_shell(0, "30000/1001", PROBE("stream=r_frame_rate") "a.mp4");
        double from, to, pitch, length;
        char *at = (char *)shell(FFMPEG "-i a.mp4 -map a -ar 16000 -f f32le - | od -An -vf -w4 | "
                                        "awk '$1 * $1 > 0.04 { if (!from) from = NR; to = NR; "
                                        "turns += $1 * last < 0; last = $1 } END { print from / "
                                        "16000, to / 16000, turns * 8000 / (to - from) }'; " PROBE(
                                            "stream=duration") "-select_streams v a.mp4");
        from = strtod(at, &at), to = strtod(at, &at), pitch = strtod(at, &at),
        length = strtod(at, &at);
        print_message("%.3f to %.3f of %.3f seconds, at %.0f Hz\n", from, to, length, pitch);
        /* Sound is stretched in grains of some 30 ms. */
        double grain = 0.035 * cases[i].stretch;
        assert_true(fabs(from - cases[i].from) < grain && fabs(to - cases[i].to) < grain);
        assert_true(fabs(pitch - 1000) < 40 && fabs(length - cases[i].length) < 0.04);
    }
    /* Keyframes stay in the input's time. */
    shell("blurctl video tone.mp4 a.mkv --speed 0.5 frost:0,tint=ffffffff,from=1" LOSSLESS
          " && " FFMPEG "-i a.mkv a%d.png && "
          "blurctl compare a1.png a59.png --max-diff 0 && ! blurctl compare a1.png a62.png "
          "--max-diff 99");
}

/* The overlay has the scene's own luma, so that only a mask can tell where it is. */
static void a_mask_works_at_another_rate(void **state)
{
    (void)state;
    shell(
        CLOUDS("30", "4",
               "12*n") "plain.mkv && " FFMPEG "-i plain.mkv -vf "
                       "\"format=yuv444p,geq='lum(X,Y)':'if(between(X,50,57)*between(Y,20,43),255,"
                       "cb(X,Y))':'cr(X,Y)'\" -c:v ffv1 hud.mkv && " FFMPEG
                       "-f lavfi -i color=white:s=128x64,format=gray,drawbox=50:20:8:24:black:fill "
                       "-frames 1 mask.png");
    static const char *const options[] = {"--mask mask.png", "velocity:shutter=0.1,mask=mask.png",
                                          ""};
    for (int i = 0; i < COUNT_OF(options); i++)
        assert_int_equal(
            strtol(shell(text(
                       "blurctl video hud.mkv a.mkv --fps 60 %s" LOSSLESS " 2>/dev/null && " FFMPEG
                       "-i a.mkv -vf 'select=eq(n\\,3),extractplanes=u' -f rawvideo - | od -An "
                       "-vtu1 -w1 | "
                       "awk '{ x = (NR - 1) %% 128; y = int((NR - 1) / 128); wrong += ($1 > 240) "
                       "!= (x >= 50 && x < 58 && y >= 20 && y < 44) } END { print (wrong > 0) }'",
                       options[i])),
                   NULL, 10),
            i == 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(repeats_take_no_part),
        cmocka_unit_test(a_scene_that_stands_still_stays_still),
        cmocka_unit_test(a_shutter_may_be_long_and_weighted),
        cmocka_unit_test(a_speed_retimes_sound_at_its_pitch),
        cmocka_unit_test(a_mask_works_at_another_rate),
    };
    test_enter_sandbox();
    return cmocka_run_group_tests(tests, make_inputs, videos_stop);
}
