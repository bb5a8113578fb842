#include "progress.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static double next_drawing;
static bool shown;

int progress_show(void *unused, const char *stage, double fraction) {
    static const char bar[] = "##############################";
    const int width = sizeof bar - 1;
    (void)unused;
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    double now = (double)clock.tv_sec + 1e-9 * (double)clock.tv_nsec;
    if (next_drawing == 0) next_drawing = isatty(STDERR_FILENO) ? now + 0.3 : INFINITY;
    if (now < next_drawing) return 0;
    next_drawing = now + 0.1;
    shown = true;
    fprintf(stderr, "\r\033[K%s [%-*.*s] %3.0f%%", stage, width, (int)(fraction * width), bar,
            100 * fraction);
    return 0;
}

void progress_clear(void) {
    if (shown) fputs("\r\033[K", stderr);
    shown = false;
}
