#include "formats/onnx/products.h"

#include "formats/onnx/arithmetic.h"
#include "formats/onnx/gather.h"

static planted_status refuse_shapes(const Importer *importer, const Value *a, const Value *b) {
    return REFUSE(importer, "shapes %s and %s cannot be multiplied", shape_text(&a->shape).text,
                  shape_text(&b->shape).text);
}

static bool is_layer(const Value *in, const Value *matrix) {
    return !in->numbers && in->shape.axes > 0 && matrix->numbers && matrix->shape.axes == 2;
}

/* Each vector along the last axis, times `factor` times a constant matrix. */
static planted_status dense(Importer *importer, const Value *in, const Value *matrix,
                            bool is_transposed, double factor, Value *out) {
    const int64_t inputs = matrix->shape.extent[is_transposed],
                  outputs = matrix->shape.extent[!is_transposed];
    Shape shape = in->shape;
    if (shape.extent[shape.axes - 1] != inputs) return refuse_shapes(importer, in, matrix);
    TRY(reserve(importer, CONSTANTS, &matrix->shape));
    float *weights = NEW(importer->kept, float, inputs *outputs);
    if (!weights) return NO_MEMORY(importer->error);
    for (int64_t i = 0; i < inputs; i++)
        for (int64_t j = 0; j < outputs; j++)
            weights[i * outputs + j] =
                (float)(factor * matrix->numbers[is_transposed ? j * inputs + i : i * outputs + j]);
    shape.extent[shape.axes - 1] = outputs;
    return new_node(importer, shape,
                    (Node){NODE_DENSE, in->node, .weights = weights,
                           .blocks = blocks_around(&shape, shape.axes - 1, shape.axes)},
                    out);
}

/* As when a spectral norm is worked out from the weights. */
static planted_status multiply_constants(Importer *importer, const Value *a, const Value *b,
                                         Shape shape, Value *out) {
    const int64_t depth = a->shape.extent[a->shape.axes - 1];
    TRY(new_constant(importer, shape, a->integral, out));
    const Blocks blocks = blocks_around(&shape, shape.axes - 2, shape.axes - 1);
    /* The work is charged, so that a small file cannot ask for hours of it. */
    TRY(reserve(importer, ACTIVATIONS, &(Shape){2, {shape_size(&shape), depth}}));
    for (int64_t row = 0; blocks.inner > 0 && row < blocks.outer * blocks.count; row++)
        for (int64_t k = 0; k < depth; k++)
            add_scaled(out->numbers + row * blocks.inner, a->numbers[row * depth + k],
                       b->numbers + (row / blocks.count * depth + k) * blocks.inner, blocks.inner);
    return PLANTED_OK;
}

/* Both have the same number of axes, and at least two. */
static planted_status multiply_stacks(Importer *importer, Value a, Value b, Value *out) {
    const int axes = a.shape.axes, rows = axes - 2, columns = axes - 1;
    if (a.shape.extent[columns] != b.shape.extent[rows]) return refuse_shapes(importer, &a, &b);
    Shape left = a.shape, right = b.shape, shape;
    left.axes = right.axes = rows;
    TRY(common_shape(importer, &left, &right, &shape));
    COPY(left.extent, shape.extent, rows);
    COPY(right.extent, shape.extent, rows);
    left.axes = right.axes = shape.axes = axes;
    shape.extent[rows] = left.extent[rows];
    shape.extent[columns] = right.extent[columns];
    if (!a.numbers || !b.numbers) {
        TRY(as_node(importer, &a, &a));
        TRY(as_node(importer, &b, &b));
    }
    TRY(broadcast(importer, &a, &left, &a));
    TRY(broadcast(importer, &b, &right, &b));
    if (a.numbers && b.numbers) return multiply_constants(importer, &a, &b, shape, out);
    return new_node(
        importer, shape,
        (Node){NODE_PRODUCT, a.node, b.node, .blocks = blocks_around(&shape, rows, columns)}, out);
}

planted_status multiply_matrices(Importer *importer, Value a, Value b, Value *out) {
    if (is_layer(&a, &b)) return dense(importer, &a, &b, false, 1, out);
    if (a.shape.axes == 0 || b.shape.axes == 0) return refuse_shapes(importer, &a, &b);
    /* A vector counts as a row on the left and a column on the right, and then loses that axis. */
    const bool is_row = a.shape.axes == 1, is_column = b.shape.axes == 1;
    if (is_column) b.shape.extent[b.shape.axes++] = 1;
    const int axes = (int)larger(a.shape.axes, b.shape.axes);
    a.shape = with_axes(&a.shape, axes);
    b.shape = with_axes(&b.shape, axes);
    TRY(multiply_stacks(importer, a, b, out));
    if (is_row) out->shape.extent[axes - 2] = out->shape.extent[axes - 1];
    out->shape.axes -= is_row + is_column;
    return PLANTED_OK;
}

static planted_status import_matmul(Importer *importer, Value *out) {
    return multiply_matrices(importer, *input(importer, 0), *input(importer, 1), out);
}

static planted_status import_gemm(Importer *importer, Value *out) {
    static const int64_t swapped[AXES_MAX] = {1, 0};
    const double alpha = real_attribute(importer, "alpha", 1);
    const bool is_transposed = integer_attribute(importer, "transB", 0) != 0;
    Value a = *input(importer, 0), b = *input(importer, 1), bias;
    if (integer_attribute(importer, "transA", 0)) TRY(transpose(importer, &a, swapped, &a));
    if (is_layer(&a, &b)) {
        TRY(dense(importer, &a, &b, is_transposed, alpha, out));
    } else {
        if (is_transposed) TRY(transpose(importer, &b, swapped, &b));
        TRY(multiply_matrices(importer, a, b, out));
        TRY(with_number(importer, '*', out, alpha, out));
    }
    if (!input(importer, 2)) return PLANTED_OK;
    TRY(with_number(importer, '*', input(importer, 2), real_attribute(importer, "beta", 1), &bias));
    return add_bias(importer, &bias, out);
}

/* Einsum's letters for the axes of one value. */
typedef struct {
    char text[AXES_MAX + 1];
} Letters;

static bool read_letters(const char **at, const char *ending, Letters *letters) {
    *letters = (Letters){""};
    for (int count = 0;; ++*at) {
        const char letter = **at;
        if (letter == ' ') continue;
        if (letter < 'A') break;
        if (count == AXES_MAX || strchr(letters->text, letter)) return false;
        letters->text[count++] = letter;
    }
    if (*ending ? strncmp(*at, ending, strlen(ending)) != 0 : **at != 0) return false;
    *at += strlen(ending);
    return true;
}

/* Transposes the value from one order of its letters to another. */
static planted_status reorder(Importer *importer, const char *from, const char *to, Value *value) {
    int64_t order[AXES_MAX] = {0};
    if (text_is(from, to)) return PLANTED_OK;
    for (int i = 0; to[i]; i++)
        order[i] = strchr(from, to[i]) - from;
    return transpose(importer, value, order, value);
}

/* The roles of a letter in a product of stacks of matrices. */
enum { STACK, ROW, INNER, COLUMN, ROLE_COUNT };
typedef struct {
    Letters letters[ROLE_COUNT];
    Shape shapes[ROLE_COUNT];
} Roles;

static Letters joined(const Roles *roles, int second, int third) {
    Letters all = roles->letters[STACK];
    strncat(all.text, roles->letters[second].text, AXES_MAX - strlen(all.text));
    strncat(all.text, roles->letters[third].text, AXES_MAX - strlen(all.text));
    return all;
}

static planted_status as_stack(Importer *importer, const Roles *roles, const char *letters,
                               int rows, int columns, Value *value) {
    const Shape shape = {3,
                         {shape_size(&roles->shapes[STACK]), shape_size(&roles->shapes[rows]),
                          shape_size(&roles->shapes[columns])}};
    if (shape_size(&shape) != shape_size(&value->shape))
        return REFUSE(importer, "a letter has two extents");
    TRY(reorder(importer, letters, joined(roles, rows, columns).text, value));
    value->shape = shape;
    return PLANTED_OK;
}

/* False unless each letter stands in at least two of the three places. */
static bool find_roles(const Letters *letters, const Value *values, Roles *roles) {
    *roles = (Roles){0};
    for (int side = 0; side < 2; side++) {
        if ((int)strlen(letters[side].text) != values[side].shape.axes) return false;
        for (int axis = 0; axis < values[side].shape.axes; axis++) {
            const char letter = letters[side].text[axis];
            const bool is_shared = strchr(letters[!side].text, letter),
                       is_kept = strchr(letters[2].text, letter);
            if (!is_shared && !is_kept) return false;
            if (is_shared && side) continue;
            const int role = !is_kept ? INNER : is_shared ? STACK : side ? COLUMN : ROW;
            Shape *shape = &roles->shapes[role];
            roles->letters[role].text[shape->axes] = letter;
            shape->extent[shape->axes++] = values[side].shape.extent[axis];
        }
    }
    return (int)strlen(letters[2].text) ==
           roles->shapes[STACK].axes + roles->shapes[ROW].axes + roles->shapes[COLUMN].axes;
}

static planted_status import_einsum(Importer *importer, Value *out) {
    const char *at = text_attribute(importer, "equation", "");
    Value values[] = {*input(importer, 0), *input(importer, 1)};
    Letters letters[3] = {0};
    Roles roles;
    if (!read_letters(&at, ",", &letters[0]) || !read_letters(&at, "->", &letters[1]) ||
        !read_letters(&at, "", &letters[2]) || !find_roles(letters, values, &roles))
        return REFUSE(importer, "only a product of two values, such as bij,bjk->bik, is supported");
    TRY(as_stack(importer, &roles, letters[0].text, ROW, INNER, &values[0]));
    TRY(as_stack(importer, &roles, letters[1].text, INNER, COLUMN, &values[1]));
    TRY(multiply_matrices(importer, values[0], values[1], out));
    out->shape.axes = 0;
    for (int role = 0; role < ROLE_COUNT; role++)
        for (int axis = 0; role != INNER && axis < roles.shapes[role].axes; axis++)
            out->shape.extent[out->shape.axes++] = roles.shapes[role].extent[axis];
    return reorder(importer, joined(&roles, ROW, COLUMN).text, letters[2].text, out);
}

const OnnxOperator onnx_products[] = {
    {"Gemm", 2, 0, import_gemm},
    {"MatMul", 2, 0, import_matmul},
    {"Einsum", 2, 0, import_einsum},
    {0},
};
