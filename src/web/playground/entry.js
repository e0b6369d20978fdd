// How a name is shown when it is looked up: in the list of completions, under the pointer, and in the reference.
import { make } from "../dom.js";

/**
 * @typedef {object} Entry As the kit's `lookup.rs` gives it.
 * @property {string} name
 * @property {string | null} signature
 * @property {string | null} description
 * @property {string | null} package
 * @property {string | null} example
 */

/** The package that needs no `Import`. */
export const STANDARD = "standard";

/** @param {Entry} entry */
export function nameAndType({ name, signature }) {
  return make("code", {}, make("b", {}, name), signature ? `: ${signature}` : "");
}

/** @param {Entry} entry */
export function meaning({ description, package: origin }) {
  return make("p", {}, description ?? "", origin && origin !== STANDARD ? make("small", {}, ` ${origin}`) : "");
}
