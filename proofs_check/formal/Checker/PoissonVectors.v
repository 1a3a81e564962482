(** The vectors of Poisson's equation for one word, in exact arithmetic: h_w, g_w, r_w and y_w.

    The sums inside y_w are taken by Horner's rule, so a word of length l costs 3l + 2 products of
    a matrix and a vector. *)
From Spectral Require Export Checker.Model Variance.Poisson.
Local Open Scope R_scope.

Record word_terms := {
  term_length : nat;
  term_centre : Q;
  term_potential : Q;
  term_residual : Q;
  term_covariance : qvector }.

Section Code.
(** A is the model's kernel, which the caller computes once. *)
Variables (m : model) (A : qmatrix) (witness : poisson_witness).

(** Cutting a vector to the number of states spares the proofs every condition on sizes. *)
Definition qapply (M : qmatrix) (v : qvector) : qvector := qmat_vec M (firstn (state_count m) v).
Definition qcentre (v : qvector) : Q :=
  qdot (witness_stationary witness) (firstn (state_count m) v).
Definition qpotential : qvector -> qvector := qapply (witness_potential witness).

(** Rv, given g = Gv. *)
Definition qresidual (v g : qvector) : qvector :=
  qvec_add (qvec_sub v (qvec_scale (qcentre v) (model_final m))) (qvec_sub (qapply A g) g).

Definition qbackward (w : word) : qvector :=
  fold_right (fun s => qapply (symbol_matrix m s)) (model_final m) w.

(** A_w·g + Σ_{0≤j<l} O_{w,j}, when [rest] is w and b is A_wβ. *)
Fixpoint with_overlaps (w : word) (b g : qvector) (rest : word) : qvector :=
  match rest with
  | [] => g
  | s :: later =>
      let moved := qapply (symbol_matrix m s) (with_overlaps w b g later) in
      if word_eqb rest (firstn (length rest) w) then qvec_add b moved else moved
  end.

(** A^l·g + Σ_{0≤j<l} A^j·b. *)
Definition with_lags (b g : qvector) (l : nat) : qvector :=
  Nat.iter l (fun v => qvec_add b (qapply A v)) g.

(** y_w. Both sums above begin at j = 0, and the factor of b takes those terms away again. *)
Definition qcovariance (w : word) (h : Q) (b g : qvector) : qvector :=
  let l := qnat (length w) in
  qvec_add
    (qvec_add (qvec_scale (qint 2 * h * (qint 1 - l) - qint 1)%q b)
              (qvec_scale ((qint 2 * l - qint 1) * h * h)%q (model_final m)))
    (qvec_scale (qint 2)
       (qvec_sub (with_overlaps w b g w) (qvec_scale h (with_lags b g (length w))))).

Definition terms_of (w : word) : word_terms :=
  let b := qbackward w in let g := qpotential b in let h := qcentre b in
  {| term_length := length w;
     term_centre := h;
     term_potential := qvec_largest g;
     term_residual := qvec_largest (qresidual b g);
     term_covariance := qcovariance w h b g |}.
End Code.

Lemma denote_firstn : forall n v i, (i < n)%nat -> denote_vector (firstn n v) i = denote_vector v i.
Proof.
  induction n as [|n IH]; intros [|x v] [|i] Hi; try (lia || reflexivity). apply (IH v i). lia.
Qed.

Section Sound.
Variables (m : model) (witness : poisson_witness).
Notation a := (denote m).
Notation A := (qkernel m).
Notation p := (denote_vector (witness_stationary witness)).
Notation G := (denote_matrix (witness_potential witness)).

Definition represents (v : qvector) (y : vector) : Prop :=
  forall i, In i (states a) -> denote_vector v i = y i.

Lemma represents_firstn v y : represents v y -> represents (firstn (state_count m) v) y.
Proof. intros Hv i Hi. rewrite denote_firstn; [auto|now apply in_range]. Qed.

Lemma qapply_sound M v y :
  represents v y -> represents (qapply m M v) (mat_vec a (denote_matrix M) y).
Proof.
  intros Hv i _. unfold qapply. rewrite (denote_mat_vec a) by apply firstn_le_length.
  now apply mat_vec_ext, represents_firstn.
Qed.

Lemma qapply_kernel v y : represents v y -> represents (qapply m A v) (mat_vec a (kernel a) y).
Proof.
  intros Hv i Hi. rewrite (qapply_sound A v y Hv i Hi). apply sum_ext. intros.
  now rewrite denote_qkernel.
Qed.

Lemma qcentre_sound v y : represents v y -> Q2R (qcentre m witness v) = dot (states a) p y.
Proof.
  intros Hv. unfold qcentre. rewrite (Q2R_qdot (state_count m)) by (right; apply firstn_le_length).
  now apply mean_ext, represents_firstn.
Qed.

Lemma qresidual_sound v y : represents v y ->
  represents (qresidual m A witness v (qpotential m witness v))
             (mat_vec a (residual_matrix a p G) y).
Proof.
  intros Hv i Hi. pose proof (qapply_sound (witness_potential witness) v y Hv) as Hg.
  rewrite residual_mat_vec by assumption. unfold qresidual, qpotential.
  rewrite denote_add, !denote_sub, denote_scale, (qapply_kernel _ _ Hg), Hg, Hv by assumption.
  rewrite (qcentre_sound v y Hv). cbn [final denote]. ring.
Qed.

Lemma qbackward_sound w : represents (qbackward m w) (backward a w).
Proof. induction w as [|s w IH]; [easy|]. exact (qapply_sound (symbol_matrix m s) _ _ IH). Qed.

Lemma sup_norm_le_largest v y : represents v y -> sup_norm a y <= Q2R (qvec_largest v).
Proof.
  intros Hv. apply maximum_le.
  - exact (Rle_trans _ _ _ (Rabs_pos _) (qvec_largest_ge v 0)).
  - intros i Hi. rewrite <- Hv by assumption. apply qvec_largest_ge.
Qed.

Lemma mat_vec_add_sum M y (js : list nat) (f : nat -> vector) i :
  mat_vec a M (fun k => y k + sum js (fun j => f j k)) i
  = mat_vec a M y i + sum js (fun j => mat_vec a M (f j) i).
Proof. etransitivity; [apply mean_add|]. f_equal. apply sum_weighted_swap. Qed.

Section Horner.
Variables (b g : qvector) (y z : vector).
Hypotheses (Hb : represents b y) (Hg : represents g z).

Lemma with_lags_sound l : represents (with_lags m A b g l)
  (fun i => power_vec a l z i + sum (seq 0 l) (fun j => power_vec a j y i)).
Proof.
  induction l as [|l IH]; intros i Hi; [simpl; rewrite Hg by assumption; ring|].
  rewrite sum_range_first. cbn [with_lags Nat.iter nat_rect].
  rewrite denote_add, Hb, (qapply_kernel _ _ IH) by assumption.
  rewrite (mat_vec_add_sum _ _ _ (fun j => power_vec a j y)). simpl. ring.
Qed.

Lemma with_overlaps_sound w rest : represents (with_overlaps m w b g rest)
  (fun i => word_vec a rest z i + sum (seq 0 (length rest)) (fun j =>
     indicator (skipn j rest = firstn (length rest - j) w) * word_vec a (firstn j rest) y i)).
Proof.
  induction rest as [|s later IH]; intros i Hi; [simpl; rewrite Hg by assumption; ring|].
  pose proof (qapply_sound (symbol_matrix m s) _ _ IH i Hi) as Hmoved.
  rewrite mat_vec_add_sum in Hmoved.
  erewrite sum_ext in Hmoved by (intros; apply (dot_scale_r (states a))).
  cbn [with_overlaps length]. rewrite sum_range_first. cbn [skipn Nat.sub].
  destruct (word_eqb _ _) eqn:Hoverlaps.
  - rewrite denote_add, Hb, Hmoved, indicator_true by (assumption || now apply word_eqb_iff).
    simpl. unfold mat_vec, dot, symbol_matrix. ring.
  - rewrite Hmoved, indicator_false by (rewrite <- word_eqb_iff; congruence).
    simpl. unfold mat_vec, dot, symbol_matrix. ring.
Qed.
End Horner.

Notation terms := (terms_of m A witness).

Lemma term_centre_sound w : Q2R (term_centre (terms w)) = centre a p w.
Proof. apply qcentre_sound, qbackward_sound. Qed.

Lemma term_potential_sound w : sup_norm a (word_potential a G w) <= Q2R (term_potential (terms w)).
Proof. apply sup_norm_le_largest, qapply_sound, qbackward_sound. Qed.

Lemma term_residual_sound w : sup_norm a (word_residual a p G w) <= Q2R (term_residual (terms w)).
Proof. apply sup_norm_le_largest, qresidual_sound, qbackward_sound. Qed.

Lemma term_covariance_sound w :
  (1 <= length w)%nat -> represents (term_covariance (terms w)) (word_covariance a p G w).
Proof.
  intros Hproper i Hi. pose proof (qbackward_sound w) as Hb.
  pose proof (qapply_sound (witness_potential witness) _ _ Hb) as Hg.
  cbn [term_covariance terms_of]. unfold qcovariance, qpotential. cbv zeta. autorewrite with q2r.
  rewrite (with_overlaps_sound _ _ _ _ Hb Hg), (with_lags_sound _ _ _ _ Hb Hg), Hb by assumption.
  rewrite (qcentre_sound _ _ Hb).
  replace (seq 0 (length w)) with (O :: seq 1 (length w - 1))
    by (destruct (length w); [lia|simpl; now rewrite Nat.sub_0_r]).
  cbn [sum]. rewrite indicator_true by now rewrite Nat.sub_0_r, firstn_all.
  unfold word_covariance, self_overlap, word_potential, centre. cbv zeta.
  rewrite sum_sub, sum_scale_l. cbn [firstn word_vec fold_right power_vec Nat.iter nat_rect].
  cbn [final denote]. unfold word_vec, power_vec. ring.
Qed.
End Sound.
