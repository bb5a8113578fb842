#include "regression/data/sample.h"

#include "linalg/dense.h"
#include "linalg/vectors.h"
#include "random/rng.h"

enum { TILE = 256 };

/* An eigenvalue's error is a small multiple of 1e-16 of the largest, so one below this share of the
 * largest has under three good digits, and its component is dropped. */
static const double rank_tolerance = 1e-13;

/* Keeps whitening finite when every column is zero in the subset's rows. */
static const double variance_min = 1e-30;

/* Whitening magnifies rounding by the square root of the ratio of the extreme variances. Down to
 * this ratio that is at most 32 times, which leaves float32 five good digits. */
static const double float32_variance_ratio = 1e-3;

/* Some rows and columns of a dataset, and room for a tile of them. */
typedef struct {
    const Dataset *dataset;
    Subset rows, columns;
    double *tile;
} Block;

static bool is_whole(const Block *b) {
    return !b->rows.listed && !b->columns.listed && b->columns.count == b->dataset->width;
}

static const double *tile_of(const Block *b, int64_t first, int64_t count) {
    if (is_whole(b)) return b->dataset->x + first * b->dataset->width;
    for (int64_t i = 0; i < count; i++) {
        const double *row = b->dataset->x + subset_at(&b->rows, first + i) * b->dataset->width;
        for (int64_t j = 0; j < b->columns.count; j++)
            b->tile[i * b->columns.count + j] = row[subset_at(&b->columns, j)];
    }
    return b->tile;
}

/* The sign that LAPACK gives an eigenvector depends on rounding, and the random starts would
 * inherit it. So each axis is turned to have a positive product with a fixed, irregular vector. */
static void orient_axis(double *axis, int64_t width) {
    double product = 0;
    for (int64_t j = 0; j < width; j++)
        product += axis[j] * sqrt((double)j + 2);
    rescale(axis, product < 0 ? -1 : 1, width);
}

/* The principal axes, from x'x, or with more columns than rows from the smaller x x'. */
static planted_status find_axes(const Block *b, Whitened *s) {
    const Dataset *dataset = b->dataset;
    Arena *arena = dataset->job->scratch;
    const int64_t n = b->rows.count, p = b->columns.count, size = smaller(n, p);
    double *gram = NEW(arena, double, size *size), *values = NEW(arena, double, size);
    double *axes = p > n ? NEW(arena, double, n *p) : gram;
    TRY(job_memory(dataset->job));
    const double *all = p > n ? tile_of(b, 0, n) : NULL;
    if (all)
        matrix_product(n, n, p, 1, all, AS_IS, all, TRANSPOSED, 0, gram);
    else if (dataset->gram && is_whole(b))
        COPY(gram, dataset->gram, p * p);
    else
        for (int64_t first = 0; first < n; first += TILE) {
            add_gram(tile_of(b, first, smaller(TILE, n - first)), smaller(TILE, n - first), p,
                     gram);
            TRY(job_poll(dataset->job));
        }
    TRY(job_poll(dataset->job));
    TRY(symmetric_eigen(gram, size, values, dataset->job->error));
    TRY(job_poll(dataset->job));
    s->rank = 1;
    while (s->rank < size && values[s->rank] > rank_tolerance * values[0])
        s->rank++;
    if (all) matrix_product(s->rank, p, n, 1, gram, AS_IS, all, AS_IS, 0, axes);
    for (int64_t k = 0; k < s->rank; k++) {
        orient_axis(axes + k * p, p);
        normalise(axes + k * p, p);
        values[k] = fmax(values[k] / (double)n, variance_min);
    }
    s->axes = axes;
    s->variances = values;
    return PLANTED_OK;
}

typedef struct {
    const Block *block;
    int64_t rank, height;
    const double *whitener;
    const float *packed; /* the same in float32, or NULL if that is too coarse */
    double *tiles, *components;
    float *narrowed; /* these three hold a tile for each thread */
    float *z;
} Whitening;

static void whiten_tile(void *context, Stripe tile) {
    const Whitening *w = context;
    const int64_t p = w->block->columns.count, r = w->rank, place = tile.thread * w->height;
    Block own = *w->block;
    own.tile = w->tiles + place * p;
    const double *rows = tile_of(&own, tile.first, tile.count);
    float *z = w->z + tile.first * r, *narrowed = w->narrowed + place * p;
    if (w->packed) {
        kernels()->narrow(narrowed, rows, NULL, 1, tile.count * p);
        multiply((Product){tile.count, r, p, by_rows(narrowed, p), .packed = w->packed, .out = z,
                           .out_stride = r},
                 1);
    } else {
        double *components = w->components + place * r;
        matrix_product(tile.count, r, p, 1, rows, AS_IS, w->whitener, TRANSPOSED, 0, components);
        narrow(z, components, tile.count * r);
    }
}

static planted_status find_components(const Block *b, Whitened *s) {
    const Job *job = b->dataset->job;
    Arena *arena = job->scratch;
    const int64_t n = b->rows.count, p = b->columns.count, r = s->rank, height = smaller(n, TILE);
    const bool fits_float32 = s->variances[r - 1] > float32_variance_ratio * s->variances[0];
    const Stripes tiles = cut_stripes(job, n, TILE, gram_row_cost(r) + p);
    const int64_t room = tiles.threads * height;
    float *z = NEW(arena, float, n *r);
    const ArenaBlock *mark = arena->newest;
    double *whitener = CLONE(arena, double, s->axes, r *p);
    Whitening w = {b,
                   r,
                   height,
                   whitener,
                   .tiles = NEW(arena, double, room *p),
                   .components = NEW(arena, double, room *r),
                   .narrowed = NEW(arena, float, larger(room, r) * p),
                   .z = z};
    TRY(job_memory(job));
    for (int64_t k = 0; k < r; k++)
        rescale(whitener + k * p, 1 / sqrt(s->variances[k]), p);
    narrow(w.narrowed, whitener, r * p);
    if (fits_float32) w.packed = pack_matrix(arena, transposed(w.narrowed, p), p, r);
    TRY(job_memory(job));
    TRY(stripes_run_stage(&tiles, "whitening", whiten_tile, NULL, &w));
    arena_rewind(arena, mark);
    s->z = z;
    return PLANTED_OK;
}

static planted_status whiten_block(const Dataset *dataset, Subset rows, Subset columns,
                                   Whitened *whitened) {
    const int64_t n = rows.count, p = columns.count;
    *whitened = (Whitened){.columns = columns};
    if (p == 0) return PLANTED_OK;
    const Block block = {dataset, rows, columns,
                         NEW(dataset->job->scratch, double, (p > n ? n : smaller(n, TILE)) * p)};
    TRY(job_memory(dataset->job));
    TRY(find_axes(&block, whitened));
    return find_components(&block, whitened);
}

planted_status sample_whiten(const Dataset *dataset, Subset rows, Subset columns, Sample *s) {
    *s = (Sample){.job = dataset->job, .rows = rows};
    TRY(response_take(dataset->job, &dataset->response, rows.listed, rows.count, &s->response));
    TRY(whiten_block(dataset, rows, (Subset){.count = dataset->linear_width}, &s->linear));
    return whiten_block(dataset, rows, columns, &s->x);
}

static Whitened take_rows(const Job *job, Whitened from, const int64_t *rows, int64_t count,
                          int64_t rank) {
    float *z = NEW(job->scratch, float, count *rank);
    const int64_t copied = z && rank > 0 ? count : 0;
#pragma omp parallel for num_threads(threads_for(job, copied *rank))
    for (int64_t i = 0; i < copied; i++)
        COPY(z + i * rank, from.z + rows[i] * from.rank, rank);
    from.z = z;
    from.rank = rank;
    return from;
}

planted_status sample_take(const Sample *s, const int64_t *rows, int64_t count, int64_t rank,
                           Sample *taken) {
    Arena *arena = s->job->scratch;
    int64_t *listed = NEW(arena, int64_t, count);
    *taken = (Sample){s->job,
                      {.listed = listed, .count = count},
                      .x = take_rows(s->job, s->x, rows, count, rank),
                      .linear = take_rows(s->job, s->linear, rows, count, s->linear.rank)};
    TRY(job_memory(s->job));
    for (int64_t i = 0; i < count; i++)
        listed[i] = subset_at(&s->rows, rows[i]);
    return response_take(s->job, &s->response, rows, count, &taken->response);
}

planted_status sample_draw(const Sample *s, int64_t count, int64_t rank, Sample *drawn) {
    *drawn = *s;
    if (count == s->response.rows && rank == s->x.rank) return PLANTED_OK;
    int64_t *rows = NEW(s->job->scratch, int64_t, count);
    TRY(job_memory(s->job));
    /* Selection sampling (Knuth's Algorithm S), which keeps the rows in order. */
    Rng rng = rng_open((RngKey){s->job->seed, PURPOSE_SHUFFLE, (uint64_t)count});
    for (int64_t i = 0, taken = 0; taken < count; i++)
        if (rng_below(&rng, s->response.rows - i) < count - taken) rows[taken++] = i;
    return sample_take(s, rows, count, rank, drawn);
}

typedef struct {
    const Sample *sample;
    const float *direction;
    float *out;
} Projection;

static void project_stripe(void *context, Stripe stripe) {
    const Projection *p = context;
    const Rows rows = stripe_rows(p->sample, stripe);
    kernels()->dot_rows(&rows, NULL, p->direction, p->out + stripe.first);
}

void sample_project(const Sample *s, const float *direction, float *out) {
    const Stripes stripes = sample_stripes(s);
    stripes_run(&stripes, project_stripe, NULL, &(Projection){s, direction, out});
}

void sample_moment(const Sample *s, const double *weights, double shift, double *out) {
    enum { SPAN = 512 };
    ZERO(out, s->x.rank);
    for (int64_t first = 0; first < s->response.rows; first += TILE) {
        const int64_t count = smaller(TILE, s->response.rows - first);
        float shares[TILE], sums[SPAN];
        for (int64_t i = 0; i < count; i++)
            shares[i] = (float)(weights[first + i] - shift);
        for (int64_t left = 0; left < s->x.rank; left += SPAN) {
            const Rows rows = {s->x.z + first * s->x.rank + left, count,
                               smaller(SPAN, s->x.rank - left), s->x.rank};
            ZERO(sums, rows.width);
            kernels()->add_rows(&rows, NULL, shares, sums);
            for (int64_t k = 0; k < rows.width; k++)
                out[left + k] += sums[k];
        }
    }
}

void add_component(const Whitened *w, int64_t k, double amount, double *coefficients) {
    const int64_t p = w->columns.count;
    const double share = amount / sqrt(w->variances[k]);
    if (!w->columns.listed) add_scaled(coefficients + w->columns.first, share, w->axes + k * p, p);
    for (int64_t j = 0; w->columns.listed && j < p; j++)
        coefficients[w->columns.listed[j]] += share * w->axes[k * p + j];
}

void add_coefficients(const Whitened *w, const double *combination, double *coefficients) {
    for (int64_t k = 0; k < w->rank; k++)
        add_component(w, k, combination[k], coefficients);
}

void direction_of(const Whitened *w, const double *coefficients, double *direction) {
    const int64_t p = w->columns.count;
    const double *axes = w->duals ? w->duals : w->axes;
    for (int64_t k = 0; k < w->rank; k++) {
        direction[k] = 0;
        for (int64_t j = 0; j < p; j++)
            direction[k] += coefficients[subset_at(&w->columns, j)] * axes[k * p + j];
        direction[k] *= sqrt(w->variances[k]);
    }
    if (normalise(direction, w->rank) == 0) direction[0] = 1;
}
