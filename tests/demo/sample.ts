// What a task of the demo is made of.
import type { Work } from "./work.ts";

export interface Sample {
  /** As `create_task` takes it. */
  task: { title: string; description: string; done_when: string[]; [field: string]: unknown };
  /** Does the work, and gives the hand-back. */
  play?(work: Work): Promise<HandBack>;
  /** What it does when the computer's check fails, and the hand-back that follows. */
  mend?(work: Work): Promise<HandBack>;
  /** The one change that it makes when it is sent back: a folder of `sample/`, and a commit's subject. */
  revision?: { files: string; subject: string };
}

export interface HandBack {
  summary: string;
  /** By Done when item's place, why it is not met. */
  unmet?: Record<number, string | false>;
  [field: string]: unknown;
}
