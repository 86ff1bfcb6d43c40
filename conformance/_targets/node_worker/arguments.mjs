// Passes the fields of a case to a function, in the way that its parameters ask for.
import { inspecting } from "./loading.mjs";

const OPTIONS = /^_?(opts|options|config|settings|context|ctx)$/;
const letters = (name) => name.replaceAll("_", "").toLowerCase();

/** Returns the fields to pass as arguments, in order, or null to pass the whole case as one. */
export async function argumentsFor(callable, { fields, spread }) {
  if (!spread) return null;
  const names = (await parametersOf(callable)).map(nameOf);
  const [first = "...", ...rest] = names;
  if (fields.some((field) => first === `{${field}`)) return null;
  const named = names
    .slice(0, fields.length)
    .map((name) => fields.find((field) => letters(field) === letters(name)));
  if (fields.every((field) => named.includes(field))) return named;
  const onlyOptions = rest.every((name) => OPTIONS.test(name)) && !fields.includes(first);
  const takesOne = !first.startsWith("...") && (rest.length === 0 || onlyOptions);
  return fields.length > 1 && takesOne ? null : fields;
}

/** Returns the parameters as the Python worker does. Those of a first object stand for it. */
export async function described(callable) {
  const all = await parametersOf(callable);
  const parameters = all[0]?.startsWith("{") ? partsOf(all[0].slice(1)) : all;
  const named = parameters.filter((parameter) => /^[\w$]/.test(parameter));
  const unknown = { tag: "unknown", name: "" };
  const parts = new Map(named.map((parameter) => [nameOf(parameter), unknown]));
  const optional = named.filter((parameter) => parameter.includes("=")).map(nameOf);
  return { tag: "record", name: "", parts, optional };
}

/** Returns a parameter's name. That of a destructured one is `{` and its first key. */
const nameOf = (parameter) => parameter.match(/^(?:\{\s*|\.{3})?[\w$]*/)[0].replace(/\s/g, "");

/** Returns the source of each of a function's parameters. */
async function parametersOf(callable) {
  const text = Function.prototype.toString.call(callable);
  if (/\{\s*\[native code\]\s*\}$/.test(text)) {
    const [inner, given] = (await unbound(callable)) ?? [];
    return inner ? (await parametersOf(inner)).slice(given.length) : [];
  }
  const source = text.replace(/\/\*.*?\*\/|\/\/[^\n]*/gs, "");
  const bare = source.match(/^(?:async\s+)?([\w$]+)\s*=>/);
  return bare ? [bare[1]] : partsOf(source.slice(source.indexOf("(") + 1));
}

/** Splits source at its commas, up to the bracket that closes it. */
function partsOf(source) {
  const parts = [""];
  let depth = 0;
  for (const character of source) {
    depth += "([{".includes(character) - ")]}".includes(character);
    if (depth < 0) break;
    if (character === "," && depth === 0) parts.push("");
    else parts[parts.length - 1] += character;
  }
  return parts.map((part) => part.trim()).filter(Boolean);
}

/** Returns the function behind a bound one and its bound arguments, which only V8 knows. */
function unbound(callable) {
  const found = (globalThis.lastcentBound = [callable]);
  return inspecting((post) => {
    const { objectId } = post("Runtime.evaluate", { expression: "lastcentBound[0]" }).result;
    const inner = post("Runtime.getProperties", { objectId }).internalProperties ?? [];
    const wanted = inner.filter(({ name }) => /^\[\[(TargetFunction|BoundArgs)/.test(name));
    post("Runtime.callFunctionOn", {
      objectId,
      functionDeclaration: "function (...parts) { lastcentBound.push(...parts) }",
      arguments: wanted.map(({ value }) => ({ objectId: value.objectId })),
    });
    delete globalThis.lastcentBound;
    return found.slice(1);
  });
}
