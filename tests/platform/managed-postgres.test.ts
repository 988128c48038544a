// Postgres as providers hand it out: with no superuser, its own authority, its own defaults, and perhaps a pooler.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { TLSSocket } from "node:tls";
import { migrate } from "@handback/db/migrate";
import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { MIGRATIONS_FOLDER } from "../../apps/cloud/src/installation.ts";
import { parseConfig } from "../../apps/cloud/src/platform/config/config.ts";
import { safeConnectionSettings, withClient } from "../../apps/cloud/src/platform/database/pool.ts";
import { createLogger } from "../../apps/cloud/src/platform/monitoring/log.ts";
import { openPlatform } from "../../apps/cloud/src/platform/platform.ts";
import { createEmptyDatabase, queryOnce } from "../support/postgres.ts";
import { makeScratchFolder } from "../support/scratch.ts";
import { makeCertificate } from "../support/tls-proxy.ts";

const log = createLogger().child({}, { level: "silent" });

async function newDatabase() {
  const database = await createEmptyDatabase();
  onTestFinished(database.drop);
  const { host, pathname } = new URL(database.url);
  const admin = (sql: string) => queryOnce(database.superuserUrl, sql);
  async function addRole(attributes: string, password = "secret") {
    const role = `user_${randomBytes(4).toString("hex")}`;
    await admin(`CREATE ROLE ${role} LOGIN ${attributes} PASSWORD ${pg.escapeLiteral(password)}`);
    return { role, url: `postgresql://${role}:${encodeURIComponent(password)}@${host}${pathname}` };
  }
  async function addOwner(attributes: string, password?: string) {
    const owner = await addRole(attributes, password);
    await admin(`ALTER DATABASE ${pathname.slice(1)} OWNER TO ${owner.role}`);
    return owner;
  }
  return { ...database, name: pathname.slice(1), admin, addRole, addOwner };
}

async function ask(url: string, sql = "SELECT 1 AS one") {
  const settings = await safeConnectionSettings(parseConfig({ DATABASE_URL: url }).databaseUrl);
  return (await withClient(settings, (client) => client.query(sql))).rows[0];
}

/** The statements under the first line of the refusal. */
const adviceFor = (url: string) =>
  ask(url).then(
    () => expect.unreachable("It was not refused."),
    ({ message }) => message.slice(message.indexOf("\n")),
  );

async function expectServes(url: string) {
  const platform = await openPlatform(parseConfig({ HANDBACK_HOME: makeScratchFolder(), DATABASE_URL: url }), { log });
  try {
    await platform.queue.add("one", { commandId: "a" });
    const { rows } = await platform.pool.query("SELECT row_security_active('tasks') AS bound");
    expect(rows).toEqual([{ bound: true }]);
  } finally {
    await platform.close();
  }
}

/** Listens on loopback in front of the run's Postgres, and returns the URL that leads through it. */
async function putInFront(url: string, serve: (near: Socket, openFar: () => Socket) => void) {
  const { hostname, port } = new URL(url);
  const sockets: Socket[] = [];
  const track = (socket: Socket) => {
    sockets.push(socket);
    return socket.on("error", () => {});
  };
  const server = createServer((near) => serve(track(near), () => track(connect(Number(port), hostname))));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return Object.assign(new URL(url), { port: (server.address() as AddressInfo).port, search: "" }).href;
}

test("an owner with BYPASSRLS and no superuser's rights acts as a plain role, at every start", async () => {
  const { url } = await (await newDatabase()).addOwner("BYPASSRLS CREATEROLE");
  await expectServes(`${url}?options=-c%20statement_timeout%3D1h`);
  await expectServes(url);
});

test("an owner with BYPASSRLS who may make no role gets advice that an admin who is no superuser can follow", async () => {
  const database = await newDatabase();
  const provider = await database.addOwner("CREATEROLE");
  const { url } = await database.addRole("BYPASSRLS");
  await queryOnce(provider.url, await adviceFor(url));
  await expectServes(url);
});

test("an owner with BYPASSRLS who already has the tables can follow the advice alone", async () => {
  const { url } = await (await newDatabase()).addOwner("BYPASSRLS CREATEROLE CREATEDB");
  const pool = new pg.Pool({ connectionString: url }).on("error", () => {});
  await migrate(pool, MIGRATIONS_FOLDER).finally(() => pool.end());
  await queryOnce(url, await adviceFor(url));
  await expectServes(url);
});

test("a user who may not create tables is told which grants the owner must make", async () => {
  const database = await newDatabase();
  const { url } = await database.addRole("");
  await queryOnce(database.url, await adviceFor(url));
  await expectServes(url);
});

test("options in the URL count, but neither they nor the database's defaults change how dates are read", async () => {
  const { url, name, admin } = await newDatabase();
  await admin(`ALTER DATABASE ${name} SET timezone = 'Asia/Tokyo'; ALTER DATABASE ${name} SET datestyle = German`);
  const sql = "SELECT current_setting('work_mem') AS memory, '2026-01-02 03:00'::timestamptz AS date";
  for (const options of ["-c%20work_mem%3D7MB", "-c work_mem=7MB -c timezone=Europe/Paris"]) {
    expect(await ask(`${url}&options=${options}`, sql)).toEqual({ memory: "7MB", date: new Date("2026-01-02T03:00Z") });
  }
});

test("a password with odd characters works, also beside a bare space or %, and a wrong one is not shown", async () => {
  const { url } = await (await newDatabase()).addOwner("", "p/w?#@: ü+100%");
  expect(await ask(url)).toEqual({ one: 1 });
  expect(await ask(`${url.replace("%25@", "%@")}?application_name=my app`)).toEqual({ one: 1 });
  await expect(ask(url.replace("100", "hunter2"))).rejects.toThrow(/^(?!.*hunter2).*% as %25/);
});

test("a provider's own authority is refused until sslrootcert names it, and the error says so", async () => {
  const { certificate, options } = makeCertificate();
  const url = await putInFront((await newDatabase()).url, (near, openFar) =>
    near.once("data", () => {
      near.write("S");
      const secured = new TLSSocket(near, { isServer: true, ...options }).on("error", () => {});
      secured.pipe(openFar()).pipe(secured);
    }),
  );
  for (const query of ["sslmode=require", "sslrootcert=system"]) {
    await expect(ask(`${url}?${query}`)).rejects.toThrow(/self.signed certificate.*sslrootcert=/);
  }
  await expect(ask(`${url}?sslrootcert=/no/such.pem`)).rejects.toThrow("sslrootcert=/no/such.pem, but there is no");
  expect(await ask(`${url}?sslmode=require&sslrootcert=${certificate}`)).toEqual({ one: 1 });

  const misnamed = `${url.replace("127.0.0.1", "localhost")}?sslrootcert=${certificate}`;
  await expect(ask(`${misnamed}&sslmode=require`)).rejects.toThrow("sslmode=verify-ca");
  expect(await ask(`${misnamed}&sslmode=verify-ca`)).toEqual({ one: 1 });
  const other = makeCertificate().certificate;
  await expect(ask(`${url}?sslmode=verify-ca&sslrootcert=${other}`)).rejects.toThrow(/certificate/);
});

/** As a pooler does, it greets each client itself, and then passes its queries to a session that is already open. */
async function putPoolerInFront(url: string, mode: "session" | "transaction") {
  const AUTHENTICATED_AND_READY = Buffer.from("520000000800000000" + "5a0000000549", "hex");
  const TERMINATE = "X".charCodeAt(0);
  const sessions: Socket[] = [];
  for (let count = 0; count < 2; count++) {
    const client = new pg.Client(url).on("error", () => {});
    await client.connect();
    sessions.push(client.connection.stream.removeAllListeners("data"));
  }
  let clients = 0;
  return putInFront(url, (near) => {
    const session = sessions[mode === "session" ? clients++ : 0];
    near.once("data", () => {
      near.write(AUTHENTICATED_AND_READY);
      near.on("data", (data) => {
        if (data[0] === TERMINATE) return;
        session.removeAllListeners("data").on("data", (answer) => near.write(answer));
        session.write(data);
      });
    });
  });
}

test("a pooler is refused if it shares sessions or drops the time zone, and otherwise serves", async () => {
  const { url, name, admin } = await newDatabase();
  await expect(ask(await putPoolerInFront(url, "transaction"))).rejects.toThrow(/transaction mode.*direct address/);
  await safeConnectionSettings(await putPoolerInFront(url, "session"));
  await admin(`ALTER DATABASE ${name} SET timezone = 'Asia/Tokyo'`);
  await expect(ask(await putPoolerInFront(url, "session"))).rejects.toThrow(/drops the time zone.*direct address/);
});
