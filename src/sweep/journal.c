#include "sweep/journal.h"

#include "base/file.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <zlib.h>

#define MANIFEST "manifest.json"
#define JOURNAL "journal"
#define MANIFEST_START "{\"format\": \"planted sweep\", \"version\": "

/* The versions differ only in the rules that their trials follow. */
enum { FORMAT_VERSION = 2 };

static planted_status cannot(const char *verb, const char *path, planted_error *error) {
    return errno == ENOMEM
               ? NO_MEMORY(error)
               : FAIL(error, PLANTED_IO_FAILED, "cannot %s %s: %s", verb, path, strerror(errno));
}

typedef struct {
    char text[PATH_MAX + NAME_MAX + 2];
} Path;

static Path inside(const Journal *journal, const char *name) {
    Path path;
    snprintf(path.text, sizeof path.text, "%s/%s", journal->folder, name);
    return path;
}

static planted_status make_folders(const char *folder, planted_error *error) {
    char path[PATH_MAX];
    for (size_t end = 1; end <= strlen(folder); end++) {
        if (folder[end] != '/' && folder[end]) continue;
        snprintf(path, sizeof path, "%.*s", (int)end, folder);
        if (mkdir(path, 0777) != 0 && errno != EEXIST && !folder[end])
            return cannot("make the folder", folder, error);
    }
    return PLANTED_OK;
}

static void write_text(FILE *stream, const void *text) {
    fputs(text, stream);
}

static bool starts_with(Bytes bytes, const char *text) {
    return bytes.size >= (int64_t)strlen(text) && memcmp(bytes.data, text, strlen(text)) == 0;
}

static const char *identity_in(const Sweep *sweep, int version) {
    return version == 1 ? sweep->first_identity : sweep->identity;
}

static const char *manifest_text(const Sweep *sweep, int version) {
    return arena_print(sweep->job->scratch, MANIFEST_START "%d, \"sweep\": %s}\n", version,
                       identity_in(sweep, version));
}

static planted_status claim(const Journal *journal, int *version) {
    const Job *job = journal->sweep->job;
    const char *ours = manifest_text(journal->sweep, FORMAT_VERSION),
               *first = manifest_text(journal->sweep, 1);
    TRY(job_memory(job));
    *version = FORMAT_VERSION;
    const Path path = inside(journal, MANIFEST);
    if (access(path.text, F_OK) != 0) {
        if (access(inside(journal, "trials.csv").text, F_OK) == 0 ||
            access(inside(journal, "summary.csv").text, F_OK) == 0)
            return BAD_DATA(job->error,
                            "%s holds tables but no " MANIFEST
                            " to say what made them; choose another folder",
                            journal->folder);
        return file_replace(path.text, write_text, ours, job->error);
    }
    Bytes theirs;
    TRY(error_context(file_map(path.text, &theirs, job->error), job->error, path.text));
    if (starts_with(theirs, first)) *version = 1;
    const bool same = *version == 1 || starts_with(theirs, ours),
               is_later = starts_with(theirs, MANIFEST_START) &&
                          !starts_with(theirs, MANIFEST_START "1,") &&
                          !starts_with(theirs, MANIFEST_START "2,");
    file_unmap(&theirs);
    if (is_later)
        return BAD_DATA(job->error, "%s is in a later format; upgrade planted", journal->folder);
    return same ? PLANTED_OK
                : BAD_DATA(job->error,
                           "%s holds a sweep of a different spec, or of files that have since "
                           "changed, which " MANIFEST " there describes; choose another folder",
                           journal->folder);
}

static uint32_t checksum(const Journal *journal, int64_t row, const double *values) {
    const uLong start = crc32_z(journal->salt, (const Bytef *)&row, sizeof row);
    return (uint32_t)crc32_z(start, (const Bytef *)values,
                             (size_t)sweep_width(journal->sweep) * sizeof *values);
}

/* A line is the row's number, the bits of its values and the checksum, all in hexadecimal. */
static void print_rows(FILE *stream, const Journal *journal, int64_t first, int64_t count) {
    const int64_t width = sweep_width(journal->sweep);
    for (int64_t row = first; row < first + count; row++) {
        const double *values = journal->sweep->rows + row * width;
        fprintf(stream, "%" PRIx64, (uint64_t)row);
        for (int64_t j = 0; j < width; j++) {
            uint64_t bits = 0;
            memcpy(&bits, &values[j], sizeof bits);
            fprintf(stream, " %" PRIx64, bits);
        }
        fprintf(stream, " %" PRIx32 "\n", checksum(journal, row, values));
    }
}

static void read_line(const Journal *journal, char *line, double *values) {
    const Sweep *sweep = journal->sweep;
    const uint64_t row = strtoull(line, &line, 16);
    for (int64_t j = 0; j < sweep_width(sweep); j++) {
        const uint64_t bits = strtoull(line, &line, 16);
        memcpy(&values[j], &bits, sizeof bits);
    }
    if (row >= (uint64_t)sweep_row_count(sweep) ||
        strtoull(line, NULL, 16) != checksum(journal, (int64_t)row, values))
        return;
    COPY(sweep->rows + (int64_t)row * sweep_width(sweep), values, sweep_width(sweep));
    sweep->done[row] = true;
}

static planted_status read_file(const Journal *journal, const char *name) {
    const Job *job = journal->sweep->job;
    if (strncmp(name, JOURNAL, strlen(JOURNAL)) != 0) return PLANTED_OK;
    const int64_t width = sweep_width(journal->sweep), size = 17 * (width + 3);
    char *line = NEW(job->scratch, char, size);
    double *values = NEW(job->scratch, double, width);
    TRY(job_memory(job));
    FILE *stream = fopen(inside(journal, name).text, "re");
    if (!stream)
        return errno == ENOENT ? PLANTED_OK
                               : cannot("read", inside(journal, name).text, job->error);
    while (fgets(line, (int)size, stream))
        read_line(journal, line, values);
    fclose(stream);
    return PLANTED_OK;
}

static planted_status for_each_file(const Journal *journal,
                                    planted_status (*visit)(const Journal *, const char *)) {
    DIR *folder = opendir(journal->folder);
    if (!folder) return cannot("read", journal->folder, journal->sweep->job->error);
    planted_status status = PLANTED_OK;
    for (const struct dirent *entry = readdir(folder); entry && status == PLANTED_OK;
         entry = readdir(folder))
        status = visit(journal, entry->d_name);
    closedir(folder);
    return status;
}

/* Shards share the folder. A whole run has it alone, so a second one waits and then finds the
 * trials done. Where the file system has no locks both run, which only wastes time. */
static planted_status take_turn(Journal *journal) {
    const Job *job = journal->sweep->job;
    const struct timespec pause = {.tv_nsec = 20000000};
    const int kind = sweep_options(job->options)->given.shard ? LOCK_SH : LOCK_EX;
    journal->turn = open(journal->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    while (journal->turn >= 0 && flock(journal->turn, kind | LOCK_NB) != 0 &&
           errno == EWOULDBLOCK) {
        TRY(job_progress(job, "waiting for another run in this folder", 0));
        nanosleep(&pause, NULL);
    }
    return PLANTED_OK;
}

void journal_leave(Journal *journal) {
    if (journal->sweep && journal->turn >= 0) close(journal->turn);
}

planted_status journal_open(Sweep *sweep, const char *folder, Journal *journal) {
    *journal = (Journal){sweep, folder, 0, -1, PTHREAD_MUTEX_INITIALIZER, -1};
    if (!*folder || strlen(folder) >= PATH_MAX)
        return BAD_CALL(sweep->job->error, "the folder's name is empty or too long");
    TRY(make_folders(folder, sweep->job->error));
    TRY(take_turn(journal));
    TRY(claim(journal, &sweep->version));
    const char *identity = identity_in(sweep, sweep->version);
    journal->salt =
        (uint32_t)crc32_z((uLong)sweep->version - 1, (const Bytef *)identity, strlen(identity));
    return for_each_file(journal, read_file);
}

static planted_status write_all(Journal *journal, const char *text, size_t size,
                                planted_error *error) {
    if (journal->descriptor < 0) {
        uint64_t unique = 0; /* process numbers repeat across machines */
        char name[32];
        if (getentropy(&unique, sizeof unique) != 0)
            return cannot("name a journal in", journal->folder, error);
        snprintf(name, sizeof name, JOURNAL "-%016" PRIx64, unique);
        journal->descriptor =
            open(inside(journal, name).text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (journal->descriptor < 0) return cannot("write to", journal->folder, error);
    }
    for (ssize_t written = 0; size > 0; text += written, size -= (size_t)written)
        if ((written = write(journal->descriptor, text, size)) < 0)
            return cannot("write to", journal->folder, error);
    return PLANTED_OK;
}

planted_status journal_append(Journal *journal, int64_t first_row, int64_t count,
                              planted_error *error) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream) return NO_MEMORY(error);
    print_rows(stream, journal, first_row, count);
    const bool whole = !ferror(stream);
    planted_status status = fclose(stream) == 0 && whole && text ? PLANTED_OK : NO_MEMORY(error);
    pthread_mutex_lock(&journal->lock);
    if (status == PLANTED_OK) status = write_all(journal, text, size, error);
    pthread_mutex_unlock(&journal->lock);
    free(text);
    return status;
}

void journal_close(Journal *journal) {
    if (journal->descriptor >= 0) close(journal->descriptor);
    journal->descriptor = -1;
}

static void write_whole(FILE *stream, const void *journal) {
    print_rows(stream, journal, 0, sweep_row_count(((const Journal *)journal)->sweep));
}

/* A draft is called NAME.PROCESS-NUMBER.part. */
static bool is_abandoned_draft(const char *name, const char *stem) {
    if (strncmp(name, stem, strlen(stem)) != 0 || !text_ends_with(name, ".part")) return false;
    const char *process = name + strcspn(name, "0123456789");
    const pid_t writer = (pid_t)strtol(process, NULL, 10);
    return writer <= 1 || (kill(writer, 0) != 0 && errno == ESRCH);
}

static planted_status remove_if_left_over(const Journal *journal, const char *name) {
    static const char *const ours[] = {JOURNAL ".",    MANIFEST ".",        "trials.csv.",
                                       "summary.csv.", "trajectories.csv.", "figure.png."};
    bool left_over = strlen(name) == strlen(JOURNAL "-") + 16 &&
                     strncmp(name, JOURNAL "-", strlen(JOURNAL "-")) == 0;
    for (int i = 0; i < COUNT_OF(ours); i++)
        left_over |= is_abandoned_draft(name, ours[i]);
    if (left_over) unlink(inside(journal, name).text);
    return PLANTED_OK;
}

planted_status journal_compact(const Journal *journal) {
    TRY(file_replace(inside(journal, JOURNAL ".txt").text, write_whole, journal,
                     journal->sweep->job->error));
    return for_each_file(journal, remove_if_left_over);
}
