/** What is known of an OAuth client, whether it registered or publishes a metadata document. */
import { list, parseJsonInput, storableTail } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { isRefusal, Refusal } from "@handback/protocol/refusal";
import { z } from "zod";
import { fetchPublicText, type Network } from "../../platform/network/public-fetch.ts";

/** Editors list about five. */
const REDIRECTS_PER_CLIENT = 20;

export interface Client {
  id: string;
  /** What it calls itself. */
  name: string;
  redirectUris: string[];
}

/** One short line, without the invisible characters that could make it read as something else. */
function tidyName(name = ""): string {
  const visible = name.replace(/\s+/g, " ").replace(/[\p{Cc}\p{Cf}]/gu, "");
  return storableTail(visible.trim().slice(0, LIMITS.name), LIMITS.name) || "Unnamed agent";
}

export const clientMetadata = z.object({
  client_name: z.string().optional().transform(tidyName),
  redirect_uris: list(z.string(), REDIRECTS_PER_CLIENT).min(1, "must not be empty"),
});

/** The host that vouches for a client whose id is the address of its metadata document; else null. */
export function publisherOf(clientId: string): string | null {
  const url = clientId.length <= LIMITS.url ? URL.parse(clientId) : null;
  const isPlain = url?.protocol === "https:" && url.origin + url.pathname + url.search === clientId;
  return isPlain && url.pathname !== "/" ? url.host : null;
}

/** A document is a few hundred bytes, and a person is waiting for the page. */
const FETCH_LIMITS = { bytes: 16 * 1024, milliseconds: 5000 };

/** For a client whose id is the address of a document that describes it. */
export async function fetchClient(clientId: string, network: Network): Promise<Client> {
  const document = clientMetadata.extend({ client_id: z.literal(clientId) });
  try {
    const found = parseJsonInput(document, await fetchPublicText(new URL(clientId), FETCH_LIMITS, network));
    return { id: clientId, name: found.client_name, redirectUris: found.redirect_uris };
  } catch (error) {
    if (!isRefusal(error)) throw error;
    throw new Refusal(
      error.code,
      `The agent's metadata document cannot be used: ${error.message} A token from Settings works without it.`,
    );
  }
}
