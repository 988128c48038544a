// Every page, empty, full and failing: accessible in light and dark, no wider than a phone, live, and keeping its drafts.
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, type Page } from "@playwright/test";
import pg from "pg";
import { findPrivatePostgres } from "../../apps/cloud/src/embedded/postgres.ts";
import { REPOSITORY_ROOT } from "../../infra/test-programs.mjs";
import { authorization, register } from "../oauth/flow.ts";
import { startMailServer } from "../support/mail-server.ts";
import type { System } from "../support/system.ts";
import { makeCertificate } from "../support/tls-proxy.ts";
import { expectAccessible } from "./support/axe.ts";
import { fillWorkspace, longName } from "./support/busy-workspace.ts";
import { test } from "./support/fixtures.ts";
import { DESK, look } from "./support/look.ts";
import { expectDraftsKept, holdSocket } from "./support/page-checks.ts";
import { callAction } from "./support/server-actions.ts";
import { button, claimServer, field, OWNER } from "./support/steps.ts";

const MATE = "a.teammate.with.a.rather.long.address@engineering.example.com";

/** By address within a workspace, what the page shows once it has loaded. */
const EMPTY = {
  "": "Add your first project",
  "/projects": "No projects yet",
  "/queue": "Nothing is queued",
  "/sessions": "No sessions yet",
  "/sessions/usage": "Nothing used",
};
const FULL = {
  "": /Let Claude Code use Bash.*For how long.*stopped without.*In review/s,
  "/computers": "sessions open",
  "/new-project": "Starts each task's key",
  "/projects": "Billing",
  "/projects/WEB": "Waits for WEB-1",
  "/projects/WEB?view=board": "Waits for WEB-1",
  "/projects/WEB?view=dependencies": /BlockedRelease/,
  "/projects/WEB/edit": "Its key stays WEB",
  "/projects/WEB/folders": "not linked",
  "/projects/WEB/new-task": "Done when",
  "/sessions": "At work",
  "/sessions/usage": "By project",
  "/settings": "not verified",
  "/settings/activity": "created",
  "/settings/agents": "Planner",
  "/settings/delete-account": "its only owner",
  "/settings/log": "Laptop",
  "/settings/members": MATE,
  "/settings/new-workspace": "Import one",
  "/settings/notifications": "Notify me of",
  "/settings/phone": "Turn on two-factor",
  "/settings/security": "Sign-ins",
  "/settings/workspace": "Export",
  "/tasks/WEB-1": "export function greet",
  "/tasks/WEB-3": "Let Claude Code use Bash",
  "/tasks/WEB-6/edit": "Waits for",
};
const OFFLINE = {
  "": "Computer offline",
  "/projects/WEB": "Computer offline",
  "/tasks/WEB-2": /The diff and Merge need Laptop \S+, which is offline/,
  "/tasks/WEB-3": /is offline, so this cannot be answered from here.*Its terminal cannot be shown/s,
  "/tasks/WEB-5": "is offline, so your answer will wait",
};

/** The pages of the app's folder that none of these paths leads to. */
function pagesNotAmong(paths: string[]) {
  const files = readdirSync(join(REPOSITORY_ROOT, "apps/cloud/src/app"), { recursive: true, encoding: "utf8" });
  const routes = files.filter((file) => /(^|\/)page\.tsx$/.test(file)).map((file) => dirname(`/${file}`));
  // As in Next, a fixed name comes before a parameter.
  routes.sort((one, other) => one.split("[").length - other.split("[").length);
  const routeOf = (path: string) =>
    routes.find((route) => RegExp(`^${route.replace(/\[\w+\]/g, "[^/]+")}$`).test(path));
  return routes.filter((route) => !paths.map(routeOf).includes(route));
}

async function breakSecurityLog({ home }: System) {
  const { superuserUrl, url } = await findPrivatePostgres(home);
  const client = new pg.Client(Object.assign(new URL(superuserUrl), { pathname: new URL(url).pathname }).href);
  await client.connect();
  await client.query("ALTER TABLE security_events RENAME TO mislaid").finally(() => client.end());
}

test.use({ viewport: DESK });

test("every page is accessible, fits a phone, is live and keeps its drafts", async ({
  page,
  openBrowser,
  startWorld,
  expectedErrors,
}) => {
  test.slow();
  const { certificate, options } = makeCertificate();
  const smtp = await startMailServer(options);
  const mailing = { SMTP_URL: `${smtp.url}?tls=required`, NODE_EXTRA_CA_CERTS: certificate };
  try {
    const world = await startWorld({ environment: { HANDBACK_SIGNUP: "open", ...mailing } });
    const { system } = world;
    const mate = await openBrowser();
    const dropSocket = await holdSocket(page);
    const visited: string[] = [];

    async function visit(who: Page, state: string, address: string, shows: string | RegExp) {
      const url = new URL(address, system.url);
      const place = `${url.pathname.replace(/^\/w\/[^/]+/, "/w")}/${url.searchParams.get("view") ?? ""}`;
      const name = [state, ...place.split("/")].filter(Boolean).join("-");
      await test.step(name, async () => {
        await who.goto(url.href);
        await expect(who.getByRole("main")).toContainText(shows);
        await expect(who.locator("fieldset:disabled, nav button:disabled")).toHaveCount(0);
        await look(who, name);
        await expectAccessible(who, name);
      });
      visited.push(url.pathname);
    }

    await visit(mate, "new", system.firstRunLink, "Welcome to Handback");
    await claimServer(page, system);
    const personal = page.url();
    await page.goto(system.url);
    await expect(page).toHaveURL(personal);
    visited.push("/");
    for (const [path, shows] of Object.entries(EMPTY)) await visit(page, "empty", personal + path, shows);

    const { value: team } = await callAction(page, "createWorkspaceAction", { name: longName("Acme") });
    const { value: invited } = await callAction(page, "inviteAction", team, { email: MATE, role: "member" });
    const home = `${system.url}/w/${team}`;

    await test.step("the pages outside a workspace", async () => {
      await smtp.next(MATE);
      await visit(mate, "out", "/signin", "Forgot your password?");
      await visit(mate, "out", "/signin/provider", "You are not signed in");
      await visit(mate, "out", "/verify", "First sign in");
      await visit(mate, "out", "/signup", "Send me a link");
      await callAction(mate, "requestSignUpAction", { email: MATE });
      await visit(mate, "out", (await smtp.next(MATE)).link, "Password");
      await field(mate, "Name").fill(longName("Mate"));
      await mate.getByLabel("Password").fill(OWNER.password);
      await button(mate, "Create account").click();
      await expect(mate).toHaveURL(/\/w\//);
      await visit(mate, "out", "/reset", "Back to signing in");
      await callAction(mate, "requestResetAction", { email: MATE });
      await visit(mate, "out", (await smtp.next(MATE)).link, "Set password");
      await visit(mate, "out", "/link", "This browser was not linked");
      const { client_id } = await register(system, { client_name: longName("Editor") });
      await visit(
        mate,
        "out",
        `/oauth/authorize?${new URLSearchParams(authorization(client_id).query)}`,
        "Connect an agent?",
      );
      await visit(mate, "out", invited.link, "Join Acme");
      await mate.getByRole("button", { name: /^Join/ }).click();
      await expect(mate).toHaveURL(home);
      await mate.goto("about:blank");
    });

    await page.goto(home);
    const { laptop, shell } = await fillWorkspace(page, world, longName("Acme"));
    for (const [path, shows] of Object.entries({ ...FULL, [`/sessions/${shell}`]: /Ready/ })) {
      await visit(page, "full", home + path, shows);
      await expectDraftsKept(page, async () => {
        const name = `Billing ${visited.length}`;
        await dropSocket(() => callAction(page, "updateProjectAction", team, { project: "PAY", name }));
        await expect(page.getByRole("navigation").getByRole("link", { name })).toBeVisible();
      });
    }
    expect(pagesNotAmong(visited), "pages that this test has to visit too").toEqual([]);

    await visit(mate, "teammate", `${home}/tasks/WEB-1`, /Only the session's owner can see its code.*greeting\.txt/s);
    await expect(button(mate, "Merge")).toBeHidden();
    await mate.close();

    laptop.socket.close();
    for (const [path, shows] of Object.entries(OFFLINE)) await visit(page, "offline", home + path, shows);

    expectedErrors.push(/status of (404|500)/, /Server Components render|React error #441/);
    await visit(page, "missing", `${home}/tasks/WEB-99`, "Not found");
    await breakSecurityLog(system);
    await visit(page, "broken", `${home}/settings/log`, "This page could not be shown");
  } finally {
    await smtp.stop();
  }
});
