/* Whatever one client asks, the others are served and the daemon stays within its memory. */
#include "pictures/hogs.h"
#include "support/figures.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIMITED "blurd --backend cpu --limit memory=256"
#define MAX_RESIDENT 320e6
#define MAX_CONNECTIONS 128
#define OTHER_USER 54321

static struct blurd_error error;

struct flood {
    struct blurd *clients[MAX_CONNECTIONS];
    int count, sent;
    struct outcomes outcomes;
};

static void flood_with(struct flood *flood, const struct daemon *daemon, const struct hog *hog)
{
    *flood = (struct flood){.count = hog->connections ? hog->connections : 1};
    for (int i = 0; i < flood->count; i++) {
        struct blurd *blurd = flood->clients[i] = daemon_connect(daemon);
        struct blurd_request request = hog_request(blurd, hog);
        for (int n = 0; n == 0 || n < hog->requests; n++, flood->sent++)
            assert_done(blurd_submit(blurd, &request, count_outcome, &flood->outcomes, &error));
        hog_request_finish(request);
    }
}

/* Returns how many have been answered. */
static int dispatch_all(struct flood *flood)
{
    for (int i = 0; i < flood->count; i++)
        assert_done(blurd_dispatch(flood->clients[i], &error));
    return flood->outcomes.done;
}

static void end_flood(struct flood *flood, const struct daemon *daemon)
{
    for (int i = 0; i < flood->count; i++)
        blurd_disconnect(flood->clients[i]);
    wait_until(figure(daemon->blurd, "memory.reserved_bytes") == 0);
    assert_true(process_peak_memory(daemon->pid) < MAX_RESIDENT);
}

/* The benchmark times this. Here a bystander's renders have to be done before the hog's. */
static void a_hog_is_overtaken_and_can_be_cancelled(void **state)
{
    (void)state;
    struct daemon daemon = {0};
    daemon_start(&daemon, LIMITED);
    for (int i = 0; i < hog_count; i++) {
        struct hog hog = hogs[i];
        hog.requests = 50 / (hog.connections ? hog.connections : 1) + hog.requests;
        struct flood flood;
        flood_with(&flood, &daemon, &hog);
        for (int n = 0; n < 10; n++)
            assert_done(render_square(daemon.blurd, 100, "motion:length=8", &error));
        for (int n = 0; n < flood.count; n++)
            blurd_cancel(flood.clients[n], &flood.outcomes);
        wait_until(dispatch_all(&flood) == flood.sent);
        const int *codes = flood.outcomes.codes;
        if (codes[BLURD_ERROR_CANCELLED] < flood.sent / 2 ||
            codes[BLURD_ERROR_CANCELLED] + codes[BLURD_OK] + codes[BLURD_ERROR_LIMIT] < flood.sent)
            fail_msg("%s: %d of %d were cancelled; %s", hog.name, codes[BLURD_ERROR_CANCELLED],
                     flood.sent, flood.outcomes.last_message);
        end_flood(&flood, &daemon);
    }
    daemon_stop(&daemon);
}

static void large_plans_wait_their_turn_and_are_all_rendered(void **state)
{
    (void)state;
    static const struct hog floods[] = {
        {"shakes", 32, 16, .effect = WILD_SHAKE, .regions = 64, .connections = 10},
        {"cameras", 8, 8, .effect = "camera:to-angle=3600", .connections = 100, .requests = 8}};
    struct daemon daemon = {0};
    daemon_start(&daemon, "blurd --backend cpu --limit memory=128");
    for (int i = 0; i < COUNT_OF(floods); i++) {
        struct flood flood;
        flood_with(&flood, &daemon, &floods[i]);
        for (int done = 0; done < flood.sent; done = flood.outcomes.done)
            wait_until(dispatch_all(&flood) > done);
        assert_string_equal(flood.outcomes.last_message, "");
        end_flood(&flood, &daemon);
    }
    assert_true(process_peak_memory(daemon.pid) < MAX_RESIDENT / 2);
    daemon_stop(&daemon);
}

static void queued_requests_count_against_memory(void **state)
{
    (void)state;
    struct daemon daemon = {0};
    daemon_start(&daemon, LIMITED);
    struct flood flood = {.count = 100};
    int never[2];
    assert_int_equal(pipe(never), 0);
    struct blurd_chain *chain = blurd_chain_parse("box:radius=1", NULL);
    for (int i = 0; i < flood.count; i++) {
        struct blurd *blurd = flood.clients[i] = daemon_connect(&daemon);
        struct blurd_buffer *buffer = square_buffer(blurd, 8);
        struct blurd_request request = {
            sizeof request,           chain, buffer, buffer, .acquire_fence = &never[0],
            .fence_timeout_ms = 60000};
        for (int n = 0; n < 400; n++, flood.sent++, request.acquire_fence = NULL)
            assert_done(blurd_submit(blurd, &request, count_outcome, &flood.outcomes, &error));
        blurd_buffer_destroy(buffer);
    }
    wait_until((dispatch_all(&flood), figure(daemon.blurd, "requests.total") == flood.sent));
    assert_true(figure(daemon.blurd, "errors.busy") > 0);
    assert_contains(flood.outcomes.last_message, "(--limit queue)");
    assert_done(render_square(daemon.blurd, 1000, "gaussian:sigma=9", &error));
    blurd_chain_destroy(chain);
    end_flood(&flood, &daemon);
    close(never[0]);
    close(never[1]);
    daemon_stop(&daemon);
}

static void connections_that_never_read_leave_room_for_one_that_does(void **state)
{
    (void)state;
    struct daemon daemon = {0};
    daemon_start(&daemon, LIMITED);
    struct flood flood;
    flood_with(&flood, &daemon,
               &(struct hog){"deaf", 1000, 1000, .effect = "box:radius=0", .connections = 8,
                             .requests = 30});
    wait_until(figure(daemon.blurd, "requests.total") == flood.sent);
    struct blurd_request request = hog_request(
        daemon.blurd, &(struct hog){"", 1920, 1080, .effect = "motion:length=64,angle=30"});
    for (int i = 0; i < 5; i++) {
        struct blurd_buffer *result = blurd_run(daemon.blurd, &request, &error);
        assert_done(result);
        blurd_buffer_destroy(result);
    }
    hog_request_finish(request);
    wait_until(dispatch_all(&flood) == flood.sent);
    assert_int_equal(flood.outcomes.codes[BLURD_OK], flood.sent);
    end_flood(&flood, &daemon);
    daemon_stop(&daemon);
}

static void a_large_job_gets_its_turn_beside_a_stream_of_small_ones(void **state)
{
    (void)state;
    struct daemon daemon = {0};
    daemon_start(&daemon, LIMITED);
    struct blurd *streamer = daemon_connect(&daemon);
    struct blurd_request frame =
        hog_request(streamer, &(struct hog){"", 640, 360, .effect = "spin:angle=20"});
    frame.output = frame.input;
    struct outcomes frames = {0};
    struct flood large;
    int sent = 0;
    for (; sent < 16; sent++)
        assert_done(blurd_submit(streamer, &frame, count_outcome, &frames, &error));
    flood_with(&large, &daemon, &(struct hog){"", 4000, 3500, .effect = "gaussian:sigma=40"});
    for (; sent < 1000 && !dispatch_all(&large); sent++) {
        assert_done(blurd_submit(streamer, &frame, count_outcome, &frames, &error));
        wait_until(blurd_dispatch(streamer, &error) && frames.done > sent - 16);
    }
    assert_int_equal(large.outcomes.codes[BLURD_OK], 1);
    hog_request_finish(frame);
    blurd_disconnect(streamer);
    end_flood(&large, &daemon);
    daemon_stop(&daemon);
}

static void a_job_that_fills_the_share_does_not_keep_out_a_small_one(void **state)
{
    (void)state;
    struct daemon daemon = {0};
    daemon_start(&daemon, LIMITED);
    int never[2];
    assert_int_equal(pipe(never), 0);
    struct blurd *blurd = daemon_connect(&daemon);
    struct blurd_request large =
        hog_request(blurd, &(struct hog){"", 5000, 4900, .effect = "box:radius=0"});
    large.acquire_fence = &never[0];
    large.fence_timeout_ms = 60000;
    struct outcomes outcomes = {0};
    assert_done(blurd_submit(blurd, &large, count_outcome, &outcomes, &error));
    wait_until(figure(daemon.blurd, "memory.reserved_bytes") > 180 << 20);
    assert_done(render_square(daemon.blurd, 800, "gaussian:sigma=9", &error));
    assert_done(blurd_dispatch(blurd, &error));
    assert_string_equal(outcomes.last_message, "");
    assert_int_equal(outcomes.done, 0);
    hog_request_finish(large);
    blurd_disconnect(blurd);
    close(never[0]);
    close(never[1]);
    daemon_stop(&daemon);
}

static void what_never_fits_beside_its_own_buffers_is_past_a_limit(void **state)
{
    (void)state;
    struct daemon daemon = {0};
    daemon_start(&daemon, LIMITED);
    struct blurd_request request =
        hog_request(daemon.blurd, &(struct hog){"", 6000, 5000, .effect = "box:radius=0"});
    assert_refused(blurd_run(daemon.blurd, &request, &error), BLURD_ERROR_LIMIT,
                   "(--limit memory)");
    hog_request_finish(request);
    daemon_stop(&daemon);
}

static struct blurd *connect_as(const struct daemon *daemon, uid_t user)
{
    assert_int_equal(seteuid(user), 0);
    struct blurd *blurd = blurd_connect(
        &(struct blurd_options){sizeof(struct blurd_options), daemon->socket}, &error);
    assert_int_equal(seteuid(0), 0);
    return blurd;
}

static void one_user_cannot_take_what_another_needs(void **state)
{
    (void)state;
    if (geteuid() != 0)
        skip();
    struct daemon daemon = {0};
    daemon_start(&daemon, LIMITED ",clients=40");
    assert_int_equal(chmod(".", 0711) | chmod(daemon.socket, 0666), 0);
    struct flood flood = {0};
    while ((flood.clients[flood.count] = connect_as(&daemon, OTHER_USER)))
        flood.count++;
    assert_contains(error.message, "(--limit user-share)");
    assert_int_equal(flood.count, 30);

    struct blurd_buffer *kept[MAX_CONNECTIONS];
    int refused = 0;
    for (int i = 0; i < flood.count; i++) {
        kept[i] = square_buffer(flood.clients[i], 1600);
        refused += !blurd_render(flood.clients[i], NULL, kept[i], kept[i], &error);
    }
    assert_int_in_range(refused, 5, 15);
    assert_int_equal(error.code, BLURD_ERROR_BUSY);
    assert_contains(error.message, "(--limit user-share)");

    struct blurd *newcomer = daemon_connect(&daemon);
    assert_done(render_square(newcomer, 1400, "motion:length=64,angle=30", &error));
    blurd_disconnect(newcomer);
    for (int i = 0; i < flood.count; i++)
        blurd_buffer_destroy(kept[i]);
    end_flood(&flood, &daemon);
    daemon_stop(&daemon);
}

static void minimising_a_window_takes_under_200_mb(void **state)
{
    (void)state;
    struct daemon daemon = {0};
    daemon_start(&daemon, "blurd --backend cpu --threads 2");
    struct blurd_request request =
        hog_request(daemon.blurd, &(struct hog){"", 1920, 1080, BLURD_EDGE_TRANSPARENT,
                                                "camera:from-scale=0.1,from-x=-800,from-y=450"});
    request.alpha = BLURD_ALPHA_STRAIGHT;
    struct blurd_buffer *result = blurd_run(daemon.blurd, &request, &error);
    assert_done(result);
    assert_true(process_peak_memory(daemon.pid) < 200e6);
    blurd_buffer_destroy(result);
    hog_request_finish(request);
    daemon_stop(&daemon);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hog_is_overtaken_and_can_be_cancelled),
        cmocka_unit_test(large_plans_wait_their_turn_and_are_all_rendered),
        cmocka_unit_test(queued_requests_count_against_memory),
        cmocka_unit_test(connections_that_never_read_leave_room_for_one_that_does),
        cmocka_unit_test(a_large_job_gets_its_turn_beside_a_stream_of_small_ones),
        cmocka_unit_test(a_job_that_fills_the_share_does_not_keep_out_a_small_one),
        cmocka_unit_test(what_never_fits_beside_its_own_buffers_is_past_a_limit),
        cmocka_unit_test(one_user_cannot_take_what_another_needs),
        cmocka_unit_test(minimising_a_window_takes_under_200_mb),
    };
    test_enter_sandbox();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
