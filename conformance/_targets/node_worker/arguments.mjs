// Passes the fields of a case to a function, in the way that its parameters ask for.
import { inspecting } from "./loading.mjs";

const OPTIONS = /^_?(opts|options|config|settings|context|ctx)$/;
const letters = (name) => name.replaceAll("_", "").toLowerCase();

/** Returns the fields to pass as arguments, in order, or null to pass the whole case as one. */
export async function argumentsFor(callable, fields, spread) {
  if (!spread) return null;
  const names = await parametersOf(callable);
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

/** Returns the names of a function's parameters. One that is destructured is `{` and a key. */
async function parametersOf(callable) {
  const text = Function.prototype.toString.call(callable);
  if (/\{\s*\[native code\]\s*\}$/.test(text)) {
    const [inner, given] = (await unbound(callable)) ?? [];
    return inner ? (await parametersOf(inner)).slice(given.length) : [];
  }
  const source = text.replace(/\/\*.*?\*\/|\/\/[^\n]*/gs, "");
  const bare = source.match(/^(?:async\s+)?([\w$]+)\s*=>/);
  const parts = [bare?.[1] ?? ""];
  let depth = 0;
  for (const character of bare ? "" : source.slice(source.indexOf("(") + 1)) {
    depth += "([{".includes(character) - ")]}".includes(character);
    if (depth < 0) break;
    if (character === "," && depth === 0) parts.push("");
    else parts[parts.length - 1] += character;
  }
  return parts
    .filter((part) => part.trim())
    .map((part) => part.trim().match(/^(?:\{\s*|\.{3})?[\w$]*/)[0].replace(/\s/g, ""));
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
