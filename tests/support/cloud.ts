// The cloud without its pages, in the test's own process, on real Postgres and a real port.
import pg from "pg";
import { createAgentToken } from "../../apps/cloud/src/core/accounts/agent-tokens.ts";
import { signInCookie } from "../../apps/cloud/src/core/accounts/cookie.ts";
import { findSignIn, openSignIn } from "../../apps/cloud/src/core/accounts/sign-ins.ts";
import type { Context } from "../../apps/cloud/src/core/context.ts";
import { createServices } from "../../apps/cloud/src/server/create-services.ts";
import type { Dashboard } from "../../apps/cloud/src/server/dashboard.ts";
import { listen } from "../../apps/cloud/src/server/listen.ts";
import { addAccount } from "./accounts.ts";
import { connectAgent } from "./mcp-client.ts";
import { openTestPlatform } from "./platform.ts";

export { PASSWORD } from "./accounts.ts";

export type TestCloud = Awaited<ReturnType<typeof startTestCloud>>;
export type TestUser = Awaited<ReturnType<TestCloud["addUser"]>>;

/** `addPages` is given the services before anything listens, and opens the built dashboard on them. */
export async function startTestCloud(env?: Record<string, string>, addPages?: (services) => Promise<Dashboard>) {
  const platform = await openTestPlatform(env);
  let skew = 0;
  const services = { ...createServices(platform), now: () => new Date(Date.now() + skew) };
  const server = await listen(services, platform.checkReady, await addPages?.(services));
  const { url } = platform.config;
  // Dropping the database ends whichever connections are still closing.
  const superuser = new pg.Pool({ connectionString: platform.database.superuserUrl }).on("error", () => {});
  const sql = async (statement: string, values?: unknown[]) => (await superuser.query(statement, values)).rows;

  return {
    url,
    services,
    platform,
    /** Runs as the superuser, past row-level security. */
    sql,
    advanceClock(milliseconds: number) {
      skew += milliseconds;
    },
    /** A sweep that fell between a commit and its announcement would drop a link without saying why. */
    async withoutSweeps<Result>(work: () => Promise<Result>): Promise<Result> {
      const holder = await superuser.connect();
      try {
        // Each sweep begins by updating its gateway's row.
        await holder.query("BEGIN; SELECT FROM gateways FOR NO KEY UPDATE");
        return await work();
      } finally {
        await holder.query("ROLLBACK").finally(() => holder.release());
      }
    },
    /** A signed-in person with a hosted agent. */
    async addUser(address?: string) {
      const { userId, email, workspaceId } = await addAccount(services, address);
      const { token: signedIn } = await openSignIn(services, { userId }, undefined, {
        address: "127.0.0.1",
        userAgent: "test",
      });
      const ctx = { services, workspaceId, actor: await findSignIn(services, signedIn) } as Context;
      const token = await createAgentToken(ctx, { name: "Test" });
      const agent = await connectAgent(`${url}/api/mcp`, token);
      return { email, ctx, token, agent, cookie: `${signInCookie(url).name}=${signedIn}` };
    },
    async close() {
      await server.close();
      await superuser.end();
      await platform.close();
    },
  };
}
