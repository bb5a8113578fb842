#include "regression/report/sums.h"

#include "regression/inference/effects.h"

/* A picture has this many points on a curve, and shows an even sample of so many rows. */
enum { CURVE_POINTS = 101, SHOWN_ROWS = 1500 };

static double *new_rows(const Regression *r, const MatrixKey *key, int64_t rows, int64_t columns) {
    return result_new_matrix(r->job->result, key, PLANTED_FLOAT64, rows, columns);
}

const char *trial_name(Arena *arena, const Trial *t) {
    const char *terms =
        t->ridge_count > t->indices ? arena_print(arena, " in %d terms", t->ridge_count) : "";
    return arena_print(arena, "%d %s%s%s%s", t->indices, t->indices == 1 ? "index" : "indices",
                       terms ? terms : "", t->has_logarithms ? ", logarithms" : "",
                       t->has_additive_terms ? ", additive terms" : "");
}

static planted_status report_trials(const Regression *r) {
    const Pursuit *p = &r->extension->pursuit;
    double r2[TRIALS_MAX], deviances[TRIALS_MAX];
    int count = 0;
    for (int i = 0; i < p->trial_count; i++) {
        if (i == 1 && p->chosen != 1) continue; /* the single index again, as the others' start */
        const char *name = trial_name(r->job->scratch, p->trials + i);
        TRY(job_memory(r->job));
        result_append(r->job->result, &index_keys.trials, "%s", name);
        if (i == p->chosen) result_number(r->job->result, &index_keys.chosen_trial, count);
        r2[count] = p->trials[i].score.r2;
        deviances[count++] = square(r->data.y_scale) * p->trials[i].score.mean_deviance;
    }
    result_vector(r->job->result, &index_keys.trial_r2_held_out, r2, count);
    result_vector(r->job->result, &index_keys.trial_deviance_held_out, deviances, count);
    return PLANTED_OK;
}

/* What the held-out R^2 gained as the chosen sum came to have each number of ridge terms. */
static void report_gains(const Regression *r) {
    const Pursuit *p = &r->extension->pursuit;
    double gains[RIDGE_TERMS_MAX] = {0};
    for (const Trial *trial = p->trials + p->chosen; trial;) {
        const Trial *before = trial;
        while (before && before->ridge_count == trial->ridge_count)
            before = before->parent;
        gains[trial->ridge_count - 1] = trial->score.r2 - (before ? before->score.r2 : 0);
        trial = before;
    }
    result_vector(r->job->result, &index_keys.term_gain, gains, r->sum->ridge_count);
    if (r->sum->indices > 1 && !r->extension->has_tried_indices &&
        gains[r->sum->ridge_count - 1] <= 0)
        result_warn(r->job->result, "held-out rows gain nothing by the last term; " OPTION(
                                        "indices auto") " keeps only those that help");
}

static planted_status report_directions(const Regression *r) {
    const Extension *e = r->extension;
    const Sum *sum = r->sum;
    const int64_t q = r->design->linear_width, width = r->design->width, p = width - q;
    const double *scales =
        sum->columns.dataset == &r->data.dataset ? r->data.scales : e->symmetrised.data.scales;
    double *own = new_rows(r, &index_keys.directions, sum->indices, p),
           *per_sd = new_rows(r, &index_keys.directions_per_sd, sum->indices, p),
           *of_terms = new_rows(r, &index_keys.term_directions, sum->ridge_count, p),
           *work = NEW(r->job->scratch, double, width);
    TRY(job_memory(r->job));
    for (int m = 0; m < sum->ridge_count; m++)
        to_unit_direction(e->terms.coefficients + m * width + q, scales + q, p, of_terms + m * p);
    for (int k = 0; k < sum->indices; k++) {
        index_coefficients(&e->terms, k, e->uniqueness.part == UNIQUE_SPAN, work);
        to_unit_direction(work + q, scales + q, p, own + k * p);
        to_unit_direction(work + q, NULL, p, per_sd + k * p);
    }
    result_vector(r->job->result, &index_keys.direction, own, p);
    result_vector(r->job->result, &index_keys.direction_per_sd, per_sd, p);
    return PLANTED_OK;
}

static void name_terms(const Regression *r) {
    const Sum *sum = r->sum;
    const bool are_indices =
        sum->ridge_count == sum->indices && r->extension->uniqueness.part != UNIQUE_SPAN;
    for (int m = 0; m < sum->ridge_count; m++)
        result_append(r->job->result, &index_keys.terms, "%s %d", are_indices ? "index" : "mixture",
                      m + 1);
    for (int m = sum->ridge_count; m < sum->term_count; m++)
        result_append(r->job->result, &index_keys.terms, "%s",
                      r->design->terms[sum->terms[m].column].name);
}

/* A term's input as a reader knows it: an index, or a column in its own units. */
static double shown_input(const Regression *r, int m, double input) {
    const Symmetrised *s = &r->extension->symmetrised;
    const int64_t j = r->sum->terms[m].column;
    if (m < r->sum->ridge_count) return input;
    return logarithm_inverse(s->logarithms ? s->logarithms[j] : (Logarithm){0},
                             s->data.centers[j] + s->data.scales[j] * input);
}

static double shown_value(const Regression *r, int m, double input) {
    return (m == 0 ? r->data.y_center : 0) +
           r->data.y_scale * curve_at(&r->sum->terms[m].curve, input).value;
}

static planted_status report_curves(const Regression *r) {
    const Terms *terms = &r->extension->terms;
    const int64_t count = r->sum->term_count, n = r->design->rows, shown = smaller(n, SHOWN_ROWS);
    double *curves = new_rows(r, &index_keys.term_curves, 2 * count, CURVE_POINTS),
           *points = new_rows(r, &index_keys.term_points, 2 * count, shown);
    TRY(job_memory(r->job));
    for (int m = 0; m < count; m++, curves += 2 * (int64_t)CURVE_POINTS, points += 2 * shown) {
        double low = INFINITY, high = -INFINITY;
        for (int64_t i = 0; i < shown; i++) {
            const int64_t row = i * n / shown;
            const double input = term_input(terms, m, row);
            const RowFit fit = row_fit(&r->sample.response, row, terms->values[row]);
            points[i] = shown_input(r, m, input);
            points[shown + i] =
                shown_value(r, m, input) + r->data.y_scale * fit.score / fit.information;
            low = fmin(low, input);
            high = fmax(high, input);
        }
        for (int at = 0; at < CURVE_POINTS; at++) {
            const double input = low + (high - low) * at / (CURVE_POINTS - 1);
            curves[at] = shown_input(r, m, input);
            curves[CURVE_POINTS + at] = shown_value(r, m, input);
        }
    }
    return PLANTED_OK;
}

/* Those that the indices use. An additive term's curve already holds its own. */
static planted_status report_logarithms(const Regression *r) {
    const Logarithm *logarithms = r->extension->symmetrised.logarithms;
    planted_result *result = r->job->result;
    int64_t count = 0;
    if (r->sum->columns.dataset == &r->data.dataset) return PLANTED_OK;
    for (int64_t j = 0; j < r->design->width; j++)
        count += logarithms[j].shift != 0;
    double *edges = result_new_vector(result, &index_keys.logarithm_edge, count),
           *shifts = result_new_vector(result, &index_keys.logarithm_shift, count),
           *curves = new_rows(r, &index_keys.logarithm_curves, 2 * count, CURVE_POINTS);
    TRY(job_memory(r->job));
    for (int64_t j = 0; j < r->design->width; j++) {
        const Term *term = r->design->terms + j;
        const Logarithm l = logarithms[j];
        const double low = logarithm_at(l, term->low), high = logarithm_at(l, term->high);
        if (l.shift == 0) continue;
        result_append(result, &index_keys.logarithm_columns, "%s", term->name);
        *edges++ = l.edge;
        *shifts++ = l.shift;
        for (int at = 0; at < CURVE_POINTS; at++) {
            curves[CURVE_POINTS + at] = low + (high - low) * at / (CURVE_POINTS - 1);
            curves[at] = logarithm_inverse(l, curves[CURVE_POINTS + at]);
        }
        curves += 2 * (int64_t)CURVE_POINTS;
    }
    return PLANTED_OK;
}

static planted_status report_terms(const Regression *r) {
    const Extension *e = r->extension;
    planted_result *result = r->job->result;
    double freedoms[SUM_TERMS_MAX];
    for (int m = 0; m < r->sum->term_count; m++)
        freedoms[m] = fmax(0, r->sum->terms[m].freedom);
    name_terms(r);
    result_vector(result, &index_keys.term_share, e->terms.shares, r->sum->term_count);
    result_vector(result, &index_keys.term_freedom, freedoms, r->sum->term_count);
    report_gains(r);
    result_text(result, &index_keys.identified,
                choice_name(CHOICES(UNIQUE_PARTS), e->uniqueness.part));
    if (e->uniqueness.reason)
        result_warn(result, "%s: %s",
                    e->uniqueness.part == UNIQUE_SPAN
                        ? "only the span of the directions is identified"
                        : "the directions are not identified, so read only effects and predictions",
                    e->uniqueness.reason);
    TRY(report_directions(r));
    TRY(report_curves(r));
    return report_logarithms(r);
}

planted_status report_indices(const Regression *r) {
    const VectorKey *from[] = {&index_keys.direction, &index_keys.direction_per_sd};
    const MatrixKey *to[] = {&index_keys.directions, &index_keys.directions_per_sd};
    const int64_t p = r->design->width - r->design->linear_width;
    result_number(r->job->result, &index_keys.indices, r->sum ? r->sum->indices : 1);
    if (r->extension) {
        TRY(report_trials(r));
        if (r->sum) return report_terms(r);
    }
    for (int i = 0; i < COUNT_OF(from); i++) {
        double *row = new_rows(r, to[i], 1, p);
        TRY(job_memory(r->job));
        COPY(row, vector_in(r->job->result, from[i], NULL), p);
    }
    return PLANTED_OK;
}
