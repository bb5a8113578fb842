/* The inner loops. Each source in this folder is compiled once for each instruction set, and
 * `kernels()` gives the set that this processor should use. No kernel allocates or starts threads.
 */
#ifndef PLANTED_KERNELS_KERNELS_H
#define PLANTED_KERNELS_KERNELS_H

#include "kernels/learning.h"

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
 * blocks of FILTER_BLOCK rows, or fewer at the end, each stored by columns. Of every `pitch`
 * columns only the first `width` are wanted. Up to 15 columns past the last are read and written.
 */
enum { FILTER_BLOCK = 8 };
typedef struct {
    int64_t rows, columns, depth;
    const float *weights, *in;
    const int32_t *offsets;
    float *out;
    int64_t out_stride, width, pitch;
} Correlation;

/* A row for `autocorrelate` has LAG_MARGIN zeros on each side. */
enum { SUCCESSIVE_LAGS = 16, LAG_MARGIN = 32 };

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

typedef struct {
    const char *name;
    int lanes;

    void (*multiply)(const Product *product);
    void (*pack)(Strided matrix, int64_t depth, int64_t columns, float *packed);

    void (*correlate)(const Correlation *correlation);
    /* products[l] = the sum of row[j] row[j - l - 1], for l < SUCCESSIVE_LAGS */
    void (*autocorrelate)(const float *row, int64_t n, float *products);

    float (*dot)(const float *a, const float *b, int64_t n);
    /* out = a x + b y; `out` may be x or y */
    void (*mix)(float *out, float a, const float *x, float b, const float *y, int64_t n);
    /* out = a * b + c, entry by entry; `out` may be c, and c may be NULL */
    void (*multiply_add)(float *out, const float *a, const float *b, const float *c, int64_t n);
    /* out = (x - shift) * gain; `shift` may be NULL */
    void (*narrow)(float *out, const double *x, const double *shift, double gain, int64_t n);
    /* Copies the rows to those of `out`, or adds them. */
    void (*move_rows)(const Rows *rows, bool add, float *out, int64_t out_stride);
    /* Writes each row times its scale to `scaled`, unless that is NULL, and adds it by its weights
     * to the rows of `sums` from its `first` on. Both have rows of `pitch`, a multiple of 16. */
    void (*scatter_rows)(const Rows *rows, const Scatter *plans, float *scaled, float *sums,
                         int64_t pitch);
    /* out[i] = row picks[i] . v, for i < rows->count; NULL picks every row in turn */
    void (*dot_rows)(const Rows *rows, const int32_t *picks, const float *v, float *out);
    /* out += the sum of weights[i] times row picks[i] */
    void (*add_rows)(const Rows *rows, const int32_t *picks, const float *weights, float *out);
    /* out += the sum of weights[i] times the squares of row i */
    void (*add_squared_rows)(const Rows *rows, const float *weights, float *out);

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

    /* out = the link at each of n numbers */
    void (*link_values)(const LinkProgram *link, const float *in, float *out, int64_t n);

    void (*sgd_full)(const SgdRule *rule, SgdBlock *blocks, int count, const Turns *turns);
    void (*sgd_rows)(SgdStarts *starts, const Rows *inputs, const SgdRowPlan *plans);
    void (*sgd_reduced)(const SgdRule *rule, ReducedBlock *blocks, int count, const Turns *turns);

    void (*two_layer_full)(const TwoLayerRule *rule, TwoLayerBlock *block, int steps);
    void (*two_layer_reduced)(const TwoLayerRule *rule, TwoLayerBlock *blocks, int count,
                              int steps);
    /* Fills in the risk, and unless `only_risk` the first unit's means. */
    void (*two_layer_means)(const TwoLayerRule *rule, const TwoLayerStudent *student,
                            const TwoLayerPoints *points, bool only_risk, TwoLayerMeans *means);
} Kernels;

const Kernels *kernels(void);

/* Set number `position` of those that this processor runs, from the plainest; NULL past the last.
 */
const Kernels *kernels_available(int position);

#endif
