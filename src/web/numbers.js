// Numbers as a reader sees them.

/** @param {number} number */
export const inDigits = (number) => number.toLocaleString("en");

/** @param {number} number @param {string} noun */
export const counted = (number, noun) => `${inDigits(number)} ${noun}${number === 1 ? "" : "s"}`;
