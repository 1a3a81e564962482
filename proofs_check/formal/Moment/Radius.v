(** [project.moment]: the moment radius.

    Along each path, t·S(Ĥ − H̄_t) = ΣD + g(Z₀) − g(Z_t) − b. The bias b is a mean of
    g(Z₀) − g(Z_t), so its norm is at most 2B₁. The bound on the moment from each pair holds for any
    mixture of them, and Markov's inequality turns it into a radius. *)
From Spectral Require Import Martingale.Decomposition.
From Spectral Require Export Moment.Bound.

Section Radius.
(** The columns of S may be indexed in any way, and h and g may be any that centre the steps. *)
Context {I : Type} (indices : list I) (entry : I -> word * word) (S : nat -> I -> R).
Variables (a : automaton) (B : basis) (p : vector) (G : matrix) (d n t : nat).
Hypotheses (Ha : probabilistic a) (HB : valid_basis a B) (Hexact : solves_poisson a p G).
Hypotheses (Hn : (1 <= n)%nat) (Ht : (1 <= t)%nat) (Hindices : map entry indices = entries B).
Notation Z := (window_chain a B).
Notation m := (2 * n)%nat.
Notation coordinates := (seq 0 d).

Definition shaped_by (X : word * word -> R) : vector :=
  fun k => dot indices (S k) (fun i => X (entry i)).

Variables (h : vector) (D : word * nat -> nat * nat -> vector) (g : word * nat -> vector).
Variables (size : word * nat -> nat * nat -> R) (gamma : word * nat -> R).
Variables (kappa : series) (psi : word * nat -> series) (boundary : series) (x : R).
Let phi z e k := shaped_by (fun uv => begins (entry_word uv) (full_window z e)) k - h k.
Hypothesis Hsplit : decomposes Z coordinates phi D g (fun _ _ => 0).
Hypothesis Hbounds : moment_bounds a B p G d n D g size gamma kappa psi boundary.
Hypotheses (Hx : 0 < x) (Hinequality : moment_inequality m t kappa boundary x).

Let HZ : lawful Z := window_chain_lawful a Ha B.
Let excess (X : word * word -> R) k := INR t * (shaped_by X k - h k).
Let Hlength : 0 < INR t := lt_0_INR t Ht.

Lemma excess_along z path k : possible Z z -> In path (paths Z t z) -> In k coordinates ->
  excess (Hhat t (trajectory_of z path)) k
  = along Z (fun z e => D z e k) z path + (g z k - g (path_end Z z path) k).
Proof.
  intros Hz Hpath Hk.
  transitivity (dot indices (S k) (fun i =>
    along Z (fun z e => begins (entry_word (entry i)) (full_window z e) - 0) z path) - INR t * h k).
  - unfold excess, shaped_by. rewrite Rmult_minus_distr_l, <- dot_scale_r. f_equal.
    apply dot_ext; [reflexivity|]. intros i Hi%(in_map entry). rewrite Hindices in Hi.
    rewrite (windows_count a Ha B) with (t := t);
      auto using entry_word_length, (window_positive a B HB).
    unfold Hhat, frequency. field. lra.
  - clear Hinequality Hlength Ht excess. revert t z path Hz Hpath. apply (paths_induction Z HZ).
    + intros z _. cbn. unfold dot. rewrite sum_zero; intros; ring.
    + intros t' z e path Hz He IH. cbn [along]. rewrite dot_add_r, S_INR.
      pose proof (step_splits _ _ _ _ _ _ Hsplit z e k Hz He Hk) as Hstep.
      unfold phi, shaped_by in Hstep.
      rewrite (dot_ext _ _ (S k) _ _ (fun _ _ => eq_refl) (fun _ _ => Rminus_0_r _)).
      change (path_end Z z (e :: path)) with (path_end Z (next Z z e) path). lra.
Qed.

Lemma potential_small z : possible Z z -> norm coordinates (g z) <= boundary 1%nat.
Proof.
  intros Hz. destruct Hbounds as [_ Hgamma (_ & _ & Hlow) _ _ _ Hboundary].
  eapply Rle_trans; [now apply Hgamma|].
  eapply Rle_trans; [|apply (Hboundary _ z); [lia|assumption]].
  destruct (Hlow z) as [Hzero Hone]. unfold series_mul, exp_line. cbn. rewrite Hzero, Hone. lra.
Qed.

(** The product of the bias with itself shows its size. *)
Lemma bias_small z0 : possible Z z0 -> norm coordinates (excess (Hbar a B t)) <= 2 * boundary 1%nat.
Proof.
  intros Hz0%potential_small. set (bias := excess (Hbar a B t)).
  apply norm_le_by_dot; [pose proof (norm_nonneg coordinates (g z0)); lra|].
  apply Rle_trans with (Expect a (horizon B t) (fun w => dot coordinates bias (excess (Hhat t w)))).
  - right. unfold Expect. rewrite mean_dot. apply dot_ext; [reflexivity|]. intros k _.
    unfold excess, shaped_by. rewrite mean_scale_l, mean_sub, mean_dot, mean_const; [reflexivity|].
    now apply weight_distribution, probabilistic_stochastic.
  - apply (Expect_le_from_pairs a Ha B (initial a)); [apply Ha|]. intros z Hz.
    pose proof (paths_distribution Z HZ t z Hz) as Hpaths.
    unfold Expect_paths. rewrite mean_dot. eapply Rle_trans; [apply cauchy_schwarz|].
    apply Rmult_le_compat_l; [apply norm_nonneg|].
    rewrite (norm_ext _ _
      (fun k => Expect_paths Z t z (fun path => g z k - g (path_end Z z path) k))).
    + eapply Rle_trans; [now apply norm_mean|]. apply mean_le_const; [assumption|].
      intros path Hend%(path_end_possible Z HZ _ _ _ Hz)%potential_small.
      apply potential_small in Hz.
      eapply Rle_trans; [now apply (norm_sub _ (g z) (g (path_end Z z path)))|lra].
    + intros k Hk. erewrite mean_ext by (intros; now apply excess_along).
      rewrite mean_add, <- Rplus_0_l. f_equal. apply (martingale_mean_zero Z HZ); [|assumption].
      intros. now apply Hsplit.
Qed.

Let error trajectory :=
  norm coordinates (shaped_by (fun uv => Hhat t trajectory uv - Hbar a B t uv)).

Theorem moment_from_split start : distribution (states a) start ->
  Expect (starting_at a start) (horizon B t) (fun trajectory => error trajectory ^ m)
    <= (x / INR t) ^ m.
Proof.
  intros Hstart. apply Expect_le_from_pairs; [assumption..|]. intros z Hz.
  pose proof (path_moment a Ha B p G Hexact d n t Hn D g _ _ _ _ _ Hbounds
                (increment_centred _ _ _ _ _ _ Hsplit) _ (bias_small z Hz) z Hz x Hx Hinequality)
                  as Hmoment.
  apply (Rmult_le_reg_l (INR t ^ m)); [now apply pow_lt|]. rewrite <- Rpow_mult_distr.
  replace (INR t * (x / INR t)) with x by (field; lra). eapply Rle_trans; [|exact Hmoment].
  right. unfold Expect_paths. rewrite <- mean_scale_l. apply mean_ext. intros path Hpath.
  rewrite <- Rpow_mult_distr. f_equal. rewrite <- (Rabs_pos_eq _ (pos_INR t)) at 1.
  unfold error. rewrite <- norm_scale. apply norm_ext. intros k Hk.
  pose proof (excess_along z path k Hz Hpath Hk) as Hexcess.
  unfold path_error, excess, shaped_by in *. rewrite dot_sub_r. lra.
Qed.

Theorem radius_from_moment delta r :
  (forall X, spectral_norm_le (prefixes B) (suffixes B) X (norm coordinates (shaped_by X))) ->
  0 < r -> (x / INR t) ^ m <= delta * r ^ m -> is_any_start_radius a B t delta r.
Proof.
  intros Hshape Hr Hlevel start Hstart. apply (Rmult_le_reg_l (r ^ m)); [now apply pow_lt|].
  rewrite (Rmult_comm _ delta). eapply Rle_trans; [|exact Hlevel].
  eapply Rle_trans; [|exact (moment_from_split start Hstart)]. apply markov.
  - now apply weight_distribution, probabilistic_stochastic, probabilistic_starting_at.
  - intros. apply even_power_nonneg.
  - intros trajectory _ Hexceeds. apply pow_incr. split; [lra|]. apply Rnot_lt_le. intros Hsmall.
    apply Hexceeds. exact (spectral_norm_le_mono _ _ _ _ _ (Rlt_le _ _ Hsmall) (Hshape _)).
Qed.
End Radius.

Theorem moment : moment_statement.
Proof.
  intros a B p G d S n size gamma kappa psi boundary t x Ha HB Hexact Hn Ht Hx Hbounds Hinequality.
  assert (Hsplit : decomposes (window_chain a B) (seq 0 d)
    (fun z e k => shaped B S (fun uv => begins (entry_word uv) (full_window z e)) k
                  - shaped B S (hankel (centre a p)) k)
    (fun z e => shaped B S (window_increment a p G z e))
    (fun z => shaped B S (window_potential a B p G z)) (fun _ _ => 0)).
  { destruct (martingale_lemma a B p G Ha HB) as [Hcentred Hstep]. unfold shaped. split.
    - intros z k Hz _. unfold step_mean. rewrite mean_dot. apply sum_zero. intros uv Huv.
      apply Rmult_eq_0_compat_l. now apply Hcentred.
    - intros z e k Hz He _. rewrite Rplus_0_r, <- dot_add_r, <- !dot_sub_r.
      apply dot_ext; [reflexivity|]. intros uv Huv. rewrite Hstep by assumption.
      unfold window_residual, word_residual.
      rewrite exact_residual by eauto using possible_state. ring. }
  split.
  - eapply (moment_from_split (entries B) (fun uv => uv) S); eauto using map_id.
  - intros delta r. eapply (radius_from_moment (entries B) (fun uv => uv) S); eauto using map_id.
Qed.
