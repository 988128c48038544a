// Bundles the `handback` program and, apart from it, the keeper, which stays in memory and so must stay small.
// Then packs it all as dist/relay.tgz, which the server hands to other computers.
import { execSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build, transform } from "esbuild";

const FOLDER = fileURLToPath(new URL(".", import.meta.url));

/** zod's messages in other languages would be a quarter of the program, parsed at every command. */
const englishOnly = {
  name: "english-only",
  setup(bundler) {
    bundler.onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({
      contents: 'export { default as en } from "./en.js";',
    }));
  },
};

/** The WebAuthn library is a file of its own, which is read only once a passkey is used. */
const VERIFIER = "@handback/protocol/trust/verify-assertion";
const verifierApart = {
  name: "verifier-apart",
  setup(bundler) {
    bundler.onResolve({ filter: /\/verify-assertion$/ }, ({ kind }) =>
      kind === "dynamic-import" ? { path: "./verifier.js", external: true } : undefined,
    );
  },
};

const bundling = {
  absWorkingDir: FOLDER,
  outdir: "dist",
  bundle: true,
  minify: true,
  platform: "node",
  // The CommonJS build of jsonc-parser requires its parts in a way that cannot be bundled.
  alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
  target: "node20.19",
  external: ["@lydell/node-pty"],
  plugins: [verifierApart, englishOnly],
  logLevel: "warning",
};

/** Node loads CommonJS in a fraction of the time that it takes for modules, which is a third of a short command. */
const asCommonJs = {
  format: "cjs",
  supported: { "dynamic-import": false },
  define: { "import.meta.url": "importMetaUrl" },
  banner: { js: '"use strict"; const importMetaUrl = require("node:url").pathToFileURL(__filename).href;' },
};

// An earlier build's parts have other names.
rmSync(join(FOLDER, "dist"), { recursive: true, force: true });
await build({ ...bundling, ...asCommonJs, entryPoints: { keeper: "src/keeper/main.ts", verifier: VERIFIER } });
writeFileSync(join(FOLDER, "dist/package.json"), '{ "type": "commonjs" }\n');

// In parts, so that a command loads only its own code. esbuild splits only modules, so each part is then converted.
const entryPoints = { handback: "src/cli/main.ts" };
const { outputFiles } = await build({ ...bundling, entryPoints, format: "esm", splitting: true, write: false });
const { minify, platform, target } = bundling;
for (const { path, text } of outputFiles) {
  const { banner, ...conversion } = asCommonJs;
  const { code } = await transform(text, { ...conversion, banner: banner.js, minify, platform, target });
  writeFileSync(path, code, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
}

// Packed from a copy, whose manifest names no script and no package that exists only in a checkout.
const { scripts, devDependencies, ...manifest } = JSON.parse(readFileSync(join(FOLDER, "package.json"), "utf8"));
const copy = mkdtempSync(join(tmpdir(), "handback-relay-"));
try {
  writeFileSync(join(copy, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
  for (const file of ["dist", "README.md"]) cpSync(join(FOLDER, file), join(copy, file), { recursive: true });
  // An outer npm's settings, such as --dry-run or --pack-destination, are not meant for this one.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^npm_/i.test(name)));
  execSync("npm pack --loglevel=error --no-update-notifier", { cwd: copy, env });
  cpSync(join(copy, `${manifest.name}-${manifest.version}.tgz`), join(FOLDER, "dist/relay.tgz"));
} finally {
  rmSync(copy, { recursive: true });
}
