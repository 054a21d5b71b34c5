// Storage: the tables in memory, and what takes the space in a save.
import { useState } from "preact/hooks";

import type { PartName, Storage, Table } from "../api/types";
import { useAnswer } from "../api/use-answer";
import { showQuery } from "../entities/selection";
import { past, revision } from "../shell/session";
import { Awaited, Empty, Pager } from "../ui/controls";
import { bytes, partName } from "../ui/words";

const PAGE_SIZE = 50;
const COLOURS = 5;

const whole = (number: number) => number.toLocaleString("en");

function termOf({ component, target }: PartName): string {
  const quoted = (path: string) =>
    /[,()]|^[!*\s]|\s$/.test(path) && path !== "*" ? `"${path}"` : path;
  return target ? `(${quoted(component)}, ${quoted(target)})` : quoted(component);
}

function TableRow({ table }: { table: Table }) {
  const { parts, rows, capacity, rowSize } = table;
  return (
    <tr>
      <th scope="row">
        <button
          class="parts"
          title="List the entities that have these"
          onClick={() => showQuery(parts.map(termOf).join(", "))}
        >
          {parts.map((part) => (
            <span key={termOf(part)} class={part.size ? "tag valued" : "tag"}>
              {partName(part)}
            </span>
          ))}
          {!parts.length && <span class="faint">Only marks</span>}
        </button>
      </th>
      <td>
        {whole(rows)} <span class="faint">/ {whole(capacity)}</span>
        <span class="meter" style={{ "--filled": `${(100 * rows) / capacity}%` }} />
      </td>
      <td class="wide-only">{bytes(rowSize)}</td>
      <td>{bytes(rowSize * capacity)}</td>
    </tr>
  );
}

function sharesOf({ save, entities, identityBytes }: Storage) {
  const parts = save.map((share, index) => ({
    ...share,
    name: partName(share),
    terms: termOf(share),
    colour: index < COLOURS ? `lane-${index}` : "lane-rest",
  }));
  const identity = { name: "Ids, names and links", terms: "", colour: "lane-none" };
  return [...parts, { ...identity, count: entities, bytes: identityBytes }];
}

function Save({ storage }: { storage: Storage }) {
  const shares = sharesOf(storage);
  const total = shares.reduce((sum, share) => sum + share.bytes, 0) || 1;
  return (
    <section aria-label="In a save">
      <h2>In a save</h2>
      <p class="faint">The entities' blocks take about {bytes(total)}. An archive is smaller.</p>
      <div class="stack" aria-hidden="true">
        {shares.map(({ name, colour, bytes }) => (
          <span
            key={name}
            class={colour}
            title={name}
            style={{ flexGrow: (1000 * bytes) / total }}
          />
        ))}
      </div>
      <table class="figures">
        <thead>
          <tr>
            <th scope="col">Component</th>
            <th scope="col">Count</th>
            <th scope="col">Size</th>
            <th scope="col">Share</th>
          </tr>
        </thead>
        <tbody>
          {shares.map((share) => (
            <tr key={share.name}>
              <th scope="row">
                <span class={`swatch ${share.colour}`} />
                {share.terms ? (
                  <button class="link" onClick={() => showQuery(share.terms)}>
                    {share.name}
                  </button>
                ) : (
                  share.name
                )}
              </th>
              <td>{whole(share.count)}</td>
              <td>{bytes(share.bytes)}</td>
              <td>{((100 * share.bytes) / total).toFixed(1)}%</td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

export function StorageView() {
  const [offset, setOffset] = useState(0);
  const question = { offset, limit: PAGE_SIZE, version: past.value?.version };
  const { answer, error } = useAnswer("storage", question, revision.value);
  if (!answer) return <Awaited error={error} />;
  if (!answer.total && !answer.entities) return <Empty icon="storage" title="The world is empty" />;
  return (
    <div class="page storage" tabIndex={0}>
      <section aria-label="Tables">
        <h2>Tables</h2>
        <p class="faint">
          Entities with the same parts share one. There are {whole(answer.total)}.
        </p>
        <table class="figures">
          <thead>
            <tr>
              <th scope="col">Parts</th>
              <th scope="col">Used / allocated</th>
              <th scope="col" class="wide-only">
                Row
              </th>
              <th scope="col">Memory</th>
            </tr>
          </thead>
          <tbody>
            {answer.tables.map((table, index) => (
              <TableRow key={index} table={table} />
            ))}
          </tbody>
        </table>
        <Pager offset={offset} size={PAGE_SIZE} total={answer.total} onChange={setOffset} />
      </section>
      <Save storage={answer} />
    </div>
  );
}
