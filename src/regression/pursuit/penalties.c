#include "regression/pursuit/penalties.h"

#include "regression/solver/penalty.h"

/* For rows of unit information, these weights run from leaving a curve free to leaving a line, or
 * for a ridge a thousandth of the slope. */
static const double penalty_min = 1e-9, penalty_max = 10, ridge_min = 1e-6, ridge_max = 1e3;

/* The coefficients are not yet at their optimum, so one update moves a weight by at most this. */
static const double update_max = 30;

/* Takes a symmetric matrix entry by entry: to add it to another, or for the trace of a product. */
typedef struct {
    int64_t size;
    double *sum;
    const double *factor;
    double trace;
} Sink;

static void put(Sink *sink, int64_t i, int64_t j, double value) {
    if (sink->factor) sink->trace += (i == j ? 1 : 2) * value * sink->factor[i * sink->size + j];
    if (sink->sum) sink->sum[i * sink->size + j] += value;
    if (sink->sum && i != j) sink->sum[j * sink->size + i] += value;
}

static void put_band(Sink *sink, const Band *band, int64_t first) {
    for (int i = 0; i < band->size; i++)
        for (int k = 0; k < BAND && i + k < band->size; k++)
            put(sink, first + i + k, first + i, band->at[i][k]);
}

void add_band(const Band *band, int64_t first, double *matrix, int64_t size) {
    Sink sink = {.size = size};
    sink.sum = matrix;
    put_band(&sink, band, first);
}

/* One term's penalties: rows x (penalty x roughness + ridge x steepness x size), where the size is
 * |standardised coefficients|^2, or 1 for an additive term. */
typedef struct {
    Band rough, steep;
    double rough_pulls[BAND_SIZE_MAX], steep_pulls[BAND_SIZE_MAX]; /* minus half their gradients */
    double roughness, steepness, size; /* the first two with all their factors */
    double *growth; /* half the size's gradient, in the span and then in the term's mixture */
} Penalties;

static Penalties penalties_of(const Sum *sum, int m, double *work) {
    const SumTerm *term = sum->terms + m;
    const int64_t r = sum_rank(sum);
    const double n = (double)sum->rows.count, *variances = sum->columns.sample->x.variances;
    Penalties p = {.rough.size = curve_size(&term->curve), .size = 1};
    p.steep.size = p.rough.size;
    if (m < sum->ridge_count) {
        p.growth = work;
        term_direction(sum, m, work);
        p.size = squared_coefficients(sum->columns.sample, work);
        for (int64_t i = 0; i < r; i++)
            work[i] /= variances[i];
        for (int k = 0; k < sum->indices; k++)
            work[sum->indices * r + k] = dot(work, sum->span + k * r, r);
        for (int k = sum->indices - 1; k >= 0; k--)
            for (int64_t i = 0; i < r; i++)
                work[k * r + i] = term->mixture[k] * work[i];
    }
    p.roughness = add_roughness(&term->curve, n * term->penalty, &p.rough, p.rough_pulls);
    p.steepness = add_steepness(&term->curve, n * term->ridge * p.size, &p.steep, p.steep_pulls);
    return p;
}

/* The parameter that entry `at` of a ridge term's growth belongs to. */
static int64_t place_of(const Sum *sum, const Layout *layout, int m, int64_t at) {
    return at < layout->mixtures ? at : at + (int64_t)m * sum->indices;
}

/* The ridge's entries among a ridge term's direction. */
static void put_direction(Sink *sink, const Sum *sum, const Layout *layout, int m,
                          const Penalties *p) {
    const int64_t r = sum_rank(sum), own = place_of(sum, layout, m, layout->mixtures);
    const double *mixture = sum->terms[m].mixture, *span = sum->span;
    for (int k = 0; k < sum->indices; k++)
        for (int l = 0; l < sum->indices; l++)
            for (int64_t i = 0; i < r; i++) {
                const double weight = p->steepness / p->size / sum->columns.sample->x.variances[i];
                put(sink, own + k, l * r + i, weight * span[k * r + i] * mixture[l]);
                if (l > k) continue;
                put(sink, k * r + i, l * r + i, weight * mixture[k] * mixture[l]);
                put(sink, own + k, own + l, weight * span[k * r + i] * span[l * r + i]);
            }
}

/* The rest of the ridge: in the curve, and between that and the direction. */
static void put_steepness(Sink *sink, const Sum *sum, const Layout *layout, int m,
                          const Penalties *p) {
    put_band(sink, &p->steep, layout->curves[m]);
    for (int c = 0; p->growth && c < p->steep.size; c++)
        for (int64_t at = 0; at < layout->mixtures + sum->indices; at++)
            put(sink, layout->curves[m] + c, place_of(sum, layout, m, at),
                -p->steep_pulls[c] * p->growth[at] / p->size);
}

double add_sum_penalties(const Sum *sum, double *matrix, double *gradient, double *work) {
    const Layout layout = sum_layout(sum);
    Sink sink = {.size = layout.size};
    double total = 0;
    sink.sum = matrix;
    for (int m = 0; m < sum->term_count; m++) {
        const Penalties p = penalties_of(sum, m, work);
        total += p.roughness + p.steepness;
        if (matrix) put_band(&sink, &p.rough, layout.curves[m]);
        if (matrix) put_steepness(&sink, sum, &layout, m, &p);
        if (matrix && p.growth) put_direction(&sink, sum, &layout, m, &p);
        for (int c = 0; gradient && c < p.rough.size; c++)
            gradient[layout.curves[m] + c] += p.rough_pulls[c] + p.steep_pulls[c];
        for (int64_t at = 0; gradient && p.growth && at < layout.mixtures + sum->indices; at++)
            gradient[place_of(sum, &layout, m, at)] -= p.steepness / p.size * p.growth[at];
    }
    return total;
}

/* The share of the curve's prior precision that is the ridge's, summed over its coefficients.
 * Neither penalty sees a constant, so one coefficient is held. */
static double ridge_share(const Curve *curve, const Penalties *p) {
    Band prior = p->rough;
    if (curve->is_line) return 1;
    for (int i = 0; i < prior.size; i++)
        add_scaled(prior.at[i], 1, p->steep.at[i], BAND);
    prior.at[0][0] *= 2;
    if (!band_factor(&prior)) return 1;
    const Band inverse = band_inverse(&prior);
    return clamp(band_trace(&inverse, &p->steep), 1, prior.size - 1);
}

/* The factor by which the update of Fellner and Schall (Wood and Fasiolo, 2017) moves a weight: at
 * REML's optimum a penalty is the dispersion times the degrees of freedom that it leaves. */
static double update_factor(const Sum *sum, double freedom, double penalty) {
    return clamp(sum->dispersion * sum->inflation * freedom / (penalty + 1e-300), 1 / update_max,
                 update_max);
}

/* The additive terms share one ridge, as the columns of an index do. */
void retune_sum(Sum *sum, const double *inverse, double information, double *work) {
    const Layout layout = sum_layout(sum);
    const int64_t r = sum_rank(sum);
    const double *variances = sum->columns.sample->x.variances,
                 turns = (double)(sum->indices * (r - sum->indices)) / sum->ridge_count +
                         sum->indices - 1;
    double additive_freedom = 0, additive_steepness = 0;
    sum->saved_freedom = 0;
    for (int m = 0; m < sum->term_count; m++) {
        SumTerm *term = sum->terms + m;
        const Penalties p = penalties_of(sum, m, work);
        Sink rough = {layout.size, .factor = inverse}, steep = rough, turning = rough;
        put_band(&rough, &p.rough, layout.curves[m]);
        put_steepness(&steep, sum, &layout, m, &p);
        if (p.growth) put_direction(&turning, sum, &layout, m, &p);
        const double share = ridge_share(&term->curve, &p),
                     bends = p.rough.size - 1 - share - rough.trace;
        term->penalty = clamp(term->penalty * update_factor(sum, bends, p.roughness),
                              penalty_min * information, penalty_max * information);
        sum->saved_freedom += turning.trace;
        if (!p.growth) {
            additive_freedom += share - steep.trace;
            additive_steepness += p.steepness;
        } else if (sum->task->shrinkage != SHRINKAGE_NONE) {
            const double left = turns + share - steep.trace - turning.trace;
            term->ridge = clamp(term->ridge * update_factor(sum, left, p.steepness),
                                ridge_min * information * variances[r - 1],
                                ridge_max * information * variances[0]);
        }
    }
    for (SumTerm *term = sum->terms + sum->ridge_count; term < sum->terms + sum->term_count; term++)
        term->ridge = clamp(term->ridge * update_factor(sum, additive_freedom, additive_steepness),
                            ridge_min * information, ridge_max * information);
}
