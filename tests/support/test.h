/* What every test program starts from. */
#pragma once

#include "pictures/picture.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* cmocka 2 has this in place of assert_in_range, which it deprecates. */
#ifndef assert_int_in_range
#define assert_int_in_range assert_in_range
#endif

/* Moves into a new, empty folder, which goes away when the program ends. The built programs are
 * first in $PATH, $SOURCE and $BUILD name those folders, and the default socket is in the folder.
 */
void test_enter_sandbox(void);

/* Also sets $SHARED to the folder of outside test files. Without one it exits as skipped. */
void test_require_shared(void);

/* The text is good until this has been called eight more times. */
__attribute__((format(printf, 1, 2))) const char *text(const char *format, ...);

double now_seconds(void);

#define assert_contains(haystack, needle) check_contains(haystack, needle, __FILE__, __LINE__)
void check_contains(const char *haystack, const char *needle, const char *file, int line);

/* Polls, and fails after 30 seconds. */
#define wait_until(condition)                                                \
    for (double give_up = now_seconds() + 30; !(condition); pause_briefly()) \
        if (now_seconds() > give_up)                                         \
    fail_msg("gave up waiting until %s", #condition)
void pause_briefly(void);

/* Runs a bash command, and checks its exit status and that its output has `expected` in it.
 * Returns that output, stdout and stderr together, which is good until the next call. */
#define expect_shell(status, expected, command) \
    check_shell(status, expected, command, __FILE__, __LINE__)
#define shell(command) expect_shell(0, "", command)
const char *check_shell(int status, const char *expected, const char *command, const char *file,
                        int line);
