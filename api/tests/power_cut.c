/* Preloaded into a server by power_cuts.py. Each sync of the database or its log copies the file to FILE.synced, which
 * is what the disk is sure to hold. At write or sync number $POWER_CUT_AT the process ends. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

static atomic_long calls;

/* Whether `fd` is the database or its log, whose path it then gives. Such a call may be the last. */
static int is_counted(int fd, char path[PATH_MAX]) {
    char link[64];
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    ssize_t length = readlink(link, path, PATH_MAX - 1);
    path[length > 0 ? length : 0] = 0;
    const char *name = strrchr(path, '/');
    if (!name || (strcmp(name, "/cut.db") && strcmp(name, "/cut.db-wal"))) return 0;
    if (++calls >= atol(getenv("POWER_CUT_AT"))) _exit(77);
    return 1;
}

ssize_t pwrite64(int fd, const void *bytes, size_t length, off64_t offset) {
    char path[PATH_MAX];
    is_counted(fd, path);
    return ((ssize_t (*)(int, const void *, size_t, off64_t))dlsym(RTLD_NEXT, "pwrite64"))(fd, bytes, length, offset);
}

int fsync(int fd) {
    char path[PATH_MAX], synced[PATH_MAX + 8];
    if (!is_counted(fd, path)) return 0;
    snprintf(synced, sizeof synced, "%s.synced", path);
    int copy = open(synced, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    off_t offset = 0;
    ssize_t sent;
    while ((sent = sendfile(copy, fd, &offset, 1 << 30)) > 0) {}
    if (sent < 0) abort();
    return close(copy);
}

int fdatasync(int fd) { return fsync(fd); }
