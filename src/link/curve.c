#include "link/curve.h"

double curve_predict(const Curve *curve, double t) {
    if (curve->link) return curve_at(curve, t).value;
    const double inside = clamp(t, curve->low, curve->high),
                 reach = (curve->high - curve->low) / 10;
    const CurvePoint point = curve_at(curve, inside);
    if (t == inside) return point.value;
    /* The last few rows can give the end any slope, so the last quarter's trend must back it. */
    const double quarter = copysign(2.5 * reach, t - inside),
                 trend = (point.value - curve_at(curve, inside - quarter).value) / quarter;
    return point.value + clamp(point.slope, fmin(0, 2 * trend), fmax(0, 2 * trend)) *
                             clamp(t - inside, -reach, reach);
}

void curve_mirror(Curve *curve) {
    const Curve before = *curve;
    curve->low = -before.high;
    curve->high = -before.low;
    if (curve->link) curve->coefficients[CURVE_STRETCH] *= -1;
    for (int i = 0, last = curve->segments + 2; !curve->link && i <= last; i++)
        curve->coefficients[i] = before.coefficients[last - i];
}

void curve_rescale(Curve *curve, double offset, double gain) {
    rescale(curve->coefficients, gain, curve->link ? CURVE_GAIN + 1 : curve->segments + 3);
    for (int i = 0; i < (curve->link ? CURVE_OFFSET + 1 : curve->segments + 3); i++)
        curve->coefficients[i] += offset;
}
