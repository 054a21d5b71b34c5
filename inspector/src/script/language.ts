// The highlighting and indentation of Flecs Script.
import { HighlightStyle, StreamLanguage, type StringStream } from "@codemirror/language";
import { tags } from "@lezer/highlight";

const keywords = new Set(
  `array auto_override bitmask const continue else enum export fn for if in include map match module
   mut new prefab primitive prop quantity slot struct template unit using vector with`.split(/\s+/),
);

interface State {
  depth: number;
  /** What ends the comment or string that an earlier line left open. */
  closer?: string;
}

function readToCloser(stream: StringStream, state: State, closer: string): string {
  const isComment = closer === "*/";
  state.closer = closer;
  while (!stream.eol()) {
    if (stream.match(closer)) {
      state.closer = undefined;
      break;
    }
    if (stream.next() === "\\" && !isComment) stream.next();
  }
  return isComment ? "comment" : "string";
}

function readWord(stream: StringStream): string | null {
  const word = stream.current();
  if (word === "true" || word === "false") return "number";
  if (/^[A-Z]/.test(word) || /^(b?f|[ui])\d+$|^(bool|char|string|entity)$/.test(word)) {
    return "typeName";
  }
  if (stream.match(/^:/, false) && stream.start > 0) return "propertyName";
  return keywords.has(word) ? "keyword" : null;
}

export const flecsScript = StreamLanguage.define<State>({
  name: "flecs",
  startState: () => ({ depth: 0 }),
  token(stream, state) {
    if (state.closer) return readToCloser(stream, state, state.closer);
    if (stream.eatSpace()) return null;
    if (stream.match(/^\/\/.*/)) return "comment";
    if (stream.match("/*")) return readToCloser(stream, state, "*/");
    if (stream.match(/^["`]/)) return readToCloser(stream, state, stream.current());
    if (stream.match(/^@\w+.*/)) return "meta";
    if (stream.match(/^\$\w+/)) return "variableName";
    if (stream.match(/^(0x[\da-f]+|0b[01]+|\d+(\.\d+)?(e[+-]?\d+)?)/i)) return "number";
    if (stream.match(/^[\p{L}_][\p{L}\d_]*/u)) return readWord(stream);
    const sign = stream.next() ?? "";
    state.depth = Math.max(
      0,
      state.depth + Number("{[(".includes(sign)) - Number("}])".includes(sign)),
    );
    return "punctuation";
  },
  indent: (state, after, { unit }) =>
    state.closer ? null : (state.depth - Number(/^[}\])]/.test(after))) * unit,
  languageData: { commentTokens: { line: "//" }, indentOnInput: /^\s*[}\])]$/ },
});

export const highlighting = HighlightStyle.define([
  { tag: tags.keyword, class: "syntax-keyword" },
  { tag: tags.typeName, class: "syntax-type" },
  { tag: tags.string, class: "syntax-string" },
  { tag: tags.number, class: "syntax-number" },
  { tag: [tags.variableName, tags.meta], class: "syntax-variable" },
  { tag: tags.comment, class: "syntax-comment" },
  { tag: [tags.punctuation, tags.propertyName], class: "syntax-quiet" },
]);
