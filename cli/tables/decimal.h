/* Plain decimal numbers, such as -1.5e3 or 0,25. They are nearly all of a large file, so this is
 * inline and takes eight digits at a time. The result is strtod's, to the bit. */
#ifndef PLANTED_CLI_TABLES_DECIMAL_H
#define PLANTED_CLI_TABLES_DECIMAL_H

#include "tables/cell.h"
#include "tables/records.h"

#include <float.h>
#include <stdlib.h>

_Static_assert(LDBL_MANT_DIG >= 64, "19 digits and 10^27 must be exact in a long double");

static const double exact_powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                      1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                      1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* Appends a run of digits to `number`, which wraps around past 19 of them. Returns the run's end.
 */
static inline const char *append_digits(const char *at, uint64_t *number) {
    static const uint32_t scales[] = {1,      10,      100,      1000,     10000,
                                      100000, 1000000, 10000000, 100000000};
    for (int count = 8; count == 8; at += count) {
        uint64_t digits = 0;
        memcpy(&digits, at, sizeof digits);
        digits ^= 0x3030303030303030;
        const uint64_t others = ((digits + 0x7676767676767676) | digits) & 0x8080808080808080;
        count = others ? __builtin_ctzll(others) / 8 : 8;
        /* The digits move to the top; then neighbours join, in pairs, fours and eights. */
        digits = digits << (32 - 4 * count) << (32 - 4 * count);
        digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FF;
        digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFF;
        *number = *number * scales[count] + (uint32_t)(digits * 10000 + (digits >> 32));
    }
    return at;
}

/* digits 10^exponent, by one operation on exact numbers (Clinger). Rounding a long double's result
 * again goes wrong only if it lies halfway between two doubles. False where neither will do. */
static inline bool scale_exactly(uint64_t digits, int64_t count, int64_t exponent, double *value) {
    const int64_t size = llabs(exponent);
    if (count <= 15 && size <= 22) {
        const double whole = (double)(int64_t)digits;
        *value = exponent > 0 ? whole * exact_powers[size] : whole / exact_powers[size];
        return true;
    }
    if (count > 19 || size > 27) return false;
    const long double power = (long double)exact_powers[size / 2] * exact_powers[size - size / 2];
    const long double close = exponent > 0 ? digits * power : digits / power;
    *value = (double)close;
    const long double mirrored = 2 * close - *value;
    return mirrored != (double)mirrored || close == *value;
}

/* The text has SLACK after it. */
static inline bool decimal_read(const char *text, Cell *cell) {
    const bool negative = *text == '-';
    const char *first = text + negative;
    uint64_t digits = 0, exponent = 0;
    const char *point = append_digits(first, &digits);
    const bool has_mark = *point == '.' || *point == ',';
    const char *end = has_mark ? append_digits(point + 1, &digits) : point;
    const int64_t count = end - first - has_mark, decimals = end - point - has_mark;
    if (count == 0) return false;
    *cell = (Cell){CELL_NUMBER, 0, (char)(has_mark ? *point : 0),
                   ((decimals == 3) & (count > 3) & (count <= 6) & (*first != '0') & !*end) != 0};
    bool is_small = false, is_short = true;
    if (*end) {
        if (*end != 'e' && *end != 'E') return false;
        is_small = end[1] == '-';
        const char *start = end + 1 + (is_small || end[1] == '+');
        end = append_digits(start, &exponent);
        if (end == start || *end) return false;
        is_short = end - start < 9;
    }
    if (is_short && scale_exactly(digits, count - (count > 15 && *first == '0'),
                                  (is_small ? -(int64_t)exponent : (int64_t)exponent) - decimals,
                                  &cell->value)) {
        cell->value *= 1 - 2 * negative;
        return true;
    }
    cell->value = strtod(text, NULL);
    return *point != ',';
}

#endif
