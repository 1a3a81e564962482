(** The law that an automaton puts on words.

    Summing A_w over the words of length n gives A^n. So a stochastic automaton's weights at each
    length are a distribution, and a probabilistic automaton is stochastic. *)
From Spectral Require Export Algebra.Norms Automata.Words.

Section Linear.
Variable a : automaton.
Notation Q := (states a).

Lemma mat_vec_ext M y z i : (forall j, In j Q -> y j = z j) -> mat_vec a M y i = mat_vec a M z i.
Proof. apply mean_ext. Qed.

Lemma dot_mat_vec x M y : dot Q x (mat_vec a M y) = dot Q (vec_mat a x M) y.
Proof.
  unfold dot, mat_vec, vec_mat. rewrite sum_weighted_swap. apply sum_ext. intros.
  rewrite <- sum_scale_r. apply sum_ext. intros. ring.
Qed.

Lemma mat_vec_kernel y i :
  mat_vec a (kernel a) y i = sum (symbols a) (fun s => mat_vec a (transition a s) y i).
Proof.
  unfold mat_vec, kernel. rewrite sum_swap. apply sum_ext. intros. now rewrite sum_scale_r.
Qed.

Lemma word_vec_app u v y : word_vec a (u ++ v) y = word_vec a u (word_vec a v y).
Proof. apply fold_right_app. Qed.

Lemma backward_app u v : backward a (u ++ v) = word_vec a u (backward a v).
Proof. apply word_vec_app. Qed.

Lemma dot_word_vec w x y : dot Q x (word_vec a w y) = dot Q (vec_word a x w) y.
Proof. revert x. induction w as [|s w IH]; intros x; simpl; now rewrite ?dot_mat_vec, ?IH. Qed.

Lemma power_vec_add j k y : power_vec a (j + k) y = power_vec a j (power_vec a k y).
Proof. induction j as [|j IH]; simpl; now rewrite ?IH. Qed.

Lemma power_vec_succ_r k y : power_vec a (S k) y = power_vec a k (mat_vec a (kernel a) y).
Proof. now rewrite <- Nat.add_1_r, power_vec_add. Qed.

Lemma dot_power_vec k x y : dot Q x (power_vec a k y) = dot Q (vec_power a x k) y.
Proof.
  revert y. induction k as [|k IH]; intros y; [reflexivity|].
  now rewrite power_vec_succ_r, IH, dot_mat_vec.
Qed.

Lemma sum_word_vec n y i :
  sum (words (nsymbols a) n) (fun w => word_vec a w y i) = power_vec a n y i.
Proof.
  revert i. induction n as [|n IH]; intros i; [simpl; ring|].
  rewrite sum_words_cons. simpl. rewrite mat_vec_kernel. apply sum_ext. intros s _.
  unfold mat_vec. rewrite sum_swap. apply sum_ext. intros. now rewrite sum_scale_l, IH.
Qed.

Lemma sum_dot_word_vec n x y :
  sum (words (nsymbols a) n) (fun w => dot Q x (word_vec a w y)) = dot Q x (power_vec a n y).
Proof.
  unfold dot. rewrite sum_swap. apply sum_ext. intros. now rewrite sum_scale_l, sum_word_vec.
Qed.

Lemma weight_starting_at x w : weight (starting_at a x) w = dot Q x (backward a w).
Proof. reflexivity. Qed.

(** After u, the automaton goes on from the row αA_u. *)
Lemma weight_app u v : weight a (u ++ v) = weight (starting_at a (vec_word a (initial a) u)) v.
Proof. unfold weight at 1. now rewrite backward_app, dot_word_vec. Qed.
End Linear.

Section Stochastic.
Variables (a : automaton) (Ha : stochastic a).
Notation Q := (states a).
Notation words := (words (nsymbols a)).

Lemma power_vec_final n i : In i Q -> power_vec a n (final a) i = final a i.
Proof.
  revert i. induction n as [|n IH]; intros i Hi; [reflexivity|].
  simpl. rewrite (mat_vec_ext a _ _ _ i IH). now apply kernel_final.
Qed.

(** The extensions of u have together the weight of u. *)
Lemma sum_weight_app u n : sum (words n) (fun v => weight a (u ++ v)) = weight a u.
Proof.
  rewrite (sum_ext _ _ _ (fun v _ => weight_app a u v)).
  etransitivity; [apply (sum_dot_word_vec a)|]. unfold weight, backward. rewrite dot_word_vec.
  apply dot_ext; auto using power_vec_final.
Qed.

Theorem weight_distribution n : distribution (words n) (weight a).
Proof.
  split.
  - intros w [_ Hw]%in_words. now apply weight_nonneg.
  - rewrite <- (weight_empty a Ha). apply (sum_weight_app []).
Qed.

(** Symbols that f does not read do not change its expectation. *)
Lemma Expect_prefix m n f g :
  (forall u v, In u (words m) -> In v (words n) -> f (u ++ v) = g u) ->
  Expect a (m + n) f = Expect a m g.
Proof.
  intros Hreads. unfold Expect, mean. rewrite sum_words_app. apply sum_ext. intros u Hu.
  rewrite <- (sum_weight_app u n), <- sum_scale_r. apply sum_ext. intros. now rewrite Hreads.
Qed.

(** The probability that w starts after s symbols is αA^s·A_wβ. *)
Theorem Expect_begins T s w : word_over (nsymbols a) w -> (s + length w <= T)%nat ->
  Expect a T (fun trajectory => begins w (skipn s trajectory))
  = dot Q (initial a) (power_vec a s (backward a w)).
Proof.
  intros Hw Hfits. replace T with (s + (length w + (T - s - length w)))%nat by lia.
  unfold Expect, mean. rewrite sum_words_app, <- sum_dot_word_vec.
  apply sum_ext. intros u [<- _]%in_words.
  erewrite sum_ext by (intros; now rewrite skipn_app, skipn_all, Nat.sub_diag).
  cbn [skipn app]. rewrite (sum_words_begins _ w _ (fun v => weight a (u ++ v)) Hw).
  erewrite sum_ext by (intros; now rewrite app_assoc).
  rewrite sum_weight_app. unfold weight. now rewrite backward_app.
Qed.
End Stochastic.

Section Probabilistic.
Variables (a : automaton) (Ha : probabilistic a).
Notation Q := (states a).

Lemma kernel_distribution i : In i Q -> distribution Q (kernel a i).
Proof.
  intros Hi. split; [|now apply kernel_row_sum].
  intros j Hj. apply sum_nonneg. intros. now apply transition_nonneg.
Qed.

Lemma backward_nonneg w i : word_over (nsymbols a) w -> In i Q -> 0 <= backward a w i.
Proof.
  revert i. induction w as [|s w IH]; intros i Hw Hi.
  - cbn. rewrite final_one by assumption. lra.
  - apply word_over_cons in Hw as [Hs Hw]. apply sum_nonneg. intros j Hj.
    apply Rmult_le_pos; [now apply transition_nonneg|now apply IH].
Qed.

Theorem probabilistic_stochastic : stochastic a.
Proof.
  assert (Hfinal : forall p, distribution Q p -> mean Q p (final a) = 1).
  { intros p Hp. rewrite (mean_ext _ _ _ _ (final_one a Ha)). now apply mean_const. }
  split.
  - intros w Hw. apply (mean_ge_const _ _ (initial_distribution a Ha)).
    auto using backward_nonneg.
  - apply Hfinal, Ha.
  - intros i Hi. rewrite final_one by assumption. now apply Hfinal, kernel_distribution.
Qed.

Lemma probabilistic_starting_at x : distribution Q x -> probabilistic (starting_at a x).
Proof. intros Hx. split; [exact Hx|apply Ha..]. Qed.

Lemma vec_power_distribution x k : distribution Q x -> distribution Q (vec_power a x k).
Proof.
  intros Hx. induction k as [|k IH]; [assumption|]. simpl. split.
  - intros j Hj. apply (mean_ge_const _ _ IH). intros i Hi. now apply kernel_distribution.
  - unfold vec_mat. rewrite <- sum_weighted_swap, <- (mean_const _ _ IH 1).
    apply mean_ext, kernel_row_sum, Ha.
Qed.
End Probabilistic.
