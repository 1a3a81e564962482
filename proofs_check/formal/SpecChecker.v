(** The specification of the checker: what a certificate says. *)
From Coq Require Import QArith Reals List.
From Spectral Require Import Spec SpecMixing.
Import ListNotations.
Local Open Scope R_scope.

(** * Certificates (docs/certificate.md) *)

(** A model as a file holds it: α, β and, for each symbol, the rows of A_σ. *)
Record model := {
  model_initial : list Q;
  model_final : list Q;
  model_transitions : list (list (list Q)) }.

Definition denote_vector (v : list Q) : vector := fun i => Q2R (nth i v 0%Q).
Definition denote_matrix (M : list (list Q)) : matrix := fun i => denote_vector (nth i M []).
Definition denote (m : model) : automaton :=
  {| nstates := length (model_initial m);
     nsymbols := length (model_transitions m);
     initial := denote_vector (model_initial m);
     final := denote_vector (model_final m);
     transition := fun s => denote_matrix (nth s (model_transitions m) []) |}.

(** U and V, t and δ. *)
Record query := { query_basis : basis; query_length : positive; query_delta : Q }.

(** The claims that the checker covers. [None] stands for null, which claims nothing. *)
Inductive claim :=
| Gamma (low high : option Q)
| Rate (C theta : option Q)
| SumMu (total : Q)
| Eta (bound : Q)
| EntryRadius (r : Q)
| Radius (r : Q)
| AnyStartRadius (r : Q).

Definition if_given (x : option Q) (P : R -> Prop) : Prop :=
  match x with Some value => P (Q2R value) | None => True end.

Definition claim_holds (m : model) (q : query) (c : claim) : Prop :=
  let a := denote m in let B := query_basis q in
  let t := Pos.to_nat (query_length q) in let delta := Q2R (query_delta q) in
  match c with
  | Gamma low high =>
      if_given low (fun x => forall bound, mu_le a 1 bound -> x <= bound) /\
      if_given high (mu_le a 1)
  | Rate C theta =>
      exists C' theta',
      if_given C (eq C') /\ if_given theta (eq theta') /\ geometric (mu_le a) C' theta'
  | SumMu total => sum_mu_le (mu_le a) (Q2R total)
  | Eta bound => forall T, eta (nsymbols a) (weight a) T <= Q2R bound
  | EntryRadius r => forall uv, In uv (entries B) -> is_entry_radius a B t uv delta (Q2R r)
  | Radius r => is_radius a B t delta (Q2R r)
  | AnyStartRadius r => is_any_start_radius a B t delta (Q2R r)
  end.

(** What it takes for a checker to be sound. [verifies text m q c] says that the checker, run on the
    text, reports the model m and the query q, and lists the claim c as verified. *)
Definition sound_checker {Text} (verifies : Text -> model -> query -> claim -> Prop) : Prop :=
  forall text m q c, verifies text m q c ->
  probabilistic (denote m) /\ valid_basis (denote m) (query_basis q) /\ claim_holds m q c.
