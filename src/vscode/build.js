// Makes target/astarte.vsix: the extension as one script, with its grammars and licences.
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const source = fileURLToPath(new URL(".", import.meta.url));
const root = path.join(source, "../..");
const stage = path.join(root, "target/vscode/package");
const read = (/** @type {string[]} */ ...parts) => fs.readFileSync(path.join(...parts), "utf8");

fs.rmSync(stage, { recursive: true, force: true });
const { metafile } = await build({
  absWorkingDir: source,
  entryPoints: ["extension.js"],
  outdir: stage,
  bundle: true,
  minify: true,
  metafile: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
});
for (const name of ["syntax", "README.md"]) {
  fs.cpSync(path.join(source, name), path.join(stage, name), { recursive: true });
}

// The bundle is CommonJS, and needs no other package.
const manifest = JSON.parse(read(source, "package.json"));
["type", "scripts", "dependencies", "devDependencies"].forEach((key) => delete manifest[key]);
fs.writeFileSync(path.join(stage, "package.json"), JSON.stringify({ ...manifest, files: ["**"] }));

const bundled = new Set(Object.keys(metafile.inputs).flatMap((file) => file.match(/.*node_modules\/[^/]+/) ?? []));
const theirLicences = [...bundled].map((folder) => {
  const [file] = fs.readdirSync(path.join(source, folder)).filter((name) => /^licen[cs]e/i.test(name));
  return `This includes ${path.basename(folder)}:\n\n${read(source, folder, file)}`;
});
const licences = [`Astarte: ${manifest.license}`, read(root, "LICENSE-MIT"), read(root, "LICENSE-APACHE")];
fs.writeFileSync(path.join(stage, "LICENSE.txt"), [...licences, ...theirLicences].join("\n\n"));

const packagePath = path.join(root, "target/astarte.vsix");
await createVSIX({ cwd: stage, packagePath, dependencies: false, allowMissingRepository: true });
