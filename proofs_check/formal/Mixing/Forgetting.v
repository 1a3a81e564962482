(** All that Theorems 2, 3 and 5 need of an automaton: its process forgets its past. After a gap of
    k symbols, two pasts leave laws whose total variation is at most b(k). Then η ≤ 1 + Σ b(k). *)
From Spectral Require Export Automata.Hankel Mixing.Concentration.

Notation joint a := (with_gap (nsymbols a) (weight a)).

(** Both sides are multiplied by the weights of the two pasts, which may then be 0. *)
Definition forgets a (b : nat -> R) : Prop :=
  forall u u' gap n, word_over (nsymbols a) u -> word_over (nsymbols a) u' ->
  l1_norm (words (nsymbols a) n)
    (fun v => weight a u' * joint a u gap v - weight a u * joint a u' gap v)
  <= 2 * b gap * (weight a u * weight a u').

Record forgetful a (total : R) (b : nat -> R) : Prop := {
  forgetful_stochastic : stochastic a;
  forgetful_forgets : forgets a b;
  forgetful_nonneg : forall k, 0 <= b k;
  forgetful_total : forall n, sum (seq 0 n) b <= total }.

Lemma forgetful_total_nonneg a total b : forgetful a total b -> 0 <= total.
Proof. intros Ha. apply (forgetful_total a total b Ha O). Qed.

Lemma stochastic_process a : stochastic a -> word_process (nsymbols a) (weight a).
Proof.
  intros Ha. split; [apply Ha..|]. intros w _.
  rewrite <- (sum_weight_app a Ha w 1), sum_words_cons. apply sum_ext. intros. simpl. ring.
Qed.

Lemma joint_rows a u gap v :
  joint a u gap v = dot (states a) (vec_power a (vec_word a (initial a) u) gap) (backward a v).
Proof.
  rewrite <- dot_power_vec, <- sum_dot_word_vec. apply sum_ext. intros x _.
  now rewrite weight_app, weight_starting_at, backward_app.
Qed.

Section Forgetful.
Variables (a : automaton) (total : R) (b : nat -> R) (Ha : forgetful a total b).

Lemma eta_coefficient_le T s t : eta_coefficient (nsymbols a) (weight a) T s t <= b (t - s - 1)%nat.
Proof.
  pose proof (forgetful_nonneg _ _ _ Ha (t - s - 1)) as Hb.
  apply (maximum_le _ _ _ Hb). intros u [_ Hu]%in_words.
  apply (maximum_le _ _ _ Hb). intros x Hx. apply (maximum_le _ _ _ Hb). intros x' Hx'.
  pose proof (forgetful_forgets _ _ _ Ha _ _ (t - s - 1)%nat (T - t + 1)%nat
                (word_over_snoc _ u x Hu Hx) (word_over_snoc _ u x' Hu Hx')) as Hforgets.
  set (p := weight a (u ++ [x])) in *. set (p' := weight a (u ++ [x'])) in *.
  destruct (indicator_cases (0 < p /\ 0 < p')) as [[[Hp Hp'] ->]|[_ ->]]; [|lra].
  assert (Hboth : 0 < p * p') by now apply Rmult_lt_0_compat.
  set (difference v := _ / p - _ / p').
  rewrite (l1_norm_ext _ _ (fun v => p * p' * difference v)) in Hforgets
    by (intros; unfold difference; field; lra).
  rewrite l1_norm_scale, Rabs_pos_eq in Hforgets by lra.
  apply (Rmult_le_reg_l _ _ _ Hboth). lra.
Qed.

Theorem forgetful_eta T : eta (nsymbols a) (weight a) T <= 1 + total.
Proof.
  apply Rplus_le_compat_l, maximum_le; [exact (forgetful_total_nonneg _ _ _ Ha)|]. intros s _.
  eapply Rle_trans; [|apply (forgetful_total _ _ _ Ha (T - s))].
  rewrite sum_range_from. apply sum_le. intros j _.
  eapply Rle_trans; [apply eta_coefficient_le|]. right. f_equal. lia.
Qed.
End Forgetful.
