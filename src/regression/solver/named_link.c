#include "regression/solver/named_link.h"

/* The grid need only land in the basin of the best fit. Its stretches, of either sign, run from
 * about 1/11 to 11. Its shifts run to 5.3 each way, times the stretch if that is above 1, and lie
 * closest together near 0. */
enum { STRETCHES = 25, SHIFTS = 25, MATCHED_ROWS = 128 };
static const double stretches_per_octave = 3.5, shift_spacing = 0.2, shift_spacing_growth = 0.02;

/* 0, 1, -1, 2, -2, ... */
static int outwards_from_zero(int position) {
    return (position + 1) / 2 * (position % 2 ? 1 : -1);
}

/* Sets the gain and offset by regressing the spline on the link at some of the rows. Returns the
 * sum of squares explained, or NaN if the link is undefined in the range, or constant to rounding.
 */
static double match_spline(const Curve *spline, const float *index, int64_t rows, Curve *named) {
    const double rounding = 1e-16;
    double x[MATCHED_ROWS], y[MATCHED_ROWS], *c = named->coefficients;
    const int64_t count = smaller(MATCHED_ROWS, rows);
    for (int64_t i = 0; i < count; i++) {
        double t = index[i * rows / count];
        x[i] = link_at(named->link, c[CURVE_SHIFT] + c[CURVE_STRETCH] * t, NULL);
        y[i] = curve_at(spline, t).value;
    }
    const double x_mean = mean_of(x, count);
    for (int64_t i = 0; i < count; i++)
        x[i] -= x_mean;
    c[CURVE_GAIN] = dot(x, y, count) / dot(x, x, count);
    c[CURVE_OFFSET] = mean_of(y, count) - c[CURVE_GAIN] * x_mean;
    for (int end = 0; end < 2; end++)
        if (!isfinite(curve_at(named, end ? named->high : named->low).value)) return NAN;
    return dot(x, x, count) > rounding * square(x_mean) ? c[CURVE_GAIN] * dot(x, y, count) : NAN;
}

void smooth_adopt_link(const Response *response, const float *index, const Link *link,
                       Smooth *smooth) {
    /* Many points can match equally, as for a power. The first, which is the nearest to no shift
     * and no stretch, is kept unless another is better by more than rounding. */
    const double tie = 1e-6;
    const Curve spline = smooth->curve;
    Curve trial = {.link = link, .segments = 1};
    span_index(index, response->rows, &trial);
    smooth->curve = trial;
    smooth->trend = 0;
    double most = 0;
    for (int size = 0; size < STRETCHES; size++)
        for (int place = 0; place < 2 * SHIFTS; place++) {
            const double steps = outwards_from_zero(place / 2),
                         stretch = exp2(outwards_from_zero(size) / stretches_per_octave);
            trial.coefficients[CURVE_STRETCH] = place % 2 ? -stretch : stretch;
            trial.coefficients[CURVE_SHIFT] =
                steps * (shift_spacing + shift_spacing_growth * fabs(steps)) * fmax(1, stretch);
            double explained = match_spline(&spline, index, response->rows, &trial);
            if (!(explained > (1 + tie) * most)) continue;
            most = explained;
            smooth->curve = trial;
        }
    smooth_fit(response, index, false, smooth);
}
