(** Bounds on exp and cosh, term by term from the power series. [E1 x n] is the standard
    library's name for the sum of x^k/k! over k ≤ n. *)
From Spectral Require Export Algebra.Sums.

Lemma exp_le x y : x <= y -> exp x <= exp y.
Proof. intros [Hless| ->]; [left; now apply exp_increasing|lra]. Qed.

Lemma exp_nonneg x : 0 <= exp x.
Proof. left. apply exp_pos. Qed.

Lemma constant_converges c : Un_cv (fun _ => c) c.
Proof. intros eps Heps. exists O. intros. now rewrite R_dist_eq. Qed.

Definition exp_term x k := / INR (fact k) * x ^ k.

Lemma inverse_factorial_pos k : 0 < / INR (fact k).
Proof. apply Rinv_0_lt_compat, INR_fact_lt_0. Qed.

Lemma exp_term_succ x k : exp_term x (S k) = exp_term x k * (x / INR (S k)).
Proof.
  unfold exp_term. rewrite fact_simpl, mult_INR. cbn [pow]. field.
  split; [apply not_0_INR; lia|apply INR_fact_neq_0].
Qed.

Lemma taylor_succ x k : E1 x (S k) = E1 x k + exp_term x (S k).
Proof. reflexivity. Qed.

Lemma taylor_le_exp x n : 0 <= x -> E1 x n <= exp x.
Proof.
  intros Hx. apply growing_ineq; [|apply E1_cvg]. intros k. rewrite taylor_succ.
  enough (0 <= exp_term x (S k)) by lra.
  apply Rmult_le_pos; [left; apply inverse_factorial_pos|now apply pow_le].
Qed.

(** * Bernstein's bound: k! ≥ 2·3^(k−2), so the terms from x²/2 on are below a geometric series *)

Lemma exp_term_geometric x c k :
  Rabs x <= c -> Rabs (exp_term x (S (S k))) <= x * x / 2 * (c / 3) ^ k.
Proof.
  intros Hx. induction k as [|k IH].
  - unfold exp_term. simpl. rewrite Rabs_pos_eq; nra.
  - assert (Hthree : 3 <= INR (S (S (S k)))) by (rewrite !S_INR; pose proof (pos_INR k); lra).
    assert (Hratio : Rabs (x / INR (S (S (S k)))) <= c / 3).
    { unfold Rdiv. rewrite Rabs_mult. apply Rmult_le_compat; auto using Rabs_pos.
      rewrite Rabs_pos_eq by (left; apply Rinv_0_lt_compat; lra). apply Rinv_le_contravar; lra. }
    replace (x * x / 2 * (c / 3) ^ S k) with (x * x / 2 * (c / 3) ^ k * (c / 3)) by (simpl; ring).
    rewrite exp_term_succ, Rabs_mult. apply Rmult_le_compat; auto using Rabs_pos.
Qed.

Lemma exp_bernstein_abs x c :
  Rabs x <= c -> c < 3 -> exp x <= 1 + x + x * x / (2 * (1 - c / 3)).
Proof.
  intros Hx Hc. pose proof (Rabs_pos x) as Habs. set (tail := x * x / (2 * (1 - c / 3))).
  assert (Htail : tail * (1 - c / 3) = x * x / 2) by (unfold tail; field; lra).
  assert (Htail_nonneg : 0 <= tail) by nra.
  assert (Hpartial : forall k, E1 x (S k) <= 1 + x + tail * (1 - (c / 3) ^ k)).
  { induction k as [|k IH]; [unfold E1; simpl; lra|]. rewrite taylor_succ.
    pose proof (Rle_trans _ _ _ (Rle_abs _) (exp_term_geometric x c k Hx)) as Hterm.
    rewrite <- Htail in Hterm. cbn [pow]. lra. }
  eapply Rle_cv_lim; [|apply (CV_shift' (E1 x) 1), E1_cvg|apply constant_converges].
  intros k. cbv beta. rewrite Nat.add_1_r. specialize (Hpartial k).
  assert (0 <= tail * (c / 3) ^ k) by (apply Rmult_le_pos, pow_le; lra). lra.
Qed.

(** Below 0 no lower bound on x is needed, since e^x ≤ 1 + x + x²/2 there. *)
Lemma exp_bernstein x c : x <= c -> 0 <= c < 3 -> exp x <= 1 + x + x * x / (2 * (1 - c / 3)).
Proof.
  intros Hx Hc. destruct (Rle_dec 0 x) as [Hsign|Hsign].
  - apply exp_bernstein_abs; [now rewrite Rabs_pos_eq|apply Hc].
  - assert (Htaylor : 1 - x + x * x / 2 <= exp (- x)).
    { eapply Rle_trans; [|apply (taylor_le_exp _ 2); lra]. unfold E1. simpl. lra. }
    apply (Rmult_le_compat_l _ _ _ (exp_nonneg x)) in Htaylor.
    rewrite <- exp_plus, Rplus_opp_r, exp_0 in Htaylor.
    apply Rle_trans with (1 + x + x * x / 2).
    + apply (Rmult_le_reg_r (1 - x + x * x / 2)); [nra|]. pose proof (pow2_ge_0 (x * x)). lra.
    + apply Rplus_le_compat_l, Rmult_le_compat_l; [apply Rle_0_sqr|apply Rinv_le_contravar; lra].
Qed.

(** * cosh √y is convex in y, because each of its terms y^m/(2m)! is *)

Lemma pow_convex y z p m : 0 <= y -> 0 <= z -> 0 <= p <= 1 ->
  (p * y + (1 - p) * z) ^ m <= p * y ^ m + (1 - p) * z ^ m.
Proof.
  intros Hy Hz Hp. induction m as [|m IH]; simpl; [lra|].
  eapply Rle_trans; [apply Rmult_le_compat_l; [nra|exact IH]|].
  assert (Hsame_order : 0 <= (y - z) * (y ^ m - z ^ m)).
  { destruct (Rle_dec y z).
    - assert (y ^ m <= z ^ m) by (apply pow_incr; lra). nra.
    - assert (z ^ m <= y ^ m) by (apply pow_incr; lra). nra. }
  assert (Hweight : 0 <= p * (1 - p)) by nra.
  pose proof (Rmult_le_pos _ _ Hsame_order Hweight). lra.
Qed.

Lemma cosh_chord u v w p : 0 <= p <= 1 -> w * w = p * (u * u) + (1 - p) * (v * v) ->
  cosh w <= p * cosh u + (1 - p) * cosh v.
Proof.
  intros Hp Hw. set (term x k := exp_term x k + exp_term (- x) k).
  assert (Hterms : forall k, term w k <= p * term u k + (1 - p) * term v k).
  { intros k. unfold term, exp_term. pose proof (inverse_factorial_pos k) as Hfactor.
    set (factor := / INR (fact k)) in *. clearbody factor.
    destruct (Nat.Even_or_Odd k) as [[m ->]|[m ->]]; rewrite ?pow_add, !pow_sqr, !Rmult_opp_opp.
    - assert (Hconvex : (w * w) ^ m <= p * (u * u) ^ m + (1 - p) * (v * v) ^ m)
        by (rewrite Hw; apply pow_convex; auto using Rle_0_sqr; apply Rle_0_sqr).
      apply (Rmult_le_compat_l factor) in Hconvex; lra.
    - simpl. lra. }
  set (partial x n := E1 x n + E1 (- x) n).
  assert (Hlimit : forall x, Un_cv (partial x) (2 * cosh x)).
  { intros x. replace (2 * cosh x) with (exp x + exp (- x)) by (unfold cosh; lra).
    apply CV_plus; apply E1_cvg. }
  enough (2 * cosh w <= p * (2 * cosh u) + (1 - p) * (2 * cosh v)) by lra.
  eapply Rle_cv_lim;
    [|apply Hlimit|apply CV_plus; (apply CV_mult; [apply constant_converges|apply Hlimit])].
  intros n. unfold partial. induction n as [|n IH]; [unfold E1; simpl; lra|].
  rewrite !taylor_succ. specialize (Hterms (S n)). unfold term in Hterms. lra.
Qed.

Lemma cosh_ge_1 x : 1 <= cosh x.
Proof. unfold cosh. pose proof (exp_ineq1_le x). pose proof (exp_ineq1_le (- x)). lra. Qed.

Lemma sinh_ge x : 0 <= x -> x <= sinh x.
Proof.
  intros [Hx| <-]; [|rewrite sinh_0; lra].
  destruct (MVT_cor2 sinh cosh 0 x Hx) as (c & Hslope & _); [intros; apply derivable_pt_lim_sinh|].
  rewrite sinh_0 in Hslope. pose proof (cosh_ge_1 c). nra.
Qed.
