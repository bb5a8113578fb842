#include "base/stripes.h"

#include <omp.h>

Stripes cut_stripes(const Job *job, int64_t rows, int64_t height, int64_t row_cost) {
    const int64_t count = divide_up(rows, height);
    return (Stripes){job, rows, height, count,
                     (int)smaller(threads_for(job, rows * row_cost), larger(1, count))};
}

/* A power of two divides evenly among the usual numbers of threads. */
Stripes cut_few_stripes(const Job *job, int64_t rows, int64_t row_cost) {
    int count = 1;
    while (count < FEW_STRIPES && rows * row_cost / THREAD_COST_MIN >= 2 * count)
        count *= 2;
    return cut_stripes(job, rows, larger(1, divide_up(rows, count)), row_cost);
}

typedef struct {
    const Stripes *stripes;
    StripeWork work, gather;
    void *context;
    bool can_stop;
    const char *stage;
    int64_t done; /* by the caller's thread */
    _Atomic planted_status status;
} Loop;

static void do_stripe(Loop *loop, StripeWork work, int64_t number, int thread) {
    const Stripes *s = loop->stripes;
    const int64_t first = number * s->height;
    if (work && loop->status == PLANTED_OK)
        work(loop->context, (Stripe){number, first, smaller(s->height, s->rows - first), thread});
}

static void work_and_report(Loop *loop, int64_t number, int thread) {
    const Stripes *s = loop->stripes;
    do_stripe(loop, loop->work, number, thread);
    if (thread > 0 || !loop->can_stop || loop->status != PLANTED_OK) return;
    const double fraction = (double)(loop->done++ * s->threads) / (double)s->count;
    loop->status =
        loop->stage ? job_progress(s->job, loop->stage, fmin(1, fraction)) : job_poll(s->job);
}

static planted_status run_loop(Loop *loop) {
    const Stripes *s = loop->stripes;
    if (s->threads == 1) {
        for (int64_t number = 0; number < s->count; number++) {
            work_and_report(loop, number, 0);
            do_stripe(loop, loop->gather, number, 0);
        }
    } else if (loop->gather) {
#pragma omp parallel for num_threads(s->threads) ordered schedule(static, 1)
        for (int64_t number = 0; number < s->count; number++) {
            work_and_report(loop, number, omp_get_thread_num());
#pragma omp ordered
            do_stripe(loop, loop->gather, number, omp_get_thread_num());
        }
    } else {
        /* Each thread takes adjoining stripes, so that no two fault in the same page. */
#pragma omp parallel for num_threads(s->threads) schedule(static)
        for (int64_t number = 0; number < s->count; number++)
            work_and_report(loop, number, omp_get_thread_num());
    }
    return loop->status;
}

void stripes_run(const Stripes *stripes, StripeWork work, StripeWork gather, void *context) {
    (void)run_loop(&(Loop){stripes, work, gather, context, .can_stop = false});
}

planted_status stripes_run_stage(const Stripes *stripes, const char *stage, StripeWork work,
                                 StripeWork gather, void *context) {
    return run_loop(&(Loop){stripes, work, gather, context, .can_stop = true, .stage = stage});
}
