// A server, and computers whose relays the test starts and stops through the relay's command line.
import { afterAll, onTestFinished } from "vitest";
import type { Services } from "../../apps/cloud/src/core/services.ts";
import { addOperated, visitServer } from "../support/beside-server.ts";
import { startTestCloud } from "../support/cloud.ts";
import { connectAgent } from "../support/mcp-client.ts";
import { createTestDatabase } from "../support/postgres.ts";
import { outputOf, type RunningProgram } from "../support/program.ts";
import { prepareSystem, startSystem } from "../support/system.ts";
import { openTerminal } from "../support/terminal.ts";

interface Server {
  url: string;
  services: Services;
}

/** One server for a whole test file, in its process. */
export async function shareServer(): Promise<Server> {
  const cloud = await startTestCloud();
  afterAll(cloud.close);
  return cloud;
}

/** The same as the built program, which can be halted. Its `services` stand beside it, as an admin command's do. */
export async function shareBuiltServer() {
  const database = await createTestDatabase();
  const server = await startSystem({ args: ["serve"], environment: { DATABASE_URL: database.url } });
  const visit = await visitServer(server);
  afterAll(async () => {
    await visit.close();
    await server.stop();
    await database.drop();
  });
  return { ...server, services: visit.services };
}

/** Paired with an account of its own, with project DEV in the folder. Its relay has not been started. */
export async function pairComputer(server: Server, environment: Record<string, string>, folder: string) {
  const system = await prepareSystem({ environment });
  const { token, newPairingCode } = await addOperated(server.services);
  const place = { cwd: folder, env: system.environment };
  let relay: RunningProgram | undefined;
  const haltRelay = async (signal: NodeJS.Signals = "SIGINT") => {
    relay?.child.kill(signal);
    await relay?.finished;
  };
  onTestFinished(system.stop);

  await outputOf(system.handback(["pair", server.url, await newPairingCode(), "--name", "laptop"]));
  await outputOf(system.handback(["project", "add", folder, "--key", "DEV"]));

  const json = async (...words: string[]) => JSON.parse(await outputOf(system.handback([...words, "--json"])));

  /** Calls a tool as a hosted agent. */
  async function hosted(name: string, input: Record<string, unknown> = {}): Promise<string> {
    const agent = await connectAgent(`${server.url}/api/mcp`, token);
    return agent.call(name, input).finally(() => agent.client.close());
  }

  return {
    system,
    newPairingCode,
    json,
    hosted,
    haltRelay,
    run: (...words: string[]) => system.handback(words),
    addTask: (fields: Record<string, unknown> = {}) =>
      hosted("create_task", { project: "DEV", title: "Write a greeting", ...fields }),
    latestSession: async () => (await json("sessions"))[0],
    launchRelay(variables: Record<string, string> = {}) {
      relay = system.launchRelay({ cwd: folder, environment: variables });
      return relay;
    },
    /** Runs a `handback` command in a terminal. */
    inTerminal(...words: string[]) {
      const terminal = openTerminal(process.execPath, [system.programs.relay, ...words], place);
      onTestFinished(terminal.close);
      return terminal;
    },
  };
}
