/* A matched-filter scan: how much of the data's energy lies along each template from the prior. */
#ifndef PLANTED_SPIKE_SOLVERS_SCAN_H
#define PLANTED_SPIKE_SOLVERS_SCAN_H

#include "spike/solvers/problem.h"
#include "spike/solvers/templates.h"

struct TemplateScan {
    Templates templates;
    const float *quadratic_forms; /* take P'MP, for the templates' directions P, to each g'Mg */
    float scores[TEMPLATES_MAX];  /* g'Mg for each template g, in null standard deviations */
    int64_t strongest;            /* the template with the highest score */
    double strongest_energy;      /* its g'Mg */
};

/* Fills only the scan's templates, unless that has been done. */
planted_status need_templates(const Problem *problem);

/* Fills the problem's scan, unless that has been done. */
planted_status scan_templates(const Problem *problem);

/* Writes the upper triangle of factor (matrix - shift I), row by row. */
void pack_upper(const float *matrix, int64_t rank, double factor, double shift, float *packed);

/* Each template's quadratic form in each of `count` packed matrices. */
void score_templates(const TemplateScan *scan, const float *packed, int64_t count, float *z,
                     int threads);

#endif
