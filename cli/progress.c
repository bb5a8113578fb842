#include "progress.h"

#include "support.h"

#include <math.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static double next_drawing, stage_start, last_fraction;
static const char *last_stage;
static bool on_terminal, shown;

double seconds_now(void) {
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    return (double)clock.tv_sec + 1e-9 * (double)clock.tv_nsec;
}

static void print_time_left(double seconds) {
    if (seconds < 100)
        fprintf(stderr, ", %.0f s left", ceil(seconds));
    else if (seconds < 6000)
        fprintf(stderr, ", %.0f min left", seconds / 60);
    else
        fprintf(stderr, ", %.1f h left", seconds / 3600);
}

/* Standard error would escape these controls, so they go round it. */
static void clear_line(void) {
    dprintf(STDERR_FILENO, "\r\033[K");
}

int progress_show(void *unused, const char *stage, double fraction) {
    static const char bar[] = "##############################";
    const int width = sizeof bar - 1;
    const double now = seconds_now();
    (void)unused;
    if (!last_stage) {
        on_terminal = isatty(STDERR_FILENO);
        next_drawing = now + (on_terminal ? 0.3 : 2);
    }
    if (!same(stage, last_stage) || fraction < last_fraction) stage_start = now;
    last_stage = stage;
    last_fraction = fraction;
    if (now < next_drawing) return 0;
    const double elapsed = now - stage_start;
    next_drawing = now + (on_terminal ? 0.1 : fmax(5, elapsed / 4));
    shown = on_terminal;
    if (on_terminal) clear_line();
    if (on_terminal)
        fprintf(stderr, "%s [%-*.*s] %3.0f%%", stage, width, (int)(fraction * width), bar,
                100 * fraction);
    else
        fprintf(stderr, "%s: %.0f%%", stage, 100 * fraction);
    /* A recovery does not know how many passes it will take, so it gets no estimate of the time
     * left. */
    if (fraction > 0 && elapsed > 0.25 && !same(stage, "recovering"))
        print_time_left(elapsed * (1 - fraction) / fraction);
    if (!on_terminal) fputc('\n', stderr);
    return 0;
}

void progress_clear(void) {
    if (shown) clear_line();
    shown = false;
}
