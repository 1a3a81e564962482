(** Writes the checker as extracted.ml, which driver.ml calls.

    Only the standard library's own rules are used: booleans, lists and characters become OCaml's,
    and integers zarith's. The input is a string, so no number enters from outside. *)
From Spectral Require Import Checker.Checker.
From Coq Require Import ExtrOcamlBasic ExtrOcamlString ExtrOcamlZBigInt.

Extraction "extracted.ml" check.
