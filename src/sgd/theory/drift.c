#include "sgd/theory/drift.h"

#include "sgd/theory/step_moments.h"

enum { MIDDLE = DRIFT_ANGLES_MAX, STENCIL = 6, BISECTIONS = 50 };

/* The gaps between angles. They follow a power of m down to the scale 1/sqrt(d), and narrow again
 * towards m = 1. Six of them then interpolate the links of degree 5 to about 1e-5. */
static const double relative_gap = 0.3, widest_gap = 0.1, last_gap = 0.03;

static int place_angles(Drift *d) {
    double *angles = d->angles + MIDDLE;
    int count = 0;
    for (; angles[count] < M_PI_2; count++)
        angles[count + 1] =
            angles[count] +
            fmin(fmin(widest_gap, relative_gap * fmax(angles[count], 1.5 / sqrt(d->dim))),
                 fmax(last_gap, relative_gap * (M_PI_2 - angles[count])));
    for (int i = 1; i <= count; i++) {
        angles[i] *= M_PI_2 / angles[count];
        angles[-i] = -angles[i];
    }
    return count;
}

/* Near zero a high exponent's drift sinks below the quadrature's error. There it is continued as
 * the power of m that the first two clear angles show. */
static void continue_to_zero(Drift *d, const StepMoments *moments, int side) {
    int clear = MIDDLE, end = side > 0 ? d->last : d->first;
    while (clear != end && fabs(moments[clear].gain) <= moments[clear].error)
        clear += side;
    const bool found = clear != end;
    const double power = found ? round(log(fabs(d->gains[clear + side] / d->gains[clear])) /
                                       log(d->angles[clear + side] / d->angles[clear]))
                               : 1;
    for (int i = MIDDLE; i != clear; i += side)
        d->gains[i] =
            found * d->gains[clear] * pow(d->angles[i] / d->angles[clear], fmax(1, power));
    if (fabs(moments[end].gain) <= moments[end].error) d->gains[end] = 0;
}

static planted_status fill_side(const Job *job, const StepQuadrature *quadrature, int count,
                                int side, StepMoments *moments, Drift *d) {
    const int first = side > 0 ? MIDDLE : MIDDLE - count, filled = side > 0 ? count + 1 : count;
    TRY(step_moments(job, quadrature, d->angles + first, filled, moments + first));
    for (int i = first; i < first + filled; i++) {
        d->gains[i] = moments[i].gain;
        d->noises[i] = moments[i].noise;
        d->exists &= isfinite(moments[i].gain + moments[i].noise);
    }
    d->first = first;
    d->last = MIDDLE + count;
    continue_to_zero(d, moments, side);
    return PLANTED_OK;
}

/* Between an overlap where dm/dt has this sign, and one where it has not. */
static double zero_between(const Drift *d, double step, int sign, double inside, double outside) {
    for (int i = 0; i < BISECTIONS; i++) {
        const double middle = (inside + outside) / 2;
        *(sign * drift_net(d, step, middle) > 0 ? &inside : &outside) = middle;
    }
    return outside;
}

static void find_basin(Drift *d) {
    int high = d->last;
    while (sin(d->angles[high]) > STRONG_OVERLAP)
        high--;
    while (high >= MIDDLE && !(d->gains[high] > 0))
        high--;
    d->edge = d->top = 1;
    if (high < MIDDLE) return;
    int low = high;
    while (low > MIDDLE && d->gains[low - 1] >= 0)
        low--;
    d->edge =
        low == MIDDLE ? 0 : zero_between(d, 0, 1, sin(d->angles[low]), sin(d->angles[low - 1]));
    d->top = drift_plateau(d, 0, sin(d->angles[high]));
}

planted_status drift_create(const Job *job, const Rule *rule, const Law *law, double spike,
                            bool both_sides, Drift *drift) {
    *drift = (Drift){.dim = (double)law->dim};
    StepQuadrature *quadrature = NEW(job->scratch, StepQuadrature, 1);
    StepMoments *moments = NEW(job->scratch, StepMoments, COUNT_OF(drift->angles));
    TRY(job_memory(job));
    drift->exists = step_quadrature_init(rule, marginal_of(law), drift->dim, spike, quadrature);
    drift->takes_gaussian = !drift->exists && law->kind == LAW_STUDENT;
    if (drift->takes_gaussian)
        drift->exists =
            step_quadrature_init(rule, (Marginal){INFINITY}, drift->dim, spike, quadrature);
    if (!drift->exists) return PLANTED_OK;
    const int count = place_angles(drift);
    TRY(fill_side(job, quadrature, count, 1, moments, drift));
    if (both_sides || drift->gains[MIDDLE] < 0)
        TRY(fill_side(job, quadrature, count, -1, moments, drift));
    if (drift->exists) find_basin(drift);
    return PLANTED_OK;
}

/* Lagrange's polynomial through the nearest angles. */
DriftTerms drift_at(const Drift *drift, double overlap) {
    const double angle = fmax(drift->angles[drift->first], asin(clamp(overlap, -1, 1)));
    int first = drift->first;
    while (first + STENCIL <= drift->last && drift->angles[first + STENCIL / 2] < angle)
        first++;
    const double *angles = drift->angles + first;
    DriftTerms terms = {0, 0};
    for (int i = 0; i < STENCIL; i++) {
        double above = 1, below = 1;
        for (int j = 0; j < STENCIL; j++) {
            above *= j == i ? 1 : angle - angles[j];
            below *= j == i ? 1 : angles[i] - angles[j];
        }
        terms.gain += above / below * drift->gains[first + i];
        terms.noise += above / below * drift->noises[first + i];
    }
    return (DriftTerms){terms.gain * cos(angle), fmax(0, terms.noise)};
}

double drift_plateau(const Drift *drift, double step, double start) {
    enum { PARTS = 4 }; /* of each gap, at which the sign is tested */
    const double net = drift_net(drift, step, start);
    if (net == 0) return start;
    const int sign = net > 0 ? 1 : -1, parts = (drift->last - drift->first) * PARTS;
    double inside = start;
    for (int i = 1; i <= parts; i++) {
        const int part = sign > 0 ? i : parts - i, gap = drift->first + part / PARTS;
        const double share = (double)(part % PARTS) / PARTS,
                     overlap =
                         sin((1 - share) * drift->angles[gap] + share * drift->angles[gap + 1]);
        if (sign * (overlap - inside) <= 0) continue;
        if (!(sign * drift_net(drift, step, overlap) > 0))
            return zero_between(drift, step, sign, inside, overlap);
        inside = overlap;
    }
    return inside;
}
