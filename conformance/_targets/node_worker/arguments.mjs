// Passes the fields of a case to a function, in the way that its parameters ask for.

const OPTIONS = /^_?(opts|options|config|settings|context|ctx)$/;
const letters = (name) => name.replaceAll("_", "").toLowerCase();

// A bound function hides its source. So while the target loads, `bind` notes what it is given.
const { bind } = Function.prototype;
const bound = new WeakMap();
Function.prototype.bind = function (self, ...given) {
  const made = Reflect.apply(bind, this, [self, ...given]);
  bound.set(made, [this, given]);
  return made;
};
export const restoreBind = () => (Function.prototype.bind = bind);

/** Returns the fields to pass as arguments, in order, or null to pass the whole case as one. */
export function argumentsFor(callable, { fields, spread }) {
  if (!spread) return null;
  const names = parametersOf(callable).map(nameOf);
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
export function described(callable) {
  const all = parametersOf(callable);
  const parameters = all[0]?.startsWith("{") ? partsOf(all[0].slice(1)) : all;
  const named = parameters.filter((parameter) => /^[\w$]/.test(parameter));
  const parts = new Map(named.map((each) => [nameOf(each), { tag: "unknown", name: "" }]));
  const optional = named.filter((parameter) => parameter.includes("=")).map(nameOf);
  return { tag: "record", name: "", parts, optional };
}

/** Returns a parameter's name. That of a destructured one is `{` and its first key. */
const nameOf = (parameter) => parameter.match(/^(?:\{\s*|\.{3})?[\w$]*/)[0].replace(/\s/g, "");

/** Returns the source of each of a function's parameters. */
function parametersOf(callable) {
  const [inner, given] = bound.get(callable) ?? [];
  if (inner) return parametersOf(inner).slice(given.length);
  const source = Function.prototype.toString.call(callable).replace(/\/\*.*?\*\/|\/\/[^\n]*/gs, "");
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
