#include "spike/column_noise.h"

#include "special/tails.h"
#include "spike/theory.h"

static const double false_alarm_rate = 1e-3;

static double live_mean(const Observation *o, const double *variances) {
    return mean_of(variances, o->length) * (double)o->length / (double)o->live;
}

static bool are_uneven(const Observation *o, const double *variances) {
    double mean = live_mean(o, variances), spread = 0;
    for (int64_t j = 0; j < o->length; j++)
        if (variances[j] > 0) spread += square(variances[j] / mean - 1);
    return chi_squared_tail(o->freedom / 2 * spread, (double)(o->live - 1)) < false_alarm_rate;
}

/* Weighs each column by its noise, or all alike if `variances` is NULL. */
static void set_weights(Observation *o, const double *variances) {
    o->energy = 0;
    for (int64_t j = 0; j < o->length; j++) {
        double energy = o->data.energies[j] * o->factor;
        o->weights[j] = energy == 0 ? 0 : variances ? (float)(1 / sqrt(variances[j])) : 1;
        o->energy += energy * square(o->weights[j]);
    }
    o->equalised = variances != NULL;
    o->noise = 1;
    o->top.converged = false;
}

/* What each column keeps after regression on the top component, corrected for the share of its own
 * noise that the regression takes. Only the part of the component that is signal goes: taking out
 * noise would raise the weights of the very columns that made it. False if no spike stands out. */
static bool remove_top(Observation *o, double *variances) {
    const double spike = observation_settle_top(o), real = square(pca_cosine(setting_of(o), spike));
    if (eigenvalue_p_value(setting_of(o), o->top.first) > false_alarm_rate) return false;
    for (int64_t j = 0; j < o->length; j++) {
        if (o->weights[j] == 0) continue;
        double whole = o->data.energies[j] * o->factor, share = real * square(o->top.vector[j]);
        double explained = (o->top.first + square(o->noise)) * share / square(o->weights[j]);
        variances[j] = clamp((whole - explained) / fmax(1 - share, 1e-3), 1e-5 * whole, whole);
    }
    return true;
}

planted_status weigh_columns(Observation *o) {
    const Job *job = o->job;
    const bool forced = option_is(job->options, "column-noise", "uneven");
    const bool tested = option_is(job->options, "column-noise", "auto") && !o->noise_given;
    if (forced && o->noise_given)
        return BAD_CALL(
            job->error,
            "--noise gives one level for all columns, so it excludes --column-noise uneven");
    double *variances = CLONE(job->scratch, double, o->data.energies, o->length);
    TRY(job_memory(job));
    rescale(variances, o->factor, o->length);
    bool uneven = forced || (tested && are_uneven(o, variances));
    if (!uneven && o->live == o->length) return PLANTED_OK;

    o->weights = NEW(job->scratch, float, o->length);
    o->weighted = NEW(job->scratch, float, BLOCK_MAX * o->length);
    TRY(job_memory(job));
    set_weights(o, uneven ? variances : NULL);
    /* A strong spike makes variances uneven by itself, so judge what is left without it. */
    for (int round = 0; uneven && round < 2; round++) {
        TRY(observation_top(o));
        if (!remove_top(o, variances)) break;
        double typical = live_mean(o, variances);
        uneven = forced || (are_uneven(o, variances) && typical > 1e-4);
        set_weights(o, uneven ? variances : NULL);
    }
    if (o->equalised && !forced)
        result_warn(job->result, "the noise differs between columns, so each was scaled by its own "
                                 "level; --column-noise even turns this off");
    return PLANTED_OK;
}
