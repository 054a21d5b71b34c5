// The changes of a diff, with each member's two values side by side.
import { useState } from "preact/hooks";

import { type Change, CONFLICTS, type Diff } from "../api/types";
import { useAnswer } from "../api/use-answer";
import { Awaited, Empty, Pager } from "../ui/controls";
import { shortPath } from "../ui/words";

const PAGE_SIZE = 100;
const FIELDS_AT_FIRST = 30;
const LONG_VALUE = 300;

/** Lays out the JSON text of a value for reading. Its strings are left as they are. */
export function spell(json: string): string {
  return json.replace(/"(\w+)":|"(?:[^"\\]|\\.)*"|[,:]/g, (token, key?: string) =>
    key ? `${key}: ` : token.length === 1 ? `${token} ` : token,
  );
}

export function PlaceName({ part, member }: { part: string; member: string }) {
  return (
    <>
      <b>{shortPath(part.replaceAll(/flecs\.(core|meta)\./g, "").replace(",", ", "))}</b>
      {member && (member.startsWith("[") ? member : `.${member}`)}
    </>
  );
}

function Side({ part, value, side }: { part: string; value: string | null; side: string }) {
  const [showsAll, setShowsAll] = useState(false);
  if (value === null) return <td class="absent" aria-label="absent" />;
  if (part === CONFLICTS) return <td class="unresolved">unresolved</td>;
  const isCut = value.length > LONG_VALUE && !showsAll;
  return (
    <td class={side}>
      {isCut ? spell(value).slice(0, LONG_VALUE) : spell(value)}
      {isCut && (
        <button class="link" onClick={() => setShowsAll(true)}>
          … show all
        </button>
      )}
    </td>
  );
}

function ChangeRows({ change, onVisit }: { change: Change; onVisit?: (change: Change) => void }) {
  const [showsAll, setShowsAll] = useState(false);
  const { kind, path, oldPath, fields } = change;
  const shown = showsAll ? fields : fields.slice(0, FIELDS_AT_FIRST);
  return (
    <tbody>
      <tr>
        <th colSpan={3} scope="rowgroup">
          <span class={`badge ${kind}`}>{kind}</span>
          {onVisit && kind !== "removed" ? (
            <button class="link" onClick={() => onVisit(change)}>
              {shortPath(path)}
            </button>
          ) : (
            shortPath(path)
          )}
        </th>
      </tr>
      {oldPath !== null && (
        <tr>
          <th scope="row">path</th>
          <td class="before">{shortPath(oldPath)}</td>
          <td class="after">{shortPath(path)}</td>
        </tr>
      )}
      {shown.map((field, index) => (
        <tr key={index}>
          <th scope="row">
            <PlaceName {...field} />
          </th>
          <Side part={field.part} value={field.before} side="before" />
          <Side part={field.part} value={field.after} side="after" />
        </tr>
      ))}
      {shown.length < fields.length && (
        <tr>
          <td colSpan={3}>
            <button class="small" onClick={() => setShowsAll(true)}>
              Show all {fields.length.toLocaleString("en")}
            </button>
          </td>
        </tr>
      )}
    </tbody>
  );
}

interface ChangesProps {
  diff: Diff;
  names?: [string, string];
  onVisit?: (change: Change) => void;
}

export function Changes({ diff, names = ["Before", "After"], onVisit }: ChangesProps) {
  return (
    <table class="changes" aria-label="Changes">
      <thead>
        <tr>
          <th scope="col">Member</th>
          <th scope="col">{names[0]}</th>
          <th scope="col">{names[1]}</th>
        </tr>
      </thead>
      {diff.changes.map((change) => (
        <ChangeRows key={`${change.kind} ${change.id}`} change={change} onVisit={onVisit} />
      ))}
    </table>
  );
}

interface ComparisonProps extends Omit<ChangesProps, "diff"> {
  before: string;
  after: string;
  freshness?: unknown;
}

/** Asks for the diff of two versions, a page at a time. */
export function Comparison({ before, after, freshness, ...rest }: ComparisonProps) {
  const [offset, setOffset] = useState(0);
  const { answer, error } = useAnswer(
    "diff",
    { before, after, offset, limit: PAGE_SIZE },
    freshness,
  );
  if (!answer) return <Awaited error={error} />;
  if (!answer.total) {
    return (
      <Empty icon="check" title="No differences">
        Both have the root <code>{answer.after}</code>
      </Empty>
    );
  }
  return (
    <>
      <Changes diff={answer} {...rest} />
      <Pager offset={offset} size={PAGE_SIZE} total={answer.total} onChange={setOffset} />
    </>
  );
}
