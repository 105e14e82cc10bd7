// Requests to the public API.

import { stored } from "../base/storage.js";

/** @import { Diagnostic, Problem } from "callboard-api" */

/** Kept for this tab only. */
export const token = stored("sessionStorage", "token");

/** A request that was refused, or got no answer (status 0). */
export class Refusal extends Error {
  /** @param {Omit<Problem, "type" | "title">} problem */
  constructor(problem) {
    super(problem.detail);
    this.status = problem.status;
    this.code = problem.code;
    /** @type {Diagnostic[]} */
    this.diagnostics = problem.diagnostics ?? [];
    this.whyNot = problem.why_not;
  }
}

/** For a `catch`: null if the thing asked for is not there. @param {unknown} error */
export function nullIfMissing(error) {
  if (error instanceof Refusal && error.status === 404 && error.code !== "unknown_world") return null;
  throw error;
}

/**
 * @typedef {object} Options
 * @property {Record<string, string | number | boolean | string[] | null | undefined>} [query]
 * @property {unknown} [json]
 * @property {Blob} [bytes]
 * @property {AbortSignal} [signal] The server abandons work whose caller has gone.
 */

/**
 * @param {string} method
 * @param {string[]} path The segments after /v1.
 * @param {Options} options
 * @returns {Promise<Response>} One that is not a refusal.
 */
async function respond(method, path, { query = {}, json, bytes, signal } = {}) {
  const url = new URL(["v1", ...path].map(encodeURIComponent).join("/"), location.href);
  for (const [key, values] of Object.entries(query)) {
    for (const value of [values ?? []].flat()) url.searchParams.append(key, String(value));
  }
  const body = bytes ?? JSON.stringify(json);
  /** @type {Record<string, string>} */
  const headers = {};
  if (body !== undefined) headers["content-type"] = bytes ? "application/octet-stream" : "application/json";
  if (token.get()) headers.authorization = `Bearer ${token.get()}`;

  const response = await fetch(url, { method, headers, body, signal, redirect: "manual", cache: "no-store" }).catch(
    unreachable,
  );
  if (response.type === "opaqueredirect") return followOwner(path[1]);
  if (response.ok) return response;
  const problem = await readJson(response);
  throw problem?.code ? new Refusal(problem) : badReply(response);
}

/** @returns {never} */
function unreachable() {
  throw new Refusal({ status: 0, code: "unreachable", detail: "The server does not answer." });
}

/** A file that the server gives to anybody. @param {string} path */
export async function served(path) {
  const response = await fetch(path).catch(unreachable);
  if (!response.ok)
    throw new Refusal({ status: response.status, code: "bad_reply", detail: `The server has no ${path}.` });
  return response;
}

/** @param {string} path */
export const servedJson = async (path) => readJson(await served(path));

/** @param {Response} response */
function badReply({ status }) {
  const detail = `The server answered ${status} with something other than JSON.`;
  return new Refusal({ status, code: "bad_reply", detail });
}

/** @param {Response} response @returns {Promise<any>} */
const readJson = (response) => response.json().catch(() => Promise.reject(badReply(response)));

/**
 * @param {string} method
 * @param {string[]} path The segments after /v1.
 * @param {Options} [options]
 */
export async function request(method, path, options) {
  const response = await respond(method, path, options);
  return response.status === 204 ? null : readJson(response);
}

/**
 * In a fleet, a 307 leads to the node that owns the world. This page may only call its own origin, and a browser hides
 * the redirect's target from it, so it asks who the owner is and moves to that node's console.
 * @param {string} world
 * @returns {Promise<never>}
 */
async function followOwner(world) {
  const { url } = await request("GET", ["worlds", world, "owner"]);
  if (/^https?:\/\//.test(url)) location.replace(`${url}/${location.hash}`);
  throw new Refusal({
    status: 307,
    code: "wrong_node",
    detail: `Another node owns this world: ${url ?? "asking again"}`,
  });
}

/** The routes of one world. */
export class World {
  /** @param {string} id */
  constructor(id) {
    this.id = id;
  }

  /** @param {string[]} path @param {Options["query"]} [query] */
  get(path, query) {
    return request("GET", ["worlds", this.id, ...path], { query });
  }

  async save() {
    return (await respond("GET", ["worlds", this.id, "save"])).blob();
  }

  /** @param {"POST" | "PUT" | "DELETE"} method @param {string[]} path @param {Options} [options] */
  send(method, path, options) {
    return request(method, ["worlds", this.id, ...path], options);
  }
}
