#include "regression/pursuit/sum.h"

Layout sum_layout(const Sum *sum) {
    Layout layout = {.mixtures = sum->indices * sum_rank(sum)};
    layout.effects = layout.mixtures + (int64_t)sum->ridge_count * sum->indices;
    layout.size = layout.effects + sum->columns.sample->linear.rank;
    for (int m = 0; m < sum->term_count; m++) {
        layout.curves[m] = layout.size;
        layout.size += curve_size(&sum->terms[m].curve);
    }
    return layout;
}

void sum_copy(const Sum *from, Sum *to) {
    double *span = to->span, *effects = to->effects;
    *to = *from;
    to->span = span;
    to->effects = effects;
    if (from->span) COPY(span, from->span, from->indices * sum_rank(from));
    if (from->effects) COPY(effects, from->effects, from->columns.sample->linear.rank);
}

Sum *sum_clone(const Sum *sum) {
    Arena *arena = sum_job(sum)->scratch;
    Sum *clone = NEW(arena, Sum, 1);
    double *numbers =
        NEW(arena, double, SPAN_MAX *sum_rank(sum) + sum->columns.sample->linear.rank);
    if (!clone || !numbers) return NULL;
    clone->span = numbers;
    clone->effects = numbers + SPAN_MAX * sum_rank(sum);
    sum_copy(sum, clone);
    return clone;
}

void term_direction(const Sum *sum, int term, double *direction) {
    const int64_t r = sum_rank(sum);
    ZERO(direction, r);
    for (int k = 0; k < sum->indices; k++)
        add_scaled(direction, sum->terms[term].mixture[k], sum->span + k * r, r);
}

void sum_set_directions(Sum *sum, const double *directions) {
    const int64_t r = sum_rank(sum);
    for (int m = 0; m < sum->ridge_count; m++) {
        double *mixture = ZERO(sum->terms[m].mixture, SPAN_MAX);
        for (int k = 0; k < sum->indices; k++)
            mixture[k] = dot(sum->span + k * r, directions + m * r, r);
        if (normalise(mixture, sum->indices) == 0) mixture[0] = 1;
    }
}

void sum_move(const Sum *from, const double *step, double length, Sum *to, double *work) {
    const Layout layout = sum_layout(from);
    const int64_t r = sum_rank(from), indices = from->indices;
    sum_copy(from, to);
    add_scaled(to->span, length, step, layout.mixtures);
    add_scaled(to->effects, length, step + layout.effects, from->columns.sample->linear.rank);
    for (int m = 0; m < to->term_count; m++) {
        SumTerm *term = to->terms + m;
        add_scaled(term->curve.coefficients, length, step + layout.curves[m],
                   curve_size(&term->curve));
        if (m >= to->ridge_count) continue;
        add_scaled(term->mixture, length, step + layout.mixtures + m * indices, indices);
        term_direction(to, m, work + m * r);
    }
    for (double *row = to->span; row < to->span + layout.mixtures; row += r) {
        for (const double *earlier = to->span; earlier < row; earlier += r)
            add_scaled(row, -dot(row, earlier, r), earlier, r);
        normalise(row, r);
    }
    sum_set_directions(to, work);
}
