(** Any split of the window counts into D + ρ(z) + g(z) − g(z′) gives a radius, about any centre h.

    t(Ĥ − h) is the sum of the φ, so it is within tϱ + 2Γ of the martingale, and t(H̄_t − h) is
    within the same of 0. The entries may be indexed in any way, which lets the checker index them
    by position. *)
From Spectral Require Export Martingale.Deviation Martingale.Windows.

(** A vector whose product with itself is at most its norm times r has norm at most r. *)
Lemma norm_le_by_dot {I} (indices : list I) y r :
  0 <= r -> dot indices y y <= norm indices y * r -> norm indices y <= r.
Proof. rewrite <- norm_square. intros. apply Rnot_lt_le. intros Hlarge. nra. Qed.

Section Radius.
Context {I : Type} (indices : list I) (entry : I -> word * word).
Variables (a : automaton) (B : basis) (t : nat).
Hypotheses (Ha : probabilistic a) (HB : valid_basis a B) (Ht : (1 <= t)%nat).
Hypothesis Hindices : map entry indices = entries B.
Notation Z := (window_chain a B).

Variables (h : I -> R) (D : word * nat -> nat * nat -> I -> R) (g rho : word * nat -> I -> R).
Variables (b : R) (v : word * nat -> R) (Gamma varrho : R).
Let phi z m i := begins (entry_word (entry i)) (full_window z m) - h i.
Hypothesis Hsplit : decomposes Z indices phi D g rho.
Hypothesis Hbounds : step_bounds Z indices D g rho b v Gamma varrho.

Let HZ : lawful Z := window_chain_lawful a Ha B.
Let excess trajectory i := INR t * (Hhat t trajectory (entry i) - h i).
Let bias i := INR t * (Hbar a B t (entry i) - h i).

Lemma total_is_excess z path i : possible Z z -> In path (paths Z t z) -> In i indices ->
  total Z phi z path i = excess (trajectory_of z path) i.
Proof.
  intros Hz Hpath Hi. apply (in_map entry) in Hi. rewrite Hindices in Hi.
  unfold total, phi. rewrite (windows_count a Ha B) with (t := t);
    auto using entry_word_length, (window_positive a B HB).
  unfold excess, Hhat, frequency. field. apply not_0_INR. lia.
Qed.

(** The bias is a mixture of the means from each pair. Its product with itself shows its size. *)
Lemma bias_bounded z0 : possible Z z0 -> norm indices bias <= INR t * varrho + 2 * Gamma.
Proof.
  intros Hz0.
  pose proof (mean_total_bounded Z HZ indices _ _ _ _ _ _ _ _ Hsplit Hbounds t) as Hmeans.
  apply norm_le_by_dot; [exact (Rle_trans _ _ _ (norm_nonneg _ _) (Hmeans z0 Hz0))|].
  apply Rle_trans with (Expect a (horizon B t) (fun w => dot indices bias (excess w))).
  - right. unfold Expect. rewrite mean_dot. apply dot_ext; [reflexivity|]. intros i _.
    unfold excess. rewrite mean_scale_l, mean_sub, mean_const; [reflexivity|].
    now apply weight_distribution, probabilistic_stochastic.
  - apply (Expect_le_from_pairs a Ha B (initial a)); [apply Ha|]. intros z Hz.
    unfold Expect_paths. rewrite mean_dot. eapply Rle_trans; [apply cauchy_schwarz|].
    apply Rmult_le_compat_l; [apply norm_nonneg|]. eapply Rle_trans; [|apply (Hmeans z Hz)].
    right. apply norm_ext. intros i Hi. apply mean_ext. intros. symmetry. now apply total_is_excess.
Qed.

Lemma error_near_martingale z path : possible Z z -> In path (paths Z t z) ->
  INR t * norm (entries B) (fun uv => Hhat t (trajectory_of z path) uv - Hbar a B t uv)
  <= norm indices (total Z D z path) + 2 * (INR t * varrho + 2 * Gamma).
Proof.
  intros Hz Hpath. pose proof (bias_bounded z Hz) as Hbias.
  pose proof (remainder_bounded Z HZ indices _ _ _ _ _ _ _ _ Hsplit Hbounds t z path Hz Hpath)
    as Hrest.
  assert (Htotal : norm indices (total Z phi z path) <= norm indices (total Z D z path)
                   + norm indices (fun i => total Z phi z path i - total Z D z path i))
    by (apply norm_add; intros; ring).
  apply Rle_trans with (norm indices (total Z phi z path) + norm indices bias); [|lra].
  rewrite <- (Rabs_pos_eq _ (pos_INR t)), <- norm_scale, <- Hindices.
  unfold norm at 1, dot. rewrite sum_map. apply norm_sub. intros i Hi.
  rewrite total_is_excess by assumption. unfold excess, bias. ring.
Qed.

Theorem radius_from_split delta Delta : 0 < delta < 1 -> deviation_choice Z t delta b v Delta ->
  is_any_start_radius a B t delta ((Delta + 4 * Gamma) / INR t + 2 * varrho).
Proof.
  intros Hdelta Hchoice start Hstart. apply Expect_le_from_pairs; auto. intros z Hz.
  eapply Rle_trans; [|now apply (martingale_tail Z HZ indices _ _ _ _ _ _ _ _ Hsplit Hbounds t z
                                                 delta Delta)].
  apply chance_le; [now apply paths_distribution|].
  intros path Hpath Hlarge%error_exceeds_frobenius.
  assert (Hpos : 0 < INR t) by now apply lt_0_INR.
  apply (Rmult_lt_compat_l _ _ _ Hpos) in Hlarge.
  replace (INR t * (_ / _ + _)) with (Delta + 4 * Gamma + 2 * INR t * varrho) in Hlarge
    by (field; lra).
  pose proof (error_near_martingale z path Hz Hpath). lra.
Qed.
End Radius.
