(** Functions that remember their values at given arguments.

    Each stored value carries the proof that it is the function's, so a remembering function equals
    the plain one, whichever arguments were stored. Proofs can therefore ignore all tables. *)
From Coq Require Import FunctionalExtensionality.
From Spectral Require Export Checker.WindowTables.

Section Memo.
Context {Y : Type}.

Definition memo (keys : list word) (f : word -> Y) : word -> Y :=
  let stored key : option {entry | snd entry = f (fst entry)} :=
    Some (exist _ (key, f key) eq_refl) in
  let table := fold_left (fun tree key => trie_insert key (stored key) tree) keys (Branch []) in
  fun key =>
    match trie_find None key table with
    | Some (exist _ (found, y) _) => if word_eqb found key then y else f key
    | None => f key
    end.

Lemma memo_eq keys f : memo keys f = f.
Proof.
  extensionality key. unfold memo. destruct (trie_find _ _ _) as [[[found y] Hy]|]; [|reflexivity].
  destruct (word_eqb found key) eqn:Hsame; [|reflexivity]. now apply word_eqb_iff in Hsame as <-.
Qed.

(** For a function of a pair (context, hidden state). *)
Definition memo_pairs (pairs : list (word * nat)) (f : word * nat -> Y) : word * nat -> Y :=
  let known := memo (map (fun z => snd z :: fst z) pairs) (fun key => f (tl key, hd O key)) in
  fun z => known (snd z :: fst z).

Lemma memo_pairs_eq pairs f : memo_pairs pairs f = f.
Proof. unfold memo_pairs. rewrite memo_eq. extensionality z. now destruct z. Qed.

(** For a function of a pair and a move from it. *)
Definition memo_moves (edges : list (list (nat * nat))) (pairs : list (word * nat))
    (f : word * nat -> nat * nat -> Y) : word * nat -> nat * nat -> Y :=
  let key z e := (fst e :: snd e :: fst z, snd z) in
  let known := memo_pairs (flat_map (fun z => map (key z) (nth (snd z) edges [])) pairs)
                 (fun '(c, q) => f (tl (tl c), q) (hd O c, hd O (tl c))) in
  fun z e => known (key z e).

Lemma memo_moves_eq edges pairs f : memo_moves edges pairs f = f.
Proof.
  unfold memo_moves. rewrite memo_pairs_eq. extensionality z. extensionality e. now destruct z, e.
Qed.
End Memo.
