// The compose file and what it mounts, checked by the programs that read them. No container is run.
import { cpSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { startPrivatePostgres } from "../../apps/cloud/src/embedded/postgres.ts";
import { parseConfig } from "../../apps/cloud/src/platform/config/config.ts";
import { createLogger } from "../../apps/cloud/src/platform/monitoring/log.ts";
import { openPlatform } from "../../apps/cloud/src/platform/platform.ts";
import { stagesOf } from "../../infra/deploy/images.ts";
import { REPOSITORY_ROOT, requireService } from "../../infra/test-programs.mjs";
import { BARE_PATH } from "../support/desktop.ts";
import { queryOnce } from "../support/postgres.ts";
import { outputOf, startProgram } from "../support/program.ts";
import { makeScratchFolder } from "../support/scratch.ts";

const DOMAIN = "handback.example.com";
const folder = makeScratchFolder("deploy");
for (const file of ["compose.yaml", "Caddyfile", "write-env.sh"]) {
  cpSync(join(REPOSITORY_ROOT, "infra/deploy", file), join(folder, file));
}

const run = (program: string, words: string[], env = {}) =>
  startProgram(program, words, { cwd: folder, env: { HOME: folder, PATH: BARE_PATH, ...env } }).finished;
const compose = (env?: object) => run(requireService("docker-compose"), ["config", "--format", "json"], env);

test("the compose file needs every secret, publishes only 80 and 443, and gives the server settings that it takes", {
  tags: ["services"],
}, async () => {
  await outputOf(run("sh", ["write-env.sh", DOMAIN]));
  expect(statSync(join(folder, ".env")).mode & 0o077).toBe(0);
  expect((await run("sh", ["write-env.sh", DOMAIN])).stderr).toContain(".env exists");
  for (const name of ["HANDBACK_SECRET", "POSTGRES_PASSWORD", "DATABASE_PASSWORD", "REDIS_PASSWORD"]) {
    expect(await compose({ [name]: "" })).toMatchObject({ code: 1, stderr: expect.stringContaining(`Set ${name}`) });
  }

  const { services, networks } = JSON.parse(await outputOf(compose()));
  const published = Object.entries(services).flatMap(([name, { ports = [] }]) =>
    ports.map((port) => `${name} ${port.published}`),
  );
  expect(new Set(published)).toEqual(new Set(["caddy 80", "caddy 443"]));
  expect([services.postgres.networks, services.redis.networks]).toEqual([{ back: null }, { back: null }]);
  expect(networks.back.internal).toBe(true);
  expect(parseConfig(services.cloud.environment).url).toBe(`https://${DOMAIN}`);
  expect(JSON.stringify(services.cloud)).not.toContain(services.postgres.environment.POSTGRES_PASSWORD);
});

test("Caddy takes the Caddyfile, and serves the domain on 443", { tags: ["services"] }, async () => {
  const adapted = await outputOf(run(requireService("caddy"), ["adapt"], { HANDBACK_DOMAIN: DOMAIN }));
  const server = JSON.parse(adapted).apps.http.servers.srv0;
  expect(server).toMatchObject({ listen: [":443"], routes: [{ match: [{ host: [DOMAIN] }] }] });
  expect(JSON.stringify(server)).toContain('"name":"cloud","port":"4747"');
});

test("the role that the compose file makes runs the server, and cannot bypass row-level security", async () => {
  const postgres = await startPrivatePostgres({ home: makeScratchFolder(), durable: false });
  onTestFinished(postgres.stop);
  // A private Postgres has names of its own, and psql may not be installed to fill the password in.
  const script = readFileSync(join(REPOSITORY_ROOT, "infra/deploy/create-role.sql"), "utf8")
    .replace(/^(--|\\).*\n/gm, "")
    .replaceAll("handback", "composed")
    .replace(":'password'", pg.escapeLiteral("secret"));
  for (const statement of script.trim().split("\n")) await queryOnce(postgres.superuserUrl, statement);
  const url = Object.assign(new URL(postgres.url), { username: "composed", password: "secret", pathname: "composed" });
  const config = parseConfig({ HANDBACK_HOME: makeScratchFolder(), DATABASE_URL: url.href });
  const platform = await openPlatform(config, { log: createLogger("silent") });
  onTestFinished(platform.close);
  const { rows } = await platform.pool.query(
    "SELECT rolsuper, rolbypassrls FROM pg_roles WHERE rolname = session_user",
  );
  expect(rows).toEqual([{ rolsuper: false, rolbypassrls: false }]);
});

test("the relay's image exposes no port", () => {
  expect(stagesOf("relay").flatMap((stage) => stage.map(({ name }) => name))).not.toContain("EXPOSE");
});
