#include "components.h"

#include "report.h"

#include <math.h>

/* The level at which the library counts a component as found, and the least p-value that its
 * sentences give. */
static const double significance = 0.05, p_floor = 0.002;

int component_count(const Call *call) {
    return (int)number(call, "components");
}

bool is_no_finding(const Call *call) {
    return same(text(call, "verdict"), "no_signal") || same(text(call, "verdict"), "undecided");
}

double entry_of(const Call *call, const char *key, int position) {
    int64_t count = 0;
    const double *values = vector(call, key, &count);
    return position < count ? values[position] : NAN;
}

const double *row_of(const Call *call, const char *key, int position) {
    const planted_matrix matrix = planted_result_matrix(call->result, key);
    return position < matrix.rows ? (const double *)matrix.data + position * matrix.row_stride
                                  : NULL;
}

Component component_at(const Call *call, int position) {
    int64_t count = 0;
    const char *const *structures = planted_result_texts(call->result, "structures", &count);
    const double p_value = entry_of(call, "p_values", position),
                 predicted = entry_of(call, "predicted_cosines", position),
                 match = entry_of(call, "matches", position);
    return (Component){.values = row_of(call, "estimates", position),
                       .spread = predicted > 0 ? row_of(call, "uncertainties", position) : NULL,
                       .structure = position < count ? structures[position] : NULL,
                       .amplitude = entry_of(call, "amplitudes", position),
                       .p_value = p_value,
                       .predicted_cosine = predicted > 0 ? predicted : NAN,
                       .cosine = entry_of(call, "cosines", position),
                       .match = match > 0 ? (int)match : 0,
                       .doubtful = is_no_finding(call) || p_value >= significance};
}

const char *p_value_words(double p_value, const char *equals) {
    return p_value < p_floor ? formatted("< %g", p_floor) : formatted("%s%.2g", equals, p_value);
}

const char *basis_meaning(const Call *call) {
    const char *basis = text(call, "basis");
    if (!basis) return NULL;
    if (same(basis, "separate")) return "separate: each component is one spike";
    return formatted("%s: only the spikes' span is known, and predicted cosines are with it",
                     basis);
}
