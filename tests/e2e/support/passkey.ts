// A phone's passkey, made through the pages.
import { expect, type Page } from "@playwright/test";
import { outputOf } from "../../support/program.ts";
import type { System } from "../../support/system.ts";
import { look } from "./look.ts";
import { button, field, OWNER, region } from "./steps.ts";

export async function plugInAuthenticator(page: Page) {
  const session = await page.context().newCDPSession(page);
  await session.send("WebAuthn.enable");
  const abilities = { hasResidentKey: true, hasUserVerification: true, isUserVerified: true };
  const options = { protocol: "ctap2", transport: "internal", ...abilities } as const;
  const { authenticatorId } = await session.send("WebAuthn.addVirtualAuthenticator", { options });
  let touches = 0;
  session.on("WebAuthn.credentialAsserted", () => touches++);
  return {
    /** How many since this was last asked. */
    takeTouches() {
      const taken = touches;
      touches = 0;
      return taken;
    },
    recognise: (isUserVerified: boolean) =>
      session.send("WebAuthn.setUserVerified", { authenticatorId, isUserVerified }),
    lose: () => session.send("WebAuthn.clearCredentials", { authenticatorId }),
  };
}

/** Also runs the line that makes the computer accept it, and returns what that printed. */
export async function createPasskey(phone: Page, system: System, home: string, name: string) {
  await phone.goto(`${home}/settings/security`);
  await button(phone, "Add a passkey").click();
  await phone.getByLabel("Your password").fill(OWNER.password);
  await field(phone, "Name").fill(name);
  await button(phone, "Create passkey").click();
  const line = await phone.getByText(/keys accept/).innerText();
  await expect(region(phone, "Passkeys")).toContainText("Save these recovery codes");
  await look(phone, "passkey-added");
  return outputOf(system.handback(line.slice(line.indexOf("keys accept")).split(" ")));
}
