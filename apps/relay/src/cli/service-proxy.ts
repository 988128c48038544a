/** The proxy of a relay that runs as a service, which inherits no terminal's variables. */
import { z } from "zod";
import { proxyVariablesIn, useProxyOf } from "../link/proxy.ts";
import { Environments } from "../programs/environment.ts";
import type { Log } from "../store/log.ts";
import type { Paths } from "../store/paths.ts";
import { StoredFile } from "../store/stored-file.ts";

/** Apart from the service's definition, which anyone can read, since a proxy's address may hold a password. */
function proxyFile(paths: Paths): StoredFile<Record<string, string>> {
  return new StoredFile(paths.proxy, { version: 1, schema: z.record(z.string(), z.string()) });
}

async function profileSetsProxy(own: Record<string, string>): Promise<boolean> {
  const others = Object.fromEntries(Object.entries(process.env).filter(([name]) => !(name in own)));
  return proxyVariablesIn(await new Environments(others, () => undefined).general()) !== undefined;
}

/** Keeps the installing terminal's proxy. One that the profile sets is not kept, so that it goes when the profile drops it. */
export async function keepProxy(paths: Paths): Promise<void> {
  const own = proxyVariablesIn(process.env);
  if (own && !(await profileSetsProxy(own))) proxyFile(paths).write(own);
  else proxyFile(paths).remove();
}

/** Agents and git inherit what was kept, as they would from that terminal. The profile has the last word. */
export async function findServiceProxy(paths: Paths, log: Log): Promise<void> {
  Object.assign(process.env, proxyFile(paths).read());
  useProxyOf(await new Environments(process.env, log).general());
}
