import Cairn
import Lean.Data.Json
import Lean.Elab.Deriving.FromToJson

/-! Runs the model on cases from standard input. Each line is one case in JSON, and is answered with
one line. -/

open Lean Cairn

deriving instance FromJson for Counter.Range, Moves.Side, Fold.Change

partial def readLayout (json : Json) : Except String Members.Layout :=
  match json with
  | .str "register" => pure .register
  | .str "set" => pure .set
  | .arr #[first, rest] => .struct <$> readLayout first <*> readLayout rest
  | range => .counter <$> fromJson? range

def readValue : (layout : Members.Layout) → Json → Except String (Members.Value layout)
  | .register, json => json.getNat?
  | .counter range, json => do
    let value ← json.getInt?
    if fits : range.least ≤ value ∧ value ≤ range.most then pure ⟨value, fits⟩
    else throw s!"the counter {value} is out of range"
  | .set, json => do
    let elements : List Nat ← fromJson? json
    pure (elements.contains : AddWins.Elements)
  | .struct first rest, json => do
    pure (← readValue first (← json.getArrVal? 0), ← readValue rest (← json.getArrVal? 1))

/-- The members in order. A set shows its elements below `size`. -/
def writeOutcome (size : Nat) : (layout : Members.Layout) → Members.Outcome layout → List Json
  | .register, ⟨live, other⟩ => [toJson (live, other)]
  | .counter _, ⟨live, overflowed⟩ => [toJson (live, overflowed)]
  | .set, elements => [toJson ((List.range size).filter elements)]
  | .struct first rest, (ofFirst, ofRest) =>
    writeOutcome size first ofFirst ++ writeOutcome size rest ofRest

def answer (case : Json) : Except String Json := do
  let field (Content : Type) [FromJson Content] := case.getObjValAs? Content
  let size ← field Nat "size"
  let each {Item : Type} [ToJson Item] (item : Nat → Item) := toJson ((List.range size).map item)
  match ← field String "kind" with
  | "members" =>
    let layout ← readLayout (← case.getObjVal? "layout")
    let value name := case.getObjVal? name >>= readValue layout
    pure <| toJson <| writeOutcome size layout <|
      Members.merge layout (← value "base") (← value "ours") (← value "theirs")
  | "moves" =>
    let merged := Moves.merge (← field _ "base") (← field _ "ours") (← field _ "theirs")
    pure (each merged.parents)
  | "fold" =>
    let state := Fold.fold (← field _ "range") (← field _ "arrivals")
    pure <| .mkObj [("live", each state.live), ("conflicts", each state.conflicts),
      ("count", each state.count), ("has", each state.has), ("parent", each state.parents.parents)]
  | kind => throw s!"no case is of the kind {kind}"

def main : IO Unit := do
  let input ← IO.getStdin
  repeat
    let line ← input.getLine
    if line.isEmpty then break
    IO.println (← IO.ofExcept (Json.parse line >>= answer)).compress
