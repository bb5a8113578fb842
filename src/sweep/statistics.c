#include "sweep/statistics.h"

#include "special/tails.h"

#include <stdlib.h>

/* Of a 95% interval. */
static const double tail = 0.025, normal_quantile = 1.959963984540054;

static void summarise_mean(MeasureKind kind, const double *values, int64_t count, double *out) {
    const double n = (double)count, mean = out[MEAN] = mean_of(values, count);
    double middle = mean, half_width = NAN, energy = 0;
    for (int64_t i = 0; i < count; i++)
        energy += square(values[i] - mean);
    if (kind == MEASURE_SHARE) {
        /* Wilson's score interval. */
        const double z2 = square(normal_quantile);
        middle = (n * mean + z2 / 2) / (n + z2);
        half_width = normal_quantile * sqrt(energy + z2 / 4) / (n + z2);
    } else if (count > 1) {
        half_width = student_quantile(tail, n - 1) * sqrt(energy / (n * (n - 1)));
    }
    out[MEAN_LOW] = kind == MEASURE_SHARE && mean == 0 ? 0 : middle - half_width;
    out[MEAN_HIGH] = kind == MEASURE_SHARE && mean == 1 ? 1 : middle + half_width;
}

void summarise(MeasureKind kind, double *values, int64_t count, double *out) {
    int64_t seen = 0;
    for (int64_t i = 0; i < count; i++)
        if (!isnan(values[i])) values[seen++] = values[i];
    for (int i = 0; i < OBSERVED; i++)
        out[i] = NAN;
    out[OBSERVED] = (double)seen;
    if (seen == 0) return;
    qsort(values, (size_t)seen, sizeof *values, ascending);
    if (kind != MEASURE_TIME) count = seen;
    for (int64_t i = seen; i < count; i++)
        values[i] = NAN;
    if (seen == count) summarise_mean(kind, values, count, out);
    out[MEDIAN] = (values[(count - 1) / 2] + values[count / 2]) / 2;
    /* The most values that can be left out at each end: P(Binomial(count, 1/2) <= that) <= tail. */
    int64_t outside = (count - 1) / 2;
    while (outside >= 0 &&
           incomplete_beta(0.5, (double)(count - outside), (double)outside + 1) > tail)
        outside--;
    if (outside < 0) return;
    out[MEDIAN_LOW] = values[outside];
    out[MEDIAN_HIGH] = values[count - 1 - outside];
}
