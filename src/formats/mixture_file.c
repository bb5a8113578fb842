#include "formats/mixture_file.h"

#include "base/numbers.h"

void mixture_arrays(const Mixture *m, Tensor *arrays) {
    arrays[0] = (Tensor){"weights", {1, {m->clusters}}, .values = m->weights};
    arrays[1] = (Tensor){"variances", {2, {m->clusters, m->rank}}, .values = m->variances};
    arrays[2] = (Tensor){"remainders", {1, {m->clusters}}, .values = m->remainders};
    arrays[3] = (Tensor){"means", {2, {m->clusters, m->length}}, .values = m->means};
    arrays[4] = (Tensor){"factors", {3, {m->clusters, m->rank, m->length}}, .values = m->factors};
}

/* The first three arrays hold weights and variances, which must be positive. */
enum { POSITIVE_ARRAYS = 3 };

/* A mixture describes signals of norm 1, so no entry is much above 1. A larger one is damage. */
#define ENTRY_MAX 4.0f

static bool all_between(const float *values, int64_t count, float low, float high) {
    bool inside = true;
    for (int64_t i = 0; i < count; i++)
        inside &= values[i] > low && values[i] < high;
    return inside;
}

planted_status mixture_read(const Tensors *tensors, planted_prior *prior, planted_error *error) {
    const Tensor *factors = tensors_find(tensors, "factors");
    const int64_t *extent = factors ? factors->shape.extent : NULL;
    if (!factors || factors->shape.axes != 3 || shape_size(&factors->shape) < 1 ||
        extent[0] > CLUSTERS_MAX || extent[1] > RANK_MAX || extent[2] != shape_size(&prior->shape))
        return BAD_DATA(error, "its array 'factors' is missing or has the wrong shape");
    prior->kind = PRIOR_MIXTURE;
    prior->length = extent[2];
    prior->mixture = (Mixture){.clusters = extent[0], .rank = extent[1], .length = extent[2]};
    TRY(mixture_allocate(&prior->mixture, &prior->arena, error));
    Tensor wanted[MIXTURE_ARRAYS];
    mixture_arrays(&prior->mixture, wanted);
    for (int i = 0; i < MIXTURE_ARRAYS; i++) {
        const Tensor *found = tensors_find(tensors, wanted[i].name);
        const int64_t size = shape_size(&wanted[i].shape);
        if (!found || size < 0 || shape_size(&found->shape) != size)
            return BAD_DATA(error, "its array '%s' is missing or has the wrong shape",
                            wanted[i].name);
        if (!all_between(found->values, size, i < POSITIVE_ARRAYS ? 0 : -ENTRY_MAX, ENTRY_MAX))
            return BAD_DATA(error, "its array '%s' holds impossible values", wanted[i].name);
        COPY((float *)wanted[i].values, found->values, size);
    }
    return PLANTED_OK;
}
