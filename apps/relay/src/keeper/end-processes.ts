/** Finds and ends everything that a session started, including what has left its terminal or lost its parent. */
import { execFile } from "node:child_process";
import { readdir, readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import pLimit from "p-limit";
import { SESSION_VARIABLE } from "./contract.ts";

/** Time for an agent to save its conversation before it is killed. */
const GRACE_MILLISECONDS = 3000;
/** A process stuck in the kernel outlasts any signal. */
const GIVE_UP_MILLISECONDS = 6000;
/** Each check reads every process of the computer, so they grow rarer while one takes its time. */
const CHECK_MILLISECONDS = { first: 30, longest: 250 };

const run = promisify(execFile);
/** On a busy computer each step of a read waits for a processor, so reading one process at a time takes seconds. */
const reading = pLimit(32);

interface Listed {
  pid: number;
  parent: number;
  /** The leader of its session on Linux, of its process group elsewhere. */
  leader: number;
  environment: string;
}

async function readFromProc(pid: string): Promise<Listed[]> {
  const read = (file: string): Promise<string> => readFile(`/proc/${pid}/${file}`, "latin1").catch(() => "");
  const [stat, environment] = await Promise.all([read("stat"), read("environ")]);
  const [state, parent, , leader] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  if (!state || state === "Z") return [];
  return [{ pid: Number(pid), parent: Number(parent), leader: Number(leader), environment }];
}

async function listFromProc(): Promise<Listed[]> {
  const pids = (await readdir("/proc")).filter((name) => /^\d+$/.test(name));
  return (await Promise.all(pids.map((pid) => reading(readFromProc, pid)))).flat();
}

async function listFromPs(): Promise<Listed[]> {
  const { stdout } = await run("/bin/ps", ["-xEww", "-o", "pid=,ppid=,pgid=,state=,command="], { maxBuffer: Infinity });
  return [...stdout.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z ](.*)$/gm)].map(([, pid, parent, leader, rest]) => ({
    pid: Number(pid),
    parent: Number(parent),
    leader: Number(leader),
    environment: rest ?? "",
  }));
}

async function findMembers(id: string, leader: number | undefined, known: Set<number>): Promise<Set<number>> {
  const all = await (process.platform === "linux" ? listFromProc() : listFromPs());
  const mark = `${SESSION_VARIABLE}=${id}`;
  const direct = all.filter((one) => known.has(one.pid) || one.leader === leader || one.environment.includes(mark));
  const members = new Set(direct.map(({ pid }) => pid));
  for (const member of members) {
    for (const child of all.filter(({ parent }) => parent === member)) members.add(child.pid);
  }
  return members;
}

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has ended by itself, or now belongs to another user.
  }
}

/** `leader` is the process that the keeper spawned. It is left out once its number may have been given to another. */
export async function endProcesses(id: string, leader?: number): Promise<void> {
  if (process.platform === "win32") {
    if (leader) await run("taskkill", ["/PID", String(leader), "/T", "/F"]).catch(() => undefined);
    return;
  }
  let askedAt: number | undefined;
  let asked = new Set<number>();
  let pause = CHECK_MILLISECONDS.first;
  for (;;) {
    const members = await findMembers(id, leader, asked);
    if (members.size === 0) return;
    askedAt ??= performance.now();
    const waited = performance.now() - askedAt;
    for (const pid of members) {
      if (waited > GRACE_MILLISECONDS) signal(pid, "SIGKILL");
      else if (!asked.has(pid)) signal(pid, "SIGTERM");
    }
    if (waited > GIVE_UP_MILLISECONDS) return;
    asked = members;
    await sleep(pause);
    pause = Math.min(pause * 2, CHECK_MILLISECONDS.longest);
  }
}
