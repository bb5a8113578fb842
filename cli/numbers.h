/* An array that was read from a file. */
#ifndef PLANTED_CLI_NUMBERS_H
#define PLANTED_CLI_NUMBERS_H

#include "support.h"

enum { SHAPE_AXES_MAX = 8 };

typedef struct {
    int axes;
    int64_t extent[SHAPE_AXES_MAX];
} SignalShape;

typedef struct {
    planted_matrix matrix;    /* the first axis as rows */
    SignalShape shape;        /* of the whole array */
    const char *const *names; /* of the matrix's columns, or NULL */
} Numbers;

/* As in "28x28". */
const char *shape_words(SignalShape shape);

Numbers numbers_of_matrix(planted_matrix matrix, const char *const *names);

/* Makes an array of zeros, and returns its cells. */
void *numbers_create(SignalShape shape, planted_type type, Numbers *numbers);

static inline void set_cell(void *cells, planted_type type, int64_t at, double value) {
    if (type == PLANTED_FLOAT32)
        ((float *)cells)[at] = (float)value;
    else
        ((double *)cells)[at] = value;
}

/* Makes one axis the first. The others keep their order, and names are lost. */
void move_axis_first(Numbers *numbers, int axis);

/* Keeps the columns whose flag is set, and then no longer knows their shape. */
void keep_columns(Numbers *numbers, const bool *kept);

/* Turns each cell that equals `code` into NaN, and returns how many there were. */
int64_t blank_cells(Numbers *numbers, double code);

/* A compressed file may unpack to 64 MB plus 100 times its size. Measurements compress far less. */
static inline double unpacked_bytes_max(int64_t file_size) {
    return 0x1p26 + 100 * (double)file_size;
}
#define UNPACKS_TOO_FAR                                                                        \
    WRONG_DATA("it is truncated, or unpacks to more than 100 times its size; save it without " \
               "compression")

/* Checks the extents of an array whose file gives `stored_size` bytes to each number. */
planted_status check_extents(int64_t file_size, SignalShape shape, size_t stored_size);

#endif
