/** Suggests checks by what a project's folder has. Every line is from this file, and none is text of the repository's. */
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Check } from "../store/project-settings.ts";

const MANIFEST_BYTES = 1024 * 1024;
const SCRIPTS = ["typecheck", "lint", "test"];
const PACKAGE_MANAGERS = { "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun" };
const PYTHON_RUNNERS = { "uv.lock": "uv run pytest", "poetry.lock": "poetry run pytest" };
const TESTS = {
  "Cargo.toml": "cargo test",
  "go.mod": "go test ./...",
  "mix.exs": "mix test",
  ".rspec": "bundle exec rspec",
  gradlew: "./gradlew test",
  "pom.xml": "mvn test",
};

/** Empty for anything but a small, plain file. */
function readManifest(file: string): string {
  try {
    const stats = statSync(file);
    return stats.isFile() && stats.size <= MANIFEST_BYTES ? readFileSync(file, "utf8") : "";
  } catch {
    return "";
  }
}

function scriptsIn(manifest: string): string[] {
  try {
    const { scripts } = JSON.parse(manifest);
    // What `npm init` writes always fails.
    return SCRIPTS.filter((name) => typeof scripts[name] === "string" && !scripts[name].includes("no test specified"));
  } catch {
    return [];
  }
}

export function suggestChecks(folder: string): Check[] {
  const read = (name: string): string => readManifest(join(folder, name));
  const choose = (byFile: Record<string, string>): string | undefined =>
    Object.entries(byFile).find(([name]) => existsSync(join(folder, name)))?.[1];
  const manager = choose(PACKAGE_MANAGERS) ?? "npm";
  const checks = scriptsIn(read("package.json")).map((name) => ({ name, line: `${manager} run ${name}` }));
  if (checks.some(({ name }) => name === "test")) return checks;
  const hasPytest = existsSync(join(folder, "pytest.ini")) || read("pyproject.toml").includes("pytest");
  const line =
    (hasPytest ? (choose(PYTHON_RUNNERS) ?? "pytest") : choose(TESTS)) ??
    (/^test:/m.test(read("Makefile")) ? "make test" : undefined);
  return line ? [...checks, { name: "test", line }] : checks;
}
