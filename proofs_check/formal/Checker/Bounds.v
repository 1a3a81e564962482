(** Rational upper bounds on square roots, logarithms and Bernstein's radius.

    A root is guessed by Newton's method, about which nothing is proved, and the guess is squared
    to check it. A logarithm comes from repeated roots, as ln x = 2 ln √x and ln x ≤ x − 1.
    Each bound is within about 10⁻³⁰ of the truth, relatively; only its direction is proved. *)
From Spectral Require Import Spec.
From Spectral Require Export Checker.Numbers.
Local Open Scope R_scope.

(** * Guesses *)

(** About log₂ |z|, by halving the range. The library's [Z.log2] takes one step for each bit. *)
Definition bit_length (z : Z) : Z :=
  let fix search (steps : nat) (width found : Z) : Z :=
    match steps with
    | O => (found + 1)%Z
    | S steps =>
        let further := (found + width)%Z in
        search steps (width / 2)%Z (if (Z.shiftr (Z.abs z) further =? 0)%Z then found else further)
    end in
  search 24%nat 8388608%Z 0%Z.

Fixpoint newton (fuel : nat) (square root : Z) : Z :=
  match fuel with
  | O => root
  | S fuel => let next := ((root + square / root) / 2)%Z in
              if (next <? root)%Z then newton fuel square next else root
  end.

Definition guess_root (square : Z) : Z :=
  let root := newton 40 square (Z.shiftl 1 ((bit_length square + 1) / 2)) in
  if (square <=? root * root)%Z then root else (root + 1)%Z.

(** * Bounds *)

Definition sqrt_up_with (bits : Z) (x : Q) : Q :=
  if qle x (qint 0) then qint 0 else
  let scale := two_to (bits - (bit_length (Qnum x) - bit_length (Zpos (Qden x))) / 2) in
  let guess := qabs (Qmake (guess_root (ceil_at (scale * scale) x)) scale) in
  if qle x (guess * guess)%q then guess else (x + qint 1)%q.

Definition sqrt_up : Q -> Q := sqrt_up_with 128.

Fixpoint ln_up_with (roots : nat) (x : Q) : Q :=
  match roots with
  | O => (x - qint 1)%q
  | S roots => (qint 2 * ln_up_with roots (sqrt_up_with 256 x))%q
  end.

Definition ln_up (x : Q) : Q := round_up (two_to 160) (ln_up_with 112 x).

Definition bern_up (b W x : Q) : Q :=
  let drift := (b * x / qint 3)%q in (drift + sqrt_up (drift * drift + qint 2 * x * W))%q.

(** * Their soundness *)

Lemma sqrt_le_of_square x r : 0 <= r -> x <= r * r -> sqrt x <= r.
Proof. intros Hr Hx. rewrite <- (sqrt_square r Hr). now apply sqrt_le_1_alt. Qed.

Lemma sqrt_up_with_ge bits x : sqrt (Q2R x) <= Q2R (sqrt_up_with bits x).
Proof.
  unfold sqrt_up_with. destruct (qle_spec x (qint 0)) as [Hsign|Hsign]; rewrite Q2R_qint in *.
  - apply sqrt_le_of_square; lra.
  - cbv zeta. set (guess := Qmake _ _).
    destruct (qle_spec x (qabs guess * qabs guess)%q) as [Hchecked|_]; autorewrite with q2r in *.
    + apply sqrt_le_of_square; [apply Rabs_pos|assumption].
    + apply sqrt_le_of_square; nra.
Qed.

Lemma sqrt_up_ge y x : y <= Q2R x -> sqrt y <= Q2R (sqrt_up x).
Proof. intros H%sqrt_le_1_alt. eapply Rle_trans; [exact H|apply sqrt_up_with_ge]. Qed.

Lemma sqrt_up_nonneg x : 0 <= Q2R (sqrt_up x).
Proof. eapply Rle_trans; [apply sqrt_pos|apply sqrt_up_with_ge]. Qed.

Lemma ln_up_with_ge roots : forall y x, 0 < y <= Q2R x -> ln y <= Q2R (ln_up_with roots x).
Proof.
  induction roots as [|roots IH]; intros y x [Hy Hx]; cbn [ln_up_with]; autorewrite with q2r.
  - pose proof (exp_ineq1_le (ln y)) as H. rewrite exp_ln in H; lra.
  - pose proof (sqrt_lt_R0 y Hy) as Hroot.
    rewrite <- (sqrt_sqrt y), ln_mult by lra.
    enough (ln (sqrt y) <= Q2R (ln_up_with roots (sqrt_up_with 256 x))) by lra.
    apply IH. split; [assumption|].
    eapply Rle_trans; [apply sqrt_le_1_alt, Hx|apply sqrt_up_with_ge].
Qed.

Lemma ln_up_ge y x : 0 < y <= Q2R x -> ln y <= Q2R (ln_up x).
Proof. intros H. eapply Rle_trans; [apply ln_up_with_ge, H|apply round_up_ge]. Qed.

Lemma bern_up_ge b W x b' W' x' :
  0 <= b <= Q2R b' -> 0 <= W <= Q2R W' -> 0 <= x <= Q2R x' -> bern b W x <= Q2R (bern_up b' W' x').
Proof.
  intros Hb HW Hx. unfold bern, bern_up. cbv zeta. rewrite Q2R_qadd.
  assert (Hdrift : 0 <= b * x <= Q2R b' * Q2R x') by (split; nra).
  assert (Hspread : x * W <= Q2R x' * Q2R W') by nra.
  apply Rplus_le_compat; [|apply sqrt_up_ge]; autorewrite with q2r; nra.
Qed.
