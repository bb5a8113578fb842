#include "spike/steady/tests.h"

#include "linalg/vectors.h"
#include "special/frequencies.h"
#include "spike/detection/premises.h"
#include "spike/detection/tests.h"

/* The test for any shape is an adaptive Neyman test: it takes the energy in the first 4, 8, 16, ...
 * cosines, and keeps the most surprising. The limit bounds the replicates at 16 MB. The p-value is
 * valid for any such sizes, which decide only the shapes that it has power for. */
enum { TESTED_COSINES_MAX = 4096, FIRST_BAND = 4 };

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

/* Replaces each row by its energies in the nested bands, and returns how many those are. Their cube
 * roots are nearly normal (Wilson and Hilferty), and are standardised over the replicates. */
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

planted_status test_mean_for_any_shape(const Observation *o, const Sums *sums, Evidence *evidence) {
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

planted_status test_mean_for_prior(const Problem *problem, const Sums *sums, Evidence *evidence) {
    const Job *job = problem->job;
    const Observation *o = problem->observation;
    /* Factors that were learned from the background would make its rows look quieter than the
     * data's. */
    const Whitener *whitener =
        o->samples.set_count > 1 ? &o->noise_model.base : &o->noise_model.whitener;
    const int64_t n = o->length, units = sums->about_null.units;
    Templates templates;
    PackedTemplates packed;
    Replicates replicates;
    TRY(prior_templates(problem, whitener, &templates));
    float *row = NEW(job->scratch, float, n), *white = NEW(job->scratch, float, units *n),
          *reduced = NEW(job->scratch, float, units *templates.rank),
          *products = NEW(job->scratch, float, units *templates.count);
    TRY(pack_templates(job, &templates, n, &packed));
    for (int64_t i = 0; i < units; i++) {
        narrow(row, sums->about_null.features + i * n, n);
        whiten(whitener, row, white + i * n);
    }
    match_rows(&packed, by_rows(white, n), units, reduced, products);
    TRY(resample_features(job, sums, products, templates.count, &replicates));
    evidence->prior_p = replicated_p_value(&replicates, 0, templates.count, any_is_far);
    return PLANTED_OK;
}
