(** The mean square of one word's count about t·h_w.

    Let X_s = 1{w starts after s symbols} − h_w and T_t = Σ_{s<t} X_s, and let F sum the |w| terms
    that follow T_t. Put Φ_t(x) = E[T_t² + 2T_t·F + 2T_t·g_w(the state after t + |w| symbols)].
    Taking off the first symbol gives Φ_{t+1}(x) = Φ_t(xA) + x·y_w + (terms in r_w): the products of
    X_0 with windows that do not overlap it telescope, by Poisson's identity. *)
From Spectral Require Export Variance.Shifts.

(** X_s and T_t. *)
Definition excess a p (w : word) (s : nat) (trajectory : word) : R :=
  begins w (skipn s trajectory) - centre a p w.
Definition total_excess a p (w : word) (t : nat) (trajectory : word) : R :=
  sum (seq 0 t) (fun s => excess a p w s trajectory).

Lemma total_excess_add a p w j t trajectory :
  total_excess a p w (j + t) trajectory
  = total_excess a p w j trajectory + total_excess a p w t (skipn j trajectory).
Proof.
  unfold total_excess. rewrite sum_range_add. f_equal. apply sum_ext. intros.
  unfold excess. now rewrite skipn_add.
Qed.

Lemma total_excess_succ a p w t trajectory :
  total_excess a p w (S t) trajectory
  = excess a p w 0 trajectory + total_excess a p w t (skipn 1 trajectory).
Proof. rewrite (total_excess_add a p w 1 t). unfold total_excess at 1. simpl. ring. Qed.

(** T_t reads only the first t + |w| − 1 symbols. *)
Lemma total_excess_app a p w t u v : (t + length w <= S (length u))%nat ->
  total_excess a p w t (u ++ v) = total_excess a p w t u.
Proof.
  intros Hfits. apply sum_ext. intros s Hs%in_range. unfold excess.
  rewrite skipn_app, begins_app by (rewrite skipn_length; lia). reflexivity.
Qed.

Section OneWord.
Variables (a : automaton) (K : vector -> Prop) (size : vector -> R).
Variables (p : vector) (G : matrix) (w : word).
Hypotheses (HK : backward_cone a K) (Hsize : bounds_norm a K size).
Hypotheses (Hw : word_over (nsymbols a) w) (Hproper : (1 <= length w)%nat).
Let Hstochastic := cone_stochastic a K HK.
Let Hnonneg := size_nonneg a K HK size Hsize.
Notation Q := (states a).
Notation l := (length w).
Notation h := (centre a p w).
Notation g := (word_potential a G w).
Notation r := (word_residual a p G w).
Notation X := (excess a p w).
Notation T := (total_excess a p w).
Notation E x n := (between a x n (final a)).

(** x(A_w − h_w·A^l)z. *)
Let gain x z := dot Q (vec_word a x w) z - h * dot Q (vec_power a x l) z.

Lemma between_first_excess x n y f :
  between a x (l + n) y (fun trajectory => X 0 trajectory * f (skipn l trajectory))
  = between a (vec_word a x w) n y f - h * between a (vec_power a x l) n y f.
Proof.
  rewrite <- between_begins, <- between_skip by assumption. unfold between.
  rewrite <- mean_scale_l, <- mean_sub. apply mean_ext. intros. unfold excess. simpl. ring.
Qed.

Lemma mean_total_excess x n t : (t + l <= S n)%nat ->
  E x n (T t) = dot Q x g - dot Q x (power_vec a t g)
                + sum (seq 0 t) (fun s => dot Q x (power_vec a s r)).
Proof.
  intros Hfits. unfold word_potential, word_residual. rewrite <- poisson_telescope by assumption.
  replace (INR t) with (INR (length (seq 0 t))) by now rewrite seq_length.
  rewrite Rmult_assoc, <- sum_const, <- sum_sub. etransitivity; [apply mean_sum|].
  apply sum_ext. intros s Hs%in_range. etransitivity; [apply (between_sub a x n)|].
  now rewrite between_occurrence, between_const, dot_power_final by (assumption || lia).
Qed.

(** * Windows that overlap the first *)

Lemma mean_overlapping x n j : (j <= l)%nat -> (j + l <= n)%nat ->
  E x n (fun trajectory => X 0 trajectory * X j trajectory)
  = dot Q x (fun i => self_overlap a w j i - h * power_vec a j (backward a w) i)
    + (h * h * dot Q x (final a) - h * dot Q x (backward a w)).
Proof.
  intros Hj Hfits. rewrite (between_ext _ _ _ _ _ (fun trajectory =>
    indicator (skipn j w = firstn (l - j) w) * begins (firstn j w ++ w) (skipn 0 trajectory)
    - h * begins w (skipn j trajectory) + (h * h - h * begins w (skipn 0 trajectory)))).
  2: { intros. unfold excess. cbn [skipn]. rewrite <- begins_twice by assumption. ring. }
  rewrite between_add, !between_sub, between_const, !between_scale.
  rewrite !between_occurrence, dot_power_final; try (assumption || lia).
  - unfold self_overlap. now rewrite dot_sub_r, !dot_scale_r, backward_app.
  - apply word_over_app. split; [|assumption].
    rewrite <- (firstn_skipn j w) in Hw. now apply word_over_app in Hw.
  - rewrite app_length, firstn_length. lia.
Qed.

Lemma mean_near x n : (2 * l <= n)%nat ->
  E x n (fun trajectory => X 0 trajectory * (2 * T l trajectory - X 0 trajectory))
  = dot Q x (word_covariance a p G w) - 2 * gain x g.
Proof.
  intros Hfits. rewrite (between_ext _ _ _ _ _ (fun trajectory =>
    X 0 trajectory * X 0 trajectory
    + 2 * sum (seq 1 (l - 1)) (fun j => X 0 trajectory * X j trajectory))).
  2: { intros. rewrite sum_scale_l. replace l with (S (l - 1)) at 1 by lia.
       unfold total_excess. cbn [seq sum]. ring. }
  rewrite between_add, between_scale, between_sum, mean_overlapping by lia.
  erewrite sum_ext by (intros j Hj%in_seq; apply mean_overlapping; lia).
  rewrite sum_add, sum_const, seq_length, minus_INR by assumption.
  unfold word_covariance, gain. cbv zeta.
  rewrite !dot_add_r, !dot_scale_r, !dot_sub_r, !dot_scale_r, dot_word_vec, (dot_power_vec a l).
  rewrite (mean_sum Q x _ _ : dot Q x (fun i => sum (seq 1 (l - 1)) _) = _).
  unfold self_overlap at 1.
  rewrite dot_scale_r, indicator_true by now rewrite Nat.sub_0_r, firstn_all.
  unfold mean, dot. simpl. ring.
Qed.

(** * The recursion *)

Variable spare : nat.
Hypothesis Hspare : (2 * l <= spare)%nat.

Let Phi x t :=
  E x (t + spare) (fun trajectory => T t trajectory * (2 * T (t + l) trajectory - T t trajectory))
  + 2 * between a x (t + l) g (T t).

Lemma square_step x t :
  let square t trajectory := T t trajectory * (2 * T (t + l) trajectory - T t trajectory) in
  E x (S t + spare) (square (S t))
  = E (vec_power a x 1) (t + spare) (square t) + dot Q x (word_covariance a p G w)
    + 2 * (sum (seq 0 (S t)) (fun s => gain x (power_vec a s r)) - gain x (power_vec a (S t) g)).
Proof.
  intros square. rewrite (between_ext _ _ _ _ _ (fun trajectory =>
    square t (skipn 1 trajectory) + X 0 trajectory * (2 * T l trajectory - X 0 trajectory)
    + 2 * (X 0 trajectory * T (S t) (skipn l trajectory)))).
  2: { intros trajectory. pose proof (total_excess_add a p w l (S t) trajectory) as Hsplit.
       rewrite Nat.add_comm in Hsplit. unfold square. cbn [Nat.add] in *.
       replace (T l trajectory) with (T (S (t + l)) trajectory - T (S t) (skipn l trajectory))
         by lra.
       rewrite !(total_excess_succ _ _ _ _ trajectory). ring. }
  rewrite !between_add, between_scale.
  rewrite (between_skip a x 1 (t + spare) _ (square t)), mean_near by lia.
  replace (S t + spare)%nat with (l + (S t + spare - l))%nat by lia.
  rewrite between_first_excess, !mean_total_excess by lia.
  unfold gain. rewrite sum_sub, sum_scale_l. ring.
Qed.

Lemma potential_step x t :
  between a x (S t + l) g (T (S t))
  = between a (vec_power a x 1) (t + l) g (T t) + gain x (power_vec a (S t) g).
Proof.
  rewrite (between_ext _ _ _ _ _ (fun trajectory => T t (skipn 1 trajectory) + X 0 trajectory * 1))
    by (intros; rewrite total_excess_succ; ring).
  rewrite between_add. f_equal; [apply (between_skip a x 1)|].
  rewrite Nat.add_comm, (between_first_excess x _ _ (fun _ => 1)), !between_const.
  unfold gain. ring.
Qed.

Lemma gain_le x s : is_state a K x -> gain x (power_vec a s r) <= (1 + Rabs h) * size r.
Proof.
  intros Hx. unfold gain. rewrite <- dot_word_vec.
  pose proof (dot_word_bounded a K HK x w _ _ Hx Hw (cone_norm_power a K HK r _ s (Hsize r)))
    as Hword%Rabs_le_between.
  pose proof (Rmult_le_compat_l _ _ _ (Hnonneg r) (dot_backward_le_one a K HK x w Hx Hw)).
  pose proof (dot_power_bounded a K HK _ Hsize _ s r (power_is_state a K HK x l Hx)) as Hmean.
  enough (- h * dot Q (vec_power a x l) (power_vec a s r) <= Rabs h * size r) by lra.
  clear - Hmean. unfold Rabs. destruct Rcase_abs; nra.
Qed.

Lemma Phi_le t : forall x, is_state a K x ->
  Phi x t <= sum (seq 0 t) (fun s => dot Q x (power_vec a s (word_covariance a p G w)))
             + 2 * INR t ^ 2 * ((1 + Rabs h) * size r).
Proof.
  induction t as [|t IH]; intros x Hx; unfold Phi.
  - unfold between, mean. rewrite !(sum_zero (words _ _)) by (intros; cbn; ring). simpl. lra.
  - specialize (IH _ (power_is_state a K HK x 1 Hx)). unfold Phi in IH.
    erewrite sum_ext in IH by (intros; symmetry; apply dot_power_vec).
    rewrite square_step, potential_step, (sum_range_first t (fun s => dot Q x _)).
    pose proof (sum_le_const (seq 0 (S t)) _ _ (fun s _ => gain_le x s Hx)) as Hgains.
    rewrite seq_length, S_INR in *.
    assert (0 <= INR t * ((1 + Rabs h) * size r)).
    { pose proof (Rabs_pos h). repeat apply Rmult_le_pos; auto using pos_INR. lra. }
    simpl power_vec in *. lra.
Qed.

Theorem word_square_le t :
  Expect a (t + spare) (fun trajectory => T t trajectory * T t trajectory)
  <= sum (seq 0 t) (fun s => dot Q (initial a) (power_vec a s (word_covariance a p G w)))
     + 2 * INR t ^ 2 * ((1 + Rabs h) * size r)
     + 2 * Expect a (t + spare) (fun trajectory =>
             size g * Rabs (T t trajectory) - T t trajectory * T l (skipn t trajectory)).
Proof.
  pose proof (Phi_le t _ (initial_is_state a K HK)) as HPhi. unfold Phi in HPhi.
  pose proof (between_bounded a K (t + l) g _ (T t) HK (Hsize g)) as Hpotential%Rabs_le_between.
  rewrite <- (Expect_prefix a Hstochastic (t + l) (spare - l) (fun x : word => Rabs (T t x)))
    in Hpotential
    by (intros u v [Hu _]%in_words _; rewrite total_excess_app by lia; reflexivity).
  replace (t + l + (spare - l))%nat with (t + spare)%nat in Hpotential by lia.
  change (E (initial a) (t + spare)) with (Expect a (t + spare)) in HPhi. unfold Expect in *.
  rewrite (mean_ext _ _ _ (fun trajectory => T t trajectory * T t trajectory
                            + 2 * (T t trajectory * T l (skipn t trajectory)))) in HPhi
    by (intros; rewrite total_excess_add; ring).
  rewrite mean_add, mean_scale_l in HPhi. rewrite mean_sub, mean_scale_l. lra.
Qed.
End OneWord.
