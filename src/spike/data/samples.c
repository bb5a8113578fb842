#include "spike/data/samples.h"

#include "base/matrix.h"
#include "spike/data/visit.h"

#include <float.h>

static const char *const set_names[SETS_MAX] = {"the data", "the background"};

static planted_status measure(Samples *s) {
    const DataMatrix *data = &s->sets[DATA], *background = &s->sets[BACKGROUND];
    double energy = 0;
    int64_t varying = 0;
    s->active_count = 0;
    for (int64_t j = 0; j < s->length; j++) {
        const bool varies = data->energies[j] > 0;
        s->active[j] = varies || (s->set_count > 1 && background->energies[j] > 0) ? 1.0f : 0.0f;
        s->active_count += s->active[j] > 0;
        varying += varies;
        if (varies) energy += data->energies[j] / (data->presence ? data->presence[j] : 1);
    }
    if (varying < 2)
        return BAD_DATA(s->job->error, "%s column of the data varies", varying ? "only one" : "no");
    if (s->set_count > 1 && mean_of(background->energies, s->length) == 0)
        return BAD_DATA(s->job->error, "no column of the background varies, so it shows no noise");
    s->unit = sqrt(energy / (double)varying / data_freedom(data)) / data->gain;
    return PLANTED_OK;
}

planted_status samples_find_flaws(Samples *s, bool *changed) {
    *changed = false;
    if (s->flaws_sought) return PLANTED_OK;
    s->flaws_sought = true;
    for (int set = 0; set < SETS_MAX && set < s->set_count; set++) {
        TRY(find_flaws(s->job, &s->sets[set], s->keep_outliers, set_names[set], &s->flaws[set]));
        warn_of_flaws(s->job, &s->flaws[set], set_names[set]);
        *changed |= flaws_exist(&s->flaws[set]);
    }
    return *changed ? measure(s) : PLANTED_OK;
}

planted_status samples_open(const Job *job, const SampleSource *source, Samples *s) {
    const planted_matrix *matrices[SETS_MAX] = {source->data, source->background};
    const int64_t n = source->data->columns;
    *s = (Samples){job,
                   source->background ? 2 : 1,
                   .keep_outliers = source->keep_outliers,
                   .shape = shape_squeezed(&source->shape),
                   .length = n,
                   .active = NEW(job->scratch, float, n)};
    bool finite = true, changed = false;
    for (int set = 0; set < SETS_MAX && matrices[set]; set++) {
        TRY(matrix_check(matrices[set], set_names[set], job->error));
        if (matrices[set]->columns != n)
            return BAD_DATA(job->error,
                            "the background has %" PRId64 " columns, but the data have %" PRId64,
                            matrices[set]->columns, n);
        TRY(data_open(job, matrices[set], set == DATA ? source->share : (Share){0}, source->center,
                      &s->sets[set]));
        if (s->sets[set].all_rows < 2)
            return BAD_DATA(
                job->error,
                set == DATA
                    ? "the data have one row; a spike needs several samples, one in each row"
                    : "the background has one row; it needs several, to show the noise");
        finite &= data_is_finite(&s->sets[set]);
    }
    return finite ? measure(s) : samples_find_flaws(s, &changed);
}

void samples_drop_unshared_columns(Samples *s) {
    for (int set = 0; set < s->set_count; set++)
        for (int64_t j = 0; j < s->length; j++) {
            if (s->active[j] == 0 || s->sets[set].energies[j] > 0 || s->active_count == 2) continue;
            s->active[j] = 0;
            s->active_count--;
        }
}

/* With one seed, all data sets of a size would get the same dither, and their p-values would be
 * correlated. So the seed also takes bits from the data: which of the first two rows is larger. */
static planted_status dither_seed(const Samples *s, uint64_t *seed) {
    const DataMatrix *data = &s->sets[DATA];
    const bool has_first = data->share.first_row == 0 && data->matrix.rows > 1;
    const int64_t stride = divide_up(s->length, DBL_MANT_DIG);
    double bits = 0;
    for (int64_t j = 0; has_first && j < s->length; j += stride)
        bits = 2 * bits + (matrix_at(&data->matrix, 0, j) > matrix_at(&data->matrix, 1, j));
    TRY(data_sum(s->job, data, &bits, 1));
    *seed = s->job->seed ^ (uint64_t)bits;
    return PLANTED_OK;
}

planted_status samples_dither(Samples *s, const float *levels) {
    uint64_t seed = 0;
    if (levels) TRY(dither_seed(s, &seed));
    for (int set = 0; set < s->set_count && s->sets[set].dither.levels != levels; set++) {
        s->sets[set].dither = (Dither){levels, 1 / set_scale(s, set), seed, (uint64_t)set};
        TRY(data_refresh(s->job, &s->sets[set]));
        TRY(data_recentre(s->job, &s->sets[set]));
    }
    return PLANTED_OK;
}

double selection_freedom(const Samples *s, Selection selection) {
    static const double shares[] = {[NO_ROWS] = 0,
                                    [ALL_ROWS] = 1,
                                    [TRAINING_ROWS] = 1 - 1.0 / ROWS_PER_HELD_OUT,
                                    [HELD_OUT_ROWS] = 1.0 / ROWS_PER_HELD_OUT};
    double freedom = 0;
    for (int set = 0; set < s->set_count; set++)
        freedom += shares[selection.of[set]] * data_freedom(&s->sets[set]);
    return freedom;
}
