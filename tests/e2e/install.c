/* An installed tree, used as another project would use it. */
#include "support/test.h"

#define LIBRARY "$(find prefix -name libblurd.so)"
/* The daemon is neither beside the example nor in its PATH. */
#define RUN_EXAMPLE(program)                                             \
    "PATH=/usr/bin:/bin LD_LIBRARY_PATH=$(dirname " LIBRARY ") " program \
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

static void the_python_package_finds_the_library(void **state)
{
    (void)state;
    shell("env -i PYTHONPATH=$(echo prefix/lib/python3*/*-packages) /usr/bin/python3 -c "
          "'import blurd, sys; "
          "blurd.apply(sys.argv[1], \"motion:40,angle=30\", out=\"python.png\")' "
          "\"$SOURCE\"/docs/images/sample.png && cmp python.png expected.png");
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
    expect_shell(1, "", "ldd prefix/bin/blurd prefix/bin/blurctl | grep -e vips -e libav");
}

static void each_command_has_a_man_page(void **state)
{
    (void)state;
    shell("for c in $(blurctl --help | sed -n 's/^  \\([a-z]*\\)  .*/\\1/p' | grep .); do "
          "grep -qi \"^.TH BLURCTL.*$c \" prefix/share/man/man1/blurctl-$c.1 || exit 1; done");
    expect_shell(0, "codec", "cat prefix/share/man/man1/blurd.1");
}

static void the_manual_s_links_lead_to_installed_files(void **state)
{
    (void)state;
    shell("\"$SOURCE\"/tests/manual/links.py prefix/share/doc/blurd");
}

static const char *completions(const char *line)
{
    return shell(text(
        "source prefix/share/bash-completion/completions/blurctl; COMP_WORDBREAKS=' =:'; "
        "COMP_LINE='blurctl %s'; COMP_POINT=${#COMP_LINE}; _blurctl blurctl; echo ${COMPREPLY[*]}",
        line));
}

static void completion_knows_commands_effects_and_keys(void **state)
{
    (void)state;
    assert_string_equal(completions("--backend cpu st"), "stream stats\n");
    assert_string_equal(completions("apply --li"), "--linear\n");
    assert_string_equal(completions("apply --edge=m"), "mirror\n");
    assert_string_equal(completions("apply in.png mo"), "\n");
    assert_string_equal(completions("apply --edge wrap a b mo"), "motion:\n");
    assert_string_equal(completions("apply a b motion:le"), "length=\n");
    assert_string_equal(completions("apply a b motion:length=4,an"), "4,angle=\n");
    assert_string_equal(completions("bench resize:fit=co"), "contain cover\n");
    assert_string_equal(completions("batch a -- over:image=exp"), "expected.png\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_example_builds_with_pkg_config),
        cmocka_unit_test(the_example_builds_with_find_package),
        cmocka_unit_test(the_python_package_finds_the_library),
        cmocka_unit_test(the_header_compiles_alone_as_c_and_cxx),
        cmocka_unit_test(the_library_exports_its_header_and_no_more),
        cmocka_unit_test(the_library_is_thin_and_silent),
        cmocka_unit_test(each_command_has_a_man_page),
        cmocka_unit_test(the_manual_s_links_lead_to_installed_files),
        cmocka_unit_test(completion_knows_commands_effects_and_keys),
    };
    test_enter_sandbox();
    shell("cmake --install \"$BUILD\" --prefix \"$PWD\"/prefix && prefix/bin/blurctl apply "
          "\"$SOURCE\"/docs/images/sample.png expected.png motion:length=40,angle=30");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
