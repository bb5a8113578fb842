#include "spike/solvers/search.h"

#include "linalg/vectors.h"
#include "random/rng.h"

/* A narrow ReLU network can give zero at a start. If half of all starts did, so many in a row would
 * have a chance of 2e-5. */
enum { ATTEMPTS = 16 };

planted_status search_begin(const Problem *problem, int64_t starts, LatentSearch *search) {
    const Job *job = problem->job;
    const int64_t dim = problem->prior->latent_dim, n = problem->prior->length;
    *search =
        (LatentSearch){problem,
                       generator_create(job->scratch, problem->prior,
                                        signal_whitener(problem->observation), starts, job->error),
                       starts,
                       dim,
                       n,
                       .points = NEW(job->scratch, float, starts *dim),
                       .gradients = NEW(job->scratch, float, starts *dim),
                       .outputs = NEW(job->scratch, float, starts *n),
                       .images = NEW(job->scratch, float, starts *n),
                       .values = NEW(job->scratch, double, starts)};
    TRY(job_memory(job));
    LaneRngs rngs = lanes_open((RngKey){job->seed, PURPOSE_START, 1});
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        for (int64_t i = 0; i < starts; i++) {
            if (i % 2 == 0)
                kernels()->draw(&rngs, DRAW_NORMAL, search->points + i * dim, dim);
            else
                scale_f32(search->points + i * dim, -1, search->points + (i - 1) * dim, dim);
        }
        TRY(generator_forward(search->generator, search->points, starts, search->outputs));
        double energy = dot_f32(search->outputs, search->outputs, n);
        if (!isfinite(energy))
            return BAD_DATA(job->error, "the prior's output is NaN or overflows");
        if (energy > 0) return PLANTED_OK;
    }
    return BAD_DATA(job->error, "the prior's output is zero wherever the data vary");
}

planted_status search_finish(LatentSearch *search, Solution *solution) {
    rescale(search->values, -1, search->starts);
    solution->latent = search->points + largest_at(search->values, search->starts) * search->dim;
    TRY(generator_unit_forward(search->generator, solution->latent, 1, solution->direction));

    return PLANTED_OK;
}
