/-! The three-way merge of a set: a vector under `AddWins`, or an entity's tags. -/

namespace Cairn.AddWins

/-- Whether the set has each element. -/
abbrev Elements := Nat → Bool

/-- A side can remove only what the base has, so it never saw what the other side added. -/
def merge (base ours theirs : Elements) : Elements := fun element =>
  if base element then ours element && theirs element else ours element || theirs element

theorem symmetric (base ours theirs : Elements) :
    merge base ours theirs = merge base theirs ours := by
  funext element
  simp [merge, Bool.and_comm, Bool.or_comm]

theorem unchanged (base theirs : Elements) : merge base base theirs = theirs := by
  funext element
  cases known : base element <;> simp [merge, known]

/-- Each add and each remove of a side holds, whatever the other side did. -/
theorem keeps_edit {base ours : Elements} (theirs : Elements) {element : Nat}
    (edited : ours element ≠ base element) : merge base ours theirs element = ours element := by
  unfold merge
  grind

end Cairn.AddWins
