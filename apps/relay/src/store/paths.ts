/** The name of everything in the relay's folder. */
import { join } from "node:path";

const NAMES = {
  settings: "settings.json",
  pairing: "pairing.json",
  /** The proxy variables of the terminal that installed the service. */
  proxy: "proxy.json",
  projects: "projects.json",
  /** For each project, the shown names of its worktrees. Also what is kept of deleted ones. */
  worktrees: "worktrees",
  setups: "setups.json",
  /** The first of the ten ports of each folder. */
  ports: "ports.json",
  browsers: "browsers.json",
  /** Browsers that may view terminals without another code. */
  viewers: "viewers.json",
  clock: "clock.json",
  commands: "commands",
  /** What is still known of the commands whose files are gone. */
  swept: "swept.json",
  outbox: "outbox",
  /** The bytes of the images that entries of the outbox name. */
  images: "images",
  /** The images of the calls that the server has taken, until it has them too. */
  uploads: "uploads",
  /** What people have attached, in a folder for each session. */
  files: "files",
  questions: "questions",
  /** For each session, the messages that wait for its agent, and the latest that it has had. */
  messages: "messages",
  rejected: "rejected",
  sessions: "sessions",
  /** A folder of private files for each live process. */
  runs: "runs",
  /** Exits that the keeper has seen and the relay has not taken yet. */
  exits: "exits",
  /** Scratch indexes and objects of the diffs that are being read. */
  reviews: "reviews",
  /** The merges that have yet to be checked and landed. */
  merges: "merges",
  /** For each task, the pull request that is followed. */
  pullRequests: "pull-requests",
  /** The queue, and the approvals of its entries. */
  queue: "queue",
  /** The throw-away checkouts that have yet to be removed. */
  trials: "trials",
  /** What checks printed, by session and run. */
  checkOutput: "check-output",
  /** An empty file for each check whose processes may be alive, named by their mark. */
  runningChecks: "running-checks",
  /** Pages that send a browser on to a linking address. */
  links: "links",
  /** The copies of Node and of the relay that the service runs, if it needs any. */
  service: "service",
  log: "relay.log",
  keeperLog: "keeper.log",
  relaySocket: "relay.sock",
  keeperSocket: "keeper.sock",
} as const;

export type Paths = Record<keyof typeof NAMES | "home" | "folder", string>;

export function relayPaths(home: string): Paths {
  const folder = join(home, "relay");
  const named = Object.entries(NAMES).map(([key, name]) => [key, join(folder, name)]);
  return { home, folder, ...Object.fromEntries(named) };
}
