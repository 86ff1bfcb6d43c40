// Loads a file, and finds its functions and the files that it brought in.
import { realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";

/** The message tells the user what to do. */
export class LoadError extends Error {}

const camel = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
const isClass = (callable) => /^class\b/.test(Function.prototype.toString.call(callable));

export const WORKER = new URL(".", import.meta.url).href;
const NEEDS_TSX = /^(ERR_)?(UNKNOWN_FILE_EXTENSION|MODULE_NOT_FOUND|UNSUPPORTED_DIR_IMPORT)$/;

/** Returns the module at a path. TypeScript loads through the project's own tsx, if it has one. */
export async function imported(path) {
  let tsx, lacksTsx;
  try {
    tsx = /\.[cm]?ts$/.test(path) && createRequire(path).resolve("tsx");
  } catch {
    lacksTsx = true;
  }
  if (tsx) await import(pathToFileURL(tsx));
  return import(pathToFileURL(path)).catch((error) => {
    if (!(lacksTsx && (NEEDS_TSX.test(error?.code) || error instanceof SyntaxError))) throw error;
    throw new LoadError(
      `Node ${process.versions.node} cannot load this TypeScript by itself. Install tsx in the ` +
        `project, with \`npm install --save-dev tsx\`.\n${error.message}`,
    );
  });
}

export class Exports {
  constructor(module) {
    // CommonJS exports arrive as the default, and a compiled default export one level deeper.
    this.holders = [module.default, module, module.default?.default].filter(Boolean);
    // `export default function allocation` has its name only on the function.
    const lone = this.holders.filter((holder) => typeof holder === "function" && !isClass(holder));
    this.holders.push(...lone.map((callable) => ({ [callable.name]: callable })));
  }

  /** Returns the function of that name, in snake case or camel case, with `this` kept. */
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

  /** Returns the function at a dotted path. */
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
      return { function: found, self: self ?? owner, path };
    }
  }

  names() {
    const keys = new Set(this.holders.flatMap((holder) => Object.keys(holder)));
    return [...keys].filter((key) => this.at(key) && !isClass(this.at(key).function));
  }
}

/** Returns the `Sources` of installs.py, in the folder above. Only V8 lists the ES modules. */
export async function sources(path) {
  const found = { [realpathSync(path)]: "" };
  if (!process.features.inspector) return found;
  const session = new (await import("node:inspector")).Session();
  session.connect();
  session.on("Debugger.scriptParsed", ({ params: { url } }) => {
    if (url.startsWith("file:") && !url.startsWith(WORKER)) found[fileURLToPath(url)] = "";
  });
  // A session in the same thread replies at once.
  session.post("Debugger.enable");
  session.disconnect();
  return found;
}
