#include "regression/outliers/fence.h"

#include "base/numbers.h"
#include "base/order.h"

/* Quantiles come from an even sample of this many values, which puts five in the thinnest tail. */
enum { SAMPLE_MAX = 1000 };

/* There are two fences, and the tighter one counts. Each trims both tails, and stands some multiple
 * of the remaining range beyond it.
 *
 * The first is for a single typing error, and trims half a percent: for normal data it stands 15
 * standard deviations from the mean. A short column's range is unreliable, so its fence is wider.
 * The second is for a code such as -9999 that fills many cells, and trims 5%: 67 standard
 * deviations.
 *
 * The widths are empirical. bench/table_calibration.py counts the clean tables that lose a row. */
enum { TYPO_TAIL_DIVISOR = 200, CODE_TAIL_DIVISOR = 20, SHORT_COLUMN = 30 };
static const double typo_width = 2.5, short_typo_width = 10, code_width = 20;

/* The sample is already split at its median. */
static void tighten(Fence *fence, double *sample, int64_t n, int64_t trimmed, double width) {
    const double low = quickselect(sample, n / 2 + 1, trimmed),
                 high = quickselect(sample + n / 2, n - n / 2, n - n / 2 - 1 - trimmed);
    if (high <= low) return; /* a column of rare events has no spread to judge them by */
    fence->low = fmax(fence->low, low - width * (high - low));
    fence->high = fmin(fence->high, high + width * (high - low));
}

Fence fence_around(const double *values, int64_t stride, int64_t count) {
    double sample[SAMPLE_MAX] = {0};
    const int64_t n = smaller(count, SAMPLE_MAX);
    for (int64_t i = 0; i < n; i++)
        sample[i] = values[i * count / n * stride];
    Fence fence = {-INFINITY, INFINITY, quickselect(sample, n, n / 2)};
    tighten(&fence, sample, n, larger(1, n / TYPO_TAIL_DIVISOR),
            n < SHORT_COLUMN ? short_typo_width : typo_width);
    tighten(&fence, sample, n, larger(2, n / CODE_TAIL_DIVISOR), code_width);
    return fence;
}
