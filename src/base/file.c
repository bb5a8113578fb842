#include "base/file.h"

#include "base/poison.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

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
    static atomic_uint serial;
    char draft[PATH_MAX + 32];
    if (!path) return BAD_CALL(error, "the path is NULL");
    snprintf(draft, sizeof draft, "%s.%d-%u.part", path, (int)getpid(), serial++);
    FILE *stream = fopen(draft, "wbxe");
    if (!stream)
        return FAIL(error, PLANTED_IO_FAILED, "cannot write %s: %s", path, strerror(errno));
    write(stream, content);
    bool whole = !ferror(stream);
    if (fclose(stream) == 0 && whole && rename(draft, path) == 0) return PLANTED_OK;
    int cause = errno;
    remove(draft);
    errno = cause;
    return FAIL(error, PLANTED_IO_FAILED, "cannot write %s: %s", path, strerror(cause));
}
