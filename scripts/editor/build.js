// Writes the bundle, and beside it the licence of every package that went into it.
import { readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const VENDOR = "../../server/static/vendor";

const { metafile } = await build({
  entryPoints: ["exports.js"],
  outfile: `${VENDOR}/codemirror.js`,
  bundle: true,
  minify: true,
  format: "esm",
  metafile: true,
  banner: {
    js: "// CodeMirror 6, built by scripts/build_editor. Its licences are in codemirror.LICENSE.txt.",
  },
});

const folders = Object.keys(metafile.inputs).flatMap(
  (path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [],
);
const notices = [...new Set(folders)].sort().map((folder) => {
  const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  return `${name} ${version}\n\n${readFileSync(`${folder}/LICENSE`, "utf8").trim()}\n`;
});
writeFileSync(`${VENDOR}/codemirror.LICENSE.txt`, notices.join(`\n${"-".repeat(80)}\n\n`));
