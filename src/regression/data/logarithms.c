#include "regression/data/logarithms.h"

/* By the usual convention, a skewness beyond 1 is high. */
static const double skewness_min = 1;

/* With fewer values, a column is more like a factor than a measurement. */
enum { VALUES_MIN = 5 };

/* In standard deviations. A column that is mostly zero stays skewed under any shift, and a smaller
 * one would only turn it into an indicator. */
static const double shift_min = 0.05, shift_max = 20;
enum { BISECTIONS = 10 };

/* The shift is chosen on an even sample of this many rows, to save time. */
enum { SAMPLED_ROWS = 5000 };

static double skewness_after(Logarithm l, const double *x, int64_t n, double *work) {
    double second = 0, third = 0;
    for (int64_t i = 0; i < n; i++)
        work[i] = logarithm_at(l, x[i]);
    const double mean = mean_of(work, n);
    for (int64_t i = 0; i < n; i++) {
        second += square(work[i] - mean) / (double)n;
        third += square(work[i] - mean) * (work[i] - mean) / (double)n;
    }
    return third / (second * sqrt(second));
}

static bool has_many_values(const double *x, int64_t n) {
    double values[VALUES_MIN];
    int known = 0;
    for (int64_t i = 0; i < n && known < VALUES_MIN; i++) {
        int k = 0;
        while (k < known && values[k] != x[i])
            k++;
        if (k == known) values[known++] = x[i];
    }
    return known == VALUES_MIN;
}

/* For a standardised column. `work` has room for twice the sampled rows. */
static Logarithm choose_logarithm(const Dataset *dataset, int64_t column, double *work) {
    const int64_t all = dataset->response.rows, n = smaller(all, SAMPLED_ROWS);
    double *x = work + n, low = shift_min, high = shift_max;
    for (int64_t i = 0; i < n; i++)
        x[i] = dataset->x[i * all / n * dataset->width + column];
    const double skewness = skewness_after((Logarithm){0}, x, n, work),
                 side = copysign(1, skewness);
    Logarithm l = {0};
    if (!(fabs(skewness) > skewness_min) || !has_many_values(x, n)) return l;
    for (int64_t i = 0; i < all; i++)
        l.edge = side * fmin(side * l.edge, side * dataset->x[i * dataset->width + column]);
    for (int round = 0; round < BISECTIONS; round++) {
        l.shift = side * sqrt(low * high);
        *(side * skewness_after(l, x, n, work) > 0 ? &high : &low) = fabs(l.shift);
    }
    return l;
}

static void take_logarithm(const Standardised *plain, int64_t j, Logarithm l, double *x,
                           Symmetrised *out) {
    const int64_t n = plain->dataset.response.rows, width = plain->dataset.width;
    double mean = 0, variance = 0;
    for (double *cell = x + j; cell < x + n * width; cell += width) {
        *cell = logarithm_at(l, *cell);
        mean += *cell / (double)n;
    }
    for (double *cell = x + j; cell < x + n * width; cell += width)
        variance += square(*cell - mean) / (double)n;
    for (double *cell = x + j; cell < x + n * width; cell += width)
        *cell = (*cell - mean) / sqrt(variance);
    out->logarithms[j] =
        (Logarithm){plain->centers[j] + plain->scales[j] * l.edge, plain->scales[j] * l.shift};
    out->data.centers[j] = plain->scales[j] * mean;
    out->data.scales[j] = plain->scales[j] * sqrt(variance);
}

planted_status symmetrise(const Standardised *plain, Symmetrised *out) {
    const Dataset *dataset = &plain->dataset;
    Arena *arena = dataset->job->scratch;
    const int64_t width = dataset->width;
    double *work = NEW(arena, double, 2 * SAMPLED_ROWS), *x = NULL;
    *out = (Symmetrised){.data = *plain};
    TRY(job_memory(dataset->job));
    for (int64_t j = dataset->linear_width; j < width; j++) {
        const Logarithm l = choose_logarithm(dataset, j, work);
        if (l.shift == 0) continue;
        if (!x) {
            out->data.dataset.x = x =
                CLONE(arena, double, dataset->x, dataset->response.rows *width);
            out->data.dataset.gram = NULL;
            out->data.centers = CLONE(arena, double, plain->centers, width);
            out->data.scales = CLONE(arena, double, plain->scales, width);
            out->logarithms = NEW(arena, Logarithm, width);
            TRY(job_memory(dataset->job));
        }
        take_logarithm(plain, j, l, x, out);
    }
    return PLANTED_OK;
}
