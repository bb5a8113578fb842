#include "spike/steady/mean.h"

#include "linalg/vectors.h"
#include "special/cosine.h"
#include "spike/data/visit.h"

/* Long rows get fewer blocks, so that each array of sums stays near 32 MB. */
enum { UNIT_CELLS_MAX = 1 << 22 };

/* An imputed cell was drawn about the mean, and would count as evidence for it. So the tests' sums
 * leave it out. */
static void add_tile(const void *context, const Tile *tile) {
    const Sums *sums = context;
    const int64_t n = sums->samples->length;
    for (int64_t i = 0; i < tile->count; i++) {
        const int64_t block = (tile->number + i) / sums->blocks.rows_each,
                      unit = block + (sums->set == DATA ? 0 : sums->blocks.count[DATA]);
        const double weight = data_weight(tile->data, tile->first + i);
        float *row = tile->rows + i * n;
        if (weight == 0 || block >= sums->blocks.count[sums->set]) continue;
        scale_f32(row, set_scale(sums->samples, sums->set), row, n);
        for (int64_t j = 0; j < n; j++)
            sums->about_mean[unit * n + j] += weight * row[j];
        add_scaled_f32(row, 1, sums->offset, n);
        tile_set_missing(tile, i, 0, row);
        for (int64_t j = 0; j < n; j++)
            sums->about_null.features[unit * n + j] += weight * row[j];
        sums->about_null.sizes[unit]++;
        sums->weights[unit] += weight;
    }
}

static double total_weight(const DataMatrix *background) {
    double total = 0;
    for (int64_t i = 0; i < background->matrix.rows; i++)
        total += data_weight(background, i);
    return total;
}

static double background_weight(const Samples *s) {
    return s->set_count > 1 ? total_weight(&s->sets[BACKGROUND]) : 0;
}

planted_status mean_signal(const Samples *s, float **mean, double *variance) {
    const bool has_background = s->set_count > 1;
    *mean = NEW(s->job->scratch, float, s->length);
    TRY(job_memory(s->job));
    kernels()->narrow(*mean, s->sets[DATA].mean, has_background ? s->sets[BACKGROUND].mean : NULL,
                      1 / s->unit, s->length);
    for (int64_t j = 0; j < s->length; j++)
        if (s->active[j] == 0) (*mean)[j] = 0;
    *variance =
        1 / (double)s->sets[DATA].kept_rows + (has_background ? 1 / background_weight(s) : 0);
    return PLANTED_OK;
}

planted_status whitened_mean(const Observation *o, const float *mean, float **white,
                             double *variance) {
    *white = NEW(o->job->scratch, float, o->length);
    TRY(job_memory(o->job));
    whiten(&o->noise_model.signal, mean, *white);
    const MissingCells *missing = &o->samples.sets[DATA].missing;
    *variance *= square(o->noise) / (missing->imputed ? 1 - missing->share : 1);
    return PLANTED_OK;
}

planted_status sum_blocks(Samples *s, const float *mean, Sums *sums) {
    const Job *job = s->job;
    const int64_t n = s->length;
    const RowBlocks blocks = blocks_of(s, 1, smaller(UNITS_MAX, UNIT_CELLS_MAX / n));
    const int64_t data_units = blocks.count[DATA], units = data_units + blocks.count[BACKGROUND];
    float *offset = NEW(job->scratch, float, n);
    *sums = (Sums){s,
                   blocks,
                   .offset = offset,
                   .about_null = {s->set_count > 1 ? PERMUTE_SETS : FLIP_SIGNS, units, data_units,
                                  1, .width = n},
                   .about_mean = NEW(job->scratch, double, units *n),
                   .weights = NEW(job->scratch, double, units)};
    TRY(units_create(job, &sums->about_null));
    /* Beside a background, the null's mean is that of the pooled rows. */
    const double data_share =
        s->set_count > 1 ? 1 / (1 + background_weight(s) / (double)s->sets[DATA].kept_rows) : 0;
    for (sums->set = 0; sums->set < s->set_count; sums->set++) {
        scale_f32(offset, (sums->set == DATA) - data_share, mean, n);
        TRY(data_visit(job, &s->sets[sums->set],
                       &(Visitor){add_tile, sums, .run_rows = larger(VISIT_ROWS, blocks.rows_each)},
                       NULL));
    }
    TRY(data_sum(job, &s->sets[DATA], sums->about_null.features, data_units * n));
    TRY(data_sum(job, &s->sets[DATA], sums->about_null.sizes, data_units));
    TRY(data_sum(job, &s->sets[DATA], sums->about_mean, data_units * n));
    return data_sum(job, &s->sets[DATA], sums->weights, data_units);
}

planted_status to_cosines(const Samples *s, const double *rows, int64_t count, float **cosines) {
    *cosines = NEW(s->job->scratch, float, count * s->length);
    TRY(job_memory(s->job));
    narrow(*cosines, rows, count * s->length);
    return cosine_transform(&s->shape, TO_COSINES, *cosines, count, s->job->scratch, s->job->error);
}
