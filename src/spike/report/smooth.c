#include "spike/report/smooth.h"

#include "special/cosine.h"
#include "spike/data/frequencies.h"

/* A band of frequencies holds a sixteenth of those below it, so a spectrum is nearly level in it.
 */
enum { BAND_SHARE = 16, SPECTRUM_BANDS_MAX = 400 };

/* A spectrum this far below the best, in log evidence, has no weight worth adding. */
static const double negligible_evidence = 12;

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
} Outline;

/* Doubles the spectrum's size, from the least that could matter, until the evidence has fallen. */
static void add_outline(Average *a, Outline outline) {
    double ratios[SPECTRUM_BANDS_MAX] = {0}, energy = 0, visibility = 0, best = -INFINITY;
    for (int b = 0; b < a->count; b++) {
        const Band *band = a->bands + b;
        ratios[b] = pow(1 + square((band->radius - outline.peak) / outline.width), -outline.power) /
                    (outline.follows_noise ? 1 : band->noise);
        energy += band->size * ratios[b] * band->noise;
        visibility += band->size * ratios[b];
    }
    const bool is_remainder = a->least_energy > 0;
    const double least = is_remainder ? a->least_energy / energy : 1 / visibility;
    const double most = is_remainder ? fmin(a->most_energy, 4 * a->energy) : 4 * a->energy;
    for (int doublings = 0; doublings == 0 || ldexp(least, doublings) * energy < most;
         doublings++) {
        const double evidence =
            add_spectrum(a, ratios, ldexp(least, doublings), is_remainder ? -M_LN2 * doublings : 0);
        if (evidence < best - negligible_evidence) return;
        best = fmax(best, evidence);
    }
}

/* The three powers give signals with edges, with kinks, and with a sharp cut in frequency. */
static void add_family(Average *a, int axes) {
    const double powers[] = {axes / 2.0 + 0.25, axes / 2.0 + 1, 6},
                 highest = a->bands[a->count - 1].radius;
    const int kinds = a->least_energy > 0 ? 1 : 4;
    for (int step = 0; exp2(step / 2.0) < 8 * (highest + 1); step++)
        for (int p = 0; p < COUNT_OF(powers); p++)
            for (int kind = 0; kind < kinds; kind++) {
                const double width = exp2(step / 2.0);
                add_outline(a, (Outline){kind % 2 ? width / sqrt(powers[p]) : 0, width, powers[p],
                                         kind >= 2});
            }
}

planted_status learn_smooth_gains(const Job *job, const NoisySignal *signal, float *gains,
                                  double *variance) {
    const ArenaBlock *mark = job->scratch->newest;
    const int64_t n = shape_size(signal->shape);
    const Frequency *frequencies = sort_frequencies(job->scratch, signal->shape);
    Average *a = NEW(job->scratch, Average, 1);
    TRY(job_memory(job));
    const double floor = 1e-12 * mean_of(signal->noise, n) + 1e-30; /* float32 has no finer noise */
    a->least_energy = signal->least_energy;
    a->most_energy = signal->most_energy;
    a->best = -INFINITY;
    make_bands(signal, frequencies, n, floor, a);
    add_family(a, signal->shape->axes);
    *variance = 0;
    const Frequency *f = frequencies;
    for (const Band *band = a->bands; band < a->bands + a->count; band++) {
        const double gain = band->gain / a->total,
                     doubt = fmax(0, band->gain_square / a->total - square(gain));
        for (; f < frequencies + band->end; f++) {
            const double noise = signal->noise[f->place] + floor, own = gain * band->noise;
            gains[f->place] = (float)(own / (own + (1 - gain) * noise));
            *variance += gains[f->place] * noise + doubt * square(signal->coefficients[f->place]);
        }
    }
    arena_rewind(job->scratch, mark);
    return PLANTED_OK;
}
