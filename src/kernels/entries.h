/* The entry points of one instruction set, whose name KERNEL_SET ends each symbol. */
#ifndef PLANTED_KERNELS_ENTRIES_H
#define PLANTED_KERNELS_ENTRIES_H

#include "kernels/kernels.h"

#define KERNEL_JOIN(name, set) name##_##set
#define KERNEL_IN(name, set) KERNEL_JOIN(name, set)
#define KERNEL(name) KERNEL_IN(name, KERNEL_SET)

// clang-format off
#define KERNEL_LIST(ENTRY) \
    ENTRY(multiply) ENTRY(pack) ENTRY(dot) ENTRY(mix) ENTRY(dot_rows) ENTRY(add_rows) \
    ENTRY(gram_pass) ENTRY(column_moments) ENTRY(activate) ENTRY(activate_back) ENTRY(draw) \
    ENTRY(correlate) ENTRY(multiply_add) ENTRY(narrow) ENTRY(move_rows) ENTRY(scatter_rows) \
    ENTRY(hermite_energy) ENTRY(sgd_full) ENTRY(sgd_rows) ENTRY(sgd_reduced) ENTRY(link_values) \
    ENTRY(two_layer_full) ENTRY(two_layer_reduced) ENTRY(two_layer_means) \
    ENTRY(autocorrelate) ENTRY(add_squared_rows)
// clang-format on

/* Each takes its type from the table's field, so the two cannot drift apart. */
#define KERNEL_DECLARE(name) __typeof__(*((Kernels *)0)->name) KERNEL(name);
KERNEL_LIST(KERNEL_DECLARE)

#endif
