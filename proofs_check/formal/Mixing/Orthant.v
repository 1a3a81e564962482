(** The columns with no negative entry are a backward cone of a probabilistic automaton. Its unit
    ball is the cube and its dual norm is ℓ₁, so its μ_k is that of Lemma 2. *)
From Spectral Require Export Mixing.Cone.

Lemma sup_norm_nonneg a y : 0 <= sup_norm a y.
Proof. apply maximum_nonneg. Qed.

Lemma sup_norm_ge a y i : In i (states a) -> Rabs (y i) <= sup_norm a y.
Proof. intros Hi. apply (le_maximum _ _ i _ Hi), Rle_refl. Qed.

Section Orthant.
Variables (a : automaton) (Ha : probabilistic a).
Notation Q := (states a).

Theorem orthant_cone : backward_cone a (orthant a).
Proof.
  split; try apply (probabilistic_stochastic a Ha).
  - intros y z Heq Hy i Hi. rewrite <- Heq; auto.
  - intros y z Hy Hz i Hi. apply Rplus_le_le_0_compat; auto.
  - intros c y Hc Hy i Hi. apply Rmult_le_pos; auto.
  - intros i Hi. rewrite (final_one a Ha i Hi). lra.
  - intros s y Hs Hy i Hi. apply sum_nonneg. auto using Rmult_le_pos, transition_nonneg.
  - intros y Hy. now apply (mean_ge_const _ _ (initial_distribution a Ha)).
Qed.

Lemma orthant_state x : distribution Q x -> is_state a (orthant a) x.
Proof.
  intros Hx. split; [|intros y; apply (mean_ge_const _ _ Hx)].
  rewrite <- (mean_const _ _ Hx 1). apply mean_ext, Ha.
Qed.

Lemma orthant_norm y r : 0 <= r -> cone_norm_le a (orthant a) y r <-> sup_norm a y <= r.
Proof.
  intros Hr. split.
  - intros [Hplus Hminus]. apply (maximum_le _ _ _ Hr). intros i Hi.
    specialize (Hplus i Hi). specialize (Hminus i Hi). cbv beta in *.
    rewrite (final_one a Ha i Hi) in *. apply Rabs_le. lra.
  - intros Hnorm. split; intros i Hi; rewrite (final_one a Ha i Hi);
      pose proof (sup_norm_ge a y i Hi) as Hentry%Rabs_le_between; lra.
Qed.

Lemma orthant_bounds_norm : bounds_norm a (orthant a) (sup_norm a).
Proof. intros y. apply orthant_norm; [apply sup_norm_nonneg|apply Rle_refl]. Qed.

Lemma orthant_dual_norm x r : dual_norm_le a (orthant a) x r <-> l1_norm Q x <= r.
Proof.
  split.
  - intros Hx. destruct (l1_norm_attained Q x) as (signs & Hsigns & ->). apply Hx.
    split; intros i Hi; rewrite (final_one a Ha i Hi); specialize (Hsigns i); lra.
  - intros Hr y [Hplus Hminus]. apply Rle_trans with (1 * l1_norm Q x); [|lra].
    apply dot_le_l1_norm. intros i Hi. specialize (Hplus i Hi). specialize (Hminus i Hi).
    cbv beta in *. rewrite (final_one a Ha i Hi) in *. apply Rabs_le. lra.
Qed.

Theorem orthant_mu k c : mu_le a k c <-> cone_mu_le a (orthant a) k c.
Proof.
  assert (Hsum : forall nu, dot Q nu (final a) = sum Q nu).
  { intros nu. apply sum_ext. intros i Hi. rewrite (final_one a Ha i Hi). ring. }
  split; intros [Hc Hmu]; (split; [exact Hc|]).
  - intros nu r. rewrite Hsum, !orthant_dual_norm. intros Hzero Hr.
    eapply Rle_trans; [now apply Hmu|now apply Rmult_le_compat_l].
  - intros nu Hzero. apply orthant_dual_norm, Hmu; [now rewrite Hsum|].
    apply orthant_dual_norm, Rle_refl.
Qed.

Lemma orthant_sum total : sum_mu_le (mu_le a) total -> sum_mu_le (cone_mu_le a (orthant a)) total.
Proof.
  intros (b & Hmu & Hsum). exists b. split; [|exact Hsum]. intros k. apply orthant_mu, Hmu.
Qed.

Lemma orthant_geometric C theta :
  geometric (mu_le a) C theta -> geometric (cone_mu_le a (orthant a)) C theta.
Proof.
  intros (HC & Htheta & Hmu). do 2 (split; [assumption|]). intros k. apply orthant_mu, Hmu.
Qed.

Theorem orthant_few_powers : few_powers (mu_le a).
Proof.
  destruct (cone_few_powers a _ orthant_cone) as [Hzero Hmonotone Hproduct _ _].
  apply submultiplicative_few_powers; intros *; rewrite ?orthant_mu; auto.
  - now intros [Hc _].
  - now apply Hmonotone.
  - apply (Hmonotone O _ 1); auto with real.
Qed.
End Orthant.

Theorem orthant_norms : orthant_norms_statement.
Proof.
  intros a Ha K. unfold K.
  auto 7 using orthant_cone, orthant_state, orthant_norm, orthant_dual_norm, orthant_mu.
Qed.
