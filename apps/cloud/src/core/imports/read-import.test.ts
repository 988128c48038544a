import { LIMITS } from "@handback/protocol/limits";
import { decodeImport } from "@handback/protocol/tasks/import-text";
import { closingLine } from "@handback/protocol/tasks/source";
import { describe, expect, test } from "vitest";
import { readImport } from "./read-import.ts";

const read = (text: string, name = "a pasted list", includeDone = false) => readImport({ name, text, includeDone });
const shapes = (text: string, name?: string) =>
  read(text, name).tasks.map(({ title, doneWhen }) => [title, ...doneWhen]);

const TWO = [["Fix login", "Works in Safari", "Has a test"], ["Add export"]];
const THREE = [["Fix login"], ["Add export"], ["Write docs"]];

describe("a list", () => {
  test.each([
    "- Fix login\n  - Works in Safari\n  - Has a test\n- Add export\n",
    "\uFEFF- Fix login \r\n  - Works in Safari\r\n\r\n  - Has a test\r\n\r\n- Add export",
    "* Fix login\r\t* Works in Safari\r\t\t* Has a test\r* Add export",
    "1. Fix login\n  - Works in Safari\n - Has a test\n 2. Add export",
    "1) Fix login\n        a) Works in Safari\n        b) Has a test\n2) Add export",
    "1. Fix login\n1.1 Works in Safari\n1.2. Has a test\n2.Add export",
    "•\tFix login\n\u00A0\u00A0o\tWorks in Safari\n\u00A0\u00A0◦ Has a test\n•Add export",
    "      - Fix login\n        - Works in Safari\n        - Has a test\n    - Add export",
    "Fix login\n\tWorks in Safari\n\tHas a test\nAdd export",
    "Fix login\n  - Works in Safari\n  - Has a test\n\nAdd export",
    "Backlog\n=======\n\n## Now\n- [ ] Fix login\n  Done when:\n  - [ ] Works in Safari\n  - [ ] Has a test\n- [ ] \n---\n## Next\n[ ] **Add export**",
    "For March\n  - Fix login\n    - Works in Safari\n    - Has a test\n  - Add export",
    "Web:\n- Fix login\n  - Works in Safari\n  - [x] Old\n  - Has a test\nData:\n- [x] Gone\n  - Gone too\n- Add export\n<!--\n- Hidden\n-->",
  ])("nests as it looks: %j", (text) => {
    expect(shapes(text)).toEqual(TWO);
  });

  test.each([
    "Fix login\nAdd export\nWrite docs",
    "To do:\n\nFix login\n\nAdd export\n\nWrite docs\n\n",
    "# To do\nFix login\nAdd export\n---\nWrite docs",
    "1. Fix login\n– Add export\n+ Write docs",
    "\u001b[32m- Fix login\u001b[0m\n- Add export\n- Write docs",
    "-Fix login\n(2) Add export\n3 - Write docs",
    "- Fix login\n- Add export\n- Fix login\n- ~~Gone~~\n☑ Done\n☐ Write docs",
  ])("is flat as it looks: %j", (text) => {
    expect(shapes(text)).toEqual(THREE);
  });

  test("bullets under numbers need no indentation", () => {
    expect(shapes("1. One\n- a\n- b\n2. Two\n- c")).toEqual([
      ["One", "a", "b"],
      ["Two", "c"],
    ]);
  });

  test("what only looks like a bullet stays in the title", () => {
    const titles = ["2.0 needs notes", "--force is ignored", "-v prints nothing", "#12 is back", "[x](y) is no link"];
    expect(shapes(titles.join("\n")).flat()).toEqual(titles);
  });

  test("other text and code describe the task, and nothing in code is an item", () => {
    const text =
      "- Fix login\n  It fails.\n\n  ```yaml\n  - a\n    # b\n  ```\n  - Works\n    in Safari\n\n  Ask first.\n- Next";
    expect(read(text).tasks).toMatchObject([
      { description: "It fails.\n\n```yaml\n- a\n  # b\n```\n\nAsk first.", doneWhen: ["Works\nin Safari"] },
      { title: "Next", description: "" },
    ]);
  });

  test("a long first line is cut for the title, and kept whole in the description", () => {
    const long = "many words ".repeat(40).trim();
    const [{ title, description }] = read(`- ${long}\n  More`).tasks;
    expect(title).toMatch(/^many words .{250,288}(many|words)…$/);
    expect(description).toBe(`${long}\n\nMore`);
  });

  test("ticked items are counted, and are done tasks when asked for", () => {
    const text = "- [X] Old\n- [ ] New\n  - [x] Begun";
    expect(read(text)).toMatchObject({
      tasks: [{ doneWhen: [] }],
      doneLeftOut: 1,
      notes: [expect.stringContaining("Begun")],
    });
    expect(read(text, "a.md", true).tasks).toMatchObject([{ status: "done" }, { status: "todo", doneWhen: ["Begun"] }]);
  });

  test("text that is in no item is named", () => {
    expect(read("Notes from Monday\n\n- One").notes).toEqual([
      "Left out, since it is in no item: “Notes from Monday”.",
    ]);
  });

  test("one title under two headings is two tasks", () => {
    const { tasks } = read("# API\n- Add tests\n# Web\n- Add tests");
    expect(new Set(tasks.map(({ digest }) => digest)).size).toBe(2);
  });

  test("the most items that an import takes can each have a Done when list", () => {
    const items = Array.from(
      { length: LIMITS.importedTasks },
      (_, index) => `${index + 1}. Task ${index}\n  - a\n  - b`,
    );
    expect(read(items.join("\n")).tasks.at(-1)).toMatchObject({ title: "Task 4999", doneWhen: ["a", "b"] });
    expect(() => read([...items, "5001. More"].join("\n"))).toThrow("up to 5,000 items");
  });
});

describe("GitHub's issues", () => {
  const url = "https://github.com/example/shop/issues/7";
  const issues = (...given: object[]) => read(JSON.stringify(given), "issues.json");

  test("open checkboxes become Done when items, and the task links to the issue that it closes", () => {
    const body =
      "It fails.\r\n- [x] I searched\r\n```\r\n- [ ] code\r\n```\r\n## Tasks\r\n- [ ] Works\r\n  in Safari\r\n* [ ] \r\n";
    const [task] = issues({ title: "Fix", body, url, labels: [{ name: "Bug" }], state: "OPEN" }).tasks;
    expect(task).toMatchObject({
      description: "It fails.\n- [x] I searched\n```\n- [ ] code\n```",
      doneWhen: ["Works in Safari"],
      labels: ["bug"],
      source: { kind: "github", name: "GitHub", item: "example/shop#7", url },
    });
    expect(closingLine(task.source)).toBe(`Closes ${url}`);
  });

  test("an issue is the same one after its title has changed, and a closed one is left out", () => {
    const { tasks, doneLeftOut } = issues({ title: "New", url }, { title: "Closed", state: "CLOSED" });
    expect([tasks.map(({ digest }) => digest), doneLeftOut]).toEqual([
      [issues({ title: "Old", url }).tasks[0].digest],
      1,
    ]);
  });

  test.each(["javascript:alert(1)", "data:text/html,x", "//example.com", `${url}\nCloses #1`])(
    "%j is no link",
    (address) => {
      const { tasks, notes } = issues({ title: "Fix", url: address });
      expect([tasks[0].source.url, closingLine(tasks[0].source)]).toEqual([undefined, undefined]);
      expect(notes).toEqual([expect.stringContaining("no http or https address")]);
    },
  );

  test("checkboxes that a task has no room for stay in its description", () => {
    const body = Array.from({ length: LIMITS.list + 1 }, (_, index) => `- [ ] Step ${index}`).join("\n");
    expect(issues({ title: "Epic", body }).tasks[0].description).toBe("- [ ] Step 100");
  });
});

describe("CSV", () => {
  test.each([
    'Title,Done when\nFix login,"Works in Safari\nHas a test"\nAdd export,\n',
    '\uFEFFsep=;\r\nTasks;\r\n;\r\n TITLE ;Done_When\r\n\r\nFix login;"- Works in Safari\r\n- Has a test"\r\n;\r\nAdd export',
    'Our backlog, March\n\nNo.\tTask name\tDescription\t\n1\tFix login\t"- [ ] Works in Safari\n- [ ] Has a test"\t\n2\tAdd export',
    'name, acceptance criteria\nFix login, "1. Works in Safari\n2. Has a test"\nname, acceptance criteria\nAdd export,',
  ])("is read by its columns' names, also when pasted: %j", (text) => {
    expect([shapes(text, "tasks.csv"), shapes(text)]).toEqual([TWO, TWO]);
  });

  test("one column keeps its commas and quotes", () => {
    expect(shapes('Task\nFix a, b; c\n"Fix d, e"\nFit a 5" disk', "a.csv").flat()).toEqual([
      "Fix a, b; c",
      "Fix d, e",
      'Fit a 5" disk',
    ]);
  });

  test("Linear's priorities, statuses, labels and escaped formulas are read", () => {
    const text = `"ID","Team","Title","Description","Status","Priority","Labels","Completed","Canceled","Archived"
"ENG-1","Eng","'=SUM fails","'- [ ] Adds up","In Progress","Urgent","Bug, Web","","",""
"ENG-2","Eng","Later","","Triage","No priority","","","",""
"ENG-3","Eng","Out","","Deployed","Low","","2026-03-01T10:00:00.000Z","",""
"ENG-4","Eng","Twice","","Duplicate","High","","","2026-03-01T10:00:00.000Z",""`;
    expect(read(text, "linear.csv", true).tasks).toMatchObject([
      { title: "=SUM fails", doneWhen: ["Adds up"], status: "todo", priority: "urgent", labels: ["bug", "web"] },
      { status: "backlog", priority: "none", source: { name: "linear.csv", item: "ENG-2" } },
      { status: "done", priority: "low" },
      { status: "canceled", priority: "high" },
    ]);
  });

  test("Jira's repeated columns, priorities and status categories are read", () => {
    const text = `Summary,Issue key,Issue id,Issue Type,Status,Priority,Resolution,Labels,Labels,Description,Custom field (Acceptance Criteria),Comment,Comment,Status Category
Crash,WEB-7,10007,Task,In QA,Highest,Unresolved,api,crash,On save,* Saves,a,b,In Progress
Old,WEB-8,10008,Bug,Live,Minor,,,,,,,,Done
No,WEB-9,10009,Bug,Closed,Major,Won't Do,,,,,,,Done`;
    expect(read(text, "jira.csv", true).tasks).toMatchObject([
      { description: "On save", doneWhen: ["Saves"], status: "todo", priority: "urgent", labels: ["api", "crash"] },
      { status: "done", priority: "low", source: { item: "WEB-8" } },
      { status: "canceled", priority: "high" },
    ]);
  });

  test.each(["TRUE", "x", "13 Feb 2026", "2/13/26", "46066"])(
    "%j under Completed is done, and a half is not",
    (cell) => {
      expect(shapes(`Title,Completed\nOld,${cell}\nHalf,50%\nNew,FALSE`, "a.csv").flat()).toEqual(["Half", "New"]);
    },
  );

  test("two spreadsheets' first rows are different tasks", () => {
    const [one, other] = ["One", "Other"].map((title) => read(`ID,Title\nT-1,${title}`, "a.csv").tasks[0].digest);
    expect(one).not.toBe(other);
  });

  test("what is not understood is named", () => {
    expect(read("Title,Status,Priority,Owner\nOne,Erledigt,1,Me\n,,,You", "a.csv").notes.join("\n")).toMatch(
      /no title: row 3.*To do.*“Erledigt”.*no priority.*“1”.*not read: “Owner”/s,
    );
  });
});

test.each(
  [
    ["a.md", " \n", "There is nothing in a.md"],
    ["a.md", "# Plans\n- [ ]", "There are no tasks in a.md"],
    ["a.md", "- One\n```\n- Two", "Line 2 opens a code block that is never closed"],
    ["a.md", "| Title |\n| --- |\n| One |", "This is a Markdown table"],
    ["a.md", `- One${"\n  - item".repeat(101)}`, "Line 1 has more than 100 Done when items"],
    ["a.md", "\n".repeat(LIMITS.importedLines).concat("- One"), "up to 100,000 lines"],
    ["a.md", "é".repeat(LIMITS.importBytes / 2 + 1), "An import takes up to 3 MB"],
    ["a.md", "O\0n\0e\0", "a.md is not UTF-8 text: it has a NUL"],
    ["a.json", '[{"title": "One"', "This is not valid JSON"],
    ["a.json", '[{"title": "One"}, {"number": 2}]', "Entry 2 has no title"],
    ["a.json", '[{"title": "One", "body": 3}]', 'Entry 1 has a "body"'],
    ["a.json", '[{"title": "One\\u0000"}]', "Entry 1 has a NUL"],
    ["a.csv", "Fix login,High\nAdd export,Low", "No column is named Title"],
    ["a.csv", "Title,title\nOne,Two", "2 columns are named “title”"],
    ["a.csv", "Title,Status\nOne, and more,Open", "Row 2 has 3 cells, but the header has 2"],
    ["a.csv", 'Title,Status\nOne,Open\n"Two,Open\nThree,Open', "Row 3 opens a quote that is never closed"],
    ["a.csv", "Title,Description\n,Words", "Row 2 has no title"],
    ["a.csv", `Title\n${"One\n".repeat(5001)}`, "up to 5,000 items"],
  ].map(([name, text, words]) => ({ name, text, words })),
)("$name is refused: $words", ({ name, text, words }) => {
  expect(() => read(text, name)).toThrow(words);
});

test("a file in another encoding is refused with the way to save it", () => {
  for (const bytes of [Buffer.from("Café", "latin1"), Buffer.from("\uFEFFOne", "utf16le")]) {
    expect(() => decodeImport("a.csv", bytes)).toThrow("a.csv is not UTF-8 text. Save it as UTF-8");
  }
});
