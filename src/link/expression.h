/* Expressions in t: numbers, pi, + - * / ^ (or **), brackets, and named functions. */
#ifndef PLANTED_LINK_EXPRESSION_H
#define PLANTED_LINK_EXPRESSION_H

#include "link/link.h"

#include <stddef.h>

planted_status expression_parse(const char *text, Link *link, planted_error *error);

/* The same in z1, z2, ..., and `indices` gets the highest of those numbers. */
planted_status expression_parse_indices(const char *text, Link *link, int *indices,
                                        planted_error *error);

/* The function that the first `length` letters name, or FUNCTION_COUNT. */
FunctionKind expression_function(const char *name, size_t length);

#endif
