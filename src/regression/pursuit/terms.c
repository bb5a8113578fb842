#include "regression/pursuit/terms.h"

#include "regression/pursuit/tiles.h"

/* Adds up the squares of each term about its mean, and in `joint` those of their sum. */
static planted_status centre_curves(Sum *sum, double *variances, double *joint) {
    const Response *response = &sum->columns.sample->response;
    double means[SUM_TERMS_MAX] = {0}, weights = 0;
    Tile *tile = tile_create(sum);
    TRY(job_memory(sum_job(sum)));
    for (int64_t first = 0; first < sum->rows.count; first += TILE_ROWS) {
        tile_load(tile, &sum->rows, first);
        tile_evaluate(tile);
        for (int64_t i = 0; i < tile->count; i++) {
            const double weight = weight_of(response, tile->rows[i]);
            weights += weight;
            double total = 0;
            for (int m = 0; m < sum->term_count; m++) {
                const double value = curve_at(&sum->terms[m].curve, tile->cells[i][m]).value,
                             gap = value - means[m];
                means[m] += weight * gap / weights;
                variances[m] += weight * gap * (value - means[m]);
                total += gap;
            }
            *joint += weight * (1 - weight / weights) * square(total);
        }
    }
    double constant = 0;
    for (int m = 0; m < sum->term_count; m++) {
        curve_rescale(&sum->terms[m].curve, -means[m], 1);
        constant += means[m];
    }
    curve_rescale(&sum->terms[largest_at(variances, sum->ridge_count)].curve, constant, 1);
    return PLANTED_OK;
}

static void sort_by_share(SumTerm *terms, double *shares, int count) {
    for (int m = 0; m < count; m++) {
        const int64_t next = m + largest_at(shares + m, count - m);
        const SumTerm term = terms[next];
        const double share = shares[next];
        terms[next] = terms[m];
        shares[next] = shares[m];
        terms[m] = term;
        shares[m] = share;
    }
}

/* From the largest term on, takes the one that adds most to the span of those before it. Leaves
 * them in order of share. */
static void choose_spanning(Terms *t) {
    const Sum *sum = t->sum;
    double left[RIDGE_TERMS_MAX][SPAN_MAX] = {0}, merits[RIDGE_TERMS_MAX] = {0};
    bool is_taken[RIDGE_TERMS_MAX] = {0};
    for (int m = 0; m < sum->ridge_count; m++)
        COPY(left[m], sum->terms[m].mixture, SPAN_MAX);
    for (int k = 0; k < sum->indices; k++) {
        for (int m = 0; m < sum->ridge_count; m++)
            merits[m] = is_taken[m] ? -1 : sqrt(t->shares[m]) * dot(left[m], left[m], SPAN_MAX);
        const int64_t next = k == 0 ? 0 : largest_at(merits, sum->ridge_count);
        is_taken[next] = true;
        normalise(left[next], SPAN_MAX);
        for (int m = 0; m < sum->ridge_count; m++)
            if (!is_taken[m])
                add_scaled(left[m], -dot(left[m], left[next], SPAN_MAX), left[next], SPAN_MAX);
    }
    for (int m = 0, k = 0; m < sum->ridge_count; m++)
        if (is_taken[m]) t->spanning[k++] = m;
}

planted_status arrange_terms(Sum *sum, Terms *t) {
    const Sample *s = sum->columns.sample;
    const Dataset *dataset = sum->columns.dataset;
    double *direction = NEW(s->job->scratch, double, s->x.rank);
    *t = (Terms){sum,
                 .coefficients = NEW(s->job->scratch, double, sum->ridge_count * dataset->width),
                 NEW(s->job->scratch, double, sum->rows.count)};
    double joint = 0;
    TRY(centre_curves(sum, t->shares, &joint));
    const double total = mean_of(t->shares, sum->term_count) * sum->term_count + 1e-300;
    rescale(t->shares, 1 / total, sum->term_count);
    t->surviving_share = joint / total;
    sort_by_share(sum->terms, t->shares, sum->ridge_count);
    sort_by_share(sum->terms + sum->ridge_count, t->shares + sum->ridge_count,
                  sum->term_count - sum->ridge_count);
    for (int m = 0; m < sum->ridge_count; m++) {
        SumTerm *term = sum->terms + m;
        double *coefficients = t->coefficients + m * dataset->width;
        term_direction(sum, m, direction);
        add_coefficients(&s->x, direction, coefficients);
        add_coefficients(&s->linear, sum->effects, coefficients);
        if (!apply_sign_rule(dataset, coefficients)) continue;
        rescale(term->mixture, -1, sum->indices);
        curve_mirror(&term->curve);
        term->trend *= -1;
    }
    choose_spanning(t);
    return sum_values(sum, sum->rows, t->values);
}

/* Gram and Schmidt, on the mixtures, with each row's weights on the terms carried along. */
void index_coefficients(const Terms *t, int k, bool decorrelates, double *out) {
    const Dataset *dataset = t->sum->columns.dataset;
    double left[INDICES_MAX][SPAN_MAX], weights[INDICES_MAX][INDICES_MAX] = {0};
    for (int i = 0; i <= k; i++) {
        COPY(left[i], t->sum->terms[t->spanning[i]].mixture, SPAN_MAX);
        weights[i][i] = 1;
        for (int earlier = 0; decorrelates && earlier < i; earlier++) {
            const double share = dot(left[i], left[earlier], SPAN_MAX) /
                                 (dot(left[earlier], left[earlier], SPAN_MAX) + 1e-300);
            add_scaled(left[i], -share, left[earlier], SPAN_MAX);
            add_scaled(weights[i], -share, weights[earlier], INDICES_MAX);
        }
    }
    ZERO(out, dataset->width);
    for (int i = 0; i <= k; i++)
        add_scaled(out, weights[k][i], t->coefficients + t->spanning[i] * dataset->width,
                   dataset->width);
    apply_sign_rule(dataset, out);
}

double term_input(const Terms *t, int term, int64_t row) {
    const Dataset *d = t->sum->columns.dataset;
    if (term >= t->sum->ridge_count)
        return t->sum->additive->x[row * d->width + t->sum->terms[term].column];
    return dot(d->x + row * d->width + d->linear_width,
               t->coefficients + term * d->width + d->linear_width, d->width - d->linear_width);
}
