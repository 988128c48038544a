import { cpSync } from "node:fs";
import { join } from "node:path";
import { listMigrations, migrate } from "@handback/db/migrate";
import fc from "fast-check";
import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { addComment, deleteComment, editComment } from "../../apps/cloud/src/core/comments/write-comments.ts";
import { listTasks } from "../../apps/cloud/src/core/tasks/list-tasks.ts";
import { searchTasks } from "../../apps/cloud/src/core/tasks/search-tasks.ts";
import { MIGRATIONS_FOLDER } from "../../apps/cloud/src/installation.ts";
import { createEmptyDatabase, queryOnce } from "../support/postgres.ts";
import { makeScratchFolder } from "../support/scratch.ts";
import { useBench } from "./bench.ts";

const bench = useBench();
const keysOf = (tasks) => tasks.map(({ key }) => key);
const search = async (query: string) => keysOf(await searchTasks(bench.user.ctx, { query, project: bench.project }));
const list = async (query: string, limit: number) =>
  keysOf((await listTasks(bench.user.ctx, { query, limit, project: bench.project })).tasks);

test("any part of any script is found, and wildcards and quotes are text", async () => {
  const sentence = "这个页面在手机上打开的时候非常缓慢所以我们需要先测量然后再决定应该从哪里开始修复登录流程的问题";
  const chinese = await bench.addTask({ title: "修复登录页面", description: sentence });
  const code = await bench.addTask({ title: "Rename createTask", description: `Say "it's 100%" in a_b\\c` });
  const russian = await bench.addTask({ title: "Починить ВХОД", description: "It is 100 axb" });
  for (const [query, keys] of Object.entries({
    录: [chinese],
    "登录 手机": [chinese],
    [sentence.slice(20, 45)]: [chinese],
    TASK: [code],
    "100%": [code],
    "%": [code],
    a_b: [code],
    "\\": [code],
    "\"it's": [code],
    вход: [russian],
    "100": [russian, code],
    "rename вход": [],
    "' OR 1=1 --": [],
    [code.toLowerCase()]: [code],
  })) {
    expect(await search(query), query).toEqual(keys);
  }
});

test("after any edits, the index finds what reading every task finds", async () => {
  const text = fc.string({ unit: fc.constantFrom(..."aaabbcÉé漢😀%_ "), minLength: 1, maxLength: 90, size: "max" });
  const texts = fc.sample(text, { seed: 1, numRuns: 24 });
  const tasks = [];
  for (const description of texts.slice(0, 12)) {
    tasks.push({ key: await bench.addTask({ title: "x", description }), description });
  }
  for (const [index, description] of texts.slice(12).entries()) {
    const task = tasks[index % 8];
    task.description = index % 2 ? description : description.replace(/[ %_]/g, "");
    await bench.local.call("update_task", { task: task.key, description: task.description });
  }
  const piece = fc.record({ source: fc.nat(11), start: fc.nat(60), length: fc.integer({ min: 1, max: 20 }) });
  let found = 0;
  for (const { source, start, length } of fc.sample(piece, { seed: 1, numRuns: 120 })) {
    const query = [...tasks[source].description]
      .slice(start, start + length)
      .join("")
      .trim();
    if (!query) continue;
    const terms = query.toLowerCase().split(/ +/);
    const expected = keysOf(
      tasks.filter((task) => terms.every((term) => task.description.toLowerCase().includes(term))),
    );
    expect(await list(query, 200), query).toEqual(expected);
    expect(await list(query, 1), query).toEqual(expected.slice(0, 1));
    found += 1;
  }
  expect(found).toBeGreaterThan(40);
});

test("a word that is edited away leaves the index, unless another task has it", async () => {
  const task = await bench.addTask({ title: "Rotate hunter2secret" });
  const other = await bench.addTask({ title: "Rotate" });
  await bench.local.call("update_task", { task, title: "Nothing" });
  const kept = "SELECT word FROM task_words UNION ALL SELECT word FROM word_endings";
  expect(await bench.cloud.sql(kept)).not.toContainEqual({ word: "hunter2secret" });
  expect(await search("otat")).toEqual([other]);
});

test("Done when items and comments are searched, for as long as they are there", async () => {
  const { ctx } = bench.user;
  const task = await bench.addTask({ title: "Otter", done_when: ["A heron flies", "An otter swims"] });
  const id = await addComment(ctx, { task, comment: "An otter saw a badger" });
  expect([await search("otter eron badg"), await list("badger heron", 5)]).toEqual([[task], [task]]);
  await editComment(ctx, { task, id, was: "An otter saw a badger", comment: "An otter saw a stoat" });
  await bench.local.call("update_task", { task, done_when: ["A stoat runs"] });
  expect([await search("badger"), await search("heron")]).toEqual([[], []]);
  await deleteComment(ctx, { task, id });
  expect([await search("stoat"), await search("otter"), await search("saw")]).toEqual([[task], [task], []]);
  expect(await bench.cloud.sql("SELECT word FROM word_endings WHERE word IN ('badger', 'heron', 'saw')")).toEqual([]);
});

test("a word that only a comment still has stays in the index", async () => {
  const task = await bench.addTask({ title: "Feed the LYNX" });
  await addComment(bench.user.ctx, { task, comment: "Which Lynx?" });
  await bench.local.call("update_task", { task, title: "Feed it" });
  expect(await search("lynx")).toEqual([task]);
});

test("a project's list finds a task by its number alone", async () => {
  await bench.addTask();
  const task = await bench.addTask();
  expect([await list("2", 5), await list("#2", 5)]).toEqual([[task], [task]]);
});

test("a text too varied to index is still found", async () => {
  const description = Array.from({ length: 5000 }, (_, index) => `word${index}z`).join(" ");
  const task = await bench.addTask({ description });
  expect(await search("word4999z")).toEqual([task]);
  expect(await search("word5000z")).toEqual([]);
  expect(await bench.cloud.sql("SELECT word FROM task_words WHERE word = 'word1z'")).toEqual([]);
});

test("a search spans the workspace and no other, with the named task and titles first", async () => {
  const inTitle = await bench.addTask({ title: "Quokka" });
  const elsewhere = await bench.addTask({
    project: await bench.addProject(),
    description: `A quokka, as in ${inTitle}`,
  });
  expect(keysOf(await searchTasks(bench.user.ctx, { query: "quokka" }))).toEqual([inTitle, elsewhere]);
  expect(keysOf(await searchTasks(bench.user.ctx, { query: inTitle }))).toEqual([inTitle, elsewhere]);
  expect(await search("1")).toEqual([inTitle]);
  expect(await searchTasks((await bench.cloud.addUser()).ctx, { query: "quokka" })).toEqual([]);
});

test("tasks stored before there was an index are put in it", async () => {
  const database = await createEmptyDatabase();
  const pool = new pg.Pool({ connectionString: database.url }).on("error", () => {});
  onTestFinished(() => pool.end().then(database.drop));
  const names = await listMigrations(MIGRATIONS_FOLDER);
  const earlier = makeScratchFolder();
  for (const name of names.slice(
    0,
    names.findIndex((one) => one.endsWith("_search")),
  )) {
    cpSync(join(MIGRATIONS_FOLDER, name), join(earlier, name), { recursive: true });
  }
  await migrate(pool, earlier);
  await queryOnce(
    database.superuserUrl,
    `INSERT INTO workspaces (id, name, created_at) VALUES (gen_random_uuid(), 'Old', now());
     INSERT INTO projects (id, workspace_id, key, name, created_at) SELECT id, id, 'OLD', name, now() FROM workspaces;
     INSERT INTO tasks (id, workspace_id, project_id, number, rank, title, description, done_when, edited_by, edited_at, created_at)
     SELECT id, id, id, 7, 7, 'Fix', '登录', '{OK}', '', now(), now() FROM workspaces`,
  );
  await migrate(pool, MIGRATIONS_FOLDER);
  const stored = "SELECT ending FROM word_endings JOIN task_words USING (word) WHERE number = 7 ORDER BY 1";
  const endings = (await queryOnce(database.superuserUrl, stored)).map(({ ending }) => ending);
  expect(endings).toEqual(["fix", "ix", "k", "ok", "x", "录", "登录"]);
});
