// Which lines ran, from V8's own block coverage. _watch/watch.py describes the messages.
import { readFileSync } from "node:fs";
import { SourceMap } from "node:module";
import { sep } from "node:path";
import { fileURLToPath } from "node:url";
import { WORKER } from "./loading.mjs";

export const WATCH = "lastcent watch";

// A line with only brackets, or one that goes on with an expression, starts no statement.
const STATEMENT = /^(?![\s{}()[\];,]*$|[.?:&|+*)\]]|\/[/*]|(?:\}\s*)?(?:else|finally)[\s{]*$)/;
const INLINE_MAP = /\/\/# sourceMappingURL=data:[^,]*base64,(\S+)\s*$/;

let session;
const scripts = new Map();
const points = [];
let paths = [];
let mode = "off";
let told = 0;
let traces = [];

function post(method, parameters) {
  let answer;
  session.post(method, parameters, (_, result) => (answer = result));
  return answer;
}

/** Starts counting. V8 counts blocks only in the code that it compiles from then on. */
export async function start() {
  try {
    session = new (await import("node:inspector")).Session();
    session.connect();
    // V8 drops its block counters when the last debugger leaves, so this one stays.
    post("Debugger.enable");
    post("Debugger.setSkipAllPauses", { skip: true });
    post("Profiler.enable");
    post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  } catch {
    session = undefined; // This Node was built with no inspector.
  }
}

/** Notes what the call that has just ended ran, if the kit asked for that. */
export function afterCall() {
  if (mode === "trace") traces.push([taken(), 0, {}, {}]);
}

/** Returns what the kit has not been told yet, and changes to the mode that it asks for. */
export function obey(order) {
  paths = order.paths;
  const news = { ran: taken(mode === "off"), points: points.slice(told), traces };
  [mode, told, traces] = [order.mode, points.length, []];
  return news;
}

/** Returns the points that ran since the last time. */
function taken(isUnwanted = false) {
  const found = [];
  const results = (session && post("Profiler.takePreciseCoverage")?.result) ?? [];
  for (const { scriptId, url, functions } of isUnwanted ? [] : results) {
    if (!scripts.has(scriptId)) scripts.set(scriptId, scriptOf(scriptId, url));
    const script = scripts.get(scriptId);
    const spans = functions.map(({ ranges }) => ranges[0]);
    for (const { ranges } of script ? functions : []) {
      if (!ranges[0].count || ranges[0].endOffset - ranges[0].startOffset >= script.length) continue;
      for (const [offset, point] of statementsOf(script, ranges[0], spans)) {
        const innermost = ranges.findLast((range) => holds(range, offset));
        if (innermost.count) found.push(point);
      }
    }
  }
  return found;
}

const holds = (range, offset) => range.startOffset <= offset && offset < range.endOffset;

/** Returns the statements of a function, as offsets and points, without its inner functions'. */
function statementsOf(script, span, spans) {
  if (!script.functions.has(span.startOffset)) {
    const inner = spans.filter((other) => other !== span && holds(span, other.startOffset));
    const isOwn = ({ offset }) =>
      holds(span, offset) &&
      !inner.some((other) => other.endOffset < span.endOffset && holds(other, offset - 1) && holds(other, offset));
    const own = script.starts.filter((it) => it.offset > span.startOffset && isOwn(it));
    const numbered = own.map(({ offset, line }) => [
      offset,
      points.push([script.path, line, "statement", span.startOffset, String(offset)]) - 1,
    ]);
    script.functions.set(span.startOffset, numbered);
  }
  return script.functions.get(span.startOffset);
}

/** Returns where a watched script's statements start, or null if that cannot be told. */
function scriptOf(scriptId, url) {
  if (!url.startsWith("file:") || url.startsWith(WORKER)) return null;
  const path = fileURLToPath(url);
  const isNamed = paths.some((named) => `${path}${sep}`.startsWith(`${named}${sep}`));
  if (!isNamed && path.split(sep).includes("node_modules")) return null;
  try {
    const text = post("Debugger.getScriptSource", { scriptId }).scriptSource;
    const written = readFileSync(path, "utf8").replace(/^\uFEFF/, "");
    const starts = startsIn(written);
    const isAsWritten = text.replace(/\n*\/\/# sourceURL=.*\s*$/, "").trimEnd().length === written.trimEnd().length;
    const placed = isAsWritten ? starts : mapped(starts, text);
    return { path, length: text.trimEnd().length, starts: placed, functions: new Map() };
  } catch {
    return null;
  }
}

/** Returns the offset, line and column of each statement: one for a line, and one for a guard's. */
function startsIn(text) {
  const starts = [];
  let offset = 0;
  for (const [index, line] of text.split("\n").entries()) {
    const code = line.replace(/\s\/\/.*/, "").trim();
    if (STATEMENT.test(code) && !/\b(c8|v8|istanbul) ignore|pragma: no cover/.test(line)) {
      const first = line.search(/[^\s}]/);
      const guarded = line.search(/(?<=(\)|else|:)[\s{]*)\b(return|throw|break|continue)\b|(?<=\bif \(.*\) (\{ )?)[\w.]+ [-+*]?= /);
      for (const column of guarded > first ? [first, guarded] : [first]) {
        starts.push({ offset: offset + column, line: index + 1, column });
      }
    }
    offset += line.length + 1;
  }
  return starts;
}

/** Moves statements to their offsets in compiled text, such as TypeScript's, by its source map. */
function mapped(starts, text) {
  const map = new SourceMap(JSON.parse(Buffer.from(text.match(INLINE_MAP)[1], "base64")));
  const offsets = new Map();
  let offset = 0;
  for (const [index, line] of text.replace(INLINE_MAP, "").split("\n").entries()) {
    for (const { index: column } of line.matchAll(/[\w$]+/g)) {
      const { originalLine, originalColumn } = map.findEntry(index, column);
      const place = `${originalLine + 1}:${originalColumn}`;
      if (!offsets.has(place)) offsets.set(place, offset + column);
    }
    offset += line.length + 1;
  }
  return starts
    .map((start) => ({ ...start, offset: offsets.get(`${start.line}:${start.column}`) }))
    .filter((start) => start.offset !== undefined);
}
