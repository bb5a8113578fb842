#include "formats/encoding.h"

#include "base/numbers.h"

/* IEEE 754 binary16: a sign, 5 bits of exponent and 10 of fraction. */
static double half_precision(uint64_t bits) {
    enum {
        FRACTION_BITS = 10,
        ONE = 1 << FRACTION_BITS,
        EXPONENT_MAX = 31,
        BIAS = 15,
        SIGN = 1 << 15
    };
    const int exponent = (int)(bits >> FRACTION_BITS) & EXPONENT_MAX;
    const double fraction = (double)(bits % ONE);
    const double size = exponent == EXPONENT_MAX ? (fraction > 0 ? NAN : INFINITY)
                        : exponent == 0          ? ldexp(fraction, 1 - BIAS - FRACTION_BITS)
                                        : ldexp(fraction + ONE, exponent - BIAS - FRACTION_BITS);
    return bits & SIGN ? -size : size;
}

double decode_number(const unsigned char *at, Encoding encoding) {
    union {
        unsigned char bytes[sizeof(long double)];
        uint64_t bits;
        float single;
        double real;
        long double extended;
    } number = {{0}};
    for (int i = 0; i < encoding.size; i++)
        number.bytes[i] = at[encoding.big_endian ? encoding.size - 1 - i : i];
    int spare_bits = 64 - 8 * encoding.size;
    switch (encoding.kind) {
    case STORED_UNSIGNED: return (double)number.bits;
    case STORED_SIGNED: return (double)((int64_t)(number.bits << spare_bits) >> spare_bits);
    case STORED_BFLOAT: /* the upper half of a float32 */ number.bits <<= 16; return number.single;
    default: break;
    }
    if (encoding.size == 2) return half_precision(number.bits);
    return encoding.size == 4   ? number.single
           : encoding.size == 8 ? number.real
                                : (double)number.extended;
}

planted_status stored_check(const Stored *stored, int64_t available, planted_error *error) {
    int64_t count = shape_size(&stored->shape);
    if (count < 0) return BAD_DATA(error, "its header gives an impossible shape");
    if (count * stored->encoding.size > available)
        return BAD_DATA(error,
                        "it is truncated: the header promises %" PRId64
                        " bytes of numbers, and %" PRId64 " follow",
                        count * stored->encoding.size, available);
    return PLANTED_OK;
}

static int64_t column_major_position(const Shape *shape, int64_t row_major) {
    int64_t position = 0;
    for (int axis = shape->axes - 1; axis >= 0; axis--) {
        position = position * shape->extent[axis] + row_major % shape->extent[axis];
        row_major /= shape->extent[axis];
    }
    return position;
}

void stored_decode(const Stored *stored, planted_type type, void *out) {
    const Encoding encoding = stored->encoding;
    const int64_t count = shape_size(&stored->shape);
    if (encoding_is_native(encoding, type) && !stored->column_major && count > 0) {
        memcpy(out, stored->data, (size_t)(count * encoding.size));
        return;
    }
    /* Images are mostly single bytes, which need no decoding. */
    const bool is_byte = encoding.kind == STORED_UNSIGNED && encoding.size == 1;
    for (int64_t i = 0; i < count; i++) {
        int64_t at = stored->column_major ? column_major_position(&stored->shape, i) : i;
        double value =
            is_byte ? stored->data[at] : decode_number(stored->data + at * encoding.size, encoding);
        if (type == PLANTED_FLOAT32)
            ((float *)out)[i] = (float)value;
        else
            ((double *)out)[i] = value;
    }
}
