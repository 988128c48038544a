// What `handback-cloud admin` does, in the test's own process: each run of the program costs over a second.
import { createAgentToken } from "../../apps/cloud/src/core/accounts/agent-tokens.ts";
import { operatorContext } from "../../apps/cloud/src/core/accounts/operator.ts";
import { createPairingCode } from "../../apps/cloud/src/core/computers/pairing.ts";
import type { Services } from "../../apps/cloud/src/core/services.ts";
import { openAdminPlatform } from "../../apps/cloud/src/platform/admin-platform.ts";
import { parseConfig } from "../../apps/cloud/src/platform/config/config.ts";
import { createLogger } from "../../apps/cloud/src/platform/monitoring/log.ts";
import { createServices } from "../../apps/cloud/src/server/create-services.ts";
import { addAccount } from "./accounts.ts";
import type { System } from "./system.ts";

export async function visitServer({ environment }: System) {
  const visit = await openAdminPlatform(parseConfig(environment), createLogger());
  return { services: createServices(visit), close: visit.close };
}

/** An account, with a hosted agent's token and a way to pair its computers. */
export async function addOperated(services: Services, email?: string, password?: string) {
  const account = await addAccount(services, email, password);
  const operator = await operatorContext(services, account.email);
  const token = await createAgentToken(operator, { name: "Test" });
  return { ...account, token, newPairingCode: async () => (await createPairingCode(operator)).code };
}

/** The same on a built server, with codes for this many computers. No connection stays open. */
export async function addOwner(system: System, given: { email: string; password?: string }, computers = 0) {
  const { services, close } = await visitServer(system);
  try {
    const { workspaceId, token, newPairingCode } = await addOperated(services, given.email, given.password);
    const pairingCodes: string[] = [];
    while (pairingCodes.length < computers) pairingCodes.push(await newPairingCode());
    return { workspaceId, token, pairingCodes };
  } finally {
    await close();
  }
}
