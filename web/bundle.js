// node bundle.js page|report FOLDER
//
// `page` writes every file of the page end to end, and a C table of where each one lies.
// `report` writes the one script of report.html.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
const [what, folder] = process.argv.slice(2);

const CONTENT_TYPES = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".txt": "text/plain; charset=utf-8",
  ".svg": "image/svg+xml",
  ".woff2": "font/woff2",
};

const settings = {
  absWorkingDir: root,
  bundle: true,
  minify: true,
  target: "es2022",
  logLevel: "warning",
};

/** The licence of each package that went into the bundle. */
function licences(inputs) {
  const packages = Object.keys(inputs).flatMap(
    (path) => path.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
  );
  return [...new Set(packages)]
    .flatMap((path) =>
      readdirSync(join(root, path))
        .filter((name) => /^licen[cs]e/i.test(name))
        .map(
          (name) =>
            `## ${path.split("node_modules/").pop()}\n\n${readFileSync(join(root, path, name))}`,
        ),
    )
    .join("\n\n");
}

async function pageFiles() {
  const { outputFiles, metafile } = await build({
    ...settings,
    entryPoints: ["main.tsx", "index.html", "icon.svg"].map((name) => `web/src/${name}`),
    loader: { ".html": "copy", ".svg": "copy", ".woff2": "file" },
    format: "esm",
    splitting: true,
    outdir: folder,
    write: false,
    metafile: true,
  });
  return [
    ...outputFiles.map(({ path, contents }) => [basename(path), contents]),
    ["licences.txt", Buffer.from(licences(metafile.inputs))],
  ];
}

async function page() {
  const parts = [];
  let offset = 0;
  const place = (bytes) => {
    parts.push(bytes);
    offset += bytes.length;
    return `page_files + ${offset - bytes.length}, ${bytes.length}`;
  };
  const rows = (await pageFiles()).map(([name, bytes]) => {
    const path = name === "index.html" ? "/" : `/${name}`;
    const packed = gzipSync(bytes, { level: 9 });
    const copies = packed.length < 0.9 * bytes.length ? [bytes, packed] : [bytes];
    return `  {"${path}", "${CONTENT_TYPES[extname(name)]}", ${copies.map(place).join(", ")}},`;
  });
  const table = [
    '#include "page/page.h"',
    "extern const char page_files[];",
    "const NetResource page_resources[] = {",
    ...rows,
    "  {0},",
    "};",
    "",
  ];
  writeFileSync(join(folder, "page_files.bin"), Buffer.concat(parts));
  writeFileSync(join(folder, "page_table.c"), table.join("\n"));
}

async function report() {
  const outfile = join(folder, "report.js");
  await build({
    ...settings,
    entryPoints: ["web/src/report/main.ts"],
    loader: { ".css": "text" },
    outfile,
  });
}

await { page, report }[what]();
