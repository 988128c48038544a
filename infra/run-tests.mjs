// `npm test`, and with the argument `services`, `npm run test:services`. The second runs the tests that have the tag
// "services", and the first all the others. Any further arguments choose files, by a part of their paths.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { build, install, ROOT, run } from "./checkout.mjs";
import { SERVICES } from "./test-programs.mjs";

/** How a file gives the tag to a test of Vitest's, to one of Playwright's, or to all of its own. */
const TAG = /["@]services"|@module-tag services/;
const NO_TESTS_IN = /^(node_modules|dist|\..*)$/;

const withServices = process.argv[2] === "services";
const wanted = process.argv.slice(withServices ? 3 : 2);

function listTestFiles(folder) {
  return readdirSync(join(ROOT, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = `${folder}/${entry.name}`;
    if (entry.isDirectory()) return NO_TESTS_IN.test(entry.name) ? [] : listTestFiles(path);
    return /\.(test|spec)\.tsx?$/.test(path) ? [path] : [];
  });
}

const hasTag = (file) => TAG.test(readFileSync(join(ROOT, file), "utf8"));
const files = ["apps", "packages", "tests"]
  .flatMap(listTestFiles)
  .filter((file) => wanted.length === 0 || wanted.some((part) => file.includes(part)))
  .filter((file) => !withServices || hasTag(file));

/** Runs one of the two runners, and returns the report that it wrote to `reportFile`. */
function runWithReport(runner, words, variables = {}) {
  const env = { ...process.env, HANDBACK_TESTS: withServices ? "with-services" : "without-services", ...variables };
  const { status } = spawnSync(join(ROOT, "node_modules/.bin", runner), words, { cwd: ROOT, env, stdio: "inherit" });
  if (status !== 0) process.exitCode = 1;
  return JSON.parse(readFileSync(reportFile(runner), "utf8"));
}

/** Each of these two returns the tests that did not run. */
function runVitest(chosen) {
  const reporters = ["--reporter=default", "--reporter=json", `--outputFile.json=${reportFile("vitest")}`];
  const filter = `--tags-filter=${withServices ? "" : "!"}services`;
  return runWithReport("vitest", ["run", filter, ...reporters, ...chosen]).testResults.flatMap(
    // A file whose set-up fails has skipped tests too, and has been reported already.
    ({ name, status, assertionResults }) =>
      assertionResults
        .filter((test) => status !== "failed" && !["passed", "failed"].includes(test.status))
        .map((test) => ({
          file: relative(ROOT, name),
          title: test.fullName,
          isTagged: test.tags.includes("services"),
        })),
  );
}

function runPlaywright(chosen) {
  const variables = { PLAYWRIGHT_JSON_OUTPUT_FILE: reportFile("playwright") };
  const specsOf = ({ specs = [], suites = [] }) => [...specs, ...suites.flatMap(specsOf)];
  const testsOf = (...words) =>
    specsOf(runWithReport("playwright", ["test", "--pass-with-no-tests", ...words, ...chosen], variables))
      .filter(({ tests }) => tests.some(({ status }) => status === "skipped"))
      .map(({ file, title, tags }) => ({ file: `tests/e2e/${file}`, title, isTagged: tags.includes("services") }));
  if (withServices) return testsOf("--grep=@services", "--reporter=list,json");
  // Playwright leaves what it filters out of its report, and reports what it only lists as skipped.
  const skipped = testsOf("--grep-invert=@services", "--reporter=list,json");
  return [...skipped, ...testsOf("--grep=@services", "--list", "--reporter=json")];
}

function printList(heading, lines) {
  if (lines.length > 0) console.log(["", heading, ...lines.map((line) => `  ${line}`)].join("\n"));
}

/** A test of `npm test` may not skip itself. One with the tag may, where it needs what no set-up can install. */
function accountFor(notRun) {
  const titlesOf = (tests) => tests.map(({ file, title }) => `${file}: ${title}`);
  const tagged = notRun.filter(({ isTagged }) => isTagged);
  if (withServices) {
    printList("These could not run on this computer:", titlesOf(tagged));
    return;
  }
  const lost = notRun.filter(({ file, isTagged }) => !isTagged || !hasTag(file));
  printList("These were skipped, and `npm run test:services` would not run them either:", titlesOf(lost));
  if (lost.length > 0) process.exitCode = 1;
  const needs = Object.values(SERVICES).map(({ title }) => title);
  const paths = tagged.map(({ file }) => file).sort();
  printList(
    `Left to \`npm run test:services\`, since they need ${needs.join(", ")}, Linux or root:`,
    [...new Set(paths)].map((file) => `${String(paths.filter((path) => path === file).length).padStart(3)} in ${file}`),
  );
}

if (files.length === 0) {
  console.error(`No test file${withServices ? ' with the tag "services"' : ""} matches ${wanted.join(", ")}.`);
  process.exit(1);
}
install();
build();
run(process.execPath, ["infra/set-up-tests.mjs", ...(withServices ? ["services"] : [])]);

const reports = mkdtempSync(join(tmpdir(), "handback-reports-"));
process.once("exit", () => rmSync(reports, { recursive: true }));
const reportFile = (runner) => join(reports, `${runner}.json`);

const specs = files.filter((file) => file.endsWith(".spec.ts"));
const others = files.filter((file) => !specs.includes(file));
accountFor([...(others.length > 0 ? runVitest(others) : []), ...(specs.length > 0 ? runPlaywright(specs) : [])]);
if (process.exitCode) console.error("\nThe run failed.");
