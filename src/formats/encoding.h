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
    int size; /* bytes; 0 marks an encoding that we do not read */
    bool big_endian;
} Encoding;

/* An array inside a file's bytes, which need not be aligned. */
typedef struct {
    const unsigned char *data;
    Encoding encoding;
    Shape shape;
    bool column_major;
} Stored;

double decode_number(const unsigned char *at, Encoding encoding);

/* Checks that `available` bytes hold the array. */
planted_status stored_check(const Stored *stored, int64_t available, planted_error *error);

/* Writes every entry, in row-major order. */
void stored_decode(const Stored *stored, planted_type type, void *out);

#endif
