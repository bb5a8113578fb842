#include "plots/estimates.h"

#include "components.h"
#include "report.h"

#include <math.h>

/* More components than these fill a page by themselves, and are drawn without truths and PCA's. */
enum { COMPARED_MAX = 12 };
enum { COMPARED_IMAGES_ACROSS = 6, IMAGES_ACROSS = 8, CURVES_ACROSS = 4 };

typedef struct {
    const Call *call;
    planted_matrix truths;
    SignalShape shape;
} Scene;

static const char *cosine_note(double cosine) {
    return isnan(cosine) ? NULL : formatted("cosine %.2f", cosine);
}

/* The cosine is with one spike, so it must not stand beside a prediction for the span. */
static bool predicts_span(const Call *call) {
    return text(call, "basis") && !same(text(call, "basis"), "separate");
}

static const char *accuracy_note(const Call *call, const Component *c) {
    if (isnan(c->predicted_cosine)) return cosine_note(c->cosine);
    return isnan(c->cosine) || predicts_span(call)
               ? formatted("predicted cosine %.2f", c->predicted_cosine)
               : formatted("cosine %.2f (predicted %.2f)", c->cosine, c->predicted_cosine);
}

/* These priors treat each entry alone, so a line between neighbours would mean nothing. */
static bool needs_stems(const Call *call, const Component *c) {
    return listed("sparse|nonneg|clustered", c->structure ? c->structure : text(call, "method"));
}

/* `number` follows the title's first word, and may be empty. */
static Signal estimate_signal(const Call *call, const Component *c, const char *number) {
    const char *p = isnan(c->p_value) ? NULL : formatted("p %s", p_value_words(c->p_value, "= "));
    const bool has_structure = c->structure && !same(c->structure, "none");
    Signal signal = {.values = c->values,
                     .beside = vector(call, "average", NULL),
                     .doubtful = c->doubtful,
                     .stems = needs_stems(call, c)};
    if (c->doubtful) {
        signal.title = *number ? formatted("Estimate%s", number) : "Not a finding";
        signal.note = *number ? "not a finding"
                      : p     ? "noise alone gives this"
                              : "noise may give this";
        signal.detail = *number ? p : NULL;
        return signal;
    }
    signal.title =
        formatted("Estimate%s (%s)", number, has_structure ? c->structure : text(call, "method"));
    signal.note = accuracy_note(call, c);
    signal.detail = formatted("amplitude %.3g%s%s", c->amplitude, p ? ", " : "", p ? p : "");
    signal.spread = c->spread;
    return signal;
}

/* A spike's sign is arbitrary, so a truth is drawn with that of its estimate. */
static void take_sign_of(const double *estimate, int64_t length, Signal *truth) {
    double product = 0, *negated = TAKE(double, length);
    for (int64_t i = 0; i < length; i++) {
        product += truth->values[i] * estimate[i];
        negated[i] = -truth->values[i];
    }
    if (product >= 0) return;
    truth->values = negated;
    truth->title = formatted("%s, negated", truth->title);
}

/* Rows count from 1. `c` is the component that was matched to it, or NULL. */
static Signal truth_signal(const Scene *scene, int row, const Component *c) {
    const int64_t n = scene->truths.columns;
    Signal signal = {scene->truths.rows > 1 ? formatted("Truth %d", row) : "Truth",
                     .values = (const double *)scene->truths.data + (row - 1) * n};
    if (!c) signal.note = "not found";
    if (!c || c->doubtful) return signal;
    signal.stems = needs_stems(scene->call, c);
    if (predicts_span(scene->call))
        signal.note = formatted("%s with the estimate", cosine_note(c->cosine));
    if (!vector(scene->call, "average", NULL)) take_sign_of(c->values, n, &signal);
    return signal;
}

/* The truth, the average or PCA, the methods of --compare, and the estimate. */
static SignalGrid arrange_one(const Scene *scene) {
    const Call *call = scene->call;
    const Component c = component_at(call, 0);
    int64_t compared = 0;
    const char *const *methods = planted_result_texts(call->result, "comparison_method", &compared);
    Signal *signals = TAKE(Signal, compared + 3);
    int count = 0;
    if (c.match) signals[count++] = truth_signal(scene, c.match, &c);
    if (vector(call, "average", NULL))
        signals[count++] = (Signal){"Average", cosine_note(number(call, "average_cosine")),
                                    vector(call, "average", NULL), .doubtful = c.doubtful};
    if (vector(call, "pca_estimate", NULL))
        signals[count++] = (Signal){"PCA", cosine_note(number(call, "pca_cosine")),
                                    vector(call, "pca_estimate", NULL), .doubtful = c.doubtful};
    for (int i = 1; i < compared; i++)
        if (!same(methods[i], "pca"))
            signals[count++] =
                (Signal){methods[i], cosine_note(entry_of(call, "comparison_cosine", i)),
                         row_of(call, "comparison_estimates", i), .doubtful = c.doubtful};
    signals[count++] = estimate_signal(call, &c, "");
    return (SignalGrid){signals, count, usual_columns(signals, count, scene->shape), scene->shape};
}

static SignalGrid arrange_alone(const Scene *scene, int count) {
    Signal *signals = TAKE(Signal, count);
    for (int j = 0; j < count; j++) {
        const Component c = component_at(scene->call, j);
        signals[j] = estimate_signal(scene->call, &c, formatted(" %d", j + 1));
    }
    const int across = is_drawn_as_image(scene->shape) ? IMAGES_ACROSS : CURVES_ACROSS;
    return (SignalGrid){signals, count, across, scene->shape};
}

static Signal pca_signal(const Call *call, int position, const Component *beside) {
    const double match = entry_of(call, "pca_matches", position);
    const char *note = cosine_note(entry_of(call, "pca_cosines", position));
    if (note && match != beside->match) note = formatted("%s with truth %.0f", note, match);
    return (Signal){formatted("PCA %d", position + 1), note,
                    row_of(call, "pca_estimates", position), .doubtful = beside->doubtful};
}

/* A group is a truth, PCA's component and the estimate, or those kinds that there are. */
typedef struct {
    Signal *signals;
    int count, size;
} Groups;

/* The components' groups come first, and then the truths that none of them was matched to. */
static Groups gather_groups(const Scene *scene) {
    const Call *call = scene->call;
    const int count = component_count(call), truths = (int)scene->truths.rows;
    const bool has_pca = row_of(call, "pca_estimates", 0) != NULL;
    const int size = (truths > 0) + has_pca + (count > 0);
    Groups groups = {TAKE(Signal, (int64_t)size * (count + truths)), count, size};
    bool *matched = TAKE(bool, truths + 1);
    for (int j = 0; j < count; j++) {
        const Component c = component_at(call, j);
        Signal *group = groups.signals + (ptrdiff_t)j * size;
        matched[c.match] = true;
        if (c.match) group[0] = truth_signal(scene, c.match, &c);
        if (has_pca) group[size - 2] = pca_signal(call, j, &c);
        group[size - 1] = estimate_signal(call, &c, formatted(" %d", j + 1));
    }
    for (int row = 1; row <= truths && groups.count < COMPARED_MAX; row++)
        if (!matched[row])
            groups.signals[(ptrdiff_t)groups.count++ * size] = truth_signal(scene, row, NULL);
    return groups;
}

/* A group of curves is a row. A group of images is a column, in bands of equal width. */
static SignalGrid arrange_groups(Groups groups, SignalShape shape) {
    if (!is_drawn_as_image(shape) || groups.count == 0)
        return (SignalGrid){groups.signals, groups.count * groups.size, groups.size, shape};
    const int bands = (groups.count + COMPARED_IMAGES_ACROSS - 1) / COMPARED_IMAGES_ACROSS,
              across = (groups.count + bands - 1) / bands, count = bands * groups.size * across;
    Signal *signals = TAKE(Signal, count);
    for (int j = 0; j < groups.count; j++)
        for (int kind = 0; kind < groups.size; kind++)
            signals[(j / across * groups.size + kind) * across + j % across] =
                groups.signals[j * groups.size + kind];
    return (SignalGrid){signals, count, across, shape};
}

SignalGrid arrange_estimates(const Call *call, planted_matrix truths, SignalShape shape) {
    const Scene scene = {call, truths, shape};
    const int count = component_count(call);
    if (count == 1 && (truths.rows <= 1 || flag(call, "compare") || vector(call, "average", NULL)))
        return arrange_one(&scene);
    return count > COMPARED_MAX ? arrange_alone(&scene, count)
                                : arrange_groups(gather_groups(&scene), shape);
}
