(** Sums, maxima, vectors and matrices of rationals, and their reading in the reals.

    A vector is a list, and a matrix a list of rows. An entry that is missing counts as zero, so no
    lemma needs a list to have the right length, only not to be too long. *)
From Spectral Require Export Checker.Numbers.
From Spectral Require Export Algebra.Sums.
Local Open Scope R_scope.

Definition qvector := list Q.
Definition qmatrix := list qvector.

(** * Operations *)

Definition tabulate {X} (n : nat) (f : nat -> X) : list X := map f (seq 0 n).
Definition qget (v : qvector) (i : nat) : Q := nth i v 0%Q.
Definition qentry (M : qmatrix) (i j : nat) : Q := qget (nth i M []) j.

Definition qsum {X} (xs : list X) (f : X -> Q) : Q :=
  fold_left (fun total x => total + f x)%q xs 0%Q.
(** The greatest of [least] and the values of [f]. *)
Definition qlargest {X} (least : Q) (xs : list X) (f : X -> Q) : Q :=
  fold_left (fun largest x => qmax largest (f x)) xs least.

Fixpoint qdot (u v : qvector) : Q :=
  match u, v with x :: u, y :: v => (x * y + qdot u v)%q | _, _ => 0%Q end.
Fixpoint qvec_add (u v : qvector) : qvector :=
  match u, v with
  | x :: u, y :: v => (x + y)%q :: qvec_add u v
  | [], _ => v
  | _, [] => u
  end.
Definition qvec_scale (c : Q) (v : qvector) : qvector := map (qmul c) v.
Definition qvec_sub (u v : qvector) : qvector := qvec_add u (map Qopp v).
Definition qmat_vec (M : qmatrix) (v : qvector) : qvector := map (fun row => qdot row v) M.
(** max |v_i|. *)
Definition qvec_largest (v : qvector) : Q := qlargest 0%Q v qabs.

(** For inner loops over a common denominator: Σ f(x), and Σ op(u_i, v_i). *)
Definition zsum {X} (xs : list X) (f : X -> Z) : Z :=
  fold_right (fun x total => f x + total)%Z 0%Z xs.
Fixpoint zsum_with (op : Z -> Z -> Z) (u v : list Z) : Z :=
  match u, v with x :: u, y :: v => (op x y + zsum_with op u v)%Z | _, _ => 0%Z end.
Fixpoint zdot (u v : list Z) : Z :=
  match u, v with x :: u, y :: v => (x * y + zdot u v)%Z | _, _ => 0%Z end.

(** * Their meaning *)

Lemma tabulate_length {X} n (f : nat -> X) : length (tabulate n f) = n.
Proof. unfold tabulate. now rewrite map_length, seq_length. Qed.

Lemma nth_tabulate {X} n (f : nat -> X) i default :
  In i (seq 0 n) -> nth i (tabulate n f) default = f i.
Proof.
  intros Hi%in_range. rewrite (nth_indep _ default (f O)) by now rewrite tabulate_length.
  unfold tabulate. now rewrite map_nth, seq_nth.
Qed.

Lemma Q2R_qget v i : Q2R (qget v i) = denote_vector v i.
Proof. reflexivity. Qed.

Lemma Q2R_qentry M i j : Q2R (qentry M i j) = denote_matrix M i j.
Proof. reflexivity. Qed.

Lemma denote_nil i : denote_vector [] i = 0.
Proof. destruct i; apply RMicromega.Q2R_0. Qed.

Lemma denote_tabulate n f i : In i (seq 0 n) -> denote_vector (tabulate n f) i = Q2R (f i).
Proof. intros Hi. unfold denote_vector. now rewrite nth_tabulate. Qed.

Lemma Q2R_qsum {X} (xs : list X) f : Q2R (qsum xs f) = sum xs (fun x => Q2R (f x)).
Proof.
  unfold qsum. rewrite <- (Rplus_0_l (sum _ _)), <- RMicromega.Q2R_0. generalize 0%Q.
  induction xs as [|x xs IH]; intros total; cbn [fold_left sum]; [lra|].
  rewrite IH, Q2R_qadd. lra.
Qed.

Lemma qlargest_least {X} (xs : list X) f : forall least, Q2R least <= Q2R (qlargest least xs f).
Proof.
  induction xs as [|x xs IH]; intros least; [apply Rle_refl|].
  eapply Rle_trans; [|apply (IH (qmax least (f x)))].
  rewrite Q2R_qmax. apply Rmax_l.
Qed.

Lemma qlargest_ge {X} (xs : list X) f x :
  In x xs -> forall least, Q2R (f x) <= Q2R (qlargest least xs f).
Proof.
  induction xs as [|y xs IH]; intros [] least; [subst y|now apply IH].
  eapply Rle_trans; [|apply (qlargest_least xs f (qmax least (f x)))].
  rewrite Q2R_qmax. apply Rmax_r.
Qed.

Lemma qlargest_le {X} (xs : list X) f bound : (forall x, In x xs -> Q2R (f x) <= bound) ->
  forall least, Q2R least <= bound -> Q2R (qlargest least xs f) <= bound.
Proof.
  induction xs as [|x xs IH]; intros Hall least Hleast; [assumption|].
  apply IH; [auto with datatypes|]. rewrite Q2R_qmax. apply Rmax_lub; auto with datatypes.
Qed.

Lemma Q2R_qdot n : forall u v, (length u <= n \/ length v <= n)%nat ->
  Q2R (qdot u v) = dot (seq 0 n) (denote_vector u) (denote_vector v).
Proof.
  unfold dot. induction n as [|n IH]; intros [|x u] [|y v] Hlength; cbn [qdot length] in *;
    try lia; try (rewrite sum_zero by (intros; rewrite denote_nil; ring); apply RMicromega.Q2R_0).
  rewrite sum_range_first, Q2R_qadd, Q2R_qmul, IH by lia. reflexivity.
Qed.

Lemma denote_add : forall u v i,
  denote_vector (qvec_add u v) i = denote_vector u i + denote_vector v i.
Proof.
  induction u as [|x u IH]; intros [|y v] i; cbn [qvec_add]; rewrite ?denote_nil; try lra.
  destruct i; [apply Q2R_qadd|apply (IH v i)].
Qed.

Lemma denote_map f g : g 0 = 0 -> (forall x, Q2R (f x) = g (Q2R x)) ->
  forall v i, denote_vector (map f v) i = g (denote_vector v i).
Proof.
  intros Hzero Hf. induction v as [|x v IH]; intros i; cbn [map]; [now rewrite denote_nil|].
  destruct i; [apply Hf|apply (IH i)].
Qed.

Lemma denote_scale c v i : denote_vector (qvec_scale c v) i = Q2R c * denote_vector v i.
Proof. apply (denote_map _ (Rmult (Q2R c))); [ring|apply Q2R_qmul]. Qed.

Lemma denote_sub u v i : denote_vector (qvec_sub u v) i = denote_vector u i - denote_vector v i.
Proof. unfold qvec_sub. now rewrite denote_add, (denote_map Qopp Ropp Ropp_0 Q2R_opp). Qed.

Lemma denote_mat_vec a M v i : (length v <= nstates a)%nat ->
  denote_vector (qmat_vec M v) i = mat_vec a (denote_matrix M) (denote_vector v) i.
Proof.
  intros Hlength. unfold denote_vector at 1, qmat_vec.
  change 0%Q with ((fun row => qdot row v) []) at 1. rewrite map_nth. apply Q2R_qdot. now right.
Qed.

Lemma qvec_largest_ge v i : Rabs (denote_vector v i) <= Q2R (qvec_largest v).
Proof.
  unfold denote_vector. destruct (nth_in_or_default i v 0%Q) as [Hin| ->].
  - rewrite <- Q2R_qabs. now apply qlargest_ge.
  - rewrite <- Q2R_qabs. apply (qlargest_least v qabs 0%Q).
Qed.

Lemma IZR_zsum {X} (xs : list X) f : IZR (zsum xs f) = sum xs (fun x => IZR (f x)).
Proof. induction xs as [|x xs IH]; simpl; [reflexivity|]. now rewrite plus_IZR, IH. Qed.

Lemma zsum_with_map {X} op (xs : list X) f g :
  zsum_with op (map f xs) (map g xs) = zsum xs (fun x => op (f x) (g x)).
Proof. induction xs as [|x xs IH]; simpl; congruence. Qed.

Lemma zdot_map {X} (xs : list X) f g : zdot (map f xs) (map g xs) = zsum xs (fun x => f x * g x)%Z.
Proof. induction xs as [|x xs IH]; simpl; congruence. Qed.

#[export] Hint Rewrite Q2R_qget Q2R_qentry @Q2R_qsum denote_add denote_scale denote_sub : q2r.
