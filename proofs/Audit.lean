import Cairn
import Lean

/-! Fails if anything in the model rests on more than Lean's own three axioms, or could be compiled
to other code than the theorems speak of. -/

open Lean in
run_meta do
  let environment ← getEnv
  let mut theorems := 0
  for module in environment.header.moduleNames, data in environment.header.moduleData do
    unless module.getRoot == `Cairn do continue
    for constant in data.constants do
      let name := constant.name
      for used in ← collectAxioms name do
        unless [``propext, ``Classical.choice, ``Quot.sound].contains used do
          throwError "{name} rests on {used}"
      if (Compiler.getImplementedBy? environment name).isSome || isExtern environment name then
        throwError "{name} is compiled from something else"
      if constant.isTheorem then theorems := theorems + 1
  if theorems == 0 then throwError "there are no theorems to check"
