/* A search over a generator's latents from several starts, which its methods share. */
#ifndef PLANTED_SPIKE_SOLVERS_SEARCH_H
#define PLANTED_SPIKE_SOLVERS_SEARCH_H

#include "prior/generator.h"
#include "spike/solvers/solution.h"

/* The defaults of the searches by L-BFGS. The tolerance is about ten times float32's precision, so
 * a search runs until rounding stops it. The evaluations are a budget; see
 * bench/spike_constants.py. */
enum { SEARCH_EVALUATIONS = 200 };
static const double search_tolerance = 1e-6;

/* A search's first step is this share of the Newton step that its scale suggests. L-BFGS measures
 * the curvature itself from then on. */
static const double first_step_share = 0.25;

typedef struct {
    const Problem *problem;
    Generator *generator;
    int64_t starts, dim, length;
    float *points, *gradients; /* starts x dim */
    float *outputs, *images;   /* starts x length: G(x) and M G(x) */
    double *values;
} LatentSearch;

/* Draws standard normal starts x, -x, ..., and leaves G at them in `outputs`. */
planted_status search_begin(const Problem *problem, int64_t starts, LatentSearch *search);

/* Fills the direction and the latent from the start with the lowest value. */
planted_status search_finish(LatentSearch *search, Solution *solution);

#endif
