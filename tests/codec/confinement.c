/* What a process can still do after confining itself as blurd-codec does. */
#include "codec/worker/confine.h"
#include "support/test.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXPECT(condition) \
    ((condition) ? (void)0 : (dprintf(STDERR_FILENO, "not so: %s\n", #condition), _exit(1)))
#define EXPECT_DENIED(call) EXPECT((long)(call) == -1 && errno == EPERM)

static void *return_at_once(void *argument)
{
    return argument;
}

static void try_everything(void)
{
    struct error error;
    pid_t self = getpid();
    EXPECT(confine(3, 256 << 20, &error));
    EXPECT_DENIED(open("file", O_RDONLY));
    EXPECT_DENIED(open("new", O_WRONLY | O_CREAT, 0600));
    EXPECT_DENIED(unlink("file"));
    EXPECT_DENIED(socket(AF_INET, SOCK_DGRAM, 0));
    EXPECT_DENIED(socket(AF_UNIX, SOCK_STREAM, 0));
    EXPECT_DENIED(execl("/bin/false", "false", (char *)NULL));
    EXPECT_DENIED(fork());
    EXPECT_DENIED(kill(self, 0));
    EXPECT_DENIED(mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
#ifndef BLURD_ASAN
    EXPECT(mmap(NULL, 300 << 20, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED);
#endif
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, return_at_once, NULL) == 0 &&
           pthread_join(thread, NULL) == 0);
    _exit(0);
}

static void it_can_only_compute(void **state)
{
    (void)state;
    shell("touch file");
    int status;
    pid_t child = fork();
    if (child == 0)
        try_everything();
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(it_can_only_compute)};
    test_enter_sandbox();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
