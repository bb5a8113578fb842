#include "sgd/theory/monte_carlo.h"

#include "base/matrix.h"
#include "linalg/vectors.h"
#include "sgd/schemas.h"
#include "special/tails.h"

enum { BINS = 4000, AXES_SEEN = 128, ANGLES = 32, SAMPLES_PER_REPORT = 256 };
static const double histogram_limit = 10; /* in standard deviations */

/* The default count of samples is as many as this many draws allow, within these limits. */
static const double draws_budget = 2e9, samples_min = 2000, samples_max = 2e5;

/* A drift counts as negative this many standard errors below zero, which a drift of zero passes
 * once in 740 times. */
static const double negative_z = 3;

/* A sample's distribution along one direction. */
typedef struct {
    double counts[BINS], overflow; /* the summed distance beyond the histogram's ends */
} Histogram;

static void histogram_add(Histogram *h, double value) {
    h->overflow += fmax(0, fabs(value) - histogram_limit);
    h->counts[(int)clamp((value / histogram_limit + 1) * BINS / 2, 0, BINS - 1)]++;
}

/* The 1-Wasserstein distance is the area between two distribution functions. */
static double largest_distance_from_normal(const Histogram *histograms, int64_t count,
                                           double samples) {
    const double width = 2 * histogram_limit / BINS;
    double largest = 0;
    for (const Histogram *h = histograms; h < histograms + count; h++) {
        double below = 0, area = h->overflow / samples;
        for (int bin = 0; bin < BINS; bin++) {
            below += h->counts[bin] / samples;
            area += width * fabs(below - normal_tail(histogram_limit - (bin + 1) * width));
        }
        largest = fmax(largest, area);
    }
    return largest;
}

typedef struct {
    const Law *law;
    const planted_matrix *inputs;
    double *centers, *gains, *row;
    LaneRngs entries;
    Rng radii;
} Source;

static planted_status measure_columns(const Job *job, Source *s) {
    const int64_t n = s->inputs->rows, d = s->inputs->columns;
    for (int64_t i = 0; i < n; i++) { /* Welford's update */
        matrix_read_row(s->inputs, i, s->row);
        for (int64_t j = 0; j < d; j++) {
            const double gap = s->row[j] - s->centers[j];
            s->centers[j] += gap / (double)(i + 1);
            s->gains[j] += gap * (s->row[j] - s->centers[j]);
        }
    }
    for (int64_t j = 0; j < d; j++) {
        if (!(s->gains[j] > 0))
            return BAD_DATA(job->error, "column %" PRId64 " of the inputs is constant", j + 1);
        s->gains[j] = sqrt((double)n / s->gains[j]);
    }
    return PLANTED_OK;
}

static void next_sample(Source *s, int64_t number, float *x) {
    if (!s->inputs) law_sample(s->law, &s->entries, &s->radii, x);
    for (int64_t j = 0; s->inputs && j < s->law->dim; j++)
        x[j] = (float)((matrix_at(s->inputs, number, j) - s->centers[j]) * s->gains[j]);
}

/* Draws theta* and a unit vector across it, and reports the largest chi on their circle. */
static void choose_plane(const Job *job, int64_t d, double *work, float *plane) {
    double *truth = work, *across = work + d, chi = 0, truth_sparsity = 0;
    Rng rng = rng_open((RngKey){job->seed, PURPOSE_DIRECTION, 0});
    if (index_landscape_options(job->options)->direction == DIRECTION_AXIS)
        truth[0] = 1;
    else
        rng_unit_vector(&rng, truth, d);
    rng_unit_vector(&rng, across, d);
    add_scaled(across, -dot(across, truth, d), truth, d);
    normalise(across, d);
    narrow(plane, work, 2 * d);
    for (int turn = 0; turn < ANGLES; turn++) {
        const double along = cos(M_PI * turn / ANGLES), aside = sin(M_PI * turn / ANGLES);
        double fourth = 0;
        for (int64_t j = 0; j < d; j++)
            fourth += square(square(along * truth[j] + aside * across[j]));
        if (turn == 0) truth_sparsity = sqrt(fourth);
        chi = fmax(chi, truth_sparsity + sqrt(fourth));
    }
    result_number(job->result, &index_landscape_keys.chi, chi);
}

/* Projects the samples on the plane, and compares them with the Gaussian there and along the axes.
 */
static planted_status project_samples(const Job *job, Source *source, int64_t samples,
                                      double *projections) {
    const int64_t d = source->law->dim, axes = source->inputs ? smaller(d, AXES_SEEN) : 1,
                  views = axes + 2;
    Histogram *seen = NEW(job->scratch, Histogram, 2 * views);
    float *plane = NEW(job->scratch, float, 2 * d), *x = NEW(job->scratch, float, d),
          normals[AXES_SEEN + 2];
    double *work = NEW(job->scratch, double, 2 * d);
    TRY(job_memory(job));
    choose_plane(job, d, work, plane);
    LaneRngs gaussian = lanes_open((RngKey){job->seed, PURPOSE_NULL, 0});
    for (int64_t i = 0; i < samples; i++) {
        next_sample(source, i, x);
        kernels()->draw(&gaussian, DRAW_NORMAL, normals, views);
        for (int64_t k = 0; k < 2; k++)
            projections[2 * i + k] = dot_f32(x, plane + k * d, d);
        for (int64_t view = 0; view < views; view++) {
            histogram_add(&seen[view],
                          view < 2 ? projections[2 * i + view] : x[(view - 2) * d / axes]);
            histogram_add(&seen[views + view], normals[view]);
        }
        if (i % SAMPLES_PER_REPORT == 0)
            TRY(job_progress(job, "sampling", (double)i / (double)samples));
    }
    result_number(job->result, &index_landscape_keys.wasserstein_bound,
                  largest_distance_from_normal(seen, views, (double)samples));
    result_number(job->result, &index_landscape_keys.wasserstein_gaussian,
                  largest_distance_from_normal(seen + views, views, (double)samples));
    return PLANTED_OK;
}

static double standard_error(double mean, double mean_square, int64_t count) {
    return sqrt(fmax(0, mean_square - square(mean)) / (double)(count - 1));
}

planted_status sample_landscape(const Job *job, const Link *link, const Law *law,
                                const planted_matrix *inputs, const double *overlaps,
                                int64_t points, double *loss, double *drift, double *basin_edge) {
    Arena *arena = job->scratch;
    const int64_t d = law->dim,
                  samples = inputs ? inputs->rows
                                   : GIVEN_OR(index_landscape_options(job->options), samples,
                                              (int64_t)clamp(draws_budget / (double)d, samples_min,
                                                             samples_max));
    Source source = {law,
                     inputs,
                     NEW(arena, double, d),
                     NEW(arena, double, d),
                     NEW(arena, double, d),
                     lanes_open((RngKey){job->seed, PURPOSE_INPUTS, 0}),
                     rng_open((RngKey){job->seed, PURPOSE_RADII, 0})};
    double *projections = NEW(arena, double, 2 * samples), *labels = NEW(arena, double, samples);
    double *loss_error = result_new_vector(job->result, &index_landscape_keys.loss_error, points),
           *drift_error = result_new_vector(job->result, &index_landscape_keys.drift_error, points);
    TRY(job_memory(job));
    if (inputs) TRY(measure_columns(job, &source));
    TRY(project_samples(job, &source, samples, projections));
    for (int64_t i = 0; i < samples; i++)
        labels[i] = link_at(link, projections[2 * i], NULL);
#pragma omp parallel for num_threads(job->threads)
    for (int64_t point = 0; point < points; point++) {
        const double m = overlaps[point], aside = sqrt(1 - square(m));
        double sums[4] = {0};
        for (int64_t i = 0; i < samples; i++) {
            double slope = 0, index = m * projections[2 * i] + aside * projections[2 * i + 1],
                   residual = link_at(link, index, &slope) - labels[i];
            double change = -2 * residual * slope * (projections[2 * i] - m * index);
            add_scaled(
                sums, 1 / (double)samples,
                (double[]){square(residual), square(square(residual)), change, square(change)}, 4);
        }
        loss_error[point] = standard_error(loss[point] = sums[0], sums[1], samples);
        drift_error[point] = standard_error(drift[point] = sums[2], sums[3], samples);
    }
    *basin_edge = 0;
    for (int64_t point = 0; point + 1 < points; point++)
        if (overlaps[point] > 0 && drift[point] < -negative_z * drift_error[point])
            *basin_edge = overlaps[point];
    result_number(job->result, &index_landscape_keys.samples, (double)samples);
    return PLANTED_OK;
}
