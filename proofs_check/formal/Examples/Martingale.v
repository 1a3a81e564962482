(** The hypotheses of the martingale radius hold for a real automaton, with either Δ.

    The block is the one word 00 of the automaton that repeats its symbol with probability 3/4. The
    witness solves Poisson's equation exactly, and every bound below is attained. *)
From Spectral Require Import Martingale.Decomposition Examples.Mixing.

Definition double_zero : basis := {| prefixes := [[0%nat]]; suffixes := [[0%nat]] |}.
Local Notation chain := (window_chain repeater double_zero).
Local Notation p := (fun _ : nat => 1 / 2).
Local Notation G := (fun i j : nat => if Nat.eqb i j then 1 else -1).

Lemma double_zero_valid : valid_basis repeater double_zero.
Proof. split; cbn; try easy; repeat constructor; easy. Qed.

Lemma repeater_moves q : hidden_moves repeater q = [(0, 0); (1, 1)]%nat.
Proof.
  unfold hidden_moves. cbn. destruct (Nat.eqb q 0), (Nat.eqb q 1);
    repeat (destruct (Rlt_dec _ _); try lra); reflexivity.
Qed.

(** The hidden state is the last symbol, so only two of the four pairs can occur. *)
Example repeater_pairs z : possible chain z <-> z = ([0], 0)%nat \/ z = ([1], 1)%nat.
Proof.
  split.
  - destruct z as [[|s [|]] q]; intros [[=] (first & _ & j & Hmove & Hend)].
    rewrite repeater_moves in Hmove. cbn in Hend. subst j.
    destruct Hmove as [[= <- <-]|[[= <- <-]|[]]]; auto.
  - intros [-> | ->]; (split; [reflexivity|]); exists O; (split; [now left|]);
      eexists; (split; [|reflexivity]); rewrite repeater_moves; cbn; auto.
Qed.

Definition repeater_variance (z : word * nat) : R := if Nat.eqb (snd z) 0 then 75 / 64 else 27 / 64.
Definition repeater_psi (z : word * nat) : R := if Nat.eqb (snd z) 0 then 3 / 2 else 0.

(** Works out every sum at a given pair. *)
Local Ltac by_hand :=
  unfold mean_next, step_mean; cbn [moves window_chain]; rewrite ?repeater_moves;
  cbv -[Rplus Rminus Rmult Rdiv Ropp Rle IZR indicator];
  rewrite ?(indicator_true (_ = _) eq_refl), ?indicator_false by easy; lra.

Example repeater_step_bounds :
  step_bounds chain (entries double_zero) (window_increment repeater p G)
    (window_potential repeater double_zero p G) (window_residual repeater p G)
    (15 / 8) repeater_variance (3 / 4) 0.
Proof.
  split.
  - intros z m Hz%repeater_pairs Hm. cbn [moves window_chain] in Hm. rewrite repeater_moves in Hm.
    apply norm_le_square; [lra|]. destruct Hz as [-> | ->], Hm as [<-|[<-|[]]]; by_hand.
  - intros z [-> | ->]%repeater_pairs; by_hand.
  - intros z [-> | ->]%repeater_pairs; apply norm_le_square; by_hand.
  - intros z [-> | ->]%repeater_pairs; apply norm_le_square; by_hand.
Qed.

Example martingale_lemma_example :
  step_mean chain ([0], 0)%nat
    (fun m => window_increment repeater p G ([0], 0)%nat m ([0], [0])%nat) = 0.
Proof.
  apply (martingale_lemma _ _ p G repeater_probabilistic double_zero_valid);
    [apply repeater_pairs|]; now left.
Qed.

Example repeater_average_bounds :
  average_bounds chain repeater_variance repeater_psi (51 / 64) (3 / 2) (27 / 64).
Proof.
  split.
  - intros z [-> | ->]%repeater_pairs; by_hand.
  - intros z z' [-> | ->]%repeater_pairs [-> | ->]%repeater_pairs; by_hand.
  - intros z [-> | ->]%repeater_pairs; by_hand.
Qed.

Example martingale_example t Delta : (1 <= t)%nat ->
  deviation_choice chain t (1 / 20) (15 / 8) repeater_variance Delta ->
  is_any_start_radius repeater double_zero t (1 / 20) ((Delta + 3) / INR t).
Proof.
  intros Ht Hchoice. replace (_ / INR t) with ((Delta + 4 * (3 / 4)) / INR t + 2 * 0) by lra.
  apply (martingale _ _ p G _ _ (15 / 8) repeater_variance);
    auto using repeater_probabilistic, double_zero_valid, repeater_step_bounds. lra.
Qed.

(** With the first Δ: from any start, a million windows give the chance of 00 within 0.0031. *)
Example largest_variance t : INR t = 1000000 ->
  is_any_start_radius repeater double_zero t (1 / 20) 0.0031.
Proof.
  intros Ht. eapply is_any_start_radius_mono; [exact repeater_probabilistic| |].
  2: { apply martingale_example; [apply INR_le; simpl; lra|].
       apply by_largest_variance with (vmax := 75 / 64).
       intros z [-> | ->]%repeater_pairs; by_hand. }
  assert (Hlevel : 0 < ln (2 / (1 / 20)) < 4).
  { split; [apply exp_level; lra|]. rewrite <- (ln_exp 4). apply ln_increasing; [lra|].
    eapply Rlt_le_trans; [|apply (taylor_le_exp 4 5); lra]. unfold E1. simpl. lra. }
  rewrite Ht. set (Delta := bern _ _ _). assert (Delta < 3097) by (apply bern_lt; lra). lra.
Qed.

(** With the second Δ, and δ₁ = δ/10. *)
Example average_variance t : (1 <= t)%nat ->
  let W := INR t * (51 / 64) + 3 / 2 + bern (3 / 2) (INR t * (27 / 64)) (ln (1 / (1 / 200))) in
  is_any_start_radius repeater double_zero t (1 / 20)
    ((bern (15 / 8) W (ln (2 / (1 / 20 - 1 / 200))) + 3) / INR t).
Proof.
  intros Ht. apply martingale_example; [assumption|].
  apply by_average_variance with repeater_psi; [exact repeater_average_bounds|lra].
Qed.
