/** Clients whose id is the address of a document that describes them. */
import { parseJsonInput } from "@handback/protocol/input";
import { isRefusal, Refusal } from "@handback/protocol/refusal";
import { z } from "zod";
import { fetchPublicText, type Network } from "../../platform/network/public-fetch.ts";
import { type Client, clientMetadata } from "./client.ts";

/** A document is a few hundred bytes, and a person is waiting for the page. */
const FETCH_LIMITS = { bytes: 16 * 1024, milliseconds: 5000 };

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
