(** Bounds on ‖SD_e‖ and ‖Sg(z)‖ for the exact D and g, from a table of an approximate Sg.

    The table gives steps Y, whose means ρ are not quite 0. Adding 𝒢ρ to the table and π(ρ) to the
    centre removes those means exactly, and moves each vector by very little. *)
From Spectral Require Export Checker.MomentRecursion Checker.WindowSteps.
Local Open Scope R_scope.

(** In units of 1/scale: S(φ − h) for each window, and Sg for each pair. *)
Record step_tables := {
  table_scale : positive;
  table_counts : word -> list Z;
  table_potentials : word * nat -> list Z }.

Definition zcombination {X} (xs : list X) (c : X -> Z) (v : X -> list Z) : list Z :=
  fold_right (fun x => zvec_add_scaled (c x) (v x)) [] xs.
Definition znorm (scale : positive) (v : list Z) : Q :=
  upper (sqrt_up (Qmake (zdot v v) (scale * scale))).

(** ϱ, the distance of the exact g from the table, that of D from Y, and then d_e and γ. *)
Record step_sizes := {
  largest_residual : Q;
  potential_error : Q;
  step_error : Q;
  edge_size : word * nat -> nat * nat -> Q;
  potential_size : word * nat -> Q }.

Section Code.
Variables (C : listed_chain) (T : step_tables).
Notation pairs := (chain_pairs C (chain_depth C)).

Definition whole_step (z : word * nat) (e : nat * nat) : list Z :=
  zvec_add_scaled 1 (table_counts T (full_window z e))
    (zvec_add_scaled (-1) (table_potentials T z) (table_potentials T (slide z e))).

Definition residual_up (z : word * nat) : Q :=
  let leaving := nth (snd z) (chain_edges C) [] in
  let chance := edge_chance (chain_model C) (snd z) in
  let whole := common_denominator (map chance leaving) in
  znorm (whole * table_scale T)
    (zcombination leaving (fun e => floor_at whole (chance e)) (whole_step z)).

Definition sizes_of : step_sizes :=
  let varrho := qlargest 0%Q pairs residual_up in
  let shift := qlargest 0%Q pairs (snd (poisson_up C (fun _ => varrho))) in
  let error := upper (shift + shift + varrho) in
  {| largest_residual := varrho; potential_error := shift; step_error := error;
     edge_size := memo_moves (chain_edges C) pairs
                    (fun z e => upper (znorm (table_scale T) (whole_step z e) + error));
     potential_size := memo_pairs pairs
                         (fun z => upper (znorm (table_scale T) (table_potentials T z) + shift)) |}.
End Code.

(** * Soundness *)

Lemma fixed_add_scaled scale c u v k :
  fixed_vector scale (zvec_add_scaled c u v) k
    = IZR c * fixed_vector scale u k + fixed_vector scale v k.
Proof. unfold fixed_vector. rewrite nth_add_scaled, plus_IZR, mult_IZR. lra. Qed.

Lemma fixed_combination {X} unit scale (xs : list X) c v k :
  fixed_vector (unit * scale) (zcombination xs c v) k
  = sum xs (fun x => IZR (c x) / IZR (Zpos unit) * fixed_vector scale (v x) k).
Proof.
  induction xs as [|x xs IH]; cbn [zcombination fold_right sum]; [destruct k; apply Rmult_0_l|].
  rewrite fixed_add_scaled, <- IH. f_equal. unfold fixed_vector. rewrite Pos2Z.inj_mul, mult_IZR.
  field. now split; apply not_0_IZR.
Qed.

Lemma znorm_sound d scale v : norm (seq 0 d) (fixed_vector scale v) <= Q2R (znorm scale v).
Proof. eapply Rle_trans; [|apply upper_ge]. apply sqrt_up_ge, fixed_square_le. Qed.

Lemma norm_gauge {I} (indices : list I) : gauge (fun x bound => norm indices x <= bound).
Proof.
  split; [right; apply norm_zero|intros x y|intros c x bound Hc Hx].
  - intros. eapply Rle_trans; [now apply (norm_add _ x y)|lra].
  - rewrite norm_scale, Rabs_pos_eq by assumption. now apply Rmult_le_compat_l.
Qed.

Section Soundness.
Variables (C : listed_chain) (B : basis) (p : vector) (G : matrix) (HC : lists_chain C B p G).
Variables (T : step_tables) (d : nat).
Notation a := (denote (chain_model C)).
Notation Z := (window_chain a B).
Notation norm := (norm (seq 0 d)).
Notation sizes := (sizes_of C T).
Let Ha := listed_probabilistic _ _ _ _ HC.
Let Hexact := enclosed_exact _ _ _ _ (listed_box _ _ _ _ HC).

Definition rough_counts x : vector := fixed_vector (table_scale T) (table_counts T x).
Definition rough_potential z : vector := fixed_vector (table_scale T) (table_potentials T z).
Definition rough_step z e : vector := fixed_vector (table_scale T) (whole_step T z e).
Notation rho := (mean_step Z rough_step).

Definition centre_shift k : R := long_run a B p (fun z => rho z k).
Definition potential_shift z k : R := accumulated a B G (fun z => rho z k) z.
Definition exact_potential z k : R := rough_potential z k + potential_shift z k.
Definition exact_step z e k : R :=
  rough_step z e k + (potential_shift (next Z z e) k - potential_shift z k - centre_shift k).

Lemma rough_step_value z e k : rough_step z e k
  = rough_counts (full_window z e) k + rough_potential (next Z z e) k - rough_potential z k.
Proof.
  unfold rough_step, whole_step, rough_counts, rough_potential. rewrite !fixed_add_scaled.
  change (slide z e) with (next Z z e). ring.
Qed.

Theorem exact_step_splits phi :
  (forall z e k, In k (seq 0 d) -> phi z e k = rough_counts (full_window z e) k - centre_shift k) ->
  decomposes Z (seq 0 d) phi exact_step exact_potential (fun _ _ => 0).
Proof.
  intros Hphi. split.
  - intros z k Hz _. pose proof (accumulated_solves a Ha B p G Hexact (fun z => rho z k) z Hz) as H.
    unfold step_mean, exact_step.
    rewrite mean_add, !mean_sub, !mean_const by now apply window_chain_lawful.
    change (potential_shift z k - mean_next Z (fun z' => potential_shift z' k) z
            = step_mean Z z (fun e => rough_step z e k) - centre_shift k) in H.
    unfold mean_next, step_mean in H. lra.
  - intros z e k _ _ Hk. unfold exact_step, exact_potential.
    rewrite Hphi, rough_step_value by easy. ring.
Qed.

Lemma residual_bound z : possible Z z -> norm (rho z) <= Q2R (largest_residual sizes).
Proof.
  intros Hz. eapply Rle_trans; [|apply qlargest_ge, HC, Hz].
  eapply Rle_trans; [|apply (znorm_sound d)].
  right. apply norm_ext. intros k _. rewrite fixed_combination, (listed_edges _ _ _ _ HC).
  rewrite edge_table_moves by now apply possible_state in Hz. apply sum_ext. intros e He. f_equal.
  now apply (floor_at_exact _ (edge_chance _ _ e)), common_denominator_divides, in_map.
Qed.

Lemma shift_bound z : possible Z z -> norm (potential_shift z) <= Q2R (potential_error sizes).
Proof.
  intros Hz. eapply Rle_trans; [|apply qlargest_ge, HC, Hz]. eapply Rle_trans.
  - apply (accumulated_within a Ha B (norm_gauge _) (fun k z => rho z k) _ residual_bound G z);
      [|easy].
    intros. now rewrite norm_opp.
  - apply (poisson_up_sound C B p G HC); [|now apply possible_state in Hz]. intros z' _.
    apply covered_exactly; [|reflexivity].
    exact (Rle_trans _ _ _ (norm_nonneg _ _) (residual_bound z Hz)).
Qed.

Lemma step_error_bound z e : possible Z z -> In e (moves Z z) ->
  norm (fun k => exact_step z e k - rough_step z e k) <= Q2R (step_error sizes).
Proof.
  intros Hz He. eapply Rle_trans; [|apply upper_ge]. rewrite !Q2R_qadd.
  eapply Rle_trans;
    [apply (norm_sub _ (fun k => potential_shift (next Z z e) k - potential_shift z k)
                                       centre_shift); intros; unfold exact_step; ring|].
  apply Rplus_le_compat.
  - eapply Rle_trans; [now apply norm_sub|]. apply Rplus_le_compat; apply shift_bound; [|easy].
    now apply window_chain_lawful.
  - eapply Rle_trans; [|right; apply (long_run_const a Ha B p G Hexact)].
    apply (long_run_within a Ha B (norm_gauge _) (fun k z => rho z k) _ residual_bound).
    now apply (exact_distribution a Ha p G).
Qed.

Theorem edge_size_bound z e : possible Z z -> In e (moves Z z) ->
  norm (rough_step z e) <= Q2R (edge_size sizes z e) /\
  norm (exact_step z e) <= Q2R (edge_size sizes z e).
Proof.
  intros Hz He%(step_error_bound z e Hz).
  assert (norm (rough_step z e) + Q2R (step_error sizes) <= Q2R (edge_size sizes z e)).
  { cbn [edge_size sizes_of]. rewrite memo_moves_eq. eapply Rle_trans; [|apply upper_ge].
    rewrite Q2R_qadd. apply Rplus_le_compat_r, znorm_sound. }
  set (gap k := exact_step z e k - _) in He. pose proof (norm_nonneg (seq 0 d) gap).
  assert (norm (exact_step z e) <= norm (rough_step z e) + norm gap)
    by (apply norm_add; intros; unfold gap; ring).
  lra.
Qed.

Theorem potential_size_bound z : possible Z z ->
  norm (rough_potential z) <= Q2R (potential_size sizes z) /\
  norm (exact_potential z) <= Q2R (potential_size sizes z).
Proof.
  intros Hz%shift_bound.
  assert (norm (rough_potential z) + Q2R (potential_error sizes) <= Q2R (potential_size sizes z)).
  { cbn [potential_size sizes_of]. rewrite memo_pairs_eq. eapply Rle_trans; [|apply upper_ge].
    rewrite Q2R_qadd. apply Rplus_le_compat_r, znorm_sound. }
  pose proof (norm_nonneg (seq 0 d) (potential_shift z)).
  pose proof (norm_add (seq 0 d) _ _ (exact_potential z) (fun _ _ => eq_refl)). lra.
Qed.

Lemma sizes_nonneg :
  (forall z e, 0 <= Q2R (edge_size sizes z e)) /\ forall z, 0 <= Q2R (potential_size sizes z).
Proof.
  cbn [edge_size potential_size sizes_of]. rewrite memo_moves_eq, memo_pairs_eq.
  split; intros; apply upper_nonneg.
Qed.
End Soundness.
