/* Gathers the rows of a fold. Shifted copies are made here, after the division, so that all copies
 * of an example lie on one side of it. */
#include "prior/fit/examples.h"

#include "linalg/vectors.h"
#include "prior/schemas.h"
#include "random/rng.h"

/* Copies fill at most 128 MiB, unless the examples themselves take more. */
enum { COPIED_FLOATS_MAX = 1 << 25 };

planted_status plan_shifts(const Job *job, const Shape *shape, Examples *e) {
    const SpatialAxes axes = shape_spatial_axes(shape);
    const int64_t extent = shape->extent[axes.axis[axes.count - 1]];
    e->shape = *shape;
    e->shift = prior_fit_options(job->options)->shifts;
    if (e->shift >= extent)
        return BAD_CALL(job->error,
                        OPTION("shifts") " must be below %" PRId64 " for examples of shape %s",
                        extent, shape_text(shape).text);
    if (e->shift) result_number(job->result, &prior_fit_keys.shifts, (double)e->shift);
    return PLANTED_OK;
}

static int64_t distinct_shifts(const Examples *e) {
    const int64_t span = 2 * e->shift + 1;
    return shape_spatial_axes(&e->shape).count == 1 ? span : span * span;
}

static int64_t copies_of_each(const Examples *e) {
    const int64_t room = smaller(PLENTY, COPIED_FLOATS_MAX / e->length);
    return larger(1, smaller(distinct_shifts(e), room / e->count));
}

/* The edge's value fills the places left empty, since a zero would add a step to a baseline. */
static void move_along(const Shape *shape, int axis, int64_t by, const float *row, float *moved) {
    const int64_t extent = shape->extent[axis], inner = shape_size_from(shape, axis + 1),
                  length = shape_size(shape);
    for (int64_t first = 0; first < length; first += extent * inner)
        for (int64_t at = 0; at < extent; at++) {
            const float *from = row + first + larger(0, smaller(extent - 1, at - by)) * inner;
            for (int64_t i = 0; i < inner; i++)
                moved[first + at * inner + i] = from[i];
        }
}

/* `number` is below `distinct_shifts`. */
static void shifted_copy(const Examples *e, const float *row, int64_t number, float *scratch,
                         float *copy) {
    const int64_t span = 2 * e->shift + 1;
    const SpatialAxes axes = shape_spatial_axes(&e->shape);
    move_along(&e->shape, axes.axis[0], number % span - e->shift, row,
               axes.count == 1 ? copy : scratch);
    if (axes.count == 2)
        move_along(&e->shape, axes.axis[1], number / span - e->shift, scratch, copy);
    if (normalise_f32(copy, e->length) == 0) COPY(copy, row, e->length); /* it moved out of view */
}

/* An example's copies are spread evenly over the shifts, from a random start. Every example comes
 * once before any comes twice, so that the first rows are a fair sample of all. */
static planted_status gather(const Job *job, const Examples *e, const int64_t *chosen,
                             int64_t count, int64_t copies, Rows *rows) {
    const int64_t n = e->length, shifts = distinct_shifts(e);
    if (!e->shift && chosen[count - 1] - chosen[0] == count - 1) {
        *rows = (Rows){e->rows + chosen[0] * n, count, n, n};
        return PLANTED_OK;
    }
    float *gathered = NEW(job->scratch, float, count *copies *n),
          *scratch = NEW(job->scratch, float, n);
    TRY(job_memory(job));
    for (int64_t i = 0; i < count; i++) {
        const float *row = e->rows + chosen[i] * n;
        if (!e->shift) {
            COPY(gathered + i * n, row, n);
            continue;
        }
        Rng rng = rng_open((RngKey){job->seed, PURPOSE_INPUTS, (uint64_t)chosen[i]});
        const int64_t start = rng_below(&rng, shifts);
        for (int64_t copy = 0; copy < copies; copy++)
            shifted_copy(e, row, (start + copy * shifts / copies) % shifts, scratch,
                         gathered + (copy * count + i) * n);
    }
    *rows = (Rows){gathered, count * copies, n, n};
    return PLANTED_OK;
}

planted_status split_examples(const Job *job, const Examples *e, int fold, int64_t training_max,
                              Split *split) {
    int64_t *training = NEW(job->scratch, int64_t, e->count),
            *held_out = NEW(job->scratch, int64_t, e->count), trained = 0, held = 0;
    TRY(job_memory(job));
    for (int64_t i = 0; i < e->count; i++) {
        if (e->roles[i].trains >> fold & 1 && trained < training_max) training[trained++] = i;
        if (e->roles[i].validates >> fold & 1 && held < HELD_OUT_MAX) held_out[held++] = i;
    }
    const int64_t copies = copies_of_each(e);
    TRY(gather(job, e, training, trained, copies, &split->training));
    return gather(job, e, held_out, held, smaller(copies, HELD_OUT_MAX / larger(held, 1)),
                  &split->held_out);
}

planted_status all_examples(const Job *job, const Examples *e, Rows *rows) {
    int64_t *all = NEW(job->scratch, int64_t, e->count);
    TRY(job_memory(job));
    for (int64_t i = 0; i < e->count; i++)
        all[i] = i;
    return gather(job, e, all, e->count, copies_of_each(e), rows);
}

int64_t fewest_training_rows(const Examples *e) {
    int64_t fewest = e->count;
    for (int fold = 0; fold < e->folds; fold++) {
        int64_t trained = 0;
        for (int64_t i = 0; i < e->count; i++)
            trained += e->roles[i].trains >> fold & 1;
        fewest = smaller(fewest, trained);
    }
    return fewest * copies_of_each(e);
}
