#include "spike/theory/architecture.h"

#include "base/numbers.h"
#include "linalg/vectors.h"

_Static_assert(AXES_MAX <= RELU_LAYERS_MAX + 1, "any list of widths must fit");

/* The weights from this many of a layer's inputs are examined, which bounds the time. */
enum { EXAMINED_INPUTS = 128 };

/* In standard deviations. The statistic is most skewed with two inputs, where it is exponential,
 * and a Gaussian layer then lies further out with a chance of exp(-9), or 1e-4. */
static const double sphericity_limit = 8;

bool is_papers_network(const planted_prior *prior) {
    if (!prior || prior->kind != PRIOR_NETWORK || !prior->homogeneous || prior->latent_dim < 2 ||
        prior->network.count % 2 == 0)
        return false;
    for (int i = 1; i < prior->network.count; i++) {
        const Node *node = &prior->network.nodes[i];
        if (node->in != i - 1 || node->blocks.outer > 1 ||
            (i % 2 ? node->kind != NODE_DENSE : node->function.kind != FUNCTION_RELU))
            return false;
    }
    return true;
}

Architecture architecture_of_widths(const Shape *widths) {
    Architecture network = {widths->axes - 1, {0}};
    COPY(network.widths, widths->extent, widths->axes);
    return network;
}

/* John's test of sphericity. For a Gaussian k x n matrix W with S = W W', the ratio
 * tr(S^2) / tr(S)^2 has the mean (n + k + 1) / (n k + 2), and a standard deviation of about
 * 2 / (n k). Training concentrates the spectrum, which raises the ratio. */
static bool looks_gaussian(const Node *layer, int64_t inputs) {
    const int64_t k = smaller(inputs, EXAMINED_INPUTS), n = layer->size;
    double trace = 0, squares = 0;
    for (int64_t i = 0; i < k; i++)
        for (int64_t j = 0; j <= i; j++) {
            const double entry = dot_f32(layer->weights + i * n, layer->weights + j * n, n);
            trace += i == j ? entry : 0;
            squares += (i == j ? 1 : 2) * square(entry);
        }
    const double cells = (double)(n * k), expected = (double)(n + k + 1) / (cells + 2);
    return fabs(squares / square(trace) - expected) < sphericity_limit * 2 / cells;
}

Architecture architecture_of_chain(const planted_prior *prior) {
    const int layers = prior->network.count / 2;
    Architecture network = {layers > RELU_LAYERS_MAX ? 0 : layers, {prior->latent_dim}};
    for (int64_t layer = 0; layer < network.layers; layer++)
        network.widths[layer + 1] = prior->network.nodes[2 * layer + 1].size;
    return network;
}

Architecture architecture_if_random(const planted_prior *prior) {
    const Architecture none = {0, {0}},
                       network = is_papers_network(prior) ? architecture_of_chain(prior) : none;
    for (int64_t layer = 0; layer < network.layers; layer++)
        if (!looks_gaussian(&prior->network.nodes[2 * layer + 1], network.widths[layer]))
            return none;
    return network;
}
