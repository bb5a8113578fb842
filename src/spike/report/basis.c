#include "spike/report/basis.h"

#include "linalg/dense.h"

/* Scales the mean to the amplitude, and the variances with it. */
static void scale_to_amplitude(int64_t n, Estimate *e) {
    const double factor = sqrt(e->energy / dot(e->mean, e->mean, n));
    rescale(e->mean, factor, n);
    rescale(e->variances, square(factor), n);
}

/* Spikes that are orthogonal after whitening are not so before it. This rotates them to their
 * principal axes, which leaves the sum of their outer products as it is. */
static planted_status rotate_to_axes(const Job *job, int64_t n, int count, Solution *solutions) {
    const ArenaBlock *mark = job->scratch->newest;
    double *means = NEW(job->scratch, double, count *n),
           *variances = NEW(job->scratch, double, count *n),
           *axes = NEW(job->scratch, double, count *count), energies[COMPONENTS_MAX];
    Structure structures[COMPONENTS_MAX];
    TRY(job_memory(job));
    for (int j = 0; j < count; j++) {
        COPY(means + j * n, solutions[j].estimate.mean, n);
        COPY(variances + j * n, solutions[j].estimate.variances, n);
        structures[j] = solutions[j].structure;
    }
    matrix_product(count, count, n, 1, means, AS_IS, means, TRANSPOSED, 0, axes);
    TRY(symmetric_eigen(axes, count, energies, job->error));
    for (int j = 0; j < count; j++) {
        Estimate *e = &solutions[j].estimate;
        double *axis = axes + j * count;
        matrix_vector(means, count, n, TRANSPOSED, axis, e->mean);
        for (int i = 0; i < count; i++)
            axis[i] = square(axis[i]);
        matrix_vector(variances, count, n, TRANSPOSED, axis, e->variances);
        e->energy = dot(e->mean, e->mean, n);
        solutions[j].structure = structures[largest_at(axis, count)];
        choose_positive_sign(n, solutions + j);
    }
    arena_rewind(job->scratch, mark);
    return PLANTED_OK;
}

/* Gram-Schmidt. It removes only the estimates' errors, or what is no finding, so each keeps its
 * amplitude. The second pass serves one that the earlier ones all but span. */
static void orthogonalise(int64_t n, int count, Solution *solutions) {
    for (int j = 1; j < count; j++) {
        Estimate *e = &solutions[j].estimate;
        for (int pass = 0; pass < 2; pass++) {
            for (const Solution *earlier = solutions; earlier < solutions + j; earlier++)
                add_scaled(e->mean,
                           -dot(e->mean, earlier->estimate.mean, n) / earlier->estimate.energy,
                           earlier->estimate.mean, n);
            if (dot(e->mean, e->mean, n) == 0) e->mean[j] = 1;
            scale_to_amplitude(n, e);
        }
    }
}

planted_status arrange_solutions(const Problem *problem, Solution *solutions) {
    const Observation *o = problem->observation;
    const bool is_orthogonal = solutions->basis == BASIS_ORTHOGONAL;
    int found = 0;
    for (int j = 0; j < problem->count; j++) {
        scale_to_amplitude(o->length, &solutions[j].estimate);
        found +=
            found == j && (o->settings->tested ? j < problem->found : !solutions[j].is_unfounded);
    }
    if (is_orthogonal && found > 1 &&
        (o->noise_model.uneven_columns || !whitener_is_diagonal(&o->noise_model.signal)))
        TRY(rotate_to_axes(problem->job, o->length, found, solutions));
    solutions_sort(solutions, found);
    if (is_orthogonal) orthogonalise(o->length, problem->count, solutions);
    return PLANTED_OK;
}
