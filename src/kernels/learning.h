/* What the kernels of simulated learning take: generators, update rules and blocks of trials. */
#ifndef PLANTED_KERNELS_LEARNING_H
#define PLANTED_KERNELS_LEARNING_H

#include "kernels/programs.h"

/* Sixteen lanes of two xoshiro128+ generators each. The count is the same for every instruction
 * set, so that all of them draw the same numbers. */
enum { RNG_LANES = 16, DRAW_BLOCK = 2 * RNG_LANES };
typedef struct {
    uint32_t word[2][4][RNG_LANES];
} LaneRngs;

/* Laws of mean 0 and variance 1. */
typedef enum { DRAW_NORMAL, DRAW_UNIFORM, DRAW_SIGN, DRAW_LAPLACE } Draw;

/* The loss averaged over the indices (a + offset r) shrink, where r is the length of the sample's
 * tangent part. */
enum { SMOOTHING_NODES_MAX = LINK_DEGREE_MAX + 1 };
typedef struct {
    int count;
    double shrink, offsets[SMOOTHING_NODES_MAX], weights[SMOOTHING_NODES_MAX];
} Smoothing;

/* From `batch` on, zeros give the plain algorithm. */
typedef struct {
    const LinkProgram *teacher, *student;
    int64_t dim;
    Draw draw;
    bool on_sphere;   /* rescale each sample to length sqrt(dim) */
    bool compensated; /* carry rounding errors: for tiny steps, batches and given samples */
    bool along;       /* one trial with coordinates in the lanes, instead of a trial in each lane */
    float first_step, later_step; /* before and after weak recovery */
    float clip;                   /* the longest tangent step, or 0 */
    int64_t batch;                /* the samples that a step averages */
    bool is_signed;               /* only a positive overlap counts as recovery */
    bool correlates;              /* the loss is -2 y f(a), and not (f(a) - y)^2 */
    float look_ahead;             /* the step of a first use of each sample */
    const LinkProgram *transform; /* of the labels */
    const Smoothing *smoothing;
    float stretch; /* reduced engine: the inputs' standard deviation along theta*, less 1 */
} SgdRule;

/* One call of an engine's kernel. Each turn takes a sample, and the first of a batch also measures
 * the overlap. */
typedef struct {
    int count;
    int64_t member;       /* the first turn's place in its batch */
    const float *factors; /* on the step, for each turn; may be NULL */
} Turns;

#define WEAK_OVERLAP 0.5f
#define STRONG_OVERLAP 0.99f

/* For each lane: the measurements of the latest call that found it not yet recovered, and whether
 * it has been (all bits set). */
typedef struct {
    int32_t before_weak[RNG_LANES], before_strong[RNG_LANES];
    int32_t weak[RNG_LANES], strong[RNG_LANES];
} HittingTimes;

enum { PIPELINE_VECTORS = 9 };

/* The trials that advance together: `lanes` of them, or one under `along`. With w trials,
 * coordinate i of trial t is at [i * w + t], and `dim` is zero-padded to a multiple of DRAW_BLOCK.
 */
typedef struct {
    float *iterate, *truth, *sample, *carry;
    LaneRngs rngs;
    float keep[RNG_LANES], move[RNG_LANES];            /* the update that is still to be applied */
    float overlap[RNG_LANES], inverse_norm[RNG_LANES]; /* as last measured */
    HittingTimes hits;
    /* If not NULL: the factor on the sample and the noise on the label of turn i, at
     * [i * w + t]. */
    float *radii, *label_noise;
    const float *given; /* if not NULL: each turn's samples, laid out as `sample` is */
    bool has_drawn;     /* so `pipeline` holds draws that are partly computed */
    _Alignas(64) float pipeline[PIPELINE_VECTORS * RNG_LANES];
} SgdBlock;

/* RNG_LANES trials, of which only the overlaps are kept. Each turn reads a block of DRAW_BLOCK
 * normals, and a row of each other array. */
typedef struct {
    double overlap[RNG_LANES], measured[RNG_LANES]; /* after and before the last update */
    HittingTimes hits;
    const float *normals, *rests; /* the rests are chi-squared with dim - 2 degrees of freedom */
    const float *radii, *label_noise; /* may be NULL */
    /* For batches, a third normal takes one of those degrees. It lies along what the batch has
     * summed so far outside the plane of theta and theta*. */
    const float *thirds;
    float sum_across[RNG_LANES], sum_outside[RNG_LANES]; /* in that plane, and the length outside */
} ReducedBlock;

enum { REDUCED_BLOCKS_MAX = 4 }; /* in one call */

/* SGD on given samples, from RNG_LANES starts at once. */
typedef struct {
    const LinkProgram *link;
    float *iterates;       /* coordinate i of start s is at [i * RNG_LANES + s] */
    float loss[RNG_LANES]; /* a running mean of the squared error before each step */
    float clip;
} SgdStarts;

typedef struct {
    float label, step, loss_weight;
} SgdRowPlan;

enum { HIDDEN_MAX = 16 };

/* A student sum v_j act(w_j . x), and a teacher of orthonormal directions. */
typedef struct {
    const LinkProgram *teacher, *activation;
    int indices, units;
    int64_t dim;
    float step, output_step, label_noise;
} TwoLayerRule;

/* A number in each trial, with the rounding error of its last change (Kahan). */
typedef struct {
    float value[RNG_LANES], carry[RNG_LANES];
} Compensated;

/* RNG_LANES students. A unit has its overlaps with the teacher's directions, and a rest that is
 * orthogonal to them. The reduced engine keeps the rests' Gram matrix, and the full one the rests.
 */
typedef struct {
    Compensated outputs[HIDDEN_MAX], overlaps[HIDDEN_MAX][LINK_INPUTS_MAX];
    Compensated gram[HIDDEN_MAX][HIDDEN_MAX]; /* its lower triangle */
    /* A step reads rows of RNG_LANES normals: one for each index, for each unit on the reduced
     * engine, and for the label if it is noisy. */
    const float *normals;
    const float *energies; /* reduced: chi-squared, with dim - indices - units degrees of freedom */
    /* Full: coordinate i of unit j is at [(j * length + i) * RNG_LANES], for an even length. The
     * next step applies `moves` times `sample`. `fresh` has room for TWO_LAYER_PIECE coordinates.
     */
    float *rests, *sample, *fresh;
    float moves[HIDDEN_MAX][RNG_LANES];
    LaneRngs rngs;
} TwoLayerBlock;

enum { TWO_LAYER_BLOCKS_MAX = 4 }; /* in one call */

/* Coordinates are drawn in pieces that the first-level cache still holds for the units. */
enum { TWO_LAYER_PIECE = 64 };

/* One student as a function of independent normals: those of the indices, and then one for each
 * unit. A unit's input is its row of `loadings` times them. */
typedef struct {
    float outputs[HIDDEN_MAX], loadings[HIDDEN_MAX][LINK_INPUTS_MAX + HIDDEN_MAX];
} TwoLayerStudent;

/* A quadrature rule over those normals, with a row of `count` numbers for each. */
typedef struct {
    int64_t count; /* a multiple of RNG_LANES */
    const float *normals, *weights, *labels;
} TwoLayerPoints;

/* With e the student's error and g_j = 2 e v_j act'(w_j . x), the means of: */
typedef struct {
    double risk;                                  /* e^2 */
    double output;                                /* 2 e act(w_0 . x) */
    double normals[LINK_INPUTS_MAX + HIDDEN_MAX]; /* g_0 times each normal */
    double noise[HIDDEN_MAX];                     /* g_0 g_j, with label noise */
} TwoLayerMeans;

#endif
