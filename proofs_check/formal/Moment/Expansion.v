(** The series κ and ψ with E[exp(λy)·ψ(z′) | z] = (1 + κ)·ψ(z), for centred steps y.

    Order j of this equation is Poisson's equation for ψ_j, with a source made of lower orders.
    Used t times, it gives E[exp(λΣy)·ψ(Z_t)] = (1 + κ)^t·ψ(Z₀). *)
From Spectral Require Export Moment.LongRun.

Lemma moment_source_ext {State Move} (P : process State Move) y kappa kappa' psi psi' j :
  (forall i, (i < j)%nat -> kappa i = kappa' i /\ forall z, psi z i = psi' z i) ->
  moment_source P y kappa psi j = moment_source P y kappa' psi' j.
Proof.
  intros H. extensionality z. unfold moment_source. f_equal; [apply mean_ext; intros e _|];
    apply sum_ext; intros i Hi%in_seq; f_equal; apply H; lia.
Qed.

Section Expansion.
Variables (a : automaton) (Ha : probabilistic a) (B : basis).
Variables (p : vector) (G : matrix) (Hexact : solves_poisson a p G).
Variable y : word * nat -> nat * nat -> R.
Notation Z := (window_chain a B).
Let HZ : lawful Z := window_chain_lawful a Ha B.

(** Each round makes one more order right. *)
Fixpoint approximant (rounds : nat) : series * (word * nat -> series) :=
  match rounds with
  | O => (fun _ => 0, fun _ => series_one)
  | S fewer =>
      let u := moment_source Z y (series_opp (fst (approximant fewer))) (snd (approximant fewer)) in
      (fun j => if (j <? 2)%nat then 0 else long_run a B p (u j),
       fun z j => if (j <? 2)%nat then series_one j else accumulated a B G (u j) z)
  end.

Definition growth : series := fun j => fst (approximant j) j.
Definition profile (z : word * nat) : series := fun j => snd (approximant j) z j.
Definition source : nat -> word * nat -> R := moment_source Z y (series_opp growth) profile.

Lemma approximant_settles j : forall rounds, (j <= rounds)%nat ->
  fst (approximant rounds) j = (if (j <? 2)%nat then 0 else long_run a B p (source j)) /\ forall z,
  snd (approximant rounds) z j
    = if (j <? 2)%nat then series_one j else accumulated a B G (source j) z.
Proof.
  induction j as [j IH] using lt_wf_ind. intros [|rounds] Hj; [now replace j with O by lia|].
  cbn [approximant fst snd].
  rewrite (moment_source_ext Z y _ (series_opp growth) _ profile); [easy|].
  intros i Hi. destruct (IH i Hi rounds) as [Hkappa Hpsi], (IH i Hi i) as [Hkappa' Hpsi']; try lia.
  unfold series_opp, growth, profile. split; [congruence|]. intros z. now rewrite Hpsi, Hpsi'.
Qed.

Lemma growth_equation j : growth (S (S j)) = long_run a B p (source (S (S j))).
Proof. now apply (approximant_settles (S (S j)) (S (S j))). Qed.

Lemma profile_equation j z : profile z (S (S j)) = accumulated a B G (source (S (S j))) z.
Proof. now apply (approximant_settles (S (S j)) (S (S j))). Qed.

Lemma growth_second :
  growth 2%nat = long_run a B p (fun z => step_mean Z z (fun e => y z e ^ 2)) / 2.
Proof.
  rewrite growth_equation. unfold Rdiv. rewrite <- (E_scale_r (long_run_linear a Ha B p G Hexact)).
  apply E_ext. intros z. unfold source, moment_source, step_mean. rewrite <- mean_scale_r.
  replace (sum (seq 1 (2 - 1)) _) with 0 by (cbn; ring). rewrite Rplus_0_r.
  apply mean_ext. intros e _. unfold exp_line. cbn. field.
Qed.

Hypothesis Hcentred : forall z, possible Z z -> step_mean Z z (y z) = 0.

Lemma one_step z j : possible Z z ->
  step_mean Z z (fun e => (exp_line (y z e) ⊗ profile (next Z z e)) j)
  = ((series_one ⊕ growth) ⊗ profile z) j.
Proof.
  intros Hz. pose proof (moves_distribution Z HZ z Hz) as Hmoves. unfold step_mean.
  replace ((series_one ⊕ growth) ⊗ profile z) with (profile z ⊕ growth ⊗ profile z) by ring.
  destruct j as [|[|j]].
  - rewrite (mean_ext _ _ _ (fun _ => 1)), mean_const
      by (assumption || intros; unfold exp_line; cbn; field).
    unfold series_add. cbn. ring.
  - rewrite (mean_ext _ _ _ (y z)) by (intros; unfold exp_line; cbn; field).
    etransitivity; [now apply Hcentred|]. unfold series_add. cbn. ring.
  - pose proof (accumulated_solves a Ha B p G Hexact (source (S (S j))) z Hz) as Hpoisson.
    rewrite <- growth_equation, <- (functional_extensionality _ _ (profile_equation j)) in Hpoisson.
    unfold source, moment_source, mean_next, step_mean, series_opp in Hpoisson.
    rewrite (sum_ext (seq 1 (_ - 1)) _ _ (fun i _ => Ropp_mult_distr_l_reverse _ _)), sum_opp
      in Hpoisson.
    change (S (S j) - 1)%nat with (S j) in Hpoisson.
    unfold series_add, series_mul. change (seq 0 (S (S (S j)))) with (O :: seq 1 (S (S j))).
    cbn [sum]. rewrite mean_add, Nat.sub_0_r.
    erewrite mean_ext by (intros; now rewrite exp_line_at_zero, Rmult_1_l).
    set (steps := mean _ _ (fun e => sum _ _)) in *. rewrite (seq_S (S j) 1), sum_app.
    cbn [sum Nat.add]. rewrite Nat.sub_diag.
    change (growth O) with 0. change (profile z 0%nat) with 1. lra.
Qed.

Lemma mean_series_mul {X} (outcomes : list X) w (f : series) F k :
  mean outcomes w (fun x => (f ⊗ F x) k) = (f ⊗ (fun i => mean outcomes w (fun x => F x i))) k.
Proof. unfold series_mul. rewrite mean_sum. apply sum_ext. intros. apply mean_scale_l. Qed.

Theorem many_steps t : forall z factor j, possible Z z ->
  Expect_paths Z t z (fun path =>
    (factor ⊗ exp_line (along Z y z path) ⊗ profile (path_end Z z path)) j)
  = (factor ⊗ series_pow (series_one ⊕ growth) t ⊗ profile z) j.
Proof.
  induction t as [|t IH]; intros z factor j Hz.
  - rewrite Expect_paths_zero. cbn [along]. now rewrite exp_line_zero.
  - rewrite Expect_paths_succ, pow_succ. set (power := series_pow _ t) in *.
    transitivity (step_mean Z z (fun e =>
                    (factor ⊗ power ⊗ (exp_line (y z e) ⊗ profile (next Z z e))) j)).
    + apply mean_ext. intros e He. etransitivity.
      * etransitivity; [|now apply (IH (next Z z e) (factor ⊗ exp_line (y z e)) j), HZ].
        apply mean_ext. intros path _. cbn [along]. now rewrite exp_line_add, mul_assoc.
      * apply at_coefficient. ring.
    + unfold step_mean. rewrite mean_series_mul.
      rewrite (functional_extensionality _ _ (fun i => one_step z i Hz) : (fun i => mean _ _ _)
        = _).
      apply at_coefficient. change (fun i => ?f i) with f. ring.
Qed.
End Expansion.
