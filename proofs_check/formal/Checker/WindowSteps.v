(** The steps Y = φ + g(z′) − g(z) from one pair z, in whole numbers, and bounds on their sizes.

    A vector has one number for each entry of the block, in units of 1/scale. The chances of the
    moves are put over a common denominator, so nothing here is rounded. *)
From Spectral Require Export Martingale.AnyPotential Checker.WindowPairs.
Local Open Scope R_scope.

Fixpoint beginsb (w x : word) : bool :=
  match w, x with
  | [], _ => true
  | s :: w, s' :: x => Nat.eqb s s' && beginsb w x
  | _, [] => false
  end.

(** c·u + v, where a missing entry is 0. *)
Fixpoint zvec_add_scaled (c : Z) (u v : list Z) : list Z :=
  match u with [] => v | x :: u => (c * x + hd 0 v)%Z :: zvec_add_scaled c u (tl v) end.

(** For each word: [one] if the window begins with it, plus [after], less [before]. *)
Fixpoint step_vector (one : Z) (ws : list word) (x : word) (after before : list Z) : list Z :=
  match ws with
  | [] => []
  | w :: ws =>
      let change := (hd 0 after - hd 0 before)%Z in
      (if beginsb w x then one + change else change)%Z
      :: step_vector one ws x (tl after) (tl before)
  end.

Definition common_denominator (xs : list Q) : positive :=
  fold_right (fun x d =>
    Z.to_pos (Zpos d * (Zpos (Qden x) / common_divisor euclid_fuel (Zpos d) (Zpos (Qden x)))))
    1%positive xs.

(** Bounds on max ‖Y‖², E‖Y‖², ‖E Y‖² and ‖g‖² at one pair. *)
Record pair_bounds := {
  step_square : Q;
  mean_square : Q;
  residual_square : Q;
  potential_square : Q }.

Section Steps.
Variables (m : model) (edges : list (list (nat * nat))) (ws : list word).
Variables (scale : positive) (centres : list Z) (potentials : word * nat -> list Z).

Definition fixed_step (z : word * nat) (before : list Z) (e : nat * nat) : list Z :=
  let x := fst z ++ [fst e] in step_vector (Zpos scale) ws x (potentials (tl x, snd e)) before.

Definition bounds_at (z : word * nat) : pair_bounds :=
  let leaving := nth (snd z) edges [] in
  let d := common_denominator (map (edge_chance m (snd z)) leaving) in
  let before := zvec_add_scaled 1 centres (potentials z) in
  let rows := map (fun e => let y := fixed_step z before e in
                            (floor_at d (edge_chance m (snd z) e), y, zdot y y)) leaving in
  let drift := fold_right (fun '(share, y, _) => zvec_add_scaled share y) [] rows in
  {| step_square := qlargest 0%Q rows (fun '(_, _, square) => Qmake square (scale * scale));
     mean_square :=
       Qmake (zsum rows (fun '(share, _, square) => share * square)%Z) (d * (scale * scale));
     residual_square := Qmake (zdot drift drift) ((d * scale) * (d * scale));
     potential_square := Qmake (zdot (potentials z) (potentials z)) (scale * scale) |}.
End Steps.

(** * Their meaning *)

Definition fixed_vector (scale : positive) (v : list Z) (i : nat) : R :=
  IZR (nth i v 0%Z) / IZR (Zpos scale).

Lemma beginsb_begins w : forall x, begins w x = if beginsb w x then 1 else 0.
Proof.
  induction w as [|s w IH]; intros x; [apply begins_nil|].
  destruct x as [|s' x]; [now apply indicator_false|].
  rewrite begins_cons, IH. simpl. now destruct (Nat.eqb s s').
Qed.

Lemma nth_hd_tl (v : list Z) i : nth i v 0%Z = nth i (hd 0%Z v :: tl v) 0%Z.
Proof. now destruct v, i as [|[|i]]. Qed.

Lemma nth_add_scaled c u : forall v i,
  (nth i (zvec_add_scaled c u v) 0 = c * nth i u 0 + nth i v 0)%Z.
Proof.
  induction u as [|x u IH]; intros v i; [destruct i; simpl; lia|].
  rewrite (nth_hd_tl v). destruct i; simpl; auto.
Qed.

Lemma nth_step_vector one x ws : forall after before i, (i < length ws)%nat ->
  (nth i (step_vector one ws x after before) 0
   = (if beginsb (nth i ws []) x then one else 0) + nth i after 0 - nth i before 0)%Z.
Proof.
  induction ws as [|w ws IH]; intros after before i Hi; simpl in Hi; [lia|].
  rewrite (nth_hd_tl after), (nth_hd_tl before). destruct i; cbn [nth step_vector].
  - destruct (beginsb w x); lia.
  - apply IH. lia.
Qed.

Lemma fixed_square_le scale n : forall v,
  dot (seq 0 n) (fixed_vector scale v) (fixed_vector scale v)
  <= Q2R (Qmake (zdot v v) (scale * scale)).
Proof.
  intros v. pose proof (IZR_positive scale) as Hscale.
  assert (Hwhole : sum (seq 0 n) (fun i => IZR (nth i v 0%Z) * IZR (nth i v 0%Z))
                   <= IZR (zdot v v)).
  { revert n. induction v as [|x v IH]; intros n.
    - rewrite sum_zero; [apply Rle_refl|]. intros [|i] _; simpl; ring.
    - cbn [zdot]. rewrite plus_IZR, mult_IZR. destruct n as [|n].
      + specialize (IH O). simpl in *. nra.
      + rewrite sum_range_first. apply Rplus_le_compat_l, IH. }
  rewrite Q2R_make, Pos2Z.inj_mul, mult_IZR.
  eapply Rle_trans; [|apply Rmult_le_compat_r, Hwhole; left; apply Rinv_0_lt_compat; nra].
  right. rewrite <- sum_scale_r. apply sum_ext. intros. unfold fixed_vector. field. lra.
Qed.

Lemma common_denominator_divides xs x : In x xs -> (Zpos (Qden x) | Zpos (common_denominator xs))%Z.
Proof.
  induction xs as [|y xs IH]; [easy|]. intros Hin. cbn [common_denominator fold_right].
  fold (common_denominator xs). set (d := Zpos (common_denominator xs)) in *.
  destruct (common_divisor_spec euclid_fuel d (Zpos (Qden y))) as (Hg & [j Hd] & [k Hy]); [easy..|].
  set (g := common_divisor _ _ _) in *. assert (0 < d)%Z by easy. clearbody g d.
  rewrite Hy, Z.div_mul, Z2Pos.id by nia. destruct Hin as [<-|Hin].
  - exists j. lia.
  - auto using Z.divide_mul_l.
Qed.

Lemma floor_at_exact d x : (Zpos (Qden x) | Zpos d)%Z -> Q2R x = IZR (floor_at d x) / IZR (Zpos d).
Proof.
  intros [k Hd]. assert (Hk : 0 < IZR k) by (apply IZR_lt; nia). pose proof (IZR_positive (Qden x)).
  unfold floor_at, Q2R. rewrite Hd, Z.mul_assoc, Z.div_mul, !mult_IZR by easy. field. lra.
Qed.

Lemma mean_over_denominator {X} (xs : list X) (p : X -> Q) (f : X -> Z) scale :
  let d := common_denominator (map p xs) in
  mean xs (fun x => Q2R (p x)) (fun x => Q2R (Qmake (f x) scale))
  = Q2R (Qmake (zsum xs (fun x => floor_at d (p x) * f x)%Z) (d * scale)).
Proof.
  intros d. rewrite Q2R_make, IZR_zsum. unfold Rdiv. rewrite <- sum_scale_r.
  apply sum_ext. intros x Hx.
  rewrite (floor_at_exact d (p x)) by now apply common_denominator_divides, in_map.
  rewrite Q2R_make, Pos2Z.inj_mul, !mult_IZR. field. now split; apply not_0_IZR.
Qed.

Section Soundness.
Variables (m : model) (B : basis) (Hm : probabilistic (denote m)) (ws : list word).
Variables (scale : positive) (centres : list Z) (potentials : word * nat -> list Z).
Notation chain := (window_chain (denote m) B).
Notation indices := (seq 0 (length ws)).
Notation bounds := (bounds_at m (edge_table m) ws scale centres potentials).

Definition table_potential z := fixed_vector scale (potentials z).
Definition table_step z e :=
  let before := zvec_add_scaled 1 centres (potentials z) in
  fixed_vector scale (fixed_step ws scale potentials z before e).

Lemma table_step_value z e i : In i indices ->
  table_step z e i = begins (nth i ws []) (full_window z e) - fixed_vector scale centres i
                     + table_potential (next chain z e) i - table_potential z i.
Proof.
  intros Hi%in_range. unfold table_step, table_potential, fixed_vector, fixed_step, full_window.
  rewrite nth_step_vector, nth_add_scaled, Z.mul_1_l, beginsb_begins by assumption.
  rewrite minus_IZR, !plus_IZR. cbn [next window_chain]. unfold word.
  destruct (beginsb _ _); field; now apply not_0_IZR.
Qed.

Variables (z : word * nat) (Hz : possible chain z).
Let Hmoves : nth (snd z) (edge_table m) [] = moves chain z :=
  edge_table_moves m _ (possible_state _ B z Hz).

Lemma potential_square_sound :
  dot indices (table_potential z) (table_potential z) <= Q2R (potential_square (bounds z)).
Proof. apply fixed_square_le. Qed.

Lemma step_square_sound e : In e (moves chain z) ->
  dot indices (table_step z e) (table_step z e) <= Q2R (step_square (bounds z)).
Proof.
  intros He. cbn [bounds_at step_square]. rewrite Hmoves.
  eapply Rle_trans; [|apply qlargest_ge, in_map, He]. apply fixed_square_le.
Qed.

Lemma mean_square_sound :
  step_mean chain z (fun e => dot indices (table_step z e) (table_step z e))
  <= Q2R (mean_square (bounds z)).
Proof.
  eapply Rle_trans.
  { apply mean_le; [now apply window_chain_lawful|]. intros e _. apply fixed_square_le. }
  right. etransitivity; [apply (mean_over_denominator _ (edge_chance m (snd z)))|].
  cbn [bounds_at mean_square]. rewrite Hmoves, !Q2R_make, !IZR_zsum, sum_map. reflexivity.
Qed.

Lemma residual_square_sound :
  dot indices (mean_step chain table_step z) (mean_step chain table_step z)
  <= Q2R (residual_square (bounds z)).
Proof.
  cbn [bounds_at residual_square]. rewrite Hmoves.
  set (d := common_denominator _). set (drift := fold_right _ _ _).
  assert (Hdrift : forall i, mean_step chain table_step z i = fixed_vector (d * scale) drift i).
  { intros i. etransitivity; [apply (mean_over_denominator _ (edge_chance m (snd z)))|].
    fold d. rewrite Q2R_make. unfold fixed_vector. do 2 f_equal. subst drift. clearbody d. clear.
    induction (moves chain z) as [|e rest IH]; [now destruct i|].
    cbn [map fold_right]. now rewrite nth_add_scaled, <- IH. }
  eapply Rle_trans; [|apply fixed_square_le]. right. now apply dot_ext.
Qed.
End Soundness.
