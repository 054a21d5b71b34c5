/-! The three-way merge of a member under `KeepBoth`. A value is its rank in encoded order. -/

namespace Cairn.Register

structure Outcome where
  live : Nat
  /-- The value that is kept as a conflict. -/
  other : Option Nat

def merge (base ours theirs : Nat) : Outcome :=
  if ours = base then ⟨theirs, none⟩
  else if theirs = base ∨ theirs = ours then ⟨ours, none⟩
  else ⟨max ours theirs, some (min ours theirs)⟩

theorem symmetric (base ours theirs : Nat) : merge base ours theirs = merge base theirs ours := by
  unfold merge
  grind

theorem unchanged (base theirs : Nat) : merge base base theirs = ⟨theirs, none⟩ := by
  simp [merge]

theorem equal_edits_do_not_conflict (base both : Nat) : merge base both both = ⟨both, none⟩ := by
  simp [merge]

/-- An edit is live or a conflict. -/
theorem keeps_edit {base ours : Nat} (theirs : Nat) (edited : ours ≠ base) :
    (merge base ours theirs).live = ours ∨ (merge base ours theirs).other = some ours := by
  unfold merge
  grind

end Cairn.Register
