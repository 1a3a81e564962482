(** A probabilistic automaton that meets the hypotheses of the results on mixing.

    It emits two symbols, and repeats the last one with probability 3/4. Its μ₁ and η are worked out
    exactly, so these examples also show that the definitions give the values found by hand. *)
From Spectral Require Export Mixing.Probabilistic.
From Spectral Require Import Probability.Exponential.

Definition repeater : automaton := {|
  nstates := 2; nsymbols := 2; initial _ := 1 / 2; final _ := 1;
  transition s i j := if Nat.eqb j s then if Nat.eqb i s then 3 / 4 else 1 / 4 else 0 |}.

Example repeater_probabilistic : probabilistic repeater.
Proof.
  split.
  - split; cbn; intros; lra.
  - reflexivity.
  - intros s i j _ _ _. cbn. destruct (Nat.eqb j s), (Nat.eqb i s); lra.
  - intros i [<-|[<-|[]]]; cbn; lra.
Qed.

(** * project.mixing: μ₁ = 1/2, and so μ_k ≤ 2^−k and Σμ ≤ 2 *)

Example mixing_example c : mu_le repeater 1 c <-> 1 / 2 <= c.
Proof.
  destruct (proj1 mixing _ repeater_probabilistic) as (_ & Hrounded & _).
  assert (Hkernel : below_power repeater 1 (kernel repeater)).
  { apply Hrounded. intros i j [<-|[<-|[]]] [<-|[<-|[]]]; cbn; lra. }
  split.
  - intros Hmu. eapply Rle_trans; [|apply (rounded_lower _ Hrounded 1 _ c 0 1 Hkernel); cbn; auto].
    unfold deficit. cbn. rewrite Rmin_right, Rmin_left; lra.
  - intros Hc. apply (rounded_upper _ Hrounded 1 _ c Hkernel).
    intros i j [<-|[<-|[]]] [<-|[<-|[]]]; cbn; unfold Rmin; repeat destruct Rle_dec; lra.
Qed.

Example repeater_geometric : geometric (mu_le repeater) 1 (1 / 2).
Proof.
  destruct (proj1 mixing _ repeater_probabilistic) as (Hpowers & _).
  apply (mu_rate _ Hpowers 1); [lia|lra|lra| |apply mixing_example; lra].
  intros r ->%Nat.lt_1_r. rewrite Rmult_1_l. apply Hpowers.
Qed.

Example repeater_sum : sum_mu_le (mu_le repeater) 2.
Proof. eapply sum_mu_le_weaken; [|apply geometric_sum, repeater_geometric]. lra. Qed.

Example orthant_norms_example : cone_mu_le repeater (orthant repeater) 1 (1 / 2).
Proof. apply (orthant_norms _ repeater_probabilistic), mixing_example, Rle_refl. Qed.

(** * Lemma 2 *)

(** Why [geometric] asks for 1 ≤ C: with one state, every μ_k is 0, but η is never below 1. *)
Example one_state a k T : nstates a = 1%nat -> mu_le a k 0 /\ 1 <= eta (nsymbols a) (weight a) T.
Proof.
  intros Hone. split.
  - split; [lra|]. intros nu. unfold states. rewrite Hone. cbn [seq sum l1_norm]. intros Hzero.
    replace (vec_power a nu k O) with 0; [rewrite Rabs_R0; lra|].
    induction k as [|k IH]; simpl; [lra|].
    unfold vec_mat, states. rewrite Hone. cbn [seq sum]. rewrite <- IH. ring.
  - rewrite <- (Rplus_0_r 1). apply Rplus_le_compat_l, maximum_nonneg.
Qed.

Example lemma2_example T : eta 2 (weight repeater) T <= 4.
Proof.
  eapply Rle_trans; [exact (lemma2 _ _ _ T repeater_probabilistic repeater_geometric)|lra].
Qed.

(** The first symbol moves the law of the second by 1/2. *)
Example repeater_eta : eta 2 (weight repeater) 2 = 3 / 2.
Proof.
  assert (Hsingle : weight repeater [0%nat] = 1 / 2 /\ weight repeater [1%nat] = 1 / 2)
    by (cbn; lra).
  assert (Hcoefficient : eta_coefficient 2 (weight repeater) 2 1 2 = 1 / 2).
  { destruct Hsingle as [Hzero Hone]. apply Rle_antisym.
    - apply maximum_le; [lra|]. intros u [<-|[]].
      apply maximum_le; [lra|]. intros x Hx. apply maximum_le; [lra|]. intros x' Hx'.
      destruct Hx as [<-|[<-|[]]], Hx' as [<-|[<-|[]]]; cbn [app];
        rewrite ?Hzero, ?Hone, indicator_true by lra; cbn; split_Rabs; lra.
    - apply (le_maximum _ _ []), (le_maximum _ _ 0%nat), (le_maximum _ _ 1%nat); [cbn; auto..|].
      cbn [app]. rewrite Hzero, Hone, indicator_true by lra. cbn. split_Rabs; lra. }
  unfold eta, maximum. cbn [seq map fold_right sum Nat.add Nat.sub]. rewrite Hcoefficient.
  rewrite (Rmax_left 0), Rmax_left; lra.
Qed.

(** * Theorem 1, for the number of ones *)

Definition ones (w : word) : R := sum w (fun s => indicator (s = 1%nat)).

Example theorem1_example T eps : 0 < eps ->
  Prob repeater T (fun w => ones w - Expect repeater T ones > eps * INR T)
  <= exp (- 2 * eps ^ 2 * INR T / eta 2 (weight repeater) T ^ 2).
Proof.
  intros Heps. apply (theorem1 2%nat (weight repeater) T ones eps); [| |exact Heps].
  - apply (stochastic_process repeater), probabilistic_stochastic, repeater_probabilistic.
  - apply lipschitz_le. intros u x x' v _ _. unfold ones. rewrite !sum_app. simpl.
    pose proof (indicator_range (x = 1%nat)). pose proof (indicator_range (x' = 1%nat)). lra.
Qed.

(** * The radii at δ = 1/20, on U = V = {ε, 0, 1}, from a million windows on *)

Definition short_words : basis :=
  {| prefixes := [[]; [0]; [1]]%nat; suffixes := [[]; [0]; [1]]%nat |}.

Lemma short_words_valid a : (2 <= nsymbols a)%nat -> valid_basis a short_words.
Proof.
  intros Hsymbols.
  assert (Hdistinct : NoDup (prefixes short_words)) by (repeat constructor; cbn; intuition easy).
  assert (Hover : Forall (word_over (nsymbols a)) (prefixes short_words))
    by (repeat (apply Forall_cons || apply Forall_nil); lia).
  split; try easy. cbn. lia.
Qed.

Lemma sqrt_le_square x r : 0 <= r -> x <= r * r -> sqrt x <= r.
Proof. intros Hr Hx. rewrite <- (sqrt_square r Hr). now apply sqrt_le_1_alt. Qed.

Section Long.
Variables (t : nat) (Hlong : 1000000 <= INR t).

Lemma long_positive : (1 <= t)%nat.
Proof. apply INR_le. simpl. lra. Qed.

Let Hinverse : 0 < / INR t <= / 1000000.
Proof. split; [apply Rinv_0_lt_compat|apply Rinv_le_contravar]; lra. Qed.

Lemma long_deviation : 0 <= deviation 2 t (1 / 20) <= 0.0015.
Proof.
  assert (Hln : ln (1 / (1 / 20)) < 4).
  { rewrite <- (ln_exp 4). apply ln_increasing; [lra|].
    eapply Rlt_le_trans; [|apply (taylor_le_exp 4 3); lra]. unfold E1. simpl. lra. }
  split; [apply sqrt_pos|]. apply sqrt_le_square; [lra|].
  replace (_ / (2 * INR t)) with ((1 + / INR t) * / INR t / 2 * ln (1 / (1 / 20)))
    by (simpl; field; lra).
  apply Rle_trans with ((1 + / INR t) * / INR t / 2 * 4); [apply Rmult_le_compat_l|]; nra.
Qed.

(** Here L = 2, N = 4 and d = 8. *)
Lemma long_theorem3_radius theta spread : 0 < theta < 1 -> sqrt (2 * 1 / (1 - theta)) <= spread ->
  theorem3_radius short_words 4 1 theta t (1 / 20)
  <= (1.5 + spread) * 0.003 + 0.018 / (theta * (1 - theta)).
Proof.
  intros Htheta Hspread. pose proof long_deviation as Hdeviation.
  assert (Hrate : 0 < / (theta * (1 - theta))) by (apply Rinv_0_lt_compat; nra).
  unfold theorem3_radius, entry_radius.
  change (window _) with 2%nat. change (dimension _) with 8%nat.
  apply Rplus_le_compat.
  - apply Rmult_le_compat; auto using Rplus_le_le_0_compat, sqrt_pos.
    + apply Rplus_le_compat; [apply sqrt_le_square; simpl; lra|assumption].
    + apply sqrt_le_square; lra.
  - assert (Hroot : sqrt (INR 8) * deviation 2 t (1 / 20) <= 3 * 0.0015).
    { apply Rmult_le_compat; try apply sqrt_pos; [apply sqrt_le_square; simpl|]; lra. }
    change (INR 2) with 2. unfold Rdiv in *. nra.
Qed.

Lemma long_mass a : stochastic a -> (2 <= nsymbols a)%nat -> mass a short_words t <= 4.
Proof.
  intros Ha Hsymbols. replace 4 with (INR (length_pairs short_words)) by (simpl; lra).
  apply mass_le_length_pairs; auto using short_words_valid, long_positive.
Qed.

Let Hbasis := short_words_valid repeater (le_n 2).
Let Hstochastic := probabilistic_stochastic _ repeater_probabilistic.

Example theorem2_example :
  is_entry_radius repeater short_words t ([0], [1])%nat (1 / 20) (8 * deviation 2 t (1 / 20)).
Proof.
  replace (8 * _) with (entry_radius 2 1 (1 / 2) t (1 / 20)) by (unfold entry_radius; simpl; field).
  apply theorem2; auto using repeater_probabilistic, repeater_geometric, long_positive; [lra|].
  cbn. tauto.
Qed.

Example theorem3_example : is_radius repeater short_words t (1 / 20) 0.09.
Proof.
  apply (is_radius_mono _ _ _ _ (theorem3_radius short_words 4 1 (1 / 2) t (1 / 20)) _ Hstochastic).
  - eapply Rle_trans; [apply (long_theorem3_radius _ 2); [|apply sqrt_le_square]|]; lra.
  - apply strict_is_radius, theorem3;
      auto using repeater_probabilistic, repeater_geometric, long_positive, long_mass. lra.
Qed.

Example sharpened_example : is_radius repeater short_words t (1 / 20) 0.04.
Proof.
  apply (is_radius_mono _ _ _ _ (sharpened_radius short_words 4 2 t (1 / 20)) _ Hstochastic).
  - unfold sharpened_radius. change (window _) with 2%nat. change (dimension _) with 8%nat.
    assert (Hfirst : sqrt ((2 * INR 2 - 1 + 4 * 2) * 4 / INR t) <= 0.007)
      by (apply sqrt_le_square; simpl; lra).
    assert (Hroot : sqrt (INR 8) <= 3) by (apply sqrt_le_square; simpl; lra).
    pose proof long_deviation. change (INR 2) with 2 in *. nra.
  - apply (proj1 sharpened _ repeater_probabilistic);
      auto using repeater_sum, long_positive, long_mass. lra.
Qed.
End Long.
