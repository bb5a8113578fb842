#include "base/processors.h"
#include "checks.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void put(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

TEST(the_tightest_group_gives_the_quota) {
    static const char *const made[] = {"own",
                                       "a/b/cpu.max",
                                       "a/cpu.max",
                                       "cpu,cpuacct/cpu.cfs_quota_us",
                                       "cpu,cpuacct/cpu.cfs_period_us",
                                       "a/b",
                                       "a",
                                       "cpu,cpuacct"};
    char root[] = "/tmp/planted-groups-XXXXXX";
    assert_int_equal(chdir(mkdtemp(root)), 0);
    assert_true(mkdir("a", 0700) == 0 && mkdir("a/b", 0700) == 0 &&
                mkdir("cpu,cpuacct", 0700) == 0);
    assert_true(isinf(cpu_quota("own", root)));

    put("own", "0::/a/b\n");
    put("a/b/cpu.max", "max 100000\n");
    assert_true(isinf(cpu_quota("own", root)));
    put("a/cpu.max", "150000 100000\n");
    assert_true(cpu_quota("own", root) == 1.5);

    /* Inside a container of version 1, the group's own folder is mounted as the root. */
    put("own", "5:memory:/a\n4:cpu,cpuacct:/docker/1f\n");
    put("cpu,cpuacct/cpu.cfs_period_us", "50000\n");
    put("cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    assert_true(isinf(cpu_quota("own", root)));
    put("cpu,cpuacct/cpu.cfs_quota_us", "200000\n");
    assert_true(cpu_quota("own", root) == 4);
    for (size_t i = 0; i < sizeof made / sizeof *made; i++)
        remove(made[i]);
    remove(root);
}

RUN_TESTS(CASE(the_tightest_group_gives_the_quota))
