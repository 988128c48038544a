// The order of Vitest's files, which is the same with or without a record of an earlier run.
import { BaseSequencer, type TestSpecification } from "vitest/node";

/** Long ones begin first, so that none is left to run alone at the end. */
const FIRST = [
  "tests/faults/cluster",
  "tests/agents/contract",
  "tests/platform/cloud-command",
  "tests/platform/installation",
  "tests/platform/several-processes",
  "tests/data/backup",
  "tests/cloud/any-text",
  "tests/relay/",
  "tests/agents/",
  "tests/faults/",
  "tests/platform/",
  "apps/relay/src/keeper/",
  "apps/relay/src/review/",
  "tests/",
];

function rank({ moduleId, project }: TestSpecification): number {
  // A shared worker ends when the next file is an isolated one, so those go first of all.
  if (project.config.isolate) return -1;
  const index = FIRST.findIndex((start) => moduleId.startsWith(`${project.config.root}/${start}`));
  return index < 0 ? FIRST.length : index;
}

export class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    return files.toSorted((one, other) => rank(one) - rank(other) || one.moduleId.localeCompare(other.moduleId));
  }
}
