/** The keeper's process. Its one argument is the Handback home. */
import { relayPaths } from "../store/paths.ts";
import { Keeper } from "./keeper.ts";

const [home] = process.argv.slice(2);
if (!home) throw new Error("The keeper is started by the relay.");

const keeper = new Keeper(relayPaths(home), () => process.exit(0));

// A fault in one terminal must not end every agent on the computer.
process.on("uncaughtException", (error) => console.error(new Date().toISOString(), error));
for (const signal of ["SIGTERM", "SIGINT"]) {
  process.once(signal, () => void keeper.endAll().finally(() => process.exit(0)));
}

void keeper.listen().then((isListening) => isListening || process.exit(0));
