(** The checker's bounds on the mass m, the bias b(t) and the variance radius.

    [summarise] bounds eight constants from above, once. Each bound is then a short formula in t,
    and holds at that length and at every later one. Only square roots are rounded. *)
From Spectral Require Export Checker.PoissonVectors Checker.Bounds Variance.Radius.
Local Open Scope R_scope.

(** m ≤ lasting + passing/t, and likewise b(t); then ϱ, a, e and B. *)
Record poisson_summary := {
  mass_lasting : Q; mass_passing : Q; bias_lasting : Q; bias_passing : Q;
  summary_floor : Q; summary_rate : Q; summary_offset : Q; summary_boundary : Q }.

Definition norm_up {X} (xs : list X) (f : X -> Q) : Q :=
  sqrt_up (qsum xs (fun x => f x * f x)%q).

Definition summarise (m : model) (B : basis) (witness : poisson_witness) : poisson_summary :=
  let A := qkernel m in
  let all := map (fun uv => terms_of m A witness (entry_word uv)) (entries B) in
  let proper := filter (fun x => Nat.ltb 0 (term_length x)) all in
  let y := fold_right (fun x => qvec_add (term_covariance x)) [] proper in
  let g := qpotential m witness y in
  {| mass_lasting := qsum all (fun x => term_centre x + term_residual x)%q;
     mass_passing := (qint 2 * qsum all term_potential)%q;
     bias_lasting := norm_up all term_residual;
     bias_passing := (qint 2 * norm_up all term_potential)%q;
     summary_floor :=
       (qint 2 * qsum proper (fun x => (qint 1 + qabs (term_centre x)) * term_residual x))%q;
     summary_rate :=
       qmax (qint 0) (qcentre m witness y + qvec_largest (qresidual m A witness y g))%q;
     summary_offset := (qint 2 * qvec_largest g)%q;
     summary_boundary :=
       (qnat (window B) * (sqrt_up (qnat (length_pairs B)) + norm_up proper term_centre)
        + norm_up proper term_potential)%q |}.

Definition mass_up (s : poisson_summary) (t : Q) : Q := (mass_lasting s + mass_passing s / t)%q.
Definition bias_up (s : poisson_summary) (t : Q) : Q := (bias_lasting s + bias_passing s / t)%q.

Definition variance_up (s : poisson_summary) (t delta : Q) : Q :=
  let b := summary_boundary s in
  ((b + sqrt_up (b * b + summary_floor s * t * t + summary_rate s * t + summary_offset s))
   / t * sqrt_up (qint 1 / delta))%q.

Definition variance_any_start_up (s : poisson_summary) (t delta : Q) : Q :=
  (variance_up s t delta + bias_up s t)%q.

Lemma filter_map {X Y} (h : X -> Y) keep xs :
  filter keep (map h xs) = map h (filter (fun x => keep (h x)) xs).
Proof. induction xs as [|x xs IH]; simpl; [|destruct (keep (h x))]; now rewrite ?IH. Qed.

Lemma norm_up_ge {X Y} (h : X -> Y) xs f (x : X -> R) :
  (forall i, Rabs (x i) <= Rabs (Q2R (f (h i)))) -> norm xs x <= Q2R (norm_up (map h xs) f).
Proof.
  intros Hle. apply sqrt_up_ge. rewrite Q2R_qsum, sum_map. apply sum_le. intros.
  rewrite Q2R_qmul. now apply Rsqr_le_abs_1.
Qed.

Section Sound.
Variables (m : model) (B : basis) (witness : poisson_witness).
Notation a := (denote m).
Notation p := (denote_vector (witness_stationary witness)).
Notation G := (denote_matrix (witness_potential witness)).
Notation s := (summarise m B witness).
Notation terms := (fun uv => terms_of m (qkernel m) witness (entry_word uv)).

Lemma norm_up_sizes xs (y : word -> vector) size :
  (forall w, sup_norm a (y w) <= Q2R (size (terms_of m (qkernel m) witness w))) ->
  norm xs (hankel (fun w => sup_norm a (y w))) <= Q2R (norm_up (map terms xs) size).
Proof.
  intros Hle. apply norm_up_ge. intros uv. rewrite Rabs_pos_eq by apply sup_norm_nonneg.
  eapply Rle_trans; [apply Hle|apply Rle_abs].
Qed.

Lemma proper_terms :
  filter (fun x => Nat.ltb 0 (term_length x)) (map terms (entries B))
  = map terms (proper_entries B).
Proof. now rewrite filter_map. Qed.

Lemma covariance_sound : represents m
  (fold_right (fun x => qvec_add (term_covariance x)) [] (map terms (proper_entries B)))
  (covariance a p G B).
Proof.
  intros i Hi. unfold covariance. pose proof (fun uv => proj1 (in_proper_entries B uv)) as Hproper.
  induction (proper_entries B) as [|uv rest IH]; [apply denote_nil|]. cbn [map fold_right sum].
  rewrite denote_add, IH by auto with datatypes. f_equal.
  apply term_covariance_sound; [apply Hproper; now left|assumption].
Qed.

Lemma floor_le : variance_floor a (sup_norm a) p G B <= Q2R (summary_floor s).
Proof.
  cbn [summarise summary_floor]. rewrite proper_terms, Q2R_qmul, Q2R_qint, Q2R_qsum, sum_map.
  apply Rmult_le_compat_l, sum_le; [lra|]. intros uv _. autorewrite with q2r.
  rewrite term_centre_sound. apply Rmult_le_compat_l, term_residual_sound.
  apply Rplus_le_le_0_compat, Rabs_pos. lra.
Qed.

Lemma rate_le : variance_rate a (sup_norm a) p G B <= Q2R (summary_rate s).
Proof.
  cbn [summarise summary_rate]. rewrite proper_terms, Q2R_qmax, Q2R_qint, Q2R_qadd.
  rewrite (qcentre_sound _ _ _ _ covariance_sound).
  apply Rle_max_compat_l, Rplus_le_compat_l, sup_norm_le_largest, qresidual_sound, covariance_sound.
Qed.

Lemma offset_le : variance_offset a (sup_norm a) p G B <= Q2R (summary_offset s).
Proof.
  cbn [summarise summary_offset]. rewrite proper_terms, Q2R_qmul, Q2R_qint.
  apply Rmult_le_compat_l, sup_norm_le_largest, qapply_sound, covariance_sound. lra.
Qed.

Lemma boundary_le : variance_boundary a (sup_norm a) p G B <= Q2R (summary_boundary s).
Proof.
  cbn [summarise summary_boundary]. rewrite proper_terms, Q2R_qadd, Q2R_qmul, Q2R_qadd, Q2R_qnat.
  apply Rplus_le_compat; [|apply norm_up_sizes, term_potential_sound].
  apply Rmult_le_compat_l, Rplus_le_compat; [apply pos_INR| |].
  - apply sqrt_up_ge. rewrite Q2R_qnat. apply Rle_refl.
  - apply norm_up_ge. intros. rewrite term_centre_sound. apply Rle_refl.
Qed.

Variables (t : nat) (qt : Q).
Hypotheses (Hqt : Q2R qt = INR t) (Ht : (1 <= t)%nat).
Let Hinverse : 0 < / INR t := Rinv_0_lt_compat _ (lt_0_INR t Ht).

Theorem mass_bound_le : mass_bound a (sup_norm a) p G B t <= Q2R (mass_up s qt).
Proof.
  unfold mass_up. cbn [summarise mass_lasting mass_passing].
  rewrite Q2R_qadd, Q2R_qdiv, Q2R_qmul, Q2R_qint, !Q2R_qsum, !sum_map, Hqt. unfold Rdiv.
  rewrite <- sum_scale_l, <- sum_scale_r, <- sum_add. apply sum_le. intros uv _.
  rewrite Q2R_qadd, term_centre_sound. pose proof (term_residual_sound m witness (entry_word uv)).
  pose proof (term_potential_sound m witness (entry_word uv)). unfold hankel. nra.
Qed.

Theorem bias_bound_le : bias_bound a (sup_norm a) p G B t <= Q2R (bias_up s qt).
Proof.
  unfold bias_up. cbn [summarise bias_lasting bias_passing].
  rewrite Q2R_qadd, Q2R_qdiv, Q2R_qmul, Q2R_qint, Hqt.
  apply Rplus_le_compat; [apply norm_up_sizes, term_residual_sound|].
  apply Rmult_le_compat_r, Rmult_le_compat_l, norm_up_sizes, term_potential_sound; lra.
Qed.

Theorem variance_radius_le delta : 0 < Q2R delta ->
  variance_radius a (sup_norm a) p G B t (Q2R delta) <= Q2R (variance_up s qt delta).
Proof.
  intros Hdelta. pose proof boundary_le as Hboundary. pose proof floor_le as Hfloor.
  pose proof rate_le as Hrate. pose proof offset_le as Hoffset.
  pose proof (variance_boundary_nonneg a (sup_norm a) p G B) as Hsign.
  pose proof (pos_INR t) as Hlength.
  revert Hboundary Hfloor Hrate Hoffset. generalize s. intros bounds Hboundary Hfloor Hrate Hoffset.
  unfold variance_up, variance_radius. cbv zeta. rewrite Q2R_qmul, Q2R_qdiv, Q2R_qadd, Hqt.
  unfold Rdiv. rewrite Rinv_mult, <- Rmult_assoc, <- sqrt_inv. apply Rmult_le_compat.
  - auto using Rmult_le_pos, Rplus_le_le_0_compat, sqrt_pos, Rlt_le.
  - apply sqrt_pos.
  - apply Rmult_le_compat_r, Rplus_le_compat, sqrt_up_ge; [lra|assumption|].
    rewrite !Q2R_qadd, !Q2R_qmul, Hqt. unfold variance_growth.
    pose proof (Rmult_le_compat _ _ _ _ Hsign Hsign Hboundary Hboundary).
    pose proof (Rmult_le_compat_r _ _ _ (pow2_ge_0 (INR t)) Hfloor).
    pose proof (Rmult_le_compat_r _ _ _ Hlength Hrate). lra.
  - apply sqrt_up_ge. rewrite Q2R_qdiv, Q2R_qint. lra.
Qed.
End Sound.

Section Claims.
Variables (m : model) (q : query) (witness : poisson_witness) (t : nat).
Hypotheses (Hposed : well_posed m q) (Hlater : (steps q <= t)%nat).
Notation a := (denote m).
Notation B := (query_basis q).
Notation delta := (query_delta q).
Notation s := (summarise m B witness).
Let Hlengths : (1 <= steps q <= t)%nat := conj (steps_positive q) Hlater.

Theorem mass_up_sound : mass a B t <= Q2R (mass_up s (qlength q)).
Proof.
  destruct Hposed as [Ha HB _ _ _].
  eapply Rle_trans; [|apply mass_bound_le; [apply Q2R_qlength|lia]].
  eapply Rle_trans; [|apply mass_bound_decreasing, Hlengths; apply sup_norm_nonneg].
  apply (mass_le_bound _ _ _ (orthant a)); auto using orthant_cone, orthant_bounds_norm. lia.
Qed.

Let Hbias : bias_bound a (sup_norm a) (denote_vector (witness_stationary witness))
  (denote_matrix (witness_potential witness)) B t <= Q2R (bias_up s (qlength q)).
Proof.
  eapply Rle_trans; [apply bias_bound_decreasing, Hlengths|].
  apply bias_bound_le; [apply Q2R_qlength|lia].
Qed.

Let Hradius : variance_radius a (sup_norm a) (denote_vector (witness_stationary witness))
  (denote_matrix (witness_potential witness)) B t (Q2R delta)
  <= Q2R (variance_up s (qlength q) delta).
Proof.
  destruct (posed_delta m q Hposed) as [Hdelta _].
  eapply Rle_trans; [apply variance_radius_decreasing; eauto using sup_norm_nonneg|].
  apply variance_radius_le; [apply Q2R_qlength|lia|assumption].
Qed.

Theorem variance_up_sound : is_radius a B t (Q2R delta) (Q2R (variance_up s (qlength q) delta)).
Proof.
  destruct Hposed as [Ha HB [Hdelta _] _ _].
  apply (is_radius_mono _ _ _ _ _ _ (probabilistic_stochastic a Ha) Hradius).
  apply (variance_is_radius a (orthant a)); auto using orthant_cone, orthant_bounds_norm. lia.
Qed.

Theorem variance_any_start_up_sound :
  is_any_start_radius a B t (Q2R delta) (Q2R (variance_any_start_up s (qlength q) delta)).
Proof.
  destruct Hposed as [Ha HB [Hdelta _] _ _]. unfold variance_any_start_up. rewrite Q2R_qadd.
  apply (is_any_start_radius_mono _ _ _ _ _ _ Ha (Rplus_le_compat _ _ _ _ Hradius Hbias)).
  intros start Hstart. apply (variance_any_start a (orthant a));
    auto using orthant_cone, orthant_bounds_norm, orthant_state. lia.
Qed.
End Claims.
