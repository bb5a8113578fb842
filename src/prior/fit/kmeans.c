#include "linalg/vectors.h"
#include "prior/fit/fit.h"

/* Budgets. The clusters only need to be compact, because each then gets factors of its own.
 * bench/prior_constants.py varies the rounds. */
enum {
    ROUNDS = 15,           /* of Lloyd's algorithm */
    ROWS_PER_CENTER = 200, /* a centre's standard error is then 7% of its cluster's spread */
    SEEDING_ROWS_PER_CENTER = 20
};

/* The squared distance between opposite unit rows. */
static const double distance_max = 4;

typedef struct {
    const Job *job;
    int64_t count, length;
    float *centers, *overlaps;
    double *half_energies;
    int64_t *sizes;
} Centers;

/* k-means++ (Arthur and Vassilvitskii), for unit rows. */
static void seed_centers(Centers *c, Rows rows, double *distances) {
    Rng rng = rng_open((RngKey){c->job->seed, PURPOSE_START, (uint64_t)c->count});
    for (int64_t i = 0; i < rows.count; i++)
        distances[i] = distance_max;
    for (int64_t j = 0; j < c->count; j++) {
        int64_t pick = 0;
        double left = rng_uniform(&rng) * mean_of(distances, rows.count) * (double)rows.count;
        for (; pick + 1 < rows.count && left > distances[pick]; pick++)
            left -= distances[pick];
        COPY(c->centers + j * c->length, rows.data + pick * rows.stride, c->length);
        kernels()->dot_rows(&rows, NULL, c->centers + j * c->length, c->overlaps);
        for (int64_t i = 0; i < rows.count; i++)
            distances[i] = clamp(2 - 2 * c->overlaps[i], 0, distances[i]);
    }
}

static void assign(Centers *c, Rows rows, int32_t *labels) {
    multiply((Product){rows.count, c->count, c->length, by_rows(rows.data, rows.stride),
                       transposed(c->centers, c->length), .out = c->overlaps,
                       .out_stride = c->count},
             c->job->threads);
    for (int64_t j = 0; j < c->count; j++)
        c->half_energies[j] =
            dot_f32(c->centers + j * c->length, c->centers + j * c->length, c->length) / 2;
    ZERO(c->sizes, c->count);
    for (int64_t i = 0; i < rows.count; i++) {
        const float *overlaps = c->overlaps + i * c->count;
        int32_t best = 0;
        for (int32_t j = 1; j < c->count; j++)
            if (overlaps[j] - c->half_energies[j] > overlaps[best] - c->half_energies[best])
                best = j;
        c->sizes[labels[i] = best]++;
    }
}

static void recenter(Centers *c, Rows rows, const int32_t *labels) {
    ZERO(c->centers, c->count * c->length);
    for (int64_t i = 0; i < rows.count; i++)
        add_scaled_f32(c->centers + labels[i] * c->length, 1 / (double)c->sizes[labels[i]],
                       rows.data + i * rows.stride, c->length);
}

/* Removes the centres that have too few rows, though never the last. Returns whether it removed
 * any. */
static bool dissolve_small(Centers *c) {
    const int64_t before = c->count;
    for (int64_t j = before - 1; j >= 0 && c->count > 1; j--) {
        if (c->sizes[j] >= MEMBERS_MIN) continue;
        c->count--;
        if (j < c->count)
            COPY(c->centers + j * c->length, c->centers + c->count * c->length, c->length);
    }
    return c->count < before;
}

planted_status cluster_rows(const Job *job, Rows rows, int64_t *clusters, int32_t *labels) {
    Arena *arena = job->scratch;
    const ArenaBlock *mark = arena->newest;
    const int64_t count = *clusters;
    Rows sample = {rows.data, smaller(rows.count, ROWS_PER_CENTER * count), rows.width,
                   rows.stride},
         few = sample;
    few.count = smaller(rows.count, SEEDING_ROWS_PER_CENTER * count);
    Centers c = {job,
                 count,
                 rows.width,
                 NEW(arena, float, count *rows.width),
                 NEW(arena, float, rows.count *count),
                 NEW(arena, double, count),
                 NEW(arena, int64_t, count)};
    double *distances = NEW(arena, double, few.count);
    TRY(job_memory(job));
    seed_centers(&c, few, distances);
    for (int round = 0; round < ROUNDS && count > 1; round++) {
        assign(&c, sample, labels);
        recenter(&c, sample, labels);
        TRY(job_progress(job, "clustering", (round + 1.0) / ROUNDS));
    }
    do
        assign(&c, rows, labels);
    while (dissolve_small(&c));
    *clusters = c.count;
    arena_rewind(arena, mark);
    return PLANTED_OK;
}
