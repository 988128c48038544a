import { execFileSync } from "node:child_process";
import { readdirSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchHome } from "../../test/scratch-home.ts";
import { readImages, resolveImagePath } from "./read-images.ts";

const UNIX = { isWindows: false, folder: "/code/shop", home: "/home/owner", temporary: "/tmp" };
const WINDOWS = { isWindows: true, folder: "D:\\shop", home: "C:\\Users\\owner", temporary: "C:\\Temp" };

test.for([
  [UNIX, " /c/a.png\n", "/c/a.png"],
  [UNIX, "~/a.png", "/home/owner/a.png"],
  [UNIX, "~a.png", "/code/shop/~a.png"],
  [UNIX, "../a.png", "/code/a.png"],
  [UNIX, "file:///tmp/a%20b.png", "/tmp/a b.png"],
  [WINDOWS, "shots/a.png", "D:\\shop\\shots\\a.png"],
  [WINDOWS, "~\\a.png", "C:\\Users\\owner\\a.png"],
  [WINDOWS, "/c/shots/a.png", "C:\\shots\\a.png"],
  [WINDOWS, "/mnt/e/a.png", "E:\\a.png"],
  [WINDOWS, "/tmp/a.png", "C:\\Temp\\a.png"],
  [WINDOWS, "file:///C:/a%20b.png", "C:\\a b.png"],
] as const)("path %# is read as its writer means it", ([context, given, path]) => {
  expect(resolveImagePath(given, context)).toBe(path);
});

test.for(["\\\\host\\share\\a.png", "//host/share/a.png", "file://host/share/a.png", "\\\\?\\UNC\\host\\a.png"])(
  "%s is refused on Windows",
  (given) => expect(() => resolveImagePath(given, WINDOWS)).toThrow("network share"),
);

test("what is no usable image is refused with the cause, and without waiting on it", async () => {
  const paths = scratchHome();
  const { home } = paths;
  execFileSync("mkfifo", [join(home, "pipe.png")]);
  for (const name of ["text.png", "large.png"]) writeFileSync(join(home, name), "text");
  truncateSync(join(home, "large.png"), 5 * 1024 ** 3);
  const causes = {
    " ": "is empty",
    "gone.png": `gone.png (read as ${home}/gone.png): There is no such file`,
    ".": "a folder",
    "pipe.png": "not a regular file",
    "/dev/zero": "not a regular file",
    "large.png": "5120 MB",
    "text.png": "not a PNG",
    "file://host/a.png": "not the URL of a file on this computer",
  };
  for (const [path, cause] of Object.entries(causes)) {
    await expect(readImages(paths, "attach_image", { task: "DEV-1", path }, home)).rejects.toThrow(cause);
  }
  expect(readdirSync(paths.images)).toEqual([]);
});

test("a JPEG whose size stands after long metadata is taken, and a refused call leaves no copies", async () => {
  const paths = scratchHome();
  const metadata = Buffer.concat([Buffer.from("ffe1ffff", "hex")], 0xffff + 2);
  const frame = Buffer.from("ffc0000b080002000301011100", "hex");
  writeFileSync(join(paths.home, "a.jpg"), Buffer.concat([Buffer.from("ffd8", "hex"), metadata, metadata, frame]));
  const read = (...names: string[]) =>
    readImages(
      paths,
      "finish_task",
      { task: "DEV-1", summary: "Done", images: names.map((path) => ({ path })) },
      paths.home,
    );
  await expect(read("a.jpg", "gone.png")).rejects.toThrow("no such file");
  expect(readdirSync(paths.images)).toEqual([]);
  expect(await read("a.jpg")).toMatchObject([{ facts: { type: "jpeg", width: 3, height: 2 } }]);
});
