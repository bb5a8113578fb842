#include "prior/fit/clusters.h"

#include "linalg/subspace.h"
#include "linalg/vectors.h"
#include "prior/fit/fit.h"

/* Clusters that a thread fits between two reports of progress. */
enum { CLUSTERS_PER_REPORT = 4 };

static planted_status fit_cluster(Rows rows, const int32_t *labels, int64_t j, Mixture *m,
                                  Arena *scratch) {
    const int64_t n = m->length;
    int64_t size = 0;
    for (int64_t i = 0; i < rows.count; i++)
        size += labels[i] == j;
    float *members = NEW(scratch, float, size *n), *mean = m->means + j * n;
    TRY(arena_check(scratch, NULL));
    double energies[RANK_MAX], total = 0;
    for (int64_t i = 0; i < rows.count; i++)
        if (labels[i] == j) add_scaled_f32(mean, 1 / (double)size, rows.data + i * rows.stride, n);
    for (int64_t i = 0, at = 0; i < rows.count; i++) {
        if (labels[i] != j) continue;
        mix_f32(members + at, 1, rows.data + i * rows.stride, -1, mean, n);
        total += dot_f32(members + at, members + at, n);
        at += n;
    }
    TRY(principal_directions((Rows){members, size, n, n}, m->rank, m->factors + j * m->rank * n,
                             energies, scratch, NULL));
    narrow(m->variances + j * m->rank, energies, m->rank);
    m->weights[j] = (float)size / (float)rows.count;
    m->remainders[j] = (float)(total / (double)size);
    return PLANTED_OK;
}

planted_status fit_clusters(const Job *job, Rows rows, Mixture *m) {
    int32_t *labels = NEW(job->scratch, int32_t, rows.count);
    TRY(job_memory(job));
    TRY(cluster_rows(job, rows, &m->clusters, labels));
    TRY(mixture_allocate(m, job->scratch, job->error));
    for (int64_t first = 0, batch = CLUSTERS_PER_REPORT * (int64_t)job->threads;
         first < m->clusters; first += batch) {
        bool fitted = true;
#pragma omp parallel for num_threads(job->threads) schedule(dynamic) reduction(&& : fitted)
        for (int64_t j = first; j < smaller(first + batch, m->clusters); j++) {
            Arena scratch = {0};
            fitted = fit_cluster(rows, labels, j, m, &scratch) == PLANTED_OK && fitted;
            arena_release(&scratch);
        }
        if (!fitted) return NO_MEMORY(job->error);
        TRY(job_progress(job, "fitting clusters",
                         fmin(1, (double)(first + batch) / (double)m->clusters)));
    }
    return PLANTED_OK;
}
