/-! The merge of an integer member under `Counter`. -/

namespace Cairn.Counter

/-- The values that an integer type has. -/
structure Range where
  least : Int
  most : Int

def Range.Has (range : Range) (value : Int) : Prop := range.least ≤ value ∧ value ≤ range.most

structure Outcome where
  live : Int
  /-- Whether it saturated, which is a conflict. -/
  overflowed : Bool

def saturate (range : Range) (sum : Int) : Outcome :=
  if sum < range.least then ⟨range.least, true⟩
  else if range.most < sum then ⟨range.most, true⟩
  else ⟨sum, false⟩

def merge (range : Range) (base ours theirs : Int) : Outcome :=
  saturate range (base + (ours - base) + (theirs - base))

theorem saturate_within {range : Range} {sum : Int} (fits : range.Has sum) :
    saturate range sum = ⟨sum, false⟩ := by
  unfold saturate
  grind [Range.Has]

theorem symmetric (range : Range) (base ours theirs : Int) :
    merge range base ours theirs = merge range base theirs ours := by
  unfold merge
  congr 1
  omega

theorem unchanged {range : Range} (base : Int) {theirs : Int} (fits : range.Has theirs) :
    merge range base base theirs = ⟨theirs, false⟩ := by
  have sum : base + (base - base) + (theirs - base) = theirs := by omega
  rw [merge, sum, saturate_within fits]

/-- Both differences count in full, or else there is a conflict. -/
theorem adds_up (range : Range) (base ours theirs : Int) :
    (merge range base ours theirs).live = base + (ours - base) + (theirs - base) ∨
      (merge range base ours theirs).overflowed := by
  unfold merge saturate
  grind

end Cairn.Counter
