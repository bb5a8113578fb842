#include "spike/report/smooth.h"

#include "special/cosine.h"
#include "spike/data/frequencies.h"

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

/* Float32 rounding leaves about this share of the variance in every coefficient. */
static const double rounding_share = 1e-12;

typedef struct {
    int64_t end;
    double size, radius;
    double noise, power;      /* a harmonic mean, and the mean square in units of the noise */
    double gain, gain_square; /* summed over spectra, by their weights */
} Band;

typedef struct {
    Band bands[SPECTRUM_BANDS_MAX];
    int count;
    double least_energy, most_energy, energy;
    double best, total; /* the weights are relative to the best log evidence so far */
} Average;

static void make_bands(const NoisySignal *signal, const Frequency *frequencies, int64_t n,
                       double floor, Average *average) {
    for (int64_t first = 0; first < n; first = average->bands[average->count++].end) {
        Band *band = average->bands + average->count;
        band->end = smaller(n, first + larger(1, first / BAND_SHARE));
        band->size = (double)(band->end - first);
        double precision = 0;
        for (const Frequency *f = frequencies + first; f < frequencies + band->end; f++) {
            const double noise = signal->noise[f->place] + floor,
                         energy = square(signal->coefficients[f->place]);
            band->radius += f->radius / band->size;
            band->power += energy / noise / band->size;
            precision += 1 / noise / band->size;
            average->energy += energy;
        }
        band->noise = 1 / precision;
    }
}

/* `ratios` times `size` is the signal's variance over the noise's. Returns the log evidence. */
static double add_spectrum(Average *a, const double *ratios, double size, double log_prior) {
    double evidence = log_prior, gains[SPECTRUM_BANDS_MAX];
    const int count = a->count;
    for (int b = 0; b < count; b++) {
        const double ratio = size * ratios[b];
        gains[b] = ratio / (1 + ratio);
        evidence += a->bands[b].size * (a->bands[b].power * gains[b] - log1p(ratio)) / 2;
    }
    if (evidence < a->best - negligible_evidence) return evidence;
    const double keep = exp(fmin(0, a->best - evidence)), weight = exp(fmin(0, evidence - a->best));
    a->best = fmax(a->best, evidence);
    a->total = keep * a->total + weight;
    for (int b = 0; b < count; b++) {
        a->bands[b].gain = keep * a->bands[b].gain + weight * gains[b];
        a->bands[b].gain_square = keep * a->bands[b].gain_square + weight * square(gains[b]);
    }
    return evidence;
}

typedef struct {
    double peak, width, power;
    bool follows_noise; /* as a signal does that has been through the noise's filter */
} SpectrumShape;

/* Doubles the spectrum's size, from the least that could matter, until the evidence has fallen. */
static void add_shape(Average *a, SpectrumShape spectrum) {
    double ratios[SPECTRUM_BANDS_MAX] = {0}, energy = 0, visibility = 0, best = -INFINITY;
    for (int b = 0; b < a->count; b++) {
        const Band *band = a->bands + b;
        ratios[b] =
            pow(1 + square((band->radius - spectrum.peak) / spectrum.width), -spectrum.power) /
            (spectrum.follows_noise ? 1 : band->noise);
        energy += band->size * ratios[b] * band->noise;
        visibility += band->size * ratios[b];
    }
    const bool is_remainder = a->least_energy > 0;
    const double least = is_remainder ? a->least_energy / energy : 1 / visibility;
    const double most = is_remainder ? fmin(a->most_energy, energy_ratio_max * a->energy)
                                     : energy_ratio_max * a->energy;
    for (int doublings = 0; doublings == 0 || ldexp(least, doublings) * energy < most;
         doublings++) {
        const double evidence =
            add_spectrum(a, ratios, ldexp(least, doublings), is_remainder ? -M_LN2 * doublings : 0);
        if (evidence < best - negligible_evidence) return;
        best = fmax(best, evidence);
    }
}

/* Widths rise by half octaves. A whole signal's spectrum may also peak away from zero, or follow
 * the noise's own; a remainder's does neither. */
static void add_family(Average *a, int axes) {
    const double powers[] = {axes / 2.0 + rough_smoothness, axes / 2.0 + kinked_smoothness,
                             sharp_power},
                 highest = a->bands[a->count - 1].radius;
    const int kinds = a->least_energy > 0 ? 1 : 4;
    for (int step = 0; exp2(step / 2.0) < width_ratio_max * (highest + 1); step++)
        for (int p = 0; p < COUNT_OF(powers); p++)
            for (int kind = 0; kind < kinds; kind++) {
                const double width = exp2(step / 2.0);
                add_shape(a, (SpectrumShape){kind % 2 ? width / sqrt(powers[p]) : 0, width,
                                             powers[p], kind >= 2});
            }
}

planted_status learn_smooth_gains(const Job *job, const NoisySignal *signal, float *gains,
                                  double *variance) {
    const ArenaBlock *mark = job->scratch->newest;
    const int64_t n = shape_size(signal->shape);
    const Frequency *frequencies = sort_frequencies(job->scratch, signal->shape);
    Average *a = NEW(job->scratch, Average, 1);
    TRY(job_memory(job));
    const double floor = rounding_share * mean_of(signal->noise, n) + 1e-30;
    a->least_energy = signal->least_energy;
    a->most_energy = signal->most_energy;
    a->best = -INFINITY;
    make_bands(signal, frequencies, n, floor, a);
    add_family(a, signal->shape->axes);
    *variance = 0;
    const Frequency *f = frequencies;
    for (const Band *band = a->bands; band < a->bands + a->count; band++) {
        const double gain = band->gain / a->total,
                     gain_variance = fmax(0, band->gain_square / a->total - square(gain));
        for (; f < frequencies + band->end; f++) {
            const double noise = signal->noise[f->place] + floor, own = gain * band->noise;
            gains[f->place] = (float)(own / (own + (1 - gain) * noise));
            *variance +=
                gains[f->place] * noise + gain_variance * square(signal->coefficients[f->place]);
        }
    }
    arena_rewind(job->scratch, mark);
    return PLANTED_OK;
}
