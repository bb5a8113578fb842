/* A long loop over rows, cut into stripes for threads to share. The cuts do not depend on the
 * threads, and sums are gathered in the stripes' order, so neither does the result. */
#ifndef PLANTED_BASE_STRIPES_H
#define PLANTED_BASE_STRIPES_H

#include "base/job.h"

/* The cost of a loop is counted in numbers read. A thread's share must be this large, about a tenth
 * of a millisecond, to outweigh waking it and waiting for it on a busy machine. */
enum { THREAD_COST_MIN = 1 << 19 };

static inline int threads_for(const Job *job, int64_t cost) {
    return (int)larger(1, smaller(job->threads, cost / THREAD_COST_MIN));
}

/* Of adding a row to half of x'x. Eight multiply-adds take about as long as one read. */
static inline int64_t gram_row_cost(int64_t width) {
    return width + width * width / 16;
}

typedef struct {
    const Job *job;
    int64_t rows, height, count;
    int threads;
} Stripes;

Stripes cut_stripes(const Job *job, int64_t rows, int64_t height, int64_t row_cost);

/* For a cheap loop, in which each stripe keeps sums of its own. A short one is left whole. */
enum { FEW_STRIPES = 16 };
Stripes cut_few_stripes(const Job *job, int64_t rows, int64_t row_cost);

typedef struct {
    int64_t number, first, count;
    int thread;
} Stripe;

typedef void (*StripeWork)(void *context, Stripe stripe);

/* If there is a `gather`, it follows each stripe's work on the same thread, one stripe at a time
 * and in order. */
void stripes_run(const Stripes *stripes, StripeWork work, StripeWork gather, void *context);

/* The same, but it reports progress and can be cancelled. With no stage it reports nothing. */
planted_status stripes_run_stage(const Stripes *stripes, const char *stage, StripeWork work,
                                 StripeWork gather, void *context);

#endif
