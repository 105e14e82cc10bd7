/* Callboard inside a game's process. docs/games.md is the guide.
 *
 * Functions that return a status give 200, with the reply in *out, or an HTTP error status, with a problem document in
 * *out. A refused call changes nothing. A bug in the library costs one call, which gives 500, and never unwinds into the
 * caller. `out` may be NULL. A world may be used from several threads; its writes take turns, and
 * a read waits for none of them. A step with a `budget` spreads a long skip over frames.
 *
 * The library starts no thread, opens no file or socket, and takes its memory from the system's allocator. A world
 * keeps up to 16 MiB of what it has freed, until callboard_free.
 */
#ifndef CALLBOARD_H
#define CALLBOARD_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The free stack that a calling thread needs, in bytes. Content is read and played by recursion, to a bounded depth. An
 * unoptimised build of the library needs twice as much. */
#define CALLBOARD_STACK_SIZE (1024 * 1024)

typedef struct CallboardWorld CallboardWorld;

/* Bytes that the library has allocated. A zero follows the last, so JSON can be read as a C string. */
typedef struct CallboardBuffer {
    char *data;
    size_t len;
} CallboardBuffer;

/* A content file. The ending of `name` (.yaml, .json, .csv) gives its format, and diagnostics cite the name. */
typedef struct CallboardFile {
    const char *name;
    const char *data;
    size_t len;
} CallboardFile;

/* The library's version. The text is static. */
const char *callboard_version(void);

/* An empty world at time 0, or NULL if it cannot be made. */
CallboardWorld *callboard_create(uint64_t seed);

/* Merges `count` content files, whole or not at all. If `reset` is not 0, their entities and links are put back as
 * written. Files of scenarios are passed over. */
int32_t callboard_content(CallboardWorld *world, const CallboardFile *files, size_t count, int32_t reset,
                          CallboardBuffer *out);

/* Merges all of a game's content, as the server's --load does. Give it every file of the content folders, in any order,
 * each named by its path from the folder's own name on, such as "village/town/places.yaml". Scenarios, hidden files and
 * other kinds of file are passed over. Only what differs from the last call applies, deletions included, so call it
 * again after loading a save. The reply is {diagnostics, conflicts}. */
int32_t callboard_merge_files(CallboardWorld *world, const CallboardFile *files, size_t count, CallboardBuffer *out);

/* Makes a request. `name` is its operationId in the OpenAPI document, such as "step". `json` is one UTF-8 object: the HTTP
 * body's keys, with any path and query parameters beside them. A `len` of 0 stands for {}. */
int32_t callboard_call(CallboardWorld *world, const char *name, const char *json, size_t len, CallboardBuffer *out);

/* Gives the whole world as one blob, the same as the server's. */
int32_t callboard_save(CallboardWorld *world, CallboardBuffer *out);

/* Replaces the world with a saved one, under a new epoch. The reply is {epoch, seq, time}. */
int32_t callboard_load(CallboardWorld *world, const char *save, size_t len, CallboardBuffer *out);

/* Serves the web console and its API. Listen on 127.0.0.1 only, since there are no tokens, and pass all the bytes that a
 * connection has sent so far. With 200 and an empty *out, more are needed. With 200 and bytes, send those: they are the
 * whole HTTP response. Then close the connection, as for any other status. A request may take long, so keep it off the
 * game's main thread. */
int32_t callboard_http(CallboardWorld *world, const char *received, size_t len, CallboardBuffer *out);

/* Frees a buffer and empties it. An empty one, or NULL, is left alone. */
void callboard_free_buffer(CallboardBuffer *buffer);

/* Frees a world, on which no other call may be running. NULL is left alone. */
void callboard_free(CallboardWorld *world);

#ifdef __cplusplus
}
#endif

#endif
