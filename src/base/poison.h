/* Shows AddressSanitizer the bytes that belong to a block or a mapping but not to its user. */
#ifndef PLANTED_BASE_POISON_H
#define PLANTED_BASE_POISON_H

#ifdef PLANTED_SANITIZE
#include <sanitizer/asan_interface.h>
#define POISON(start, size) __asan_poison_memory_region(start, size)
#define UNPOISON(start, size) __asan_unpoison_memory_region(start, size)
#else
#define POISON(start, size) ((void)(start), (void)(size))
#define UNPOISON POISON
#endif

#endif
