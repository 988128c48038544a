// The demo's tasks, and what the scripted agent does on each.
import { BACKLOG } from "./backlog.ts";
import type { Sample } from "./sample.ts";

export const PROJECT = { key: "DEMO", name: "Scripted demo" };

const CURRENCIES = { EUR: /eur|€/i, GBP: /gbp|pound|£/i, USD: /usd|dollar|\$/i };

const split: Sample = {
  task: {
    title: "Split a bill without losing cents",
    description:
      "Splitting 10.00 three ways charges 3.33 each, and a cent disappears. Fix `src/split.js`.\n\n" +
      "*Scripted. Shows a false claim that a check catches, and a diff of several files to review and merge.*",
    done_when: ["The shares always add up to the amount", "The tests pass"],
    priority: "high",
  },
  async play(work) {
    await work.plan("Find where the cent goes", "Share out the remainder", "Commit");
    await work.read("src/split.js");
    await work.tick("Each share is rounded by itself, so the remainder is dropped.");
    await work.copy("split");
    await work.tick();
    await work.commit("Share out the cents that are left over");
    await work.tick();
    // It has run no test, and `balances()` still imports the function that it has renamed.
    return { summary: "The cent is no longer lost. `node --test`: all 3 tests passed." };
  },
  async mend(work) {
    await work.call("start_task");
    await work.plan("Mend the caller that was missed", "Run the tests, this time", "Commit");
    await work.copy("split-mended");
    await work.tick("The claim that the tests passed was false: `balances()` still imported `share()`.");
    const passes = await work.run("node --test");
    await work.tick();
    await work.commit("Use the new shares in the balances");
    await work.tick();
    return {
      summary:
        "The shares now add up exactly: cents that are left over go to the first people, one each. " +
        "The first report's claim that the tests passed was false, and the computer's check caught it.",
      unmet: { 1: !passes && "`node --test` failed." },
      verify: ["Run `node --test`.", "Run `node bin/tally.js`: the balances add up to zero."],
      details: "`share()` became `shares()`, which returns everyone's part at once. `balances()` was its only caller.",
    };
  },
  revision: { files: "split-revised", subject: "Refuse part of a cent, and a bill with nobody to pay it" },
};

const currency: Sample = {
  task: {
    title: "Show amounts in a currency",
    description:
      "Balances are printed as bare numbers. Give them a currency sign.\n\n" +
      "*Scripted. Shows a question and a permission prompt, both of which arrive in the Inbox.*",
    done_when: ["Amounts have a currency sign", "The program was run to check its output"],
    priority: "medium",
  },
  async play(work) {
    await work.plan("Ask which currency", "Format the amounts", "Check the output", "Commit");
    const answer = await work.ask("Which currency should amounts be shown in: dollars, euros or pounds?");
    if (answer === undefined) {
      return { outcome: "blocked", summary: "Nobody said which currency.", questions: ["Which currency is it?"] };
    }
    const code = Object.entries(CURRENCIES).find(([, words]) => words.test(answer))?.[0];
    await work.tick(code ? `Using ${code}.` : "The script knows only those three, so it uses USD.");
    await work.write("src/currency.js", `/** An ISO 4217 code. */\nexport const CURRENCY = "${code ?? "USD"}";\n`);
    await work.copy("currency");
    await work.tick();
    // No rule allows this command, so Claude Code asks.
    const ran = await work.run("node bin/tally.js");
    await work.tick();
    await work.commit("Show amounts in a currency");
    await work.tick();
    return {
      summary: `Amounts are now shown in ${code ?? "USD"}, with their sign and separators.`,
      unmet: { 1: !ran && "The command was denied, or failed." },
      verify: ["Run `node bin/tally.js`."],
    };
  },
  revision: { files: "currency-revised", subject: "Say where the currency is set" },
};

const chart: Sample = {
  task: {
    title: "Draw who spent what",
    description:
      "Make a bar chart of the example trip, with no new dependency.\n\n" +
      "*Scripted. Shows an image and a partial hand-back. Request changes, and it finishes the job.*",
    done_when: ["There is a bar for each person", "A reader can tell whose bar is whose"],
    waits_for: ["DEMO-1"],
  },
  async play(work) {
    await work.plan("Write a small PNG encoder and the chart", "Draw it", "Commit", "Label the bars");
    await work.copy("chart");
    await work.tick();
    const isDrawn = await work.run("node bin/chart.js");
    if (isDrawn) await work.call("attach_image", { path: "examples/spending.png", caption: "Spending by person" });
    await work.tick();
    await work.commit("Draw a chart of who spent what");
    await work.tick();
    return {
      summary: "The chart is drawn, but its bars have no names: text in a PNG would need a font.",
      unmet: { 0: !isDrawn && "`node bin/chart.js` failed.", 1: "The bars differ only by colour." },
      questions: ["Would a legend in Markdown beside the picture do?"],
    };
  },
  revision: { files: "chart-revised", subject: "Add a legend beside the chart" },
};

const release: Sample = {
  task: {
    title: "Release version 1.0",
    description: "A task for a person, which is ready once the other three are.",
    done_when: ["The three changes are merged"],
    done_by: "human",
    waits_for: ["DEMO-1", "DEMO-2", "DEMO-3"],
  },
};

/** By the key that each gets, when they are made in this order. */
export const SAMPLES: Record<string, Sample> = {
  "DEMO-1": split,
  "DEMO-2": currency,
  "DEMO-3": chart,
  "DEMO-4": release,
  ...BACKLOG,
};

/** What the scripts run without a permission prompt. */
export const ALLOWED = ["pwd", "git add:*", "git commit:*", "node --test", "node bin/chart.js"].map(
  (command) => `Bash(${command})`,
);
