#include "formats/mixture_file.h"

#include "base/numbers.h"

void mixture_arrays(const Mixture *m, Tensor *arrays) {
    arrays[0] = (Tensor){"weights", {1, {m->clusters}}, m->weights};
    arrays[1] = (Tensor){"variances", {2, {m->clusters, m->rank}}, m->variances};
    arrays[2] = (Tensor){"remainders", {1, {m->clusters}}, m->remainders};
    arrays[3] = (Tensor){"means", {2, {m->clusters, m->length}}, m->means};
    arrays[4] = (Tensor){"factors", {3, {m->clusters, m->rank, m->length}}, m->factors};
}

enum { POSITIVE_ARRAYS = 3 };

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
        if (!found || shape_size(&found->shape) != size)
            return BAD_DATA(error, "its array '%s' is missing or has the wrong shape",
                            wanted[i].name);
        bool sound = true; /* for unit signals, no entry of any array passes 1 by much */
        for (int64_t at = 0; at < size; at++)
            sound &=
                found->values[at] > (i < POSITIVE_ARRAYS ? 0.0f : -4.0f) && found->values[at] < 4;
        if (!sound)
            return BAD_DATA(error, "its array '%s' holds impossible values", wanted[i].name);
        COPY((float *)wanted[i].values, found->values, size);
    }
    return PLANTED_OK;
}
