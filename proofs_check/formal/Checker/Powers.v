(** Bounds on μ_k from powers of A that are rounded down to multiples of 1/scale.

    Every matrix that is formed lies between 0 and the true power, so Dobrushin's formula on it
    bounds μ_k from above. The order of the products is that of docs/reference/certificate.md. *)
From Spectral Require Export Checker.Model.
Local Open Scope R_scope.

(** The scale, and the distance of each listed exponent from the one before it (at first 1). *)
Record powers_witness := { powers_scale : positive; powers_gaps : list positive }.

(** [(gap, c)] says μ_k ≤ c, where k is the sum of the gaps so far. *)
Definition checkpoint : Type := positive * Q.

Fixpoint checkpoints_hold (mu : nat -> R -> Prop) (start : nat) (points : list checkpoint) : Prop :=
  match points with
  | [] => True
  | (gap, c) :: later =>
      mu (start + Pos.to_nat gap)%nat (Q2R c) /\ checkpoints_hold mu (start + Pos.to_nat gap) later
  end.

(** * The computation *)

Section Code.
Variables (n : nat) (scale : positive).

(** The numerators of a matrix. *)
Definition zmatrix := list (list Z).
Definition zentry (M : zmatrix) (i j : nat) : Z := nth j (nth i M []) 0%Z.
Definition zrows (M : zmatrix) : zmatrix := tabulate n (fun i => tabulate n (zentry M i)).

Definition rounded (A : qmatrix) : zmatrix :=
  tabulate n (fun i => tabulate n (fun j => floor_at scale (qentry A i j))).

Definition product (M N : zmatrix) : zmatrix :=
  let columns := tabulate n (fun j => tabulate n (fun l => zentry N l j)) in
  map (fun row => map (fun column => zdot row column / Zpos scale)%Z columns) (zrows M).

(** The next [count] of M², M⁴, M⁸, …. *)
Fixpoint squares (count : nat) (M : zmatrix) : list zmatrix :=
  match count with
  | O => []
  | S count => let square := product M M in square :: squares count square
  end.

(** M^k. The squares in [known] are not computed again. *)
Fixpoint power (k : positive) (M : zmatrix) (known : list zmatrix) : zmatrix :=
  let square (_ : unit) := match known with [] => product M M | square :: _ => square end in
  match k with
  | xH => M
  | xO half => power half (square tt) (tl known)
  | xI half => product (power half (square tt) (tl known)) M
  end.

(** The greatest value of [f] on a pair of rows, and at least 0. *)
Definition over_pairs (f : list Z -> list Z -> Z) (M : zmatrix) : Q :=
  let rows := zrows M in
  qlargest 0 rows (fun row => qlargest 0 rows (fun other => Qmake (f row other) scale)).

Definition missing (row other : list Z) : Z := (Zpos scale - zsum_with Z.min row other)%Z.
Definition mu_above : zmatrix -> Q := over_pairs missing.
(** What a row misses of itself is its deficit. *)
Definition mu_below : zmatrix -> Q :=
  over_pairs (fun row other => missing row other - missing row row - missing other other)%Z.

Fixpoint later_checkpoints (step : positive -> zmatrix) (M : zmatrix) (gaps : list positive) :=
  match gaps with
  | [] => []
  | gap :: gaps =>
      let next := product M (step gap) in (gap, mu_above next) :: later_checkpoints step next gaps
  end.

Definition checkpoints (first : zmatrix) (gaps : list positive) : list checkpoint :=
  let known := squares (pred (Pos.size_nat (fold_left Pos.max gaps xH))) first in
  (xH, mu_above first) :: later_checkpoints (fun gap => power gap first known) first gaps.
End Code.

(** * Its soundness *)

Section Soundness.
Variables (m : model) (scale : positive).
Let a := denote m.
Let n := state_count m.
Hypothesis Hprobabilistic : probabilistic a.
Hypothesis Hrounded : rounded_powers a.

Definition scaled (M : zmatrix) : matrix := fun i j => IZR (zentry M i j) / IZR (Zpos scale).
Definition below (k : nat) (M : zmatrix) : Prop := below_power a k (scaled M).

Lemma zentry_tabulate f i j : In i (states a) -> In j (states a) ->
  zentry (tabulate n (fun i => tabulate n (f i))) i j = f i j.
Proof. intros Hi Hj. unfold zentry. now rewrite !nth_tabulate. Qed.

Lemma floor_between x : 0 <= Q2R x -> 0 <= IZR (floor_at scale x) / IZR (Zpos scale) <= Q2R x.
Proof.
  intros Hx. split; [|apply round_down_le]. pose proof (IZR_positive scale) as Hscale.
  apply Rle_mult_inv_pos; [|assumption]. apply IZR_le.
  enough (-1 < floor_at scale x)%Z by lia. apply lt_IZR.
  pose proof (floor_at_bounds scale x). nra.
Qed.

Lemma rounded_below : below 1 (rounded n scale (qkernel m)).
Proof.
  apply (rounded_kernel a Hrounded). intros i j Hi Hj. unfold scaled, rounded.
  rewrite zentry_tabulate by assumption. unfold a. rewrite <- denote_qkernel by assumption.
  apply floor_between. rewrite Q2R_qentry, denote_qkernel by assumption.
  apply sum_nonneg. intros s Hs. now apply Hprobabilistic.
Qed.

Lemma product_below j k M N : below j M -> below k N -> below (j + k) (product n scale M N).
Proof.
  intros HM HN. apply (rounded_product a Hrounded j k _ _ _ HM HN). intros i l Hi Hl.
  pose proof (IZR_positive scale) as Hscale.
  set (total := zsum (states a) (fun x => zentry M i x * zentry N x l)%Z).
  assert (Hexact : vec_mat a (scaled M i) (scaled N) l = Q2R (Qmake total (scale * scale))).
  { rewrite Q2R_make, Pos2Z.inj_mul, mult_IZR. unfold total, Rdiv.
    rewrite IZR_zsum, <- sum_scale_r. apply sum_ext. intros x _.
    unfold scaled. rewrite mult_IZR. field. lra. }
  pose proof @nth_tabulate as Hnth. unfold tabulate in Hnth.
  assert (Hentry : zentry (product n scale M N) i l = floor_at scale (Qmake total (scale * scale))).
  { unfold zentry at 1, product, zrows, floor_at. cbn [Qnum Qden].
    rewrite Pos2Z.inj_mul, Z.div_mul_cancel_r by easy. unfold tabulate. rewrite map_map.
    rewrite Hnth, map_map, Hnth, zdot_map by assumption. reflexivity. }
  unfold scaled at 1 2. rewrite Hentry, Hexact. apply floor_between. rewrite <- Hexact.
  apply sum_nonneg. intros x Hx. apply Rmult_le_pos; [now apply HM|now apply HN].
Qed.

Lemma power_below k : forall count j M,
  below j M -> below (Pos.to_nat k * j) (power n scale k M (squares n scale count M)).
Proof.
  assert (Hnext : forall count M,
    match squares n scale count M with [] => product n scale M M | square :: _ => square end
    = product n scale M M /\
    tl (squares n scale count M) = squares n scale (pred count) (product n scale M M)).
  { now intros [|count] M. }
  induction k as [k IH|k IH|]; intros count j M HM; cbn [power];
    try destruct (Hnext count M) as [-> ->].
  - replace (Pos.to_nat k~1 * j)%nat with (Pos.to_nat k * (j + j) + j)%nat by lia.
    auto using product_below.
  - replace (Pos.to_nat k~0 * j)%nat with (Pos.to_nat k * (j + j))%nat by lia.
    auto using product_below.
  - now rewrite Nat.mul_1_l.
Qed.

Lemma missing_overlap M i j :
  IZR (missing scale (tabulate n (zentry M i)) (tabulate n (zentry M j))) / IZR (Zpos scale)
  = 1 - overlap a (scaled M) i j.
Proof.
  pose proof (IZR_positive scale) as Hscale. unfold missing, tabulate.
  rewrite zsum_with_map, minus_IZR, IZR_zsum. unfold Rdiv.
  rewrite Rmult_minus_distr_r, Rinv_r, <- sum_scale_r by lra. f_equal.
  apply sum_ext. intros l _. unfold scaled. apply Rinv_0_lt_compat in Hscale.
  destruct (Z.min_spec (zentry M i l) (zentry M j l)) as [[H%IZR_lt ->]|[H%IZR_le ->]].
  - rewrite Rmin_left; nra.
  - rewrite Rmin_right; nra.
Qed.

Lemma mu_above_sound k M : below k M -> mu_le a k (Q2R (mu_above n scale M)).
Proof.
  intros HM. apply (rounded_upper a Hrounded k _ _ HM). intros i j Hi Hj.
  rewrite <- missing_overlap, <- Q2R_make. unfold mu_above, over_pairs.
  pose proof (in_map (fun i => tabulate n (zentry M i)) (states a)) as Hrow.
  eapply Rle_trans; [|apply (qlargest_ge _ _ _ (Hrow i Hi))].
  apply (qlargest_ge _ (fun other => Qmake (missing scale _ other) scale) _ (Hrow j Hj)).
Qed.

Lemma mu_below_sound k M c : below k M -> mu_le a k c -> Q2R (mu_below n scale M) <= c.
Proof.
  intros HM Hc. assert (Hzero : Q2R 0 <= c) by (rewrite RMicromega.Q2R_0; apply Hc).
  apply qlargest_le; [|assumption]. intros row (i & <- & Hi)%in_map_iff.
  apply qlargest_le; [|assumption]. intros other (j & <- & Hj)%in_map_iff.
  assert (Hdeficit : forall i, deficit a (scaled M) i = 1 - overlap a (scaled M) i i).
  { intros x. unfold deficit. f_equal. apply sum_ext. intros l _. now rewrite Rmin_left by lra. }
  pose proof (rounded_lower a Hrounded k _ c i j HM Hc Hi Hj) as Hlower.
  rewrite !Hdeficit, <- !missing_overlap in Hlower. rewrite Q2R_make, !minus_IZR. lra.
Qed.

Theorem checkpoints_sound first gaps :
  below 1 first -> checkpoints_hold (mu_le a) 0 (checkpoints n scale first gaps).
Proof.
  intros Hfirst. split; [now apply mu_above_sound|]. change (0 + Pos.to_nat 1)%nat with 1%nat.
  set (step := fun gap => power n scale gap first _).
  assert (Hstep : forall gap, below (Pos.to_nat gap) (step gap)).
  { intros gap. rewrite <- (Nat.mul_1_r (Pos.to_nat gap)). now apply power_below. }
  clearbody step. revert first Hfirst. generalize 1%nat.
  induction gaps as [|gap gaps IH]; intros k M HM; [exact I|].
  split; auto using mu_above_sound, product_below.
Qed.
End Soundness.
