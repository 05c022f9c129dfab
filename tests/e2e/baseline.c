/* The library's ABI and the wire, held against what was released. Both may only gain. */
#include "proto/address.h"
#include "support/daemon.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#define BASELINE "\"$SOURCE\"/tests/baseline/"

static void the_abi_holds(void **state)
{
    (void)state;
    if (strcmp(shell("uname -m"), "x86_64\n") != 0)
        skip();
#define ABIDIFF "abidiff --no-added-syms "
    shell(ABIDIFF BASELINE "libblurd.abi \"$BUILD\"/lib/libblurd.so");
    expect_shell(4, "blurd_code",
                 "sed \"s/value='101'/value='77'/\" " BASELINE "libblurd.abi >other && " ABIDIFF
                 "other \"$BUILD\"/lib/libblurd.so");
    expect_shell(4, "blurd_request",
                 "sed \"s/'deadline_ms' type-id='[^']*'/'deadline_ms' type-id='$(grep -Po "
                 "\"name='double'.* id='\\K[^']*\" other)'/\" " BASELINE
                 "libblurd.abi >third && " ABIDIFF "third \"$BUILD\"/lib/libblurd.so");
}

static void send_hex(int socket, const char *hex, int fd)
{
    unsigned char bytes[1024];
    size_t size = strspn(hex, "0123456789ABCDEF") / 2;
    for (size_t i = 0; i < size; i++)
        bytes[i] = (unsigned char)strtol((char[]){hex[2 * i], hex[2 * i + 1], 0}, NULL, 16);
    union {
        struct cmsghdr header;
        char space[CMSG_SPACE(sizeof fd)];
    } control = {.header = {.cmsg_len = CMSG_LEN(sizeof fd),
                            .cmsg_level = SOL_SOCKET,
                            .cmsg_type = SCM_RIGHTS}};
    memcpy(control.space + CMSG_LEN(0), &fd, sizeof fd);
    struct msghdr message = {.msg_iov = &(struct iovec){bytes, size},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    assert_int_equal(sendmsg(socket, &message, 0), size);
}

/* Every field of the recorded reply has to be in the new one, in its order. */
static void expect_hex(int socket, const char *hex)
{
    static char reply[65536];
    ssize_t size = recv(socket, reply, sizeof reply, 0);
    int file = open("reply", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    assert_true(size > 0 && write(file, reply, (size_t)size) == size);
    close(file);
    expect_shell(
        1, "",
        text("diff --minimal <(basenc --base16 -d <<<'%s' | protoc --decode_raw || echo broken) "
             "<(protoc --decode_raw <reply) >changes; grep -q '^<' changes && cat changes",
             hex));
}

static void the_recorded_conversation_still_holds(void **state)
{
    const struct daemon *daemon = *state;
    struct sockaddr_un address;
    int peer = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0),
        memory = memfd_create("pixels", MFD_CLOEXEC);
    assert_true(address_set(&address, daemon->socket) &&
                connect(peer, (struct sockaddr *)&address, sizeof address) == 0);
    assert_int_equal(ftruncate(memory, 1 << 16), 0);
    int picture = open(text("%s/docs/images/sample.png", getenv("SOURCE")), O_RDONLY), fd = memory,
        replies = 0;
    FILE *recording = fopen(text("%s/tests/baseline/wire.txt", getenv("SOURCE")), "r");
    for (char line[4096]; fgets(line, sizeof line, recording);) {
        if (*line == '#')
            fd = strstr(line, " file {") ? picture : memory;
        if (*line == '>')
            send_hex(peer, line + 2, fd);
        if (*line == '<') {
            expect_hex(peer, line + 2);
            replies++;
        }
    }
    assert_true(replies >= 20);
    fclose(recording);
    close(picture);
    close(memory);
    close(peer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_abi_holds),
        daemon_test(the_recorded_conversation_still_holds),
    };
    test_enter_sandbox();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
