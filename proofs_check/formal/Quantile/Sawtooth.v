(** Vaaler's trigonometric polynomial lies above the sawtooth θ/π − 1/2 on (0, π].

    Take the K + 1 points θ − kπ/(K + 1). The polynomial's excess over the sawtooth is a multiple
    of a Riemann sum of the derivative of y·cot y at those points, less its integral. That function
    lies below its tangents, so the excess is not negative. Fejér's kernel clears all the poles. *)
From Spectral Require Export Quantile.Fejer Quantile.Cotangent.

Section Sawtooth.
Variable K : nat.
Notation N := (INR (S K)).
Notation gap := (PI / N).
Let HN : 0 < N := lt_0_INR _ (Nat.lt_0_succ K).
Let HPI := PI_RGT_0.

Let wave theta j :=
  cos (2 * INR j * theta)
  - cos (PI * (INR j / N)) / sin (PI * (INR j / N)) * sin (2 * INR j * theta).

Definition vaaler (theta : R) : R :=
  1 / (2 * N)
  + sum (seq 1 K) (fun j => (1 - INR j / N) * wave theta j - sin (2 * INR j * theta) / PI) / N.

Lemma harmonic_sine j : In j (seq 1 K) -> sin (PI * (INR j / N)) <> 0.
Proof.
  intros [Hpos%lt_0_INR Hbelow%lt_INR]%in_seq. change (1 + K)%nat with (S K) in Hbelow.
  assert (0 < INR j / N < 1).
  { split; [now apply Rdiv_lt_0_compat|]. apply (Rmult_lt_reg_r N); [|field_simplify]; lra. }
  apply Rgt_not_eq, sin_gt_0; nra.
Qed.

Variable theta : R.
Notation points := (seq 1 (S K)).
Let y k := theta - INR k * gap.

Let Hphase j k : 2 * INR j * y k = 2 * INR j * theta - 2 * INR k * (PI * (INR j / N)).
Proof. unfold y. field. lra. Qed.
Let Hturns j : N * (PI * (INR j / N)) = INR j * PI.
Proof. field. lra. Qed.

Lemma sum_of_sines :
  sum points (fun k => fejer K (y k) * sin (2 * y k)) = N * sin (2 * N * theta).
Proof.
  rewrite (sum_ext _ _ _ (fun k _ => fejer_times_sine K (y k))), sum_add, sum_scale_l, sum_swap.
  rewrite sum_zero, (sum_ext _ _ (fun _ => sin (2 * N * theta))), sum_const, seq_length; [ring|..].
  - intros k _. symmetry. apply (sin_turns _ _ k). unfold y. field. lra.
  - intros j Hj%harmonic_sine. erewrite sum_ext by (intros; now rewrite Hphase).
    now apply (sin_around _ j).
Qed.

Lemma sum_of_points n : sum (seq 1 n) y = INR n * theta - gap * INR n * (INR n + 1) / 2.
Proof.
  induction n as [|n IH]; [cbn [seq sum]; change (INR 0) with 0; lra|].
  rewrite sum_from_one_last, IH. unfold y. rewrite (S_INR n). lra.
Qed.

Lemma sum_of_moments :
  sum points (fun k => y k * fejer K (y k))
  = N * sum points y - PI * N * sum (seq 1 K) (fun j => (1 - INR j / N) * wave theta j).
Proof.
  unfold fejer. erewrite sum_ext by (intros; now rewrite Rmult_plus_distr_l, <- sum_scale_l).
  rewrite sum_add, sum_scale_r, sum_weighted_swap, Rmult_comm, <- (sum_scale_l _ (PI * N)).
  unfold Rminus at 2. rewrite <- sum_opp. f_equal. apply sum_ext. intros j Hj%harmonic_sine.
  set (cosine k := cos (2 * INR j * theta - 2 * INR k * (PI * (INR j / N)))).
  rewrite (sum_ext _ _ (fun k => 2 * (N - INR j) * (theta * cosine k - gap * (INR k * cosine k))))
    by (intros; rewrite Hphase; unfold y, cosine; ring).
  rewrite sum_scale_l, sum_sub, !sum_scale_l. unfold cosine.
  rewrite (cos_around _ j), (weighted_around _ j) by auto. unfold wave. field. lra.
Qed.

Lemma excess_as_sum :
  sum points (fun k => fejer K (y k) * (sin (2 * y k) - 2 * y k))
  = 2 * PI * N * N * (vaaler theta - theta / PI + 1 / 2) + N * (fejer K theta * sin (2 * theta)).
Proof.
  rewrite (sum_ext _ _ (fun k => fejer K (y k) * sin (2 * y k) - 2 * (y k * fejer K (y k))))
    by (intros; ring).
  rewrite sum_sub, sum_scale_l, sum_of_sines, sum_of_moments, sum_of_points, fejer_times_sine.
  unfold vaaler. rewrite sum_sub.
  rewrite (sum_scale_r _ (/ PI) _ : sum (seq 1 K) (fun j => sin (2 * INR j * theta) / PI) = _).
  field. lra.
Qed.

(** 2x·cot x, times the factor sin²((K + 1)x) that all the points share. *)
Let cleared x := x * (fejer K x * sin (2 * x)).

Let Hgap : 0 < gap <= PI.
Proof.
  split; [now apply Rdiv_lt_0_compat|]. apply (Rmult_le_reg_r N); [|field_simplify]; try lra.
  rewrite S_INR. pose proof (pos_INR K). nra.
Qed.

Lemma cleared_step x : - PI < x -> x + gap <= PI ->
  cleared (x + gap) - cleared x <= gap * (fejer K x * (sin (2 * x) - 2 * x)).
Proof.
  intros Hlow Hhigh. pose proof (fejer_square K x) as Hhere.
  assert (Hnext : fejer K (x + gap) * sin (x + gap) ^ 2 = sin (N * x) ^ 2).
  { rewrite fejer_square. replace (N * (x + gap)) with (N * x + PI) by (field; lra).
    rewrite neg_sin. ring. }
  pose proof (pow2_ge_0 (sin (N * x))) as Hshared. unfold cleared. rewrite !sin_2a.
  revert Hhere Hnext Hshared. generalize (sin (N * x) ^ 2), (fejer K x), (fejer K (x + gap)).
  intros shared F F' Hhere Hnext [Hpositive| <-].
  - assert (sin x <> 0 /\ sin (x + gap) <> 0) as [Hsin Hsin']
      by (split; intros Hzero; rewrite Hzero in *; lra).
    pose proof (cotangent_below_tangent x gap Hlow Hhigh Hgap Hsin Hsin') as Htangent.
    apply (Rmult_le_compat_l (2 * shared)) in Htangent; [|lra].
    replace F with (shared / sin x ^ 2) by (rewrite <- Hhere; now field).
    replace F' with (shared / sin (x + gap) ^ 2) by (rewrite <- Hnext; now field).
    eapply Rle_trans; [|eapply Rle_trans; [exact Htangent|]]; right; field; lra.
  - assert (Hvanishes : forall u v, u * v ^ 2 = 0 -> u = 0 \/ v = 0).
    { intros u v [Hu|Hv]%Rmult_integral; [now left|right; nra]. }
    assert (F = 0 \/ x = 0) as Hcases.
    { apply Hvanishes in Hhere as [HF|Hsin]; [now left|right].
      destruct (Rtotal_order x 0) as [Hleft|[Hzero|Hright]]; [|assumption|].
      - pose proof (sin_lt_0_var x). lra.
      - pose proof (sin_gt_0 x). lra. }
    apply Hvanishes in Hnext as [-> | ->]; destruct Hcases as [-> | ->]; rewrite ?sin_0; lra.
Qed.

Theorem vaaler_above : 0 < theta <= PI -> theta / PI - 1 / 2 <= vaaler theta.
Proof.
  intros Htheta.
  assert (Hsum : forall n, (n <= S K)%nat -> cleared theta - cleared (y n)
            <= gap * sum (seq 1 n) (fun k => fejer K (y k) * (sin (2 * y k) - 2 * y k))).
  { induction n as [|n IH]; intros Hn.
    - replace (y O) with theta by (unfold y; change (INR 0) with 0; ring). cbn [seq sum]. lra.
    - specialize (IH ltac:(lia)). rewrite sum_from_one_last.
      pose proof (cleared_step (y (S n))) as Hstep.
      replace (y (S n) + gap) with (y n) in Hstep by (unfold y; rewrite (S_INR n); ring).
      assert (N * gap = PI) by (field; lra). apply le_INR in Hn. pose proof (pos_INR n).
      assert (- PI < y (S n) /\ y n <= PI) as [Hlow Hhigh] by (unfold y; split; nra).
      specialize (Hstep Hlow Hhigh). lra. }
  specialize (Hsum _ (le_n _)). rewrite excess_as_sum in Hsum.
  replace (y (S K)) with (theta - PI) in Hsum by (unfold y; field; lra).
  assert (Hperiodic : fejer K (theta - PI) * sin (2 * (theta - PI))
                      = fejer K theta * sin (2 * theta)).
  { rewrite !fejer_times_sine. f_equal; [f_equal; apply sum_ext; intros j _|]; symmetry;
      [apply (sin_turns _ _ j)|apply (sin_turns _ _ (S K))]; ring. }
  unfold cleared in Hsum. rewrite Hperiodic in Hsum.
  set (excess := vaaler theta - theta / PI + 1 / 2) in *.
  set (boundary := fejer K theta * _) in *.
  replace (gap * _) with (2 * PI * PI * N * excess + PI * boundary) in Hsum by (field; lra).
  enough (0 <= excess) by (unfold excess in *; lra).
  apply (Rmult_le_reg_l (2 * PI * PI * N)); [apply Rmult_lt_0_compat; nra|lra].
Qed.
End Sawtooth.
