/* A signal that every sample holds, such as an evoked response. It lies in the rows' weighted mean,
 * and their scatter about that mean is noise. So one denoising does what message passing does for a
 * spike of varying strength. */
#include "spike/steady.h"

#include "linalg/vectors.h"
#include "special/cosine.h"
#include "spike/data/visit.h"
#include "spike/detection/evidence.h"
#include "spike/detection/surrogates.h"
#include "spike/schemas.h"
#include "spike/smooth.h"

enum { UNITS_MAX = 256, UNIT_CELLS_MAX = 1 << 22 };

/* The test for any shape looks at no more of the smoothest cosines than these. */
enum { TESTED_COSINES_MAX = 4096, FIRST_BAND = 4 };

/* A coefficient's noise is averaged with its neighbours' until it has about this many terms. */
enum { NOISE_TERMS = 40 };

/* The denoiser's amplitude and chains settle in half of these. */
enum { ROUNDS = 16 };

/* Weighted sums of the rows, block by block, in multiples of the samples' unit. */
typedef struct {
    Samples *samples;
    Blocks blocks;
    int set;
    const float *offset; /* the set's mean, less what the mean would be without a signal */
    Units about_null;
    double *about_mean, *weights;
} Sums;

/* A filled hole was drawn about the mean, so it would argue for that mean. The test leaves it out.
 */
static void add_tile(const void *context, const Tile *tile) {
    const Sums *sums = context;
    const int64_t n = sums->samples->length;
    for (int64_t i = 0; i < tile->count; i++) {
        const int64_t block = (tile->number + i) / sums->blocks.rows_each,
                      unit = block + (sums->set == DATA ? 0 : sums->blocks.count[DATA]);
        const double weight = data_weight(tile->data, tile->first + i);
        float *row = tile->rows + i * n;
        if (weight == 0 || block >= sums->blocks.count[sums->set]) continue;
        scale_f32(row, set_scale(sums->samples, sums->set), row, n);
        for (int64_t j = 0; j < n; j++)
            sums->about_mean[unit * n + j] += weight * row[j];
        add_scaled_f32(row, 1, sums->offset, n);
        tile_set_holes(tile, i, 0, row);
        for (int64_t j = 0; j < n; j++)
            sums->about_null.features[unit * n + j] += weight * row[j];
        sums->about_null.sizes[unit]++;
        sums->weights[unit] += weight;
    }
}

static double total_weight(const DataMatrix *background) {
    double total = 0;
    for (int64_t i = 0; i < background->matrix.rows; i++)
        total += data_weight(background, i);
    return total;
}

static double background_weight(const Samples *s) {
    return s->set_count > 1 ? total_weight(&s->sets[BACKGROUND]) : 0;
}

/* The data's mean, less the background's. Its noise is that of a row times `variance`. */
static planted_status mean_signal(const Samples *s, float **mean, double *variance) {
    const bool has_background = s->set_count > 1;
    *mean = NEW(s->job->scratch, float, s->length);
    TRY(job_memory(s->job));
    kernels()->narrow(*mean, s->sets[DATA].mean, has_background ? s->sets[BACKGROUND].mean : NULL,
                      1 / s->unit, s->length);
    for (int64_t j = 0; j < s->length; j++)
        if (s->alive[j] == 0) (*mean)[j] = 0;
    *variance =
        1 / (double)s->sets[DATA].kept_rows + (has_background ? 1 / background_weight(s) : 0);
    return PLANTED_OK;
}

static planted_status sum_blocks(Samples *s, const float *mean, Sums *sums) {
    const Job *job = s->job;
    const int64_t n = s->length;
    const Blocks blocks = blocks_of(s, 1, smaller(UNITS_MAX, UNIT_CELLS_MAX / n));
    const int64_t data_units = blocks.count[DATA], units = data_units + blocks.count[BACKGROUND];
    float *offset = NEW(job->scratch, float, n);
    *sums = (Sums){s,
                   blocks,
                   .offset = offset,
                   .about_null = {s->set_count > 1 ? PERMUTE_SETS : FLIP_SIGNS, units, data_units,
                                  1, .width = n},
                   .about_mean = NEW(job->scratch, double, units *n),
                   .weights = NEW(job->scratch, double, units)};
    TRY(units_create(job, &sums->about_null));
    /* Beside a background, the null's mean is that of the pooled rows. */
    const double data_share =
        s->set_count > 1 ? 1 / (1 + background_weight(s) / (double)s->sets[DATA].kept_rows) : 0;
    for (sums->set = 0; sums->set < s->set_count; sums->set++) {
        scale_f32(offset, (sums->set == DATA) - data_share, mean, n);
        TRY(data_visit(job, &s->sets[sums->set],
                       &(Visitor){add_tile, sums, .run_rows = larger(VISIT_ROWS, blocks.rows_each)},
                       NULL));
    }
    TRY(data_sum(job, &s->sets[DATA], sums->about_null.features, data_units * n));
    TRY(data_sum(job, &s->sets[DATA], sums->about_null.sizes, data_units));
    TRY(data_sum(job, &s->sets[DATA], sums->about_mean, data_units * n));
    return data_sum(job, &s->sets[DATA], sums->weights, data_units);
}

static planted_status to_cosines(const Samples *s, const double *rows, int64_t count,
                                 float **cosines) {
    *cosines = NEW(s->job->scratch, float, count * s->length);
    TRY(job_memory(s->job));
    narrow(*cosines, rows, count * s->length);
    return cosine_transform(&s->shape, TO_COSINES, *cosines, count, s->job->scratch, s->job->error);
}

/* The same units, with other features. */
static planted_status resample_features(const Job *job, const Sums *sums, const float *features,
                                        int64_t width, Replicates *replicates) {
    Units units = sums->about_null;
    units.width = width;
    units.features = NEW(job->scratch, double, units.units *width);
    TRY(job_memory(job));
    widen(units.features, features, units.units * width);
    return resample(job, &units, replicates);
}

static double largest_score(float *z, int64_t count) {
    float largest = z[0];
    for (int64_t j = 1; j < count; j++)
        largest = fmaxf(largest, z[j]);
    return largest;
}

/* Replaces each row by its energy in the first 4, 8, 16, ... features. Their cube roots are nearly
 * normal, and the replicates standardise them. Returns how many there are. */
static int64_t nest_energies(const Replicates *r) {
    const int64_t rows = REPLICATES + 1;
    int64_t bands = 0;
    for (int64_t i = 0; i < rows; i++) {
        float *z = r->scores + i * r->width;
        double energy = 0;
        bands = 0;
        for (int64_t first = 0, end = FIRST_BAND; first < r->width; first = end, end *= 2) {
            energy += dot_f32(z + first, z + first, smaller(end, r->width) - first);
            z[bands++] = (float)cbrt(energy);
        }
    }
    for (int64_t b = 0; b < bands; b++) {
        double mean = 0, variance = 1e-30;
        for (int64_t i = 0; i < rows; i++)
            mean += r->scores[i * r->width + b] / (double)rows;
        for (int64_t i = 0; i < rows; i++)
            variance += square(r->scores[i * r->width + b] - mean) / (double)rows;
        for (int64_t i = 0; i < rows; i++)
            r->scores[i * r->width + b] =
                (float)((r->scores[i * r->width + b] - mean) / sqrt(variance));
    }
    return bands;
}

static planted_status test_any_shape(const Observation *o, const Sums *sums, Evidence *evidence) {
    const Job *job = o->job;
    const int64_t n = o->length, units = sums->about_null.units,
                  width = smaller(n, TESTED_COSINES_MAX);
    const Frequency *frequencies = sort_frequencies(job->scratch, &o->samples.shape);
    float *cosines = NULL, *smoothest = NEW(job->scratch, float, units *width);
    Replicates replicates;
    TRY(to_cosines(&o->samples, sums->about_null.features, units, &cosines));
    for (int64_t i = 0; i < units * width; i++)
        smoothest[i] = cosines[i / width * n + frequencies[i % width].place];
    TRY(resample_features(job, sums, smoothest, width, &replicates));
    evidence->general_p =
        replicated_p_value(&replicates, 0, nest_energies(&replicates), largest_score);
    check_rows(o, &replicates, evidence);
    return PLANTED_OK;
}

/* Factors that were learned from the background would make its rows look quieter than the data's.
 */
static planted_status test_prior(const Problem *problem, const Sums *sums, Evidence *evidence) {
    const Job *job = problem->job;
    const Observation *o = problem->observation;
    const Whitener *whitener =
        o->samples.set_count > 1 ? &o->noise_model.base : &o->noise_model.whitener;
    const int64_t n = o->length, units = sums->about_null.units;
    Probes probes;
    PackedProbes packed;
    Replicates replicates;
    TRY(prior_probes(problem, whitener, &probes));
    float *row = NEW(job->scratch, float, n), *white = NEW(job->scratch, float, units *n),
          *reduced = NEW(job->scratch, float, units *probes.rank),
          *products = NEW(job->scratch, float, units *probes.count);
    TRY(pack_probes(job, &probes, n, &packed));
    for (int64_t i = 0; i < units; i++) {
        narrow(row, sums->about_null.features + i * n, n);
        whiten(whitener, row, white + i * n);
    }
    probe_rows(&packed, by_rows(white, n), units, reduced, products);
    TRY(resample_features(job, sums, products, probes.count, &replicates));
    evidence->prior_p = replicated_p_value(&replicates, 0, probes.count, any_is_far);
    return PLANTED_OK;
}

/* The variance of each cosine coefficient of the mean, from the scatter of the blocks. */
static planted_status noise_of_mean(const Sums *sums, double *noise) {
    const Samples *s = sums->samples;
    const Job *job = s->job;
    const int64_t n = s->length, units = sums->about_null.units;
    const Frequency *frequencies = sort_frequencies(job->scratch, &s->shape);
    double *rough = NEW(job->scratch, double, n);
    float *cosines = NULL;
    TRY(to_cosines(s, sums->about_mean, units, &cosines));
    for (int64_t set = 0, first = 0; set < s->set_count; first += sums->blocks.count[set++]) {
        const int64_t count = sums->blocks.count[set];
        const double *weights = sums->weights + first,
                     whole = mean_of(weights, count) * (double)count,
                     seen = 1 - s->sets[set].holes.share,
                     factor = 1 / (square(whole) - dot(weights, weights, count)) /
                              (s->sets[set].holes.filled ? seen : square(seen));
        for (int64_t i = 0; i < count * n; i++)
            rough[i % n] += factor * square(cosines[first * n + i]);
    }
    const int64_t reach = NOISE_TERMS / sums->blocks.count[DATA];
    for (int64_t k = 0; k < n; k++) {
        double sum = 0, weight = 0;
        for (int64_t near = larger(0, k - reach); near <= smaller(n - 1, k + reach); near++) {
            const double closeness = (double)(reach + 1) - fabs((double)(near - k));
            sum += closeness * rough[frequencies[near].place];
            weight += closeness;
        }
        noise[frequencies[k].place] = sum / weight;
    }
    return PLANTED_OK;
}

static planted_status shrink_smoothly(const Observation *o, const Sums *sums, const float *mean,
                                      Solution *solution) {
    const Job *job = o->job;
    const int64_t n = o->length;
    const Shape *shape = &o->samples.shape;
    double *noise = NEW(job->scratch, double, n), variance = 0;
    float *gains = NEW(job->scratch, float, n), *smoothed = CLONE(job->scratch, float, mean, n);
    TRY(estimate_create(job, n, &solution->estimate));
    TRY(noise_of_mean(sums, noise));
    TRY(cosine_transform(shape, TO_COSINES, smoothed, 1, job->scratch, job->error));
    TRY(learn_smooth_gains(job, &(NoisySignal){shape, smoothed, .noise = noise}, gains, &variance));
    times_f32(smoothed, smoothed, gains, n);
    TRY(cosine_transform(shape, FROM_COSINES, smoothed, 1, job->scratch, job->error));
    const DataMatrix *data = &o->samples.sets[DATA];
    Estimate *estimate = &solution->estimate;
    for (int64_t j = 0; j < n; j++) {
        estimate->mean[j] = smoothed[j] * o->samples.alive[j];
        estimate->variances[j] =
            o->noise_model.uneven_columns ? data->energies[j] : o->samples.alive[j];
    }
    rescale(estimate->variances, variance / (mean_of(estimate->variances, n) * (double)n), n);
    estimate->energy = dot(estimate->mean, estimate->mean, n) + variance;
    estimate->has_error = true;
    solution->method = "smooth";
    return PLANTED_OK;
}

/* Unlike a varying strength, a steady one has a sign, and it is usually that of the prior's
 * signals. The other sign needs odds of a hundred to one. */
static double sign_of_signal(const Bank *bank, const float *white, double variance) {
    const double log_odds = log(100);
    const Rows signals = bank_rows(bank, PROBED_SIGNALS);
    double highest = 0, lowest = 0;
    for (int64_t j = 0; j < signals.count; j++) {
        const double product = dot_f32(signals.data + j * signals.width, white, signals.width);
        highest = fmax(highest, product);
        lowest = fmin(lowest, product);
    }
    return square(lowest) - square(highest) > 2 * log_odds * variance ? -1 : 1;
}

static planted_status denoise_by_prior(const Problem *problem, const float *white, double variance,
                                       Solution *solution, double *described_share) {
    const Observation *o = problem->observation;
    const int64_t n = o->length;
    const double sign = sign_of_signal(problem->bank, white, variance);
    float *f = NEW(problem->job->scratch, float, n);
    PosteriorAverage average;
    TRY(posterior_begin(problem, ROUNDS, solution, &average));
    scale_f32(f, sign, white, n);
    for (int round = 0; round < ROUNDS; round++)
        TRY(posterior_step(&average, f, variance));
    posterior_finish(&average);
    const double energy = energy_beyond_noise(dot_f32(f, f, n), (double)o->live, variance);
    *described_share = square(dot_f32(f, solution->described, n)) / fmax(energy, variance);
    solution->spike = solution->posterior.energy;
    solution->method = "posterior";
    TRY(restore(problem, solution));
    rescale(solution->estimate.mean, sign, n);
    return PLANTED_OK;
}

/* The whitened mean, and the variance of its noise. A mean over fewer cells needs no making up for.
 */
static planted_status whitened_mean(const Observation *o, const float *mean, float **white,
                                    double *variance) {
    *white = NEW(o->job->scratch, float, o->length);
    TRY(job_memory(o->job));
    whiten(&o->noise_model.signal, mean, *white);
    const Holes *holes = &o->samples.sets[DATA].holes;
    *variance *= square(o->noise) / (holes->filled ? 1 - holes->share : 1);
    return PLANTED_OK;
}

static void add_observed(const void *unused, const Tile *tile) {
    const int64_t n = tile->data->matrix.columns;
    (void)unused;
    for (int64_t i = 0; i < tile->count; i++) {
        float *row = tile->rows + i * n;
        tile_set_holes(tile, i, NAN, row);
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
    Evidence evidence = {o->samples.set_count > 1 ? "background" : "signs", .prior_p = NAN};
    float *mean = NULL, *white = NULL;
    double variance = 0, share = 1;
    Sums sums;
    TRY(samples_dither(&o->samples, NULL)); /* it served only to floor the whitener */
    TRY(mean_signal(&o->samples, &mean, &variance));
    TRY(report_average(o));
    TRY(sum_blocks(&o->samples, mean, &sums));
    TRY(test_any_shape(o, &sums, &evidence));
    if (problem->prior) {
        TRY(need_bank(problem, posterior_bank_size(problem->prior)));
        TRY(test_prior(problem, &sums, &evidence));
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

/* Offsets are common, and many signals resemble one. So a signal of the bank must explain more of
 * the mean than an offset does, by far more than chance, and a good part of all that there is. */
planted_status suggest_steady(const Problem *problem) {
    const double least_gain = 25, least_share = 0.3;
    const Observation *o = problem->observation;
    if (!problem->prior || o->model == MODEL_WIGNER || o->callback || !o->settings->center)
        return PLANTED_OK;
    const int64_t n = o->length;
    float *mean = NULL, *white = NULL, *offset = NEW(o->job->scratch, float, n);
    double variance = 0, best = 0;
    TRY(mean_signal(&o->samples, &mean, &variance));
    TRY(whitened_mean(o, mean, &white, &variance));
    whiten(&o->noise_model.signal, o->samples.alive, offset);
    normalise_f32(offset, n);
    const Rows bank = bank_rows(problem->bank, PROBED_SIGNALS);
    for (int64_t j = 0; j < bank.count; j++)
        best = fmax(best, square(dot_f32(bank.data + j * n, white, n)));
    if (best - square(dot_f32(offset, white, n)) > least_gain * variance &&
        best > least_share * (dot_f32(white, white, n) - (double)o->live * variance))
        result_warn(o->job->result,
                    "the rows' mean resembles the prior; if every sample holds the "
                    "signal, as with an evoked response, use " OPTION("strength steady"));
    return PLANTED_OK;
}
