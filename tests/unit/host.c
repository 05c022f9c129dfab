/* Defaults from cgroups of both versions, laid out as the kernel lays them out. */
#include "base/host.h"
#include "support/test.h"

static void the_tightest_group_above_counts(void **state)
{
    (void)state;
    shell("mkdir -p two/proc/self two/sys/fs/cgroup/a/b && echo 0::/a/b >two/proc/self/cgroup && "
          "cd two/sys/fs/cgroup/a && echo 300000000 >memory.max && echo max >b/memory.max && "
          "echo max 100000 >cpu.max && echo 50000 100000 >b/cpu.max");
    assert_int_equal(host_measure("two").memory, 300000000);
    assert_int_equal(host_measure("two").cores, 1);
    shell("echo max 100000 >two/sys/fs/cgroup/a/b/cpu.max");
    assert_int_equal(host_measure("two").cores, host_measure("none").cores);
}

/* In a container the group's own folder is mounted as the top. */
static void version_one_has_other_names(void **state)
{
    (void)state;
    shell("mkdir -p one/proc/self one/sys/fs/cgroup/{memory,cpu\\,cpuacct} && cd one && "
          "printf '4:memory:/box\\n3:cpu,cpuacct:/box\\n' >proc/self/cgroup && cd sys/fs/cgroup && "
          "echo 200000000 >memory/memory.limit_in_bytes && cd cpu,* && "
          "echo 100000 | tee cpu.cfs_{quota,period}_us");
    assert_int_equal(host_measure("one").memory, 200000000);
    assert_int_equal(host_measure("one").cores, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tightest_group_above_counts),
        cmocka_unit_test(version_one_has_other_names),
    };
    test_enter_sandbox();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
