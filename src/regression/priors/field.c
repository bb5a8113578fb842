#include "regression/priors/field.h"

#include <stdlib.h>

/* A list of more columns than this is too long to read. */
enum { ORDERED_COLUMNS_MIN = 40 };

static const char *prior_option(const IndexOptions *options, const planted_prior *prior) {
    return prior                                ? OPTION("prior")
           : options->structure == INDEX_SMOOTH ? OPTION("structure smooth")
                                                : NULL;
}

planted_status check_direction_prior(const IndexOptions *o, const planted_prior *prior,
                                     planted_error *error) {
    const char *rival = o->method != INDEX_AUTO                      ? OPTION("method")
                        : prior && o->structure == INDEX_SMOOTH      ? OPTION("structure")
                        : o->input_transform != INPUT_TRANSFORM_NONE ? OPTION("input-transform")
                        : o->shrinkage == SHRINKAGE_NONE || o->shrinkage == SHRINKAGE_SELECTION
                            ? OPTION("shrinkage")
                            : NULL;
    return prior_option(o, prior) && rival
               ? BAD_CALL(error, "%s excludes this %s", prior_option(o, prior), rival)
               : PLANTED_OK;
}

/* As in x1, x2, ... or 850nm, 852nm, ...: one prefix, and numbers that only rise or only fall. */
static bool have_ordered_names(const Term *terms, int64_t count) {
    const size_t prefix = strcspn(terms->name, "0123456789");
    int64_t rises = 0;
    for (int64_t j = 1; j < count; j++) {
        const char *name = terms[j].name;
        if (strcspn(name, "0123456789") != prefix || strncmp(name, terms->name, prefix) != 0)
            return false;
        const int order = strverscmp(name, terms[j - 1].name);
        rises += (order > 0) - (order < 0);
    }
    return llabs(rises) == count - 1;
}

planted_status find_field_shape(const Job *job, const Design *design, const planted_prior *prior,
                                Shape *shape) {
    const IndexOptions *options = index_options(job->options);
    const Term *terms = design->terms + design->linear_width;
    const int64_t count = design->width - design->linear_width;
    const char *asker = options->shape ? OPTION("shape") : prior_option(options, prior);
    *shape = (Shape){0};
    for (const Term *term = terms; term < terms + count; term++)
        if (term_place(design, term) < 0)
            return asker ? BAD_DATA(job->error,
                                    "%s needs each column of the index to be a cell, and '%s' is a "
                                    "factor or an identifier; move it to " OPTION(
                                        "linear") " or " OPTION("ignore"),
                                    asker, term->column->name)
                         : PLANTED_OK;
    if (!asker && (count <= ORDERED_COLUMNS_MIN || !have_ordered_names(terms, count)))
        return PLANTED_OK;
    *shape = prior ? prior->shape : (Shape){1, {design->place_count}};
    if (prior && prior->length != design->place_count)
        return BAD_DATA(job->error,
                        "the prior's signals have %" PRId64 " entries, but the index has %" PRId64
                        " columns",
                        prior->length, design->place_count);
    if (options->shape && !shape_parse(options->shape, shape))
        return BAD_CALL(job->error, OPTION("shape") " must be like 28x28, not '%s'",
                        options->shape);
    if (shape_size(shape) != design->place_count)
        return BAD_DATA(job->error,
                        OPTION("shape") " %s does not hold the index's %" PRId64 " columns",
                        options->shape, design->place_count);
    *shape = shape_squeezed(shape);
    return PLANTED_OK;
}

planted_status report_field(const Job *job, const Design *design, const Shape *shape) {
    const int64_t count = design->width - design->linear_width;
    const planted_matrix several = matrix_in(job->result, &index_keys.directions);
    const double *directions =
        several.data ? several.data : vector_in(job->result, &index_keys.direction, NULL);
    const int64_t rows = larger(1, several.rows);
    if (shape->axes == 0) return PLANTED_OK;
    double *extents = result_new_vector(job->result, &index_keys.shape, shape->axes),
           *fields = result_new_matrix(job->result, &index_keys.fields, PLANTED_FLOAT64, rows,
                                       design->place_count);
    TRY(job_memory(job));
    for (int axis = 0; axis < shape->axes; axis++)
        extents[axis] = (double)shape->extent[axis];
    for (int64_t k = 0; k < rows; k++)
        for (int64_t j = 0; j < count; j++)
            fields[k * design->place_count +
                   term_place(design, design->terms + design->linear_width + j)] =
                directions[k * count + j];
    return PLANTED_OK;
}
