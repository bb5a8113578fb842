#include "spike/data/visit.h"

#include "base/pager.h"
#include "linalg/vectors.h"

#include <omp.h>

enum { LIGHT_RUN_CELLS = 1 << 18, LIGHT_RUN_ROWS_MIN = 64 };

static void visit_run(const Visitor *visitor, int64_t start, int64_t end, Tile tile) {
    const DataMatrix *data = tile.data;
    const int64_t offset = data->share.first_row;
    Pager pager = {.matrix = &data->matrix};
    end = smaller(end, offset + data->matrix.rows);
    for (tile.number = larger(start, offset); tile.number < end; tile.number += tile.count) {
        tile.first = tile.number - offset;
        tile.count = smaller(end, round_up(tile.number + 1, VISIT_ROWS)) - tile.number;
        pager_visit(&pager, tile.first, tile.count);
        data_stage(data, visitor->without_dither, tile.first, tile.count, tile.rows);
        visitor->visit(visitor->context, &tile);
    }
    pager_leave(&pager);
}

planted_status data_visit(const Job *job, DataMatrix *data, const Visitor *visitor, double *sums) {
    const ArenaBlock *mark = job->scratch->newest;
    const int64_t n = data->matrix.columns, size = visitor->sum_count;
    const int64_t run_rows =
        visitor->run_rows ? visitor->run_rows
                          : round_up(larger(LIGHT_RUN_ROWS_MIN, LIGHT_RUN_CELLS / n), VISIT_ROWS);
    const int64_t step =
        run_rows * (visitor->cells_max ? larger(1, data->all_rows * n / visitor->cells_max) : 1);
    const int64_t first_run = data->share.first_row / step,
                  end_run = divide_up(data->share.first_row + data->matrix.rows, step),
                  tile_floats = round_up(smaller(VISIT_ROWS, data->matrix.rows) * n, 16),
                  floats = tile_floats + round_up(visitor->scratch_count, 16),
                  doubles = round_up(size, 8);
    const int threads = (int)smaller(job->threads, end_run - first_run);
    float *spaces = NEW(job->scratch, float, threads *floats);
    double *total = NEW(job->scratch, double, (threads + 1) * doubles);
    TRY(job_memory(job));
#pragma omp parallel for num_threads(threads) if (threads > 1) ordered schedule(static, 1)
    for (int64_t run = first_run; run < end_run; run++) {
        float *space = spaces + omp_get_thread_num() * floats;
        double *own = total + (omp_get_thread_num() + 1) * doubles;
        ZERO(own, size);
        visit_run(visitor, run * step, run * step + run_rows,
                  (Tile){.data = data, .rows = space, .scratch = space + tile_floats, .sums = own});
#pragma omp ordered
        add_scaled(total, 1, own, size);
    }
    data->passes++;
    if (size) TRY(data_sum(job, data, total, size));
    add_scaled(sums, 1, total, size);
    arena_rewind(job->scratch, mark);
    return data_progress(job, data->passes);
}

void tile_set_missing(const Tile *tile, int64_t i, float value, float *row) {
    const MissingCells *missing = &tile->data->missing;
    if (!missing->starts) return;
    for (int64_t at = missing->starts[tile->first + i]; at < missing->starts[tile->first + i + 1];
         at++)
        row[missing->columns[at]] = value;
}

/* Each column's weighted sum, sum of squares and missing weight, and last the whole weight. */
static void add_moments(const void *unused, const Tile *tile) {
    const MissingCells *missing = &tile->data->missing;
    const int64_t n = tile->data->matrix.columns;
    double *restrict sums = tile->sums;
    (void)unused;
    for (int64_t i = 0, row = tile->first; i < tile->count; i++, row++) {
        const double weight = data_weight(tile->data, row);
        const float *restrict entries = tile->rows + i * n;
        for (int64_t j = 0; j < n; j++) {
            sums[j] += weight * entries[j];
            sums[n + j] += weight * entries[j] * entries[j];
        }
        for (int64_t at = missing->starts ? missing->starts[row] : 0;
             missing->starts && at < missing->starts[row + 1]; at++)
            sums[2 * n + missing->columns[at]] += weight;
        sums[3 * n] += weight;
    }
}

planted_status data_recentre(const Job *job, DataMatrix *data) {
    /* Float32 entries cannot show a smaller variation about their mean. */
    const double constant_share = 1e-7;
    const ArenaBlock *mark = job->scratch->newest;
    const int64_t n = data->matrix.columns;
    MissingCells *missing = &data->missing;
    double *sums = NEW(job->scratch, double, 3 * n + 1), missing_weight = 0, cells = 0;
    TRY(job_memory(job));
    TRY(data_visit(job, data, &(Visitor){add_moments, .sum_count = 3 * n + 1}, sums));
    const double whole = sums[3 * n];
    for (int64_t j = 0; j < n; j++) {
        const double seen = whole - sums[2 * n + j], counted = missing->imputed ? whole : seen,
                     offset = data->centered && counted > 0 ? sums[j] / counted : 0,
                     energy = sums[n + j] - offset * sums[j];
        data->mean[j] += offset / data->gain;
        data->energies[j] = energy <= constant_share * sums[n + j] ? 0 : energy;
        sums[j] = offset;
        if (data->presence) /* less the one observation that the mean takes */
            data->presence[j] = fmax(seen - data->centered, seen / 2) / (whole - data->centered);
        missing_weight += data->energies[j] > 0 ? sums[2 * n + j] : 0;
        cells += data->energies[j] > 0 ? whole : 0;
    }
    missing->share = missing_weight > 0 ? missing_weight / cells : 0;
    for (int64_t at = 0; missing->imputed && at < missing->starts[data->matrix.rows]; at++)
        missing->values[at] -= (float)sums[missing->columns[at]];
    arena_rewind(job->scratch, mark);
    return data_refresh(job, data);
}
