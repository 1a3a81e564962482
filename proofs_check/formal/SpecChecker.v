(** The specification of the checker: what a certificate says. *)
From Coq Require Import QArith Reals List.
From Spectral Require Import Spec.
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
