#include "spike/structure/smooth.h"

#include "linalg/vectors.h"

/* A band of frequencies holds a sixteenth as many as lie below it, so a spectrum is nearly level in
 * it. The bands grow geometrically, and 400 of them cover over 2^31 coefficients. */
enum { BAND_SHARE = 16, SPECTRUM_BANDS_MAX = 400 };

/* A spectrum this far below the best, in log marginal likelihood, has a weight of 6e-6. */
static const double negligible_evidence = 12;

/* The grid of spectra runs to this many times the data's energy, and to widths of this many times
 * the highest frequency, where a spectrum is all but flat. */
static const double energy_ratio_max = 4, width_ratio_max = 8;

/* The spectra are Matern's, (1 + (frequency/width)^2)^-power, where the power is the smoothness
 * plus half the axes. A smoothness of 1/4 suits signals with edges, and one of 1 those with kinks.
 * The last power stands for a sharp cut in frequency. */
static const double rough_smoothness = 0.25, kinked_smoothness = 1, sharp_power = 6;

/* A gain rounds to 1 long before a band's signal is this many times its noise. Such a cap keeps
 * float32 finite, and so does one on the doublings of a spectrum's size. */
static const float ratio_max = 1e30f;
enum { SIZES_MAX = 100 };

/* Float32 rounding leaves about this share of the variance in every coefficient. */
static const double rounding_share = 1e-12;

typedef struct {
    int64_t end;
    double size, radius, precision;
} Band;

struct SmoothPrior {
    SmoothSetting setting;
    Band bands[SPECTRUM_BANDS_MAX];
    int band_count;
    int64_t count;       /* of spectra */
    float *noise_shares; /* count x bands: the noise's share of the variance, or 1 less the gain */
    float *penalties;    /* the part of minus twice the log evidence that the data do not change */
};

static double precision_at(const SmoothSetting *setting, int64_t place) {
    return setting->precisions ? setting->precisions[place] : 1;
}

static void make_bands(SmoothPrior *p) {
    const Frequency *frequencies = p->setting.frequencies;
    const int64_t n = shape_size(p->setting.shape);
    for (int64_t first = 0; first < n; first = p->bands[p->band_count++].end) {
        Band *band = p->bands + p->band_count;
        band->end = smaller(n, first + larger(1, first / BAND_SHARE));
        band->size = (double)(band->end - first);
        for (const Frequency *f = frequencies + first; f < frequencies + band->end; f++) {
            band->radius += f->radius / band->size;
            band->precision += precision_at(&p->setting, f->place) / band->size;
        }
    }
}

/* One shape of spectrum, at sizes that double. */
typedef struct {
    float *ratios; /* each band's signal over its noise, at the least size */
    int sizes;
} Spectra;

typedef struct {
    double peak, width, power;
    bool follows_noise; /* as a signal does that has been through the noise's filter */
} SpectrumShape;

/* The sizes run from the least that could matter to the most that the data allow. */
static void set_shape(const SmoothPrior *p, SpectrumShape shape, Spectra *spectra) {
    const SmoothSetting *s = &p->setting;
    float *ratios = spectra->ratios;
    double energy = 0, score = 0;
    for (int b = 0; b < p->band_count; b++)
        ratios[b] = (float)(1 + square((p->bands[b].radius - shape.peak) / shape.width));
    kernels()->activate((Function){FUNCTION_LOG, 0, 0}, ratios, ratios, p->band_count);
    scale_f32(ratios, -shape.power, ratios, p->band_count);
    kernels()->activate((Function){FUNCTION_EXP, 0, 0}, ratios, ratios, p->band_count);
    for (int b = 0; b < p->band_count; b++) {
        const Band *band = p->bands + b;
        const double ratio = ratios[b] * (shape.follows_noise ? 1 : band->precision);
        energy += band->size * ratio / band->precision;
        score += band->size * ratio;
    }
    const bool is_remainder = s->least_energy > 0;
    const double least = is_remainder ? s->least_energy / energy : 1 / score,
                 most = fmin(energy_ratio_max * s->most_score / score,
                             is_remainder ? s->most_energy / energy : INFINITY);
    for (int b = 0; b < p->band_count; b++)
        ratios[b] *= (float)(least * (shape.follows_noise ? 1 : p->bands[b].precision));
    spectra->sizes = (int)clamp(ceil(log2(most / least)), 1, SIZES_MAX);
}

/* Widths rise by half octaves. A whole signal's spectrum may also peak away from zero, or follow
 * the noise's own; a remainder's does neither. */
static Spectra *list_shapes(Arena *arena, const SmoothPrior *p, int *count) {
    const int axes = p->setting.shape->axes,
              kinds = p->setting.least_energy > 0 ? 1
                      : p->setting.precisions     ? 4
                                                  : 2,
              widths =
                  (int)ceil(2 * log2(width_ratio_max * (p->bands[p->band_count - 1].radius + 1)));
    const double powers[] = {axes / 2.0 + rough_smoothness, axes / 2.0 + kinked_smoothness,
                             sharp_power};
    *count = widths * COUNT_OF(powers) * kinds;
    Spectra *shapes = NEW(arena, Spectra, *count);
    float *ratios = NEW(arena, float, *count * p->band_count);
    if (!shapes || !ratios) return NULL;
    for (int i = 0; i < *count; i++) {
        const int kind = i % kinds, step = i / kinds / COUNT_OF(powers);
        const double power = powers[i / kinds % COUNT_OF(powers)], width = exp2(step / 2.0);
        shapes[i].ratios = ratios + i * p->band_count;
        set_shape(p, (SpectrumShape){kind % 2 ? width / sqrt(power) : 0, width, power, kind >= 2},
                  shapes + i);
    }
    return shapes;
}

static void tabulate(SmoothPrior *p, const Spectra *shapes, int shape_count) {
    const int bands = p->band_count;
    float sizes[SPECTRUM_BANDS_MAX], logs[SPECTRUM_BANDS_MAX], *shares = p->noise_shares,
                                                               *penalty = p->penalties;
    for (int b = 0; b < bands; b++)
        sizes[b] = (float)p->bands[b].size;
    for (const Spectra *shape = shapes; shape < shapes + shape_count; shape++)
        for (int doublings = 0; doublings < shape->sizes; doublings++, shares += bands) {
            const float size = ldexpf(1, doublings);
            for (int b = 0; b < bands; b++)
                shares[b] = 1 / (1 + fminf(size * shape->ratios[b], ratio_max));
            kernels()->activate((Function){FUNCTION_LOG, 0, 0}, shares, logs, bands);
            *penalty++ = (float)((p->setting.least_energy > 0 ? 2 * M_LN2 * doublings : 0) -
                                 dot_f32(sizes, logs, bands));
        }
}

planted_status smooth_prior_create(const Job *job, const SmoothSetting *setting,
                                   const SmoothPrior **prior) {
    SmoothPrior *p = NEW(job->scratch, SmoothPrior, 1);
    int shape_count = 0;
    TRY(job_memory(job));
    p->setting = *setting;
    make_bands(p);
    const Spectra *shapes = list_shapes(job->scratch, p, &shape_count);
    TRY(job_memory(job));
    for (int i = 0; i < shape_count; i++)
        p->count += shapes[i].sizes;
    p->noise_shares = NEW(job->scratch, float, p->count * p->band_count);
    p->penalties = NEW(job->scratch, float, p->count);
    TRY(job_memory(job));
    tabulate(p, shapes, shape_count);
    *prior = p;
    return PLANTED_OK;
}

int64_t smooth_work_size(const SmoothPrior *p) {
    return p->count;
}

/* The posterior's first two moments of each band's gain, given the bands' sums of squares. */
static void average_gains(const SmoothPrior *p, const float *squares, float *deviances,
                          double *means, double *mean_squares) {
    const int bands = p->band_count;
    float least = INFINITY;
    double total = 0;
    kernels()->dot_rows(&(Rows){p->noise_shares, p->count, bands, bands}, NULL, squares, deviances);
    add_scaled_f32(deviances, 1, p->penalties, p->count);
#pragma omp simd reduction(min : least)
    for (int64_t i = 0; i < p->count; i++)
        least = deviances[i] < least ? deviances[i] : least;
    for (int64_t i = 0; i < p->count; i++) {
        if (deviances[i] - least > 2 * negligible_evidence) continue;
        const double weight = expf((least - deviances[i]) / 2);
        const float *shares = p->noise_shares + i * bands;
        total += weight;
        for (int b = 0; b < bands; b++) {
            means[b] += weight * (1 - shares[b]);
            mean_squares[b] += weight * square(1 - shares[b]);
        }
    }
    rescale(means, 1 / total, bands);
    rescale(mean_squares, 1 / total, bands);
}

void smooth_gains(const SmoothPrior *p, const float *scores, float *gains, float *variances,
                  float *work) {
    float squares[SPECTRUM_BANDS_MAX] = {0};
    double means[SPECTRUM_BANDS_MAX] = {0}, mean_squares[SPECTRUM_BANDS_MAX] = {0};
    const Frequency *frequencies = p->setting.frequencies, *f = frequencies;
    for (int b = 0; b < p->band_count; b++)
        for (; f < frequencies + p->bands[b].end; f++)
            squares[b] += scores[f->place] * scores[f->place];
    average_gains(p, squares, work, means, mean_squares);
    f = frequencies;
    for (int b = 0; b < p->band_count; b++) {
        const double gain = fmin(1, means[b]), spread = fmax(0, mean_squares[b] - square(gain)),
                     noise = (1 - gain) * p->bands[b].precision;
        for (; f < frequencies + p->bands[b].end; f++) {
            const double own = gain * precision_at(&p->setting, f->place);
            gains[f->place] = (float)(own / (own + noise));
            variances[f->place] = (float)(gains[f->place] + spread * square(scores[f->place]));
        }
    }
}

planted_status learn_smooth_gains(const Job *job, const NoisySignal *signal, float *gains,
                                  double *variance) {
    const ArenaBlock *mark = job->scratch->newest;
    const int64_t n = shape_size(signal->shape);
    const Frequency *frequencies = sort_frequencies(job->scratch, signal->shape);
    float *precisions = NEW(job->scratch, float, n), *scores = NEW(job->scratch, float, n),
          *variances = NEW(job->scratch, float, n);
    TRY(job_memory(job));
    /* The noise is measured against its mean, which keeps float32 far from overflow. */
    const double unit =
        mean_of(signal->noise, n) +
        rounding_share * dot_f32(signal->coefficients, signal->coefficients, n) / (double)n + 1e-30;
    for (int64_t j = 0; j < n; j++) {
        precisions[j] = (float)(1 / (signal->noise[j] / unit + rounding_share));
        scores[j] = (float)(signal->coefficients[j] * sqrt(precisions[j] / unit));
    }
    const SmoothPrior *prior = NULL;
    TRY(smooth_prior_create(
        job,
        &(SmoothSetting){signal->shape, frequencies, precisions, dot_f32(scores, scores, n),
                         signal->least_energy / unit, signal->most_energy / unit},
        &prior));
    float *work = NEW(job->scratch, float, smooth_work_size(prior));
    TRY(job_memory(job));
    smooth_gains(prior, scores, gains, variances, work);
    *variance = 0;
    for (int64_t j = 0; j < n; j++)
        *variance += unit * variances[j] / precisions[j];
    arena_rewind(job->scratch, mark);
    return PLANTED_OK;
}
