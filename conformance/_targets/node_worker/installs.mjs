// Tells which installed packages files belong to, from the installs' own records.
import { readFileSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";

/** Returns the folder of the installed package that a file is part of, or null. */
export function packageOf(file) {
  const parts = file.split(sep);
  const at = parts.lastIndexOf("node_modules");
  return at < 0 ? null : parts.slice(0, at + (parts[at + 1].startsWith("@") ? 3 : 2)).join(sep);
}

/** Returns the name and version of each installed package that one of these files is part of. */
export function packagesOf(files) {
  return foldersOf(files)
    .map((folder) => readJson(join(folder, "package.json")))
    .filter((manifest) => manifest?.name)
    .map(({ name, version }) => [String(name), String(version ?? "")]);
}

/** Returns the name and a changed file of each package that npm copied from a local folder. */
export function staleInstalls(files) {
  const locks = new Map();
  return foldersOf(files).flatMap((folder) => {
    const root = folder.slice(0, folder.indexOf(`${sep}node_modules${sep}`)) + sep;
    if (!locks.has(root)) locks.set(root, readJson(join(root, "node_modules/.package-lock.json")));
    const place = relative(root, folder).replaceAll(sep, "/");
    const from = locks.get(root)?.packages?.[place]?.resolved?.match(/^file:(.*)/)?.[1];
    if (!from) return [];
    const name = place.split("node_modules/").pop();
    for (const file of files.filter((file) => packageOf(file) === folder)) {
      const source = resolve(root, from, relative(folder, file));
      const text = read(source);
      if (text !== null && text !== read(file)) return [[name, source]];
    }
    return [];
  });
}

const foldersOf = (files) => [...new Set(files.map(packageOf).filter(Boolean))];

/** Returns a file's text as `parse` reads it, or null, as where there is no such file. */
function read(path, parse = String) {
  try {
    return parse(readFileSync(path, "utf8"));
  } catch {
    return null;
  }
}

const readJson = (path) => read(path, JSON.parse);
