// A plain program in a CLI's place. It has an input box and a status as the real ones do, and no model.
// It appends each message that it takes to ~/messages, and a few messages make it do something.
const { spawn } = require("node:child_process");
const { appendFileSync } = require("node:fs");
const { join } = require("node:path");

const RULE = "─".repeat(20);
const print = (text) => process.stdout.write(text.replaceAll("\n", "\r\n"));
const tell = (status) => print(`\x1b]7501;state=${status}\x1b\\`);
const note = (name, value) => appendFileSync(join(process.env.HOME, name), `${JSON.stringify(value)}\n`);
let text = "";
let isPasting = false;
let rowsAbove = 0;
let turnEnd;

function draw(said = "") {
  const erase = rowsAbove > 0 ? `\x1b[${rowsAbove}A\r\x1b[J` : "";
  print(`${erase}${said}${RULE}\n❯ ${text}\n${RULE}\x1b[A`);
  rowsAbove = text.split("\n").length;
}

function take(message) {
  clearTimeout(turnEnd);
  note("messages.calls", message);
  if (message !== "fail at once") tell("working");
  const count = Number(/^count to (\d+)/.exec(message)?.[1] ?? 0);
  draw(`${Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join("")}heard: ${message}\n`);
  if (message === "start a server") {
    note("servers.calls", spawn("sleep", ["600"], { detached: true, stdio: "ignore" }).pid);
  }
  if (message === "need a permission") tell("blocked:kind=permission");
  else if (message === "open a dialog") tell("blocked:kind=question");
  else if (message.startsWith("fail")) tell("error");
  else if (message !== "keep working") turnEnd = setTimeout(() => tell("idle"), 100);
}

process.stdin.setRawMode(true);
process.stdin.setEncoding("utf8").on("data", (keys) => {
  for (const key of keys.replaceAll("\x1b[200~", "\x02").replaceAll("\x1b[201~", "\x04")) {
    if (key === "\x02" || key === "\x04") isPasting = key === "\x02";
    else if (key === "\x03" || key === "\x1b") {
      note("messages.calls", key === "\x03" ? "Ctrl-C" : "Esc");
      tell("idle");
    } else if (key === "\r" && !isPasting) {
      const message = text.trim();
      text = "";
      take(message);
    } else text += key;
  }
  draw();
});
print("\x1b[?2004h");
draw();
tell("idle");
