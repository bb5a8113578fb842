#include "spike/fitted/learned_means.h"

#include "linalg/dense.h"
#include "linalg/vectors.h"
#include "special/tails.h"
#include "spike/structure/learned.h"

/* A signal of this many times its noise's variance is left as it is. There is next to nothing to
 * gain, and float32 could not compare the priors' risks. */
static const double clear_variance = 1e8;

/* A budget. The strengths of more rows keep their normal prior. */
enum { STRENGTH_ROWS_MAX = 1 << 16 };

/* An axis with less signal than this, in units of the noise, has none to denoise. */
static const double precision_min = 1e-3;

/* A row with gaps is noisier than its level says. With this share of its cells, that is by 5% in
 * standard deviation. A row with fewer keeps the normal prior. */
static const double observed_share_min = 0.9;

typedef struct {
    Families families;
    Learned learned;
    LearnedPosterior posterior;
} Denoising;

static planted_status denoising_create(const Job *job, const Shape *shape, const Whitener *whitener,
                                       Structures wanted, Denoising *d) {
    TRY(families_create(job, shape, whitener, wanted, clear_variance * (double)whitener->length,
                        &d->families));
    TRY(learned_create(job, &d->families, &d->learned));
    return learned_posterior_create(job, whitener->length, &d->posterior);
}

/* The posterior mean of y from f = W y + standard normal noise, or NULL if there is none. */
static const float *learned_mean(Denoising *d, const float *f) {
    const int64_t n = d->families.length;
    if (!(dot_f32(f, f, n) < clear_variance * (double)n)) return NULL;
    learned_denoise(&d->learned, d->families.available, f, &d->posterior);
    const FamilyFit *blend = &d->posterior.blend;
    return blend->structure != STRUCTURE_NONE || whitener_is_diagonal(d->families.whitener)
               ? blend->signal
               : NULL;
}

/* The priors shrink towards zero, and the data's zero may be arbitrary. So they shrink the means
 * towards their own average. */
static double average_mean(const Samples *samples, const double *mean) {
    double average = 0;
    for (int64_t j = 0; j < samples->length; j++)
        if (samples->active[j] > 0) average += mean[j] / (double)samples->active_count;
    return average;
}

void fill_empty_columns(const Observation *o, planted_recovery *r) {
    const double *presence = o->samples.sets[DATA].presence,
                 average = average_mean(&o->samples, r->mean);
    int64_t empty = 0;
    for (int64_t j = 0; presence && j < r->length; j++) {
        if (presence[j] > 0) continue;
        r->clean_mean[j] = average;
        empty++;
    }
    if (empty && spike_options(o->job->options)->with_denoised)
        result_warn(o->job->result,
                    "columns without any number (%" PRId64
                    ") are denoised to the other columns' average, which is only a guess",
                    empty);
}

/* The strengths' own mean puts a little of each spike into the columns' means. This moves the
 * posterior mean of that part from `mean` to `along`. Both are in units of the mean's noise, in
 * which a spike has the same size as in a row. */
static planted_status split_off_spikes(const Job *job, const planted_recovery *r, float *mean,
                                       float *along) {
    const int64_t n = r->length, k = r->count;
    float *spikes = NEW(job->scratch, float, k *n), *white = NEW(job->scratch, float, (k + 1) * n);
    double *gram = NEW(job->scratch, double, k *k), *strengths = NEW(job->scratch, double, k);
    TRY(job_memory(job));
    whiten(&r->whitener, mean, white + k * n);
    for (int64_t i = 0; i < k; i++) {
        kernels()->narrow(spikes + i * n, r->estimates + i * n, NULL, r->shrinkages[i] / r->noise,
                          n);
        whiten(&r->whitener, spikes + i * n, white + i * n);
        strengths[i] = dot_f32(white + i * n, white + k * n, n);
        for (int64_t j = 0; j <= i; j++)
            gram[i * k + j] = gram[j * k + i] = dot_f32(white + i * n, white + j * n, n) + (i == j);
    }
    if (k == 0 || !cholesky(gram, k)) return PLANTED_OK;
    cholesky_solve(gram, k, strengths, 1);
    /* Far larger strengths are no chance mean, but a mean signal that resembles the spikes. */
    if (chi_squared_tail(dot(strengths, strengths, k), (double)k) < model_test_level)
        return PLANTED_OK;
    for (int64_t i = 0; i < k; i++)
        add_scaled_f32(along, strengths[i], spikes + i * n, n);
    add_scaled_f32(mean, -1, along, n);
    return PLANTED_OK;
}

planted_status denoise_mean(const Observation *o, planted_recovery *r) {
    const Job *job = o->job;
    const ArenaBlock *mark = job->scratch->newest;
    const DataMatrix *data = &o->samples.sets[DATA];
    const int64_t n = r->length;
    const double average = average_mean(&o->samples, r->mean),
                 noise = r->noise / sqrt((double)data->kept_rows * (1 - data->missing.share));
    float *mean = NEW(job->scratch, float, n), *f = NEW(job->scratch, float, n),
          *along = NEW(job->scratch, float, n);
    TRY(job_memory(job));
    for (int64_t j = 0; j < n; j++)
        if (o->samples.active[j] > 0) mean[j] = (float)((r->mean[j] - average) / noise);
    TRY(split_off_spikes(job, r, mean, along));
    whiten(&r->whitener, mean, f);
    Denoising d;
    TRY(denoising_create(job, &r->shape, &r->whitener, structures_named(STRUCTURE_AUTO), &d));
    const float *clean = learned_mean(&d, f);
    for (int64_t j = 0; clean && j < n; j++)
        if (o->samples.active[j] > 0) r->clean_mean[j] = average + noise * (clean[j] + along[j]);
    arena_rewind(job->scratch, mark);
    return PLANTED_OK;
}

typedef struct {
    const FittedRows *fitted;
    const RowModel *model;
    int64_t rows;
    float *strengths, *changes; /* rows x components */
    Whitener levelling;         /* of the rows; zero for one that is left as it is */
    float *along, *f;           /* an entry for each row */
} Strengths;

static void note_strengths(const void *strengths, const Tile *tile) {
    const Strengths *s = strengths;
    const int count = s->model->recovery->count;
    for (int64_t i = 0, row = tile->first; i < tile->count; i++, row++) {
        const float *cells = fitted_row(s->fitted, tile, i);
        if ((double)observed_cells(s->model, cells) <
            observed_share_min * (double)s->model->active_count)
            continue;
        const RowFit fit =
            fit_row(s->model, cells, fitted_level(s->fitted, tile, i), tile->scratch);
        COPY(s->strengths + row * count, fit.strengths, count);
        s->levelling.taps[row] = (float)(1 / sqrt(fit.level));
    }
}

/* Stein's estimate of the error that the model's own prior leaves. */
static double normal_risk(const Strengths *s, double precision) {
    double risk = 0;
    for (int64_t i = 0; i < s->rows; i++) {
        const double ratio = precision * square(s->levelling.taps[i]), gain = ratio / (1 + ratio);
        if (ratio > 0) risk += square((1 - gain) * s->f[i]) + 2 * gain - 1;
    }
    return risk;
}

/* Along an axis of precision a, a row of level l gives its strength u the posterior mean
 * z = (a u + noise of variance a l)/(a + l). So (a + l) z/sqrt(a) is sqrt(a) u plus the row's
 * noise. */
static void denoise_axis(Strengths *s, Denoising *d, int number) {
    const int count = s->model->recovery->count;
    const float *taps = s->levelling.taps;
    float axis[COMPONENTS_MAX];
    double precision = s->model->values[number];
    narrow(axis, s->model->axes + (int64_t)number * count, count);
    for (int k = 0; k < count; k++)
        precision -= square(axis[k]) * s->fitted->errors[k];
    if (precision < precision_min) return;
    kernels()->dot_rows(&(Rows){s->strengths, s->rows, count, count}, NULL, axis, s->along);
    for (int64_t i = 0; i < s->rows; i++)
        s->f[i] = taps[i] > 0
                      ? (float)((precision * taps[i] + 1 / taps[i]) * s->along[i] / sqrt(precision))
                      : 0;
    const float *clean = learned_mean(d, s->f);
    if (!clean || d->posterior.blend.structure == STRUCTURE_NONE ||
        d->posterior.risk > normal_risk(s, precision))
        return;
    for (int64_t i = 0; i < s->rows; i++)
        if (taps[i] > 0)
            add_scaled_f32(s->changes + i * count, clean[i] / sqrt(precision) - s->along[i], axis,
                           count);
}

planted_status denoise_strengths(const FittedRows *fitted, const RowModel *model,
                                 const float **changes) {
    Samples *samples = &fitted->observation->samples;
    const Job *job = samples->job;
    const int64_t rows = samples->sets[DATA].all_rows, count = model->recovery->count;
    if (count == 0 || rows > STRENGTH_ROWS_MAX) return PLANTED_OK;
    Strengths s = {fitted,
                   model,
                   rows,
                   NEW(job->scratch, float, rows *count),
                   NEW(job->scratch, float, rows *count),
                   {rows, 1, .taps = NEW(job->scratch, float, rows)},
                   NEW(job->scratch, float, rows),
                   NEW(job->scratch, float, rows)};
    TRY(job_memory(job));
    TRY(data_visit(job, &samples->sets[DATA],
                   &(Visitor){note_strengths, &s, row_work_size(model), .without_dither = true},
                   NULL));
    /* The other families describe the levelled strengths, and would trust a noisy row too much. */
    const Structures wanted = model->recovery->uneven_rows ? STRUCTURE_BIT(STRUCTURE_SMOOTH)
                                                           : structures_named(STRUCTURE_AUTO);
    Denoising d;
    TRY(denoising_create(job, &(Shape){1, {rows}}, &s.levelling, wanted, &d));
    for (int number = 0; number < count; number++)
        denoise_axis(&s, &d, number);
    *changes = s.changes;
    return PLANTED_OK;
}
