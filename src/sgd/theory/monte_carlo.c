#include "sgd/theory/monte_carlo.h"

#include "linalg/vectors.h"
#include "special/tails.h"

enum { BINS = 4000, AXES_SEEN = 128, ANGLES = 32, SAMPLES_PER_REPORT = 256 };
static const double histogram_limit = 10; /* in standard deviations */

/* The default count of samples is as many as this many draws allow, within these limits. */
static const double draws_budget = 2e9, samples_min = 2000, samples_max = 2e5;

/* A drift counts as negative this many standard errors below zero, which a drift of zero passes
 * once in 740 times. */
static const double negative_z = 3;

/* With independent coordinates all dense directions look alike, so one circle serves. Other inputs
 * take enough to know their mean to a sixth of their spread, and give each circle up to so many of
 * a user's rows. */
enum { CIRCLES = 32, ROWS_PER_CIRCLE = 8192 };

/* Circles differ if their variance is this many times what sampling gives, and their losses part by
 * this share of the largest. */
static const double spread_ratio_min = 4, spread_share_min = 0.05;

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

/* A sample as one circle sees it: along theta*, across it, and its mean label. */
typedef struct {
    double along, across, label;
} View;

/* Sample i is seen by `views_each` circles, from number i on. */
typedef struct {
    const Rule *rule;
    const Inputs *inputs;
    int64_t samples, circles, views_each;
    float *planes; /* for each circle: theta*, a unit vector across it, and the inputs' spike */
    View *views;
} Survey;

/* Returns the largest chi on the circle. */
static double choose_plane(const Job *job, const Survey *s, int64_t circle, double *work) {
    const int64_t d = s->inputs->law.dim;
    double *truth = work, *across = work + d, chi = 0, truth_sparsity = 0;
    float *plane = s->planes + 3 * d * circle;
    Rng rng = rng_open((RngKey){job->seed, PURPOSE_DIRECTION, (uint64_t)circle});
    if (index_landscape_options(job->options)->direction == DIRECTION_AXIS)
        truth[0] = 1;
    else
        rng_unit_vector(&rng, truth, d);
    rng_unit_vector(&rng, across, d);
    add_scaled(across, -dot(across, truth, d), truth, d);
    normalise(across, d);
    narrow(plane, work, 2 * d);
    inputs_draw_spike(s->inputs, truth, &rng, plane + 2 * d);
    for (int turn = 0; turn < ANGLES; turn++) {
        const double along = cos(M_PI * turn / ANGLES), aside = sin(M_PI * turn / ANGLES);
        double fourth = 0;
        for (int64_t j = 0; j < d; j++)
            fourth += square(square(along * truth[j] + aside * across[j]));
        if (turn == 0) truth_sparsity = sqrt(fourth);
        chi = fmax(chi, truth_sparsity + sqrt(fourth));
    }
    return chi;
}

/* Projects the samples on the planes, and compares them with the Gaussian there and along the axes.
 */
static planted_status project_samples(const Job *job, const Survey *s) {
    const int64_t d = s->inputs->law.dim, axes = s->inputs->rows ? smaller(d, AXES_SEEN) : 1,
                  count = axes + 2;
    Histogram *seen = NEW(job->scratch, Histogram, 2 * count);
    float *x = NEW(job->scratch, float, d), normals[AXES_SEEN + 2];
    TRY(job_memory(job));
    LaneRngs gaussian = lanes_open((RngKey){job->seed, PURPOSE_NULL, 0});
    InputRngs rngs = input_rngs(job->seed, 0);
    for (int64_t i = 0; i < s->samples; i++) {
        View *views = s->views + i * s->views_each;
        inputs_sample(s->inputs, s->planes + (3 * (i % s->circles) + 2) * d, i, &rngs, x);
        for (int64_t k = 0; k < s->views_each; k++) {
            const float *plane = s->planes + 3 * d * ((i + k) % s->circles);
            const double along = dot_f32(x, plane, d);
            views[k] =
                (View){along, dot_f32(x, plane + d, d), labels_mean(&s->rule->labels, along)};
        }
        kernels()->draw(&gaussian, DRAW_NORMAL, normals, count);
        for (int64_t k = 0; k < count; k++) {
            histogram_add(&seen[k], k == 0   ? views->along
                                    : k == 1 ? views->across
                                             : x[(k - 2) * d / axes]);
            histogram_add(&seen[count + k], normals[k]);
        }
        if (i % SAMPLES_PER_REPORT == 0)
            TRY(job_progress(job, "sampling", (double)i / (double)s->samples));
    }
    result_number(job->result, &index_landscape_keys.wasserstein_bound,
                  largest_distance_from_normal(seen, count, (double)s->samples));
    result_number(job->result, &index_landscape_keys.wasserstein_gaussian,
                  largest_distance_from_normal(seen + count, count, (double)s->samples));
    return PLANTED_OK;
}

typedef struct {
    double mean, error;
    double between,
        sampling; /* the variance of the circles' means, and the part that chance gives */
} Estimate;

typedef struct {
    double count, sum, squares;
} Tally;

static void tally_add(Tally *tally, double value) {
    *tally = (Tally){tally->count + 1, tally->sum + value, tally->squares + square(value)};
}

static double tally_variance(Tally t) {
    return t.count > 1 ? fmax(0, t.squares - square(t.sum) / t.count) / (t.count - 1) : 0;
}

/* The error counts both the samples and the choice of circles. */
static Estimate estimate_from(const Survey *s, const Tally *tallies) {
    Tally means = {0};
    double within = 0, sampling = 0;
    for (const Tally *t = tallies; t < tallies + s->circles; t++) {
        tally_add(&means, t->sum / t->count);
        within += tally_variance(*t) / (double)s->circles;
        sampling += tally_variance(*t) / t->count / (double)s->circles;
    }
    const double between = tally_variance(means);
    return (Estimate){means.sum / means.count,
                      sqrt(within / (double)s->samples + between / means.count), between, sampling};
}

static void estimate_at(const Survey *s, double m, Estimate *loss, Estimate *drift) {
    const double aside = sqrt(1 - square(m));
    Tally losses[CIRCLES] = {{0}}, drifts[CIRCLES] = {{0}};
    const View *view = s->views;
    for (int64_t i = 0; i < s->samples; i++)
        for (int64_t k = 0, circle = i % s->circles; k < s->views_each; k++, view++) {
            const StudentAt fit = student_at(s->rule, m * view->along + aside * view->across);
            const double residual = fit.value - view->label;
            tally_add(&losses[circle], square(residual));
            tally_add(&drifts[circle], -2 * residual * fit.slope * (view->along - m * fit.index));
            circle = circle + 1 < s->circles ? circle + 1 : 0;
        }
    *loss = estimate_from(s, losses);
    *drift = estimate_from(s, drifts);
}

static planted_status report_spread(const Job *job, const Survey *s, const Estimate *losses,
                                    int64_t points) {
    double *spread = result_new_vector(job->result, &index_landscape_keys.loss_spread, points),
           between = 0, sampling = 0, highest = 0;
    TRY(job_memory(job));
    for (int64_t i = 0; i < points; i++) {
        spread[i] = sqrt(losses[i].between);
        between += losses[i].between;
        sampling += losses[i].sampling;
        highest = fmax(highest, losses[i].mean);
    }
    const double share = spread[largest_at(spread, points)] / highest;
    if (between > spread_ratio_min * sampling && share > spread_share_min)
        result_warn(job->result,
                    "these inputs have no single landscape: from one true direction to another the "
                    "loss varies by %.0f%% of its height. The curves are the mean of %d, and move "
                    "with the seed within their errors%s",
                    100 * share, CIRCLES,
                    s->inputs->rows && !s->inputs->request.whiten
                        ? "; " OPTION("whiten true") " removes the part that correlations cause"
                        : "");
    return PLANTED_OK;
}

static planted_status take_survey(const Job *job, Survey *s) {
    const Inputs *inputs = s->inputs;
    const int64_t d = inputs->law.dim;
    s->samples = inputs->rows
                     ? inputs->row_count
                     : GIVEN_OR(index_landscape_options(job->options), samples,
                                (int64_t)clamp(draws_budget / (double)d, samples_min, samples_max));
    s->circles = inputs_are_white(inputs) ? 1 : CIRCLES;
    s->views_each =
        inputs->rows ? larger(1, smaller(CIRCLES, (int64_t)CIRCLES * ROWS_PER_CIRCLE / s->samples))
                     : 1;
    s->planes = NEW(job->scratch, float, 3 * d * s->circles);
    s->views = NEW(job->scratch, View, s->samples * s->views_each);
    double *work = NEW(job->scratch, double, 2 * d), chi = 0;
    TRY(job_memory(job));
    for (int64_t circle = 0; circle < s->circles; circle++)
        chi = fmax(chi, choose_plane(job, s, circle, work));
    result_number(job->result, &index_landscape_keys.chi, chi);
    result_number(job->result, &index_landscape_keys.samples, (double)s->samples);
    result_number(job->result, &index_landscape_keys.circles, (double)s->circles);
    return project_samples(job, s);
}

planted_status sample_landscape(const Job *job, const Rule *rule, const Inputs *inputs,
                                const double *overlaps, int64_t points, double *loss, double *drift,
                                double *basin_edge) {
    Survey survey = {.rule = rule, .inputs = inputs};
    Estimate *losses = NEW(job->scratch, Estimate, points),
             *drifts = NEW(job->scratch, Estimate, points);
    double *loss_error = result_new_vector(job->result, &index_landscape_keys.loss_error, points),
           *drift_error = result_new_vector(job->result, &index_landscape_keys.drift_error, points);
    TRY(take_survey(job, &survey));
#pragma omp parallel for num_threads(job->threads)
    for (int64_t point = 0; point < points; point++)
        estimate_at(&survey, overlaps[point], &losses[point], &drifts[point]);
    *basin_edge = 0;
    for (int64_t point = 0; point < points; point++) {
        loss[point] = losses[point].mean;
        loss_error[point] = losses[point].error;
        drift[point] = drifts[point].mean;
        drift_error[point] = drifts[point].error;
        if (overlaps[point] > 0 && point + 1 < points &&
            drift[point] < -negative_z * drift_error[point])
            *basin_edge = overlaps[point];
    }
    return survey.circles > 1 ? report_spread(job, &survey, losses, points) : PLANTED_OK;
}
