#include "regression/pursuit/sum_effects.h"

#include "linalg/vectors.h"
#include "regression/pursuit/tiles.h"

/* A derivative is a central difference over this many standard deviations. Its error, of the order
 * of the square, then matches the rounding of float32 over the step. */
static const double difference_step = 5e-3;

/* How a row's components move with one standard deviation of a column. */
static void way_of(const Whitened *w, int64_t column, double *way) {
    for (int64_t k = 0; k < w->rank; k++)
        way[k] = w->axes[k * w->columns.count + column - w->columns.first] / sqrt(w->variances[k]);
}

planted_status sum_linear_coefficients(const Inference *f, const Sum *sum, double *coefficients,
                                       double *errors) {
    const Whitened *linear = &sum->columns.sample->linear;
    const Layout layout = sum_layout(sum);
    double *gradient = NEW(sum_job(sum)->scratch, double, layout.size);
    TRY(job_memory(sum_job(sum)));
    for (int64_t j = 0; j < linear->columns.count; j++) {
        const double unit = f->data->y_scale / f->data->scales[j];
        way_of(linear, j, gradient + layout.effects);
        coefficients[j] = unit * dot(gradient + layout.effects, sum->effects, linear->rank);
        if (f->covariance) errors[j] = unit * error_along(f->covariance, gradient);
    }
    return PLANTED_OK;
}

/* A weighted sum of means of the response, each over the rows with one column moved. */
typedef struct {
    const Inference *inference;
    const Symmetrised *symmetrised;
    Tile *tile;
    float *ways, *sums; /* the first has a row for each of the column's terms */
    double *gradient, *work;
    double value;
    /* The mean slope along each index, and then its gradient. */
    double *along_span;
} Contrast;

static void find_ways(Contrast *c, int64_t first, int64_t end) {
    const Sample *s = c->tile->sum->columns.sample;
    const Whitened *w = first < c->inference->design->linear_width ? &s->linear : &s->x;
    for (int64_t j = first; j < end; j++) {
        way_of(w, j, c->work);
        narrow(c->ways + (j - first) * w->rank, c->work, w->rank);
    }
}

static void move_row(Contrast *c, int64_t i, int64_t first, int64_t j, double amount) {
    const Sample *s = c->tile->sum->columns.sample;
    const bool is_linear = first < c->inference->design->linear_width;
    const int64_t rank = is_linear ? s->linear.rank : s->x.rank;
    if (amount != 0)
        add_scaled_f32((is_linear ? c->tile->linear : c->tile->z) + i * rank, amount,
                       c->ways + (j - first) * rank, rank);
}

/* Adds the mean of each of the tile's rows, times its factor. */
static void add_tile(Contrast *c, const double *factors) {
    Tile *tile = c->tile;
    const Response *response = &tile->sum->columns.sample->response;
    float pulls[TILE_ROWS];
    (c->inference->covariance ? tile_differentiate : tile_evaluate)(tile);
    for (int64_t i = 0; i < tile->count; i++) {
        const double mean = tile_row(tile, i).mean,
                     share =
                         factors[i] * weight_of(response, tile->rows[i]) / (double)response->rows;
        c->value += share * mean;
        pulls[i] = (float)(share * family_mean_slope(response->family, mean));
    }
    if (!c->inference->covariance) return;
    kernels()->add_rows(&(Rows){tile->jacobian, tile->count, tile->layout.size, tile->pitch}, NULL,
                        pulls, ZERO(c->sums, tile->pitch));
    for (int64_t k = 0; k < tile->layout.size; k++)
        c->gradient[k] += c->sums[k];
}

/* The step is even on the logarithm's scale, if the column has one. */
static void add_slopes(Contrast *c, int64_t j, int64_t first_row, double side) {
    const Standardised *plain = c->inference->data;
    const Symmetrised *s = c->symmetrised;
    Tile *tile = c->tile;
    const Sum *sum = tile->sum;
    double factors[TILE_ROWS] = {0};
    tile_load(tile, &sum->rows, first_row);
    for (int64_t i = 0; i < tile->count; i++) {
        const double x = plain->centers[j] +
                         plain->scales[j] *
                             plain->dataset.x[tile->rows[i] * plain->dataset.width + j],
                     step = side * difference_step,
                     in_units = step * s->data.scales[j] /
                                (s->logarithms ? logarithm_slope(s->logarithms[j], x) : 1);
        move_row(c, i, j, j,
                 sum->columns.dataset == &plain->dataset ? in_units / plain->scales[j] : step);
        for (int m = sum->ridge_count; m < sum->term_count; m++)
            if (sum->terms[m].column == j) tile->cells[i][m] += step;
        factors[i] = 1 / (2 * in_units);
    }
    add_tile(c, factors);
}

/* Gives every row the lower value of the terms from `first` to `end`, but the higher of `raised`.
 */
static void add_level(Contrast *c, int64_t first, int64_t end, int64_t raised, int64_t first_row,
                      double factor) {
    const Standardised *data = c->inference->data;
    const Term *terms = c->inference->design->terms;
    Tile *tile = c->tile;
    double factors[TILE_ROWS] = {0};
    tile_load(tile, &tile->sum->rows, first_row);
    for (int64_t i = 0; i < tile->count; i++) {
        const double *x = data->dataset.x + tile->rows[i] * data->dataset.width;
        for (int64_t j = first; j < end; j++) /* the terms are centred */
            move_row(c, i, first, j,
                     ((j == raised) - (x[j] > 0)) * (terms[j].high - terms[j].low) /
                         data->scales[j]);
        factors[i] = factor;
    }
    add_tile(c, factors);
}

static planted_status find_slopes_along_span(Contrast *c) {
    Tile *tile = c->tile;
    const Sum *sum = tile->sum;
    const int64_t r = sum_rank(sum), size = tile->layout.size;
    double factors[TILE_ROWS] = {0};
    c->along_span = NEW(sum_job(sum)->scratch, double, sum->indices *(size + 1));
    TRY(job_memory(sum_job(sum)));
    for (int k = 0; k < sum->indices; k++) {
        c->value = 0;
        ZERO(c->gradient, size);
        for (int64_t row = 0; row < sum->rows.count; row += TILE_ROWS)
            for (int side = -1; side <= 1; side += 2) {
                tile_load(tile, &sum->rows, row);
                for (int64_t i = 0; i < tile->count; i++) {
                    add_scaled_f32(tile->z + i * r, side * difference_step, tile->span + k * r, r);
                    factors[i] = side / (2 * difference_step);
                }
                add_tile(c, factors);
            }
        c->along_span[k * (size + 1)] = c->value;
        COPY(c->along_span + k * (size + 1) + 1, c->gradient, size);
    }
    return PLANTED_OK;
}

/* Whether the column moves every row's indices alike, and nothing else. */
static bool acts_through_span(const Contrast *c, int64_t j) {
    const Sum *sum = c->tile->sum;
    const Logarithm *logarithms = c->symmetrised->logarithms;
    for (int m = sum->ridge_count; m < sum->term_count; m++)
        if (sum->terms[m].column == j) return false;
    return j >= c->inference->design->linear_width && !(logarithms && logarithms[j].shift != 0);
}

/* Such a column needs no pass of its own. The part of its way that lies outside the span changes
 * nothing until an index turns towards it. */
static void combine_slopes(Contrast *c, int64_t j) {
    const Sum *sum = c->tile->sum;
    const int64_t r = sum_rank(sum), size = c->tile->layout.size;
    double *way = c->work;
    way_of(&sum->columns.sample->x, j, way);
    rescale(way, 1 / c->inference->data->scales[j], r);
    for (int k = 0; k < sum->indices; k++) {
        const double share = dot(way, sum->span + k * r, r),
                     *along = c->along_span + k * (size + 1);
        c->value += share * along[0];
        add_scaled(c->gradient, share, along + 1, size);
        add_scaled(way, -share, sum->span + k * r, r);
    }
    for (int k = 0; k < sum->indices; k++)
        add_scaled(c->gradient + k * r, c->along_span[k * (size + 1)], way, r);
}

static void find_effect(Contrast *c, int64_t first, int64_t end, int64_t j, bool is_binary,
                        Effects out) {
    const Inference *f = c->inference;
    const double gap = f->design->terms[j].high - f->design->terms[j].low;
    c->value = 0;
    ZERO(c->gradient, c->tile->layout.size);
    const bool is_combined = !is_binary && acts_through_span(c, j);
    if (is_combined) combine_slopes(c, j);
    for (int64_t row = 0; !is_combined && row < f->design->rows; row += TILE_ROWS)
        for (int side = -1; side <= 1; side += 2)
            if (is_binary)
                add_level(c, first, end, side > 0 ? j : -1, row, side / gap);
            else
                add_slopes(c, j, row, side);
    out.effects[j] = f->data->y_scale * c->value;
    out.steps[j] = is_binary ? gap : f->data->scales[j];
    if (f->covariance) out.errors[j] = f->data->y_scale * error_along(f->covariance, c->gradient);
}

planted_status sum_marginal_effects(const Inference *f, const Sum *sum,
                                    const Symmetrised *symmetrised, Effects out) {
    const Job *job = sum_job(sum);
    const int64_t size = sum_layout(sum).size;
    Contrast c = {f,
                  symmetrised,
                  tile_create(sum),
                  .sums = NEW(job->scratch, float, round_up(size, 16)),
                  NEW(job->scratch, double, size),
                  NEW(job->scratch, double, size)};
    TRY(job_memory(job));
    TRY(find_slopes_along_span(&c));
    for (int64_t first = 0, end = 0; first < f->design->width; first = end) {
        const ArenaBlock *mark = job->scratch->newest;
        const bool is_binary = term_is_binary(f->design, f->design->terms + first);
        end = column_end(f->design, first);
        c.ways = NEW(job->scratch, float, (end - first) * size);
        TRY(job_memory(job));
        find_ways(&c, first, end);
        for (int64_t j = first; j < end; j++)
            find_effect(&c, first, end, j, is_binary, out);
        arena_rewind(job->scratch, mark);
        TRY(job_progress(job, "effects", (double)first / (double)f->design->width));
    }
    return PLANTED_OK;
}
