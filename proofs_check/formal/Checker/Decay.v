(** Σμ and (C, θ), from bounds on μ_k at a few checkpoints.

    Between two checkpoints the earlier bound holds. Both computations walk along the checkpoints
    and keep a fact about all the powers passed, which [few_powers] turns into one about all. *)
From Spectral Require Export Checker.Powers.
Local Open Scope R_scope.

(** * Σμ *)

(** (Σ_{r<K} μ_r)/(1 − μ_K) at each checkpoint K with μ_K < 1. *)
Fixpoint sum_bounds (partial held : Q) (points : list checkpoint) : list Q :=
  match points with
  | [] => []
  | (gap, c) :: later =>
      let partial := (partial + qint (Zpos gap) * held)%q in
      let others := sum_bounds partial c later in
      if qlt c 1 then (partial / (1 - c))%q :: others else others
  end.

(** The least member of a list, if it has one, as a list. *)
Definition least_of (xs : list Q) : list Q :=
  match xs with [] => [] | x :: rest => [fold_left qmin rest x] end.

Definition sum_bound (points : list checkpoint) : list Q := least_of (sum_bounds 0 1 points).

(** * C and θ *)

Record rate_witness := { rate_power : positive; rate_theta : Q }.

Definition power_grid : positive := two_to 384.
Definition power_limit : Q := qint (Zpos (two_to 10000)).

(** At least x^k, or nothing if that is enormous. *)
Fixpoint power_up (x : Q) (k : positive) : option Q :=
  let square_times factor half :=
    match half with
    | Some y => if qle y power_limit then Some (round_up power_grid (y * y * factor)) else None
    | None => None
    end in
  match k with
  | xH => Some x
  | xO half => square_times 1%q (power_up x half)
  | xI half => square_times x (power_up x half)
  end.

(** At least c/θ^k. *)
Definition over_power (c theta : Q) (k : N) : option Q :=
  match k with
  | N0 => Some c
  | Npos k => if qeq c 0 then Some c else option_map (qmul c) (power_up (1 / theta) k)
  end.

(** Whether c ≤ θ^k. *)
Definition within_power (c theta : Q) (k : N) : bool :=
  match over_power c theta k with Some ratio => qle ratio 1 | None => false end.

(** max_{r<K} μ_r/θ^r, provided that K is a checkpoint and μ_K ≤ θ^K. *)
Fixpoint constant (K : N) (theta : Q) (start : N) (held C : Q) (points : list checkpoint) :=
  match points with
  | [] => None
  | (gap, c) :: later =>
      let next := (start + Npos gap)%N in
      match over_power held theta (next - 1) with
      | None => None
      | Some ratio =>
          if (next <? K)%N then constant K theta next c (qmax C ratio) later
          else if (next =? K)%N && within_power c theta next then Some (qmax C ratio)
          else None
      end
  end.

(** ** Guesses at θ, about which nothing is proved *)

Fixpoint bound_at (K : Z) (points : list checkpoint) : Q :=
  match points with
  | [] => 1%q
  | (gap, c) :: later => if (K <=? Zpos gap)%Z then c else bound_at (K - Zpos gap) later
  end.

(** The least θ with c ≤ θ^K, by bisection. It lies above [low]/[scale], by at most 1/[scale]. *)
Fixpoint root_up (fuel : nat) (c : Q) (K : N) (low : Z) (scale : positive) : Q :=
  match fuel with
  | O => Qmake (low + 1) scale
  | S fuel =>
      let middle := (2 * low + 1)%Z in
      let enough := within_power c (Qmake middle (2 * scale)) K in
      root_up fuel c K (if enough then 2 * low else middle) (2 * scale)
  end.

(** 10^z, where x has z zeros after the decimal point. *)
Fixpoint leading_zeros (fuel : nat) (x : Q) : positive :=
  match fuel with
  | S fuel => if qlt x (Qmake 1 10) then 10 * leading_zeros fuel (x * qint 10) else 1
  | O => 1
  end%positive.

(** The certificate's θ is max(theta, μ_K^(1/K)), perhaps rounded up to 12 or 13 digits. The radii
    do not move one way with θ, so all three numbers are tried. *)
Definition candidate_rates (w : rate_witness) (points : list checkpoint) : list Q :=
  let K := rate_power w in
  let c := bound_at (Zpos K) points in
  let theta :=
    if (K =? 1)%positive then qmax (rate_theta w) c
    else if qlt 0 (rate_theta w) && within_power c (rate_theta w) (Npos K) then rate_theta w
    else root_up 320 c (Npos K) 0 1 in
  let zeros := leading_zeros 200 (if qlt (Qmake 99 100) theta then 1 - theta else theta) in
  let next_multiple scale := Qmake (floor_at scale theta + 1) scale in
  if qlt 0 theta
  then [theta; next_multiple (zeros * 10 ^ 12)%positive; next_multiple (zeros * 10 ^ 13)%positive]
  else [].

(** Pairs (C, θ). *)
Definition rates (w : rate_witness) (points : list checkpoint) : list (Q * Q) :=
  flat_map (fun theta =>
    if qlt 0 theta && qlt theta 1 then
      match constant (Npos (rate_power w)) theta 0 1 1 points with
      | Some C => [(C, theta)]
      | None => []
      end
    else []) (candidate_rates w points).

(** * Soundness *)

Lemma least_of_in xs x : In x (least_of xs) -> In x xs.
Proof.
  destruct xs as [|first rest]; [easy|]. intros [<-|[]]. revert first.
  induction rest as [|y rest IH]; intros first; [now left|]. cbn [fold_left].
  destruct (IH (qmin first y)) as [<-|Hin]; [|now do 2 right].
  unfold qmin. destruct (qle first y); simpl; auto.
Qed.

Lemma power_up_ge x k : 0 <= Q2R x ->
  forall y, power_up x k = Some y -> Q2R x ^ Pos.to_nat k <= Q2R y.
Proof.
  intros Hx. induction k as [k IH|k IH|]; intros y; cbn [power_up].
  3: { intros [= <-]. simpl. lra. }
  all: destruct (power_up x k) as [half|]; [|easy]; destruct (qle half power_limit); [|easy].
  all: generalize power_grid; intros grid [= <-]; specialize (IH half eq_refl).
  all: eapply Rle_trans; [|apply round_up_ge]; autorewrite with q2r.
  all: pose proof (pow_le _ (Pos.to_nat k) Hx) as Hpower.
  all: assert (Hsquare : Q2R x ^ (2 * Pos.to_nat k) <= Q2R half * Q2R half)
         by (rewrite Nat.mul_comm, pow_mult; nra).
  - rewrite Pos2Nat.inj_xI. cbn [pow]. nra.
  - rewrite Pos2Nat.inj_xO. lra.
Qed.

Lemma over_power_ge c theta k ratio : 0 <= Q2R c -> 0 < Q2R theta ->
  over_power c theta k = Some ratio -> Q2R c <= Q2R ratio * Q2R theta ^ N.to_nat k.
Proof.
  intros Hc Htheta. destruct k as [|k]; cbn [over_power N.to_nat]; [intros [= <-]; simpl; lra|].
  destruct (qeq c 0) eqn:Hzero.
  { intros [= <-]. apply qeq_iff in Hzero. rewrite Hzero, RMicromega.Q2R_0. lra. }
  destruct (power_up (1 / theta) k) as [y|] eqn:Hy; [|easy]. intros [= <-].
  apply power_up_ge in Hy; autorewrite with q2r in *; [|apply Rle_mult_inv_pos; lra].
  pose proof (pow_lt _ (Pos.to_nat k) Htheta) as Hpower.
  assert (Hone : (1 / Q2R theta) ^ Pos.to_nat k * Q2R theta ^ Pos.to_nat k = 1).
  { rewrite <- Rpow_mult_distr. replace (1 / _ * _) with 1 by (field; lra). apply pow1. }
  assert (1 <= Q2R y * Q2R theta ^ Pos.to_nat k) by nra. nra.
Qed.

Lemma pow_antitone x j k : 0 <= x <= 1 -> (j <= k)%nat -> x ^ k <= x ^ j.
Proof.
  intros Hx Hjk. induction Hjk as [|k _ IH]; [lra|]. pose proof (pow_le x k). simpl. nra.
Qed.

Section Soundness.
Variable mu : nat -> R -> Prop.
Hypothesis Hmu : few_powers mu.
Hypothesis Hnonneg : forall k c, mu k c -> 0 <= c.

Lemma sum_bounds_sound points : forall start partial held b total,
  checkpoints_hold mu start points -> mu start (Q2R held) ->
  (forall r, (r < start)%nat -> mu r (b r)) -> sum (seq 0 start) b = Q2R partial ->
  In total (sum_bounds partial held points) -> sum_mu_le mu (Q2R total).
Proof.
  induction points as [|[gap c] later IH]; [easy|].
  intros start partial held b total [Hc Hlater] Hheld Hb Hpartial. cbn [sum_bounds].
  set (next := (start + Pos.to_nat gap)%nat) in *.
  set (extended := fun r => if (r <? start)%nat then b r else Q2R held).
  assert (Hextended : forall r, (r < next)%nat -> mu r (extended r)).
  { intros r _. unfold extended. destruct (Nat.ltb_spec r start); [auto|].
    apply (mu_monotone mu Hmu start r (Q2R held)); auto using Rle_refl. }
  assert (Hsum : sum (seq 0 next) extended = Q2R (partial + qint (Zpos gap) * held)%q).
  { unfold next. rewrite sum_range_add, (sum_ext _ extended b), (sum_ext (seq 0 (Pos.to_nat gap)) _
      (fun _ => Q2R held)), sum_const, seq_length, INR_IZR_INZ, positive_nat_Z, Hpartial.
    - now autorewrite with q2r.
    - intros r _. unfold extended. destruct (Nat.ltb_spec (start + r) start); [lia|reflexivity].
    - intros r Hr%in_range%Nat.ltb_lt. unfold extended. now rewrite Hr. }
  destruct (qlt c 1) eqn:Hcontracts; [intros [<-|Hin]|intros Hin]; try (eapply IH; eassumption).
  apply qlt_iff in Hcontracts. rewrite Q2R_qdiv, <- Hsum. autorewrite with q2r in *.
  apply (mu_sum mu Hmu); auto. lia.
Qed.

Theorem sum_bound_sound points total :
  checkpoints_hold mu 0 points -> In total (sum_bound points) -> sum_mu_le mu (Q2R total).
Proof.
  intros Hpoints Hin%least_of_in.
  apply (sum_bounds_sound points 0 0 1 (fun _ => 1)); autorewrite with q2r; try easy. apply Hmu.
Qed.

Lemma constant_sound K theta points : 0 < Q2R theta < 1 -> forall start held C result,
  checkpoints_hold mu (N.to_nat start) points -> mu (N.to_nat start) (Q2R held) -> 1 <= Q2R C ->
  (forall r, (r < N.to_nat start)%nat -> mu r (Q2R C * Q2R theta ^ r)) ->
  constant K theta start held C points = Some result -> geometric mu (Q2R result) (Q2R theta).
Proof.
  intros Htheta. induction points as [|[gap c] later IH]; [easy|].
  intros start held C result Hpoints Hheld HC Hpassed. cbn [constant checkpoints_hold] in *.
  set (next := (start + Npos gap)%N).
  replace (N.to_nat start + Pos.to_nat gap)%nat with (N.to_nat next) in Hpoints by lia.
  destruct Hpoints as [Hc Hlater].
  destruct (over_power held theta (next - 1)) as [ratio|] eqn:Hratio; [|easy].
  apply over_power_ge in Hratio; [|eauto|lra].
  assert (Hmax : Q2R C <= Q2R (qmax C ratio) /\ Q2R ratio <= Q2R (qmax C ratio)).
  { rewrite Q2R_qmax. auto using Rmax_l, Rmax_r. }
  assert (Hcovered : forall r,
    (r < N.to_nat next)%nat -> mu r (Q2R (qmax C ratio) * Q2R theta ^ r)).
  { intros r Hr. pose proof (pow_lt _ r (proj1 Htheta)).
    destruct (Nat.lt_ge_cases r (N.to_nat start)) as [Hbefore|Hafter].
    - apply (mu_monotone mu Hmu r r (Q2R C * Q2R theta ^ r)); auto. nra.
    - apply (mu_monotone mu Hmu (N.to_nat start) r (Q2R held)); auto.
      pose proof (pow_lt _ (N.to_nat (next - 1)) (proj1 Htheta)).
      assert (Q2R theta ^ N.to_nat (next - 1) <= Q2R theta ^ r) by (apply pow_antitone; [lra|lia]).
      nra. }
  destruct (next <? K)%N; [apply IH; auto; lra|].
  destruct (next =? K)%N; [|easy]. unfold within_power.
  destruct (over_power c theta next) as [last|] eqn:Hlast; [|easy].
  destruct (qle_spec last 1) as [Hwithin|]; [|easy]. intros [= <-].
  apply over_power_ge in Hlast; [|eauto|lra]. rewrite RMicromega.Q2R_1 in Hwithin.
  apply (mu_rate mu Hmu (N.to_nat next)); auto; [lia|lra|].
  apply (mu_monotone mu Hmu (N.to_nat next) _ (Q2R c)); auto.
  pose proof (pow_lt _ (N.to_nat next) (proj1 Htheta)). nra.
Qed.

Theorem rates_sound w points C theta : checkpoints_hold mu 0 points ->
  In (C, theta) (rates w points) -> geometric mu (Q2R C) (Q2R theta).
Proof.
  intros Hpoints (candidate & _ & Hin)%in_flat_map.
  destruct (qlt 0 candidate && qlt candidate 1) eqn:Hrange; [|easy].
  rewrite andb_true_iff, !qlt_iff in Hrange. autorewrite with q2r in Hrange.
  destruct (constant _ _ _ _ _ _) as [found|] eqn:Hfound; [|easy]. destruct Hin as [[= <- <-]|[]].
  apply (constant_sound _ _ _ Hrange) in Hfound; autorewrite with q2r; try easy; [apply Hmu|lra].
Qed.
End Soundness.
