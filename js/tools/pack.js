// Makes a module compress better, by spelling like code alike and putting it close together.
//
// Usage: node pack.js INPUT OUTPUT
import { readFileSync, writeFileSync } from "node:fs";

import { OP, readModule, writeModule } from "./binary.js";

const ONE_BYTE_INDEXES = 128;
const PHRASE_LENGTH = 3;
const WINDOW = 13_000; // Instructions: about what gzip can refer back to.
const COMMON = 600; // A phrase that more functions have is in every window anyway.

const isLocal = ({ op }) => op >= OP.localGet && op <= OP.localTee;

/**
 * A function with a frame copies the stack pointer, the only global, to a local whose number varies.
 * The two are equal until the function gives the frame up, so it may as well read the global.
 */
function readFrameFromGlobal({ code }) {
  const start = code.findIndex(({ op }) => op === OP.globalSet) - 1;
  if (code[start]?.op !== OP.localTee) {
    return;
  }
  const isFrame = (each) => isLocal(each) && each.index === code[start].index;
  const jumps = [OP.else, OP.br, OP.brIf, OP.brTable];
  let isGivenUp = false;
  for (const [at, each] of code.entries()) {
    if (at === start || at === start + 1) {
      continue;
    }
    const isMisused = isFrame(each) && (at < start || isGivenUp || each.op !== OP.localGet);
    if (isMisused || (isGivenUp && jumps.includes(each.op))) {
      return;
    }
    isGivenUp = each.op === OP.globalSet || (isGivenUp && each.op !== OP.return);
  }
  code.filter(isFrame).forEach((each) => Object.assign(each, { op: OP.globalGet, index: 0 }));
  code.splice(start, 1);
}

/** By type, and then the most used first. */
function sortLocals(self) {
  const { code, parameterCount, locals } = self;
  const uses = code.filter((each) => isLocal(each) && each.index >= parameterCount);
  const counts = new Map();
  uses.forEach(({ index }) => counts.set(index, (counts.get(index) ?? 0) + 1));
  const typeOf = (index) => locals[index - parameterCount];
  const order = [...counts.keys()].sort(
    (a, b) => typeOf(b) - typeOf(a) || counts.get(b) - counts.get(a),
  );
  uses.forEach((each) => (each.index = parameterCount + order.indexOf(each.index)));
  self.locals = order.map(typeOf);
}

/** Its runs of instructions, the functions that it calls, and a call of itself. */
function phrasesOf({ code, index }) {
  const words = code.map((each) => `${each.op}:${each.index ?? each.operands}`);
  return new Set([
    ...words.map((_, at) => words.slice(at, at + PHRASE_LENGTH).join(" ")),
    ...words.filter((_, at) => code[at].op === OP.call),
    `${OP.call}:${index}`,
  ]);
}

/** Gives each function the phrases that it shares with a few others. The rarer weigh more. */
function findSharedPhrases(functions) {
  const phrases = new Map();
  const items = functions.map((self) => ({ self, phrases: [], weight: 1, inWindow: 0, calls: 0 }));
  for (const item of items) {
    for (const text of phrasesOf(item.self)) {
      phrases
        .set(text, phrases.get(text) ?? [])
        .get(text)
        .push(item);
    }
  }
  for (const users of phrases.values()) {
    if (users.length > 1 && users.length <= COMMON) {
      const weight = Math.log(items.length / users.length) / users.length;
      const phrase = { users, weight, count: 0 };
      for (const item of users) {
        item.phrases.push(phrase);
        item.weight += weight;
      }
    }
  }
  return items;
}

/** The most called come first. Each next is the one with the most of its phrases in the window. */
function orderByLikeness(functions) {
  const items = findSharedPhrases(functions);
  for (const { op, index } of functions.flatMap(({ code }) => code)) {
    if (op === OP.call) {
      items[index].calls++;
    }
  }
  items.sort((a, b) => b.calls - a.calls);

  const order = [];
  const window = { start: 0, size: 0 };
  const count = (item, step) => {
    window.size += step * item.self.code.length;
    for (const phrase of item.phrases) {
      const change = Math.sign(phrase.count + step) - Math.sign(phrase.count);
      phrase.count += step;
      if (change) {
        phrase.users.forEach((user) => (user.inWindow += change * phrase.weight));
      }
    }
  };
  const share = (item) => item.inWindow / item.weight;
  for (const left of [items.slice(0, ONE_BYTE_INDEXES), items.slice(ONE_BYTE_INDEXES)]) {
    while (left.length) {
      const best = left.reduce((a, b) => (share(b) > share(a) ? b : a));
      order.push(...left.splice(left.indexOf(best), 1));
      count(best, 1);
      while (window.size > WINDOW) {
        count(order[window.start++], -1);
      }
    }
  }
  return order.map(({ self }) => self);
}

const [input, output] = process.argv.slice(2);
const module = readModule(readFileSync(input));
module.functions.forEach(readFrameFromGlobal);
module.functions.forEach(sortLocals);
module.functions = orderByLikeness(module.functions);
writeFileSync(output, writeModule(module));
