// One built server for many tests in turn. Each gets an account and a computer of its own, as a first run leaves them.
import { expect, type Page } from "@playwright/test";
import { operatorContext } from "../../../apps/cloud/src/core/accounts/operator.ts";
import { openSignIn } from "../../../apps/cloud/src/core/accounts/sign-ins.ts";
import { createPairingCode } from "../../../apps/cloud/src/core/computers/pairing.ts";
import { addAccount } from "../../support/accounts.ts";
import { visitServer } from "../../support/beside-server.ts";
import { outputOf, type RunningProgram } from "../../support/program.ts";
import { giveSignIn } from "../../support/sign-in.ts";
import { prepareSystem, type System, startSystem } from "../../support/system.ts";
import { OWNER } from "./steps.ts";

export type SharedServer = Awaited<ReturnType<typeof startSharedServer>>;

export async function startSharedServer() {
  // All of its tests come from one address.
  const server = await startSystem({ args: ["serve"], environment: { HANDBACK_RATE_FACTOR: "100" } });
  const { services, close } = await visitServer(server);

  /** Earlier tests' people stay as other tenants, under addresses that nobody uses. */
  const freeAddresses = () =>
    services.database.asServer((db) => db.execute`UPDATE users SET email = id || '@earlier.example.com'`);

  async function addOwner(environment: Record<string, string>) {
    await freeAddresses();
    const { userId } = await addAccount(services, OWNER.email, OWNER.password, OWNER.name);
    const { code } = await createPairingCode(await operatorContext(services, OWNER.email));
    const computer = await prepareSystem({ environment });
    await outputOf(computer.handback(["pair", "--remote-start", "auto", "--", server.url, code]));
    const printedBefore = server.output().length;
    let relay: RunningProgram;

    const system: System = {
      ...computer,
      url: server.url,
      port: server.port,
      cloud: server.cloud,
      pid: () => relay.child.pid as number,
      output: () => server.output().slice(printedBefore) + relay.output.stdout + relay.output.stderr,
      async start() {
        relay = computer.launchRelay();
        await relay.waitFor(/Connected to/);
      },
      halt(signal = "SIGTERM") {
        relay.child.kill(signal);
        return relay.finished;
      },
      restart: (signal) => system.halt(signal).then(system.start),
      async stop() {
        await system.halt();
        await computer.stop();
      },
    };

    async function arrive(page: Page) {
      await giveSignIn(page.context(), server.url, async (originSecret) => {
        const client = { address: "127.0.0.1", userAgent: "", originSecret };
        return (await openSignIn(services, { userId }, undefined, client)).token;
      });
      await page.goto(JSON.parse(await outputOf(system.handback(["open", "--no-browser", "--json"]))).url);
      await expect(page.getByRole("heading", { name: "Add your first project" })).toBeVisible();
    }
    return { system, arrive };
  }

  return {
    home: server.home,
    services,
    addOwner,
    async stop() {
      await close();
      await server.stop();
    },
  };
}
