import { LIMITS } from "@handback/protocol/limits";
import { patchKey } from "@handback/protocol/review/channel";
import { expect, test } from "vitest";
import { COMMIT, edit, FILES, project } from "../../../../tests/support/review-project.ts";

test("only names and attributes from before the work mark a file as generated", async () => {
  const { sh, overview } = project(
    `${FILES}; echo 1 > old.min.js; printf 'made/* linguist-generated\\ngo.sum -linguist-generated\\n' > .gitattributes`,
  );
  sh("mkdir made; echo 2 | tee made/client yarn.lock go.sum old.min.js new.min.js one two three; mv numbers made/");
  sh(`echo 'one linguist-generated' >> .gitattributes; ${COMMIT}; echo 3 > uv.lock; chmod +x uv.lock`);
  sh('echo "two linguist-generated" > "$(git rev-parse --git-common-dir)/info/attributes"');
  sh("echo 'three linguist-generated' > ~/attributes; git config core.attributesFile ~/attributes");
  const marked = (await overview()).files.filter(({ generated }) => generated);
  expect(marked.map(({ path, generated }) => `${path}: ${generated}`)).toEqual([
    "made/client: generated",
    "old.min.js: generated",
    "yarn.lock: lock file",
  ]);
});

test("whole files, images and commits are those of the last overview, within their limits", async () => {
  const { sh, overview, read } = project();
  await expect(read({ type: "commits" })).rejects.toThrow("not been read");
  sh(`${edit("numbers", "s/^2$/two/")}; ${COMMIT}; printf '\\0\\377' > a.png; git add -A; git commit -qm second`);
  sh(`head -c ${LIMITS.wholeFileBytes + 1} /dev/zero > big.png`);
  const [image, big, numbers] = (await overview()).files.map(patchKey);
  const text = sh("cat numbers");
  sh(`echo later >> numbers; ${COMMIT}`);

  expect(await read({ type: "text", key: numbers })).toBe(text);
  expect(await read({ type: "image", key: image, side: "after" })).toBe("AP8=");
  expect(await read({ type: "commits" })).toMatchObject([{ subject: "work", author: "Owner" }, { subject: "second" }]);
  await expect(read({ type: "image", key: image, side: "before" })).rejects.toThrow("no content");
  await expect(read({ type: "image", key: big, side: "after" })).rejects.toThrow("over 4 MB");
  await expect(read({ type: "text", key: `..${sh("git rev-parse HEAD:a").trim()}` })).rejects.toThrow("no longer");
});
