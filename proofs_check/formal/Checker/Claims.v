(** When one claim implies another: a bound stays true if it is moved outward. *)
From Spectral Require Import Automata.Hankel Mixing.Probabilistic.
From Spectral Require Export Checker.Model.
Local Open Scope R_scope.

(** A null is implied by anything, and implies only a null. *)
Definition no_better (test : Q -> Q -> bool) (shown claimed : option Q) : bool :=
  match shown, claimed with
  | _, None => true
  | Some x, Some y => test x y
  | None, Some _ => false
  end.

Definition implies (shown claimed : claim) : bool :=
  match shown, claimed with
  | Gamma low high, Gamma low' high' =>
      no_better (fun x y => qle y x) low low' && no_better qle high high'
  | Rate C theta, Rate C' theta' =>
      no_better qle C C' && no_better (fun x y => qle x y && qlt y 1) theta theta'
  | SumMu x, SumMu y | Eta x, Eta y | EntryRadius x, EntryRadius y
  | Radius x, Radius y | AnyStartRadius x, Radius y | AnyStartRadius x, AnyStartRadius y => qle x y
  | _, _ => false
  end.

Section Soundness.
Variables (m : model) (q : query).
Hypothesis Hprobabilistic : probabilistic (denote m).

Lemma mu_le_weaken k c d : c <= d -> mu_le (denote m) k c -> mu_le (denote m) k d.
Proof. apply (mu_monotone _ (proj1 (proj1 mixing _ Hprobabilistic))), le_n. Qed.

Lemma geometric_weaken C theta C' theta' : C <= C' -> theta <= theta' < 1 ->
  geometric (mu_le (denote m)) C theta -> geometric (mu_le (denote m)) C' theta'.
Proof.
  intros HC Htheta (Hone & Hrange & Hmu). split; [lra|]. split; [lra|]. intros k.
  apply (mu_le_weaken k (C * theta ^ k)); [|apply Hmu].
  apply Rmult_le_compat; [lra|apply pow_le; lra|assumption|apply pow_incr; lra].
Qed.

Lemma entry_radius_weaken B t uv delta r r' : r <= r' ->
  is_entry_radius (denote m) B t uv delta r -> is_entry_radius (denote m) B t uv delta r'.
Proof.
  intros Hle [Habove Hbelow].
  pose proof (weight_distribution _ (probabilistic_stochastic _ Hprobabilistic)) as Hlaw.
  split; [refine (Rle_trans _ _ _ _ Habove)|refine (Rle_trans _ _ _ _ Hbelow)].
  all: apply chance_le; [apply Hlaw|intros; lra].
Qed.

Theorem implies_sound shown claimed :
  implies shown claimed = true -> claim_holds m q shown -> claim_holds m q claimed.
Proof.
  pose proof (probabilistic_stochastic _ Hprobabilistic) as Hstochastic.
  destruct shown as [low high|C theta|x|x|x|x|x], claimed as [low' high'|C' theta'|y|y|y|y|y];
    try discriminate; cbn [implies claim_holds]; try intros Hle%qle_iff.
  - intros [Hlow Hhigh]%andb_true_iff [Hbelow Habove]. split.
    + destruct low, low'; try easy. apply qle_iff in Hlow. intros bound Hbound%Hbelow. lra.
    + destruct high, high'; try easy. apply qle_iff in Hhigh.
      exact (mu_le_weaken _ _ _ Hhigh Habove).
  - intros [HC Htheta]%andb_true_iff (C0 & theta0 & HC0 & Htheta0 & Hgeometric).
    assert (exists C1, if_given C' (eq C1) /\ C0 <= C1) as (C1 & HC1 & HCle).
    { destruct C' as [y|]; [exists (Q2R y)|exists C0; simpl; split; [easy|lra]].
      destruct C; [|easy]. apply qle_iff in HC. simpl in *. lra. }
    assert (exists theta1, if_given theta' (eq theta1) /\ theta0 <= theta1 < 1)
      as (theta1 & Htheta1 & Hthetale).
    { destruct Hgeometric as (_ & Hrange & _).
      destruct theta' as [y|]; [exists (Q2R y)|exists theta0; simpl; split; [easy|lra]].
      destruct theta; [|easy]. apply andb_true_iff in Htheta as [Hle%qle_iff Hlt%qlt_iff].
      rewrite RMicromega.Q2R_1 in Hlt. simpl in *. lra. }
    exists C1, theta1. eauto using geometric_weaken.
  - now apply sum_mu_le_weaken.
  - intros Heta T. specialize (Heta T). lra.
  - eauto using entry_radius_weaken.
  - now apply is_radius_mono.
  - eauto using is_radius_mono, any_start_is_radius.
  - now apply is_any_start_radius_mono.
Qed.
End Soundness.
