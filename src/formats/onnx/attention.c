/* The Attention operator, and the triangles that causal masks are made of. Before opset 23,
 * exporters spell attention out in products and a Softmax. */
#include "formats/onnx/arithmetic.h"
#include "formats/onnx/gather.h"
#include "formats/onnx/products.h"
#include "formats/onnx/reductions.h"

/* Keeps the entries on and above, or on and below, a diagonal of the last two axes. */
static planted_status keep_triangle(Importer *importer, bool upper, int64_t diagonal, double rest,
                                    Value *value) {
    if (value->shape.axes < 2) return REFUSE(importer, "its input is no matrix");
    const int64_t *extent = value->shape.extent + value->shape.axes - 2;
    Value kept;
    TRY(new_constant(importer, (Shape){2, {extent[0], extent[1]}}, true, &kept));
    for (int64_t i = 0; i < extent[0]; i++)
        for (int64_t j = 0; j < extent[1]; j++)
            kept.numbers[i * extent[1] + j] = upper ? j - i >= diagonal : j - i <= diagonal;
    return choose_between(importer, kept, *value, (Value){.numbers = &rest}, value);
}

static planted_status import_trilu(Importer *importer, Value *out) {
    Integers diagonal;
    TRY(integer_list(importer, "k", 1, &diagonal));
    *out = *input(importer, 0);
    return keep_triangle(importer, integer_attribute(importer, "upper", 1) != 0, diagonal.at[0], 0,
                         out);
}

static const int64_t heads_first[] = {0, 2, 1, 3}, last_two_swapped[] = {0, 1, 3, 2};

/* Gives batch x heads x positions x width. Keys and values may have fewer heads than the queries,
 * and are then repeated. */
static planted_status by_heads(Importer *importer, int position, const Value *queries, Value *out) {
    *out = *input(importer, position);
    const int64_t *extent = input(importer, position)->shape.extent,
                  heads = integer_attribute(importer, queries ? "kv_num_heads" : "q_num_heads", 0);
    if (out->shape.axes == 3 && heads > 0 && extent[2] % heads == 0) {
        out->shape = (Shape){4, {extent[0], extent[1], heads, extent[2] / heads}};
        TRY(transpose(importer, out, heads_first, out));
    }
    Shape shape = out->shape;
    if (shape.axes != 4 || shape.extent[1] < 1 ||
        (queries && queries->shape.extent[1] % shape.extent[1] != 0))
        return REFUSE(importer, "input %d cannot be cut into its heads", position + 1);
    if (!queries || queries->shape.extent[1] == shape.extent[1]) return PLANTED_OK;
    Blocks blocks = blocks_around(&shape, 2, 2);
    blocks.count = queries->shape.extent[1] / shape.extent[1];
    shape.extent[1] = queries->shape.extent[1];
    return repeat(importer, out, blocks, &shape, out);
}

static planted_status mask_scores(Importer *importer, Value *scores) {
    const Value *mask = input(importer, 3);
    if (mask && mask->shape.axes > 4) return REFUSE(importer, "its mask has too many axes");
    if (mask && mask->integral)
        TRY(choose_between(importer, *mask, *scores, (Value){.numbers = &(double){MASKED_OUT}},
                           scores));
    else if (mask)
        TRY(binary(importer, '+', scores, mask, scores));
    return integer_attribute(importer, "is_causal", 0)
               ? keep_triangle(importer, false, 0, MASKED_OUT, scores)
               : PLANTED_OK;
}

static planted_status import_attention(Importer *importer, Value *out) {
    if (input(importer, 4) || input(importer, 5) || input(importer, 6) ||
        real_attribute(importer, "softcap", 0) != 0)
        return REFUSE(importer, "a cache, padded keys and softcap are not supported");
    Value queries, keys, values;
    TRY(by_heads(importer, 0, NULL, &queries));
    TRY(by_heads(importer, 1, &queries, &keys));
    TRY(by_heads(importer, 2, &queries, &values));
    const double scale =
        real_attribute(importer, "scale", 1 / sqrt((double)queries.shape.extent[3]));
    TRY(with_number(importer, '*', &queries, scale, &queries));
    TRY(transpose(importer, &keys, last_two_swapped, &keys));
    TRY(multiply_matrices(importer, queries, keys, out));
    TRY(mask_scores(importer, out));
    TRY(softmax(importer, *out, (bool[AXES_MAX]){[3] = true}, out));
    TRY(multiply_matrices(importer, *out, values, out));
    if (input(importer, 0)->shape.axes == 4) return PLANTED_OK;
    TRY(transpose(importer, out, heads_first, out));
    out->shape.extent[2] *= out->shape.extent[--out->shape.axes];
    return PLANTED_OK;
}

const OnnxOperator onnx_attention[] = {
    {"Attention", 3, 0, import_attention},
    {"Trilu", 1, 0, import_trilu},
    {0},
};
