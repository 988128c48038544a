// The production build's server, with one account.
import { randomBytes } from "node:crypto";
import type { Closers } from "../../../apps/cloud/src/platform/closers.ts";
import { connectAgent } from "../../support/mcp-client.ts";
import { outputOf } from "../../support/program.ts";
import { signIn } from "../../support/sign-in.ts";
import { prepareSystem } from "../../support/system.ts";

export async function startServer(closers: Closers, environment: Record<string, string>) {
  const system = await prepareSystem({ args: ["up", "--no-relay"], environment, queue: "redis", isOptimised: true });
  closers.add(() => system.halt());
  await system.start();
  const account = { email: "bench@example.com", password: randomBytes(12).toString("base64url") };
  const admin = async (command: string, input?: string) =>
    JSON.parse(await outputOf(system.cloud(["admin", command, account.email, "--json"], { input })));

  const { workspaceId } = await admin("create-user", account.password);
  const [{ token }, cookies] = await Promise.all([admin("create-token"), signIn(system, account)]);
  const agent = await connectAgent(`${system.url}/api/mcp`, token);
  closers.add(() => agent.client.close());
  return {
    system,
    account,
    admin,
    workspaceId,
    token,
    agent,
    cookie: cookies.map((line) => line.split(";")[0]).join("; "),
  };
}
