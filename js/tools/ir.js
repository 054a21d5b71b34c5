// Rewrites LLVM's text where Clang's conventions for WebAssembly cost code.
//
// Usage: node ir.js STEP,... INPUT OUTPUT. The input is the whole program, so every caller
// changes along with what it calls.
import { readFileSync, writeFileSync } from "node:fs";

const DEFINITION = /^(define .*\n)([^]*?^\}$)/gm;
const BY_VALUE =
  /ptr (?:noundef |nonnull )*byval\((%[\w.]+)\) align (\d+) ([%@][\w.]+|getelementptr [^()]*\([^()]*\))/g;
const VARIADIC_CALL = /call (\w+) \(([^()]*), \.\.\.\) @([\w.]+)\((.*)\)/g;
const ANNOTATION = /(%\d+) = call ptr @llvm\.ptr\.annotation[\w.]*\(ptr (%\d+), .*, i32 (\d+), .*/g;
const LOAD = /(%\d+) = load (\w+), ptr (%\d+),.*/g;
const CLEARING = /store \w+ (?:0|null), .*/g;
const MAX_FIELDS = 3;
const MAX_COMPARED = 32;

function typesIn(text) {
  return new Map(Array.from(text.matchAll(/^(%\S+) = type (.*)$/gm), ([, ...entry]) => entry));
}

const usesOf = (name) => new RegExp(`${name.replaceAll(".", "\\.")}(?![\\w.])`, "g");

/** Clang passes even a pointer and a size as a copy in memory. These go as their fields. */
function passStructsAsFields(text) {
  const types = typesIn(text);
  const isSmall = (type) => {
    const fields = types.get(type).slice(2, -2).split(", ");
    return (
      type.startsWith("%struct.") &&
      fields.length <= MAX_FIELDS &&
      fields.every((field) => /^(ptr|i\d+|float|double)$/.test(field))
    );
  };
  let serial = 0;
  const rewriteCall = (line) => {
    let loads = "";
    const call = line.replace(BY_VALUE, (whole, type, alignment, address) => {
      if (!isSmall(type)) {
        return whole;
      }
      const value = `%argument.${serial++}`;
      loads += `  ${value} = load ${type}, ptr ${address}, align ${alignment}\n`;
      return `${type} ${value}`;
    });
    return loads + call;
  };
  const rewritten = text.replace(DEFINITION, (_, head, body) => {
    let copies = "";
    head = head.replace(BY_VALUE, (whole, type, alignment, name) => {
      if (!isSmall(type)) {
        return whole;
      }
      const copy = `%copy.${name.slice(1)}`;
      body = body.replace(usesOf(name), copy);
      copies += `  ${copy} = alloca ${type}, align ${alignment}\n`;
      copies += `  store ${type} ${name}, ptr ${copy}, align ${alignment}\n`;
      return `${type} ${name}`;
    });
    return head + copies + body.replace(/^.* byval\(.*$/gm, rewriteCall);
  });
  for (const [line, type] of rewritten.matchAll(/^.* byval\((%[\w.]+)\).*$/gm)) {
    if (isSmall(type)) {
      throw new Error(`cannot rewrite: ${line}`);
    }
  }
  return rewritten;
}

/** Variadic arguments go through memory, so calls with the same types share the code for that. */
function shareVariadicCalls(text) {
  const shared = new Map();
  const rewritten = text.replace(VARIADIC_CALL, (_, result, fixed, callee, given) => {
    const outermost = given.replace(/\((?:[^()]|\([^()]*\))*\)/g, "").split(", ");
    const types = outermost.map((argument) => argument.split(" ")[0]);
    const name = [callee, ...types].join(".");
    const parameters = types.map((type, index) => `${type} %p${index}`).join(", ");
    const call = `call ${result} (${fixed}, ...) @${callee}(${parameters})`;
    const body = result === "void" ? `${call}\n  ret void` : `%r = ${call}\n  ret ${result} %r`;
    const attributes = "cold minsize noinline nounwind optsize";
    shared.set(
      name,
      `define internal ${result} @${name}(${parameters}) ${attributes} {\n  ${body}\n}\n`,
    );
    return `call ${result} @${name}(${given})`;
  });
  return rewritten + [...shared.values()].join("");
}

/**
 * Clang passes the address of a field marked CAIRN_ZERO_UNTIL_SET through an annotation, which has
 * the line of its declaration. If the program only ever loads it or clears it, the loads give zero.
 */
function foldUnsetFields(text) {
  const marksIn = (body) =>
    new Map(Array.from(body.matchAll(ANNOTATION), ([, name, , line]) => [name, line]));
  const maySet = new Set();
  for (const [, , body] of text.matchAll(DEFINITION)) {
    const others = body.replace(ANNOTATION, "$2").replace(LOAD, "").replace(CLEARING, "");
    for (const [name, line] of marksIn(body)) {
      if (usesOf(name).test(others)) {
        maySet.add(line);
      }
    }
  }
  const folded = text.replace(DEFINITION, (_, head, body) => {
    const marks = marksIn(body);
    const fold = (load, result, type, address) =>
      marks.has(address) && !maySet.has(marks.get(address))
        ? `${result} = bitcast ${type} zeroinitializer to ${type}`
        : load;
    return head + body.replace(LOAD, fold).replace(ANNOTATION, "$1 = bitcast ptr $2 to ptr");
  });
  if (folded.includes("call ptr @llvm.ptr.annotation")) {
    throw new Error("a marked field is reached in a way that is not understood");
  }
  return folded;
}

/** Leaves out padding, since it only ranks. */
function roughSize(type, types) {
  const counts = [1];
  let size = 0;
  for (const [word, count] of type.matchAll(/\[(\d+) x|\]|%[\w.]+|ptr|i\d+|float|double/g)) {
    if (count) {
      counts.push(counts.at(-1) * count);
    } else if (word === "]") {
      counts.pop();
    } else {
      const bits = { ptr: 32, float: 32, double: 64 }[word] ?? word.slice(1);
      size += counts.at(-1) * (types.has(word) ? roughSize(types.get(word), types) : bits / 8);
    }
  }
  return size;
}

/** The last variable of a frame has the lowest offset, and a low offset takes one byte. */
function putLargeVariablesFirst(text) {
  const types = typesIn(text);
  const sizeOf = (line) => roughSize(/alloca (.*), align/.exec(line)[1], types);
  const frame = /^(define .*\n)((?: {2}%[\w.]+ = alloca .*\n)+)([^]*?^\}$)/gm;
  return text.replace(frame, (_, head, variables, body) => {
    const lines = variables.match(/.*\n/g);
    // Numbered values must stay in their order, so these get names.
    const numbered = new Set(lines.flatMap((line) => /^ {2}(%\d+) /.exec(line)?.[1] ?? []));
    const sorted = lines.sort((a, b) => sizeOf(b) - sizeOf(a)).join("") + body;
    return (
      head +
      sorted.replace(/%\d+\b/g, (name) => (numbered.has(name) ? `%slot.${name.slice(1)}` : name))
    );
  });
}

/** For this target LLVM leaves even a test of two ids for equality to memcmp. This uses loads. */
function inlineComparisons(text) {
  const test =
    /^ {2}(%[\w.]+) = (?:tail )?call i32 @memcmp\(ptr [^%@,]*([%@][\w.]+), ptr [^%@,]*([%@][\w.]+), i32 (?:noundef )?(\d+)\).*\n(?= {2}%[\w.]+ = icmp (?:eq|ne) i32 \1, 0\n)/gm;
  let serial = 0;
  return text.replace(DEFINITION, (definition) =>
    definition.replace(test, (call, result, first, second, size) => {
      if (size > MAX_COMPARED || definition.match(usesOf(result)).length !== 2) {
        return call;
      }
      const name = `%compared.${serial++}`;
      return (
        `  ${name}.0 = load i${8 * size}, ptr ${first}, align 1\n` +
        `  ${name}.1 = load i${8 * size}, ptr ${second}, align 1\n` +
        `  ${name} = icmp ne i${8 * size} ${name}.0, ${name}.1\n` +
        `  ${result} = zext i1 ${name} to i32\n`
      );
    }),
  );
}

/** Turns what was compiled with -Os into what -Oz would have given. */
function minimiseSize(text) {
  return text.replace(/^(attributes #\d+ = \{)(?!.* minsize )(?=.* optsize )/gm, "$1 minsize");
}

const STEPS = {
  fields: foldUnsetFields,
  calls: (text) => shareVariadicCalls(passStructsAsFields(text)),
  smallest: minimiseSize,
  comparisons: inlineComparisons,
  frames: putLargeVariablesFirst,
};

const [names, input, output] = process.argv.slice(2);
const steps = names.split(",").map((name) => STEPS[name]);
writeFileSync(
  output,
  steps.reduce((text, step) => step(text), readFileSync(input, "utf8")),
);
