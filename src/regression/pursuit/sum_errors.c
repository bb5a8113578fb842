#include "regression/pursuit/sum_errors.h"

#include "linalg/dense.h"
#include "linalg/vectors.h"
#include "regression/inference/sandwich.h"
#include "regression/pursuit/descent.h"
#include "regression/pursuit/penalties.h"
#include "regression/pursuit/tiles.h"

_Static_assert((int)TILE_ROWS == (int)SANDWICH_TILE, "the sandwich asks for a tile at a time");

/* A derivative is a central difference over this many standard deviations. Its error, of the order
 * of the square, then matches the rounding of float32 over the step. */
static const double difference_step = 5e-3;

typedef struct {
    Tile *tile;
    const float *root; /* transposed, and packed for `multiply` */
} Whitening;

static void whiten_rows(void *context, const Subset *listed, float *rows, float *residuals) {
    const Whitening *w = context;
    Tile *tile = w->tile;
    const int64_t size = tile->layout.size;
    tile_load(tile, listed, 0);
    tile_weigh(tile, residuals);
    multiply((Product){tile->count, size, size, by_rows(tile->jacobian, tile->pitch),
                       .packed = w->root, .out = rows, .out_stride = size},
             1);
}

planted_status sum_covariance(const Sum *sum, Covariance *c) {
    const Job *job = sum_job(sum);
    const int64_t size = sum_layout(sum).size, area = size * size;
    double *matrix = NEW(job->scratch, double, area);
    const ArenaBlock *mark = job->scratch->newest;
    double *root = NEW(job->scratch, double, 3 * area), *meat = root + area, *work = meat + area;
    float *narrowed = NEW(job->scratch, float, area);
    TRY(job_memory(job));
    TRY(sum_information(sum, matrix));
    if (!cholesky(matrix, size)) return PLANTED_OK;
    cholesky_root(matrix, size, root);
    narrow(narrowed, root, area);
    Whitening w = {tile_create(sum),
                   pack_matrix(job->scratch, transposed(narrowed, size), size, size)};
    TRY(job_memory(job));
    *c = (Covariance){matrix, .size = size};
    TRY(sandwich_meat(&(Influences){job, &sum->columns.sample->response, size, 0,
                                    sqrt(sum->dispersion), whiten_rows, &w},
                      meat, &c->effective_groups));
    /* The penalties are priors, whose variance stands for their bias. */
    add_sum_penalties(sum, ZERO(matrix, area), NULL, work);
    matrix_product(size, size, size, 1, root, AS_IS, matrix, AS_IS, 0, work);
    matrix_product(size, size, size, sum->dispersion, work, AS_IS, root, TRANSPOSED, 1, meat);
    matrix_product(size, size, size, 1, meat, AS_IS, root, AS_IS, 0, work);
    matrix_product(size, size, size, 1, root, TRANSPOSED, work, AS_IS, 0, matrix);
    if (!isfinite(mean_of(matrix, area))) c->matrix = NULL;
    arena_rewind(job->scratch, mark);
    return PLANTED_OK;
}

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

static void find_effect(Contrast *c, int64_t first, int64_t end, int64_t j, bool is_binary,
                        Effects out) {
    const Inference *f = c->inference;
    const double gap = f->design->terms[j].high - f->design->terms[j].low;
    c->value = 0;
    ZERO(c->gradient, c->tile->layout.size);
    for (int64_t row = 0; row < f->design->rows; row += TILE_ROWS)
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
