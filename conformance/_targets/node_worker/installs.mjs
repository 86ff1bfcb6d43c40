// Packages in node_modules that differ from the user's own source of them.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";

import { packageOf } from "./loading.mjs";

const DEEPEST = 4;
const MOST_FOLDERS = 1000;
const NOT_SOURCE = ["build", "dist", "node_modules", "vendor"];

/** Each loaded file that is installed, with the differing one of a package below this folder. */
export function staleInstalls(files) {
  const installed = files.filter(packageOf);
  const own = installed.length ? packagesHere() : new Map();
  const stale = new Map();
  for (const file of installed) {
    const top = packageOf(file);
    const name = top.split(/node_modules[\\/]/).pop().replace("\\", "/");
    const copies = (own.get(name) ?? [])
      .map((folder) => join(folder, relative(top, file)))
      .filter((copy) => existsSync(dirname(copy)));
    const differs = (copy) => !existsSync(copy) || !readFileSync(copy).equals(readFileSync(file));
    if (copies.length && copies.every(differs)) {
      stale.set(top, [file, copies[0]]);
    }
  }
  return [...stale.values()];
}

function packagesHere() {
  const found = new Map();
  const folders = [[process.cwd(), 0]];
  for (const [index, [folder, depth]] of folders.entries()) {
    if (index === MOST_FOLDERS) break;
    try {
      for (const entry of depth < DEEPEST ? readdirSync(folder, { withFileTypes: true }) : []) {
        if (entry.isDirectory() && entry.name[0] !== "." && !NOT_SOURCE.includes(entry.name)) {
          folders.push([join(folder, entry.name), depth + 1]);
        }
      }
      const { name } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
      found.set(name, [...(found.get(name) ?? []), folder]);
    } catch {
      // It is no package, or it cannot be read.
    }
  }
  return found;
}
