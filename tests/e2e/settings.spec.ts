// What Settings says of invitations, tokens, addresses and sign-ins is so.
import { expect, type Page } from "@playwright/test";
import { startMailServer } from "../support/mail-server.ts";
import { outputOf } from "../support/program.ts";
import { signIn as signInByScript } from "../support/sign-in.ts";
import { enrol } from "./support/authenticator.ts";
import { test } from "./support/fixtures.ts";
import { look, PHONE } from "./support/look.ts";
import { alert, button, field, goTo, OWNER, signIn, workspaceOf } from "./support/steps.ts";

const row = (page: Page, text: string) => page.getByRole("listitem").filter({ hasText: text });

async function changeAddress(page: Page, email: string, submit: string) {
  await goTo(page, "Settings");
  await button(page, "Change address").click();
  await field(page, "New address").fill(email);
  await page.getByLabel("Your password").fill(OWNER.password);
  await look(page, "change-address");
  await button(page, submit).click();
}

test("each invitation shows its link and what became of its mail, and an address changes by mail", async ({
  page,
  startWorld,
  openBrowser,
}) => {
  const smtp = await startMailServer();
  try {
    const { arrive, system } = await startWorld({ environment: { SMTP_URL: smtp.url } });
    await arrive(page);
    await page.goto(`${system.url}/w/${workspaceOf(page)}/settings/new-workspace`);
    await field(page, "Name").fill("Acme");
    await button(page, "Create workspace").click();
    for (const email of ["unknown@example.com", "mate@example.com"]) {
      await field(page, "Email").fill(email);
      await button(page, "Invite").click();
      await expect(field(page, "Email")).toHaveValue("");
    }
    await expect(row(page, "mate@")).toContainText(/took its mail.*\/invite#/);
    await expect(row(page, "unknown@")).toContainText(/refused mail.*\/invite#/);
    await look(page, "invitations");
    await page.reload();
    await button(page, "New link").click();
    await page.getByRole("dialog").getByRole("button", { name: "New link" }).click();
    await expect(row(page, "unknown@")).toContainText("/invite#");

    await outputOf(system.cloud(["admin", "remove-inviter", OWNER.email]));
    await expect(page.getByText("only for people who have an account here")).toBeVisible();
    const mate = await openBrowser();
    await mate.goto((await smtp.next("mate@example.com")).link);
    await expect(mate.getByText("cannot create an account")).toBeVisible();
    await expect(mate.getByRole("link", { name: "Create an account" })).toBeHidden();
    await look(mate, "invitation-existing-only");

    await changeAddress(page, "New@example.com", "Send link");
    await expect(page.getByText("open the link in the mail to new@example.com")).toBeVisible();
    await page.goto((await smtp.next("new@example.com")).link);
    await button(page, "Verify").click();
    await expect(page.getByText("You sign in with new@example.com")).toBeVisible();
  } finally {
    await smtp.stop();
  }
});

test("a new token is in view on a phone until it is revoked, and an address changes without mail", async ({
  page,
  joinServer,
}) => {
  const { arrive, system } = await joinServer();
  await page.setViewportSize(PHONE);
  await arrive(page);
  await page.goto(`${system.url}/w/${workspaceOf(page)}/settings/agents`);
  await field(page, "Token name").fill("Planner");
  await button(page, "Make token").click();
  const token = page.getByText(/^hb_/);
  await expect(token).toBeInViewport({ ratio: 1 });
  // Nor does the bar at the bottom cover it.
  const [box, bar] = [await token.boundingBox(), await page.getByRole("navigation", { name: "Main" }).boundingBox()];
  expect(box.y + box.height).toBeLessThan(bar.y);
  await look(page, "new-token");
  await button(page, "Revoke").click();
  await page.getByRole("dialog").getByRole("button", { name: "Revoke" }).click();
  await expect(row(page, "Planner")).toBeHidden();
  await expect(token).toBeHidden();

  await changeAddress(page, "chosen@example.com", "Save");
  await expect(page.getByText(`admin set-email ${OWNER.email} chosen@example.com`)).toBeVisible();
  await look(page, "unconfirmed-address");
});

test("a browser gets past a guesser's lock-out, and is told why it was signed out", async ({
  page,
  joinServer,
  openBrowser,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 401/);
  const { arrive, system } = await joinServer();
  await arrive(page);
  const [known, unknown] = [await openBrowser(), await openBrowser()];
  await known.goto(system.url);
  await signIn(known);
  await goTo(known, "Settings");
  await button(known, "Sign out").click();
  await Promise.all(Array.from({ length: 10 }, () => signInByScript(system, { ...OWNER, password: "a guess" })));
  await unknown.goto(`${system.url}/api/exports/${workspaceOf(page)}`);
  await signIn(unknown);
  await expect(alert(unknown)).toContainText("Too many wrong tries");
  await signIn(known);
  await goTo(known, "Settings");

  await page.goto(`${system.url}/w/${workspaceOf(page)}/settings/security`);
  await button(page, "Set up two-factor").click();
  await expect(page.getByText("Your other browsers will be signed out")).toBeVisible();
  await enrol(page);
  await expect(known.getByText("Two-factor was turned on for your account")).toBeVisible();
  await look(known, "signed-out");
  await row(page, "Phone").getByRole("button", { name: "Remove" }).click();
  await expect(page.getByRole("dialog")).toContainText("Your other browsers will be signed out");
});
