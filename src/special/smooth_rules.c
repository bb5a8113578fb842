#include "special/smooth_rules.h"

#include "base/numbers.h"

void even_rule(Marginal law, double reach, int count, double offset, Nodes *nodes) {
    const double end = marginal_end(law, reach);
    nodes->count = count;
    for (int i = 0; i < count; i++)
        nodes->at[i] =
            marginal_point(law, end * (2 * (i + offset) + 1 - count) / count, nodes->weights + i);
    rescale(nodes->weights, 1 / (count * mean_of(nodes->weights, count)), count);
}

/* The nodes are the eigenvalues of the polynomials' recurrence (Golub and Welsch, 1969). */
bool gauss_rule(Marginal law, int count, Nodes *nodes) {
    double matrix[RULE_NODES_MAX * RULE_NODES_MAX] = {0};
    for (int j = 1; j < count; j++)
        matrix[j * count + j - 1] = matrix[(j - 1) * count + j] = marginal_recurrence(law, j);
    if (symmetric_eigen(matrix, count, nodes->at, NULL) != PLANTED_OK) return false;
    nodes->count = count;
    for (int64_t i = 0; i < count; i++)
        nodes->weights[i] = square(matrix[i * count]);
    return true;
}
