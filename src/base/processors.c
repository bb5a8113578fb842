#include "base/processors.h"

#include "planted/core.h"

#include <limits.h>
#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The first two whole numbers of a small file; 0 for any that is not there. */
static void read_numbers(const char *folder, const char *name, long long *numbers) {
    char path[2 * PATH_MAX + NAME_MAX] = "", line[64] = "", *rest = NULL;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (file && !fgets(line, sizeof line, file)) *line = 0;
    if (file) fclose(file);
    numbers[0] = strtoll(line, &rest, 10);
    numbers[1] = strtoll(rest, NULL, 10);
}

/* Version 2 of control groups keeps the quota and its period in one file, and version 1 in two. */
static double quota_in(const char *folder) {
    long long times[3] = {0};
    read_numbers(folder, "cpu.max", times);
    if (times[0] <= 0) {
        read_numbers(folder, "cpu.cfs_quota_us", times);
        read_numbers(folder, "cpu.cfs_period_us", times + 1);
    }
    return times[0] > 0 && times[1] > 0 ? (double)times[0] / (double)times[1] : INFINITY;
}

double cpu_quota(const char *membership, const char *root) {
    char line[PATH_MAX] = "", folder[2 * PATH_MAX] = "";
    double least = INFINITY;
    FILE *file = fopen(membership, "re");
    /* Each line is NUMBER:CONTROLLERS:GROUP. A group is also bound by those above it. */
    while (file && fgets(line, sizeof line, file)) {
        char *group = line;
        strsep(&group, ":");
        const char *controllers = strsep(&group, ":");
        if (!group || (*controllers && !strstr(controllers, "cpu"))) continue;
        for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
            *end = 0;
            snprintf(folder, sizeof folder, "%s/%s%s", root, controllers, group);
            least = fmin(least, quota_in(folder));
        }
    }
    if (file) fclose(file);
    return least;
}

static double own_quota;

static void find_own_quota(void) {
    own_quota =
        getenv("OMP_NUM_THREADS") ? INFINITY : cpu_quota("/proc/self/cgroup", "/sys/fs/cgroup");
}

int planted_default_threads(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_own_quota);
    return (int)fmin(omp_get_max_threads(), ceil(own_quota));
}
