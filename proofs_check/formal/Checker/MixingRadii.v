(** Upper bounds on the three radii that follow from mixing.

    Each formula of the specification is evaluated with its roots and its logarithm rounded up. All
    its parts are non-negative, so the result can only be larger. *)
From Spectral Require Export Checker.Bounds Checker.Model.
Local Open Scope R_scope.

(** * The computation *)

Definition deviation_up (q : query) : Q :=
  let t := qlength q in
  let L := qnat (window (query_basis q)) in
  sqrt_up ((1 + (L - 1) / t) * ln_up (1 / query_delta q) / (qint 2 * t)).

Section Code.
(** [dev] is [deviation_up q], which is computed once. *)
Variables (q : query) (dev : Q).
Let L := qnat (window (query_basis q)).
Let d := qnat (dimension (query_basis q)).

Definition entry_radius_up (C theta : Q) : Q := L * C / (theta * (1 - theta)) * dev.

Definition theorem3_up (m C theta : Q) : Q :=
  (sqrt_up L + sqrt_up (qint 2 * C / (1 - theta))) * sqrt_up (qint 2 * m / qlength q)
  + qint 2 * sqrt_up d * entry_radius_up C theta.

Definition sharpened_up (m total : Q) : Q :=
  sqrt_up ((qint 2 * L - 1 + qint 4 * total) * m / qlength q) + L * sqrt_up d * (1 + total) * dev.
End Code.

(** * Its soundness *)

(** [x] is non-negative and at most [y]. Sums, products and roots keep this relation. *)
Definition under (x : R) (y : Q) : Prop := 0 <= x <= Q2R y.

Lemma under_exact x y : 0 <= x -> x = Q2R y -> under x y.
Proof. unfold under. lra. Qed.

Lemma under_add x y x' y' : under x x' -> under y y' -> under (x + y) (x' + y').
Proof. unfold under. rewrite Q2R_qadd. lra. Qed.

Lemma under_mul x y x' y' : under x x' -> under y y' -> under (x * y) (x' * y').
Proof. unfold under. rewrite Q2R_qmul. nra. Qed.

Lemma under_sqrt x y : x = Q2R y -> under (sqrt x) (sqrt_up y).
Proof. split; [apply sqrt_pos|apply sqrt_up_ge; lra]. Qed.

Section Soundness.
Variable q : query.
Let B := query_basis q.
Let delta := Q2R (query_delta q).
Hypothesis Hdelta : 0 < delta < 1.
Hypothesis Hwindow : (1 <= window B)%nat.

Lemma deviation_under : under (deviation (window B) (steps q) delta) (deviation_up q).
Proof.
  split; [apply sqrt_pos|]. apply sqrt_up_ge. autorewrite with q2r. fold B.
  pose proof (le_INR _ _ (steps_positive q)) as Ht. pose proof (le_INR _ _ Hwindow) as HL.
  change (INR 1) with 1 in *.
  apply Rmult_le_compat_r; [left; apply Rinv_0_lt_compat; lra|]. apply Rmult_le_compat_l.
  - enough (0 <= (INR (window B) - 1) / INR (steps q)) by lra. apply Rle_mult_inv_pos; lra.
  - apply ln_up_ge. autorewrite with q2r. split; [apply Rdiv_lt_0_compat; lra|apply Rle_refl].
Qed.

Lemma entry_radius_under C theta : 0 <= Q2R C -> 0 < Q2R theta < 1 ->
  under (entry_radius (window B) (Q2R C) (Q2R theta) (steps q) delta)
        (entry_radius_up q (deviation_up q) C theta).
Proof.
  intros HC Htheta. apply under_mul; [|apply deviation_under].
  apply under_exact; [|now autorewrite with q2r].
  pose proof (pos_INR (window B)). apply Rle_mult_inv_pos; nra.
Qed.

Lemma theorem3_under m C theta : 0 <= Q2R C -> 0 < Q2R theta < 1 ->
  under (theorem3_radius B (Q2R m) (Q2R C) (Q2R theta) (steps q) delta)
        (theorem3_up q (deviation_up q) m C theta).
Proof.
  intros HC Htheta. apply under_add; apply under_mul.
  - apply under_add; apply under_sqrt; now autorewrite with q2r.
  - apply under_sqrt. now autorewrite with q2r.
  - apply under_mul; [apply under_exact; [lra|]|apply under_sqrt]; now autorewrite with q2r.
  - now apply entry_radius_under.
Qed.

Lemma sharpened_under m total : 0 <= Q2R total ->
  under (sharpened_radius B (Q2R m) (Q2R total) (steps q) delta)
        (sharpened_up q (deviation_up q) m total).
Proof.
  intros Htotal. apply under_add; [apply under_sqrt; now autorewrite with q2r|].
  apply under_mul; [|apply deviation_under]. apply under_mul; [apply under_mul|].
  - apply under_exact; [apply pos_INR|now autorewrite with q2r].
  - apply under_sqrt. now autorewrite with q2r.
  - apply under_exact; [lra|now autorewrite with q2r].
Qed.
End Soundness.
