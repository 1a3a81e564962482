(** The function y·cot y lies below its tangents on (−π, π).

    No derivative is needed. With sin and cos alone, the inequality says that sin y/y falls on
    (0, π], and that its value at a sum is at most the product of its values. *)
From Spectral Require Export Algebra.Sums.

Lemma cos_le_sinc p : 0 <= p <= PI -> p * cos p <= sin p.
Proof.
  intros [Hpos Hpi]. pose proof PI_4. destruct (Rle_dec p (PI / 2)) as [Hacute|Hobtuse].
  - destruct (sin_bound p 0 Hpos Hpi) as [Hsin _].
    destruct (cos_bound p 0) as [_ Hcos]; [lra..|].
    unfold sin_approx, cos_approx, sin_term, cos_term in *. simpl in Hsin, Hcos.
    apply (Rmult_le_compat_l p _ _ Hpos) in Hcos.
    assert (0 <= p ^ 3 * (8 - p * p)) by (apply Rmult_le_pos; [now apply pow_le|nra]). lra.
  - pose proof (sin_ge_0 p Hpos Hpi). assert (cos p <= 0) by (apply cos_le_0; lra). nra.
Qed.

Lemma sinc_of_sum p q : 0 < p -> 0 < q -> p + q <= PI ->
  p * q * sin (p + q) <= (p + q) * sin p * sin q.
Proof.
  intros Hp Hq Hsum. rewrite sin_plus.
  assert (Hside : forall u v, 0 < u <= PI -> 0 < v <= PI ->
                  u * sin u * (v * cos v) <= u * sin u * sin v).
  { intros u v Hu Hv. apply Rmult_le_compat_l, cos_le_sinc; [apply Rmult_le_pos, sin_ge_0|]; lra. }
  pose proof (Hside p q ltac:(lra) ltac:(lra)). pose proof (Hside q p ltac:(lra) ltac:(lra)). lra.
Qed.

Lemma sinc_falls q p : 0 < q < p -> p <= PI -> q * sin p <= p * sin q.
Proof.
  intros Hq Hp. pose proof (sinc_of_sum q (p - q) ltac:(lra) ltac:(lra) ltac:(lra)) as Hsum.
  rewrite Rplus_minus in Hsum. apply (Rmult_le_reg_l (p - q)); [lra|].
  assert (p * sin q * sin (p - q) <= p * sin q * (p - q)); [|lra].
  apply Rmult_le_compat_l; [apply Rmult_le_pos, sin_ge_0|left; apply sin_lt_x]; lra.
Qed.

Lemma tangent_by_sines y h :
  - PI < y -> y + h < PI -> 0 < h <= PI -> y <> 0 -> y + h <> 0 ->
  0 <= ((y + h) * sin h * sin y - h * y * sin (y + h)) * sin (y + h).
Proof.
  intros Hy Hz Hh Hy0 Hz0. destruct (Rlt_dec 0 y) as [Hright|Hleft].
  { apply Rmult_le_pos; [|apply sin_ge_0; lra].
    pose proof (sinc_of_sum y h ltac:(lra) ltac:(lra) ltac:(lra)). lra. }
  pose proof (sin_neg y) as Hodd. pose proof (sin_neg (y + h)) as Hodd'.
  destruct (Rlt_dec 0 (y + h)) as [Hacross|Hboth_left].
  - apply Rmult_le_pos; [|apply sin_ge_0; lra].
    enough ((y + h) * sin h * sin (- y) <= h * sin (y + h) * - y) by (rewrite Hodd in *; lra).
    apply Rmult_le_compat;
      [apply Rmult_le_pos, sin_ge_0|apply sin_ge_0|apply sinc_falls|left; apply sin_lt_x]; lra.
  - rewrite <- Rmult_opp_opp, <- Hodd'. apply Rmult_le_pos; [|apply sin_ge_0; lra].
    enough (- (y + h) * sin (- y) * sin h <= - y * sin (- (y + h)) * h)
      by (rewrite Hodd, Hodd' in *; lra).
    apply Rmult_le_compat;
      [apply Rmult_le_pos, sin_ge_0|apply sin_ge_0|apply sinc_falls|left; apply sin_lt_x]; lra.
Qed.

Theorem cotangent_below_tangent y h :
  - PI < y -> y + h <= PI -> 0 < h <= PI -> sin y <> 0 -> sin (y + h) <> 0 ->
  (y + h) * cos (y + h) / sin (y + h) - y * cos y / sin y <= h * (cos y / sin y - y / sin y ^ 2).
Proof.
  intros Hy Hz Hh Hsin Hsin'.
  assert (y <> 0 /\ y + h <> 0 /\ y + h <> PI) as (Hy0 & Hz0 & Hpi).
  { repeat split; intros Heq; rewrite Heq, ?sin_0, ?sin_PI in *; easy. }
  pose proof (tangent_by_sines y h Hy ltac:(lra) Hh Hy0 Hz0) as Hsines.
  replace (sin h) with (sin (y + h - y)) in Hsines by (f_equal; ring). rewrite sin_minus in Hsines.
  apply (Rmult_le_reg_r (Rsqr (sin y * sin (y + h)))).
  - now apply Rsqr_pos_lt, Rmult_integral_contrapositive_currified.
  - apply Rminus_le, Ropp_le_cancel. rewrite Ropp_0. eapply Rle_trans; [exact Hsines|].
    right. unfold Rsqr. now field.
Qed.
