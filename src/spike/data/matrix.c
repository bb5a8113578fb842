#include "spike/data/matrix.h"

#include "base/matrix.h"
#include "base/pager.h"
#include "linalg/vectors.h"
#include "random/rng.h"

#include <omp.h>

/* These sizes set the speed and the memory, and change a result only by rounding. */
enum {
    TILE_ROWS_MAX = 256, /* float32 sums move to double this often */
    STAGE_FLOATS = 1 << 16,
    COPY_FLOATS_MAX = 1 << 23,
    SLAB_FLOATS_MIN = 1 << 18,
    SLABS_MAX = 64,
    FUSED_VECTORS = 2,  /* that one fused pass carries */
    FUSED_COUNT_MAX = 4 /* beyond this, matrix products win */
};

/* Centring after a product is faster, but cancels digits. It is safe while the columns' squared
 * means average under this share of their variances. */
static const double late_mean_share_max = 0.1;

static bool is_altered(const DataMatrix *data) {
    return data->missing.starts || data->limit > 0 || data->dither.levels;
}

static void add_dither(const DataMatrix *data, int64_t i, float *row) {
    enum { CHUNK = 16 * DRAW_BLOCK };
    const Dither *dither = &data->dither;
    const int64_t n = data->matrix.columns;
    LaneRngs rngs = lanes_open((RngKey){dither->seed, PURPOSE_DITHER,
                                        2 * (uint64_t)(data->share.first_row + i) + dither->set});
    for (int64_t first = 0; first < n; first += CHUNK) {
        const int64_t count = smaller(CHUNK, n - first);
        float noise[CHUNK];
        kernels()->draw(&rngs, DRAW_NORMAL, noise, count);
        scale_f32(noise, dither->gain / sqrt(data_weight(data, i)), noise, count);
        kernels()->multiply_add(row + first, noise, dither->levels + first, row + first, count);
    }
}

static void alter_row(const DataMatrix *data, int64_t i, float *row) {
    const MissingCells *missing = &data->missing;
    const float limit = data->limit;
    if (data_weight(data, i) == 0)
        ZERO(row, data->matrix.columns);
    else if (data->dither.levels)
        add_dither(data, i, row);
    for (int64_t at = missing->starts ? missing->starts[i] : 0;
         missing->starts && at < missing->starts[i + 1]; at++)
        row[missing->columns[at]] = missing->values[at];
    for (int64_t j = 0; limit > 0 && j < data->matrix.columns; j++)
        row[j] = row[j] > limit ? limit : row[j] < -limit ? -limit : row[j];
}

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
            kernels()->narrow(stage + i * n, (const double *)m.data + at, mean, gain, n);
    }
    for (int64_t j = 0; m.column_stride != 1 && j < n; j++)
        for (int64_t i = 0; i < count; i++)
            stage[i * n + j] = (float)((matrix_at(&m, first + i, j) - mean[j]) * gain);
    for (int64_t i = 0; is_altered(data) && i < count; i++)
        alter_row(data, first + i, stage + i * n);
    return (Rows){stage, count, n, n};
}

void data_stage(const DataMatrix *data, bool without_dither, int64_t first, int64_t count,
                float *rows) {
    if (without_dither && data->dither.levels) {
        DataMatrix bare = *data;
        bare.dither.levels = NULL;
        stage_rows(&bare, first, count, rows);
    } else if (data->copy)
        COPY(rows, data->copy + first * data->matrix.columns, count * data->matrix.columns);
    else
        stage_rows(data, first, count, rows);
}

/* The tile that starts at row `first` and ends by `end`. Direct rows are not yet standardised. */
static Rows tile_at(const DataMatrix *data, Pager *pager, int64_t first, int64_t end) {
    const planted_matrix *m = &data->matrix;
    int64_t count = smaller(data->tile_rows, end - first);
    pager_visit(pager, first, count);
    if (data->direct)
        return (Rows){(const float *)m->data + first * m->row_stride, count, m->columns,
                      m->row_stride};
    if (data->copy) return (Rows){data->copy + first * m->columns, count, m->columns, m->columns};
    return stage_rows(data, first, count,
                      data->stages + omp_get_thread_num() * data->tile_rows * m->columns);
}

planted_status data_sum(const Job *job, const DataMatrix *data, double *values, int64_t count) {
    const Share *share = &data->share;
    return share->sum && share->sum(share->context, values, count)
               ? FAIL(job->error, PLANTED_CANCELLED, "the sum over processes failed")
               : PLANTED_OK;
}

/* Each thread keeps to its own run of slabs, whichever way it goes through them. */
static int64_t slab_for(const DataMatrix *data, int64_t turn) {
    const int64_t run = data->slabs % data->threads ? data->slabs : data->slabs / data->threads;
    return data->backwards ? turn - turn % run + (run - 1 - turn % run) : turn;
}

static bool centers_late(const DataMatrix *data, const float *weights) {
    return data->centers_late && data->direct && !weights;
}

/* Sums over all rows into `slab_sums`: Y'D Y v for the prepared vectors, or with none, the
 * moments. */
static planted_status sum_over_rows(const Job *job, DataMatrix *data, const float *weights,
                                    int vectors) {
    const int64_t n = data->matrix.columns, size = (vectors ? vectors : 2) * n;
    const float *shift = data->direct ? data->mean_f32 : data->zeros;
#pragma omp parallel for num_threads(data->threads) if (data->threads > 1)
    for (int64_t turn = 0; turn < data->slabs; turn++) {
        const int64_t slab = slab_for(data, turn);
        float *sums = data->tile_sums + omp_get_thread_num() * round_up(2 * n, 16);
        double *total = data->slab_sums + slab * size;
        int64_t end = smaller((slab + 1) * data->slab_rows, data->matrix.rows);
        Pager pager = {.matrix = &data->matrix};
        ZERO(total, size);
        for (int64_t first = slab * data->slab_rows; first < end; first += data->tile_rows) {
            Rows rows = tile_at(data, &pager, first, end);
            ZERO(sums, size);
            if (vectors)
                kernels()->gram_pass(
                    &rows, data->direct && !centers_late(data, weights) ? shift : NULL,
                    weights ? weights + first : NULL, data->vectors, vectors, sums);
            else
                kernels()->column_moments(&rows, shift, data->direct ? (float)data->gain : 1, sums,
                                          sums + n);
            for (int64_t j = 0; j < size; j++)
                total[j] += sums[j];
        }
        pager_leave(&pager);
    }
    data->backwards = !data->backwards;
    for (int64_t slab = 1; slab < data->slabs; slab++)
        add_scaled(data->slab_sums, 1, data->slab_sums + slab * size, size);
    return data_sum(job, data, data->slab_sums, size);
}

double data_gain_for(const planted_matrix *matrix, double size) {
    /* The gain must itself fit the type, whose largest exponents are 127 and 1023. */
    const int limit = matrix->type == PLANTED_FLOAT32 ? 120 : 1000;
    return exp2(clamp(-logb(size), -limit, limit));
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
    return largest > 0 ? data_gain_for(matrix, largest) : 1;
}

static planted_status choose_tiles(const Job *job, DataMatrix *data) {
    const planted_matrix *matrix = &data->matrix;
    const int64_t n = matrix->columns;
    data->direct =
        matrix->type == PLANTED_FLOAT32 && matrix->column_stride == 1 && !is_altered(data);
    data->tile_rows = data->direct ? TILE_ROWS_MAX
                                   : smaller(larger(16, STAGE_FLOATS / n),
                                             smaller(TILE_ROWS_MAX, divide_up(matrix->rows, 16)));
    if (matrix->streamed) data->tile_rows = smaller(data->tile_rows, pager_rows(matrix));
    if (!data->direct) data->stages = NEW(job->scratch, float, data->threads * data->tile_rows * n);
    return job_memory(job);
}

static planted_status allocate(const Job *job, const planted_matrix *matrix, DataMatrix *data) {
    const int64_t n = matrix->columns;
    *data = (DataMatrix){.matrix = *matrix, .slabs = 1};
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
    return choose_tiles(job, data);
}

/* Moments about the first row do not cancel, and are exactly zero for a constant column. The
 * process that has that row tells the others. */
static planted_status choose_shift_and_gain(const Job *job, DataMatrix *data, bool center) {
    const int64_t n = data->matrix.columns;
    double *agreed = data->slab_sums;
    if (data->share.first_row == 0) {
        if (center) matrix_read_row(&data->matrix, 0, agreed);
        agreed[n] = choose_gain(&data->matrix, agreed);
    }
    agreed[n + 1] = (double)data->matrix.rows;
    TRY(data_sum(job, data, agreed, n + 2));
    COPY(data->mean, agreed, n);
    narrow(data->mean_f32, data->mean, n);
    data->gain = agreed[n];
    data->kept_rows = data->all_rows = (int64_t)agreed[n + 1];
    return PLANTED_OK;
}

planted_status data_refresh(const Job *job, DataMatrix *data) {
    const int64_t n = data->matrix.columns, rows = data->matrix.rows;
    if (data->direct && is_altered(data)) TRY(choose_tiles(job, data));
    narrow(data->mean_f32, data->mean, n);
    if (data->direct || data->matrix.streamed || rows * n > COPY_FLOATS_MAX) return PLANTED_OK;
    if (!data->copy) data->copy = NEW(job->scratch, float, rows *n);
    TRY(job_memory(job));
    const int64_t height = larger(16, data->tile_rows);
#pragma omp parallel for num_threads(data->threads) if (data->threads > 1)
    for (int64_t first = 0; first < rows; first += height)
        stage_rows(data, first, smaller(height, rows - first), data->copy + first * n);
    return PLANTED_OK;
}

planted_status data_open(const Job *job, const planted_matrix *matrix, Share share, bool center,
                         DataMatrix *data) {
    const int64_t n = matrix->columns;
    TRY(allocate(job, matrix, data));
    data->share = share;
    data->centered = center;
    data->passes = 1;
    TRY(choose_shift_and_gain(job, data, center));
    TRY(sum_over_rows(job, data, NULL, 0));
    if (!isfinite(mean_of(data->slab_sums, 2 * n))) {
        data->energies[0] = NAN;
        return PLANTED_OK;
    }
    double mean_energy = 0;
    for (int64_t j = 0; j < n; j++) {
        double offset = center ? data->slab_sums[j] / (double)data->all_rows : 0;
        data->mean[j] += offset / data->gain;
        data->energies[j] = fmax(0, data->slab_sums[n + j] - offset * data->slab_sums[j]);
        if (data->mean[j] != 0)
            mean_energy +=
                square(data->mean[j] * data->gain) * (double)data->all_rows / data->energies[j];
    }
    data->centers_late = data->direct && mean_energy < late_mean_share_max * (double)n;
    return data_refresh(job, data);
}

static planted_status gram_by_products(const Job *job, const DataMatrix *data, const float *weights,
                                       const float *in, int64_t count, float *out) {
    const ArenaBlock *mark = job->scratch->newest;
    const int64_t n = data->matrix.columns, height = larger(8, smaller(128, (1 << 22) / n));
    float *stage = NEW(job->scratch, float, height *n),
          *scores = NEW(job->scratch, float, height *count);
    const float *packed = in ? pack_matrix(job->scratch, transposed(in, n), n, count) : NULL;
    double *sums = data->share.sum ? NEW(job->scratch, double, count *n) : NULL;
    TRY(job_memory(job));
    Pager pager = {.matrix = &data->matrix};
    planted_status status = PLANTED_OK;
    for (int64_t first = 0; first < data->matrix.rows && status == PLANTED_OK; first += height) {
        pager_visit(&pager, first, smaller(height, data->matrix.rows - first));
        Rows tile = stage_rows(data, first, smaller(height, data->matrix.rows - first), stage);
        for (int64_t i = 0; weights && i < tile.count; i++)
            scale_f32(stage + i * n, sqrtf(weights[first + i]), stage + i * n, n);
        if (in)
            multiply((Product){tile.count, count, n, by_rows(stage, n), .packed = packed,
                               .out = scores, .out_stride = count},
                     job->threads);
        multiply((Product){count, n, tile.count, transposed(in ? scores : stage, count),
                           by_rows(stage, n), .out = out, .out_stride = n, .accumulate = first > 0,
                           .lower = !in},
                 job->threads);
        /* A whole covariance can take as long as dozens of passes, so it may be cancelled. */
        if (!in) status = data_progress(job, data->passes);
    }
    pager_leave(&pager);
    TRY(status);
    for (int64_t i = 0; !in && i < n; i++)
        for (int64_t j = 0; j < i; j++)
            out[j * n + i] = out[i * n + j];
    if (sums) {
        widen(sums, out, count * n);
        TRY(data_sum(job, data, sums, count * n));
        narrow(out, sums, count * n);
    }
    arena_rewind(job->scratch, mark);
    return PLANTED_OK;
}

planted_status data_gram(const Job *job, DataMatrix *data, const float *weights, double factor,
                         const float *in, int64_t count, float *out) {
    const int64_t n = data->matrix.columns;
    data->passes++;
    if (!in || count > FUSED_COUNT_MAX) {
        TRY(gram_by_products(job, data, weights, in, count, out));
        scale_f32(out, factor, out, count * n);
        return PLANTED_OK;
    }
    const double gain = data->direct ? data->gain : 1;
    for (int64_t done = 0; done < count; done += FUSED_VECTORS) {
        int vectors = (int)smaller(FUSED_VECTORS, count - done);
        scale_f32(data->vectors, gain, in + done * n, vectors * n);
        TRY(sum_over_rows(job, data, weights, vectors));
        for (int v = 0; centers_late(data, weights) && v < vectors; v++) {
            double mean_score = dot_f32(data->mean_f32, data->vectors + v * n, n);
            add_scaled(data->slab_sums + v * n, -(double)data->all_rows * mean_score, data->mean,
                       n);
        }
        rescale(data->slab_sums, gain * factor, vectors * n);
        narrow(out + done * n, data->slab_sums, vectors * n);
    }
    return PLANTED_OK;
}

void data_product(DataMatrix *data, double factor, const float *in, int64_t count, float *out) {
    const int64_t n = data->matrix.columns, height = smaller(data->tile_rows, count > 1 ? 32 : n);
    data->passes++;
#pragma omp parallel num_threads(data->threads) if (data->threads > 1)
    {
        Pager pager = {.matrix = &data->matrix};
#pragma omp for
        for (int64_t first = 0; first < n; first += height) {
            Rows rows = tile_at(data, &pager, first, smaller(first + height, n));
            for (int64_t v = 0; v < count; v++)
                kernels()->dot_rows(&rows, NULL, in + v * n, out + v * n + first);
        }
        pager_leave(&pager);
    }
    scale_f32(out, factor * (data->direct ? data->gain : 1), out, count * n);
}
