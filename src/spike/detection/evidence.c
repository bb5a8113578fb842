#include "spike/detection/evidence.h"

#include "base/text.h"
#include "linalg/vectors.h"
#include "spike/detection/hum.h"
#include "spike/detection/surrogates.h"
#include "spike/schemas.h"

/* The two tests split the chance of a false alarm (Bonferroni). The prior's gets most of it,
 * because the eigenvalue's goes from blind to certain within a narrow range of amplitudes. */
static const double general_share = 0.2;

/* The level of the checks for a second spike and of a test's premise. */
static const double check_level = 0.01;

/* With this many components the columns are not independent, and nothing says which is the signal.
 */
enum { CROWD = 5 };

/* More probes than these gain a resampled test no power that simulations can show. */
enum { RESAMPLED_PROBES = 256 };

/* A finding outweighs a flaw in the premise if its score is this many times the worst decoy's, or
 * its amplitude that of the next component. */
static const double decoy_margin = 3;
enum { DECOYS = 24 };

/* A component counts only if it keeps this share of its score without what may be hum. Cutting a
 * sixteenth from each end costs an even spike a quarter. */
static const double hum_free_share = 2.0 / 3;

/* An estimate with more of its energy along the hum is mostly hum, once it is no longer whitened.
 */
static const double hum_share_max = 0.25;

static const char *const crowded = "many components stand out, so the noise is correlated between "
                                   "columns and nothing tells it from a spike";

static const char *const hum = "a component stands out, but it is a steady oscillation or lies at "
                               "the rows' ends, as hum and a filter's ringing do";

bool general_test_rejects(const Evidence *evidence) {
    return evidence->general_p < significance * general_share;
}

static bool is_checked(const Observation *o) {
    return o->model == MODEL_WISHART && !o->callback && !o->noise_given &&
           o->settings->noise_model.model == NOISE_AUTO;
}

static void check_dependence(const Observation *o, Evidence *evidence) {
    if (o->noise_model.dependent_rows && is_checked(o))
        evidence->doubt =
            "each row resembles the next, and every test needs independent rows; keep "
            "only rows that lie further apart";
}

void check_rows(const Observation *o, const Replicates *replicates, Evidence *evidence) {
    if (replicates->least_p_value >= significance * (1 - general_share))
        evidence->doubt = "there are too few rows for a test in this noise";
    check_dependence(o, evidence);
}

static planted_status test_by_theory(const Problem *problem, Evidence *evidence) {
    Observation *o = problem->observation;
    evidence->test = "theory";
    evidence->general_p = eigenvalue_p_value(setting_of(o), o->top.first);
    evidence->second_spike = o->top.second > 1e-5 * o->top.first &&
                             eigenvalue_p_value(setting_of(o), o->top.second) < check_level;
    if (problem->prior) TRY(screen_p_value(problem, &evidence->prior_p));
    if (o->model == MODEL_WIGNER && o->noise_model.heavy_tails)
        evidence->doubt = "a few entries hold much of the matrix's energy, and noise of that kind "
                          "has large eigenvalues of its own";
    if (o->model == MODEL_WIGNER && o->noise_model.unmodelled)
        evidence->doubt = "the noise differs between the matrix's rows, and noise of that kind has "
                          "large eigenvalues of its own; scale the rows and columns to one level";
    check_dependence(o, evidence);
    if (!evidence->second_spike || !is_checked(o)) return PLANTED_OK;
    Components components;
    TRY(components_create(&o->samples, CROWD, &components));
    TRY(find_components(&o->samples, all_sets(&o->samples), &o->noise_model.whitener, &components));
    if (components.count == CROWD) evidence->doubt = crowded;
    return PLANTED_OK;
}

planted_status prior_probes(const Problem *problem, const Whitener *whitener, Probes *probes) {
    Bank bank;
    if (whitener == &problem->observation->noise_model.whitener) {
        TRY(screen_bank(problem));
        *probes = problem->screen->probes;
    } else {
        TRY(bank_draw(problem->job, problem->prior,
                      whitener_is_identity(whitener) ? NULL : whitener, PROBED_SIGNALS, &bank));
        TRY(probes_from_bank(problem->job, &bank, probes));
    }
    probes->count = smaller(probes->count, RESAMPLED_PROBES);
    return PLANTED_OK;
}

static Surrogates surrogates_for(Observation *o, Part part) {
    const Null null = o->samples.set_count > 1    ? NULL_BACKGROUND
                      : o->noise_model.stationary ? NULL_SHIFTS
                                                  : NULL_SHUFFLES;
    return (Surrogates){&o->samples, &o->noise_model, &o->noise_model.whitener, null, .part = part};
}

static void note_strongest(const Replicates *replicates, int64_t count, Evidence *evidence) {
    /* GCC 12 for Arm crashes on a loop that takes fmax of floats into a double. */
    for (int64_t j = 0; j < count; j++)
        if (replicates->scores[j] > evidence->strongest)
            evidence->strongest = replicates->scores[j];
}

/* A permutation test stays exact if its whitener is learned from the pooled rows. */
static planted_status test_prior(const Problem *problem, Evidence *evidence) {
    Observation *o = problem->observation;
    Surrogates surrogates = surrogates_for(o, ALL_ROWS);
    Whitener pooled;
    Probes probes;
    Replicates replicates;
    if (surrogates.null == NULL_BACKGROUND) {
        TRY(learn_factors(&o->samples, &o->noise_model, all_sets(&o->samples), &pooled, NULL));
        surrogates.whitener = &pooled;
    }
    TRY(prior_probes(problem, surrogates.whitener, &probes));
    TRY(resample_energies(&surrogates, &probes, &replicates));
    note_strongest(&replicates, probes.count, evidence);
    evidence->prior_p = replicated_p_value(&replicates, 0, probes.count, any_is_high);
    check_rows(o, &replicates, evidence);
    return PLANTED_OK;
}

/* The top eigenvalue of real noise has no known law. So the leading components of the training rows
 * are tried on the held-out rows, where they are fixed directions like any others. */
static planted_status test_components(const Problem *problem, Evidence *evidence) {
    Observation *o = problem->observation;
    Surrogates surrogates = surrogates_for(o, HELD_OUT_ROWS);
    Whitener trained;
    Components c;
    Replicates replicates;
    if (surrogates.null == NULL_BACKGROUND) {
        TRY(learn_factors(&o->samples, &o->noise_model, (Selection){{NO_ROWS, TRAINING_ROWS}},
                          &trained, NULL));
        surrogates.whitener = &trained;
    }
    TRY(components_create(&o->samples, CROWD, &c));
    TRY(find_components(&o->samples, (Selection){{TRAINING_ROWS, NO_ROWS}}, surrogates.whitener,
                        &c));
    /* The last probe is the first component again, without what may be hum. */
    const int64_t n = o->length, count = c.found + 1;
    float *probes = NEW(problem->job->scratch, float, count *n);
    TRY(job_memory(problem->job));
    COPY(probes, c.vectors, c.found * n);
    COPY(probes + c.found * n, c.vectors, n);
    if (surrogates.null == NULL_SHIFTS && is_checked(o))
        TRY(remove_hum(&o->samples, &o->noise_model, probes + c.found * n));
    TRY(resample_energies(&surrogates, &(Probes){count, count, .directions = probes}, &replicates));
    note_strongest(&replicates, 1, evidence);
    evidence->hum = replicates.scores[c.found] < hum_free_share * replicates.scores[0] &&
                    replicated_p_value(&replicates, 0, 1, sum_of_scores) < significance;
    evidence->general_p = evidence->hum ? 1 : replicated_p_value(&replicates, 0, 1, sum_of_scores);
    if (evidence->hum && !problem->prior) evidence->doubt = hum;
    evidence->second_spike = c.found > 1 && evidence->general_p < check_level &&
                             replicated_p_value(&replicates, 1, 1, sum_of_scores) < check_level;
    if (surrogates.null != NULL_BACKGROUND && is_checked(o) && evidence->second_spike &&
        c.found == CROWD &&
        replicated_p_value(&replicates, CROWD - 1, 1, sum_of_scores) < check_level)
        evidence->doubt = crowded;
    if (!problem->prior) check_rows(o, &replicates, evidence);
    return PLANTED_OK;
}

planted_status test_for_spike(const Problem *problem, Evidence *evidence) {
    static const char *const names[] = {
        [NULL_SHIFTS] = "shifts", [NULL_SHUFFLES] = "shuffles", [NULL_BACKGROUND] = "background"};
    Observation *o = problem->observation;
    *evidence = (Evidence){.prior_p = NAN};
    if (o->model == MODEL_WIGNER || (observation_is_ideal(o) && o->samples.set_count < 2))
        return test_by_theory(problem, evidence);
    evidence->test = names[surrogates_for(o, ALL_ROWS).null];
    TRY(test_components(problem, evidence));
    return problem->prior ? test_prior(problem, evidence) : PLANTED_OK;
}

/* The decoys are the spike, moved to other places. With the spike itself replaced by noise, the
 * rows should hold neither more nor less of them than their shifted versions do. */
planted_status check_stationary(const Problem *problem, const float *direction,
                                Evidence *evidence) {
    Observation *o = problem->observation;
    Surrogates surrogates = surrogates_for(o, ALL_ROWS);
    if (evidence->doubt || !is_checked(o) || surrogates.null != NULL_SHIFTS ||
        o->top.first > square(decoy_margin) * (o->top.second + square(o->noise)))
        return PLANTED_OK;
    const Shape *shape = &o->samples.shape;
    float *decoys = NEW(problem->job->scratch, float, DECOYS * o->length);
    TRY(job_memory(problem->job));
    for (int k = 0; k < DECOYS; k++) {
        int64_t steps[AXES_MAX];
        for (int64_t axis = shape->axes - 1, turn = k + 1; axis >= 0;
             axis--, turn *= 7) /* spreads them */
            steps[axis] = turn % (DECOYS + 1) * shape->extent[axis] / (DECOYS + 1);
        roll(shape, steps, direction, decoys + k * o->length);
    }
    Replicates replicates;
    surrogates.replaced = direction;
    TRY(resample_energies(&surrogates, &(Probes){DECOYS, DECOYS, .directions = decoys},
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
    if (evidence->doubt || !(evidence->prior_p < significance * (1 - general_share))) return;
    if (evidence->hum &&
        square(dot_f32(solution->direction, o->top.vector, o->length)) > hum_share_max)
        evidence->doubt = hum;
    if (!(solution->spike > 0) && !observation_is_ideal(o))
        evidence->doubt = "the rows hold something like the prior's signals, but no more of it "
                          "than of the noise that was fitted to them";
}

static const char *finding(const Observation *o, SpikeVerdict verdict, double p_value) {
    /* About the least that a resampled test can resolve. */
    const double p_floor = 0.002;
    Arena *arena = o->job->scratch;
    const char *signal = o->settings->steady ? "steady signal" : "spike";
    const NumberText p = p_value_text(p_value, p_floor);
    switch (verdict) {
    case SPIKE_FOUND: return arena_print(arena, "Found a %s (%s)", signal, p.text);
    case SPIKE_PRIOR_MISMATCH:
        return arena_print(arena, "Found a %s that is unlike the prior (%s)", signal, p.text);
    case SPIKE_NO_SIGNAL:
        return arena_print(arena, "No signal: these data look like pure noise (%s)", p.text);
    default: return "Undecided: no test is valid in this noise";
    }
}

bool report_verdict(const Problem *problem, const Evidence *evidence, bool mismatch) {
    planted_result *result = problem->job->result;
    const Observation *o = problem->observation;
    const double p_value = problem->prior ? fmin(1, fmin(evidence->general_p / general_share,
                                                         evidence->prior_p / (1 - general_share)))
                                          : evidence->general_p;
    const bool found = !evidence->doubt && p_value < significance;
    result_number(result, &spike_keys.eigenvalue_p_value,
                  evidence->doubt || o->settings->steady ? NAN : evidence->general_p);
    if (problem->prior)
        result_number(result, &spike_keys.prior_p_value, evidence->doubt ? NAN : evidence->prior_p);
    result_number(result, &spike_keys.p_value, evidence->doubt ? NAN : p_value);
    const SpikeVerdict verdict = evidence->doubt ? SPIKE_UNDECIDED
                                 : !found        ? SPIKE_NO_SIGNAL
                                 : mismatch      ? SPIKE_PRIOR_MISMATCH
                                                 : SPIKE_FOUND;
    result_text(result, &spike_keys.verdict, choice_name(CHOICES(SPIKE_VERDICTS), verdict));
    result_sentence(result, &spike_keys.finding, problem->job->options->spelling,
                    finding(o, verdict, p_value));
    result_text(result, &spike_keys.test, evidence->doubt ? "none" : evidence->test);
    if (evidence->doubt)
        result_warn(result, "there is no p-value: %s%s", evidence->doubt,
                    o->model == MODEL_WISHART && o->samples.set_count == 1 &&
                            !o->noise_model.dependent_rows
                        ? "; give rows of the noise alone with " OPTION("background")
                        : "");
    else if (evidence->hum)
        result_warn(result, "%s, so it is not counted", hum);
    if (!evidence->doubt && !found)
        result_warn(result,
                    "these data look like pure noise (p = %.2g); the estimate is written, but it "
                    "is not a finding",
                    p_value);
    return found;
}
