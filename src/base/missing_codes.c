#include "base/missing_codes.h"

#include "base/numbers.h"
#include "planted/table.h"

/* Fill values of floating-point formats, such as netCDF's 9.97e36, start here. One counts only if
 * it is this many times the size of all else, so that it is not a matter of units. */
static const double fill_min = 1e20, fill_ratio = 1e10;

bool is_usual_code(double number) {
    static const double others[] = {-9, -999.25, -888, -8888, -7777, -32767, -32768, 32767, 65535};
    static const double endings[] = {0, 0.9, 0.99, 0.999};
    const double size = fabs(number);
    if (!isfinite(number)) return false;
    for (int i = 0; i < COUNT_OF(others); i++)
        if (number == others[i]) return true;
    for (int64_t nines = 99; nines < INT32_MAX; nines = 10 * nines + 9)
        for (int i = 0; i < COUNT_OF(endings); i++) {
            /* In float32, a long run of nines rounds to a power of ten, which is no code. */
            const double code = (double)nines + endings[i];
            if (size == code || (size == (float)code && size < (double)nines + 1)) return true;
        }
    return size >= fill_min;
}

/* A true value is seldom exactly -999, so a modest gap will do below. Prices and top-coded incomes
 * do end in nines, so above it must be that of an isolated cell. Both are shares of the range. */
static const double gap_below = 0.25, gap_above = 2;

bool stands_apart(double code, double low, double high) {
    if (fabs(code) >= fill_min) return fabs(code) > fill_ratio * fmax(fabs(low), fabs(high));
    if (code > 0) return code - high >= gap_above * (high - low);
    return low >= 0 || (code < -9 && low - code >= gap_below * (high - low));
}

typedef struct {
    double low, high;
    int64_t counts[2]; /* of the two numbers that were left out */
} Range;

static Range range_without(const planted_matrix *matrix, double first, double second) {
    Range range = {INFINITY, -INFINITY, {0}};
    for (int64_t i = 0; i < matrix->rows; i++)
        for (int64_t j = 0; j < matrix->columns; j++) {
            const double cell = matrix_at(matrix, i, j);
            range.counts[0] += cell == first;
            range.counts[1] += cell == second;
            if (cell == first || cell == second) continue;
            range.low = cell < range.low ? cell : range.low;
            range.high = cell > range.high ? cell : range.high;
        }
    return range;
}

/* Scales such as -1, 0, 1 or -1 to 5 are narrower than this, and are no sign of a code. */
static const double wide_range = 10;

MissingCode find_missing_code(const planted_matrix *matrix) {
    const Range all = range_without(matrix, NAN, NAN);
    const double ends[] = {
        all.low < 0 && (is_usual_code(all.low) || all.low == floor(all.low)) ? all.low : NAN,
        all.high > 0 && is_usual_code(all.high) ? all.high : NAN};
    const MissingCode none = {NAN, 0};
    if (isnan(ends[0]) && isnan(ends[1])) return none;
    const Range rest = range_without(matrix, ends[0], ends[1]);
    if (!(rest.low < rest.high)) return none;
    /* A lone cell is left to the search for wild ones, unless its sign gives it away. */
    for (int end = 0; end < 2; end++)
        if (is_usual_code(ends[end]) && stands_apart(ends[end], rest.low, rest.high) &&
            (rest.counts[end] > 1 || (end == 0 && rest.low >= 0)))
            return (MissingCode){ends[end], rest.counts[end]};
    const double range = rest.high - rest.low;
    const bool is_odd =
        rest.low >= 0 && (range > wide_range || rest.low - ends[0] >= gap_above * range);
    return rest.counts[0] > 2 && is_odd ? (MissingCode){ends[0], rest.counts[0]} : none;
}

double planted_missing_code(const planted_matrix *matrix) {
    if (matrix_check(matrix, "the matrix", NULL) != PLANTED_OK) return NAN;
    const double code = find_missing_code(matrix).value;
    return is_usual_code(code) ? code : NAN;
}
