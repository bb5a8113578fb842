#include "spike/detection/mismatch.h"

#include "linalg/subspace.h"
#include "linalg/vectors.h"
#include "spike/solvers/methods.h"

/* These two are empirical. bench/spike_constants.py varies each, on spikes that are partly the
 * prior's and partly foreign. */

/* A spike is unlike the prior if the prior accounts for less than this much of what it does for its
 * own signals. Near 1 it would flag those signals too, and a low value misses foreign spikes. */
static const double typical_share_min = 0.68;

/* Message passing estimates the rest of a spike from the data, so it survives a mismatch. It gives
 * way to a learned prior only if the prior accounts for less than this share of the energy. */
static const double useful_share_min = 0.4;

bool is_unlike_prior(const Bank *bank, double share) {
    return share < typical_share_min * (1 - whitened_misfit(bank, prior_misfit(bank->prior)));
}

/* Of the energy of the spikes that PCA sees, the share that lies in the span of the prior's parts.
 * A lower bound stands in, if that already clears the prior. */
static planted_status described_share(const Problem *problem, const Solution *solutions,
                                      double *share) {
    const Job *job = problem->job;
    Observation *o = problem->observation;
    const int64_t n = o->length, k = problem->count;
    float *span = NEW(job->scratch, float, k *n), *images = NEW(job->scratch, float, k *n);
    double visible = 0;
    TRY(job_memory(job));
    for (int j = 0; j < k; j++) {
        const Solution *s = solutions + j;
        COPY(span + j * n, s->described ? s->described : s->direction, n);
        visible += j == 0 || top_is_spike(o, j) ? top_spike(o, j) : 0;
    }
    TRY(orthonormalise(span, k, n, job->scratch, job->error));
    *share = least_energy_along(o, span) / visible;
    if (k == 1 && !is_unlike_prior(problem->bank, *share)) return PLANTED_OK;
    TRY(observation_apply(o, span, k, images));
    *share = dot_f32(span, images, k * n) / visible;
    return PLANTED_OK;
}

planted_status check_against_pca(const Problem *problem, Solution *solution, bool *mismatch) {
    const Job *job = problem->job;

    double share = 0;
    TRY(described_share(problem, solution, &share));
    *mismatch = is_unlike_prior(problem->bank, share);
    const bool gives_way = *mismatch && share < useful_share_min;
    if (*mismatch)
        result_warn(job->result, "the prior accounts for only %.0f%% of %s, so the estimate %s",
                    100 * clamp(share, 0, 1), problem->count > 1 ? "these spikes" : "this spike",
                    gives_way ? "does without it" : "leans on the data alone for the rest");
    if (!gives_way) return PLANTED_OK;
    Problem without = *problem;
    without.prior = NULL;
    without.candidates = &(Candidates){0};
    without.sparse_starts = &(Candidates){0};
    return solve_auto(&without, solution);
}
