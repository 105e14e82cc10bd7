// What the shell and a view know of each other.

/** @import { Address } from "../base/address.js" */
/** @import { World } from "../server/client.js" */
/** @import { Grant, SceneView, ServerClock, TokenScope } from "callboard-api" */

/**
 * @typedef {object} Session
 * @property {World} world
 * @property {ServerClock} clock As last read.
 * @property {Grant} grant
 * @property {(...scopes: TokenScope[]) => boolean} may Whether the token has any of these scopes.
 * @property {() => void} refresh Reads the world again now.
 * @property {() => void} openGuide
 * @property {SceneView} [started] The scene that the reader last started, which may be over before the map opens.
 */

/**
 * @typedef {object} View
 * @property {HTMLElement} element
 * @property {(address: Address) => void} open Turns to the item that the address names. A refresh follows.
 * @property {() => Promise<void>} refresh Reads the world and shows it. The shell runs one at a time, and tells of
 *   what it throws.
 */

/** @typedef {(session: Session, closed: AbortSignal) => View} MakeView */

export {};
