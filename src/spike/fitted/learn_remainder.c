#include "spike/fitted/learn_remainder.h"

#include "linalg/vectors.h"
#include "spike/fitted/gains.h"
#include "spike/fitted/row_model.h"

/* Each round is a pass over the data. bench/denoising_constants.py tries more and fewer. */
enum { ROUNDS = 3 };

/* A component carries noise that the filter does not, so one that the filter can stand in for
 * should give way. Its variance is divided by 1 + this times its squared error. It is empirical;
 * see bench/denoising_constants.py. */
static const double error_penalty = 2;

/* The laws of the scale that are tried: log-normal with mean 1, and these standard deviations. The
 * first leaves the scale at 1, and the last is nearly flat over the scales. */
static const double spreads[] = {0.1, 0.5, 0.75, 1, 1.5};
enum { LAWS = COUNT_OF(spreads) };

/* The sums of a pass. */
enum { ROWS, LAW_EVIDENCE, SQUARES = LAW_EVIDENCE + LAWS };

typedef struct {
    FittedRows *fitted;
    RemainderFilter filter;
    RowModel model;
    float laws[LAWS][SCALES];
    bool judges_laws;
    float *observed_variances; /* of white noise's coefficients, with missing cells at zero */
    float *gains;
    double *sums, *powers;
    double freedom;
    double fitted_noise; /* the recovery's at the start, which holds the remainder too */
} Learning;

static void set_laws(Learning *l) {
    for (int law = 0; law < LAWS; law++) {
        double weights[SCALES];
        for (int s = 0; s < SCALES; s++)
            weights[s] =
                exp(-square(log(remainder_scale(s)) / spreads[law] + spreads[law] / 2) / 2);
        kernels()->narrow(l->laws[law], weights, NULL, 1 / (mean_of(weights, SCALES) * SCALES),
                          SCALES);
    }
}

static void add_law_evidence(const Learning *l, const float *coefficients, double *evidence) {
    for (int64_t patch = 0; patch < l->filter.patches.layout.count; patch++) {
        float likelihoods[SCALES], of_laws[LAWS];
        scale_likelihoods(&l->filter, patch, coefficients, 1, likelihoods);
        kernels()->dot_rows(&(Rows){l->laws[0], LAWS, SCALES, SCALES}, NULL, likelihoods, of_laws);
        for (int law = 0; law < LAWS; law++)
            evidence[law] += logf(of_laws[law]);
    }
}

static void add_tile(const void *learning, const Tile *tile) {
    const Learning *l = learning;
    const int64_t total = l->filter.patches.total;
    float *squares = ZERO(tile->scratch, total), *coefficients = squares + total,
          *spare = coefficients + total;
    for (int64_t i = 0; i < tile->count; i++) {
        if (data_weight(tile->data, tile->first + i) == 0) continue;
        const RowFit fit = fit_row(&l->model, fitted_row(l->fitted, tile, i),
                                   fitted_level(l->fitted, tile, i), spare + total);
        scale_f32(fit.residual, 1 / sqrt(fit.level), fit.residual, l->filter.patches.length);
        patches_analyse(&l->filter.patches, fit.residual, coefficients, spare);
        kernels()->multiply_add(squares, coefficients, coefficients, squares, total);
        if (l->judges_laws) add_law_evidence(l, coefficients, tile->sums + LAW_EVIDENCE);
        tile->sums[ROWS]++;
    }
    for (int64_t c = 0; c < total; c++)
        tile->sums[SQUARES + c] += squares[c];
}

/* The strengths are uncertain, so the remainder holds more than the residuals show. */
static planted_status add_posterior_variance(const Job *job, Learning *l) {
    const Patches *patches = &l->filter.patches;
    const int64_t n = patches->length, count = l->fitted->recovery->count;
    float *row = NEW(job->scratch, float, n), *work = NEW(job->scratch, float, 2 * patches->total);
    TRY(job_memory(job));
    for (int64_t k = 0; k < count; k++) {
        float axis[COMPONENTS_MAX];
        kernels()->narrow(axis, l->model.axes + k * count, NULL,
                          1 / sqrt(1 + fmax(0, l->model.values[k])), count);
        kernels()->add_rows(&(Rows){l->model.whitened, count, n, n}, NULL, axis, ZERO(row, n));
        patches_analyse(patches, row, work, work + patches->total);
        for (int64_t c = 0; c < patches->total; c++)
            l->sums[SQUARES + c] += l->freedom * square(work[c]);
    }
    return PLANTED_OK;
}

static planted_status measure_powers(const Job *job, Learning *l) {
    const ArenaBlock *mark = job->scratch->newest;
    const planted_recovery *r = l->fitted->recovery;
    const DataMatrix *data = &l->fitted->observation->samples.sets[DATA];
    const int64_t total = l->filter.patches.total;
    TRY(model_for_posterior(job, r, r->remainder.gains ? &l->filter : NULL, l->fitted->errors,
                            &l->model));
    TRY(learning_pass(
        l->fitted,
        (Visitor){add_tile, l, 3 * total + row_work_size(&l->model), .sum_count = SQUARES + total},
        ZERO(l->sums, SQUARES + total)));
    l->freedom = fmax(1, l->sums[ROWS] * data_freedom(data) / (double)data->kept_rows);
    TRY(add_posterior_variance(job, l));
    for (int64_t c = 0; c < total; c++)
        l->powers[c] = l->filter.precisions[c] > 0 && l->observed_variances[c] > 0
                           ? l->sums[SQUARES + c] / l->freedom / l->observed_variances[c]
                           : NAN;
    arena_rewind(job->scratch, mark);
    return PLANTED_OK;
}

/* The fit took the remainder for noise. A remainder fades at high frequencies, whereas white noise
 * does not, so the power there is the better bound on the noise if it is the lower. */
static double noise_variance(const Learning *l) {
    const Observation *o = l->fitted->observation;
    const PatchLayout *layout = &l->filter.patches.layout;
    double squares = 0, variances = 0;
    for (int64_t c = 0; c < l->filter.patches.total; c++) {
        if (!is_high_frequency(layout, c % layout->size)) continue;
        squares += l->sums[SQUARES + c];
        variances += l->freedom * l->observed_variances[c];
    }
    const double noise = l->fitted->recovery->noise, most = square(l->fitted_noise / noise),
                 least = fmin(most, noise_floor * square(o->unit / noise));
    return o->noise_given || variances == 0 ? 1 : clamp(squares / variances, least, most);
}

static void weaken_components(FittedRows *fitted) {
    for (int k = 0; k < fitted->recovery->count; k++) {
        const double divisor = 1 + error_penalty * fitted->errors[k];
        fitted->recovery->shrinkages[k] /= sqrt(divisor);
        fitted->errors[k] /= divisor;
    }
}

static planted_status run_round(const Job *job, Learning *l, bool *found) {
    planted_recovery *r = l->fitted->recovery;
    const PatchLayout *layout = &l->filter.patches.layout;
    double evidence = 0;
    TRY(measure_powers(job, l));
    const double variance = noise_variance(l);
    rescale(l->powers, 1 / variance, l->filter.patches.total);
    TRY(learn_gains(job, layout, l->powers, l->freedom, l->gains, &evidence));
    /* Twice a log-likelihood ratio is about chi-squared with at most 2 degrees of freedom, whose
     * tail is exp(-evidence). Bonferroni's bound allows for the frequencies. */
    *found |= evidence > log((double)layout->size / model_test_level);
    if (!*found) return PLANTED_OK;
    if (!r->remainder.gains) weaken_components(l->fitted);
    r->remainder.gains = l->gains;
    r->noise *= sqrt(variance);
    filter_refresh(&l->filter);
    return PLANTED_OK;
}

static planted_status begin(const Job *job, Learning *l) {
    planted_recovery *r = l->fitted->recovery;
    const Samples *samples = &l->fitted->observation->samples;
    TRY(filter_create(job->scratch, &r->shape, samples->active, &r->remainder, &l->filter,
                      job->error));
    const int64_t total = l->filter.patches.total;
    l->observed_variances = NEW(job->scratch, float, total);
    l->sums = NEW(job->scratch, double, SQUARES + total);
    l->powers = NEW(job->scratch, double, total);
    l->gains = NEW(&r->arena, float, total);
    TRY(arena_check(&r->arena, job->error));
    TRY(job_memory(job));
    patches_variances(&l->filter.patches, samples->sets[DATA].presence, l->observed_variances);
    set_laws(l);
    return PLANTED_OK;
}

planted_status learn_remainder(FittedRows *fitted) {
    const Job *job = fitted->observation->job;
    Learning l = {fitted, .fitted_noise = fitted->recovery->noise};
    bool found = false;
    TRY(begin(job, &l));
    for (int round = 1; round == 1 || (found && round <= ROUNDS); round++) {
        l.judges_laws = found && round == ROUNDS;
        TRY(run_round(job, &l, &found));
    }
    if (!found) return PLANTED_OK;
    result_number(job->result, &spike_keys.remainder_share,
                  1 - square(fitted->recovery->noise / l.fitted_noise));
    COPY(fitted->recovery->remainder.shares, l.laws[largest_at(l.sums + LAW_EVIDENCE, LAWS)],
         SCALES);
    return PLANTED_OK;
}
