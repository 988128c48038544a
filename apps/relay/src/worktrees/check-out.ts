/** Writes the files of a new checkout, and says why if git had to fetch some of them and could not. */
import { Refusal } from "@handback/protocol/refusal";
import { messageOf } from "../printable.ts";
import type { Git } from "./git.ts";
import type { Guard } from "./guard.ts";

export function whyFetchingDiffers({ transportKeys }: Guard): string | undefined {
  if (transportKeys.length === 0) return undefined;
  return `The repository's config sets ${transportKeys.join(", ")}, which Handback does not follow, since an agent can edit it. Move that to your global config.`;
}

export async function checkOut(unguarded: Git): Promise<void> {
  const guard = await unguarded.readGuard();
  await (await unguarded.guarded(guard)).run("reset", "--hard", "--quiet").catch((error: unknown) => {
    const cause = whyFetchingDiffers(guard);
    throw cause ? new Refusal("refused", `${messageOf(error)}\n${cause}`) : error;
  });
}
