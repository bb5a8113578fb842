#include "regression/search/moments.h"

#include "linalg/dense.h"
#include "linalg/vectors.h"

enum { TILE = 256 };

planted_status second_moment(const Sample *s, const double *weights, double cap, double *out) {
    const int64_t r = s->x.rank;
    const ArenaBlock *mark = s->job->scratch->newest;
    float *tile = NEW(s->job->scratch, float, TILE *r), *sums = NEW(s->job->scratch, float, r *r);
    TRY(job_memory(s->job));
    for (int64_t first = 0; first < s->response.rows; first += TILE) {
        const int64_t count = smaller(TILE, s->response.rows - first);
        const float *z = s->x.z + first * r;
        for (int64_t i = 0; i < count; i++) {
            double energy = dot_f32(z + i * r, z + i * r, r);
            scale_f32(tile + i * r, weights[first + i] * (energy > cap ? cap / energy : 1),
                      z + i * r, r);
        }
        multiply((Product){r, r, count, transposed(tile, r), by_rows(z, r), .out = sums,
                           .out_stride = r, .accumulate = first > 0, .lower = true},
                 1);
        TRY(job_poll(s->job));
    }
    widen(out, sums, r * r);
    mirror_lower(out, r);
    arena_rewind(s->job->scratch, mark);
    return PLANTED_OK;
}

planted_status extreme_eigenvectors(const Sample *s, double *matrix, double *vectors,
                                    double *extremes) {
    const int64_t r = s->x.rank;
    double *values = NEW(s->job->scratch, double, r);
    TRY(job_memory(s->job));
    TRY(symmetric_eigen(matrix, r, values, s->job->error));
    TRY(job_poll(s->job));
    COPY(vectors, matrix, r);
    COPY(vectors + r, matrix + (r - 1) * r, r);
    extremes[0] = values[0];
    extremes[1] = values[r - 1];
    return PLANTED_OK;
}
