/* A game in miniature: it loads content, plays an embodied NPC's action, saves, and loads.
 *
 *   cargo build --release -p callboard-ffi
 *   cc examples/c/main.c -I ffi/include -L target/release -l callboard_ffi -o greeting
 *   LD_LIBRARY_PATH=target/release ./greeting
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "callboard.h"

static const char CONTENT[] =
    "actions:\n"
    "  wave: {params: [at], duration: 2s}\n"
    "entities:\n"
    "  - {id: wren, tags: [miller], embodied: true}\n"
    "  - {id: osk}\n"
    "situations:\n"
    "  greeting:\n"
    "    roles: {host: {tags: [miller]}, guest: {}}\n"
    "    phases:\n"
    "      - {name: hello, play: {host: {do: wave(guest)}}}\n";

static void require(int holds, const char *what, const CallboardBuffer *reply) {
    if (!holds) {
        fprintf(stderr, "expected %s, got: %s\n", what, reply->data);
        exit(1);
    }
}

/* Makes a request, frees the last reply, and leaves the new one in its place. */
static void call(CallboardWorld *world, const char *name, const char *json, CallboardBuffer *reply) {
    callboard_free_buffer(reply);
    require(callboard_call(world, name, json, strlen(json), reply) == 200, name, reply);
    printf("%s %s\n  %s\n", name, json, reply->data);
}

/* Reports the first action in a reply as done. A real game reads replies with its JSON library. */
static void report_first_action(CallboardWorld *world, CallboardBuffer *reply) {
    char id[64], step[160];
    const char *actions = strstr(reply->data, "\"actions\":[{");
    require(actions && sscanf(actions, "\"actions\":[{\"id\":\"%63[^\"]", id) == 1, "an action", reply);
    snprintf(step, sizeof step, "{\"dt\": 1, \"reports\": [{\"action\": \"%s\", \"status\": \"succeeded\"}]}", id);
    call(world, "step", step, reply);
    require(strstr(reply->data, "\"outcome\":\"completed\"") != NULL, "the scene to complete", reply);
}

int main(void) {
    CallboardBuffer reply = {0}, save = {0};
    CallboardFile file = {"greeting.yaml", CONTENT, sizeof CONTENT - 1};
    CallboardWorld *world = callboard_create(7);
    require(callboard_content(world, &file, 1, 0, &reply) == 200, "sound content", &reply);

    call(world, "step", "{\"time\": 0}", &reply);
    require(callboard_save(world, &save) == 200, "a save", &save);
    report_first_action(world, &reply);

    /* After a load, the first step gives every embodied NPC's assignment, with new action ids. */
    callboard_free_buffer(&reply);
    require(callboard_load(world, save.data, save.len, &reply) == 200, "the save to load", &reply);
    call(world, "step", "{}", &reply);
    report_first_action(world, &reply);

    printf("Callboard %s played the scene twice; the save has %zu bytes\n", callboard_version(), save.len);
    callboard_free_buffer(&reply);
    callboard_free_buffer(&save);
    callboard_free(world);
    return 0;
}
