#include "sgd/theory/drift.h"

#include "sgd/theory/step_moments.h"

enum { MIDDLE = DRIFT_ANGLES_MAX, STENCIL = 6, BISECTIONS = 50 };

/* The gaps between angles. They follow a power of m down to the scale 1/sqrt(d), and narrow again
 * towards m = 1. Six of them then interpolate the links of degree 5 to about 1e-5. */
static const double relative_gap = 0.3, widest_gap = 0.1, last_gap = 0.03;

static int place_angles(double dim, double *angles) {
    int count = 0;
    for (; angles[count] < M_PI_2; count++)
        angles[count + 1] =
            angles[count] +
            fmin(fmin(widest_gap, relative_gap * fmax(angles[count], 1.5 / sqrt(dim))),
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

/* What a table of the moments depends on. */
typedef struct {
    const Rule *rule;
    const Law *law;
    double dim, spike; /* the dimension is that of `table_dim` */
    int count;         /* of the angles above zero */
} Setting;

/* For Gaussian inputs and a g that is free of r2, only E[g^2 q] depends on d, as d - 2. So a table
 * for the next power of 4 serves, and a sweep's cells share it for about two more angles. */
static double table_dim(const Rule *rule, const Law *law) {
    double dim = 4;
    while (dim < (double)law->dim)
        dim *= 4;
    return isinf(marginal_of(law).dim) && !rule_uses_length(rule) ? dim : (double)law->dim;
}

/* The moments on one side of zero. */
typedef struct {
    bool exists, takes_gaussian;
    StepMoments moments[DRIFT_ANGLES_MAX];
} Table;

static planted_status integrate_table(const Job *job, const Setting *s, const double *angles,
                                      int count, Table *table) {
    StepQuadrature *quadrature = NEW(job->scratch, StepQuadrature, 1);
    TRY(job_memory(job));
    table->exists =
        step_quadrature_init(s->rule, marginal_of(s->law), s->dim, s->spike, quadrature);
    table->takes_gaussian = !table->exists && s->law->kind == LAW_STUDENT;
    if (table->takes_gaussian)
        table->exists =
            step_quadrature_init(s->rule, (Marginal){INFINITY}, s->dim, s->spike, quadrature);
    return table->exists ? step_moments(job, quadrature, angles, count, table->moments)
                         : PLANTED_OK;
}

static planted_status find_table(const Job *job, const Setting *s, const double *angles, int count,
                                 Table *table) {
    const Rule *rule = s->rule;
    const char *name =
        arena_print(job->scratch, "%s|drift|%d|%a|%s|%a|%a|%a", rule->model_name, rule->correlates,
                    rule->look_ahead, rule->request.smoothing ? rule->request.smoothing : "",
                    s->dim, s->spike, angles[0]);
    TRY(job_memory(job));
    if (memo_recall(job->options->sweep_memo, name, table, sizeof *table)) return PLANTED_OK;
    TRY(integrate_table(job, s, angles, count, table));
    return memo_keep(job->options->sweep_memo, name, table, sizeof *table, job->error);
}

static planted_status fill_side(const Job *job, const Setting *s, int side, StepMoments *moments,
                                Drift *d) {
    const int first = side > 0 ? MIDDLE : MIDDLE - s->count, filled = s->count + (side > 0);
    const double rest_share = s->dim == d->dim ? 1 : (d->dim - 2) / (s->dim - 2);
    Table table = {.exists = false};
    TRY(find_table(job, s, d->angles + first, filled, &table));
    d->exists &= table.exists;
    d->takes_gaussian = table.takes_gaussian;
    if (!table.exists) return PLANTED_OK;
    COPY(moments + first, table.moments, filled);
    for (int i = first; i < first + filled; i++) {
        d->gains[i] = moments[i].gain;
        d->noises[i] =
            (moments[i].across + rest_share * moments[i].rest) / (double)s->rule->request.batch;
        d->exists &= isfinite(d->gains[i] + d->noises[i]);
    }
    d->first = first;
    d->last = MIDDLE + s->count;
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
    *drift = (Drift){.exists = true, .dim = (double)law->dim};
    const double dim = table_dim(rule, law);
    const Setting setting = {rule, law, dim, spike, place_angles(dim, drift->angles + MIDDLE)};
    StepMoments moments[COUNT_OF(drift->angles)] = {{0}};
    TRY(fill_side(job, &setting, 1, moments, drift));
    if (drift->exists && (both_sides || drift->gains[MIDDLE] < 0))
        TRY(fill_side(job, &setting, -1, moments, drift));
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
