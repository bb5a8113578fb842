#include "spike/data_matrix.h"

#include "base/matrix.h"
#include "linalg/vectors.h"

#include <omp.h>

enum {
    TILE_ROWS_MAX = 256, /* float32 sums move to double this often */
    STAGE_FLOATS = 1 << 16,
    SLAB_FLOATS_MIN = 1 << 18,
    SLABS_MAX = 64,
    FUSED_VECTORS = 2,  /* that one fused pass carries */
    FUSED_COUNT_MAX = 4 /* beyond this, matrix products win */
};

/* Copies standardised rows, walking the source along its shorter stride. */
static Rows stage_rows(const DataMatrix *data, int64_t first, int64_t count, float *stage) {
    const planted_matrix m = data->matrix;
    const double gain = data->gain, *mean = data->mean;
    const int64_t n = m.columns;
    for (int64_t i = 0; m.column_stride == 1 && i < count; i++) {
        int64_t at = (first + i) * m.row_stride;
        if (m.type == PLANTED_FLOAT32)
            mix_f32(stage + i * n, gain, (const float *)m.data + at, -gain, data->mean_f32, n);
        else
            for (int64_t j = 0; j < n; j++)
                stage[i * n + j] = (float)((((const double *)m.data)[at + j] - mean[j]) * gain);
    }
    for (int64_t j = 0; m.column_stride != 1 && j < n; j++)
        for (int64_t i = 0; i < count; i++)
            stage[i * n + j] = (float)((matrix_at(&m, first + i, j) - mean[j]) * gain);
    return (Rows){stage, count, n, n};
}

/* The tile that starts at row `first` and ends by `end`. Direct rows are not yet standardised. */
static Rows tile_at(const DataMatrix *data, int64_t first, int64_t end) {
    const planted_matrix *m = &data->matrix;
    int64_t count = smaller(data->tile_rows, end - first);
    if (data->direct)
        return (Rows){(const float *)m->data + first * m->row_stride, count, m->columns,
                      m->row_stride};
    return stage_rows(data, first, count,
                      data->stages + omp_get_thread_num() * data->tile_rows * m->columns);
}

/* Sums over all rows into `slab_sums`: Y'Y v for the prepared vectors, or with none, the moments.
 */
static void sum_over_rows(DataMatrix *data, int vectors) {
    const int64_t n = data->matrix.columns, size = (vectors ? vectors : 2) * n;
    const float *shift = data->direct ? data->mean_f32 : data->zeros;
#pragma omp parallel for num_threads(data->threads) if (data->threads > 1)
    for (int64_t slab = 0; slab < data->slabs; slab++) {
        float *sums = data->tile_sums + omp_get_thread_num() * round_up(2 * n, 16);
        double *total = data->slab_sums + slab * size;
        int64_t end = smaller((slab + 1) * data->slab_rows, data->matrix.rows);
        ZERO(total, size);
        for (int64_t first = slab * data->slab_rows; first < end; first += data->tile_rows) {
            Rows rows = tile_at(data, first, end);
            ZERO(sums, size);
            if (vectors)
                kernels()->gram_pass(&rows, data->direct && !data->centers_late ? shift : NULL,
                                     data->vectors, vectors, sums);
            else
                kernels()->column_moments(&rows, shift, data->direct ? (float)data->gain : 1, sums,
                                          sums + n);
            for (int64_t j = 0; j < size; j++)
                total[j] += sums[j];
        }
    }
    for (int64_t slab = 1; slab < data->slabs; slab++)
        add_scaled(data->slab_sums, 1, data->slab_sums + slab * size, size);
}

/* From a few rows spread through the data, or from more if those are flat. */
static double choose_gain(const planted_matrix *matrix, const double *shift) {
    const int64_t spread = divide_up(matrix->rows, 4);
    double largest = 0;
    for (int64_t start = spread - 1; start >= 0 && largest == 0; start--)
        for (int64_t i = start; i < matrix->rows; i += spread)
            for (int64_t j = 0; j < matrix->columns; j++) {
                double size = fabs(matrix_at(matrix, i, j) - shift[j]);
                if (size > largest) largest = size;
            }
    int limit = matrix->type == PLANTED_FLOAT32 ? 120 : 1000;
    return largest > 0 ? exp2(clamp(-logb(largest), -limit, limit)) : 1;
}

static planted_status allocate(const Job *job, const planted_matrix *matrix, DataMatrix *data) {
    const int64_t n = matrix->columns;
    *data = (DataMatrix){.matrix = *matrix,
                         .direct = matrix->type == PLANTED_FLOAT32 && matrix->column_stride == 1};
    data->tile_rows = data->direct ? TILE_ROWS_MAX
                                   : smaller(larger(16, STAGE_FLOATS / n),
                                             smaller(TILE_ROWS_MAX, divide_up(matrix->rows, 16)));
    data->slabs = 1;
    while (data->slabs < SLABS_MAX &&
           matrix->rows / (2 * data->slabs) >= larger(TILE_ROWS_MAX, SLAB_FLOATS_MIN / n))
        data->slabs *= 2;
    data->slab_rows = divide_up(matrix->rows, data->slabs);
    data->threads = (int)smaller(job->threads, data->slabs);
    data->mean = NEW(job->scratch, double, n);
    data->energies = NEW(job->scratch, double, n);
    data->mean_f32 = NEW(job->scratch, float, n);
    data->zeros = NEW(job->scratch, float, n);
    data->vectors = NEW(job->scratch, float, FUSED_VECTORS *n);
    data->tile_sums = NEW(job->scratch, float, data->threads *round_up(2 * n, 16));
    data->slab_sums = NEW(job->scratch, double, data->slabs * 2 * n);
    if (!data->direct) data->stages = NEW(job->scratch, float, data->threads * data->tile_rows * n);
    return job_memory(job);
}

planted_status data_open(const Job *job, const planted_matrix *matrix, bool center,
                         DataMatrix *data) {
    const int64_t n = matrix->columns;
    TRY(allocate(job, matrix, data));
    /* Moments about the first row do not cancel, and are exactly zero for a constant column. */
    if (center) matrix_read_row(matrix, 0, data->mean);
    narrow(data->mean_f32, data->mean, n);
    data->gain = choose_gain(matrix, data->mean);
    sum_over_rows(data, 0);
    if (!isfinite(mean_of(data->slab_sums, 2 * n))) {
        TRY(matrix_check_finite(matrix, "the data", job->error));
        return BAD_DATA(job->error,
                        "some entries of the data are over 1e18 times the size of others");
    }
    double mean_energy = 0;
    for (int64_t j = 0; j < n; j++) {
        double offset = center ? data->slab_sums[j] / (double)matrix->rows : 0;
        data->mean[j] += offset / data->gain;
        data->energies[j] = fmax(0, data->slab_sums[n + j] - offset * data->slab_sums[j]);
        if (data->mean[j] != 0)
            mean_energy +=
                square(data->mean[j] * data->gain) * (double)matrix->rows / data->energies[j];
    }
    data->centers_late = data->direct && mean_energy < 0.1 * (double)n;
    narrow(data->mean_f32, data->mean, n);
    return PLANTED_OK;
}

planted_status data_check_symmetric(const DataMatrix *data, planted_error *error) {
    enum { BLOCK = 16 };
    const planted_matrix m = data->matrix;
    const int64_t n = m.columns;
    /* Wide enough for rounding in print, and far below the noise. */
    const double slack = 1e-3 * sqrt(mean_of(data->energies, n) / (double)n) / data->gain;
    for (int64_t top = 0; top < n; top += BLOCK)
        for (int64_t j = top; j < n; j++)
            for (int64_t i = top, end = smaller(top + BLOCK, j); i < end; i++) {
                double above = matrix_at(&m, i, j), below = matrix_at(&m, j, i);
                if (fabs(above - below) > slack)
                    return BAD_DATA(error,
                                    "a Wigner matrix must be symmetric, but row %" PRId64
                                    ", column %" PRId64 " holds %g and its mirror image %g",
                                    i + 1, j + 1, above, below);
            }
    return PLANTED_OK;
}

static planted_status gram_by_products(const Job *job, const DataMatrix *data, const float *in,
                                       int64_t count, float *out) {
    const ArenaBlock *mark = job->scratch->newest;
    const int64_t n = data->matrix.columns, height = larger(8, smaller(128, (1 << 22) / n));
    float *stage = NEW(job->scratch, float, height *n),
          *scores = NEW(job->scratch, float, height *count);
    const float *packed = in ? pack_matrix(job->scratch, transposed(in, n), n, count) : NULL;
    TRY(job_memory(job));
    for (int64_t first = 0; first < data->matrix.rows; first += height) {
        Rows tile = stage_rows(data, first, smaller(height, data->matrix.rows - first), stage);
        if (in)
            multiply((Product){tile.count, count, n, by_rows(stage, n), .packed = packed,
                               .out = scores, .out_stride = count},
                     job->threads);
        multiply((Product){count, n, tile.count, transposed(in ? scores : stage, count),
                           by_rows(stage, n), .out = out, .out_stride = n, .accumulate = first > 0},
                 job->threads);
    }
    arena_rewind(job->scratch, mark);
    return PLANTED_OK;
}

planted_status data_gram(const Job *job, DataMatrix *data, double factor, const float *in,
                         int64_t count, float *out) {
    const int64_t n = data->matrix.columns;
    if (!in || count > FUSED_COUNT_MAX) {
        TRY(gram_by_products(job, data, in, count, out));
        scale_f32(out, factor, out, count * n);
        return PLANTED_OK;
    }
    const double gain = data->direct ? data->gain : 1;
    for (int64_t done = 0; done < count; done += FUSED_VECTORS) {
        int vectors = (int)smaller(FUSED_VECTORS, count - done);
        scale_f32(data->vectors, gain, in + done * n, vectors * n);
        sum_over_rows(data, vectors);
        for (int v = 0; data->centers_late && v < vectors; v++) {
            double mean_score = dot_f32(data->mean_f32, data->vectors + v * n, n);
            add_scaled(data->slab_sums + v * n, -(double)data->matrix.rows * mean_score, data->mean,
                       n);
        }
        rescale(data->slab_sums, gain * factor, vectors * n);
        narrow(out + done * n, data->slab_sums, vectors * n);
    }
    return PLANTED_OK;
}

void data_product(DataMatrix *data, double factor, const float *in, int64_t count, float *out) {
    const int64_t n = data->matrix.columns, height = smaller(data->tile_rows, count > 1 ? 32 : n);
#pragma omp parallel for num_threads(data->threads) if (data->threads > 1)
    for (int64_t first = 0; first < n; first += height) {
        Rows rows = tile_at(data, first, smaller(first + height, n));
        for (int64_t v = 0; v < count; v++)
            kernels()->dot_rows(&rows, NULL, in + v * n, out + v * n + first);
    }
    scale_f32(out, factor * (data->direct ? data->gain : 1), out, count * n);
}
