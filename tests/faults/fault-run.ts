// Works tasks through a cluster while faults are dealt to it. The seed fixes which come, where, and at which task.
import { hash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Cluster } from "./cluster.ts";
import { faultsOf, judge } from "./judge.ts";
import { Workload } from "./workload.ts";

export interface RunOptions {
  seed: number;
  tasks: number;
  /** The tasks are spread over this long. A slow machine takes longer. */
  seconds: number;
}

const TASKS_AT_ONCE = 16;
/** Faults go by the work and not by the clock, so that a slow machine gets the same ones and still gets work done. */
const TASKS_PER_FAULT = { servers: 36, computers: 28 };
const FIRST_FAULT_AT = 10;
/** Of every `every` tasks, the last `length` are queued together, and each waits for the one before. */
const CHAIN = { every: 16, length: 3 };

function seeded(seed: number, stream: string) {
  let drawn = 0;
  const next = () => hash("sha256", `${seed} ${stream} ${drawn++}`, "buffer").readUInt32BE() / 2 ** 32;
  return {
    index: (length: number) => Math.floor(next() * length),
    pick: <Item>(items: Item[]) => items[Math.floor(next() * items.length)],
    pause: (least: number, most: number) => sleep(least + next() * (most - least)),
  };
}
type Dice = ReturnType<typeof seeded>;
type Deck = Record<string, (dice: Dice) => Promise<unknown>>;

function serverFaults({ clouds, postgres, redis }: Cluster): Deck {
  return {
    async "server killed"(dice) {
      const cloud = dice.pick(clouds);
      await cloud.end("SIGKILL");
      await cloud.start();
    },
    "Postgres restarted": () => postgres.stop().then(postgres.restore),
    "Postgres crashed": () => postgres.stop("SIGQUIT").then(postgres.restore),
    "Redis emptied": () => redis.ask("FLUSHALL"),
    "Redis killed": () => redis.stop("SIGKILL").then(redis.restore),
  };
}

function computerFaults({ computers }: Cluster): Deck {
  const stall = (ending: string) => async (dice: Dice) => {
    const { line, reroute } = dice.pick(computers);
    const endings = line.stall();
    await dice.pause(1000, 3000);
    reroute();
    endings[ending]();
  };
  async function killRelay(dice: Dice) {
    const { relay } = dice.pick(computers);
    await relay.end("SIGKILL");
    await dice.pause(0, 1000);
    await relay.start();
  }
  return {
    "relay killed": killRelay,
    "two relays killed in a row": (dice) => killRelay(dice).then(() => killRelay(dice)),
    "link stalled, then delivered": stall("deliver"),
    "link stalled, then cut": stall("cut"),
    "link stalled for good": stall("abandon"),
  };
}

/** Shuffles its deck and deals it, again and again, one fault at a time. */
class Dealer {
  readonly dealt: Record<string, number>;
  /** Settles when every fault that was due has begun, and when it has ended. */
  begun: Promise<unknown> = Promise.resolve();
  ended: Promise<unknown> = Promise.resolve();
  private readonly deck: Deck;
  private readonly dice: Dice;
  private readonly left: string[] = [];

  constructor(deck: Deck, dice: Dice) {
    this.deck = deck;
    this.dice = dice;
    this.dealt = Object.fromEntries(Object.keys(deck).map((name) => [name, 0]));
  }

  dealNext() {
    const { deck, dice, left } = this;
    this.begun = this.ended;
    this.ended = this.begun.then(async () => {
      // The tasks that waited for this turn are then in the middle of something.
      await dice.pause(200, 1000);
      if (left.length === 0) left.push(...Object.keys(deck));
      const [name] = left.splice(dice.index(left.length), 1);
      this.dealt[name] += 1;
      await deck[name](dice);
    });
    // Whoever waits for it next hears of a failure.
    this.ended.catch(() => {});
  }
}

export async function runFaults(cluster: Cluster, { seed, tasks, seconds }: RunOptions) {
  const workload = new Workload(cluster);
  const began = performance.now();
  const places = seeded(seed, "places");
  // Two, so that faults of the servers and of the computers overlap.
  const servers = new Dealer(serverFaults(cluster), seeded(seed, "servers"));
  const computers = new Dealer(computerFaults(cluster), seeded(seed, "computers"));
  const dealers = [servers, computers];
  let next = 0;
  async function workLane() {
    while (next < tasks) {
      const index = next++;
      const computer = places.index(cluster.computers.length);
      await sleep(Math.max(0, began + (index * seconds * 1000) / tasks - performance.now()));
      if (index % TASKS_PER_FAULT.servers === FIRST_FAULT_AT) servers.dealNext();
      if (index % TASKS_PER_FAULT.computers === FIRST_FAULT_AT) computers.dealNext();
      await Promise.all(dealers.map(({ begun }) => begun));
      const place = index % CHAIN.every;
      const chainAt = CHAIN.every - CHAIN.length;
      if (place < chainAt) await workload.addTask(computer);
      else if (place === chainAt) await workload.addChain(computer, Math.min(CHAIN.length, tasks - index));
    }
  }
  const lanes = Array.from({ length: TASKS_AT_ONCE }, workLane);
  // Nothing may still be starting a process when a failure has the cluster closed.
  await Promise.allSettled(lanes);
  await Promise.allSettled(dealers.map(({ ended }) => ended));
  await Promise.all([...lanes, ...dealers.map(({ ended }) => ended)]);
  const dealt = { ...servers.dealt, ...computers.dealt };

  const verdict = await judge(cluster, workload);
  const neverDealt = Object.keys(dealt).filter((name) => dealt[name] === 0);
  const faults = [...faultsOf(verdict), ...neverDealt.map((name) => `never dealt: ${name}`)];
  const rows = (counts: object) =>
    Object.entries(counts).map(([name, count]) => `${String(count).padStart(6)}  ${name}`);
  const report = [
    `Fault run with seed ${seed}, in ${Math.round((performance.now() - began) / 1000)} seconds`,
    ...rows({ ...verdict.counts, "calls that the hosted agent or the owner made again": workload.failures.length }),
    "Faults dealt",
    ...rows(dealt),
    "Found",
    ...rows(Object.fromEntries(Object.entries(verdict.faults).map(([kind, found]) => [kind, found.length]))),
  ].join("\n");
  return { faults, report, workload };
}
