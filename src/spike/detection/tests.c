#include "spike/detection/tests.h"

#include "linalg/vectors.h"
#include "spike/detection/artefacts.h"
#include "spike/detection/matched_filter.h"
#include "spike/detection/premises.h"
#include "spike/detection/surrogates.h"
#include "spike/solvers/scan.h"

/* If this many components stand out, they are taken for correlated noise. The noise model allows
 * for one fewer as spikes, so beyond that its own fit is in doubt. */
enum { TOO_MANY_COMPONENTS = SPIKES_MAX + 1 };

/* A resampled test's time grows with its templates. bench/spike_constants.py shows the power with
 * more and with fewer. */
enum { RESAMPLED_TEMPLATES = 256 };

/* A component counts only if it keeps this share of its score without its ends and spectral lines.
 * An evenly spread spike keeps about 7/8, and an artefact next to nothing. bench/spike_constants.py
 * tries other values between them. */
static const double clean_share_min = 2.0 / 3;

/* In data without noise, float32 rounding leaves eigenvalues of up to this share of the first. */
static const double rounding_share = 1e-5;

static const char *const too_many_components =
    "many components stand out, so the noise is correlated between "
    "columns and nothing tells it from a spike";

static planted_status test_by_theory(const Problem *problem, Evidence *evidence) {
    Observation *o = problem->observation;
    evidence->test = TEST_THEORY;
    evidence->general_p = eigenvalue_p_value(regime_of(o), o->top.first);
    evidence->second_spike = o->top.second > rounding_share * o->top.first &&
                             eigenvalue_p_value(regime_of(o), o->top.second) < check_level;
    if (problem->prior) TRY(matched_filter_p_value(problem, &evidence->prior_p));
    if (o->model == MODEL_WIGNER && o->noise_model.heavy_tails)
        evidence->doubt = "a few entries hold much of the matrix's energy, and noise of that kind "
                          "has large eigenvalues of its own";
    if (o->model == MODEL_WIGNER && o->noise_model.unmodelled)
        evidence->doubt = "the noise differs between the matrix's rows, and noise of that kind has "
                          "large eigenvalues of its own; scale the rows and columns to one level";
    check_dependence(o, evidence);
    if (!evidence->second_spike || !premises_are_checked(o)) return PLANTED_OK;
    Components components;
    TRY(components_create(&o->samples, TOO_MANY_COMPONENTS, &components));
    TRY(find_components(&o->samples, all_sets(&o->samples), &o->noise_model.whitener, &components));
    if (components.count == TOO_MANY_COMPONENTS) evidence->doubt = too_many_components;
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

/* The components, and last the first of them again, without what may be an artefact. */
static planted_status component_templates(const Observation *o, const Components *c, SpikeTest null,
                                          Templates *templates) {
    const int64_t n = o->length, count = c->found + 1;
    float *directions = NEW(o->job->scratch, float, count *n);
    TRY(job_memory(o->job));
    COPY(directions, c->vectors, c->found * n);
    float *cleaned = COPY(directions + c->found * n, c->vectors, n);
    *templates = (Templates){count, count, .directions = directions};
    return null == TEST_SHIFTS && premises_are_checked(o)
               ? remove_artefacts(&o->samples, &o->noise_model, cleaned)
               : PLANTED_OK;
}

static double component_p_value(const Replicates *replicates, int component) {
    return replicated_p_value(replicates, component, 1, sum_of_scores);
}

/* The top eigenvalue of real noise has no known law, so this test splits the sample. It finds the
 * leading components in the training rows, and tests them as fixed directions in the held-out
 * rows. */
static planted_status test_components(const Problem *problem, Evidence *evidence) {
    Observation *o = problem->observation;
    Surrogates surrogates = surrogates_for(o, HELD_OUT_ROWS);
    Whitener trained;
    Components c;
    Templates templates;
    Replicates replicates;
    TRY(relearn_whitener(o, (Selection){{NO_ROWS, TRAINING_ROWS}}, &trained, &surrogates));
    TRY(components_create(&o->samples, TOO_MANY_COMPONENTS, &c));
    TRY(find_components(&o->samples, (Selection){{TRAINING_ROWS, NO_ROWS}}, surrogates.whitener,
                        &c));
    TRY(component_templates(o, &c, surrogates.null, &templates));
    TRY(resample_energies(&surrogates, &templates, &replicates));
    note_strongest(&replicates, 1, evidence);
    const double first_p = component_p_value(&replicates, 0);
    evidence->artefact = replicates.scores[c.found] < clean_share_min * replicates.scores[0] &&
                         first_p < significance;
    evidence->general_p = evidence->artefact ? 1 : first_p;
    if (evidence->artefact && !problem->prior) evidence->doubt = artefact_reason;
    evidence->second_spike = c.found > 1 && evidence->general_p < check_level &&
                             component_p_value(&replicates, 1) < check_level;
    if (surrogates.null != TEST_BACKGROUND && premises_are_checked(o) && evidence->second_spike &&
        c.found == TOO_MANY_COMPONENTS &&
        component_p_value(&replicates, TOO_MANY_COMPONENTS - 1) < check_level)
        evidence->doubt = too_many_components;
    if (!problem->prior) check_rows(o, &replicates, evidence);
    return PLANTED_OK;
}

planted_status test_for_spike(const Problem *problem, Evidence *evidence) {
    Observation *o = problem->observation;
    *evidence = (Evidence){.prior_p = NAN};
    if (o->model == MODEL_WIGNER || (observation_is_ideal(o) && o->samples.set_count < 2))
        return test_by_theory(problem, evidence);
    evidence->test = surrogates_for(o, ALL_ROWS).null;
    TRY(test_components(problem, evidence));
    return problem->prior ? test_prior(problem, evidence) : PLANTED_OK;
}
