(** The checker of the martingale radius: a number that is proved to be a radius from any start.

    It takes b, v, Γ, ϱ, v̄, s and ω as maxima over the pairs that can occur, and the least Δ. *)
From Spectral Require Import Martingale.Radius.
From Spectral Require Export Checker.Bounds Checker.WindowSteps Checker.WindowTables.
Local Open Scope R_scope.

(** Each pair, with its v(z). *)
Definition variance_table := list (word * nat * Q).

Section Deviations.
Variables (m : model) (edges : list (list (nat * nat))) (variances : variance_table).
Variables (t delta b : Q).

Definition largest_deviation : Q :=
  bern_up b (t * qlargest 0%Q variances snd)%q (ln_up (qint 2 / delta)%q).

(** E[f(Z′) | z]. *)
Definition qmean_next (f : word * nat -> Q) (z : word * nat) : Q :=
  qsum (nth (snd z) edges [])
       (fun e => edge_chance m (snd z) e * f (tl (fst z ++ [fst e]), snd e))%q.

(** v̄, s and ω. *)
Definition psi_drift (psi : word * nat -> Q) : Q :=
  qlargest 0%Q variances (fun '(z, v) => v + qmean_next psi z - psi z)%q.
Definition psi_span (psi : word * nat -> Q) : Q :=
  (qlargest 0%Q variances (fun '(z, _) => psi z)
   + qlargest 0%Q variances (fun '(z, _) => Qopp (psi z)))%q.
Definition psi_noise (psi : word * nat -> Q) : Q :=
  qlargest 0%Q variances (fun '(z, _) =>
    let centre := qmean_next psi z in
    qmean_next (fun z' => let gap := (psi z' - centre)%q in (gap * gap)%q) z).

(** The second Δ, with δ₁ = δ/parts. *)
Definition average_deviation (vbar s omega : Q) (parts : Z) : Q :=
  let delta1 := (delta / qint parts)%q in
  bern_up b (t * vbar + s + bern_up s (t * omega) (ln_up (qint 1 / delta1)))%q
          (ln_up (qint 2 / (delta - delta1))%q).

Definition least_deviation (psi : word * nat -> Q) : Q :=
  let vbar := psi_drift psi in let s := psi_span psi in let omega := psi_noise psi in
  fold_right (fun parts => qmin (average_deviation vbar s omega parts)) largest_deviation
             [3; 10; 50]%Z.
End Deviations.

(** The work is an operation for each move and entry, and each pair also keeps a row in memory. The
    limit is about two minutes and a gigabyte. *)
Definition within_work_limit (edges : list (list (nat * nat))) (width : Z) (contexts : layer) :=
  let work q := (32 + Z.of_nat (length (nth q edges [])))%Z in
  (zsum contexts (fun context => zsum (snd context) work) * (width + 100) <=? 1000000000)%Z.

Definition radius_from_tables (m : model) (q : query) (edges : list (list (nat * nat)))
    (pairs : list (word * nat)) (scale : positive) (centres : list Z)
    (potentials : word * nat -> list Z) (psi : word * nat -> Q) : Q :=
  let ws := map entry_word (entries (query_basis q)) in
  let table := map (fun z => (z, bounds_at m edges ws scale centres potentials z)) pairs in
  let root field := sqrt_up (qlargest 0%Q table (fun row => field (snd row))) in
  let varrho := root residual_square in
  let variances := map (fun row => (fst row, mean_square (snd row))) table in
  let b := (root step_square + varrho)%q in
  let Delta := least_deviation m edges variances (qlength q) (query_delta q) b psi in
  ((Delta + qint 4 * root potential_square) / qlength q + qint 2 * varrho)%q.

Definition affordable_contexts (m : model) (q : query) : option layer :=
  let width := Z.of_nat (length (entries (query_basis q))) in
  context_layer m (within_work_limit (edge_table m) width) (window (query_basis q) - 1).

(** Without a witness ψ is 0, and the first Δ is the least. A rounding error in g enters ϱ, which is
    not divided by t, so the scale grows with t. *)
Definition martingale_radius (m : model) (q : query) (witness : poisson_witness)
    (psi : option (list Q)) : option Q :=
  let edges := edge_table m in
  let ws := map entry_word (entries (query_basis q)) in
  match affordable_contexts m q with
  | None => None
  | Some contexts =>
      let pairs := layer_pairs contexts in
      let values := match psi with Some values => values | None => map (fun _ => 0%Q) pairs end in
      if Nat.eqb (length values) (length pairs) then
        let scale := (two_to 42 * query_length q)%positive in
        let (centres, potentials) := window_tables m witness scale ws pairs in
        let psis := psi_table pairs values in
        Some (radius_from_tables m q edges pairs scale centres
                                 (pair_value [] potentials) (pair_value 0%Q psis))
      else None
  end.

(** * Soundness *)

Lemma qlargest_nonneg {X} (xs : list X) f : 0 <= Q2R (qlargest 0%Q xs f).
Proof. rewrite <- RMicromega.Q2R_0. apply qlargest_least. Qed.

Lemma ln_level_up c delta x : 1 <= c -> 0 < delta < 1 -> Q2R x = c / delta ->
  0 <= ln (c / delta) <= Q2R (ln_up x).
Proof.
  intros Hc Hdelta Hx. split; [left; now apply exp_level|].
  apply ln_up_ge. split; [apply Rdiv_lt_0_compat|]; lra.
Qed.

Section DeviationsSound.
Variables (m : model) (q : query) (Hposed : well_posed m q).
Variables (variances : variance_table) (v psi : word * nat -> Q) (b : Q).
Notation chain := (window_chain (denote m) (query_basis q)).
Notation edges := (edge_table m).
Hypothesis Hlisted : forall z, possible chain z -> In (z, v z) variances.
Hypothesis Hb : 0 <= Q2R b.

Definition bounds_a_deviation (bound : Q) : Prop := exists Delta,
  deviation_choice chain (steps q) (Q2R (query_delta q)) (Q2R b) (fun z => Q2R (v z)) Delta /\
  Delta <= Q2R bound.

Lemma listed_le f z : possible chain z -> Q2R (f (z, v z)) <= Q2R (qlargest 0%Q variances f).
Proof. auto using qlargest_ge. Qed.

Lemma largest_deviation_sound :
  bounds_a_deviation (largest_deviation variances (qlength q) (query_delta q) b).
Proof.
  eexists. split; [apply by_largest_variance, (listed_le snd)|]. apply bern_up_ge; [lra| |].
  - rewrite Q2R_qmul, Q2R_qlength. auto using Rmult_le_pos, pos_INR, qlargest_nonneg, Rle_refl.
  - apply ln_level_up; [lra|apply Hposed|now autorewrite with q2r].
Qed.

Lemma Q2R_qmean_next f z : possible chain z ->
  Q2R (qmean_next m edges f z) = mean_next chain (fun z' => Q2R (f z')) z.
Proof.
  intros Hz%possible_state. unfold qmean_next. rewrite Q2R_qsum, edge_table_moves by assumption.
  apply sum_ext. intros. apply Q2R_qmul.
Qed.

Lemma psi_bounds_sound :
  average_bounds chain (fun z => Q2R (v z)) (fun z => Q2R (psi z))
    (Q2R (psi_drift m edges variances psi)) (Q2R (psi_span variances psi))
    (Q2R (psi_noise m edges variances psi)).
Proof.
  split.
  - intros z Hz. eapply Rle_trans; [|apply listed_le, Hz]. cbv beta iota.
    rewrite Q2R_qsub, Q2R_qadd, Q2R_qmean_next by assumption. apply Rle_refl.
  - intros z z' Hz Hz'. unfold psi_span. rewrite Q2R_qadd. apply Rplus_le_compat.
    + exact (listed_le (fun '(z, _) => psi z) z Hz).
    + rewrite <- Q2R_opp. exact (listed_le (fun '(z, _) => Qopp (psi z)) z' Hz').
  - intros z Hz. eapply Rle_trans; [|apply listed_le, Hz]. cbv beta iota zeta.
    rewrite Q2R_qmean_next by assumption. right. apply mean_ext. intros.
    rewrite Q2R_qmul, Q2R_qsub, Q2R_qmean_next by assumption. ring.
Qed.

Lemma average_deviation_sound parts : (1 < parts)%Z ->
  bounds_a_deviation (average_deviation (qlength q) (query_delta q) b
    (psi_drift m edges variances psi) (psi_span variances psi) (psi_noise m edges variances psi)
    parts).
Proof.
  intros Hparts%IZR_lt. pose proof (posed_delta m q Hposed) as Hdelta.
  set (delta1 := Q2R (query_delta q) / IZR parts).
  assert (Hdelta1 : 0 < delta1 < Q2R (query_delta q)).
  { assert (Q2R (query_delta q) = delta1 * IZR parts) by (unfold delta1; field; lra). nra. }
  eexists. split; [exact (by_average_variance _ _ _ _ _ _ _ _ _ delta1 psi_bounds_sound Hdelta1)|].
  assert (Hspan : 0 <= Q2R (psi_span variances psi)).
  { unfold psi_span. rewrite Q2R_qadd. auto using Rplus_le_le_0_compat, qlargest_nonneg. }
  assert (Hlevel : 0 <= ln (1 / delta1) <= Q2R (ln_up (qint 1 / (query_delta q / qint parts))%q))
    by (apply ln_level_up; [lra..|now autorewrite with q2r]).
  apply bern_up_ge; [lra|split|].
  - apply Rplus_le_le_0_compat; [|now apply bern_nonneg].
    apply Rplus_le_le_0_compat; [|assumption].
    apply Rmult_le_pos; [apply pos_INR|apply qlargest_nonneg].
  - rewrite 2 Q2R_qadd, Q2R_qmul, Q2R_qlength.
    apply Rplus_le_compat_l, bern_up_ge; [lra| |assumption].
    rewrite Q2R_qmul, Q2R_qlength. split; [|apply Rle_refl].
    apply Rmult_le_pos; [apply pos_INR|apply qlargest_nonneg].
  - apply ln_level_up; [lra..|now autorewrite with q2r].
Qed.

Lemma least_deviation_sound :
  bounds_a_deviation (least_deviation m edges variances (qlength q) (query_delta q) b psi).
Proof.
  assert (Hmin : forall x y,
    bounds_a_deviation x -> bounds_a_deviation y -> bounds_a_deviation (qmin x y)).
  { intros x y. unfold qmin. now destruct (qle x y). }
  unfold least_deviation. cbn [fold_right].
  do 3 (apply Hmin; [now apply average_deviation_sound|]). apply largest_deviation_sound.
Qed.
End DeviationsSound.

Lemma map_nth_positions {X} (xs : list X) default :
  map (fun i => nth i xs default) (seq 0 (length xs)) = xs.
Proof. induction xs as [|x xs IH]; simpl; [|rewrite <- seq_shift, map_map]; congruence. Qed.

Theorem radius_from_tables_sound m q pairs scale centres potentials psi : well_posed m q ->
  (forall z, possible (window_chain (denote m) (query_basis q)) z -> In z pairs) ->
  is_any_start_radius (denote m) (query_basis q) (steps q) (Q2R (query_delta q))
    (Q2R (radius_from_tables m q (edge_table m) pairs scale centres potentials psi)).
Proof.
  intros Hposed Hpairs. pose proof (posed_probabilistic m q Hposed) as Hm.
  unfold radius_from_tables. set (B := query_basis q) in *.
  pose proof (window_chain_lawful _ Hm B) as Hlawful. set (chain := window_chain _ B) in *.
  set (ws := map entry_word (entries B)).
  set (bounds := bounds_at m (edge_table m) ws scale centres potentials).
  set (table := map _ pairs). set (variances := map _ table).
  set (root field := sqrt_up (qlargest 0%Q table (fun row => field (snd row)))).
  fold (root step_square) (root residual_square) (root potential_square).
  (* The table has a row for each pair that can occur, so its maxima are bounds. *)
  assert (Hlisted : forall z, possible chain z -> In (z, bounds z) table).
  { intros z Hz. apply in_map_iff. eauto. }
  assert (Hroot : forall field y z, possible chain z ->
    dot (seq 0 (length ws)) y y <= Q2R (field (bounds z)) ->
    norm (seq 0 (length ws)) y <= Q2R (root field)).
  { intros field y z Hz Hsquare. apply sqrt_up_ge, (Rle_trans _ _ _ Hsquare).
    exact (qlargest_ge table (fun row => field (snd row)) _ (Hlisted z Hz) _). }
  destruct (least_deviation_sound m q Hposed variances (fun z => mean_square (bounds z)) psi
              (root step_square + root residual_square)%q) as (Delta & Hchoice & HDelta).
  { intros z Hz. apply in_map_iff. exists (z, bounds z). auto. }
  { rewrite Q2R_qadd. apply Rplus_le_le_0_compat; apply sqrt_up_nonneg. }
  rewrite Q2R_qadd in Hchoice.
  (* The result is at least the radius that the exact Δ gives, with entries indexed by position. *)
  apply is_any_start_radius_mono with
    ((Delta + 4 * Q2R (root potential_square)) / INR (steps q) + 2 * Q2R (root residual_square)).
  - assumption.
  - rewrite Q2R_qadd, Q2R_qdiv, Q2R_qadd, !Q2R_qmul, !Q2R_qint, Q2R_qlength.
    apply Rplus_le_compat_r, Rmult_le_compat_r, Rplus_le_compat_r, HDelta.
    left. apply Rinv_0_lt_compat, lt_0_INR, steps_positive.
  - eapply (radius_from_split (seq 0 (length ws)) (fun i => nth i (entries B) ([], []))
              _ _ _ Hm (posed_basis m q Hposed) (steps_positive q))
      with (h := fixed_vector scale centres);
      [| | |apply Hposed|exact Hchoice].
    + unfold ws. rewrite map_length. apply map_nth_positions.
    + apply (centred_decomposes chain Hlawful _ (table_step ws scale centres potentials)
                                (table_potential scale potentials)).
      intros z e i Hi. rewrite <- (map_nth entry_word). now apply table_step_value.
    + apply centred_bounds; [exact Hlawful|..]; intros z; intros.
      * apply (Hroot _ _ z); [|apply (step_square_sound m B)]; assumption.
      * now apply mean_square_sound.
      * apply (Hroot _ _ z); [assumption|apply potential_square_sound].
      * apply (Hroot _ _ z); [|apply residual_square_sound]; assumption.
Qed.

Theorem martingale_radius_sound m q witness psi r :
  well_posed m q -> martingale_radius m q witness psi = Some r ->
  is_any_start_radius (denote m) (query_basis q) (steps q) (Q2R (query_delta q)) (Q2R r).
Proof.
  intros Hposed. unfold martingale_radius, affordable_contexts.
  destruct (context_layer _ _ _) as [contexts|] eqn:Hcontexts; [|discriminate].
  destruct (Nat.eqb _ _); [|discriminate]. destruct (window_tables _ _ _ _ _).
  intros [= <-]. apply radius_from_tables_sound; eauto using context_layer_complete.
Qed.
