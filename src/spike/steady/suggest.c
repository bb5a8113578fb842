/* Notices a steady signal in data that were searched for a spike of varying strength. */
#include "spike/steady/steady.h"

#include "linalg/vectors.h"
#include "spike/solvers/templates.h"
#include "spike/steady/mean.h"

/* Constant offsets are common, and many signals resemble one. So the best template's squared score
 * must beat an offset's by this much. Noise reaches a score of 5 along any of 512 templates with a
 * chance below 0.0003. */
static const double least_gain = 25;

/* The template must also account for this share of the mean's energy, or any large mean would do.
 * It is a convention, and decides only a hint. */
static const double least_share = 0.3;

planted_status suggest_steady(const Problem *problem) {
    const Observation *o = problem->observation;
    if (!problem->prior || o->model == MODEL_WIGNER || o->callback || !o->settings->center)
        return PLANTED_OK;
    const int64_t n = o->length;
    float *mean = NULL, *white = NULL, *offset = NEW(o->job->scratch, float, n);
    double variance = 0, best = 0;
    TRY(mean_signal(&o->samples, &mean, &variance));
    TRY(whitened_mean(o, mean, &white, &variance));
    whiten(&o->noise_model.signal, o->samples.active, offset);
    normalise_f32(offset, n);
    const Rows bank = bank_rows(problem->bank, TEMPLATES_MAX);
    for (int64_t j = 0; j < bank.count; j++)
        best = fmax(best, square(dot_f32(bank.data + j * n, white, n)));
    if (best - square(dot_f32(offset, white, n)) > least_gain * variance &&
        best > least_share * (dot_f32(white, white, n) - (double)o->active_count * variance))
        result_warn(o->job->result,
                    "the rows' mean resembles the prior; if every sample holds the "
                    "signal, as with an evoked response, use " OPTION("strength steady"));
    return PLANTED_OK;
}
