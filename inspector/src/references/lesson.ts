// The lesson's lines: what the route runs, the C that does the same, and what to notice.

export interface Line {
  /** Operations of the route `references`. */
  steps: string[];
  code: string;
  note?: string;
}

const variable = (name: string) => name.toLowerCase();

/** The operations that a reader can add, each given an entity or a holder, and a new name. */
export const operations = {
  add: (entity: string): Line => ({
    steps: [`add ${entity}`],
    code: `CAIRN_SET(w, ${variable(entity)}, Velocity, {1, 0});`,
  }),
  remove: (entity: string): Line => ({
    steps: [`remove ${entity}`],
    code: `CAIRN_REMOVE(w, ${variable(entity)}, Velocity);`,
  }),
  delete: (entity: string): Line => ({
    steps: [`delete ${entity}`],
    code: `cairn_entity_delete(w, ${variable(entity)});`,
  }),
  point: (entity: string, name: string): Line => ({
    steps: [`point ${name} ${entity}`],
    code: `${name} = CAIRN_ENSURE(w, ${variable(entity)}, Position);`,
  }),
  spawn: (name: string, x: number): Line => ({
    steps: [`spawn ${name} ${x}`],
    code: `${variable(name)} = spawn("${name}", ${x});`,
  }),
};

const read = (pointer: string): Line => ({
  steps: [`read ${pointer}`],
  code: `print(${pointer}->x);`,
});
const readRef: Line = { steps: ["read r"], code: "print(CAIRN_REF_GET(w, &r, Position)->x);" };

export const lesson: Line[] = [
  {
    ...operations.spawn("Ship", 1),
    note: "Ship gets a Position, and so a row in the table of that type.",
  },
  {
    ...operations.spawn("Tree", 10),
    note: "Tree has the same components, and takes the next row.",
  },
  {
    ...operations.point("Ship", "p"),
    note: "p is a plain pointer into the table's column. The pin shows where it points.",
  },
  {
    steps: ["ref r Ship"],
    code: "r = CAIRN_REF_TO(w, ship, Position);",
    note: "r is a ref. It knows the entity as well as the address, and checks before each use.",
  },
  {
    steps: ["write p 2"],
    code: "p->x = 2;",
    note: "Nothing has moved yet, so the write reaches Ship.",
  },
  {
    ...operations.add("Ship"),
    note: "With Velocity, Ship belongs in another table. Tree fills the row that it leaves, and p still points there.",
  },
  { ...read("p"), note: "The read succeeds, with no warning, and gives the x of Tree." },
  {
    steps: ["write p 50"],
    code: "p->x = 50;",
    note: "The write moves Tree. No call was made, so no observer hears of it.",
  },
  {
    ...operations.point("Ship", "q"),
    note: "Asking again after a change of table gives a good pointer.",
  },
  {
    steps: ["A", "B", "C", "D"].map((name, index) => `launch ${name} ${index + 3}`),
    code: "for (i = 0; i < 4; i++) launch();",
    note: "Four more entities arrive and the table outgrows its block. Ship was never touched, yet q is left behind.",
  },
  {
    ...read("q"),
    note: "q leads into freed memory. A program would get the old value or garbage, so the debugger does not read it.",
  },
  {
    ...readRef,
    note: "The ref sees that its table has changed, looks Ship up again, and is right.",
  },
  {
    ...operations.delete("Ship"),
    note: "A Sparse value keeps its address through all of that, but not even it outlives its entity.",
  },
  {
    steps: ["read r"],
    code: "if (!CAIRN_REF_GET(w, &r, Position)) ...",
    note: "Only the ref can tell: it gives NULL. Keep refs or handles, and let pointers be short-lived.",
  },
];
