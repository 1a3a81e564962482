(** The rank of a model, and its recovery from one trajectory ([project.rank]).

    A block of H̄_t has no more than n non-zero singular values. By Weyl's inequality those of Ĥ lie
    within the radius of them, and those of h within the bias. *)
From Spectral Require Export Rank.Weyl Rank.UpperBound Variance.Poisson.

Lemma INR_unbounded x : exists n, x < INR n.
Proof.
  exists (Z.to_nat (up x)). eapply Rlt_le_trans; [apply archimed|].
  rewrite INR_IZR_INZ. apply IZR_le. lia.
Qed.

Section Recovery.
Variables (a : automaton) (K : vector -> Prop) (size : vector -> R) (B : basis) (U' : list word).
Hypotheses (HK : backward_cone a K) (Hsize : bounds_norm a K size) (HB : valid_basis a B).
Let Ha := cone_stochastic a K HK.
Hypotheses (Hdistinct : NoDup U') (Hincl : incl U' (prefixes B)).
Notation singular_value := (singular_value U' (suffixes B)).
Notation rank_le := (rank_le (nsymbols a)).

Lemma singular_value_past_rank f m M n sigma : rank_le f m -> (m < n)%nat ->
  (forall uv, In uv (entries B) -> M uv = hankel f uv) -> singular_value M n sigma -> sigma = 0.
Proof.
  intros (P & S & Hfactors) Hfew HM. apply singular_value_of_product with m P S; [|assumption].
  intros u v Hu%Hincl Hv. rewrite HM by now apply in_prod.
  destruct HB as [_ _ Hprefixes Hsuffixes _ _ _]. rewrite Forall_forall in *. apply Hfactors; auto.
Qed.

Lemma average_past_rank m t n sigma :
  rank_le (weight a) m -> (m < n)%nat -> singular_value (Hbar a B t) n sigma -> sigma = 0.
Proof.
  intros Hrank%(rank_le_average a m t) Hfew. apply (singular_value_past_rank _ _ _ _ _ Hrank Hfew).
  intros. now apply Hbar_cesaro.
Qed.

Lemma estimate_nearby t r trajectory n estimate sigma : ~ error_exceeds a B t r trajectory ->
  singular_value (Hhat t trajectory) n estimate -> singular_value (Hbar a B t) n sigma ->
  - r <= estimate - sigma <= r.
Proof.
  intros Hwithin%Classical_Prop.NNPP Hestimate Hsigma. apply Rabs_le_between.
  eapply singular_value_distance; [|eassumption..]. eapply spectral_norm_le_rows; eassumption.
Qed.

Lemma centre_nearby p G t n sigma sigma_h : (1 <= t)%nat ->
  singular_value (Hbar a B t) n sigma -> singular_value (hankel (centre a p)) n sigma_h ->
  Rabs (sigma - sigma_h) <= bias_bound a size p G B t.
Proof.
  intros Ht. apply singular_value_distance, (spectral_norm_le_rows (prefixes B)); [assumption..|].
  now apply spectral_le_frobenius, (bias_le a p G K).
Qed.

Variable n : nat.
Hypotheses (Hn : (1 <= n)%nat) (Hrank : rank_le (weight a) n).

Theorem rank_from_average t sigma :
  singular_value (Hbar a B t) n sigma -> 0 < sigma -> has_rank (nsymbols a) (weight a) n.
Proof.
  intros Hsigma Hpos. split; [assumption|]. intros m Hsmaller. apply Nat.nlt_ge. intros Hfew.
  pose proof (average_past_rank m t n sigma Hsmaller Hfew Hsigma). lra.
Qed.

Theorem at_most_rank_above t r trajectory next : ~ error_exceeds a B t r trajectory ->
  singular_value (Hhat t trajectory) (S n) next -> next <= r.
Proof.
  intros Hwithin Hnext.
  destruct (singular_value_exists U' (suffixes B) (Hbar a B t) (S n)) as [zero Hzero]; [lia|].
  pose proof (estimate_nearby _ _ _ _ _ _ Hwithin Hnext Hzero).
  apply (average_past_rank n) in Hzero; [lra|assumption|lia].
Qed.

Theorem exactly_rank_above t r trajectory sigma : ~ error_exceeds a B t r trajectory ->
  singular_value (Hbar a B t) n sigma -> 2 * r < sigma ->
  count_above U' (suffixes B) (Hhat t trajectory) r n.
Proof.
  intros Hwithin Hsigma Hgap.
  destruct (singular_value_exists U' (suffixes B) (Hhat t trajectory) n Hn) as [last Hlast].
  destruct (singular_value_exists U' (suffixes B) (Hhat t trajectory) (S n))
    as [next Hnext]; [lia|].
  pose proof (estimate_nearby _ _ _ _ _ _ Hwithin Hlast Hsigma).
  pose proof (at_most_rank_above _ _ _ _ Hwithin Hnext).
  exists last, next. do 2 (split; [assumption|]). lra.
Qed.

Variables (p : vector) (G : matrix) (sigma_h : R).
Hypothesis Hsigma_h : singular_value (hankel (centre a p)) n sigma_h.

Lemma bias_falls_below c : lasting_bias a size p G B < c ->
  exists t, (1 <= t)%nat /\ bias_bound a size p G B t < c.
Proof.
  intros Hgap. unfold bias_bound. set (passing := 2 * _).
  destruct (INR_unbounded (passing / (c - lasting_bias a size p G B))) as [t Hlong].
  apply (Rmult_lt_compat_r (c - lasting_bias a size p G B)) in Hlong; [|lra].
  unfold Rdiv in Hlong. rewrite Rmult_assoc, Rinv_l in Hlong by lra.
  exists (S t). split; [lia|]. pose proof (pos_INR t). rewrite S_INR.
  apply (Rmult_lt_reg_r (INR t + 1)); [lra|]. field_simplify; lra.
Qed.

Theorem rank_from_centre :
  lasting_bias a size p G B < sigma_h -> has_rank (nsymbols a) (weight a) n.
Proof.
  intros (t & Ht & Hsmall)%bias_falls_below.
  destruct (singular_value_exists U' (suffixes B) (Hbar a B t) n Hn) as [sigma Hsigma].
  pose proof (centre_nearby p G t n _ _ Ht Hsigma Hsigma_h) as Hnear%Rabs_le_between.
  apply (rank_from_average t sigma Hsigma). lra.
Qed.

Theorem rank_recovered t r trajectory : (1 <= t)%nat ->
  2 * r + bias_bound a size p G B t < sigma_h -> ~ error_exceeds a B t r trajectory ->
  count_above U' (suffixes B) (Hhat t trajectory) r n.
Proof.
  intros Ht Hgap Hwithin.
  destruct (singular_value_exists U' (suffixes B) (Hbar a B t) n Hn) as [sigma Hsigma].
  pose proof (centre_nearby p G t n _ _ Ht Hsigma Hsigma_h) as Hnear%Rabs_le_between.
  apply exactly_rank_above with sigma; auto. lra.
Qed.
End Recovery.

Theorem rank : rank_statement.
Proof.
  intros a K size p G B U' n HK Hsize HB Hdistinct Hincl Hn Hrank. cbv zeta. split.
  - intros t sigma Hsigma. split; [now apply (rank_from_average a K B U') with t|].
    intros r trajectory Hwithin. split.
    + intros next. now apply (at_most_rank_above a K B).
    + now apply (exactly_rank_above a K B).
  - intros sigma_h Hsigma_h. split; [|split; [|split]].
    + intros t sigma Ht Hsigma. now apply centre_nearby with K U' n.
    + now apply rank_from_centre with K U'.
    + intros Hlower.
      apply (singular_value_past_rank a B U' HB Hincl _ _ (hankel (centre a p)) n _ Hlower);
        auto; lia.
    + intros first r t r_t Hlater Hgap Hr.
      pose proof (bias_bound_decreasing a size p G B first t Hlater).
      assert (Hrecovered : forall trajectory, ~ error_exceeds a B t r_t trajectory ->
                           count_above U' (suffixes B) (Hhat t trajectory) r_t n).
      { intros trajectory. apply rank_recovered with K size p G sigma_h; auto; lia || lra. }
      split; [assumption|]. intros delta.
      apply Rle_trans, chance_le; [now apply weight_distribution, (cone_stochastic a K)|].
      intros trajectory _ Hwrong Hwithin. now apply Hwrong, Hrecovered.
Qed.
