// Plays a scene through a generated client. `run` makes `api.d.ts`.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import createClient from "openapi-fetch";
import type { paths } from "./api.js";

const client = createClient<paths>({ baseUrl: process.argv[2] });
const params = { path: { w: "typescript" } };

async function reply<T>(request: Promise<{ data?: T; error?: unknown }>): Promise<T> {
  const { data, error } = await request;
  assert(data !== undefined, JSON.stringify(error));
  return data;
}

await reply(client.POST("/v1/worlds", { body: { id: params.path.w } }));
await reply(client.POST("/v1/worlds/{w}/content", { params, body: JSON.parse(readFileSync("content.json", "utf8")) }));
await reply(
  client.POST("/v1/worlds/{w}/step", {
    params,
    body: {
      changes: [
        { kind: "put", entity: { id: "ada", embodied: true } },
        { kind: "put", entity: { id: "bo" } },
        { kind: "update", id: "ada", attrs: { coin: 3 } },
      ],
    },
  }),
);

const scene = await reply(client.POST("/v1/worlds/{w}/scenes", { params, body: { situation: "greeting" } }));
assert.equal(scene.roles.host?.[0], "ada");
const action = (await reply(client.POST("/v1/worlds/{w}/step", { params, body: { dt: 1 } }))).assignments[0]?.actions[0];
assert(action);
const whom = action.args.whom;
assert(typeof whom === "string" && whom.toUpperCase() === "BO");

const reports = [{ action: action.id, status: "succeeded" as const }];
const { events } = await reply(client.POST("/v1/worlds/{w}/step", { params, body: { dt: 1, reports } }));
const ended = events.find((event) => event.kind === "scene_ended");
assert.deepEqual([ended?.outcome, ended?.roles.guest], ["completed", ["bo"]]);

const bo = await reply(client.GET("/v1/worlds/{w}/entities/{id}", { params: { path: { ...params.path, id: "bo" } } }));
assert.equal(bo.attrs?.coin, 1);
console.log("The TypeScript client played a scene.");
