/* An update rule's coefficient g, in double, by differences of its loss. */
#ifndef PLANTED_TESTS_KERNELS_PLAIN_RULE_H
#define PLANTED_TESTS_KERNELS_PLAIN_RULE_H

#include "checks.h"
#include "link/link.h"

/* With theta turned by `angle` towards the sample, whose tangent part has the length r. */
static inline double plain_loss(const SgdRule *rule, double a, double r, double label,
                                double angle) {
    const Smoothing none = {1, 1, {0}, {1}}, *s = rule->smoothing ? rule->smoothing : &none;
    const double along = a * cos(angle) + r * sin(angle), across = r * cos(angle) - a * sin(angle);
    double loss = 0;
    for (int i = 0; i < s->count; i++) {
        const double fit =
            link_at(rule->student, (along + s->offsets[i] * across) * s->shrink, NULL);
        loss += s->weights[i] * (rule->correlates ? -2 * label * fit : square(fit - label));
    }
    return loss / s->shrink;
}

static inline double plain_slope(const SgdRule *rule, double a, double r, double label) {
    const double angle = 1e-6;
    return (plain_loss(rule, a, r, label, angle) - plain_loss(rule, a, r, label, -angle)) /
           (2 * angle * r);
}

static inline double plain_gradient(const SgdRule *rule, double a, double r, double label) {
    if (rule->transform) label = link_at(rule->transform, label, NULL);
    return plain_slope(rule, a - rule->look_ahead * plain_slope(rule, a, r, label) * r * r, r,
                       label);
}

enum { RULE_VARIANTS = 32 };

/* Each bit of `variant` adds one part to a rule. */
static inline SgdRule varied(SgdRule rule, int variant, const Link *transform) {
    static const Smoothing smoothing = {3, 0.6, {-0.2, 0, 0.3}, {0.3, 0.5, 0.2}};
    rule.correlates = variant & 1;
    rule.look_ahead = variant & 2 ? 0.005f : 0;
    rule.transform = variant & 4 ? transform : NULL;
    rule.smoothing = variant & 8 ? &smoothing : NULL;
    rule.is_signed = variant & 16;
    return rule;
}

static inline Link link_of(const char *text) {
    Link link;
    assert_ok(link_parse(text, 2, &link, &error));
    return link;
}

#endif
