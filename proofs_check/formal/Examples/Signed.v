(** A signed automaton and a round cone that meet the hypotheses of Lemmas 3 and 4 and Theorem 5.

    Its state is (1, z), with z in the unit disc. With probability 1/2 it emits 2 and turns z by the
    angle whose cosine is 3/5. Otherwise it measures z along the first axis: it emits 0 or 1, and z
    becomes (1, 0) or (−1, 0). The orthant is not a backward cone of this automaton. *)
From Spectral Require Export Examples.Mixing.

Definition column (entries : list R) : vector := fun i => nth i entries 0.
Definition of_rows (rows : list (list R)) : matrix := fun i => column (nth i rows []).

Definition spinner : automaton := {|
  nstates := 3; nsymbols := 3; initial := column [1; 0; 0]; final := column [1; 0; 0];
  transition s := of_rows match s with
    | 0%nat => [[1 / 4; 1 / 4; 0]; [1 / 4; 1 / 4; 0]; [0; 0; 0]]
    | 1%nat => [[1 / 4; - 1 / 4; 0]; [- 1 / 4; 1 / 4; 0]; [0; 0; 0]]
    | _ => [[1 / 2; 0; 0]; [0; 3 / 10; - 4 / 10]; [0; 4 / 10; 3 / 10]]
    end |}.

Definition lorentz (y : vector) : Prop := norm [1; 2]%nat y <= y O.

Lemma lorentz_squares y : lorentz y <-> 0 <= y O /\ y 1%nat ^ 2 + y 2%nat ^ 2 <= y O ^ 2.
Proof.
  unfold lorentz. pose proof (norm_nonneg [1; 2]%nat y) as Hnonneg.
  pose proof (norm_square [1; 2]%nat y) as Hsquare. cbn [dot sum] in Hsquare.
  split; [split|intros [? ?]]; nra.
Qed.

Example spinner_cone : backward_cone spinner lorentz.
Proof.
  split.
  - intros y z Heq. rewrite !lorentz_squares, !Heq by (cbn; auto). trivial.
  - intros y z Hy Hz. eapply Rle_trans; [now apply (norm_add _ y z)|now apply Rplus_le_compat].
  - intros c y Hc Hy. unfold lorentz. rewrite norm_scale, Rabs_pos_eq by assumption.
    now apply Rmult_le_compat_l.
  - apply lorentz_squares. cbn. lra.
  - intros s y Hs [Hpositive Hround]%lorentz_squares.
    assert (Haxis : - y O <= y 1%nat <= y O) by (split; nra).
    apply lorentz_squares. destruct Hs as [<-|[<-|[<-|[]]]]; cbn in *; lra.
  - intros y [Hpositive _]%lorentz_squares. cbn. lra.
  - cbn. lra.
  - intros i [<-|[<-|[<-|[]]]]; cbn; lra.
Qed.

Example cone_weights_example T : distribution (words 3 T) (weight spinner).
Proof. apply (cone_weights _ _ T spinner_cone). Qed.

Definition lorentz_norm (y : vector) : R := Rabs (y O) + norm [1; 2]%nat y.

Example spinner_bounds_norm : bounds_norm spinner lorentz lorentz_norm.
Proof.
  intros y. pose proof (norm_nonneg [1; 2]%nat y) as Hnonneg.
  pose proof (norm_square [1; 2]%nat y) as Hsquare. cbn [dot sum] in Hsquare.
  unfold lorentz_norm. set (radius := norm _ y) in *.
  split; apply lorentz_squares; cbn; split_Rabs; split; nra.
Qed.

Example spinner_not_orthant : ~ backward_cone spinner (orthant spinner).
Proof.
  intros Horthant.
  assert (Hentry : 0 <= mat_vec spinner (transition spinner 1) (final spinner) 1%nat).
  { apply (cone_invariant _ _ Horthant); [cbn; auto|apply Horthant|cbn; auto]. }
  cbn in Hentry. lra.
Qed.

(** A shrinks the disc by a factor of 19/20 or less. *)
Example spinner_gamma : cone_mu_le spinner lorentz 1 (19 / 20).
Proof.
  split; [lra|]. intros nu r Hzero Hnu y [Hplus%lorentz_squares Hminus%lorentz_squares].
  assert (Hdisc : y 1%nat ^ 2 + y 2%nat ^ 2 <= 1) by (cbn in *; destruct (Rle_dec 0 (y O)); nra).
  set (z := column [0; 20 / 19 * (8 / 10 * y 1%nat - 4 / 10 * y 2%nat);
                       20 / 19 * (4 / 10 * y 1%nat + 3 / 10 * y 2%nat)]).
  assert (Hz : in_unit_ball spinner lorentz z).
  { pose proof (pow2_ge_0 (y 1%nat + 2 * y 2%nat)). pose proof (pow2_ge_0 (y 1%nat)).
    pose proof (pow2_ge_0 (y 2%nat)). split; apply lorentz_squares; cbn in *; lra. }
  apply Hnu in Hz. cbn in Hzero, Hz |- *. assert (Hfirst : nu O = 0) by lra.
  rewrite Hfirst in *. lra.
Qed.

Example spinner_geometric : geometric (cone_mu_le spinner lorentz) 1 (19 / 20).
Proof.
  pose proof (cone_few_powers _ _ spinner_cone) as Hpowers.
  apply (mu_rate _ Hpowers 1); [lia|lra|lra| |rewrite pow_1; exact spinner_gamma].
  intros r ->%Nat.lt_1_r. rewrite Rmult_1_l. apply Hpowers.
Qed.

(** The row αA_w is (1/8, 3/40, −1/10) for w = 02, and its dual norm is 1/8. *)
Example lemma3_example r :
  dual_norm_le spinner lorentz (vec_word spinner (initial spinner) [0; 2]%nat) r <-> 1 / 8 <= r.
Proof.
  replace (1 / 8) with (weight spinner [0; 2]%nat) by (cbn; lra).
  apply (lemma3 _ _ _ spinner_cone). repeat constructor.
Qed.

Example lemma4_example T : eta 3 (weight spinner) T <= 22.
Proof. eapply Rle_trans; [exact (lemma4 _ _ _ _ T spinner_cone spinner_geometric)|lra]. Qed.

Example cone_entry_radius_example t : (1 <= t)%nat ->
  is_entry_radius spinner short_words t ([0], [1])%nat (1 / 20)
    (entry_radius 2 1 (19 / 20) t (1 / 20)).
Proof.
  intros Ht. apply (cone_entry_radius _ _ _ _ _ _ _ _ _ spinner_cone);
    auto using spinner_geometric; [apply short_words_valid; cbn; lia|lra|cbn; tauto].
Qed.

Example theorem5_example t : 1000000 <= INR t -> is_radius spinner short_words t (1 / 20) 0.41.
Proof.
  intros Hlong. pose proof (cone_stochastic _ _ spinner_cone) as Hstochastic.
  assert (Hsymbols : (2 <= nsymbols spinner)%nat) by (cbn; lia).
  apply is_radius_mono with (theorem3_radius short_words 4 1 (19 / 20) t (1 / 20)); [assumption| |].
  - eapply Rle_trans; [apply (long_theorem3_radius t Hlong _ 7); [|apply sqrt_le_square]|]; lra.
  - apply strict_is_radius, (theorem5 _ _ _ _ _ _ _ _ spinner_cone);
      auto using short_words_valid, long_positive, long_mass, spinner_geometric. lra.
Qed.
