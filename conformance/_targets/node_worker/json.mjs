// JSON in which no integer loses a digit.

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

/** Returns a value as JSON. What JSON cannot hold becomes a value that names its type. */
export function written(value) {
  try {
    return exactly(value);
  } catch (error) {
    return unsendable(`a value that throws ${error?.name} when it is read`);
  }
}

/** Returns data that JSON can hold, and that is equal where any two values are. */
export function comparable(value, outer = []) {
  if (typeof value === "number" || typeof value === "bigint") {
    // The kit reads numbers of up to 100 digits.
    const size = Math.abs(Number(value));
    return size === 0 || (size > 1e-70 && size < 1e90) ? value : String(value);
  }
  if (typeof value === "function" || typeof value === "symbol") return `(a ${typeof value})`;
  if (value !== Object(value)) return value;
  if (outer.includes(value) || outer.length >= 24) return "(itself, or too deep)";
  const inner = (item) => comparable(item, [...outer, value]);
  if (typeof value.toJSON === "function") return inner(value.toJSON());
  const byJson = (a, b) => (written(a) < written(b) ? -1 : 1);
  if (value instanceof Set) return Array.from(value, inner).sort(byJson);
  if (Symbol.iterator in value && !(value instanceof Map)) return Array.from(value, inner);
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  const keyOf = (key) => (typeof key === "string" ? key : written(inner(key)));
  // An object that keeps its state private can tell it only as text.
  const isOpaque = entries.length === 0 && value.toString && String(value)[0] !== "[";
  if (isOpaque) return String(value);
  return new Map(entries.map(([key, item]) => [keyOf(key), inner(item)]));
}

function exactly(value) {
  switch (typeof value) {
    case "bigint":
      return String(value);
    case "number":
      if (!Number.isFinite(value)) return unsendable(`${value}, which is not a JSON number`);
      // String() writes a large double to 17 digits, not to its exact value.
      return String(Math.abs(value) > Number.MAX_SAFE_INTEGER ? BigInt(value) : value);
    case "string":
    case "boolean":
      return JSON.stringify(value);
    case "undefined":
      return "null";
  }
  if (value === null) return "null";
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return `[${Array.from(value, exactly)}]`;
  if (typeof value.then === "function") return unsendable("a Promise; await it");
  if (typeof value.toJSON === "function") return exactly(value.toJSON());
  if (value instanceof Map) return object([...value]);
  const entries = typeof value === "object" ? Object.entries(value) : [];
  const type = Object.getPrototypeOf(value)?.constructor?.name ?? "Object";
  if (entries.length > 0 || type === "Object") return object(entries);
  return unsendable(`the type ${type}; convert it to a number, string, array or object`);
}

function object(entries) {
  const present = entries.filter(([, item]) => item !== undefined);
  return `{${present.map(([key, item]) => `${JSON.stringify(String(key))}:${exactly(item)}`)}}`;
}

const unsendable = (what) => JSON.stringify({ unsendable: what });
