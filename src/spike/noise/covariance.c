#include "spike/noise/covariance.h"

#include "linalg/vectors.h"
#include "spike/data/visit.h"

/* Forming the covariance costs about one pass for each so many columns, and for more of them if the
 * data outgrow the cache, since a pass then waits for memory. It is allowed this share of the
 * data's memory, or else these bytes. All of these only trade time for memory. */
enum { COLUMNS_PER_CACHED_PASS = 10, COLUMNS_PER_PASS = 25, CACHED_CELLS_MAX = 1 << 22 };
static const double covariance_share_max = 0.15, covariance_bytes_max = 48e6;

static void add_weighted(const void *weights, const Tile *tile) {
    const int64_t n = tile->data->matrix.columns;
    for (int64_t i = 0; i < tile->count; i++) {
        const double weight = ((const float *)weights)[tile->first + i];
        for (int64_t j = 0; weight > 0 && j < n; j++)
            tile->sums[j] += weight * tile->rows[i * n + j];
        tile->sums[n] += weight;
    }
}

/* A part is centred on its own mean. The mean of all rows would make it depend on the other
 * part. */
static planted_status open_part(WhitenedCovariance *c, int set) {
    const Job *job = c->samples->job;
    DataMatrix *data = &c->samples->sets[set];
    const int64_t n = c->samples->length;
    float *weights = NEW(job->scratch, float, data->matrix.rows);
    double *sums = NEW(job->scratch, double, n + 1);
    if (data->centered) c->part_sums[set] = NEW(job->scratch, float, n);
    TRY(job_memory(job));
    for (int64_t i = 0; i < data->matrix.rows; i++)
        if (part_has(c->selection.of[set], data->share.first_row + i))
            weights[i] = (float)data_weight(data, i);
    c->weights[set] = weights;
    if (!data->centered) return PLANTED_OK;
    TRY(data_visit(job, data, &(Visitor){add_weighted, weights, .sum_count = n + 1}, sums));
    if (sums[n] > 0) kernels()->narrow(c->part_sums[set], sums, NULL, 1 / sqrt(sums[n]), n);
    return PLANTED_OK;
}

planted_status whitened_open(Samples *s, Selection selection, const Whitener *whitener,
                             int64_t capacity, WhitenedCovariance *c) {
    Arena *arena = s->job->scratch;
    *c = (WhitenedCovariance){s, selection, whitener, .freedom = selection_freedom(s, selection)};
    for (int set = 0; set < s->set_count; set++) {
        c->weights[set] = s->sets[set].weights;
        if (selection.of[set] != ALL_ROWS && selection.of[set] != NO_ROWS) TRY(open_part(c, set));
    }
    if (!whitener_is_identity(whitener) || selection.of[BACKGROUND] != NO_ROWS) {
        c->filters = NEW(arena, float, capacity * s->length);
        c->images = NEW(arena, float, capacity * s->length);
    }
    return job_memory(s->job);
}

static planted_status apply_set(WhitenedCovariance *c, int set, const float *in, int64_t count,
                                float *out) {
    const int64_t n = c->samples->length;
    if (in && c->formed && count == 1)
        kernels()->dot_rows(&(Rows){c->formed, n, n, n}, NULL, in, out);
    if (in && c->formed && count > 1)
        multiply((Product){count, n, n, by_rows(in, n), by_rows(c->formed, n), .out = out,
                           .out_stride = n},
                 c->samples->job->threads);
    if (in && c->formed) return PLANTED_OK;
    const double factor = square(set_scale(c->samples, set)) / c->freedom;
    TRY(data_gram(c->samples->job, &c->samples->sets[set], c->weights[set], factor, in, count,
                  out));
    const float *sums = c->part_sums[set];
    for (int64_t v = 0; sums && v < count; v++)
        add_scaled_f32(out + v * n, -factor * dot_f32(sums, in + v * n, n), sums, n);
    return PLANTED_OK;
}

planted_status whitened_apply(WhitenedCovariance *c, const float *in, int64_t count, float *out) {
    if (!c->filters) return apply_set(c, DATA, in, count, out);
    const Whitener *w = c->whitener;
    const int64_t n = w->length;
    for (int64_t v = 0; v < count; v++)
        whiten_transposed(w, COPY(out, in + v * n, n), c->filters + v * n);
    ZERO(c->images, count * n);
    for (int set = 0; set < c->samples->set_count; set++) {
        if (c->selection.of[set] == NO_ROWS) continue;
        TRY(apply_set(c, set, c->filters, count, out));
        add_scaled_f32(c->images, 1, out, count * n);
    }
    for (int64_t v = 0; v < count; v++)
        whiten(w, c->images + v * n, out + v * n);
    return PLANTED_OK;
}

typedef struct {
    const float *filters; /* packed */
    int64_t count;
} Reduction;

static void add_score_products(const void *context, const Tile *tile) {
    const Reduction *r = context;
    const int64_t n = tile->data->matrix.columns, k = r->count;
    float *scores = tile->scratch, *products = scores + VISIT_ROWS * k;
    multiply((Product){tile->count, k, n, by_rows(tile->rows, n), .packed = r->filters,
                       .out = scores, .out_stride = k},
             1);
    for (int64_t i = 0; tile->data->weights && i < tile->count; i++)
        scale_f32(scores + i * k, sqrt(data_weight(tile->data, tile->first + i)), scores + i * k,
                  k);
    multiply((Product){k, k, tile->count, transposed(scores, k), by_rows(scores, k),
                       .out = products, .out_stride = k},
             1);
    for (int64_t i = 0; i < k * k; i++)
        tile->sums[i] += products[i];
}

planted_status whitened_reduce(WhitenedCovariance *c, const float *in, int64_t count, double *out) {
    const Job *job = c->samples->job;
    const ArenaBlock *mark = job->scratch->newest;
    const int64_t n = c->samples->length;
    float *filters = NEW(job->scratch, float, (count + 1) * n), *spare = filters + count * n;
    TRY(job_memory(job));
    for (int64_t v = 0; v < count; v++)
        whiten_transposed(c->whitener, COPY(spare, in + v * n, n), filters + v * n);
    const Reduction task = {pack_matrix(job->scratch, transposed(filters, n), n, count), count};
    TRY(job_memory(job));
    TRY(data_visit(job, &c->samples->sets[DATA],
                   &(Visitor){add_score_products, &task, (VISIT_ROWS + count) * count,
                              .sum_count = count * count},
                   ZERO(out, count * count)));
    rescale(out, square(set_scale(c->samples, DATA)) / c->freedom, count * count);
    arena_rewind(job->scratch, mark);
    return PLANTED_OK;
}

planted_status whitened_expect(WhitenedCovariance *c, int64_t passes) {
    const DataMatrix *data = &c->samples->sets[DATA];
    /* Whitening would magnify the rounding of a covariance that was formed before it. */
    if (c->formed || !whitener_is_diagonal(c->whitener) || c->selection.of[DATA] != ALL_ROWS ||
        c->selection.of[BACKGROUND] != NO_ROWS)
        return PLANTED_OK;
    const int64_t n = c->samples->length;
    const double columns = (double)n, rows = (double)data->all_rows,
                 cost = columns / (rows * columns > CACHED_CELLS_MAX ? COLUMNS_PER_PASS
                                                                     : COLUMNS_PER_CACHED_PASS);
    const bool is_cheaper = (double)passes * (1 - columns / rows) > cost,
               is_small = (columns < covariance_share_max * rows && !data->matrix.streamed &&
                           !data->share.sum) ||
                          square(columns) * sizeof(float) < covariance_bytes_max;
    if (!is_cheaper || !is_small) return PLANTED_OK;
    c->formed = NEW(c->samples->job->scratch, float, n *n);
    TRY(job_memory(c->samples->job));
    return apply_set(c, DATA, NULL, n, c->formed);
}

typedef struct {
    const Whitener *whitener;
    Part part;
} Squares;

static void add_squares(const void *context, const Tile *tile) {
    const Squares *task = context;
    const int64_t n = task->whitener->length;
    float *white = tile->scratch, *squares = white + n;
    ZERO(squares, n);
    for (int64_t i = 0; i < tile->count; i++) {
        if (!part_has(task->part, tile->number + i)) continue;
        whiten(task->whitener, tile->rows + i * n, white);
        scale_f32(white, sqrt(data_weight(tile->data, tile->first + i)), white, n);
        kernels()->multiply_add(squares, white, white, squares, n);
    }
    for (int64_t j = 0; j < n; j++)
        tile->sums[j] += squares[j];
}

planted_status whitened_variances(Samples *s, Selection selection, const Whitener *w,
                                  double *variances) {
    const ArenaBlock *mark = s->job->scratch->newest;
    const int64_t n = s->length;
    double *sums = NEW(s->job->scratch, double, n);
    TRY(job_memory(s->job));
    ZERO(variances, n);
    for (int set = 0; set < s->set_count; set++) {
        const Squares task = {w, selection.of[set]};
        const bool is_known = task.part == ALL_ROWS && whitener_is_diagonal(w);
        if (task.part == NO_ROWS) continue;
        for (int64_t j = 0; j < n; j++)
            sums[j] = is_known ? s->sets[set].energies[j] * square(whitener_diagonal(w, j)) : 0;
        if (!is_known)
            TRY(data_visit(s->job, &s->sets[set],
                           &(Visitor){add_squares, &task, 2 * n, .sum_count = n}, sums));
        add_scaled(variances, square(set_scale(s, set)) / selection_freedom(s, selection), sums, n);
    }
    arena_rewind(s->job->scratch, mark);
    return PLANTED_OK;
}
