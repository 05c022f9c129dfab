/* Many clients, many kinds of request, and some clients killed: the daemon ends as it began. */
#include "support/figures.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define CLIENTS 64
#define DEPTH 4

#if defined BLURD_ASAN || defined BLURD_TSAN
#define REQUESTS 2000
#define MAX_GROWTH 1e12 /* a sanitizer keeps what is freed */
#else
#define REQUESTS 100000
#define MAX_GROWTH 1e6
#endif

static atomic_int *answered;

static void on_answer(void *user, const struct blurd_result *result)
{
    enum blurd_code code = result->error ? result->error->code : BLURD_OK;
    if (code && code != BLURD_ERROR_INVALID && code != BLURD_ERROR_CANCELLED &&
        code != BLURD_ERROR_DEADLINE) {
        print_error("%s\n", result->error->message);
        _exit(1);
    }
    blurd_buffer_destroy(result->created);
    --*(int *)user;
    ++*answered;
}

static bool submit_any(struct blurd *blurd, struct blurd_buffer *file, struct blurd_stream *stream,
                       uint64_t *seed, int *under_way)
{
    static const char *const effects[] = {
        "motion:length=30,angle=20", "gaussian:sigma=4", "box:radius=2,region=2/2/9/9",
        "zoom:amount=0.1",           "trail:frames=3",   "frost",
        "shake:trauma=0.5",          "pixelate:size=4",  "blur:wrong=1"};
    struct blurd_chain *chain =
        blurd_chain_parse(effects[random_below(seed, COUNT_OF(effects))], NULL);
    int kind = random_below(seed, 100);
    struct blurd_buffer *pixels =
        square_buffer(blurd, kind == 3 ? 160 : 12 + 4 * random_below(seed, 3));
    struct blurd_request request = {sizeof request,
                                    chain,
                                    kind == 0 ? file : pixels,
                                    kind > 20 ? pixels : NULL,
                                    kind == 1 ? BLURD_FORMAT_JPEG : BLURD_FORMAT_RGBA8,
                                    .stream = stream,
                                    .deadline_ms = kind % 30 == 2};
    bool sent = blurd_submit(blurd, &request, on_answer, under_way, NULL);
    if (kind == 99)
        blurd_cancel(blurd, under_way);
    blurd_buffer_destroy(pixels);
    blurd_chain_destroy(chain);
    return sent;
}

static pid_t start_client(const struct daemon *daemon, uint64_t seed)
{
    pid_t child = fork();
    if (child)
        return child;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    struct blurd *blurd = blurd_connect(
        &(struct blurd_options){sizeof(struct blurd_options), daemon->socket, .timeout_ms = -1},
        NULL);
    if (!blurd)
        _exit(1);
    struct blurd_buffer *file = blurd_buffer_import_file(blurd, open("in.png", O_RDONLY), NULL);
    struct blurd_stream *stream = blurd_stream_create(blurd, NULL);
    for (int under_way = 0;;) {
        for (; under_way < DEPTH; under_way++) {
            if (!submit_any(blurd, file, stream, &seed, &under_way))
                _exit(1);
        }
        poll(&(struct pollfd){blurd_fd(blurd), POLLIN, 0}, 1, -1);
        blurd_dispatch(blurd, NULL);
    }
}

static void kill_client(pid_t client)
{
    int status;
    kill(client, SIGKILL);
    waitpid(client, &status, 0);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

static void soak(const struct daemon *daemon, int requests)
{
    static uint64_t seed = 7;
    pid_t clients[CLIENTS];
    *answered = 0;
    for (int i = 0; i < CLIENTS; i++)
        clients[i] = start_client(daemon, (uint64_t)random_below(&seed, 1 << 30));
    for (int goal = 100; goal <= requests; goal += 100) {
        wait_until(*answered >= goal);
        pid_t *victim = &clients[random_below(&seed, CLIENTS)];
        kill_client(*victim);
        *victim = start_client(daemon, (uint64_t)random_below(&seed, 1 << 30));
    }
    for (int i = 0; i < CLIENTS; i++)
        kill_client(clients[i]);
    wait_until(figure(daemon->blurd, "clients.connected") == 1 && !process_child(daemon->pid));
    assert_int_equal(figure(daemon->blurd, "memory.reserved_bytes"), 0);
    assert_int_equal(process_count_shared_mappings(daemon->pid), 0);
}

static void the_daemon_ends_as_it_began(void **state)
{
    (void)state;
    struct daemon daemon = {0};
    daemon_start(&daemon, "blurd --backend cpu --threads 3 --limit idle=1 2>log");
    /* The first requests page in the code, start the worker pool and fill malloc's caches. */
    soak(&daemon, REQUESTS / 10);
    int fds = process_count_fds(daemon.pid);
    sleep(2);
    double resident = figure(daemon.blurd, "memory.resident_bytes");

    soak(&daemon, REQUESTS);
    wait_until(process_count_fds(daemon.pid) == fds);
    sleep(2);
    print_message("%d requests: %d fds, and %.1f MB resident before, %.1f MB after\n", *answered,
                  fds, resident / 1e6, figure(daemon.blurd, "memory.resident_bytes") / 1e6);
    wait_until(figure(daemon.blurd, "memory.resident_bytes") <= resident + MAX_GROWTH);
    expect_shell(1, "", "grep -A40 Sanitizer log");
    daemon_stop(&daemon);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_daemon_ends_as_it_began)};
    test_enter_sandbox();
    answered =
        mmap(NULL, sizeof *answered, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    shell("vips shrink \"$SOURCE\"/docs/images/sample.png in.png 16 16");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
