#include "special/panels.h"

#include "base/numbers.h"

#include <stdlib.h>

void cuts_add(Cuts *cuts, double at) {
    int place = 0;
    while (place < cuts->count && cuts->at[place] < at)
        place++;
    if (cuts->count == CUTS_MAX || (place < cuts->count && cuts->at[place] == at)) return;
    memmove(cuts->at + place + 1, cuts->at + place, (size_t)(cuts->count++ - place) * sizeof at);
    cuts->at[place] = at;
}

void cuts_at_changes(Cuts *cuts, uint64_t (*branch)(const void *context, double t),
                     const void *context, double limit) {
    enum { BISECTIONS = 60 };
    const double spacing = 0.004;
    uint64_t last = branch(context, -limit);
    for (double before = -limit; before < limit;) {
        const double next = fmin(limit, before + spacing * fmax(1, fabs(before)));
        const uint64_t now = branch(context, next);
        double low = before, high = next;
        for (int i = 0; now != last && i < BISECTIONS; i++) {
            const double middle = (low + high) / 2;
            *(branch(context, middle) == last ? &low : &high) = middle;
        }
        if (now != last) cuts_add(cuts, high);
        before = next;
        last = now;
    }
}

/* The function is studied within 10 standard deviations, on panels two wide, which may be halved
 * five times. */
enum { STUDIED_REACH = 10, HALVINGS_MAX = 5 };
static const double resolved_error = 1e-9;

typedef struct {
    double (*function)(const void *context, double t);
    const void *context;
    double deviation, size, error;
    GaussLegendre gauss;
    Cuts *cuts;
} Study;

static double integral(const Study *s, double low, double high, bool of_size) {
    double sum = 0;
    for (int i = 0; i < GAUSS_NODES; i++) {
        const double t = low + (high - low) * (1 + s->gauss.nodes[i]) / 2,
                     value = s->function(s->context, t);
        sum += s->gauss.weights[i] * exp(-square(t / s->deviation) / 2) *
               (of_size ? fabs(value) : value);
    }
    return sum * (high - low);
}

static void resolve(Study *s, double low, double high, int halvings) {
    const double middle = (low + high) / 2,
                 error = fabs(integral(s, low, middle, false) + integral(s, middle, high, false) -
                              integral(s, low, high, false)) /
                         s->size;
    if (!(error > resolved_error) || halvings == HALVINGS_MAX || s->cuts->count + 3 > CUTS_MAX) {
        s->error += error;
        return;
    }
    cuts_add(s->cuts, low);
    cuts_add(s->cuts, middle);
    cuts_add(s->cuts, high);
    resolve(s, low, middle, halvings + 1);
    resolve(s, middle, high, halvings + 1);
}

double cuts_to_resolve(Cuts *cuts, double (*function)(const void *context, double t),
                       const void *context, double deviation) {
    Study s = {function, context, deviation, 1e-300, 0, gauss_legendre(), cuts};
    Cuts edges = *cuts;
    for (int edge = -STUDIED_REACH; edge <= STUDIED_REACH; edge += 2)
        cuts_add(&edges, edge * deviation);
    for (int i = 1; i < edges.count; i++)
        s.size += integral(&s, edges.at[i - 1], edges.at[i], true);
    for (int i = 1; i < edges.count; i++)
        resolve(&s, edges.at[i - 1], edges.at[i], 0);
    return s.error;
}

void panels_rule(const Panels *panels, const Cuts *cuts, double shift, double scale, Nodes *nodes) {
    const Marginal law = panels->law;
    if (law.dim == 1) { /* the sphere in one dimension is two points */
        *nodes = (Nodes){2, {-1, 1}, {0.5, 0.5}};
        return;
    }
    const double end = marginal_end(law, panels->reach);
    double edges[MARGINAL_REACH_MAX + CUTS_MAX + 1], total = 0;
    int count = 0;
    for (int i = 0; i <= panels->count; i++)
        edges[count++] = end * (2 * i - panels->count) / panels->count;
    for (int i = 0; i < cuts->count; i++) {
        edges[count] = marginal_angle(law, (cuts->at[i] - shift) / scale);
        count += fabs(edges[count]) < end;
    }
    qsort(edges, (size_t)count, sizeof *edges, ascending);
    nodes->count = 0;
    for (int i = 1; i < count; i++) {
        const double half = (edges[i] - edges[i - 1]) / 2;
        for (int k = 0; half > 0 && k < GAUSS_NODES; k++, nodes->count++) {
            double *weight = &nodes->weights[nodes->count];
            nodes->at[nodes->count] =
                marginal_point(law, edges[i - 1] + half * (1 + panels->gauss.nodes[k]), weight);
            total += *weight *= half * panels->gauss.weights[k];
        }
    }
    rescale(nodes->weights, 1 / total, nodes->count);
}
