/* Enums whose values have names. One list gives the enum, the names and the help text:
 *
 *   #define SHAPES(X) X(SHAPE_ROUND, "round") X(SHAPE_FLAT, "flat")
 *   typedef enum { SHAPES(AS_CONSTANT) } Shape; */
#ifndef PLANTED_BASE_CHOICE_H
#define PLANTED_BASE_CHOICE_H

#include <string.h>

typedef struct {
    const char *name; /* NULL ends a list */
    int value;
} NamedValue;

#define AS_CONSTANT(constant, name) constant,
#define AS_CHOICE(constant, name) {name, constant},
#define AS_WORD(constant, name) "|" name

#define CHOICES(LIST) ((const NamedValue[]){LIST(AS_CHOICE){NULL, 0}})
/* As in "round|flat". */
#define CHOICE_WORDS(LIST) (&(LIST(AS_WORD))[1])

static inline const char *choice_name(const NamedValue *choices, int value) {
    while (choices->name && choices->value != value)
        choices++;
    return choices->name;
}

/* -1 for a name that is NULL or not in the list. */
static inline int choice_value(const NamedValue *choices, const char *name) {
    for (; name && choices->name; choices++)
        if (strcmp(choices->name, name) == 0) return choices->value;
    return -1;
}

#endif
