/* Sums and the like over some axes, which are kept with an extent of 1. */
#ifndef PLANTED_FORMATS_ONNX_REDUCTIONS_H
#define PLANTED_FORMATS_ONNX_REDUCTIONS_H

#include "formats/onnx/importer.h"

typedef enum {
    REDUCE_SUM,
    REDUCE_MEAN,
    REDUCE_MAX,
    REDUCE_MIN,
    REDUCE_PRODUCT,
    REDUCE_SQUARES,
    REDUCE_L1,
    REDUCE_L2,
    REDUCE_LOG_SUM,
    REDUCE_LOG_SUM_EXP
} Reduction;

/* `marked` has a flag for each axis. */
planted_status reduce(Importer *importer, Reduction reduction, Value value, const bool *marked,
                      Value *out);

planted_status softmax(Importer *importer, Value value, const bool *marked, Value *out);

#endif
