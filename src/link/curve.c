#include "link/curve.h"

/* Beyond the fitted range such a spline goes on straight for a tenth of that range, and is then level.
 * The last few rows can give its end any slope, so the slope must have the sign of the trend over
 * the last quarter of the range, and at most twice its size. The file format fixes these. */
static const double extension_share = 0.1, trend_share = 0.25, slope_ratio_max = 2;

double spline_levelled(const Curve *curve, double t) {
    const double inside = clamp(t, curve->low, curve->high), range = curve->high - curve->low;
    const CurvePoint end = curve_at(curve, inside);
    if (t == inside) return end.value;
    const double run = copysign(trend_share * range, t - inside),
                 steepest =
                     slope_ratio_max * (end.value - curve_at(curve, inside - run).value) / run;
    return end.value + clamp(end.slope, fmin(0, steepest), fmax(0, steepest)) *
                           clamp(t - inside, -extension_share * range, extension_share * range);
}

void curve_mirror(Curve *curve) {
    const Curve before = *curve;
    curve->low = -before.high;
    curve->high = -before.low;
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
