(** Upper bounds on the rank of an automaton's Hankel matrix ([project.rank.upper]).

    f(uv) = (αA_u)(A_vβ) is a product through the states. If the rows αA_u lie in the span of F and
    the columns A_vβ in that of B, the product passes through FBᵀ. Each row of the Hankel matrix of
    f̄_t is a combination of rows of that of f. *)
From Spectral Require Export Rank.Combinations Automata.Law.

Lemma finite_choice {Y} (default : Y) (P : nat -> Y -> Prop) n :
  (forall k, (k < n)%nat -> exists y, P k y) -> exists f, forall k, (k < n)%nat -> P k (f k).
Proof.
  induction n as [|n IH]; intros Hall; [exists (fun _ => default); lia|].
  destruct IH as [f Hf]; [auto|]. destruct (Hall n) as [y Hy]; [lia|].
  exists (fun k => if Nat.eqb k n then y else f k). intros k Hk.
  destruct (Nat.eqb_spec k n) as [->|]; [assumption|apply Hf; lia].
Qed.

Section Rank.
Variable a : automaton.
Notation Q := (states a).
Notation over := (word_over (nsymbols a)).

Lemma weight_split u v : weight a (u ++ v) = dot Q (vec_word a (initial a) u) (backward a v).
Proof. now rewrite weight_app. Qed.

Theorem rank_le_states : rank_le (nsymbols a) (weight a) (nstates a).
Proof. exists (vec_word a (initial a)), (backward a). intros. apply weight_split. Qed.

(** All that the steps reach from x has coordinates in an invariant span. *)
Lemma span_coordinates n F x step (T : nat -> matrix) :
  (forall s y j, step s y j = dot Q (T s j) y) -> invariant_span a n F x step ->
  exists coordinates, forall w, over w ->
  forall j, In j Q -> fold_right step x w j = combination n (coordinates w) F j.
Proof.
  intros Hlinear [[start Hstart] Hclosed].
  destruct (finite_choice (fun _ _ => 0) (fun s D => forall k, (k < n)%nat ->
              forall j, In j Q -> step s (F k) j = combination n (D k) F j) (nsymbols a))
    as [D HD].
  { intros s Hs%in_range. exact (finite_choice (fun _ => 0) _ n (fun k => Hclosed s k Hs)). }
  exists (fold_right (fun s c => combination n c (D s)) start).
  induction 1 as [|s w Hs _ IH]; [assumption|]. intros j Hj. cbn [fold_right].
  rewrite Hlinear, (dot_ext Q _ _ _ _ (fun _ _ => eq_refl) IH), dot_combination_r.
  rewrite <- combination_combination. apply sum_ext. intros k Hk%in_range.
  now rewrite <- Hlinear, HD.
Qed.

Theorem rank_le_spans nF F nB B n (P S : matrix) :
  invariant_span a nF F (initial a) (fun s x => vec_mat a x (transition a s)) ->
  invariant_span a nB B (final a) (fun s => mat_vec a (transition a s)) ->
  (forall i j, (i < nF)%nat -> (j < nB)%nat -> dot Q (F i) (B j) = dot (seq 0 n) (P i) (S j)) ->
  rank_le (nsymbols a) (weight a) n.
Proof.
  intros HF HB Hfactors.
  apply span_coordinates with (T := fun s j i => transition a s i j) in HF as [left Hleft];
    [|intros; apply dot_comm].
  apply span_coordinates with (T := transition a) in HB as [right Hright]; [|reflexivity].
  exists (fun u => combination nF (left (rev u)) P), (fun v => combination nB (right v) S).
  intros u v Hu%Forall_rev Hv. rewrite weight_split. unfold vec_word.
  rewrite <- (fold_left_rev_right (fun s x => vec_mat a x (transition a s))).
  etransitivity; [apply dot_ext; [apply Hleft, Hu|apply Hright, Hv]|].
  rewrite !dot_combinations. apply mean_ext. intros j Hj%in_range.
  apply mean_ext. intros i Hi%in_range. now rewrite dot_comm, Hfactors, dot_comm.
Qed.

Theorem rank_le_average n t :
  rank_le (nsymbols a) (weight a) n -> rank_le (nsymbols a) (average_weight a t) n.
Proof.
  intros (P & S & Hfactors).
  exists (fun u k => sum (seq 0 t) (fun s => sum (words (nsymbols a) s) (fun x => P (x ++ u) k))
                     / INR t), S.
  intros u v Hu Hv. unfold average_weight.
  transitivity (sum (seq 0 t) (fun s =>
    sum (words (nsymbols a) s) (fun x => dot (seq 0 n) (S v) (P (x ++ u)))) / INR t).
  - f_equal. apply sum_ext. intros s _. rewrite <- sum_dot_word_vec.
    apply sum_ext. intros x [_ Hx]%in_words.
    rewrite (dot_comm _ (S v)), <- Hfactors, <- app_assoc, <- backward_app; auto.
    now apply word_over_app.
  - unfold dot. erewrite sum_ext by (intros; symmetry; apply sum_weighted_swap).
    rewrite <- sum_weighted_swap. unfold Rdiv. rewrite <- sum_scale_r. apply sum_ext. intros. ring.
Qed.
End Rank.

Theorem rank_upper : rank_upper_statement.
Proof.
  intros a. split; [apply rank_le_states|split; [apply rank_le_spans|apply rank_le_average]].
Qed.
