(** The tables of h, g and ψ for the martingale radius, in fixed point.

    Nothing is proved of them, and nothing need be: the radius is sound for any tables. A mistake
    here could only make it larger. *)
From Spectral Require Export Checker.Model.
Local Open Scope Z_scope.

(** * A function on pairs (context, hidden state), stored as a tree *)

Inductive trie (X : Type) := Leaf (value : X) | Branch (children : list (trie X)).
Arguments Leaf {X}.
Arguments Branch {X}.

Section Trie.
Context {X : Type}.

Fixpoint update_child (i : nat) (f : trie X -> trie X) (children : list (trie X)) :=
  let first := hd (Branch []) children in
  match i with O => f first :: tl children | S i => first :: update_child i f (tl children) end.

Fixpoint trie_insert (key : list nat) (value : X) (tree : trie X) : trie X :=
  match key with
  | [] => Leaf value
  | i :: key =>
      let children := match tree with Branch children => children | Leaf _ => [] end in
      Branch (update_child i (trie_insert key value) children)
  end.

Fixpoint trie_find (default : X) (key : list nat) (tree : trie X) : X :=
  match key, tree with
  | [], Leaf value => value
  | i :: key, Branch children => trie_find default key (nth i children (Branch []))
  | _, _ => default
  end.

Definition pair_table (pairs : list (word * nat)) (values : list X) : trie X :=
  fold_left (fun tree '(c, q, value) => trie_insert (q :: c) value tree)
            (combine pairs values) (Branch []).
Definition pair_value (default : X) (tree : trie X) (z : word * nat) : X :=
  trie_find default (snd z :: fst z) tree.
End Trie.

(** * h and g, in units of 1/scale *)

(** For one word w: h_w, g_w, and A_w′·β for each suffix w′, from w itself down. *)
Record word_summary := {
  summary_word : word;
  summary_centre : Z;
  summary_potential : list Z;
  summary_suffixes : list (list Z) }.

Definition word_summaries (m : model) (witness : poisson_witness) (scale : positive)
    (ws : list word) : list word_summary :=
  let fixed := map (floor_at scale) in
  let times row column := zdot row column / Zpos scale in
  let transitions := map (map fixed) (model_transitions m) in
  let stationary := fixed (witness_stationary witness) in
  let potential := map fixed (witness_potential witness) in
  let longer s shorter := map (fun row => times row (hd [] shorter)) (nth s transitions []) in
  map (fun w =>
    let columns := fold_right (fun s rest => longer s rest :: rest) [fixed (model_final m)] w in
    {| summary_word := w;
       summary_centre := times stationary (hd [] columns);
       summary_potential := map (fun row => times row (hd [] columns)) potential;
       summary_suffixes := columns |}) ws.

(** F(x, q)_w. *)
Fixpoint fixed_count (one : Z) (x : word) (q : nat) (w : word) (columns : list (list Z)) : Z :=
  match x, w with
  | _, [] => one
  | [], _ => nth q (hd [] columns) 0
  | s :: x, s' :: w => if Nat.eqb s' s then fixed_count one x q w (tl columns) else 0
  end.

(** g(c, q)_w = T(c, q)_w − (L − 1)h_w. *)
Fixpoint fixed_potential (one : Z) (c : word) (q : nat) (w : word_summary) : Z :=
  match c with
  | [] => nth q (summary_potential w) 0
  | _ :: rest =>
      fixed_count one c q (summary_word w) (summary_suffixes w) - summary_centre w
      + fixed_potential one rest q w
  end.

(** They are computed 64 bits finer and rounded once, since G can magnify an error. *)
Definition window_tables (m : model) (witness : poisson_witness) (scale : positive)
    (ws : list word) (pairs : list (word * nat)) : list Z * trie (list Z) :=
  let guard := two_to 64 in
  let fine := (scale * guard)%positive in
  let summaries := word_summaries m witness fine ws in
  let row '(c, q) := map (fun w => fixed_potential (Zpos fine) c q w / Zpos guard) summaries in
  (map (fun w => summary_centre w / Zpos guard) summaries, pair_table pairs (map row pairs)).

(** ψ − min ψ, rounded down to multiples of 2⁻⁴⁰ as docs/reference/certificate.md says. *)
Definition psi_table (pairs : list (word * nat)) (psi : list Q) : trie Q :=
  let lowest := fold_left qmin psi (hd 0%Q psi) in
  let scale := two_to 40 in
  pair_table pairs (map (fun value => round_down scale (value - lowest)%q) psi).
