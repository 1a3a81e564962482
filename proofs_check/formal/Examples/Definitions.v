(** The basic definitions give the values found by hand, and [is_radius] can fail. *)
From Spectral Require Import Automata.Hankel Examples.Mixing.

Example total_mass a T : stochastic a -> Prob a T (fun _ => True) = 1.
Proof. intros Ha. apply chance_always; auto using weight_distribution. Qed.

(** A first 0, a repeat and a change: 1/2 · 3/4 · 1/4. *)
Example one_word : Prob repeater 3 (fun w => w = [0; 0; 1]%nat) = 3 / 32.
Proof.
  unfold Prob, chance, mean. cbn [words nsymbols repeater seq flat_map map app sum].
  rewrite (indicator_true _ (@eq_refl word [0; 0; 1]%nat)), !indicator_false by easy. cbn. lra.
Qed.

(** 01 starts at two of the first four places of 01011. *)
Example Hhat_by_hand : Hhat 4 [0; 1; 0; 1; 1]%nat ([0], [1])%nat = 1 / 2.
Proof.
  unfold Hhat, frequency. cbn [entry_word fst snd app seq sum skipn].
  rewrite !begins_cons, !begins_nil. cbn. lra.
Qed.

(** From the state 0, a 0 has chance 3/4 at the first place and 5/8 at the second. *)
Example Hbar_by_hand :
  Hbar (starting_at repeater (fun i => if Nat.eqb i 0 then 1 else 0))
       {| prefixes := [[]]; suffixes := [[0%nat]] |} 2 ([], [0%nat]) = 11 / 16.
Proof.
  unfold Hbar, Hhat, frequency. cbn -[begins]. rewrite !begins_cons, !begins_nil. cbn. lra.
Qed.

(** From its stationary law, a 0 has chance 1/2 at each place. *)
Example algorithm2_example : Hbar repeater short_words 2 ([], [0%nat]) = 1 / 2.
Proof.
  rewrite algorithm2; [unfold hankel, average_weight; cbn; lra|..].
  - apply probabilistic_stochastic, repeater_probabilistic.
  - now apply short_words_valid.
  - cbn. auto.
Qed.

(** The identity has spectral norm 1, although its Frobenius norm is √2. *)
Example identity_norm r :
  spectral_norm_le [true; false] [true; false] (fun '(i, j) => if Bool.eqb i j then 1 else 0) r
  <-> 1 <= r.
Proof.
  split.
  - intros [_ Hform]. specialize (Hform (fun _ => 1) (fun _ => 1)).
    rewrite norm_square in Hform. cbn in Hform. lra.
  - intros Hr. apply (spectral_norm_le_mono _ _ _ 1 r Hr). split; [lra|]. intros x y.
    pose proof (cauchy_schwarz [true; false] x y) as Hproduct. cbn -[norm] in *. lra.
Qed.

Lemma single_entry_norm {I J} (i : I) (j : J) M r :
  spectral_norm_le [i] [j] M r <-> Rabs (M (i, j)) <= r.
Proof.
  split.
  - intros [_ Hform]. pose proof (Hform (fun _ => 1) (fun _ => 1)) as Hupper.
    pose proof (Hform (fun _ => 1) (fun _ => - (1))) as Hlower. rewrite norm_opp in Hlower.
    unfold norm in *. cbn in Hupper, Hlower. rewrite sqrt_sqrt in Hupper, Hlower by lra.
    split_Rabs; lra.
  - intros Hr. apply spectral_le_frobenius. unfold norm. cbn.
    rewrite Rplus_0_r. now rewrite <- sqrt_Rsqr_abs in Hr.
Qed.

(** One symbol estimates the chance of a 0 as 0 or 1, so it is always wrong by exactly 1/2. *)
Example least_radius r :
  is_radius repeater {| prefixes := [[]]; suffixes := [[0%nat]] |} 1 (1 / 20) r <-> 1 / 2 <= r.
Proof.
  set (B := Build_basis _ _).
  pose proof (weight_distribution _ (probabilistic_stochastic _ repeater_probabilistic) 1) as Hlaw.
  assert (Hevent : forall w, In w (words 2 1) -> error_exceeds repeater B 1 r w <-> ~ 1 / 2 <= r).
  { intros w Hw. unfold error_exceeds. cbn [B prefixes suffixes]. rewrite single_entry_norm.
    replace (Rabs _) with (1 / 2); [reflexivity|]. unfold Hbar, Hhat, frequency.
    destruct Hw as [<-|[<-|[]]]; cbn -[begins]; rewrite !begins_cons, !begins_nil; cbn;
      split_Rabs; lra. }
  unfold is_radius, Prob. destruct (Rle_dec (1 / 2) r).
  - rewrite (chance_never _ _ Hlaw); [lra|]. intros w Hw%Hevent. tauto.
  - rewrite (chance_always _ _ Hlaw); [lra|]. intros w Hw%Hevent. tauto.
Qed.
