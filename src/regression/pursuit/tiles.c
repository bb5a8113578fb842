#include "regression/pursuit/tiles.h"

#include "linalg/vectors.h"

Tile *tile_create(const Sum *sum) {
    Arena *arena = sum_job(sum)->scratch;
    const int64_t r = sum_rank(sum), q = sum->columns.sample->linear.rank;
    Tile *tile = NEW(arena, Tile, 1);
    if (!tile) return NULL;
    tile->layout = sum_layout(sum);
    tile->pitch = round_up(tile->layout.size, 16);
    tile->span = NEW(arena, float, sum->indices *r);
    tile->effects = NEW(arena, float, q);
    tile->z = NEW(arena, float, TILE_ROWS *r);
    tile->linear = NEW(arena, float, TILE_ROWS *q);
    tile->jacobian = NEW(arena, float, TILE_ROWS * tile->pitch);
    if (arena->exhausted) return NULL;
    tile_use(tile, sum);
    return tile;
}

void tile_use(Tile *tile, const Sum *sum) {
    tile->sum = sum;
    narrow(tile->span, sum->span, sum->indices * sum_rank(sum));
    narrow(tile->effects, sum->effects, sum->columns.sample->linear.rank);
}

void tile_load(Tile *tile, const Subset *rows, int64_t first) {
    const Sum *sum = tile->sum;
    const Sample *s = sum->columns.sample;
    const int64_t r = s->x.rank, q = s->linear.rank;
    tile->count = smaller(TILE_ROWS, rows->count - first);
    for (int64_t i = 0; i < tile->count; i++) {
        const int64_t row = tile->rows[i] = subset_at(rows, first + i);
        COPY(tile->z + i * r, s->x.z + row * r, r);
        if (q) COPY(tile->linear + i * q, s->linear.z + row * q, q);
        for (int m = sum->ridge_count; m < sum->term_count; m++)
            tile->cells[i][m] = sum->additive->x[row * sum->additive->width + sum->terms[m].column];
    }
}

/* Sets the indices and the ridge terms' inputs, and starts each value at its linear part. */
static void project(Tile *tile) {
    const Sum *sum = tile->sum;
    const int64_t r = sum_rank(sum), q = sum->columns.sample->linear.rank;
    for (int k = 0; k < sum->indices; k++)
        kernels()->dot_rows(&(Rows){tile->z, tile->count, r, r}, NULL, tile->span + k * r,
                            tile->indices[k]);
    if (q)
        kernels()->dot_rows(&(Rows){tile->linear, tile->count, q, q}, NULL, tile->effects,
                            tile->linear_values);
    widen(tile->values, tile->linear_values, tile->count);
    for (int m = 0; m < sum->ridge_count; m++) {
        double input[TILE_ROWS] = {0};
        for (int k = 0; k < sum->indices; k++)
            for (int64_t i = 0; i < TILE_ROWS; i++)
                input[i] += sum->terms[m].mixture[k] * tile->indices[k][i];
        for (int64_t i = 0; i < tile->count; i++)
            tile->cells[i][m] = input[i];
    }
}

void tile_evaluate(Tile *tile) {
    project(tile);
    for (int m = 0; m < tile->sum->term_count; m++) {
        const Curve *curve = &tile->sum->terms[m].curve;
        for (int64_t i = 0; i < tile->count; i++) {
            const double t = tile->cells[i][m];
            tile->values[i] += t < curve->seen_low || t > curve->seen_high
                                   ? curve_predict(curve, t)
                                   : curve_at(curve, t).value;
        }
    }
}

void tile_differentiate(Tile *tile) {
    const Sum *sum = tile->sum;
    const Layout *layout = &tile->layout;
    const int64_t r = sum_rank(sum), q = sum->columns.sample->linear.rank, indices = sum->indices;
    project(tile);
    for (int64_t i = 0; i < tile->count; i++) {
        float *row = tile->jacobian + i * tile->pitch;
        double slopes[SPAN_MAX] = {0};
        ZERO(row + layout->curves[0], layout->size - layout->curves[0]);
        for (int m = 0; m < sum->term_count; m++) {
            const CurvePoint point = curve_at(&sum->terms[m].curve, tile->cells[i][m]);
            tile->values[i] += point.value;
            tile->segments[i][m] = point.first;
            narrow(row + layout->curves[m] + point.first, point.basis, BAND);
            for (int k = 0; m < sum->ridge_count && k < indices; k++) {
                slopes[k] += sum->terms[m].mixture[k] * point.slope;
                row[layout->mixtures + m * indices + k] = (float)point.slope * tile->indices[k][i];
            }
        }
        for (int k = 0; k < indices; k++)
            scale_f32(row + k * r, slopes[k], tile->z + i * r, r);
        if (q) COPY(row + layout->effects, tile->linear + i * q, q);
    }
}

void tile_weigh(Tile *tile, float *residuals) {
    tile_differentiate(tile);
    for (int64_t i = 0; i < tile->count; i++) {
        const RowFit fit = tile->fits[i] = tile_row(tile, i);
        float *row = tile->jacobian + i * tile->pitch;
        residuals[i] = (float)pearson_residual(fit);
        if (fit.information != 1) scale_f32(row, sqrt(fit.information), row, tile->layout.size);
    }
}

planted_status sum_values(const Sum *sum, Subset rows, double *values) {
    const Job *job = sum_job(sum);
    const ArenaBlock *mark = job->scratch->newest;
    Tile *tile = tile_create(sum);
    TRY(job_memory(job));
    for (int64_t first = 0; first < rows.count; first += TILE_ROWS) {
        tile_load(tile, &rows, first);
        tile_evaluate(tile);
        for (int64_t i = 0; i < tile->count; i++)
            values[tile->rows[i]] = tile->values[i];
    }
    arena_rewind(job->scratch, mark);
    return PLANTED_OK;
}
