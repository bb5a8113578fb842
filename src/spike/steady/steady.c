/* A signal that every sample holds, such as an evoked response. It lies in the rows' weighted mean,
 * and their scatter about that mean is noise. So one denoising does what message passing does for a
 * spike of varying strength. */
#include "spike/steady/steady.h"

#include "spike/data/visit.h"
#include "spike/detection/mismatch.h"
#include "spike/detection/verdict.h"
#include "spike/solvers/posterior.h"
#include "spike/steady/estimate.h"
#include "spike/steady/tests.h"

static void add_observed(const void *unused, const Tile *tile) {
    const int64_t n = tile->data->matrix.columns;
    (void)unused;
    for (int64_t i = 0; i < tile->count; i++) {
        float *row = tile->rows + i * n;
        tile_set_missing(tile, i, NAN, row);
        for (int64_t j = 0; data_weight(tile->data, tile->first + i) > 0 && j < n; j++) {
            tile->sums[j] += isnan(row[j]) ? 0 : row[j];
            tile->sums[n + j] += !isnan(row[j]);
        }
    }
}

/* The plain average of the observed cells, for comparison. */
static planted_status report_average(Observation *o) {
    const int64_t n = o->length;
    double *average = result_new_vector(o->job->result, &spike_keys.average, n),
           *sums = NEW(o->job->scratch, double, 2 * n);
    TRY(job_memory(o->job));
    for (int set = 0; set < o->samples.set_count; set++) {
        DataMatrix *data = &o->samples.sets[set];
        TRY(data_visit(o->job, data, &(Visitor){add_observed, .sum_count = 2 * n},
                       ZERO(sums, 2 * n)));
        for (int64_t j = 0; j < n; j++)
            average[j] += (set == DATA ? 1 : -1) *
                          (data->mean[j] + sums[j] / fmax(1, sums[n + j]) / data->gain);
    }
    return PLANTED_OK;
}

planted_status solve_steady(const Problem *problem, Solution *solution) {
    Observation *o = problem->observation;
    const Job *job = o->job;
    Evidence evidence = {o->samples.set_count > 1 ? TEST_BACKGROUND : TEST_SIGNS, .prior_p = NAN};
    float *mean = NULL, *white = NULL;
    double variance = 0, share = 1;
    Sums sums;
    TRY(samples_dither(&o->samples, NULL)); /* only the whitener's fit needed it */
    TRY(mean_signal(&o->samples, &mean, &variance));
    TRY(report_average(o));
    TRY(sum_blocks(&o->samples, mean, &sums));
    TRY(test_mean_for_any_shape(o, &sums, &evidence));
    if (problem->prior) {
        TRY(need_bank(problem, posterior_bank_size(problem->prior)));
        TRY(test_mean_for_prior(problem, &sums, &evidence));
        TRY(whitened_mean(o, mean, &white, &variance));
        TRY(denoise_by_prior(problem, white, variance, solution, &share));
    }
    const bool mismatch = problem->prior && general_test_rejects(&evidence) && !evidence.doubt &&
                          is_unlike_prior(problem->bank, share);
    if (mismatch)
        result_warn(job->result,
                    "the prior accounts for only %.0f%% of this signal, so the estimate "
                    "assumes only that it is smooth",
                    100 * share);
    if (mismatch) *solution = (Solution){.direction = solution->direction};
    if (!problem->prior || mismatch) TRY(shrink_smoothly(o, &sums, mean, solution));
    solution->is_unfounded = !report_verdict(problem, &evidence, mismatch);
    return PLANTED_OK;
}
