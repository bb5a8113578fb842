/* The inner loops. Each source in this folder is compiled once for each instruction set, and
 * `kernels()` gives the set that this processor should use. No kernel allocates or starts threads.
 */
#ifndef PLANTED_KERNELS_KERNELS_H
#define PLANTED_KERNELS_KERNELS_H

#include "kernels/programs.h"

/* Entry (i, j) is data[i * row_stride + j * column_stride]. */
typedef struct {
    const float *data;
    int64_t row_stride, column_stride;
} Strided;

static inline Strided by_rows(const float *data, int64_t stride) {
    return (Strided){data, stride, 1};
}

/* The transpose of a matrix stored by rows. */
static inline Strided transposed(const float *data, int64_t stride) {
    return (Strided){data, 1, stride};
}

/* A packed matrix is a run of panels, each PANEL columns wide and zero-padded. */
enum { PANEL = 48 };

/* out (rows x columns) = left (rows x depth) times right (depth x columns) */
typedef struct {
    int64_t rows, columns, depth;
    Strided left, right;
    const float *packed; /* stands in for `right`, if not NULL */
    float *out;
    int64_t out_stride;
    bool accumulate;
    bool lower; /* entries above the diagonal may be skipped */
} Product;

/* out[i][j] = the sum over k < depth of weight (i, k) times in[offsets[k] + j]. The weights come in
 * blocks of FILTER_BLOCK rows, or fewer at the end, each stored by columns. Columns are read and
 * written up to the next multiple of 16. */
enum { FILTER_BLOCK = 8 };
typedef struct {
    int64_t rows, columns, depth;
    const float *weights, *in;
    const int32_t *offsets;
    float *out;
    int64_t out_stride;
} Correlation;

/* What `scatter_rows` does with one row. */
enum { SCATTERED = 4 };
typedef struct {
    float scale, weights[SCATTERED];
    int32_t first;
} Scatter;

/* Contiguous rows of `width` numbers, `stride` apart. */
typedef struct {
    const float *data;
    int64_t count, width, stride;
} Rows;

/* Directions that fill whole vectors, and the highest degree: the coefficients of cos(w t) peak
 * near w^2. The index is clipped at the limit, which touches 1.2% of Gaussian rows. Further out the
 * polynomials are so large that a few rows would decide their coefficients. */
enum { HERMITE_WAYS = 32, HERMITE_DEGREE = 7 };
#define HERMITE_LIMIT 2.5f

/* Sixteen lanes of two xoshiro128+ generators each. The count is the same for every instruction
 * set, so that all of them draw the same numbers. */
enum { RNG_LANES = 16, DRAW_BLOCK = 2 * RNG_LANES };
typedef struct {
    uint32_t word[2][4][RNG_LANES];
} LaneRngs;

/* Laws of mean 0 and variance 1. */
typedef enum { DRAW_NORMAL, DRAW_UNIFORM, DRAW_SIGN, DRAW_LAPLACE } Draw;

typedef struct {
    const LinkProgram *teacher, *student;
    int64_t dim;
    Draw draw;
    bool on_sphere;   /* rescale each sample to length sqrt(dim) */
    bool compensated; /* carry rounding errors, for steps that float32 would lose */
    bool along;       /* one trial with coordinates in the lanes, instead of a trial in each lane */
    float first_step, later_step; /* before and after weak recovery */
    float clip;                   /* the longest tangent step, or 0 */
} SgdRule;

#define WEAK_OVERLAP 0.5f
#define STRONG_OVERLAP 0.99f

/* For each lane: the iterations of the latest call that found it not yet recovered, and whether it
 * has been (all bits set). */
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
    float keep[RNG_LANES], move[RNG_LANES]; /* the update that the next iteration applies */
    float overlap[RNG_LANES];               /* as the last iteration measured it */
    HittingTimes hits;
    /* If not NULL: the factor on the sample and the noise on the label of iteration i, at
     * [i * w + t]. */
    float *radii, *label_noise;
    bool has_drawn; /* so `pipeline` holds draws that are partly computed */
    _Alignas(64) float pipeline[PIPELINE_VECTORS * RNG_LANES];
} SgdBlock;

/* RNG_LANES trials, of which only the overlaps are kept. Each iteration reads a block of DRAW_BLOCK
 * normals, and a row of each other array. */
typedef struct {
    double overlap[RNG_LANES], measured[RNG_LANES]; /* after and before the last update */
    HittingTimes hits;
    const float *normals, *rests; /* the rests are chi-squared with dim - 2 degrees of freedom */
    const float *radii, *label_noise; /* may be NULL */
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

typedef struct {
    const char *name;
    int lanes;

    void (*multiply)(const Product *product);
    void (*pack)(Strided matrix, int64_t depth, int64_t columns, float *packed);

    void (*correlate)(const Correlation *correlation);

    float (*dot)(const float *a, const float *b, int64_t n);
    /* out = a x + b y; `out` may be x or y */
    void (*mix)(float *out, float a, const float *x, float b, const float *y, int64_t n);
    /* out = a * b + c, entry by entry; `out` may be c, and c may be NULL */
    void (*multiply_add)(float *out, const float *a, const float *b, const float *c, int64_t n);
    /* out = (x - shift) * gain; `shift` may be NULL */
    void (*narrow)(float *out, const double *x, const double *shift, double gain, int64_t n);
    /* Copies the rows to those of `out`, or adds them. */
    void (*move_rows)(const Rows *rows, bool add, float *out, int64_t out_stride);
    /* Writes each row times its scale to `scaled`, and adds it by its weights to the rows of `sums`
     * from its `first` on. Both have rows of `pitch`, a multiple of 16. */
    void (*scatter_rows)(const Rows *rows, const Scatter *plans, float *scaled, float *sums,
                         int64_t pitch);
    /* out[i] = row picks[i] . v, for i < rows->count; NULL picks every row in turn */
    void (*dot_rows)(const Rows *rows, const int32_t *picks, const float *v, float *out);
    /* out += the sum of weights[i] times row picks[i] */
    void (*add_rows)(const Rows *rows, const int32_t *picks, const float *weights, float *out);

    /* out += Y'D Y v for `vectors` (1 or 2) contiguous v. Y is the rows less `mean`, and D holds
     * their `weights`; either may be NULL. */
    void (*gram_pass)(const Rows *rows, const float *mean, const float *weights, const float *v,
                      int vectors, float *out);
    /* Adds each column's sum and sum of squares of (row - shift) * scale. */
    void (*column_moments)(const Rows *rows, const float *shift, float scale, float *sums,
                           float *squares);

    void (*activate)(Function function, const float *in, float *out, int64_t n);
    /* in_gradient += out_gradient * slope, given what `activate` read and wrote */
    void (*activate_back)(Function function, const float *in, const float *out,
                          const float *out_gradient, float *in_gradient, int64_t n);

    /* `index` has HERMITE_WAYS columns. The energy of each is half the sum over k >= 1 of the
     * squared sum of y h_k(t). Each t is replaced by that energy's derivative in it. */
    void (*hermite_energy)(float *index, const float *y, int64_t rows, float *energies);

    /* Uses whole blocks of DRAW_BLOCK draws, and discards what is left of the last. */
    void (*draw)(LaneRngs *rngs, Draw draw, float *out, int64_t n);

    /* Each iteration applies the pending update, measures the overlap and prepares the next update.
     */
    void (*sgd_full)(const SgdRule *rule, SgdBlock *blocks, int count, int iterations);
    void (*sgd_rows)(SgdStarts *starts, const Rows *inputs, const SgdRowPlan *plans);
    void (*sgd_reduced)(const SgdRule *rule, ReducedBlock *blocks, int count, int iterations);
} Kernels;

const Kernels *kernels(void);

/* Set number `position` of those that this processor runs, from the plainest; NULL past the last.
 */
const Kernels *kernels_available(int position);

#endif
