(** Exact rational arithmetic for the checker, and its reading in the reals.

    The numbers are the standard library's [Q]. Its own addition multiplies the denominators, which
    makes long sums enormous, so [qadd] takes their least common multiple instead.
    [autorewrite with q2r] pushes [Q2R] through every operation of this file. *)
From Coq Require Export ZArith QArith Qreals Reals List Bool Lia Lra.
Export ListNotations.
Close Scope Q_scope.
Local Open Scope R_scope.

(** * Operations *)

(** Where a rational is expected, and inside [( … )%q], the signs + − * / mean these operations. *)
Declare Scope checker_scope.
Delimit Scope checker_scope with q.
Bind Scope checker_scope with Q.

Definition qint (z : Z) : Q := Qmake z 1.
Definition qnat (n : nat) : Q := qint (Z.of_nat n).

(** Euclid's algorithm. If the fuel runs out, 1 is still a common divisor. *)
Fixpoint common_divisor (fuel : nat) (a b : Z) : Z :=
  match fuel with
  | O => 1%Z
  | S fuel => if (b =? 0)%Z then a else common_divisor fuel b (a mod b)
  end.
Definition euclid_fuel : nat := 100 * 100.

Definition qadd (x y : Q) : Q :=
  let (a, d) := x in let (b, e) := y in
  if (Zpos d =? Zpos e)%Z then Qmake (a + b) d
  else if (a =? 0)%Z then y
  else if (b =? 0)%Z then x
  else let g := common_divisor euclid_fuel (Zpos d) (Zpos e) in
       let k := (Zpos e / g)%Z in
       Qmake (a * k + b * (Zpos d / g)) (Z.to_pos (Zpos d * k)).
Definition qsub (x y : Q) : Q := qadd x (Qopp y).
Definition qmul (x y : Q) : Q := Qmult x y.
(** Division by zero gives zero, as it does in [R]. *)
Definition qdiv (x y : Q) : Q := Qmult x (Qinv y).
Definition qle (x y : Q) : bool := Qle_bool x y.
Definition qlt (x y : Q) : bool := negb (qle y x).
Definition qeq (x y : Q) : bool := qle x y && qle y x.
Definition qmax (x y : Q) : Q := if qle x y then y else x.
Definition qmin (x y : Q) : Q := if qle x y then x else y.
Definition qabs (x : Q) : Q := Qmake (Z.abs (Qnum x)) (Qden x).

(** Fixed point: the whole numbers next to [scale * x]. *)
Definition floor_at (scale : positive) (x : Q) : Z := (Qnum x * Zpos scale / Zpos (Qden x))%Z.
Definition ceil_at (scale : positive) (x : Q) : Z := (- floor_at scale (Qopp x))%Z.
Definition round_down (scale : positive) (x : Q) : Q := Qmake (floor_at scale x) scale.
Definition round_up (scale : positive) (x : Q) : Q := Qmake (ceil_at scale x) scale.
(** 2^bits, or 1 if [bits] is negative. *)
Definition two_to (bits : Z) : positive := Z.to_pos (Z.shiftl 1 bits).

Infix "+" := qadd : checker_scope.
Infix "-" := qsub : checker_scope.
Infix "*" := qmul : checker_scope.
Infix "/" := qdiv : checker_scope.
Notation "0" := (Qmake 0 1) : checker_scope.
Notation "1" := (Qmake 1 1) : checker_scope.

(** * Their meaning *)

Lemma IZR_positive p : 0 < IZR (Zpos p).
Proof. now apply IZR_lt. Qed.

Lemma Q2R_make a d : Q2R (Qmake a d) = IZR a / IZR (Zpos d).
Proof. reflexivity. Qed.

Lemma Q2R_qint z : Q2R (qint z) = IZR z.
Proof. unfold Q2R; simpl. field. Qed.

Lemma Q2R_qnat n : Q2R (qnat n) = INR n.
Proof. unfold qnat. now rewrite Q2R_qint, INR_IZR_INZ. Qed.

Lemma common_divisor_spec fuel : forall a b, (0 < a)%Z -> (0 <= b)%Z ->
  let g := common_divisor fuel a b in (0 < g /\ (g | a) /\ (g | b))%Z.
Proof.
  induction fuel as [|fuel IH]; intros a b Ha Hb; simpl.
  - repeat split; apply Z.divide_1_l.
  - destruct (Z.eqb_spec b 0) as [->|Hnonzero].
    + auto using Z.divide_refl, Z.divide_0_r.
    + destruct (IH b (a mod b)%Z) as (Hg & Hgb & Hrest); [lia|apply Z.mod_pos_bound; lia|].
      repeat split; auto. rewrite (Z.div_mod a b) at 2 by assumption.
      auto using Z.divide_add_r, Z.divide_mul_l.
Qed.

Lemma Q2R_qadd x y : Q2R (qadd x y) = Q2R x + Q2R y.
Proof.
  destruct x as [a d], y as [b e]. unfold qadd. generalize euclid_fuel. intros fuel.
  destruct (Z.eqb_spec (Zpos d) (Zpos e)) as [[= ->]|_].
  { rewrite !Q2R_make, plus_IZR. lra. }
  destruct (Z.eqb_spec a 0) as [->|_]; [rewrite !Q2R_make; lra|].
  destruct (Z.eqb_spec b 0) as [->|_]; [rewrite !Q2R_make; lra|].
  destruct (common_divisor_spec fuel (Zpos d) (Zpos e)) as (Hg & [j Hd] & [k He]); try lia.
  set (g := common_divisor _ _ _) in *. clearbody g. cbv zeta.
  rewrite !Q2R_make, Hd, He, !Z.div_mul by lia.
  assert (Hj : (0 < j)%Z) by nia. assert (Hk : (0 < k)%Z) by nia.
  rewrite Z2Pos.id by nia. rewrite plus_IZR, !mult_IZR.
  apply IZR_lt in Hg, Hj, Hk. field. lra.
Qed.

Lemma Q2R_qsub x y : Q2R (qsub x y) = Q2R x - Q2R y.
Proof. unfold qsub. now rewrite Q2R_qadd, Q2R_opp. Qed.

Lemma Q2R_qmul x y : Q2R (qmul x y) = Q2R x * Q2R y.
Proof. apply Q2R_mult. Qed.

Lemma Q2R_qdiv x y : Q2R (qdiv x y) = Q2R x / Q2R y.
Proof.
  unfold qdiv, Rdiv. rewrite Q2R_mult. f_equal.
  destruct (Qeq_dec y 0) as [Hzero|Hnonzero]; [|now apply Q2R_inv].
  rewrite (Qeq_eqR (Qinv y) 0), (Qeq_eqR y 0), RMicromega.Q2R_0, Rinv_0; auto. now rewrite Hzero.
Qed.

Lemma qle_iff x y : qle x y = true <-> Q2R x <= Q2R y.
Proof. unfold qle. rewrite Qle_bool_iff. split; [apply Qle_Rle|apply Rle_Qle]. Qed.

Lemma qle_spec x y : BoolSpec (Q2R x <= Q2R y) (Q2R y < Q2R x) (qle x y).
Proof.
  destruct (qle x y) eqn:E; constructor; [now apply qle_iff|].
  apply Rnot_le_lt. rewrite <- qle_iff. congruence.
Qed.

Lemma qlt_iff x y : qlt x y = true <-> Q2R x < Q2R y.
Proof. unfold qlt. destruct (qle_spec y x); simpl; split; intros; (easy || lra). Qed.

Lemma qeq_iff x y : qeq x y = true <-> Q2R x = Q2R y.
Proof. unfold qeq. rewrite andb_true_iff, !qle_iff. lra. Qed.

Lemma Q2R_qmax x y : Q2R (qmax x y) = Rmax (Q2R x) (Q2R y).
Proof. unfold qmax, Rmax. destruct (qle_spec x y), Rle_dec; lra. Qed.

Lemma Q2R_qmin x y : Q2R (qmin x y) = Rmin (Q2R x) (Q2R y).
Proof. unfold qmin, Rmin. destruct (qle_spec x y), Rle_dec; lra. Qed.

Lemma Q2R_qabs x : Q2R (qabs x) = Rabs (Q2R x).
Proof.
  unfold Q2R; simpl. rewrite Rabs_mult, abs_IZR, (Rabs_pos_eq (/ _)); [reflexivity|].
  left. apply Rinv_0_lt_compat, IZR_positive.
Qed.

#[export] Hint Rewrite Q2R_qint Q2R_qnat Q2R_qadd Q2R_qsub Q2R_qmul Q2R_qdiv Q2R_opp
  Q2R_qmax Q2R_qmin Q2R_qabs RMicromega.Q2R_0 RMicromega.Q2R_1 : q2r.

(** * Rounding *)

Lemma Zdiv_bounds a d : IZR a / IZR (Zpos d) - 1 < IZR (a / Zpos d) <= IZR a / IZR (Zpos d).
Proof.
  pose proof (IZR_positive d) as Hd.
  pose proof (Z.mul_div_le a (Zpos d) eq_refl) as Hbelow%IZR_le.
  pose proof (Z.mul_succ_div_gt a (Zpos d) eq_refl) as Habove%IZR_lt.
  rewrite mult_IZR, ?succ_IZR in *.
  assert (IZR a = IZR (Zpos d) * (IZR a / IZR (Zpos d))) by (field; lra). split; nra.
Qed.

Lemma floor_at_bounds scale x :
  Q2R x * IZR (Zpos scale) - 1 < IZR (floor_at scale x) <= Q2R x * IZR (Zpos scale).
Proof.
  pose proof (Zdiv_bounds (Qnum x * Zpos scale) (Qden x)) as H.
  rewrite mult_IZR in H. unfold floor_at, Q2R. lra.
Qed.

Lemma ceil_at_bounds scale x :
  Q2R x * IZR (Zpos scale) <= IZR (ceil_at scale x) < Q2R x * IZR (Zpos scale) + 1.
Proof.
  pose proof (floor_at_bounds scale (Qopp x)) as H.
  unfold ceil_at. rewrite Q2R_opp in H. rewrite opp_IZR. lra.
Qed.

Lemma round_down_le scale x : Q2R (round_down scale x) <= Q2R x.
Proof.
  pose proof (floor_at_bounds scale x). pose proof (IZR_positive scale).
  apply Rmult_le_reg_r with (IZR (Zpos scale)); [assumption|].
  unfold round_down. rewrite Q2R_make. field_simplify; lra.
Qed.

Lemma round_up_ge scale x : Q2R x <= Q2R (round_up scale x).
Proof.
  pose proof (ceil_at_bounds scale x). pose proof (IZR_positive scale).
  apply Rmult_le_reg_r with (IZR (Zpos scale)); [assumption|].
  unfold round_up. rewrite Q2R_make. field_simplify; lra.
Qed.
