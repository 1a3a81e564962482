(** The checker of the moment radius: numbers that are proved to be radii from any start.

    It encloses the exact solution of Poisson's equation, tests the shape, and bounds the sizes of
    the steps and their covariance once. Then each order m gives one radius. *)
From Spectral Require Import Moment.Radius.
From Spectral Require Export Checker.MomentSpread Checker.Martingale.
Local Open Scope R_scope.

Record moment_witness := {
  moment_poisson : poisson_witness;
  (** Half of each order m. *)
  moment_halves : list nat;
  moment_shape : option shape_witness }.

(** Without a shape, S is the identity. *)
Definition shape_passes (B : basis) (shape : option shape_witness) : bool :=
  match shape with Some w => passes_as_shape B w | None => true end.
Definition shape_unit (shape : option shape_witness) : positive :=
  match shape with Some w => shape_scale w | None => 1%positive end.
Definition shape_times (shape : option shape_witness) (v : list Z) : list Z :=
  match shape with Some w => zapply (shape_S w) v | None => v end.

Definition moment_unit : positive := two_to 96.

(** The contexts, unless the work is past the limit. A step of the recursion costs about as much as
    ten entries of a row, and a shape adds its products. *)
Definition moment_contexts (m : model) (q : query) (w : moment_witness) : option layer :=
  let d := Z.of_nat (length (entries (query_basis q))) in
  let recursion := zsum (moment_halves w) (fun n => 2 * Z.of_nat n * Z.of_nat n)%Z in
  let edges := edge_table m in
  let affordable contexts :=
    let rows := zsum contexts (fun context =>
      Z.of_nat (length (snd context)) + 2 * Z.of_nat (length (model_transitions m)))%Z in
    within_work_limit edges (4 * d + 4 * recursion) contexts &&
    (rows * d <=? 10000000)%Z &&
    (if moment_shape w then (2 * d + rows) * d * d <=? 3000000000 else true)%Z in
  context_layer m affordable (window (query_basis q) - 1).

Definition chain_of (m : model) (depth : nat) (contexts : layer) (box : enclosure) : listed_chain :=
  let shorter := map layer_pairs (history (fun earlier k =>
    match k with
    | O => [([], seq 0 (state_count m))]
    | S j => extend_layer m (nth j earlier [])
    end) depth) in
  let pairs := layer_pairs contexts in
  {| chain_model := m; chain_edges := edge_table m; chain_depth := depth;
     chain_pairs k := nth k shorter pairs; chain_box := box |}.

Definition window_counts (ws : list word) (x : word) : list Z :=
  let one := Zpos moment_unit in map (fun w => if beginsb w x then one else 0%Z) ws.

Definition tables_of (m : model) (B : basis) (contexts : layer) (box : enclosure)
    (shape : option shape_witness) : step_tables :=
  let ws := map entry_word (entries B) in let pairs := layer_pairs contexts in
  let unshaped := window_tables m (improved box) moment_unit ws pairs in
  let centre := shape_times shape (fst unshaped) in
  {| table_scale := moment_unit * shape_unit shape;
     table_counts := memo (map fst (extend_layer m contexts))
       (fun x => zvec_add_scaled (-1) centre (shape_times shape (window_counts ws x)));
     table_potentials :=
       memo_pairs pairs (fun z => shape_times shape (pair_value [] (snd unshaped) z)) |}.

(** For each half order, the test of κ̄₂. *)
Definition spread_test C T sizes d (shape : option shape_witness) : nat -> Q -> bool :=
  let weights := if shape then spectrum_up C T sizes d moment_unit else [] in
  let trace := trace_up C sizes in
  fun n => if shape then spectrum_test d weights n else fun kappa2 => qle trace (qint 2 * kappa2).

Definition radii_from (C : listed_chain) (T : step_tables) (q : query) (w : moment_witness)
    : list Q :=
  let sizes := sizes_of C T in
  let test := spread_test C T sizes (length (entries (query_basis q))) (moment_shape w) in
  flat_map (fun n => flat_map (fun kappa2 =>
    order_radii C (edge_size sizes) (potential_size sizes) (2 * n) kappa2 (qlength q)
      (query_delta q))
    (least_passing (test n))) (filter (Nat.leb 1) (moment_halves w)).

Definition moment_radii (m : model) (q : query) (w : moment_witness) : list Q :=
  let B := query_basis q in
  match moment_contexts m q w with
  | Some contexts =>
      if shape_passes B (moment_shape w) then
        flat_map (fun box => radii_from (chain_of m (window B - 1) contexts box)
                                        (tables_of m B contexts box (moment_shape w)) q w)
                 (enclose m (moment_poisson w))
      else []
  | None => []
  end.

(** * Soundness *)

Section Soundness.
Variables (m : model) (q : query) (Hposed : well_posed m q).
Notation B := (query_basis q).
Notation d := (length (entries B)).

Lemma shape_meaning shape : shape_passes B shape = true -> exists S,
  (forall X, spectral_norm_le (prefixes B) (suffixes B) X
               (norm (seq 0 d) (shaped_by (seq 0 d) (entry_at B) S X))) /\
  forall unit v k, (length v <= d)%nat -> In k (seq 0 d) ->
    fixed_vector (unit * shape_unit shape) (shape_times shape v) k
    = dot (seq 0 d) (S k) (fixed_vector unit v).
Proof.
  destruct shape as [w|]; intros Hpasses.
  - eexists. split; [exact (passes_as_shape_sound B w Hpasses)|]. intros. now apply fixed_zapply.
  - exists (fun k i => indicator (k = i)). split.
    + intros X. apply spectral_le_frobenius. fold (entries B).
      rewrite <- (norm_by_position (entries B) ([], [])).
      right. apply norm_ext. intros k Hk%in_range.
      symmetry. now apply (sum_indicator_eq d k (fun i => X (entry_at B i))).
    + intros unit v k _ Hk%in_range. cbn [shape_unit]. rewrite Pos.mul_1_r. symmetry.
      now apply sum_indicator_eq.
Qed.

Lemma window_counts_value x i : In i (seq 0 d) ->
  fixed_vector moment_unit (window_counts (map entry_word (entries B)) x) i
  = begins (entry_word (entry_at B i)) x.
Proof.
  intros Hi. unfold fixed_vector, window_counts. generalize moment_unit. intros unit.
  rewrite <- (map_entry_at B) at 1.
  rewrite !map_map, (nth_tabulate _ _ _ _ Hi : nth _ (map _ _) _ = _).
  rewrite beginsb_begins. destruct (beginsb _ _); field; now apply not_0_IZR.
Qed.

Lemma tables_meaning contexts box shape : shape_passes B shape = true -> exists S h,
  (forall X, spectral_norm_le (prefixes B) (suffixes B) X
               (norm (seq 0 d) (shaped_by (seq 0 d) (entry_at B) S X))) /\
  forall x k, In k (seq 0 d) -> rough_counts (tables_of m B contexts box shape) x k
    = shaped_by (seq 0 d) (entry_at B) S (fun uv => begins (entry_word uv) x) k - h k.
Proof.
  intros (S & Hshape & Htimes)%shape_meaning. unfold rough_counts, tables_of.
  cbn [table_counts table_scale]. rewrite memo_eq. set (centre := shape_times shape (fst _)).
  exists S, (fixed_vector (moment_unit * shape_unit shape) centre).
  split; [assumption|]. intros x k Hk.
  rewrite fixed_add_scaled, Htimes by (assumption || unfold window_counts; now rewrite !map_length).
  rewrite (dot_ext _ _ _ _ _ (fun _ _ => eq_refl) (window_counts_value x)). unfold shaped_by. ring.
Qed.

Theorem moment_radii_sound w r : In r (moment_radii m q w) ->
  is_any_start_radius (denote m) B (steps q) (Q2R (query_delta q)) (Q2R r).
Proof.
  pose proof (posed_probabilistic m q Hposed) as Hm. pose proof (posed_basis m q Hposed) as HB.
  unfold moment_radii. destruct (moment_contexts m q w) as [contexts|] eqn:Hcontexts; [|easy].
  destruct (shape_passes _ _) eqn:Hpasses; [|easy].
  intros (box & (p & G & Hbox)%(enclose_sound m Hm) & Hr)%in_flat_map.
  destruct (tables_meaning contexts box _ Hpasses) as (S & h & Hshape & Hcounts).
  set (T := tables_of _ _ _ _ _) in *. clearbody T. set (C := chain_of _ _ _ _) in *.
  assert (HC : lists_chain C B p G).
  { split; try easy. intros z Hz. cbn [C chain_of chain_pairs chain_depth].
    rewrite nth_overflow by now rewrite map_length, history_length.
    exact (context_layer_complete m B _ _ z Hcontexts Hz). }
  apply in_flat_map in Hr as (n & [_ Hn%Nat.leb_le]%filter_In & Hr).
  apply in_flat_map in Hr as (kappa2 & [Hpositive Htest]%least_passing_sound & Hr).
  assert (Hspread : spread_choice (denote m) B p d n (exact_step C B p G T) (2 * Q2R kappa2)).
  { unfold spread_test in Htest. destruct (moment_shape w).
    - exact (spectrum_choice C B p G HC T d (window_positive _ _ HB) _ _ _ Htest).
    - exact (trace_choice C B p G HC T d n _ Htest). }
  destruct (sizes_nonneg C T) as [Hsizes Hgamma].
  destruct (order_radii_sound C B p G HC _ _ n kappa2 Hn Hpositive Hsizes Hgamma d _ _
              (fun z e Hz He => proj2 (edge_size_bound C B p G HC T d z e Hz He))
              (fun z Hz => proj2 (potential_size_bound C B p G HC T d z Hz))
              Hspread _ _ _ _ (Q2R_qlength q) Hr)
    as (size & gamma & kappa & psi & boundary & x & Hbounds & Hinequality & Hx & Hradius & Hlevel).
  refine (radius_from_moment (seq 0 d) (entry_at B) S _ B p G d n _ Hm HB
            (enclosed_exact _ _ _ _ Hbox) Hn (steps_positive q) (map_entry_at B)
            (fun k => h k + centre_shift C B p T k) _ _ _ _ _ _ _ x
            _ Hbounds Hx Hinequality _ _ Hshape Hradius Hlevel).
  apply (exact_step_splits C B p G HC). intros z e k Hk. rewrite Hcounts by assumption. ring.
Qed.
End Soundness.
