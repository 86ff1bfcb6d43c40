// Reads and writes JSON in which no integer loses a digit.

const DEEPEST = 24;
const LONG = /\d{16}/;
const TOKEN = /"(?:[^"\\]|\\.)*"|-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?/gs;
const WRAPPER = "\u0000integer";

/** Reads JSON. An integer is a Number where that is exact, and a BigInt beyond. */
export function parse(text) {
  if (!LONG.test(text)) return JSON.parse(text);
  // Before Node 21 a reviver cannot see the digits, so they are handed to it as text.
  const wrapped = text.replace(TOKEN, (token) =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token))
      ? JSON.stringify({ [WRAPPER]: token })
      : token,
  );
  return JSON.parse(wrapped, (_, value) => (value?.[WRAPPER] ? BigInt(value[WRAPPER]) : value));
}

/**
 * Returns a value as JSON. What JSON cannot hold becomes a value that names its type or, with
 * `anyValue`, one that is equal where the values are.
 */
export function written(value, anyValue = false) {
  try {
    return exactly(value, anyValue, []);
  } catch (error) {
    return unsendable(`a value that throws ${error?.name} when it is read`);
  }
}

function exactly(value, anyValue, outer) {
  if (value === undefined || value === null) return "null";
  if (typeof value === "number" || typeof value === "bigint") return number(value, anyValue);
  if (typeof value === "string" || typeof value === "boolean") return JSON.stringify(value);
  if (outer.includes(value) || (anyValue && outer.length >= DEEPEST)) {
    return unsendable("a value that holds itself, or is nested too deeply");
  }
  const inside = [...outer, value];
  const inner = (item) => exactly(item, anyValue, inside);
  if (typeof value.then === "function") return unsendable("a Promise; await it");
  if (typeof value.toJSON === "function") return inner(value.toJSON());
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return `[${Array.from(value, inner)}]`;
  if (anyValue && value instanceof Set) return `[${Array.from(value, inner).sort()}]`;
  if (value[Symbol.toStringTag] === "Generator") return inner([...value]);
  const isMap = value instanceof Map;
  const entries = isMap ? [...value] : Object.entries(value);
  const type = Object.getPrototypeOf(value)?.constructor?.name ?? "Object";
  if (isMap || entries.length > 0 || type === "Object") {
    const present = entries.filter(([, item]) => item !== undefined);
    return `{${present.map(([key, item]) => `${JSON.stringify(String(key))}:${inner(item)}`)}}`;
  }
  // An object that keeps its state private can tell it only as text.
  if (anyValue) return inner(typeof value === "function" ? "a function" : String(value));
  return unsendable(`the type ${type}; convert it to a number, string, array or object`);
}

function number(value, anyValue) {
  const size = Math.abs(Number(value));
  // The kit reads numbers of up to 100 digits.
  if (anyValue && !(size === 0 || (size > 1e-70 && size < 1e90))) return `"${value}"`;
  if (typeof value === "bigint") return String(value);
  if (!Number.isFinite(value)) return unsendable(`${value}, which is not a JSON number`);
  // String() writes a large double to 17 digits, not to its exact value.
  return String(size > Number.MAX_SAFE_INTEGER ? BigInt(value) : value);
}

const unsendable = (what) => JSON.stringify({ unsendable: what });
