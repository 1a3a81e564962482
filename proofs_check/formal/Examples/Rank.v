(** The repeater has rank 2, and a long enough trajectory recovers that with probability 0.95.

    On single symbols its stationary block is [3 1; 1 3]/8, with the singular values 1/2 and 1/4. *)
From Spectral Require Import Variance.Radius Rank.LowerBound Rank.Recovery.
From Spectral Require Import Examples.Mixing Examples.Variance.

Definition letters : list word := [[0]; [1]]%nat.
Definition letter_pairs : basis := {| prefixes := letters; suffixes := letters |}.

Local Notation a := repeater.
Local Notation B := letter_pairs.
Local Notation size := (sup_norm repeater).
Local Notation h := (hankel (centre repeater uniform)).
Local Notation radius t := (variance_radius a size uniform contrast letter_pairs t (1 / 20)).
Local Notation bias := (bias_bound a size uniform contrast letter_pairs).

Example letter_pairs_valid : valid_basis a B.
Proof. split; repeat constructor; try easy; now intros [|[]]. Qed.

(** * σ₂(h) = 1/4 *)

(** h is within 1/4 of a constant matrix, which has rank 1. *)
Example weyl_example sigma : singular_value letters letters h 2 sigma -> sigma <= 1 / 4.
Proof.
  intros Hsigma. assert (Htwo : (1 <= 2)%nat) by lia.
  destruct (weyl _ _ letters letters h _ Htwo) as (_ & _ & Hweyl).
  set (change uv := 1 / 4 - h uv).
  destruct (singular_value_exists letters letters (fun uv => h uv + change uv) 2 Htwo)
    as [zero Hzero].
  assert (Hsmall : spectral_norm_le letters letters change (1 / 4)).
  { apply spectral_le_frobenius, norm_le_square; [lra|]. unfold change.
    cbv - [Rplus Rmult Rinv Rminus Rdiv Rle IZR]. lra. }
  pose proof (Hweyl _ _ _ _ Hsmall Hsigma Hzero) as Hnear%Rabs_le_between.
  apply (singular_value_of_product _ _ _ 1 (fun _ _ => 1) (fun _ _ => 1 / 4)) in Hzero;
    [lra| |lia].
  intros. unfold change, dot. cbn [seq sum]. ring.
Qed.

(** Its rows, (1, 1) and (1, −1), are singular vectors of h. *)
Definition hadamard (kw : nat * word) : R := match kw with (1, [1])%nat => -1 | _ => 1 end.

Example compression_example sigma : singular_value letters letters h 2 sigma -> 1 / 4 <= sigma.
Proof.
  intros Hsigma. assert (Htwo : (1 <= 2)%nat) by lia.
  destruct (compression _ Htwo) as (Hcompress & Hdiagonal & Hgram).
  set (P := compressed letters letters hadamard h hadamard).
  destruct (singular_value_exists (seq 0 2) (seq 0 2) P 2 Htwo) as [core Hcore].
  assert (HP : forall k l, In k (seq 0 2) -> In l (seq 0 2) ->
               P (k, l) = if Nat.eqb k l then 1 / (INR k + 1) else 0).
  { intros k l [<-|[<-|[]]] [<-|[<-|[]]]; cbv - [Rplus Rmult Rinv Rminus Rdiv IZR]; lra. }
  assert (Hroot : sqrt 2 * sqrt 2 = 2) by (apply sqrt_sqrt; lra).
  assert (Hnorm : spectral_norm_le (seq 0 2) letters hadamard (sqrt 2)).
  { apply Hgram; [apply sqrt_pos|]. intros k [<-|[<-|[]]]; cbn; split_Rabs; lra. }
  pose proof (Hcompress _ _ _ _ _ _ _ _ _ _ _ Hnorm Hnorm Hcore Hsigma) as Hbelow.
  rewrite Hroot in Hbelow. enough (1 / 2 - 0 <= core) by lra.
  apply (Hdiagonal P); [| |assumption].
  - intros k Hk. rewrite HP by assumption. destruct Hk as [<-|[<-|[]]]; cbn; split_Rabs; lra.
  - apply spectral_le_frobenius. rewrite (norm_ext _ _ (fun _ => 0)), norm_zero; [lra|].
    intros [k l] [Hk Hl]%in_prod_iff. rewrite HP by assumption. cbn [fst snd].
    destruct (Nat.eqb_spec k l); [rewrite indicator_false by tauto|]; ring.
Qed.

Example second_singular_value : singular_value letters letters h 2 (1 / 4).
Proof.
  destruct (singular_value_exists letters letters h 2) as [sigma Hsigma]; [lia|].
  replace (1 / 4) with sigma; auto using Rle_antisym, weyl_example, compression_example.
Qed.

(** * project.rank.upper and project.rank *)

(** The whole space is invariant, so F = B = I meet the hypotheses of the bound by rank(FBᵀ). *)
Example rank_upper_example : rank_le 2 (weight a) 2.
Proof.
  set (identity i j := if Nat.eqb i j then 1 else 0).
  assert (Hspan : forall x, in_span a 2 identity x)
    by (intros x; exists x; intros j [<-|[<-|[]]]; cbn; ring).
  apply (proj1 (proj2 (rank_upper a)) 2%nat identity 2%nat identity 2%nat identity identity);
    now try split.
Qed.

Example no_lasting_bias : lasting_bias a size uniform contrast B = 0.
Proof.
  rewrite <- (norm_zero (entries B)). apply norm_ext. intros. apply no_residual.
Qed.

(** Without a residual, the radius and the bias fall at least as 1/√t. *)
Lemma bounds_at_square k : (1 <= k)%nat ->
  INR k * (2 * radius (k * k) + bias (k * k)) <= 2 * radius 1 + bias 1.
Proof.
  intros Hk%le_INR. change (INR 1) with 1 in Hk.
  enough (INR k * radius (k * k) <= radius 1 /\ INR k * bias (k * k) <= bias 1) by lra.
  unfold variance_radius, variance_growth, bias_bound.
  rewrite no_floor, no_lasting_bias, mult_INR. change (INR 1) with 1.
  pose proof (variance_boundary_nonneg a size uniform contrast B) as Hb.
  pose proof (variance_offset_nonneg a size uniform contrast B (sup_norm_nonneg a)) as He.
  revert Hb He. generalize (variance_boundary a size uniform contrast B) as b.
  generalize (variance_offset a size uniform contrast B) as e.
  generalize (variance_rate a size uniform contrast B) as rate. intros rate e b Hb He. split.
  - assert (Hroot : 0 < sqrt (1 / 20)) by (apply sqrt_lt_R0; lra).
    set (long := sqrt (b ^ 2 + _)). set (short := sqrt (b ^ 2 + _)).
    assert (Hlong : long <= INR k * short).
    { unfold short. rewrite <- (sqrt_square (INR k)), <- sqrt_mult_alt by nra. apply sqrt_le_1_alt.
      assert (0 <= (INR k * INR k - 1) * (b ^ 2 + e)) by (apply Rmult_le_pos; nra). lra. }
    apply (Rmult_le_reg_r (INR k * sqrt (1 / 20))); [nra|]. field_simplify; nra.
  - set (size := norm _ _). assert (0 <= size) by apply norm_nonneg.
    apply (Rmult_le_reg_r (INR k)); [lra|]. field_simplify; nra.
Qed.

Example rank_example :
  has_rank 2 (weight a) 2 /\
  exists first, forall t, (first <= t)%nat ->
  Prob a (horizon B t) (fun w => ~ count_above letters letters (Hhat t w) (radius t) 2) <= 1 / 20.
Proof.
  pose proof (orthant_cone _ repeater_probabilistic) as HK.
  pose proof (orthant_bounds_norm _ repeater_probabilistic) as Hsize.
  pose proof letter_pairs_valid as HB.
  destruct (rank a _ _ uniform contrast B letters 2%nat HK Hsize HB) as [_ Hcentre];
    [apply HB|apply incl_refl|lia|apply rank_upper_example|].
  destruct (Hcentre _ second_singular_value) as (_ & Hrank & _ & Hrecovered). split.
  - apply Hrank. rewrite no_lasting_bias. lra.
  - destruct (INR_unbounded (4 * (2 * radius 1 + bias 1))) as [k Hlarge].
    pose proof (bounds_at_square (S k) (le_n_S _ _ (Nat.le_0_l k))) as Hsmall.
    exists (S k * S k)%nat. intros t Ht. apply (Hrecovered (S k * S k)%nat (radius (S k * S k))).
    + lia.
    + pose proof (pos_INR k). rewrite S_INR in Hsmall. apply (Rmult_lt_reg_l (INR k + 1)); lra.
    + apply variance_radius_decreasing; [apply sup_norm_nonneg|lia|lra].
    + apply (variance_is_radius a (orthant a)); assumption || lia || lra.
Qed.
