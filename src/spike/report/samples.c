#include "spike/report/samples.h"

#include "spike/schemas.h"

void warn_of_noise(const Observation *o) {
    const NoiseModel *m = &o->noise_model;
    planted_result *result = o->job->result;
    if (m->uneven_columns && m->settings.columns == LEVELS_AUTO)
        result_warn(result, "the noise differs between columns, so each was scaled by its own "
                            "level; " OPTION("column-noise even") " turns this off");
    if (m->clipped)
        result_warn(result, "the noise has heavy tails, so large entries were "
                            "clipped; " OPTION("keep-outliers true") " turns this off");
    if (m->unmodelled && !o->settings->tested)
        result_warn(result,
                    "the noise is correlated or uneven, which this method does not allow for, so "
                    "its estimate may be the noise's own; use " OPTION("method auto"));
}

static const char *model_name(Arena *arena, const NoiseModel *m) {
    const char *fitted = choice_name(CHOICES(NOISE_MODELS), m->kind),
               *factors = choice_name(CHOICES(NOISE_MODELS), NOISE_FACTORS);
    if (m->whitener.factor_count == 0) return fitted;
    const char *both = m->kind == NOISE_WHITE ? NULL : arena_print(arena, "%s+%s", fitted, factors);
    return both ? both : factors;
}

static const char *levels_name(bool uneven) {
    return choice_name(CHOICES(LEVEL_CHOICES), uneven ? LEVELS_UNEVEN : LEVELS_EVEN);
}

/* What was found, and what was done about it. */
static const char *summary(Arena *arena, const Observation *o) {
    const NoiseModel *m = &o->noise_model;
    const char *factors =
        arena_print(arena, "%d shared factor%s (whitened)", m->whitener.factor_count,
                    m->whitener.factor_count == 1 ? "" : "s");
    const char *parts[] = {m->stationary ? "correlated between neighbours (whitened)" : NULL,
                           m->whitener.factor_count ? factors : NULL,
                           m->uneven_rows ? "uneven between rows (levelled)" : NULL,
                           m->uneven_columns ? "uneven between columns (rescaled)" : NULL,
                           m->clipped       ? "heavy-tailed (clipped)"
                           : m->heavy_tails ? "heavy-tailed"
                                            : NULL,
                           m->unmodelled ? "not white (left as it is)" : NULL},
               *text = "";
    for (int i = 0; text && i < COUNT_OF(parts); i++)
        if (parts[i]) text = arena_print(arena, "%s%s%s", text, *text ? ", " : "", parts[i]);
    return text && *text ? text : "white";
}

static planted_status report_flaws(const Job *job, const Flaws *flaws) {
    const int64_t wild = smaller(flaws->wild_cells, FLAWS_LISTED_MAX);
    result_number(job->result, &spike_keys.missing_cells, (double)flaws->missing_cells);
    result_vector(job->result, &spike_keys.dropped_rows, flaws->dropped_list,
                  smaller(flaws->dropped_rows, FLAWS_LISTED_MAX));
    double *cells =
        result_new_matrix(job->result, &spike_keys.wild_cells, PLANTED_FLOAT64, wild, 2);
    TRY(job_memory(job));
    if (wild) COPY(cells, flaws->wild_list, 2 * wild);
    return PLANTED_OK;
}

planted_status report_samples(const Observation *o) {
    planted_result *result = o->job->result;
    const Samples *s = &o->samples;
    const NoiseModel *m = &o->noise_model;
    result_number(result, &spike_keys.columns, (double)o->length);
    result_text(result, &spike_keys.noise_model, model_name(o->job->scratch, m));
    result_text(result, &spike_keys.noise_summary, summary(o->job->scratch, o));
    if (o->callback) return PLANTED_OK;
    result_number(result, &spike_keys.samples, (double)s->sets[DATA].all_rows);
    TRY(report_flaws(o->job, &s->flaws[DATA]));
    if (o->model == MODEL_WIGNER) return PLANTED_OK;
    result_text(
        result, &spike_keys.strength,
        choice_name(CHOICES(STRENGTHS), o->settings->steady ? STRENGTH_STEADY : STRENGTH_VARYING));
    result_text(result, &spike_keys.row_noise, levels_name(m->uneven_rows));
    result_text(result, &spike_keys.column_noise, levels_name(m->uneven_columns));
    result_number(result, &spike_keys.noise_factors, m->whitener.factor_count);
    result_number(result, &spike_keys.background_rows, (double)s->sets[BACKGROUND].all_rows);
    result_vector(result, &spike_keys.column_means, s->sets[DATA].mean, o->length);
    if (s->set_count > 1)
        result_vector(result, &spike_keys.background_means, s->sets[BACKGROUND].mean, o->length);
    return PLANTED_OK;
}
