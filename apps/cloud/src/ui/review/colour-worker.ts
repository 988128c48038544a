/** Colours files off the page's thread. It says "begun" for each, then gives the tokens, or nothing for plain code. */
import type { HunkData } from "react-diff-view";
import { colour } from "./colour.ts";

addEventListener("message", ({ data }: MessageEvent<{ hunks: HunkData[]; path: string }>) => {
  postMessage("begun");
  try {
    postMessage(colour(data.hunks, data.path));
  } catch {
    // Deeply nested code overflows the stack.
    postMessage(undefined);
  }
});
