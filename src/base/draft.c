#include "planted/draft.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* As many links as Linux follows; and room in a path for a draft's ending. */
enum { LINKS_MAX = 40, ENDING_MAX = 32 };

static planted_status cannot_write(const char *path, planted_error *error) {
    return FAIL(error, PLANTED_IO_FAILED, "cannot write %s: %s", path, strerror(errno));
}

static bool join(char *out, const char *folder, const char *name) {
    errno = ENAMETOOLONG;
    return snprintf(out, PLANTED_PATH_MAX, "%s%s%s", folder, *folder ? "/" : "", name) <
           PLANTED_PATH_MAX - ENDING_MAX;
}

/* realpath alone would fail on a file, or a link's end, that does not exist yet. */
static bool follow_links(planted_draft *draft, char *folder) {
    char copy[PLANTED_PATH_MAX] = "", name[PLANTED_PATH_MAX] = "";
    for (int hop = 0; hop < LINKS_MAX; hop++) {
        if (!realpath(dirname(memcpy(copy, draft->target, sizeof copy)), folder)) return false;
        /* A link from there, such as /dev/stdout, names an open file. */
        draft->is_stream = strncmp(folder, "/proc/", strlen("/proc/")) == 0;
        const ssize_t length =
            draft->is_stream ? -1 : readlink(draft->target, name, sizeof name - 1);
        if (length < 0)
            return join(draft->target, folder, basename(memcpy(copy, draft->target, sizeof copy)));
        name[length] = 0;
        if (!join(draft->target, *name == '/' ? "" : folder, name)) return false;
    }
    errno = ELOOP;
    return false;
}

planted_status planted_draft_check(const char *path, planted_draft *draft, planted_error *error) {
    char folder[PLANTED_PATH_MAX] = "";
    struct stat about;
    if (!path || !draft) return BAD_CALL(error, "the path or the draft is NULL");
    *draft = (planted_draft){0};
    if (!join(draft->target, "", path) || !follow_links(draft, folder))
        return cannot_write(path, error);
    if (stat(draft->target, &about) == 0) {
        draft->is_stream |= !S_ISREG(about.st_mode);
        /* The mode is tested too, since nothing is closed to root. */
        const bool is_locked =
            !draft->is_stream && !(about.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH));
        errno = S_ISDIR(about.st_mode) ? EISDIR : EACCES;
        if (S_ISDIR(about.st_mode)) return cannot_write(path, error);
        if (is_locked || access(draft->target, W_OK) != 0)
            return FAIL(error, PLANTED_IO_FAILED, "cannot write %s: it is read-only", path);
    }
    return draft->is_stream || access(folder, W_OK) == 0 ? PLANTED_OK : cannot_write(path, error);
}

planted_status planted_draft_create(const char *path, planted_draft *draft, planted_error *error) {
    static atomic_uint serial;
    TRY(planted_draft_check(path, draft, error));
    struct stat old;
    const bool replaces = !draft->is_stream && stat(draft->target, &old) == 0;
    const char *temporary = getenv("TMPDIR");
    char stem[PLANTED_PATH_MAX] = "";
    if (draft->is_stream && !join(stem, temporary && *temporary ? temporary : P_tmpdir, "planted"))
        return cannot_write(path, error);
    int file = -1;
    do {
        snprintf(draft->path, sizeof draft->path, "%.*s.%d-%u.part", PLANTED_PATH_MAX - ENDING_MAX,
                 draft->is_stream ? stem : draft->target, (int)getpid(), serial++);
        file = open(draft->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                    replaces || draft->is_stream ? 0600 : 0666);
    } while (file < 0 && errno == EEXIST);
    if (file < 0) return cannot_write(path, error);
    if (replaces) {
        /* Only root may keep the owner. A group that cannot be kept must not pass its rights on. */
        const bool keeps_group =
            fchown(file, old.st_uid, old.st_gid) == 0 || fchown(file, (uid_t)-1, old.st_gid) == 0;
        fchmod(file, (old.st_mode & (keeps_group ? 0777 : 0707)) | S_IWUSR);
    }
    close(file);
    return PLANTED_OK;
}

static bool pour(FILE *from, const char *path) {
    char bytes[BUFSIZ] = "";
    FILE *to = fopen(path, "abe");
    if (!to) return false;
    while (!feof(from) && !ferror(from) && !ferror(to))
        fwrite(bytes, 1, fread(bytes, 1, sizeof bytes, from), to);
    const bool whole = !ferror(from) && !ferror(to);
    return fclose(to) == 0 && whole;
}

planted_status planted_draft_commit(const planted_draft *draft, planted_error *error) {
    if (!draft) return BAD_CALL(error, "the draft is NULL");
    FILE *file = fopen(draft->path, "rbe");
    bool done = file != NULL;
    if (done && draft->is_stream)
        done = pour(file, draft->target);
    else if (done) /* EINVAL means a file system that cannot sync */
        done = (fsync(fileno(file)) == 0 || errno == EINVAL) &&
               rename(draft->path, draft->target) == 0;
    const planted_status status = done ? PLANTED_OK : cannot_write(draft->target, error);
    if (file) fclose(file);
    if (!done || draft->is_stream) unlink(draft->path);
    return status;
}
