#include "spike/detection/premises.h"

#include "linalg/vectors.h"
#include "spike/data/shifts.h"
#include "spike/detection/artefacts.h"
#include "spike/detection/surrogates.h"

/* Decoys are negative controls: copies of the estimate, moved to places where there is no spike.
 * These cover a sample in steps of 4% of its length.  */
enum { DECOYS = 24 };

/* A finding survives noise that is not stationary if its score is this many times the worst
 * decoy's, or its amplitude this many times the next component's. It is empirical:
 * bench/spike_constants.py shows the false alarms and the power on either side. */
static const double decoy_margin = 3;

/* Undoing the whitener magnifies an artefact, so an estimate with more than this share of its
 * whitened energy along one is not trusted. It is empirical; see bench/spike_constants.py. */
static const double artefact_share_max = 0.25;

bool premises_are_checked(const Observation *o) {
    return o->model == MODEL_WISHART && !o->callback && o->settings->checks_noise;
}

void check_dependence(const Observation *o, Evidence *evidence) {
    if (o->noise_model.dependent_rows && premises_are_checked(o))
        evidence->doubt =
            "each row resembles the next, and every test needs independent rows; keep "
            "only rows that lie further apart";
}

void check_rows(const Observation *o, const Replicates *replicates, Evidence *evidence) {
    if (replicates->least_p_value >= prior_test_level())
        evidence->doubt = "there are too few rows for a test in this noise";
    check_dependence(o, evidence);
}

/* With the spike replaced by noise, stationary rows have the same energy along each decoy as their
 * shifted copies do. */
planted_status check_stationary(const Problem *problem, const float *direction,
                                Evidence *evidence) {
    Observation *o = problem->observation;
    Surrogates surrogates = surrogates_for(o, ALL_ROWS);
    if (evidence->doubt || !premises_are_checked(o) || surrogates.null != TEST_SHIFTS ||
        top_value(o, 0) > square(decoy_margin) * (top_value(o, problem->count) + square(o->noise)))
        return PLANTED_OK;

    float *decoys = NEW(problem->job->scratch, float, DECOYS * o->length);
    TRY(job_memory(problem->job));
    spread_copies(&o->samples.shape, direction, DECOYS, decoys);
    Replicates replicates;
    surrogates.replaced = direction;
    TRY(resample_energies(&surrogates, &(Templates){DECOYS, DECOYS, .directions = decoys},
                          &replicates));
    float worst = 0;
    for (int k = 0; k < DECOYS; k++)
        worst = fmaxf(worst, fabsf(replicates.scores[k]));
    if (replicated_p_value(&replicates, 0, DECOYS, sum_of_squares) < check_level &&
        evidence->strongest < decoy_margin * worst)
        evidence->doubt = "the noise is correlated and also changes along a sample, so nothing "
                          "tells it from a spike";
    return PLANTED_OK;
}

void check_estimate(const Problem *problem, const Solution *solution, Evidence *evidence) {
    const Observation *o = problem->observation;
    if (evidence->doubt || !(evidence->prior_p < prior_test_level())) return;
    if (evidence->artefact &&
        square(dot_f32(solution->direction, o->top.vectors, o->length)) > artefact_share_max)
        evidence->doubt = artefact_reason;
    if (!(solution->spike > 0) && !observation_is_ideal(o))
        evidence->doubt = "the rows hold something like the prior's signals, but no more of it "
                          "than of the noise that was fitted to them";
}
