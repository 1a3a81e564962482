(** The moves of the window chain, and a list that holds every pair that can occur.

    Contexts grow one symbol at a time, each with the hidden states in which it can end. A context
    with no such state is dropped, so a sparse automaton never lists all words. *)
From Spectral Require Export Martingale.Windows Checker.Model.
Local Open Scope R_scope.

Definition edge_chance (m : model) (q : nat) (e : nat * nat) : Q :=
  qentry (symbol_matrix m (fst e)) q (snd e).

(** For each hidden state, its moves of positive weight. *)
Definition edge_table (m : model) : list (list (nat * nat)) :=
  let all := list_prod (seq 0 (length (model_transitions m))) (seq 0 (state_count m)) in
  tabulate (state_count m) (fun q => filter (fun e => qlt 0%Q (edge_chance m q e)) all).

Definition layer := list (word * list nat).

Definition entered_states (m : model) (from : list nat) (s : nat) : list nat :=
  let rows := map (fun q => nth q (symbol_matrix m s) []) from in
  filter (fun j => existsb (fun row => qlt 0%Q (qget row j)) rows) (seq 0 (state_count m)).

Definition extend_layer (m : model) (contexts : layer) : layer :=
  flat_map (fun context => flat_map (fun s =>
    match entered_states m (snd context) s with
    | [] => []
    | entered => [(fst context ++ [s], entered)]
    end) (seq 0 (length (model_transitions m)))) contexts.

(** By context and then by state, which is the order of the witness ψ. *)
Definition layer_pairs (contexts : layer) : list (word * nat) :=
  flat_map (fun context => map (pair (fst context)) (snd context)) contexts.

(** The contexts of a given length, or nothing as soon as they are too many. *)
Fixpoint context_layer (m : model) (affordable : layer -> bool) (size : nat) : option layer :=
  let keep contexts := if affordable contexts then Some contexts else None in
  match size with
  | O => keep [([], seq 0 (state_count m))]
  | S size =>
      match context_layer m affordable size with
      | Some contexts => keep (extend_layer m contexts)
      | None => None
      end
  end.

(** * Nothing is missed *)

Lemma qlt_zero_iff x : qlt 0%Q x = true <-> 0 < Q2R x.
Proof. now rewrite qlt_iff, RMicromega.Q2R_0. Qed.

Lemma edge_table_moves m q :
  In q (states (denote m)) -> nth q (edge_table m) [] = hidden_moves (denote m) q.
Proof.
  intros Hq. unfold edge_table. rewrite nth_tabulate by assumption. apply filter_ext. intros e.
  apply eq_true_iff_eq. rewrite qlt_zero_iff. now destruct (Rlt_dec _ _).
Qed.

Lemma in_layer_pairs contexts c q :
  In (c, q) (layer_pairs contexts) <-> exists ends, In (c, ends) contexts /\ In q ends.
Proof.
  unfold layer_pairs. rewrite in_flat_map. split.
  - intros ([c' ends] & Hcontext & (q' & [= <- <-] & Hq)%in_map_iff). eauto.
  - intros (ends & Hcontext & Hq). exists (c, ends). auto using in_map.
Qed.

Lemma extend_layer_complete m contexts c q s j :
  In (c, q) (layer_pairs contexts) -> In (s, j) (hidden_moves (denote m) q) ->
  In (c ++ [s], j) (layer_pairs (extend_layer m contexts)).
Proof.
  intros (ends & Hcontext & Hq)%in_layer_pairs (Hs & Hj & Hweight)%in_hidden_moves.
  assert (Hentered : In j (entered_states m ends s)).
  { apply filter_In. split; [exact Hj|]. apply existsb_exists.
    exists (nth q (symbol_matrix m s) []).
    split; [apply in_map_iff; eauto|now apply qlt_zero_iff]. }
  apply in_layer_pairs. exists (entered_states m ends s). split; [|assumption].
  apply in_flat_map. exists (c, ends). split; [assumption|].
  apply in_flat_map. exists s. split; [exact Hs|]. cbn [fst snd].
  destruct (entered_states m ends s); [easy|now left].
Qed.

Theorem context_layer_complete m B affordable contexts z :
  context_layer m affordable (window B - 1) = Some contexts ->
  possible (window_chain (denote m) B) z -> In z (layer_pairs contexts).
Proof.
  destruct z as [c q]. intros Hlayer (Hlength & first & Hfirst & Hleads). cbn [fst snd] in *.
  rewrite <- Hlength in Hlayer. clear Hlength. revert contexts q Hlayer Hleads.
  induction c as [|s c IH] using rev_ind; intros contexts q Hlayer Hleads.
  - cbn in Hlayer, Hleads. destruct (affordable _); [|discriminate]. injection Hlayer as <-.
    subst q. apply in_layer_pairs. eexists. split; [now left|exact Hfirst].
  - rewrite last_length in Hlayer. cbn [context_layer] in Hlayer.
    destruct (context_layer _ _ _) as [shorter|]; [|discriminate].
    destruct (affordable _); [|discriminate]. injection Hlayer as <-.
    apply leads_snoc in Hleads as (j & Hleads & Hmove). eauto using extend_layer_complete.
Qed.
