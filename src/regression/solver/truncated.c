#include "regression/solver/truncated.h"

#include "linalg/conjugate_gradients.h"
#include "linalg/vectors.h"
#include "regression/solver/ridge.h"

/* Forming the information costs about one product for every so many components. Below the least
 * rank it is as cheap as the few products that a step needs. */
enum { RANK_PER_PRODUCT = 6, RANK_MIN = 24 };

/* Gauss-Newton's own model of the gain is seldom closer than this. */
static const double unsolved_share = 0.02;

/* The system is scaled to have a diagonal of about 1. */
enum { SCALES, NORMAL, PULL, RIGHT, SOLUTION, UNSCALED, WORK, VECTORS = WORK + 2 };
_Static_assert(VECTORS - WORK == CONJUGATE_GRADIENT_VECTORS, "the workspace comes last");

struct Truncated {
    Scatter *plans; /* each row's share of J'WJ and of B'WJ */
    float *along;   /* a number for each row */
    float *vectors[VECTORS];
    Stripes stripes;
    float *parts;                 /* a sum over the rows of each stripe but the first */
    double typicals[FEW_STRIPES]; /* each stripe's part in `typical` */
    double typical;               /* the sum of the weights, which is about each eigenvalue */
    double pulls[BAND_SIZE_MAX];  /* of the ridge on the curve */
    const Candidate *candidate;   /* of the system that is being formed or solved */
};

Truncated *truncated_create(const Sample *s) {
    Arena *arena = s->job->scratch;
    const int64_t r = s->x.rank;
    if (r < RANK_MIN || s->linear.rank > 0) return NULL;
    Truncated *t = NEW(arena, Truncated, 1);
    float *vectors = NEW(arena, float, VECTORS *r);
    if (!t || !vectors) return NULL;
    t->plans = NEW(arena, Scatter, s->response.rows);
    t->along = NEW(arena, float, s->response.rows);
    t->stripes = sample_stripes(s);
    t->parts = NEW(arena, float, t->stripes.count *round_up(r, 16));
    for (int k = 0; k < VECTORS; k++)
        t->vectors[k] = vectors + k * r;
    return t;
}

INLINED void weigh_rows(const Response response, const float *index, const Curve curve,
                        Stripe stripe, Truncated *t) {
    double typical = 1e-12; /* it stays positive even where the curve is flat */
    for (int64_t i = stripe.first; i < stripe.first + stripe.count; i++) {
        const CurvePoint point = curve_at(&curve, index[i]);
        const RowFit fit = row_fit(&response, i, point.value);
        t->plans[i] = plan_row(&point, fit.information, point.slope);
        t->along[i] = (float)(point.slope * fit.score);
        typical += fit.information * square(point.slope);
    }
    t->typicals[stripe.number] = typical;
}

static void weigh_stripe(void *context, Stripe stripe) {
    const Newton *newton = context;
    Truncated *t = newton->truncated;
    const Curve *curve = &t->candidate->smooth.curve;
    if (is_plain(&newton->response))
        weigh_rows(as_plain(&newton->response), newton->index, *curve, stripe, t);
    else
        weigh_rows(newton->response, newton->index, *curve, stripe, t);
}

typedef struct {
    const Newton *newton;
    float *out;
} Addition;

static void add_stripe(void *context, Stripe stripe) {
    const Addition *a = context;
    const Truncated *t = a->newton->truncated;
    const Rows rows = stripe_rows(a->newton->sample, stripe);
    float *part = t->parts + stripe.number * round_up(rows.width, 16);
    kernels()->add_rows(&rows, NULL, t->along + stripe.first,
                        stripe.number ? ZERO(part, rows.width) : a->out);
}

/* out += z' along */
static void add_along(const Newton *newton, float *out) {
    const Truncated *t = newton->truncated;
    const int64_t r = newton->sample->x.rank;
    stripes_run(&t->stripes, add_stripe, NULL, &(Addition){newton, out});
    for (int64_t k = 1; k < t->stripes.count; k++)
        add_scaled_f32(out, 1, t->parts + k * round_up(r, 16), r);
}

void truncated_linearise(Newton *newton, const Candidate *candidate) {
    const Sample *s = newton->sample;
    const Rows rows = sample_rows(s);
    Truncated *t = newton->truncated;
    t->candidate = candidate;
    stripes_run(&t->stripes, weigh_stripe, NULL, newton);
    t->typical = 0;
    for (int64_t k = 0; k < t->stripes.count; k++)
        t->typical += t->typicals[k];
    add_along(newton, ZERO(t->vectors[RIGHT], rows.width));
    widen(newton->gradient, t->vectors[RIGHT], rows.width);
    ridge_pulls(s, candidate, t->pulls);
    for (int64_t k = 0; k < rows.width; k++)
        t->vectors[PULL][k] =
            candidate->ridge > 0 ? (float)(candidate->direction[k] / s->x.variances[k]) : 0;
}

static void keep_tangent(const Truncated *t, float *vector, int64_t rank) {
    add_scaled_f32(vector, -dot_f32(vector, t->vectors[NORMAL], rank), t->vectors[NORMAL], rank);
}

/* Takes a change in each row's index, and leaves what the refitted curve does not absorb of it,
 * weighted. Returns the ridge's part. */
static double absorb(const Truncated *t, int64_t rows, double pulled) {
    const Band *factor = &t->candidate->smooth.factor;
    float changes[BAND_SIZE_MAX] = {0}, sums[BAND_SIZE_MAX][BAND] = {{0}};
    double change[BAND_SIZE_MAX] = {0};
    for (int64_t i = 0; i < rows; i++)
        for (int k = 0; k < BAND; k++)
            sums[t->plans[i].first][k] += t->plans[i].weights[k] * t->along[i];
    for (int i = 0; i + BAND <= factor->size; i++)
        for (int k = 0; k < BAND; k++)
            change[i + k] += sums[i][k];
    add_scaled(change, -pulled, t->pulls, factor->size);
    band_forward(factor, change, 1);
    band_backward(factor, change, 1);
    narrow(changes, change, factor->size);
    for (int64_t i = 0; i < rows; i++) {
        const float *w = t->plans[i].weights, *c = changes + t->plans[i].first;
        t->along[i] = t->plans[i].scale * t->along[i] -
                      ((w[0] * c[0] + w[2] * c[2]) + (w[1] * c[1] + w[3] * c[3]));
    }
    return dot(t->pulls, change, factor->size);
}

/* The scales make the identity of `typical`, the ridge and the damping. So the rest is the
 * information's departure from `typical`. */
static void apply_system(const void *context, const float *in, float *out) {
    const Newton *newton = context;
    const Truncated *t = newton->truncated;
    const Rows rows = sample_rows(newton->sample);
    const int64_t r = rows.width;
    float *const *v = t->vectors;
    times_f32(v[UNSCALED], in, v[SCALES], r);
    sample_project(newton->sample, v[UNSCALED], t->along);
    const double pulled = absorb(t, rows.count, dot_f32(v[PULL], v[UNSCALED], r));
    mix_f32(out, pulled, v[PULL], -t->typical, v[UNSCALED], r);
    add_along(newton, out);
    times_f32(out, out, v[SCALES], r);
    add_scaled_f32(out, 1, in, r);
    keep_tangent(t, out, r);
}

bool truncated_solve(Newton *newton, const Candidate *candidate) {
    const int64_t r = newton->sample->x.rank;
    Truncated *t = newton->truncated;
    float *const *v = t->vectors;
    t->candidate = candidate;
    for (int64_t k = 0; k < r; k++) {
        const double scale =
            1 / sqrt(t->typical * (1 + newton->damping) + ridge_on(newton->sample, candidate, k));
        v[SCALES][k] = (float)scale;
        v[NORMAL][k] = (float)(scale * candidate->direction[k]);
        v[RIGHT][k] = (float)(scale * newton->step[k]);
    }
    normalise_f32(v[NORMAL], r);
    keep_tangent(t, v[RIGHT], r);
    const Quadratic system = {r, apply_system, newton, .unsolved_share = unsolved_share,
                              .most_steps = (int)(r / RANK_PER_PRODUCT)};
    if (!conjugate_gradients(&system, v[RIGHT], ZERO(v[SOLUTION], r), v[WORK])) return false;
    for (int64_t k = 0; k < r; k++)
        newton->step[k] = (double)v[SOLUTION][k] * v[SCALES][k];
    return true;
}

/* The freedom if every row had this weight. */
static double even_freedom(const Sample *s, const Candidate *candidate, double weight) {
    const double information = weight * (double)s->response.rows;
    double freedom = 0;
    for (int64_t k = 0; k < s->x.rank; k++)
        freedom += (1 - square(candidate->direction[k])) * information /
                   (information + ridge_on(s, candidate, k));
    return freedom;
}

/* Uneven weights act as one even weight: their mean, with each row discounted by its own leverage.
 * That is the coherent potential approximation (Soven, 1967). It is exact for equal weights, and
 * for rows that favour no direction as the rank grows. */
double truncated_freedom(const Newton *newton, const Candidate *candidate) {
    enum { ROUNDS = 4 };
    const Sample *s = newton->sample;
    const Truncated *t = newton->truncated;
    const double n = (double)s->response.rows;
    double weight = t->typical / n;
    for (int round = 0; round < ROUNDS; round++) {
        const double leverage = even_freedom(s, candidate, weight) / n;
        const float gain = (float)(leverage / weight / fmax(1 - leverage, 1 / n));
        float sum = 0, count = 0;
#pragma omp simd reduction(+ : sum, count)
        for (int64_t i = 0; i < s->response.rows; i++) {
            const float discount = 1 / (1 + gain * t->plans[i].scale);
            sum += discount * t->plans[i].scale;
            count += discount;
        }
        weight = sum / count + 1e-12 / n;
    }
    return even_freedom(s, candidate, weight);
}
