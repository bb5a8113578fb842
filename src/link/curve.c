#include "link/curve.h"

/* A tail has the sign of the trend over a share of the range, at most some multiple of its slope,
 * and may become level after a further share. The file format fixes both kinds. */
typedef struct {
    double trend_share, slope_ratio_max, extension_share;
} Tail;
static const Tail straight = {0.5, 1, INFINITY}, levelling = {0.25, 2, 0.1};

double curve_predict(const Curve *curve, double t) {
    const double inside = curve_is_spline(curve) ? clamp(t, curve->seen_low, curve->seen_high) : t,
                 range = curve->seen_high - curve->seen_low;
    const CurvePoint end = curve_at(curve, inside);
    if (!(t < inside || t > inside)) return end.value;
    const Tail tail = curve->levels_off ? levelling : straight;
    const double run = copysign(tail.trend_share * range, t - inside),
                 steepest =
                     tail.slope_ratio_max * (end.value - curve_at(curve, inside - run).value) / run;
    return end.value +
           clamp(end.slope, fmin(0, steepest), fmax(0, steepest)) *
               clamp(t - inside, -tail.extension_share * range, tail.extension_share * range);
}

/* Each coefficient is the value at its knot, less a sixth of the second difference there. That is
 * exact for a cubic. */
void curve_resample(const Curve *from, Curve *to) {
    const double width = (to->high - to->low) / to->segments;
    for (int i = 0; !to->is_line && i < curve_size(to); i++) {
        const double knot = to->low + (i - 1) * width;
        to->coefficients[i] = (8 * curve_at(from, knot).value - curve_at(from, knot - width).value -
                               curve_at(from, knot + width).value) /
                              6;
    }
    if (!to->is_line) return;
    to->coefficients[CURVE_OFFSET] = curve_at(from, 0).value;
    to->coefficients[CURVE_GAIN] = curve_at(from, 0).slope;
}

void curve_mirror(Curve *curve) {
    const Curve before = *curve;
    curve->low = -before.high;
    curve->high = -before.low;
    curve->seen_low = -before.seen_high;
    curve->seen_high = -before.seen_low;
    if (curve->link) curve->coefficients[CURVE_STRETCH] *= -1;
    if (curve->is_line) curve->coefficients[CURVE_GAIN] *= -1;
    for (int i = 0, last = curve_size(curve) - 1; curve_is_spline(curve) && i <= last; i++)
        curve->coefficients[i] = before.coefficients[last - i];
}

void curve_rescale(Curve *curve, double offset, double gain) {
    rescale(curve->coefficients, gain, curve_is_spline(curve) ? curve_size(curve) : CURVE_GAIN + 1);
    for (int i = 0; i < (curve_is_spline(curve) ? curve_size(curve) : CURVE_OFFSET + 1); i++)
        curve->coefficients[i] += offset;
}
