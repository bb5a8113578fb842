#include "base/file.h"

#include "base/poison.h"
#include "planted/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* The mapped bytes past the file's end, which the sanitiser should treat as out of bounds. */
static size_t rest_of_page(const Bytes *bytes) {
    return -(size_t)bytes->size % (size_t)getpagesize();
}

static planted_status map_descriptor(int descriptor, Bytes *bytes, planted_error *error) {
    struct stat about = {0};
    if (fstat(descriptor, &about) != 0 || !S_ISREG(about.st_mode)) {
        errno = S_ISDIR(about.st_mode) ? EISDIR : EINVAL;
        return FAIL(error, PLANTED_IO_FAILED, "it is not a regular file");
    }
    if (about.st_size == 0) return BAD_DATA(error, "the file is empty");
    void *data = mmap(NULL, (size_t)about.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (data == MAP_FAILED)
        return FAIL(error, PLANTED_IO_FAILED, "cannot read it: %s", strerror(errno));
    *bytes = (Bytes){data, about.st_size};
    POISON(bytes->data + bytes->size, rest_of_page(bytes));
    return PLANTED_OK;
}

planted_status file_map(const char *path, Bytes *bytes, planted_error *error) {
    *bytes = (Bytes){0};
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return FAIL(error, PLANTED_IO_FAILED, "cannot open it: %s", strerror(errno));
    planted_status status = map_descriptor(descriptor, bytes, error);
    close(descriptor);
    return status;
}

void file_unmap(Bytes *bytes) {
    if (!bytes->data) return;
    UNPOISON(bytes->data + bytes->size, rest_of_page(bytes));
    munmap((void *)bytes->data, (size_t)bytes->size);
    *bytes = (Bytes){0};
}

planted_status file_replace(const char *path, FileWriter write, const void *content,
                            planted_error *error) {
    planted_draft draft;
    TRY(planted_draft_create(path, &draft, error));
    FILE *file = fopen(draft.path, "wbe");
    if (file) {
        write(file, content);
        const bool whole = !ferror(file);
        if (fclose(file) == 0 && whole) return planted_draft_commit(&draft, error);
    }
    const int cause = errno;
    remove(draft.path);
    errno = cause;
    return FAIL(error, PLANTED_IO_FAILED, "cannot write %s: %s", path, strerror(cause));
}

planted_status buffer_borrow(const void *data, int64_t size, Bytes *bytes, planted_error *error) {
    if (size == 0) return BAD_DATA(error, "the buffer is empty");
    if (!data || size < 0) return BAD_CALL(error, "the buffer is NULL, or its size is negative");
    *bytes = (Bytes){data, size};
    return PLANTED_OK;
}

planted_status buffer_destination(void *buffer, int64_t capacity, int64_t *size,
                                  Destination *destination, planted_error *error) {
    if (!size) return BAD_CALL(error, "the pointer for the size is NULL");
    *size = 0;
    *destination = (Destination){.buffer = buffer, .capacity = capacity, .size = size};
    return PLANTED_OK;
}

/* Counts every byte, and copies those that fit. */
static ssize_t append_to_buffer(void *context, const char *data, size_t count) {
    const Destination *to = context;
    const int64_t end = *to->size + (int64_t)count;
    if (to->buffer && end <= to->capacity) memcpy((char *)to->buffer + *to->size, data, count);
    *to->size = end;
    return (ssize_t)count;
}

planted_status destination_write(Destination destination, FileWriter write, const void *content,
                                 planted_error *error) {
    if (!destination.size) return file_replace(destination.path, write, content, error);
    FILE *file = fopencookie(&destination, "w", (cookie_io_functions_t){.write = append_to_buffer});
    if (!file) return NO_MEMORY(error);
    write(file, content);
    const bool whole = !ferror(file);
    if (fclose(file) != 0 || !whole) return NO_MEMORY(error);
    if (!destination.buffer || *destination.size <= destination.capacity) return PLANTED_OK;
    return BAD_CALL(error, "the buffer holds %" PRId64 " bytes, and %" PRId64 " are needed",
                    destination.capacity, *destination.size);
}
