/** How much of one file's changes a page draws and colours. */

/** At first, and at each Show more. */
export const LINES_AT_ONCE = 2000;

/** Beyond one of these, the code is shown plain. */
export const COLOURED = {
  characters: 100_000,
  lineLength: 1000,
  lastLine: 20_000,
  elements: 30_000,
  depth: 32,
  milliseconds: 3000,
};
