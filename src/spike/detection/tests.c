#include "spike/detection/tests.h"

#include "linalg/subspace.h"
#include "linalg/vectors.h"
#include "spike/detection/artefacts.h"
#include "spike/detection/matched_filter.h"
#include "spike/detection/premises.h"
#include "spike/detection/surrogates.h"
#include "spike/solvers/scan.h"
#include "spike/solvers/starts.h"

/* A resampled test's time grows with its templates. bench/spike_constants.py shows the power with
 * more and with fewer. */
enum { RESAMPLED_TEMPLATES = 256 };

/* With an open count, the training rows propose candidates down to this level, and the held-out
 * rows decide. Any level is valid. */
static const double lenient_level = 0.5;

/* A component counts only if it keeps this share of its score without its ends and spectral lines.
 * An evenly spread spike keeps about 7/8, and an artefact next to nothing. bench/spike_constants.py
 * tries other values between them. */
static const double clean_share_min = 2.0 / 3;

static const char *const too_many_components =
    "many components stand out, so the noise may be correlated between columns, and nothing tells "
    "it from a spike; " OPTION("components auto") " counts them all as signal";

/* If this many components stand out, they are taken for correlated noise. A caller who asks for
 * several in white noise expects many, so there it is no reason for doubt. */
static int too_many(const Observation *o) {
    const int asked = o->settings->components;
    return premises_are_checked(o) && (asked == 1 || (asked && o->noise_model.stationary))
               ? asked + FURTHER_SPIKES + 1
               : 0;
}

static planted_status test_by_theory(const Problem *problem, Evidence *evidence) {
    Observation *o = problem->observation;
    const int asked = o->settings->components;
    evidence->test = TEST_THEORY;
    evidence->general_p = evidence->component_p[0] =
        eigenvalue_p_value(regime_of(o), top_value(o, 0));
    if (!problem->prior || asked != 1) {
        TRY(search_observation(problem, 0, significance));
        evidence->count = problem->candidates->count;
        for (int j = problem->prior ? 1 : 0; j < evidence->count; j++)
            evidence->component_p[j] = problem->candidates->each[j].p_value;
        evidence->structure_p = problem->candidates->each[0].subspace_p_value;
    }
    evidence->further_spike =
        asked && top_is_spike(o, asked) && top_value(o, asked) > rounding_share * top_value(o, 0);
    if (problem->prior) TRY(matched_filter_p_value(problem, &evidence->prior_p));
    if (o->model == MODEL_WIGNER && o->noise_model.heavy_tails)
        evidence->doubt = "a few entries hold much of the matrix's energy, and noise of that kind "
                          "has large eigenvalues of its own";
    if (o->model == MODEL_WIGNER && o->noise_model.unmodelled)
        evidence->doubt = "the noise differs between the matrix's rows, and noise of that kind has "
                          "large eigenvalues of its own; scale the rows and columns to one level";
    check_dependence(o, evidence);
    if (!evidence->doubt && too_many(o) && o->top.count >= too_many(o))
        evidence->doubt = too_many_components;
    return PLANTED_OK;
}

planted_status prior_templates(const Problem *problem, const Whitener *whitener,
                               Templates *templates) {
    Bank bank;
    if (whitener == &problem->observation->noise_model.whitener) {
        TRY(scan_templates(problem));
        *templates = problem->scan->templates;
    } else {
        TRY(bank_draw(problem->job, problem->prior,
                      whitener_is_identity(whitener) ? NULL : whitener, TEMPLATES_MAX, &bank));
        TRY(templates_from_bank(problem->job, &bank, templates));
    }
    templates->count = smaller(templates->count, RESAMPLED_TEMPLATES);
    return PLANTED_OK;
}

static void note_strongest(const Replicates *replicates, int64_t count, Evidence *evidence) {
    /* GCC 12 for Arm crashes on a loop that takes fmax of floats into a double. */
    for (int64_t j = 0; j < count; j++)
        if (replicates->scores[j] > evidence->strongest)
            evidence->strongest = replicates->scores[j];
}

/* The usual whitener is learned from the background's rows, so a test against them needs another.
 */
static planted_status relearn_whitener(Observation *o, Selection rows, Whitener *whitener,
                                       Surrogates *surrogates) {
    if (surrogates->null != TEST_BACKGROUND) return PLANTED_OK;
    surrogates->whitener = whitener;
    return learn_factors(&o->samples, &o->noise_model, rows, whitener, NULL);
}

/* A permutation test stays exact if its whitener is learned from the pooled rows. */
static planted_status test_prior(const Problem *problem, Evidence *evidence) {
    Observation *o = problem->observation;
    Surrogates surrogates = surrogates_for(o, ALL_ROWS);
    Whitener pooled;
    Templates templates;
    Replicates replicates;
    TRY(relearn_whitener(o, all_sets(&o->samples), &pooled, &surrogates));
    TRY(prior_templates(problem, surrogates.whitener, &templates));
    TRY(resample_energies(&surrogates, &templates, &replicates));
    note_strongest(&replicates, templates.count, evidence);
    evidence->prior_p = replicated_p_value(&replicates, 0, templates.count, any_is_high);
    check_rows(o, &replicates, evidence);
    return PLANTED_OK;
}

/* Orthonormal directions for the candidates, and last the first of them again, without what may be
 * an artefact. */
static planted_status candidate_templates(const Observation *o, const Candidates *c, SpikeTest null,
                                          Templates *templates) {
    const int64_t n = o->length, count = c->count + 1;
    float *directions = NEW(o->job->scratch, float, count *n);
    TRY(job_memory(o->job));
    TRY(orthonormalise(COPY(directions, c->vectors, c->count * n), c->count, n, o->job->scratch,
                       o->job->error));
    float *cleaned = COPY(directions + c->count * n, c->vectors, n);
    *templates = (Templates){count, count, .directions = directions};
    return null == TEST_SHIFTS && premises_are_checked(o)
               ? remove_artefacts(&o->samples, &o->noise_model, cleaned)
               : PLANTED_OK;
}

/* Beyond those that are asked for, they include enough principal components to show too many. */
static planted_status train_candidates(const Problem *problem, const Whitener *whitener,
                                       Candidates *candidates) {
    Observation *o = problem->observation;
    const Selection training = {{TRAINING_ROWS, NO_ROWS}};
    const int asked = o->settings->components,
              capacity = (int)larger(asked, asked ? 1 : o->top.count) + FURTHER_SPIKES + 1;
    const bool uses_prior = problem->prior && asked != 1;
    Components c;
    Templates templates;
    TRY(components_create(&o->samples, capacity, &c));
    TRY(find_components(&o->samples, training, whitener, &c));
    if (uses_prior) TRY(prior_templates(problem, whitener, &templates));
    CandidateSearch search =
        search_for(problem, uses_prior ? &templates : NULL, c.variances, c.count, lenient_level);
    if (asked) search.least = search.most = (int)larger(asked, c.found);
    search.is_lone = false;
    return search_rows(&o->samples, training, whitener, &c, search, candidates);
}

static double held_out_p_value(const Replicates *replicates, int candidate) {
    return candidate < replicates->width - 1
               ? replicated_p_value(replicates, candidate, 1, sum_of_scores)
               : 1;
}

/* Real noise has components of its own, such as a few large cells. A solver that searched afresh
 * could end on one of those, and so report it with another's p-value. */
static void hand_on_candidates(const Problem *problem, const Evidence *evidence, Candidates *c) {
    if (!(evidence->component_p[0] < significance)) return;
    for (int j = 0; j < smaller(c->count, evidence->count); j++)
        c->each[j].p_value = evidence->component_p[j];
    *problem->candidates = *c;
}

/* The top eigenvalue of real noise has no known law, so this test splits the sample. It finds
 * candidates in the training rows, and tests them as fixed directions in the held-out rows. */
static planted_status test_components(const Problem *problem, Evidence *evidence) {
    Observation *o = problem->observation;
    const int asked = o->settings->components;
    Surrogates surrogates = surrogates_for(o, HELD_OUT_ROWS);
    Whitener trained;
    Candidates c;
    Templates templates;
    Replicates replicates;
    TRY(relearn_whitener(o, (Selection){{NO_ROWS, TRAINING_ROWS}}, &trained, &surrogates));
    TRY(train_candidates(problem, surrogates.whitener, &c));
    TRY(candidate_templates(o, &c, surrogates.null, &templates));
    TRY(resample_energies(&surrogates, &templates, &replicates));
    note_strongest(&replicates, 1, evidence);
    evidence->count = asked ? asked : c.count;
    for (int j = 0; j < evidence->count; j++)
        evidence->component_p[j] = held_out_p_value(&replicates, j);
    evidence->artefact = replicates.scores[c.count] < clean_share_min * replicates.scores[0] &&
                         evidence->component_p[0] < significance;
    if (evidence->artefact) evidence->component_p[0] = 1;
    evidence->general_p = evidence->component_p[0];
    if (evidence->artefact && !problem->prior) evidence->doubt = artefact_reason;
    evidence->further_spike = asked && evidence->general_p < check_level &&
                              held_out_p_value(&replicates, asked) < check_level;
    if (surrogates.null != TEST_BACKGROUND && too_many(o) && evidence->further_spike &&
        held_out_p_value(&replicates, too_many(o) - 1) < check_level)
        evidence->doubt = too_many_components;
    if (!problem->prior) check_rows(o, &replicates, evidence);
    hand_on_candidates(problem, evidence, &c);
    return PLANTED_OK;
}

planted_status test_for_spike(const Problem *problem, Evidence *evidence) {
    Observation *o = problem->observation;
    *evidence = (Evidence){.prior_p = NAN, .structure_p = NAN, .count = 1};
    if (o->model == MODEL_WIGNER || (observation_is_ideal(o) && o->samples.set_count < 2))
        return test_by_theory(problem, evidence);
    evidence->test = surrogates_for(o, ALL_ROWS).null;
    TRY(test_components(problem, evidence));
    return problem->prior ? test_prior(problem, evidence) : PLANTED_OK;
}
