import { expect, test } from "vitest";
import { COMMIT, edit, project } from "../../../../tests/support/review-project.ts";
import { withScratch } from "./comparison.ts";
import { keepReviewed } from "./reviewed-work.ts";

function reviewed(work: string) {
  const made = project();
  const { sh, scratch, open, overview, patch, read } = made;
  let runs = 0;
  sh(work);
  return {
    ...made,
    sendBack: (shown = {}) => withScratch(scratch, async (folder) => keepReviewed(await open(), ++runs, shown, folder)),
    /** Each file's added and removed lines. */
    async news() {
      const lines = {};
      for (const file of (await overview()).sinceReview.files)
        lines[file.path] = (await patch(file)).match(/^[+-].*/gm);
      return lines;
    },
    async follow(...places) {
      await overview();
      const followed = await read({ type: "places", places });
      return followed.map((now) => now && [now.fate, now.place.path, now.place.startLine, now.place.line, ...now.code]);
    },
  };
}

test.each([
  ["an update", "git merge -q main"],
  ["a rebase", "git rebase -q main"],
])("after %s and a garbage collection, only the agent's new changes are listed, and all is merged", async (_, take) => {
  const { sh, top, overview, merge, sendBack, news } = reviewed(`${edit("numbers", "s/^2$/two/")}; echo draft > new`);
  expect((await overview()).sinceReview).toBeNull();
  await sendBack({ tree: (await overview()).shown.tree });
  expect(await news()).toEqual({});
  sh(`${edit("numbers", "s/^19$/nineteen/")}; echo later > on-main; ${COMMIT}`, top);
  sh(`echo final > new; ${COMMIT}; ${take}; git reflog expire --expire=now --all; git gc -q --prune=now`);
  expect(await news()).toEqual({ new: ["-draft", "+final"] });
  await merge(await overview());
  expect(sh("git grep -h -e two -e nineteen -e final", top)).toBe("final\ntwo\nnineteen\n");
  expect((await overview()).sinceReview).toBeNull();
});

test("a file whose reviewed lines conflict with the base is compared with the base", async () => {
  const { sh, top, overview, sendBack, news } = reviewed(`echo mine > a; echo read > new; ${COMMIT}`);
  await sendBack();
  sh(`echo theirs > a; ${COMMIT}`, top);
  sh(`git merge -q main; echo both > a; ${COMMIT}`);
  expect(await news()).toEqual({ a: ["-theirs", "+both"] });
  expect((await overview()).sinceReview.conflicts).toEqual(["a"]);
});

test("work that changed after it was shown does not count as reviewed", async () => {
  const { sh, overview, sendBack, news } = reviewed("echo one > new");
  await sendBack();
  const { tree } = (await overview()).shown;
  sh("echo unseen >> new");
  await sendBack({ tree });
  expect(await news()).toEqual({ new: ["+unseen"] });
});

test("comments follow their lines through edits, a rename and two rounds", async () => {
  const { sh, overview, sendBack, follow } = reviewed(
    `${edit("numbers", "/^[24]$/d")}; seq 31 50 > moved; echo same > same; echo x > gone`,
  );
  const { files } = await overview();
  const on = (path, line, more = {}) => {
    const file = files.find((one) => one.path === path);
    return { path, line, side: "new", version: ("side" in more ? file.before : file.after).id, ...more };
  };
  await sendBack();
  sh(`${edit("moved", "/^3[12]$/d")}; rm gone`);
  await sendBack();
  sh(
    `${edit("moved", "s/^45$/forty-five/")}; mv moved renamed; seq 1 20 | grep -vx 4 > numbers; git gc -q --prune=now`,
  );
  expect(
    await follow(
      on("same", 1),
      on("moved", 6, { startLine: 5 }),
      on("moved", 16, { startLine: 14 }),
      on("gone", 1),
      on("numbers", 2, { side: "old" }),
      on("numbers", 4, { side: "old" }),
      on("same", 1, { version: "1".repeat(40) }),
      on("same", 1, { version: "HEAD:a" }),
    ),
  ).toEqual([
    ["unchanged", "same", undefined, 1, "same"],
    ["file_changed", "renamed", 3, 4, "35", "36"],
    ["changed", "renamed", 12, 14, "44", "forty-five", "46"],
    ["gone", "gone", undefined, 1],
    ["changed", "numbers", undefined, 2, "2"],
    ["unchanged", "numbers", undefined, 4, "4"],
    null,
    null,
  ]);
});
