#include "regression/priors/rotation.h"

#include "linalg/dense.h"
#include "linalg/vectors.h"

/* Below this share of the largest, a variance has few good digits. */
static const double variance_share_min = 1e-12;

/* A rough rotation drops the components that have less, which only many rows could see. */
static const double rough_share_min = 1e-7;

planted_status rotator_begin(const Sample *plain, const DirectionPrior *prior, Rotator *rotator) {
    const Whitened *x = &plain->x;
    *rotator = (Rotator){plain, prior,
                         CLONE(plain->job->scratch, double, x->axes, x->rank * prior->width)};
    TRY(job_memory(plain->job));
    for (int64_t k = 0; k < x->rank; k++)
        rescale(rotator->loadings + k * prior->width, sqrt(x->variances[k]), prior->width);
    return PLANTED_OK;
}

static int64_t count_above(double *variances, int64_t size, double share) {
    int64_t count = 1;
    variances[0] = fmax(variances[0], 1e-300);
    while (count < size && variances[count] > share * variances[0])
        count++;
    return count;
}

static planted_status turn_components(const Sample *s, Rotation *to) {
    const int64_t n = s->response.rows, r = s->x.rank, rank = to->x.rank;
    float *turn = NEW(s->job->scratch, float, rank *r), *z = NEW(s->job->scratch, float, n *rank);
    TRY(job_memory(s->job));
    narrow(turn, to->turn, rank * r);
    multiply((Product){n, rank, r, by_rows(s->x.z, r), transposed(turn, r), .out = z,
                       .out_stride = rank},
             1);
    to->x.z = z;
    return PLANTED_OK;
}

planted_status rotate_roughly(const Rotator *rotator, const Gaussian *g, Rotation *to) {
    const Job *job = rotator->plain->job;
    const int64_t r = rotator->plain->x.rank, q = smaller(g->rows, COMPARED_ROWS);
    double *root = NEW(job->scratch, double, q *r), *gram = NEW(job->scratch, double, q *q),
           *variances = NEW(job->scratch, double, q);
    *to = (Rotation){.x.variances = variances, .turn = NEW(job->scratch, double, q *r)};
    TRY(job_memory(job));
    matrix_product(q, r, rotator->prior->width, 1, g->root, AS_IS, rotator->loadings, TRANSPOSED, 0,
                   root);
    matrix_product(q, q, r, 1, root, AS_IS, root, TRANSPOSED, 0, gram);
    TRY(symmetric_eigen(gram, q, variances, job->error));
    to->x.rank = count_above(variances, smaller(q, r), rough_share_min);
    matrix_product(to->x.rank, r, q, 1, gram, AS_IS, root, AS_IS, 0, to->turn);
    for (int64_t k = 0; k < to->x.rank; k++)
        normalise(to->turn + k * r, r);
    return turn_components(rotator->plain, to);
}

/* Adds the loadings times a Gaussian's covariance. */
static planted_status add_covariance(const Rotator *rotator, const Gaussian *g, double weight,
                                     double *out) {
    const Job *job = rotator->plain->job;
    const int64_t r = rotator->plain->x.rank, p = rotator->prior->width;
    double *root = NEW(job->scratch, double, r * g->rows);
    TRY(job_memory(job));
    matrix_product(r, g->rows, p, 1, rotator->loadings, AS_IS, g->root, TRANSPOSED, 0, root);
    matrix_product(r, p, g->rows, weight, root, AS_IS, g->root, AS_IS, 1, out);
    for (int64_t k = 0; k < r; k++)
        for (int64_t j = 0; j < p; j++)
            out[k * p + j] += weight * g->floor * square(rotator->prior->scales[j]) *
                              rotator->loadings[k * p + j];
    return PLANTED_OK;
}

/* An axis holds the coefficients that the prior expects, given its component. */
planted_status rotate_fully(const Rotator *rotator, const double *weights, Rotation *to) {
    const Job *job = rotator->plain->job;
    const DirectionPrior *prior = rotator->prior;
    const int64_t r = rotator->plain->x.rank, p = prior->width;
    double *spread = NEW(job->scratch, double, r *p), *axes = NEW(job->scratch, double, r *p),
           *variances = NEW(job->scratch, double, r), *duals = spread;
    *to = (Rotation){
        {rotator->plain->x.columns, r, .axes = axes, .duals = duals, .variances = variances},
        NEW(job->scratch, double, r *r)};
    TRY(job_memory(job));
    for (int64_t g = 0; g < prior->count; g++)
        if (weights[g] > 0) TRY(add_covariance(rotator, prior->gaussians + g, weights[g], spread));
    matrix_product(r, r, p, 1, spread, AS_IS, rotator->loadings, TRANSPOSED, 0, to->turn);
    TRY(symmetric_eigen(to->turn, r, variances, job->error));
    to->x.rank = count_above(variances, r, variance_share_min);
    matrix_product(to->x.rank, p, r, 1, to->turn, AS_IS, spread, AS_IS, 0, axes);
    matrix_product(to->x.rank, p, r, 1, to->turn, AS_IS, rotator->loadings, AS_IS, 0, duals);
    for (int64_t k = 0; k < to->x.rank; k++) {
        rescale(axes + k * p, 1 / sqrt(variances[k]), p);
        rescale(duals + k * p, 1 / sqrt(variances[k]), p);
    }
    return turn_components(rotator->plain, to);
}
