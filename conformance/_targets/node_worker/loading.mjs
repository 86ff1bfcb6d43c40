// From a file to its functions, and to the files that it loaded.
import { readFileSync, realpathSync } from "node:fs";
import { join, sep } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

/** The message tells the user what to do. */
export class LoadError extends Error {}

const camel = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
const isClass = (callable) => /^class\b/.test(Function.prototype.toString.call(callable));

/** No getter is run, and a proxy that makes up any member is not taken at its word. */
function hasMethod(owner, name) {
  for (let one = owner; one === Object(one); one = Object.getPrototypeOf(one)) {
    if (typeof Object.getOwnPropertyDescriptor(one, name)?.value === "function") return true;
  }
  return false;
}

export class Exports {
  static async of(path) {
    try {
      return new Exports(await import(pathToFileURL(path)));
    } catch (error) {
      if (error?.code !== "ERR_UNKNOWN_FILE_EXTENSION" || !/\.[cm]?ts"/.test(error.message)) {
        throw error;
      }
      throw new LoadError(
        `Node ${process.versions.node} cannot run TypeScript. Use Node 22.6 or later, ` +
          "or compile it and name the .js file.",
      );
    }
  }

  constructor(module) {
    // CommonJS exports arrive as the default, and a compiled default export one level deeper.
    this.holders = [module.default, module, module.default?.default].filter(Boolean);
    // `export default function allocation` has its name only on the function.
    const lone = this.holders.filter((holder) => typeof holder === "function" && !isClass(holder));
    this.holders.push(...lone.map((callable) => ({ [callable.name]: callable })));
  }

  /** The function of that name, in snake case or camel case, with `this` kept. */
  find(name) {
    const [snake, other] = [name, camel(name)].map((spelling) => this.at(spelling));
    if (snake && other && snake.function !== other.function) {
      throw new LoadError(`The target exports both ${name} and ${camel(name)}. Keep one of them.`);
    }
    const spelling = snake ? name : camel(name);
    const rivals = this.holders.map((holder) => holder[spelling]);
    if (new Set(rivals.filter((rival) => typeof rival === "function")).size > 1) {
      throw new LoadError(
        `The target exports one ${spelling} by name and another by default. Keep one of them.`,
      );
    }
    return snake ?? other;
  }

  /** The function at a dotted path. */
  at(path) {
    const parts = path.split(".");
    const last = parts.pop();
    // Where the user names the function, a named export wins over the default export's.
    const named = this.holders.filter((holder) => holder[Symbol.toStringTag] === "Module");
    for (const holder of [...named, ...this.holders]) {
      const owner = parts.reduce((value, part) => value?.[part], holder);
      const found = owner?.[last];
      if (typeof found !== "function") continue;
      const self = this.holders.find((other) => parts.length === 0 && other[last] === found);
      return { function: found, self: self ?? owner };
    }
    return undefined;
  }

  names() {
    const keys = new Set(this.holders.flatMap((holder) => Object.keys(holder)));
    return [...keys].filter((key) => this.at(key) && !isClass(this.at(key).function));
  }

  /** The methods of exported classes and objects that have these names. None would be called. */
  methods(wanted) {
    const names = [...new Set(wanted.flatMap((name) => [name, camel(name)]))];
    const members = new Map(this.holders.flatMap((holder) => Object.entries(holder)));
    return [...members].flatMap(([key, owner]) =>
      names
        .filter((name) => [owner, owner?.prototype].some((one) => hasMethod(one, name)))
        .map((name) => `${key}.${name}`),
    );
  }
}

/** The names of a function's parameters. One that is destructured is given as its first key. */
export function parameters(callable) {
  const source = Function.prototype.toString.call(callable).replace(/\/\*.*?\*\/|\/\/[^\n]*/gs, "");
  const bare = source.match(/^(?:async\s+)?([\w$]+)\s*=>/);
  const parts = [bare?.[1] ?? ""];
  let depth = 0;
  for (const character of bare ? "" : source.slice(source.indexOf("(") + 1)) {
    depth += "([{".includes(character) - ")]}".includes(character);
    if (depth < 0) break;
    if (character === "," && depth === 0) parts.push("");
    else parts[parts.length - 1] += character;
  }
  const names = parts.map((part) => part.trim().match(/^(?:\{\s*|\.{3})?[\w$]*/)[0]);
  return {
    names: names.filter((_, index) => parts[index].trim()).map((name) => name.replace(/\s/g, "")),
    required: callable.length,
  };
}

export async function loadedFiles() {
  const urls = [];
  try {
    // Nothing else lists the ES modules that are loaded.
    const session = new (await import("node:inspector")).Session();
    session.connect();
    session.on("Debugger.scriptParsed", ({ params }) => urls.push(params.url));
    session.post("Debugger.enable");
    session.disconnect();
  } catch {
    // A Node that was built with no inspector tells of the target's own file only.
  }
  const worker = new URL(".", import.meta.url).href;
  return urls
    .filter((url) => url.startsWith("file:") && !url.startsWith(worker))
    .map((url) => fileURLToPath(url));
}

/** The target's file, then the others that were loaded from outside any other package. */
export function ownFiles(path, loaded) {
  const named = realpathSync(path);
  const isOwn = (file) => file !== named && [null, packageOf(named)].includes(packageOf(file));
  return [named, ...new Set(loaded.filter(isOwn).sort())];
}

/** The installed package that a file is part of, if any. */
export function packageOf(file) {
  const parts = file.split(sep);
  const at = parts.lastIndexOf("node_modules");
  return at < 0 ? null : parts.slice(0, at + (parts[at + 1].startsWith("@") ? 3 : 2)).join(sep);
}

/** Returns the name and version of each installed package that one of these files is part of. */
export function packagesOf(files) {
  const folders = new Set(files.map(packageOf).filter(Boolean));
  const packages = [...folders].flatMap((folder) => {
    try {
      const { name, version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
      return name && version ? [[String(name), String(version)]] : [];
    } catch {
      return []; // A folder such as node_modules/.cache is no package.
    }
  });
  return [...new Map(packages.map((pair) => [pair.join("@"), pair])).values()].sort();
}
