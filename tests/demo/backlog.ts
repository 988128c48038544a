// The demo's tasks for a queue: two chains and one task by itself, none of which needs a person.
import type { HandBack, Sample } from "./sample.ts";
import type { Work } from "./work.ts";

const forQueue = (description: string, shows: string) => `${description}\n\n*Scripted, for a queue. ${shows}*`;

/** Writes a folder of `sample/`, tests it and commits it. */
async function build(work: Work, files: string, subject: string, summary: string): Promise<HandBack> {
  await work.plan(subject, "Run the tests", "Commit");
  await work.copy(files);
  await work.tick();
  const passes = await work.run("node --test");
  await work.tick();
  await work.commit(subject);
  await work.tick();
  return { summary, unmet: { 0: !passes && "`node --test` failed." }, verify: ["Run `node --test`."] };
}

const total: Sample = {
  task: {
    title: "Add up what the trip cost",
    description: forQueue("Give the sum of all expenses.", "It passes, which lets DEMO-6 start."),
    done_when: ["A test shows that the total is right"],
  },
  play: (work) => build(work, "total", "Add up the expenses", "`total()` gives the sum of a trip's expenses."),
};

const average: Sample = {
  task: {
    title: "Give the cost for each person",
    description: forQueue("Divide the total among the people.", "It builds on DEMO-5 before that is merged."),
    done_when: ["A test shows that the average is right"],
    waits_for: ["DEMO-5"],
  },
  play: (work) =>
    build(work, "average", "Work out the average cost", "`average()` divides the total among the people."),
};

const writeCsv: Sample = {
  task: {
    title: "Export the expenses as CSV",
    description: forQueue("Write a row for each expense.", "It fails its check and mends that, while DEMO-8 waits."),
    done_when: ["A comma in an expense's name does not split its row"],
  },
  async play(work) {
    await work.plan("Write the rows", "Commit");
    await work.copy("csv");
    await work.tick();
    await work.commit("Export the expenses as CSV");
    await work.tick();
    // It has not run its own test, which fails.
    return { summary: "`toCsv()` writes a row for each expense." };
  },
  async mend(work) {
    await work.call("start_task");
    return build(
      work,
      "csv-mended",
      "Quote the fields that need it",
      "`toCsv()` now quotes commas. The check caught that it did not.",
    );
  },
};

const saveCsv: Sample = {
  task: {
    title: "Print the CSV from the command line",
    description: forQueue("Add `bin/export.js`.", "It starts only once DEMO-7 has passed its check."),
    done_when: ["A test runs the program"],
    waits_for: ["DEMO-7"],
  },
  play: (work) =>
    build(work, "export", "Add a program that prints the CSV", "`node bin/export.js` prints the trip as CSV."),
};

const largest: Sample = {
  task: {
    title: "Find the largest expense",
    description: forQueue("Say what cost the most.", "Its agent stops without handing back, and is told to carry on."),
    done_when: ["A test shows that the largest is found"],
  },
  async play(work) {
    await work.goQuiet("I have read the task. Shall I go on?");
    return build(work, "largest", "Find the largest expense", "`largest()` gives the expense that cost the most.");
  },
};

export const BACKLOG: Record<string, Sample> = {
  "DEMO-5": total,
  "DEMO-6": average,
  "DEMO-7": writeCsv,
  "DEMO-8": saveCsv,
  "DEMO-9": largest,
};
