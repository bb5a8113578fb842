#include "regression/pursuit/linearisation.h"

#include "linalg/vectors.h"
#include "regression/data/gram.h"

Linearisation linearisation_create(Arena *arena, int64_t size) {
    /* A scattered row is written in whole vectors, from any column. */
    return (Linearisation){NEW(arena, double, size *size), NEW(arena, double, size),
                           .sums = NEW(arena, float, (size + 2) * round_up(size, 16))};
}

/* A row has only four entries for each curve, so it adds to four of that curve's rows alone. */
static void add_curve_rows(const Tile *tile, int term, int64_t left, float *sums) {
    const int64_t first = tile->layout.curves[term], pitch = tile->pitch,
                  end = first + curve_size(&tile->sum->terms[term].curve);
    Scatter plans[TILE_ROWS];
    for (int64_t i = 0; i < tile->count; i++) {
        plans[i].first = tile->segments[i][term];
        COPY(plans[i].weights, tile->jacobian + i * pitch + first + plans[i].first, BAND);
    }
    kernels()->scatter_rows(&(Rows){tile->jacobian + left, tile->count, end - left, pitch}, plans,
                            NULL, sums + first * pitch + left, pitch);
}

/* Adds the lower triangle, from column `left` on. */
static void add_information(const Tile *tile, int64_t left, float *sums) {
    const int64_t pitch = tile->pitch, dense = tile->layout.curves[0] - left;
    multiply((Product){dense, dense, tile->count, transposed(tile->jacobian + left, pitch),
                       by_rows(tile->jacobian + left, pitch), .out = sums + left * pitch + left,
                       .out_stride = pitch, .accumulate = true, .lower = true},
             1);
    for (int m = 0; m < tile->sum->term_count; m++)
        add_curve_rows(tile, m, left, sums);
}

static void add_scores(Tile *tile, Linearisation *l) {
    float residuals[TILE_ROWS];
    tile_weigh(tile, residuals);
    for (int64_t i = 0; i < tile->count; i++) {
        l->deviance += tile_deviance(tile, i, tile->fits[i].mean);
        l->pearson += square(residuals[i]);
        l->information += tile->fits[i].information;
    }
    kernels()->add_rows(&(Rows){tile->jacobian, tile->count, tile->layout.size, tile->pitch}, NULL,
                        residuals, l->sums + tile->layout.size * tile->pitch);
}

void sum_linearise(Tile *tile, Renewal renewal, Linearisation *l) {
    const Subset *rows = &tile->sum->rows;
    const int64_t size = tile->layout.size, pitch = tile->pitch,
                  left = renewal == RENEWS_ALL      ? 0
                         : renewal == RENEWS_CURVES ? tile->layout.effects
                                                    : size;
    if (left < size) ZERO(l->gram, size * size);
    ZERO(l->scores, size);
    l->deviance = l->pearson = l->information = 0;
    for (int64_t first = 0; first < rows->count;) {
        ZERO(l->sums + left * pitch, (size + 1 - left) * pitch);
        for (const int64_t end = smaller(rows->count, first + FLOAT_ROWS); first < end;
             first += TILE_ROWS) {
            tile_load(tile, rows, first);
            add_scores(tile, l);
            if (left < size) add_information(tile, left, l->sums);
        }
        for (int64_t i = left; i < size; i++)
            for (int64_t j = left; j <= i; j++)
                l->gram[i * size + j] += l->sums[i * pitch + j];
        for (int64_t j = 0; j < size; j++)
            l->scores[j] += l->sums[size * pitch + j];
    }
    if (left < size) mirror_lower(l->gram, size);
}
