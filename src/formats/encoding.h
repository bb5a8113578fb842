/* Numbers as binary files store them. */
#ifndef PLANTED_FORMATS_ENCODING_H
#define PLANTED_FORMATS_ENCODING_H

#include "base/file.h"
#include "base/shape.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "the file formats assume a little-endian processor"
#endif

typedef enum { STORED_FLOAT, STORED_BFLOAT, STORED_SIGNED, STORED_UNSIGNED } StoredKind;

typedef struct {
    StoredKind kind;
    int size; /* bytes; 0 marks an encoding that is not supported */
    bool big_endian;
} Encoding;

/* An array inside a file's bytes, which need not be aligned. */
typedef struct {
    const unsigned char *data;
    Encoding encoding;
    Shape shape;
    bool column_major;
} Stored;

/* A count that a file gives as a real number must be below this, where doubles are still exact. */
#define STORED_COUNT_MAX 1e15

static inline size_t type_size(planted_type type) {
    return type == PLANTED_FLOAT32 ? sizeof(float) : sizeof(double);
}

/* Whether the bytes are already those of `type`. */
static inline bool encoding_is_native(Encoding encoding, planted_type type) {
    return encoding.kind == STORED_FLOAT && !encoding.big_endian &&
           (size_t)encoding.size == type_size(type);
}

double decode_number(const unsigned char *at, Encoding encoding);

/* Checks that `available` bytes hold the array. */
planted_status stored_check(const Stored *stored, int64_t available, planted_error *error);

/* Writes every entry, in row-major order. */
void stored_decode(const Stored *stored, planted_type type, void *out);

#endif
