// Packages that differ from the user's own source of them, or that are not installed at all.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, relative, sep } from "node:path";

import { packageOf } from "./loading.mjs";

const DEEPEST = 4;
const MOST_FOLDERS = 1000;
const NOT_SOURCE = ["build", "dist", "node_modules", "vendor"];
const OPTIONAL = /\btry\s*\{[^"'`]{0,200}?\b(?:require|import)\(\s*["']([@\w][\w./-]*)["']/g;

/** Each loaded file that is installed, with the differing one of a package in the project. */
export function staleInstalls(files) {
  const installed = files.filter(packageOf);
  // In a monorepo, the sources are beside the node_modules that an app's folder shares.
  const tops = installed.map((file) => file.slice(0, file.indexOf(`${sep}node_modules${sep}`)));
  const above = tops.filter((top) => top && (process.cwd() + sep).startsWith(top + sep));
  const own = packagesBelow(new Set(installed.length ? [process.cwd(), ...above] : []));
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

/** Packages that these files ask for just inside a `try`, and that are not there. */
export function absentPackages(files) {
  const absent = (file) =>
    [...readFileSync(file, "utf8").matchAll(OPTIONAL)]
      .map(([, name]) => name)
      .filter((name) => {
        try {
          return !createRequire(file).resolve(name);
        } catch (error) {
          return error.code === "MODULE_NOT_FOUND";
        }
      });
  return [...new Set(files.filter((file) => existsSync(file)).flatMap(absent))];
}

function packagesBelow(tops) {
  const found = new Map();
  const folders = [...tops].map((top) => [top, 0]);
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
