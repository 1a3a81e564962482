(** The test that S is a shape, in whole numbers, and the product SX. *)
From Spectral Require Export Moment.Shape Checker.WindowSteps.
Local Open Scope R_scope.

(** Y and S, in units of 1/scale. An entry (u, v) has the index position(u)·|V| + position(v). *)
Record shape_witness := {
  shape_scale : positive;
  shape_Y : list (list Z);
  shape_S : list (list Z) }.

Definition zat (M : list (list Z)) (i j : nat) : Z := nth j (nth i M []) 0%Z.
Definition zapply (M : list (list Z)) (v : list Z) : list Z := map (zdot v) M.

(** Twice the absolute sum of row i of a matrix's symmetric part. *)
Definition symmetric_row_sum (d : nat) (M : nat -> nat -> Z) (i : nat) : Z :=
  zsum (seq 0 d) (fun j => Z.abs (M i j + M j i)).

Definition changes_sign (rows columns : nat) (Y : list (list Z)) : bool :=
  let all n test := forallb test (seq 0 n) in
  all rows (fun u => all columns (fun v => all columns (fun v' =>
    let row := nth (v + u * columns) Y [] in let other := nth (v' + u * columns) Y [] in
    let blocks := tabulate rows (fun u' => u' * columns)%nat in
    forallb (fun first => nth (v' + first) row 0 =? - nth (v + first) other 0)%Z blocks))).

(** S(I + Y)Sᵀ, in units of 1/scale³. *)
Definition shape_form (w : shape_witness) : list (list Z) :=
  let moved := map (fun row => zvec_add_scaled (Zpos (shape_scale w)) row (zapply (shape_Y w) row))
                   (shape_S w) in
  map (zapply moved) (shape_S w).

Definition is_dominant (d : nat) (one : Z) (M : list (list Z)) : bool :=
  let off_diagonal i j := if Nat.eqb i j then 0%Z else (- zat M i j)%Z in
  forallb (fun i => symmetric_row_sum d off_diagonal i <=? 2 * (zat M i i - one))%Z (seq 0 d).

Definition passes_as_shape (B : basis) (w : shape_witness) : bool :=
  let d := length (entries B) in let scale := shape_scale w in
  forallb (fun row => Nat.leb (length row) d) (shape_S w) &&
  changes_sign (length (prefixes B)) (length (suffixes B)) (shape_Y w) &&
  is_dominant d (Zpos (scale * (scale * scale))) (shape_form w).

(** * Soundness *)

Definition fixed_matrix (scale : positive) (M : list (list Z)) : matrix :=
  fun i => fixed_vector scale (nth i M []).
Definition entry_at (B : basis) (i : nat) : word * word := nth i (entries B) ([], []).

Lemma map_entry_at B : map (entry_at B) (seq 0 (length (entries B))) = entries B.
Proof.
  unfold entry_at. induction (entries B) as [|x xs IH]; cbn; [|rewrite <- seq_shift, map_map];
    congruence.
Qed.

Lemma IZR_zdot d : forall u v, (length u <= d)%nat ->
  IZR (zdot u v) = sum (seq 0 d) (fun i => IZR (nth i u 0%Z) * IZR (nth i v 0%Z)).
Proof.
  induction d as [|d IH]; intros [|x u] [|y v] Hlength; cbn [zdot length] in *; try lia;
    try (symmetry; apply sum_zero; intros [|i] _; cbn; ring).
  rewrite sum_range_first, plus_IZR, mult_IZR, IH by lia. reflexivity.
Qed.

Lemma zdot_nil v : zdot v [] = 0%Z.
Proof. now destruct v. Qed.

Lemma nth_zapply M v k : nth k (zapply M v) 0%Z = zdot v (nth k M []).
Proof. rewrite <- (zdot_nil v) at 1. apply map_nth. Qed.

Lemma fixed_zapply d scale unit M v k : (length v <= d)%nat ->
  fixed_vector (unit * scale) (zapply M v) k
  = dot (seq 0 d) (fixed_matrix scale M k) (fixed_vector unit v).
Proof.
  intros Hlength. unfold fixed_matrix, fixed_vector. rewrite nth_zapply, (IZR_zdot d) by assumption.
  unfold Rdiv at 1. rewrite <- sum_scale_r. apply sum_ext. intros.
  rewrite Pos2Z.inj_mul, mult_IZR. field. now split; apply not_0_IZR.
Qed.

Lemma quadratic_le_symmetric_sums d scale M x :
  quadratic (seq 0 d) (fun i j => IZR (M i j) / IZR (Zpos scale)) x
  <= sum (seq 0 d) (fun i => IZR (symmetric_row_sum d M i) / IZR (Zpos scale) / 2 * x i ^ 2).
Proof.
  eapply Rle_trans; [apply quadratic_le_row_sums|]. right. apply sum_ext. intros i _. do 2 f_equal.
  unfold symmetric_row_sum, Rdiv. rewrite IZR_zsum, <- sum_scale_r. apply sum_ext. intros j _.
  rewrite <- Rmult_plus_distr_r, Rabs_mult, abs_IZR, plus_IZR. f_equal.
  apply Rabs_pos_eq, Rlt_le, Rinv_0_lt_compat, IZR_positive.
Qed.

Lemma is_dominant_sound d scale M x : is_dominant d (Zpos scale) M = true ->
  dot (seq 0 d) x x <= quadratic (seq 0 d) (fixed_matrix scale M) x.
Proof.
  unfold is_dominant. set (off i j := if Nat.eqb i j then _ else _). rewrite forallb_forall.
  intros Hrows. pose proof (quadratic_le_symmetric_sums d scale off x) as Hoff.
  pose proof (IZR_positive scale) as Hscale.
  eapply Rplus_le_reg_r, Rle_trans; [apply Rplus_le_compat_l, Hoff|].
  rewrite !quadratic_sum. unfold dot. rewrite <- !sum_add. apply sum_le. intros i Hi.
  rewrite <- sum_add, (sum_single _ _ i (seq_NoDup _ _) Hi); unfold off, fixed_matrix, fixed_vector.
  - apply Hrows, Z.leb_le, IZR_le in Hi. rewrite mult_IZR, minus_IZR in Hi. fold off.
    rewrite Nat.eqb_refl. apply (Rmult_le_reg_r _ _ _ Hscale). unfold zat in Hi.
    apply (Rmult_le_compat_r _ _ _ (pow2_ge_0 (x i))) in Hi. field_simplify; lra.
  - intros j _ Hother. destruct (Nat.eqb_spec i j); [congruence|]. rewrite opp_IZR. unfold zat. lra.
Qed.

Lemma sum_by_blocks rows columns f :
  sum (seq 0 (rows * columns)) f
  = sum (list_prod (seq 0 rows) (seq 0 columns)) (fun uv => f (snd uv + fst uv * columns)%nat).
Proof.
  rewrite sum_list_prod. induction rows as [|rows IH]; [reflexivity|].
  rewrite Nat.mul_succ_l, sum_range_add, sum_range_last, IH. f_equal.
  apply sum_ext. intros. now rewrite Nat.add_comm.
Qed.

Lemma nth_list_prod {X} (default : X) (us vs : list X) v : (v < length vs)%nat ->
  forall u, (u < length us)%nat ->
  nth (v + u * length vs) (list_prod us vs) (default, default)
    = (nth u us default, nth v vs default).
Proof.
  intros Hv. induction us as [|first us IH]; intros [|u] Hu; cbn in *; try lia.
  - rewrite Nat.add_0_r, app_nth1, (nth_indep _ _ (first, default)) by now rewrite map_length.
    apply map_nth.
  - rewrite app_nth2; rewrite map_length; [rewrite <- IH by lia; f_equal|]; lia.
Qed.

Lemma changes_sign_sound B scale Y x y :
  changes_sign (length (prefixes B)) (length (suffixes B)) Y = true ->
  quadratic (seq 0 (length (entries B))) (fixed_matrix scale Y) (fun i => outer x y (entry_at B i))
    = 0.
Proof.
  intros Htest. set (index uv := (snd uv + fst uv * length (suffixes B))%nat).
  rewrite <- (vanishes_on_outer (seq 0 (length (prefixes B))) (seq 0 (length (suffixes B)))
    (fun uv uv' => fixed_matrix scale Y (index uv) (index uv'))
    (fun u => x (nth u (prefixes B) [])) (fun v => y (nth v (suffixes B) []))).
  - unfold quadratic, dot, entry_at, entries. rewrite prod_length, sum_by_blocks.
    apply sum_ext. intros [u v] [Hu%in_range Hv%in_range]%in_prod_iff. rewrite sum_by_blocks.
    cbn [fst snd]. rewrite nth_list_prod by assumption. f_equal.
    apply sum_ext. intros [u' v'] [Hu'%in_range Hv'%in_range]%in_prod_iff. cbn [fst snd].
    now rewrite nth_list_prod.
  - intros u v u' v' [Hu Hv]%in_prod_iff [Hu' Hv']%in_prod_iff.
    pose proof (fun X f l => proj1 (@forallb_forall X f l)) as Hall.
    pose proof (Hall _ _ _ (Hall _ _ _ (Hall _ _ _ (Hall _ _ _ Htest u Hu) v Hv) v' Hv') _
                     (in_map _ _ u' Hu')) as Hsign%Z.eqb_eq.
    unfold fixed_matrix, fixed_vector, index. cbn [fst snd]. rewrite Hsign, opp_IZR. lra.
Qed.

Lemma shape_form_value d w k l : forallb (fun row => Nat.leb (length row) d) (shape_S w) = true ->
  let scale := shape_scale w in let S := fixed_matrix scale (shape_S w) in
  fixed_matrix (scale * (scale * scale)) (shape_form w) k l
  = dot (seq 0 d) (S k) (fun i => S l i + dot (seq 0 d) (fixed_matrix scale (shape_Y w) i) (S l)).
Proof.
  intros Hrows scale S. pose proof (IZR_positive scale) as Hscale.
  assert (Hlength : forall i, (length (nth i (shape_S w) []) <= d)%nat)
    by (intros; now apply Nat.leb_le, (forallb_nth (fun row => Nat.leb (length row) d))).
  (* Past the last row both sides are 0. *)
  assert (Hmap : forall f i j, (forall j, nth j (f []) 0%Z = 0%Z) ->
                 nth j (nth i (map f (shape_S w)) []) 0%Z = nth j (f (nth i (shape_S w) [])) 0%Z).
  { intros f i j Hf. generalize (shape_S w). induction i; intros [|row rows]; cbn [map nth];
      auto; rewrite Hf; now destruct j. }
  unfold shape_form, fixed_matrix at 1, fixed_vector.
  rewrite Hmap by (intros; now rewrite nth_zapply).
  etransitivity; [apply (fixed_zapply d), Hlength|]. rewrite dot_comm.
  apply dot_ext; [reflexivity|]. intros i _. unfold S, fixed_matrix at 4.
  rewrite <- fixed_zapply by apply Hlength. unfold fixed_matrix, fixed_vector.
  rewrite Hmap, nth_add_scaled by (intros; cbn [zvec_add_scaled]; now rewrite nth_zapply).
  rewrite plus_IZR, Pos2Z.inj_mul, !mult_IZR. fold scale. field. lra.
Qed.

Theorem passes_as_shape_sound B w : passes_as_shape B w = true ->
  let d := length (entries B) in
  forall X, spectral_norm_le (prefixes B) (suffixes B) X (norm (seq 0 d) (fun k =>
    dot (seq 0 d) (fixed_matrix (shape_scale w) (shape_S w) k) (fun i => X (entry_at B i)))).
Proof.
  intros [[Hrows Hsign]%andb_true_iff Hdominant]%andb_true_iff d.
  set (S := fixed_matrix _ (shape_S w)). set (Y := fixed_matrix (shape_scale w) (shape_Y w)).
  pose proof (shape_by_index (seq 0 d) (entry_at B) B S Y (map_entry_at B)) as Hshape.
  rewrite seq_length in Hshape. apply Hshape; [intros; now apply changes_sign_sound|].
  intros x v. apply (Rle_trans _ _ _ (is_dominant_sound _ _ _ x Hdominant)). right. fold d.
  change (quadratic _ Y v) with (dot (seq 0 d) v (fun i => dot (seq 0 d) (Y i) v)).
  rewrite <- dot_add_r.
  rewrite (dot_ext _ v v _ (combination d x (fun l i => S l i + dot (seq 0 d) (Y i) (S l)))).
  - rewrite dot_comm. unfold v. rewrite dot_combinations. apply sum_ext. intros k _. f_equal.
    apply sum_ext. intros l _. rewrite (shape_form_value d) by assumption. apply Rmult_comm.
  - reflexivity.
  - intros i _. unfold v. rewrite dot_combination_r. unfold combination. rewrite <- sum_add.
    apply sum_ext. intros. ring.
Qed.
