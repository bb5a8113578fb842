#include "regression/pursuit/sum_errors.h"

#include "linalg/dense.h"
#include "linalg/vectors.h"
#include "regression/inference/sandwich.h"
#include "regression/pursuit/descent.h"
#include "regression/pursuit/penalties.h"
#include "regression/pursuit/tiles.h"

_Static_assert((int)TILE_ROWS == (int)SANDWICH_TILE, "the sandwich asks for a tile at a time");

typedef struct {
    Tile **tiles;      /* one for each thread */
    const float *root; /* transposed, and packed for `multiply` */
} Whitening;

static void whiten_rows(void *context, int thread, const Subset *listed, float *rows,
                        float *residuals) {
    const Whitening *w = context;
    Tile *tile = w->tiles[thread];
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
    const Response *response = &sum->columns.sample->response;
    const Stripes stripes = cut_gram_stripes(job, group_count(response), size);
    Whitening w = {NEW(job->scratch, Tile *, stripes.threads),
                   pack_matrix(job->scratch, transposed(narrowed, size), size, size)};
    for (int t = 0; w.tiles && t < stripes.threads; t++)
        w.tiles[t] = tile_create(sum);
    TRY(job_memory(job));
    *c = (Covariance){matrix, .size = size};
    TRY(sandwich_meat(
        &(Influences){stripes, response, size, 0, sqrt(sum->dispersion), whiten_rows, &w}, meat,
        &c->effective_groups));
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
