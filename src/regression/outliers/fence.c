#include "regression/outliers/fence.h"

#include "base/numbers.h"
#include "base/order.h"

#include <stdlib.h>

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

/* A value is isolated if the gap before it is this many times the range of all the others: about 12
 * standard deviations of a normal column. A column with a long tail has wide gaps of its own, so
 * where the range passes a normal one's, in standard deviations, the gap grows as its square. Both
 * are empirical, and bench/table_calibration.py measures them. */
static const double isolating_gap = 2, normal_range = 6;

/* Errors are rare. More than one in so many rows are a population of their own, unless they repeat
 * a few codes, which may fill one row in twelve. All three are conventions. */
enum { ROWS_PER_ERROR = 100, ROWS_PER_CODE = 12, CODES_MAX = 3 };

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

static bool look_like_errors(const double *sorted, int64_t count, int64_t rows) {
    int64_t distinct = 0;
    for (int64_t i = 0; i < count; i++)
        distinct += i == 0 || sorted[i] != sorted[i - 1];
    return count <= 1 + rows / ROWS_PER_ERROR ||
           (count <= 1 + rows / ROWS_PER_CODE && distinct <= CODES_MAX && count >= 2 * distinct);
}

int64_t isolate(const double *values, int64_t stride, int64_t count, double *scratch,
                Fence *fence) {
    double low = fence->median, high = low, sum = 0, squares = 0;
    int64_t outside = 0, below = 0;
    for (int64_t i = 0; i < count; i++) {
        const double value = values[i * stride];
        below += value < fence->low;
        if (is_outside(*fence, value)) {
            scratch[outside++] = value;
            continue;
        }
        low = value < low ? value : low;
        high = value > high ? value : high;
        sum += (value - fence->median) / (fence->high - fence->low);
        squares += square((value - fence->median) / (fence->high - fence->low));
    }
    const double inside = (double)(count - outside),
                 deviation =
                     (fence->high - fence->low) * sqrt(squares / inside - square(sum / inside));
    qsort(scratch, (size_t)outside, sizeof *scratch, ascending);
    int64_t above = below;
    for (bool has_grown = outside > 0; has_grown;) {
        const double range = high - low, gap = isolating_gap * range *
                                               fmax(1, square(range / (normal_range * deviation)));
        has_grown = false;
        for (; below > 0 && scratch[below - 1] > low - gap; has_grown = true)
            low = scratch[--below];
        for (; above < outside && scratch[above] < high + gap; has_grown = true)
            high = scratch[above++];
    }
    memmove(scratch + below, scratch + above, (size_t)(outside - above) * sizeof *scratch);
    const int64_t isolated = below + outside - above;
    const bool are_errors = isolated > 0 && look_like_errors(scratch, isolated, count);
    fence->low = are_errors ? low : -INFINITY;
    fence->high = are_errors ? high : INFINITY;
    return are_errors ? isolated : 0;
}
