/* The numbers are binned on fixed nodes, the mixture is fitted to the bins by EM, and the posterior
 * is interpolated between the nodes. So a number costs a few operations, whatever the mixture. */
#include "spike/structure/means.h"

#include "base/numbers.h"
#include "linalg/vectors.h"

/* The nodes are even within each octave of |x| + 4, which a float's bits give without a logarithm.
 * They lie a quarter apart near zero, and end at 124, beyond which the noise hardly matters. */
enum {
    OCTAVE_BITS = 4,
    OCTAVES = 5,
    CENTER = OCTAVES << OCTAVE_BITS,
    NODES = 2 * CENTER + 1,
    FRACTION_BITS = 23 - OCTAVE_BITS
};
static const float node_offset = 4;

/* Normals about zero double in width from the first of these. Those away from zero lie the second
 * apart, or a quarter of their distance from zero if that is more. Both are finer than the noise
 * can resolve. */
static const double least_width = 0.5, least_spacing = 0.75, spacing_share = 0.25;

/* Means closer to zero than this cannot be told from a normal about zero. */
static const double clear_of_noise = 3;

enum { PARTS_MAX = 64 };

/* EM is stopped early, which also smooths the law. It is slow to empty a part that lies close to
 * zero, so zero starts with this many times another part's weight, and gets extra observations.
 * Noise alone is then shrunk to nothing. See bench/structure_constants.py. */
enum { EM_ROUNDS = 40 };
static const float null_start = 30;
static const double null_observations = 2;

/* Keeps every node's density positive in float32. */
static const float likelihood_min = 1e-20f;

/* For each part of the mixture and each node x: the likelihood, and that times the posterior's
 * first two moments of the mean less x. The parts run outwards from zero. */
struct MeansModel {
    int count;
    float reach[PARTS_MAX]; /* a part is fitted only if some number is this far from zero */
    float likelihoods[PARTS_MAX][NODES], moves[PARTS_MAX][NODES], squares[PARTS_MAX][NODES];
};

static double node_value(int node) {
    const int steps = node < CENTER ? CENTER - node : node - CENTER, per_octave = 1 << OCTAVE_BITS;
    return copysign(
        ldexp(node_offset * (1 + (double)(steps % per_octave) / per_octave), steps / per_octave) -
            node_offset,
        node - CENTER);
}

/* Where x lies among the nodes, short of the last. */
static float position_of(float x) {
    const int32_t last = (CENTER << FRACTION_BITS) - (1 << (FRACTION_BITS - 8));
    const float shifted = fabsf(x) + node_offset;
    int32_t bits = 0, first = 0;
    memcpy(&bits, &shifted, sizeof bits);
    memcpy(&first, &node_offset, sizeof first);
    const int32_t steps = bits - first < last ? bits - first : last;
    return CENTER + copysignf((float)steps / (1 << FRACTION_BITS), x);
}

/* Adds a normal to the latest part, as this share of it. */
static void add_normal(MeansModel *m, const double *nodes, double center, double width,
                       double share) {
    const double variance = 1 + square(width);
    float densities[NODES];
    for (int node = 0; node < NODES; node++)
        densities[node] = (float)(-square(nodes[node] - center) / (2 * variance));
    kernels()->activate((Function){FUNCTION_EXP, 0, 0}, densities, densities, NODES);
    for (int node = 0, part = m->count - 1; node < NODES; node++) {
        const double likelihood = share * densities[node] / sqrt(variance) + likelihood_min,
                     move = (center - nodes[node]) / variance;
        m->likelihoods[part][node] += (float)likelihood;
        m->moves[part][node] += (float)(likelihood * move);
        m->squares[part][node] += (float)(likelihood * (square(move) + square(width) / variance));
    }
}

static void add_part(MeansModel *m, const double *nodes, double center, double width,
                     bool mirrored) {
    m->reach[m->count++] = (float)(center == 0 ? width / 2 : fabs(center) - 2 * width);
    add_normal(m, nodes, center, width, mirrored ? 0.5 : 1);
    if (mirrored) add_normal(m, nodes, -center, width, 0.5);
}

MeansModel *means_model_create(Arena *arena, MeansLaw law) {
    MeansModel *m = NEW(arena, MeansModel, 1);
    double nodes[NODES];
    if (!m) return NULL;
    for (int node = 0; node < NODES; node++)
        nodes[node] = node_value(node);
    add_part(m, nodes, 0, 0, false);
    double width = law <= LAW_SPARSE ? least_width : INFINITY,
           center = law == LAW_UNIMODAL ? INFINITY
                    : law == LAW_SPARSE ? clear_of_noise
                                        : least_spacing;
    while (fmin(width / 2, center * (1 - spacing_share)) < nodes[NODES - 1]) {
        const double spacing = fmax(least_spacing, spacing_share * center);
        if (width / 2 < center * (1 - spacing_share)) {
            add_part(m, nodes, 0, width, false);
            width *= 2;
            continue;
        }
        add_part(m, nodes, center, spacing / 2, law == LAW_SPARSE);
        if (law == LAW_ANY) add_part(m, nodes, -center, spacing / 2, false);
        center += spacing;
    }
    return m;
}

/* The nodes that the numbers touch, and the parts of the mixture that reach them. */
typedef struct {
    int first, nodes, parts;
    float counts[NODES], weights[PARTS_MAX];
} Histogram;

static void bin(const MeansModel *m, const float *positions, int64_t count, Histogram *h) {
    /* Neighbours are often in one bin, and two tallies keep their additions from waiting. */
    float tallies[2][NODES][2] = {0};
    for (int64_t i = 0; i < count; i++) {
        const int node = (int)positions[i];
        tallies[i % 2][node][0] += 1;
        tallies[i % 2][node][1] += positions[i] - (float)node;
    }
    int last = 0;
    ZERO(h->counts, NODES);
    h->first = NODES;
    for (int node = 0; node + 1 < NODES; node++) {
        const float whole = tallies[0][node][0] + tallies[1][node][0],
                    above = tallies[0][node][1] + tallies[1][node][1];
        if (whole == 0) continue;
        h->counts[node] += whole - above;
        h->counts[node + 1] += above;
        h->first = (int)smaller(h->first, node);
        last = node + 1;
    }
    h->nodes = last + 1 - h->first;
    const double largest = fmax(-node_value(h->first), node_value(last));
    for (h->parts = 1; h->parts < m->count && m->reach[h->parts] < largest;)
        h->parts++;
}

static void mix_parts(const float (*table)[NODES], const Histogram *h, float *sums) {
    kernels()->add_rows(&(Rows){table[0] + h->first, h->parts, h->nodes, NODES}, NULL, h->weights,
                        ZERO(sums, h->nodes));
}

static void fit_weights(const MeansModel *m, double null_count, Histogram *h) {
    const Rows likelihoods = {m->likelihoods[0] + h->first, h->parts, h->nodes, NODES};
    float ratios[NODES], supports[PARTS_MAX];
    for (int part = 0; part < h->parts; part++)
        h->weights[part] = part ? 1 : null_start;
    for (int round = 0; round < EM_ROUNDS; round++) {
        mix_parts(m->likelihoods, h, ratios);
        for (int node = 0; node < h->nodes; node++)
            ratios[node] = h->counts[h->first + node] / ratios[node];
        kernels()->dot_rows(&likelihoods, NULL, ratios, supports);
        /* The floor keeps a vanishing weight from becoming a slow subnormal number. */
        for (int part = 0; part < h->parts; part++)
            h->weights[part] = h->weights[part] * supports[part] + 1e-10f;
        h->weights[0] += (float)null_count;
    }
}

double shrink_means(const MeansModel *m, float *numbers, int64_t count, double weight,
                    float *variances) {
    float *positions = variances, densities[NODES], moves[NODES], spreads[NODES];
    Histogram h;
    for (int64_t i = 0; i < count; i++)
        positions[i] = position_of(numbers[i]);
    bin(m, positions, count, &h);
    fit_weights(m, null_observations / weight, &h);
    mix_parts(m->likelihoods, &h, densities + h.first);
    mix_parts(m->moves, &h, moves + h.first);
    mix_parts(m->squares, &h, spreads + h.first);
    double total = 0;
    for (int node = h.first; node < h.first + h.nodes; node++) {
        moves[node] /= densities[node];
        spreads[node] = fmaxf(0, spreads[node] / densities[node] - moves[node] * moves[node]);
        total += h.counts[node] * spreads[node];
    }
    for (int64_t i = 0; i < count; i++) {
        const int node = (int)positions[i];
        const float above = positions[i] - (float)node;
        numbers[i] += moves[node] + above * (moves[node + 1] - moves[node]);
        variances[i] = spreads[node] + above * (spreads[node + 1] - spreads[node]);
    }
    return total;
}
