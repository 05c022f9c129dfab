/* An installed tree, used as another project would use it. */
#include "support/test.h"

#define LIBRARY "$(find prefix -name libblurd.so)"
#define RUN_EXAMPLE(program)                                                             \
    "PATH=$PWD/prefix/bin:/usr/bin:/bin LD_LIBRARY_PATH=$(dirname " LIBRARY ") " program \
    " \"$SOURCE\"/docs/images/sample.png | cmp - expected.png"

static void the_example_builds_with_pkg_config(void **state)
{
    (void)state;
    shell("export PKG_CONFIG_PATH=$PWD/$(dirname " LIBRARY ")/pkgconfig && "
          "cc \"$SOURCE\"/client/examples/blur_file.c $(pkg-config --cflags --libs blurd) -o one");
    shell(RUN_EXAMPLE("./one"));
}

static void the_example_builds_with_find_package(void **state)
{
    (void)state;
    shell("mkdir app && cp \"$SOURCE\"/client/examples/blur_file.c app && printf '%s\\n' "
          "'cmake_minimum_required(VERSION 3.22)' 'project(app C)' 'find_package(blurd 0.1 "
          "REQUIRED)' "
          "'add_executable(two blur_file.c)' 'target_link_libraries(two blurd::blurd)' "
          "> app/CMakeLists.txt && cmake -G Ninja -S app -B app -DCMAKE_PREFIX_PATH=$PWD/prefix && "
          "cmake --build app");
    shell(RUN_EXAMPLE("app/two"));
}

static void the_header_compiles_alone_as_c_and_cxx(void **state)
{
    (void)state;
    shell("cc -std=c99 -pedantic -Wall -Wextra -Werror -fsyntax-only prefix/include/blurd.h && "
          "c++ -std=c++11 -pedantic -Wall -Wextra -Werror -fsyntax-only prefix/include/blurd.h");
}

static void the_library_exports_its_header_and_no_more(void **state)
{
    (void)state;
    shell(
        "diff <(cc -E -P prefix/include/blurd.h | grep -v typedef | grep -Po 'blurd_\\w+(?=\\()' | "
        "sort) <(nm -D --defined-only " LIBRARY " | grep -Po ' T \\K\\w+(?=@@BLURD_)' | sort)");
    assert_string_equal(
        shell("nm -D --defined-only " LIBRARY " | grep -vc -e ' blurd_' -e ' A '; true"), "0\n");
}

static void the_library_is_thin_and_silent(void **state)
{
    (void)state;
    assert_string_equal(
        shell("readelf -d " LIBRARY " | grep -Po 'NEEDED.*\\[\\Klib[a-z-]+' | sort | xargs"),
        "libc libprotobuf-c\n");
    expect_shell(1, "",
                 "nm -Du " LIBRARY " | grep -E ' (std(out|err)|printf|puts|perror|_?exit|abort)@'");
    expect_shell(1, "", "ldd prefix/bin/blurd prefix/bin/blurctl | grep vips");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_example_builds_with_pkg_config),
        cmocka_unit_test(the_example_builds_with_find_package),
        cmocka_unit_test(the_header_compiles_alone_as_c_and_cxx),
        cmocka_unit_test(the_library_exports_its_header_and_no_more),
        cmocka_unit_test(the_library_is_thin_and_silent),
    };
    test_enter_sandbox();
    shell("cmake --install \"$BUILD\" --prefix \"$PWD\"/prefix && prefix/bin/blurctl apply "
          "\"$SOURCE\"/docs/images/sample.png expected.png motion:length=40,angle=30");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
