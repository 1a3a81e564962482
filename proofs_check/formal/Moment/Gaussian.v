(** A law with finitely many values that is as good as the Gaussian, up to a given order.

    A sum of N random signs, suitably scaled, has moments at most the Gaussian's, and at least θ^k
    times them for any θ < 1 once N is large. Independent copies of it give a vector ξ for which
    E(ξ·v)^m is nearly (m − 1)!!·‖v‖^m, and E(Σ a_l·ξ_l²)^n is at most ν_n. *)
From Spectral Require Export Moment.Averages Algebra.Norms.

Lemma two_step_induction (claim : nat -> Prop) :
  claim O -> claim 1%nat -> (forall k, claim k -> claim (S (S k))) -> forall k, claim k.
Proof. intros. enough (claim k /\ claim (S k)) by easy. induction k; intuition. Qed.

Lemma normal_moment_step k : normal_moment (S (S k)) = INR (S k) * normal_moment k.
Proof. reflexivity. Qed.

Lemma normal_moment_parity k :
  normal_moment k = 0 /\ (-1) ^ k = -1 \/ 1 <= normal_moment k /\ exists n, k = (2 * n)%nat.
Proof.
  induction k as [| |k [[Hzero Hsign]|[Hlarge [n Hn]]]] using two_step_induction.
  - right. split; [cbn; lra|now exists O].
  - left. cbn. lra.
  - left. rewrite normal_moment_step, Hzero. cbn [pow]. lra.
  - right. split; [|exists (S n); lia]. rewrite normal_moment_step, S_INR.
    pose proof (pos_INR k). nra.
Qed.

Lemma normal_moment_even n : 1 <= normal_moment (2 * n).
Proof.
  destruct (normal_moment_parity (2 * n)) as [[_ H]|[H _]]; [rewrite pow_1_even in H|]; lra.
Qed.

Lemma even_power x n : x ^ (2 * n) = Rabs x ^ (2 * n).
Proof. now rewrite !pow_mult, pow2_abs. Qed.

Lemma even_power_nonneg x n : 0 <= x ^ (2 * n).
Proof. rewrite even_power. apply pow_le, Rabs_pos. Qed.

(** * The series of σξ and of cξ², for a standard normal ξ *)

Definition normal (sigma : R) : series := fun k => normal_moment k * exp_line sigma k.
Definition half_square (v : R) : series := fun k => match k with 2%nat => v / 2 | _ => 0 end.

Lemma normal_step sigma k : derivative (normal sigma) (S k) = sigma ^ 2 * normal sigma k.
Proof.
  unfold derivative, normal. rewrite normal_moment_step, !exp_line_succ.
  field. now split; apply not_0_INR.
Qed.

Lemma normal_nonneg sigma k : 0 <= normal sigma k.
Proof.
  unfold normal. destruct (normal_moment_parity k) as [[-> _]|[H [n ->]]]; [lra|].
  apply Rmult_le_pos; [lra|]. apply Rle_mult_inv_pos; [apply even_power_nonneg|apply fact_pos].
Qed.

Lemma normal_exp sigma : normal sigma = series_exp (half_square (sigma ^ 2)).
Proof.
  apply exp_unique; [reflexivity|unfold normal; rewrite exp_line_at_zero; cbn; ring|].
  extensionality k. destruct k as [|k]; [unfold derivative, normal; cbn; ring|].
  rewrite normal_step, mul_first.
  replace (fun i => derivative (half_square (sigma ^ 2)) (S i)) with (scalar (sigma ^ 2)).
  - rewrite mul_scalar. unfold derivative. cbn [half_square]. ring.
  - extensionality i. destruct i; unfold scalar, derivative; cbn; lra.
Qed.

Lemma normal_sum d sigma :
  series_exp (fun k => sum (seq 0 d) (fun l => half_square (sigma l ^ 2) k))
  = normal (norm (seq 0 d) sigma).
Proof.
  rewrite normal_exp. f_equal. extensionality k.
  destruct k as [|[|[|k]]]; try now apply sum_zero. cbn [half_square pow]. unfold Rdiv.
  rewrite sum_scale_r, Rmult_1_r, norm_square. f_equal. apply sum_ext. intros. ring.
Qed.

Definition chi (c : R) : series := fun k => normal_moment (2 * k) * exp_line c k.

Lemma chi_exp c : chi c = series_exp (chi_cumulant c).
Proof.
  assert (Hstep : forall k, derivative (chi c) k = c * (2 * INR k + 1) * chi c k).
  { intros k. unfold derivative, chi. replace (2 * S k)%nat with (S (S (2 * k))) by lia.
    rewrite normal_moment_step, exp_line_succ, (S_INR (2 * k)), mult_INR. change (INR 2) with 2.
    field. now apply not_0_INR. }
  apply exp_unique; [reflexivity|unfold chi; rewrite exp_line_at_zero; cbn; ring|].
  replace (derivative (chi_cumulant c)) with (fun k => c * (2 * c) ^ k).
  2: { extensionality k. unfold derivative. cbn [chi_cumulant pow]. field. now apply not_0_INR. }
  extensionality k. induction k as [|k IH]; [rewrite Hstep, mul_at_zero; cbn [INR pow]; ring|].
  rewrite mul_first, Hstep.
  replace (((fun i => c * (2 * c) ^ S i) ⊗ chi c) k) with (2 * c * derivative (chi c) k).
  - unfold derivative. cbn [pow]. ring.
  - rewrite IH. unfold series_mul. rewrite <- sum_scale_l. apply sum_ext. intros. cbn [pow]. ring.
Qed.

(** * A sum of signs *)

Definition sign (h : R) (f : R -> R) : R := (f h + f (- h)) / 2.
Definition signs (h : R) (N : nat) (f : R -> R) : R :=
  independent (sign h) N (fun xi => f (sum (seq 0 N) xi)).

Lemma sign_linear h : positive_linear (sign h).
Proof. unfold sign. split; intros; try lra. pose proof (H h). pose proof (H (- h)). lra. Qed.

Lemma signs_linear h N : positive_linear (signs h N).
Proof. unfold signs. split; intros; now apply (independent_linear (sign_linear h)). Qed.

Notation cosh_series h := (moments (sign h) (fun x => x)).

Lemma signs_moments h N : moments (signs h N) (fun x => x) = series_pow (cosh_series h) N.
Proof.
  change (moments (signs h N) _) with (@sum_moments (sign h) (fun _ x => x) N).
  induction N as [|N IH]; [apply sum_moments_zero|].
  rewrite (sum_moments_succ (sign_linear h)), IH. apply mul_comm.
Qed.

Lemma cosh_below_normal m h : 0 <= h -> below m (cosh_series h) (normal h).
Proof.
  intros Hh k _. unfold moments, sign, normal. replace (- h) with (-1 * h) by ring.
  rewrite exp_line_scale. pose proof (exp_line_nonneg h k Hh).
  destruct (normal_moment_parity k) as [[-> ->]|[Hlarge [n ->]]]; [|rewrite pow_1_even]; nra.
Qed.

Lemma signs_below_normal m h N : 0 <= h ->
  below m (series_pow (cosh_series h) N) (normal (sqrt (INR N) * h)).
Proof.
  intros Hh. replace (normal _) with (series_pow (normal h) N);
    [now apply below_pow, cosh_below_normal|].
  rewrite !normal_exp, exp_multiple, Rpow_mult_distr, pow2_sqrt by (reflexivity || apply pos_INR).
  f_equal. extensionality k. destruct k as [|[|[|k]]]; cbn [half_square]; lra.
Qed.

(** Each two orders use up one sign: (c^N)′ = N·c′·c^(N−1), and c′ begins with h²λ. *)
Lemma signs_above_normal h theta spare : 0 <= h -> theta ^ 2 <= INR spare * h ^ 2 ->
  forall k N, (spare + k <= N)%nat -> normal theta k <= series_pow (cosh_series h) N k.
Proof.
  intros Hh Htheta.
  assert (Hpower : forall N k, 0 <= series_pow (cosh_series h) N k)
    by (intros; now apply (signs_below_normal k)).
  induction k as [| |k IH] using two_step_induction; intros N HN.
  - clear. unfold normal. rewrite exp_line_at_zero. induction N as [|N IH]; [cbn; lra|].
    rewrite pow_succ, mul_at_zero. unfold moments at 1, sign at 1. rewrite !exp_line_at_zero. lra.
  - unfold normal. cbn [normal_moment]. now rewrite Rmult_0_l.
  - destruct N as [|N]; [lia|]. apply (Rmult_le_reg_l _ _ _ (succ_pos (S k))).
    change (derivative (normal theta) (S k) <= derivative (series_pow (cosh_series h) (S N)) (S k)).
    rewrite normal_step, derivative_pow.
    apply Rle_trans with (INR (S N) * (h ^ 2 * series_pow (cosh_series h) N k)).
    + rewrite <- Rmult_assoc. apply Rmult_le_compat;
        [apply pow2_ge_0|apply normal_nonneg| |apply IH; lia].
      apply (Rle_trans _ _ _ Htheta), Rmult_le_compat_r; [apply pow2_ge_0|apply le_INR; lia].
    + apply Rmult_le_compat_l; [apply pos_INR|].
      eapply Rle_trans; [|apply term_le_sum with (x := 1%nat); [|apply in_range; lia]].
      * cbn [Nat.sub]. rewrite Nat.sub_0_r. right. f_equal.
        unfold derivative, moments, sign, exp_line. cbn. field.
      * intros i _. apply Rmult_le_pos; [|apply Hpower].
        apply Rmult_le_pos; [apply pos_INR|now apply (cosh_below_normal (S i))].
Qed.

Lemma multiple_exceeds step y : 0 < step -> exists count, y < INR count * step.
Proof.
  intros Hstep. destruct (archimed (y / step)) as [Habove _]. exists (Z.to_nat (up (y / step))).
  replace y with (y / step * step) at 1 by (field; lra). apply Rmult_lt_compat_r; [assumption|].
  rewrite INR_IZR_INZ. apply (Rlt_le_trans _ _ _ Habove), IZR_le. lia.
Qed.

Theorem nearly_normal m theta : 0 <= theta < 1 -> exists E, positive_linear E /\
  forall k, (k <= m)%nat -> normal theta k <= moments E (fun x => x) k <= normal 1 k.
Proof.
  intros Htheta. assert (Hgap : 0 < 1 - theta ^ 2) by nra.
  pose proof (pos_INR m) as Hm. destruct (multiple_exceeds _ (INR m) Hgap) as [spare Hspare].
  set (N := (spare + m)%nat). assert (HN : INR N = INR spare + INR m) by apply plus_INR.
  assert (Hpos : 0 < INR N) by nra. pose proof (sqrt_lt_R0 _ Hpos) as Hroot.
  set (h := / sqrt (INR N)). assert (Hh : 0 <= h) by now apply Rlt_le, Rinv_0_lt_compat.
  exists (signs h N). split; [apply signs_linear|]. intros k Hk. rewrite signs_moments. split.
  - apply signs_above_normal with spare; [assumption| |lia].
    unfold h. rewrite pow_inv, pow2_sqrt by lra. apply (Rmult_le_reg_r _ _ _ Hpos).
    rewrite Rmult_assoc, Rinv_l, HN by lra. nra.
  - replace 1 with (sqrt (INR N) * h) by (unfold h; field; lra). now apply (signs_below_normal k).
Qed.

(** * The vector ξ *)

Section Vector.
Variables (n d : nat) (theta : R) (E : (R -> R) -> R) (HE : positive_linear E).
Notation m := (2 * n)%nat.
Hypothesis Hmoments :
  forall k, (k <= m)%nat -> normal theta k <= moments E (fun x => x) k <= normal 1 k.

Lemma scaled_moments c k : (k <= m)%nat ->
  normal (theta * c) k <= moments E (fun x => x * c) k <= normal c k.
Proof.
  intros Hk%Hmoments.
  replace (moments E (fun x => x * c) k) with (c ^ k * moments E (fun x => x) k).
  2: { unfold moments. rewrite <- (E_scale HE). apply E_ext. intros.
       now rewrite <- exp_line_scale, Rmult_comm. }
  rewrite <- (Rmult_1_r c) at 4. rewrite (Rmult_comm theta). unfold normal in *.
  rewrite !exp_line_scale. destruct (normal_moment_parity k) as [[Hodd _]|[_ [j ->]]].
  - rewrite Hodd in *. replace (moments _ _ k) with 0; lra.
  - pose proof (even_power_nonneg c j). nra.
Qed.

Lemma linear_moment v :
  normal (norm (seq 0 d) (fun l => theta * v l)) m
  <= moments (independent E d) (fun xi => dot (seq 0 d) xi v) m <= normal (norm (seq 0 d) v) m.
Proof.
  rewrite <- !normal_sum. split.
  - apply (sum_moments_compared HE (fun l x => x * v l) (fun F F' => below m F' F));
      auto using below_one, below_mul.
    intros l _ k Hk. rewrite <- normal_exp. split; [apply normal_nonneg|now apply scaled_moments].
  - apply (sum_moments_compared HE (fun l x => x * v l) (below m)); auto using below_one, below_mul.
    intros l _ k Hk%(scaled_moments (v l)). rewrite <- normal_exp.
    pose proof (normal_nonneg (theta * v l) k). lra.
Qed.

Lemma quadratic_moment weights : (forall l, (l < d)%nat -> 0 <= weights l) ->
  independent E d (fun xi => sum (seq 0 d) (fun l => weights l * xi l ^ 2) ^ n)
  <= chi_moment d weights n.
Proof.
  intros Hweights. apply (Rmult_le_reg_r (/ INR (fact n))); [apply Rinv_0_lt_compat, fact_pos|].
  unfold chi_moment. rewrite Rinv_r_simpl_m, <- (E_scale_r (independent_linear HE d))
    by apply INR_fact_neq_0.
  apply (sum_moments_compared HE (fun l x => weights l * x ^ 2) (below n));
    auto using below_one, below_mul.
  intros l Hl%Hweights k Hk. rewrite <- chi_exp. unfold chi, moments.
  rewrite (E_ext _ (fun x => x ^ (2 * k) * exp_line (weights l) k)), (E_scale_r HE)
    by (intros; now rewrite pow_mult, <- exp_line_scale, Rmult_comm).
  apply product_between; [|split; [now apply exp_line_nonneg|apply Rle_refl]].
  split; [apply (E_nonneg HE); intros; apply even_power_nonneg|].
  destruct (Hmoments (2 * k)) as [_ Habove]; [lia|].
  unfold moments, normal, exp_line, Rdiv in Habove.
  rewrite (E_scale_r HE), pow1, Rmult_1_l in Habove.
  exact (Rmult_le_reg_r _ _ _ (Rinv_0_lt_compat _ (fact_pos _)) Habove).
Qed.
End Vector.

(** E is the mean over ξ, divided by (m − 1)!!. *)
Record nearly_gaussian (n d : nat) (theta : R) (E : (vector -> R) -> R) : Prop := {
  gaussian_linear : positive_linear E;
  gaussian_isotropic : forall v,
    (theta * norm (seq 0 d) v) ^ (2 * n) <= E (fun xi => dot (seq 0 d) xi v ^ (2 * n))
    <= norm (seq 0 d) v ^ (2 * n);
  gaussian_quadratic : forall weights, (forall l, (l < d)%nat -> 0 <= weights l) ->
    E (fun xi => sum (seq 0 d) (fun l => weights l * xi l ^ 2) ^ n) * normal_moment (2 * n)
    <= chi_moment d weights n }.

Theorem nearly_gaussian_exists n d theta : 0 <= theta < 1 -> exists E, nearly_gaussian n d theta E.
Proof.
  intros Htheta. destruct (nearly_normal (2 * n) theta Htheta) as (E & HE & Hmoments).
  pose proof (normal_moment_even n) as Hnormal. pose proof (independent_linear HE d) as Hlinear.
  assert (Hinverse : 0 < / normal_moment (2 * n)) by (apply Rinv_0_lt_compat; lra).
  exists (fun f => independent E d f / normal_moment (2 * n)). split.
  - split; intros; [rewrite (E_add Hlinear); lra|rewrite (E_scale Hlinear); lra|].
    apply Rmult_le_compat_r; [lra|now apply Hlinear].
  - intros v. pose proof (linear_moment n d theta E HE Hmoments v) as Hv.
    unfold moments, normal, exp_line, Rdiv in Hv.
    rewrite (E_scale_r Hlinear), norm_scale, Rabs_pos_eq, <- !Rmult_assoc in Hv by lra.
    destruct Hv as [Hlow Hhigh].
    apply Rmult_le_reg_r in Hlow, Hhigh; try apply Rinv_0_lt_compat, fact_pos.
    split; apply (Rmult_le_reg_l (normal_moment (2 * n))); try lra;
      unfold Rdiv; now rewrite <- (Rmult_assoc _ (independent _ _ _)), Rinv_r_simpl_m by lra.
  - intros weights Hweights. unfold Rdiv. rewrite Rmult_assoc, Rinv_l, Rmult_1_r by lra.
    now apply (quadratic_moment n d theta).
Qed.
