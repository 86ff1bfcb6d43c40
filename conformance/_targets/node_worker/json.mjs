// JSON in which no integer loses a digit.

const LONG = /\d{16}/;
const TOKEN = /"(?:[^"\\]|\\.)*"|-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?/gs;
const WRAPPER = "\u0000integer";

/** An integer is a Number where that is exact, and a BigInt beyond. */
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

/** What JSON cannot hold becomes a value that no contract accepts, and that names its type. */
export function written(value) {
  try {
    return exactly(value);
  } catch (error) {
    return unsendable(`a value that throws ${error?.name} when it is read`);
  }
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
