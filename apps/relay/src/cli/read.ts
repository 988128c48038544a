/** Loading the files' schemas would take longer than all the rest of a command, so a running relay reads them for it. */
import type { Peer } from "../ipc/peer.ts";
import type { Reads } from "./reads.ts";
import { ifRelayRuns } from "./relay-client.ts";

type Input<Name extends keyof Reads> = Parameters<Reads[Name]>[0];
type Output<Name extends keyof Reads> = Awaited<ReturnType<Reads[Name]>>;

export interface ReadMethods {
  read(call: { name: keyof Reads; input: unknown }): { output: unknown };
}

/** Whatever keeps the relay from answering, the command then reads for itself. */
export async function read<Name extends keyof Reads>(name: Name, input: Input<Name>): Promise<Output<Name>> {
  const asking = ifRelayRuns((relay) => (relay as Peer<unknown> as Peer<ReadMethods>).call("read", { name, input }));
  const answer = await asking.catch(() => null);
  return (answer ?? (await (await import("./reads.ts")).runRead({ name, input }))).output as Output<Name>;
}
