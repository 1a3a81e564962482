(** Fejér's kernel, and sums of sines and cosines at equally spaced points.

    Each sum telescopes once it is multiplied by a sine. *)
From Spectral Require Export Algebra.Sums.

Lemma sum_from_one_last n f : sum (seq 1 (S n)) f = sum (seq 1 n) f + f (S n).
Proof. rewrite seq_S, sum_app. simpl. ring. Qed.

Lemma sin_times_cos u v p q : p = v + u -> q = v - u -> 2 * sin u * cos v = sin p - sin q.
Proof. intros -> ->. rewrite sin_plus, sin_minus. ring. Qed.

Lemma sin_turns x y j : y = x + 2 * INR j * PI -> sin y = sin x.
Proof. intros ->. apply sin_period. Qed.

(** * The kernel, times K + 1 *)

Definition fejer (K : nat) (y : R) : R :=
  INR (S K) + 2 * sum (seq 1 K) (fun j => (INR (S K) - INR j) * cos (2 * INR j * y)).

Lemma dirichlet n y :
  sin y * (1 + 2 * sum (seq 1 n) (fun j => cos (2 * INR j * y))) = sin (INR n * y + INR (S n) * y).
Proof.
  induction n as [|n IH]; [simpl; rewrite Rmult_0_l, Rplus_0_l, Rmult_1_l; ring|].
  rewrite sum_from_one_last.
  pose proof (sin_times_cos y (2 * INR (S n) * y) (INR (S n) * y + INR (S (S n)) * y)
                (INR n * y + INR (S n) * y)) as Hstep.
  rewrite !S_INR in *. specialize (Hstep ltac:(ring) ltac:(ring)). lra.
Qed.

Lemma fejer_succ K y :
  fejer (S K) y * sin y = fejer K y * sin y + sin (INR (S K) * y + INR (S (S K)) * y).
Proof.
  rewrite <- dirichlet. unfold fejer. rewrite (S_INR (S K)), !sum_from_one_last.
  rewrite (sum_ext _ _ (fun j => (INR (S K) - INR j) * cos (2 * INR j * y) + cos (2 * INR j * y)))
    by (intros; ring).
  rewrite sum_add. ring.
Qed.

Lemma fejer_square K y : fejer K y * sin y ^ 2 = sin (INR (S K) * y) ^ 2.
Proof.
  induction K as [|K IH]; [unfold fejer; simpl; rewrite Rmult_1_l; ring|].
  transitivity (fejer (S K) y * sin y * sin y); [ring|]. rewrite fejer_succ.
  set (u := INR (S K) * y) in *. set (v := INR (S (S K)) * y).
  enough (sin (u + v) * sin y = sin v ^ 2 - sin u ^ 2) by lra.
  replace y with (v - u) by (unfold u, v; rewrite (S_INR (S K)); ring).
  rewrite sin_plus, sin_minus.
  transitivity (sin v ^ 2 * Rsqr (cos u) - sin u ^ 2 * Rsqr (cos v)); [unfold Rsqr; ring|].
  rewrite !cos2. unfold Rsqr. ring.
Qed.

Lemma fejer_times_sine K y :
  fejer K y * sin (2 * y)
  = 2 * sum (seq 1 K) (fun j => sin (2 * INR j * y)) + sin (2 * INR (S K) * y).
Proof.
  induction K as [|K IH]; [unfold fejer; simpl; rewrite Rmult_1_r; ring|].
  rewrite sum_from_one_last, sin_2a in *.
  transitivity (2 * cos y * (fejer (S K) y * sin y)); [ring|]. rewrite fejer_succ.
  pose proof (sin_times_cos (INR (S K) * y + INR (S (S K)) * y) y (2 * INR (S (S K)) * y)
                (- (2 * INR (S K) * y))) as Hstep.
  rewrite sin_neg, (S_INR (S K)) in *. specialize (Hstep ltac:(ring) ltac:(ring)). lra.
Qed.

(** * Equally spaced points *)

Lemma cos_progression n x b :
  2 * sin b * sum (seq 1 n) (fun k => cos (x - 2 * INR k * b))
  = sin (x - b) - sin (x - b - 2 * INR n * b).
Proof.
  induction n as [|n IH]; [simpl; rewrite !Rmult_0_r, Rmult_0_l, Rminus_0_r; ring|].
  rewrite sum_from_one_last, Rmult_plus_distr_l, IH.
  rewrite (sin_times_cos b _ (x - b - 2 * INR n * b) (x - b - 2 * INR (S n) * b));
    rewrite ?S_INR; ring.
Qed.

Lemma weighted_progression n x b :
  2 * sin b * sum (seq 1 n) (fun k => INR k * cos (x - 2 * INR k * b))
  = sum (seq 1 n) (fun k => sin (x + b - 2 * INR k * b)) - INR n * sin (x - b - 2 * INR n * b).
Proof.
  induction n as [|n IH]; [simpl; ring|].
  rewrite !sum_from_one_last, Rmult_plus_distr_l, IH.
  replace (x + b - 2 * INR (S n) * b) with (x - b - 2 * INR n * b) by (rewrite S_INR; ring).
  rewrite (Rmult_comm (INR (S n)) (cos _)), <- Rmult_assoc.
  rewrite (sin_times_cos b _ (x - b - 2 * INR n * b) (x - b - 2 * INR (S n) * b));
    rewrite ?S_INR; ring.
Qed.

(** Here the n steps of 2b make j whole turns. *)
Section WholeTurns.
Variables (n j : nat) (b : R).
Hypotheses (Hturns : INR n * b = INR j * PI) (Hsin : sin b <> 0).

Let Hback x : sin (x - 2 * INR n * b) = sin x.
Proof. symmetry. apply (sin_turns _ _ j). lra. Qed.

Lemma cos_around x : sum (seq 1 n) (fun k => cos (x - 2 * INR k * b)) = 0.
Proof. apply (Rmult_eq_reg_l (2 * sin b)); [|lra]. rewrite cos_progression, Hback. ring. Qed.

Lemma sin_around x : sum (seq 1 n) (fun k => sin (x - 2 * INR k * b)) = 0.
Proof.
  rewrite <- (cos_around (x - PI / 2)). apply sum_ext. intros k _.
  rewrite <- cos_shift, <- cos_neg. f_equal. ring.
Qed.

Lemma weighted_around x :
  sum (seq 1 n) (fun k => INR k * cos (x - 2 * INR k * b))
  = INR n / 2 * (cos x - cos b / sin b * sin x).
Proof.
  apply (Rmult_eq_reg_l (2 * sin b)); [|lra].
  rewrite weighted_progression, sin_around, Hback, sin_minus. now field.
Qed.
End WholeTurns.
