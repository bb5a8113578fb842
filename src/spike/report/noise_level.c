#include "spike/report/noise_level.h"

#include "linalg/vectors.h"
#include "spike/data/visit.h"
#include "spike/noise/windows.h"

/* The eigenvalues beyond the components that a picture shows. */
enum { FURTHER_EIGENVALUES = 10 };

static void add_residual_energy(const void *spikes, const Tile *tile) {
    const int64_t n = tile->data->matrix.columns;
    for (float *row = tile->rows; row < tile->rows + tile->count * n; row += n) {
        remove_row_spikes(spikes, row);
        tile->sums[0] += dot_f32(row, row, n);
    }
}

/* The root mean square of what the principal components leave, in multiples of the unit. Each takes
 * a degree of freedom from the rows, and from the columns the noise that lay along it. */
static planted_status residual_level(Observation *o, double *level) {
    DataMatrix *data = &o->samples.sets[DATA];
    const double n = (double)o->active_count;
    RowSpikes spikes;
    double energy = 0;
    TRY(row_spikes_create(o->job, &o->noise_model.whitener, &o->top, &spikes));
    TRY(data_visit(o->job, data, &(Visitor){add_residual_energy, &spikes, .sum_count = 1},
                   &energy));
    energy *= square(set_scale(&o->samples, DATA)) / (o->freedom - o->top.count) /
              (has_zeroed_cells(data) ? 1 - data->missing.share : 1);
    for (int k = 0; k < o->top.count; k++) {
        const float *shape = spikes.shapes.data + k * o->length;
        energy += spikes.noise_variance * dot_f32(shape, shape, o->length);
    }
    *level = sqrt(energy / n);
    return PLANTED_OK;
}

static double diagonal_level(const Observation *o) {
    const NoiseModel *m = &o->noise_model;
    double variance = 0;
    for (int64_t j = 0; j < o->length; j++)
        if (column_is_active(o, j))
            variance += 1 / (whitener_diagonal(&m->whitener, j) * whitener_diagonal(&m->signal, j));
    return o->noise * sqrt(variance / (double)o->active_count);
}

/* The root mean square of a cell's noise, or for a Wigner matrix that times the root of its
 * size. */
planted_status report_noise_level(const Problem *problem, double energy) {
    Observation *o = problem->observation;
    const NoiseModel *m = &o->noise_model;
    const double n = (double)o->active_count, cell = o->samples.unit;
    double level = 1;
    if (o->noise_given)
        level = o->settings->noise;
    else if (o->model == MODEL_WIGNER)
        level = m->clipped
                    ? cell * sqrt(n * fmax(0, 1 - square(energy * (o->unit / cell) * o->unit / n)))
                    : o->noise * square(o->unit) / sqrt(m->kept_share);
    else if (o->settings->steady)
        level = cell;
    else if (!m->uneven_rows && whitener_is_diagonal(&m->whitener))
        level = o->unit * diagonal_level(o);
    else {
        /* Undoing a nearly singular whitener can leave more than the data hold. */
        if (o->top.count > 1) TRY(residual_level(o, &level));
        level = cell * (level < 1 ? level : sqrt(fmax(0, 1 - energy / n)));
    }
    result_number(o->job->result, &spike_keys.noise, level);
    return PLANTED_OK;
}

planted_status report_spectrum(const Problem *problem) {
    Observation *o = problem->observation;
    int count = (int)smaller(o->top.found, problem->count);
    double values[FACTORS_MAX];
    COPY(values, o->top.values, count);
    if (problem->options->with_spectrum) {
        count = (int)smaller(problem->count + FURTHER_EIGENVALUES, o->active_count);
        TRY(observation_spectrum(o, &count, values));
    }
    if (count == 0) return PLANTED_OK;
    const Regime regime = regime_of(o);
    const double unit = noise_scale(regime);
    rescale(values, 1 / unit, count);
    result_vector(o->job->result, &spike_keys.eigenvalues, values, count);
    result_number(o->job->result, &spike_keys.noise_edge,
                  (noise_edge(regime) - excess_of(regime, 0)) / unit);
    return PLANTED_OK;
}
