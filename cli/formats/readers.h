/* The readers that need a library of their own. One is left out of a build that lacks its library,
 * and is then NULL. Each loads its library only when it is called, so that no other start pays. */
#ifndef PLANTED_CLI_FORMATS_READERS_H
#define PLANTED_CLI_FORMATS_READERS_H

#include "numbers.h"
#include "tables/sheet.h"

#include <dlfcn.h>

typedef struct {
    const char *name;
    const char *member; /* what follows a colon in the path, or "" */
    int64_t size;
    void *library;
} InputFile;

typedef planted_status ArrayReader(const InputFile *file, Numbers *numbers);
/* The column `target`, which may be NULL, keeps its numbers even if they have labels. */
typedef planted_status SheetReader(const InputFile *file, const char *target, Sheet *sheet);

__attribute__((weak)) ArrayReader read_matlab, read_hdf5, read_tiff;
__attribute__((weak)) SheetReader read_statistics;

/* A function or a variable of the file's library, under the name that its header's macros give. */
#define LOADED(file, name) (__extension__(__typeof__(name) *) dlsym((file)->library, SPELT(name)))
#define SPELT(name) #name

/* Adds a name to a list for a message, while there is room. */
static inline const char *with_name(const char *list, const char *name) {
    enum { LIST_LENGTH_MAX = 250 };
    return strlen(list) > LIST_LENGTH_MAX ? list
                                          : formatted("%s%s%.60s", list, *list ? ", " : "", name);
}

/* The narrower type that holds such numbers exactly, or else float64. */
static inline planted_type type_for(bool is_real, size_t stored_size) {
    return stored_size <= (is_real ? sizeof(float) : sizeof(int16_t)) ? PLANTED_FLOAT32
                                                                      : PLANTED_FLOAT64;
}

#endif
