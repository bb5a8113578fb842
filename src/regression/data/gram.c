#include "regression/data/gram.h"

#include "linalg/vectors.h"

typedef struct {
    const Gram *gram;
    float *tiles, *sums; /* for each thread */
    double *out;
} Summation;

static void sum_stripe(void *context, Stripe stripe) {
    const Summation *s = context;
    const int64_t p = s->gram->width, height = s->gram->tile_rows;
    float *a = s->tiles + stripe.thread * height * p;
    for (int64_t done = 0; done < stripe.count; done += height) {
        const Stripe tile = {stripe.number, stripe.first + done,
                             smaller(height, stripe.count - done), stripe.thread};
        const float *b = s->gram->load(s->gram->context, tile, a);
        multiply((Product){p, p, tile.count, transposed(a, p), by_rows(b, p),
                           .out = s->sums + stripe.thread * p * p, .out_stride = p,
                           .accumulate = done > 0, .lower = true},
                 1);
    }
}

static void gather_stripe(void *context, Stripe stripe) {
    const Summation *s = context;
    const int64_t p = s->gram->width;
    const float *sums = s->sums + stripe.thread * p * p;
    for (int64_t i = 0; i < p; i++)
        for (int64_t j = 0; j <= i; j++)
            s->out[i * p + j] += sums[i * p + j];
}

planted_status gram_sum(const Gram *gram, const char *stage, double *out) {
    const Job *job = gram->stripes.job;
    const ArenaBlock *mark = job->scratch->newest;
    const int64_t p = gram->width, threads = gram->stripes.threads;
    Summation s = {gram, NEW(job->scratch, float, threads * gram->tile_rows * p),
                   NEW(job->scratch, float, threads *p *p), out};
    TRY(job_memory(job));
    ZERO(out, p * p);
    TRY(stripes_run_stage(&gram->stripes, stage, sum_stripe, gather_stripe, &s));
    mirror_lower(out, p);
    arena_rewind(job->scratch, mark);
    return PLANTED_OK;
}
