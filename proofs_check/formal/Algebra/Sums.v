(** Finite sums: linearity, order, and changes of the index list.

    Every proof file imports this one, which brings in the reals, lists and the specification. *)
From Coq Require Export Reals List Lra Lia.
From Spectral Require Export Spec.
Export ListNotations.
Global Open Scope R_scope.

Lemma in_range n i : In i (seq 0 n) <-> (i < n)%nat.
Proof. rewrite in_seq. lia. Qed.

Section OneList.
Context {X : Type}.
Implicit Types (xs : list X) (f g : X -> R).

Lemma sum_ext xs f g : (forall x, In x xs -> f x = g x) -> sum xs f = sum xs g.
Proof. induction xs; simpl; intros Heq; [reflexivity|]. f_equal; auto. Qed.

Lemma sum_le xs f g : (forall x, In x xs -> f x <= g x) -> sum xs f <= sum xs g.
Proof. induction xs; simpl; intros Hle; [lra|]. apply Rplus_le_compat; auto. Qed.

Lemma sum_add xs f g : sum xs (fun x => f x + g x) = sum xs f + sum xs g.
Proof. induction xs; simpl; lra. Qed.

Lemma sum_sub xs f g : sum xs (fun x => f x - g x) = sum xs f - sum xs g.
Proof. induction xs; simpl; lra. Qed.

Lemma sum_opp xs f : sum xs (fun x => - f x) = - sum xs f.
Proof. induction xs; simpl; lra. Qed.

Lemma sum_scale_l xs c f : sum xs (fun x => c * f x) = c * sum xs f.
Proof. induction xs as [|x xs IH]; simpl; [|rewrite IH]; ring. Qed.

Lemma sum_scale_r xs c f : sum xs (fun x => f x * c) = sum xs f * c.
Proof. induction xs as [|x xs IH]; simpl; [|rewrite IH]; ring. Qed.

Lemma sum_const xs c : sum xs (fun _ => c) = INR (length xs) * c.
Proof. induction xs as [|x xs IH]; cbn [sum length]; [simpl|rewrite S_INR, IH]; ring. Qed.

Lemma sum_zero xs f : (forall x, In x xs -> f x = 0) -> sum xs f = 0.
Proof. intros Hzero. rewrite (sum_ext _ _ _ Hzero), sum_const. ring. Qed.

Lemma sum_nonneg xs f : (forall x, In x xs -> 0 <= f x) -> 0 <= sum xs f.
Proof. intros Hpos. apply sum_le in Hpos. rewrite sum_const in Hpos. lra. Qed.

Lemma sum_le_const xs f c : (forall x, In x xs -> f x <= c) -> sum xs f <= INR (length xs) * c.
Proof. rewrite <- sum_const. apply sum_le. Qed.

Lemma sum_app xs ys f : sum (xs ++ ys) f = sum xs f + sum ys f.
Proof. induction xs; simpl; lra. Qed.

Lemma term_le_sum xs f x : (forall y, In y xs -> 0 <= f y) -> In x xs -> f x <= sum xs f.
Proof.
  intros Hpos (before & after & ->)%in_split. rewrite sum_app. simpl.
  assert (0 <= sum before f) by (apply sum_nonneg; auto with datatypes).
  assert (0 <= sum after f) by (apply sum_nonneg; auto with datatypes).
  lra.
Qed.

Lemma sum_abs xs f : Rabs (sum xs f) <= sum xs (fun x => Rabs (f x)).
Proof.
  induction xs as [|x xs IH]; simpl.
  - rewrite Rabs_R0. lra.
  - pose proof (Rabs_triang (f x) (sum xs f)). lra.
Qed.

(** A sum with one non-zero term. *)
Lemma sum_single xs f x :
  NoDup xs -> In x xs -> (forall y, In y xs -> y <> x -> f y = 0) -> sum xs f = f x.
Proof.
  intros Hdistinct (before & after & ->)%in_split Hzero.
  apply NoDup_remove_2 in Hdistinct. rewrite sum_app. simpl.
  rewrite !sum_zero; [ring| |]; intros y Hy; apply Hzero; auto with datatypes;
    intros ->; auto with datatypes.
Qed.

(** Terms that are zero may be left out. *)
Lemma sum_filter xs (keep : X -> bool) f :
  (forall x, In x xs -> keep x = false -> f x = 0) -> sum (filter keep xs) f = sum xs f.
Proof.
  induction xs as [|x xs IH]; simpl; intros Hzero; [reflexivity|].
  destruct (keep x) eqn:Hkeep; simpl; rewrite IH by auto; [|rewrite (Hzero x) by auto]; ring.
Qed.

Lemma exists_min xs f : xs <> [] -> exists x, In x xs /\ forall y, In y xs -> f x <= f y.
Proof.
  induction xs as [|x [|x' xs] IH]; [easy| |]; intros _.
  - exists x. split; [now left|]. intros y [->|[]]. lra.
  - destruct IH as (least & Hin & Hleast); [easy|]. destruct (Rle_dec (f x) (f least)).
    + exists x. split; [now left|]. intros y [->|Hy%Hleast]; lra.
    + exists least. split; [now right|]. intros y [->|Hy%Hleast]; lra.
Qed.
End OneList.

Lemma sum_map {X Y} (h : X -> Y) xs f : sum (map h xs) f = sum xs (fun x => f (h x)).
Proof. induction xs; simpl; lra. Qed.

Lemma sum_flat_map {X Y} (h : X -> list Y) xs f :
  sum (flat_map h xs) f = sum xs (fun x => sum (h x) f).
Proof. induction xs; simpl; rewrite ?sum_app; lra. Qed.

Lemma sum_list_prod {X Y} (xs : list X) (ys : list Y) f :
  sum (list_prod xs ys) f = sum xs (fun x => sum ys (fun y => f (x, y))).
Proof. induction xs; simpl; rewrite ?sum_app, ?sum_map; lra. Qed.

Lemma sum_swap {X Y} (xs : list X) (ys : list Y) f :
  sum xs (fun x => sum ys (fun y => f x y)) = sum ys (fun y => sum xs (fun x => f x y)).
Proof.
  induction xs as [|x xs IH]; simpl.
  - now rewrite sum_zero.
  - now rewrite sum_add, IH.
Qed.

(** Σ_x p(x) Σ_y f(x, y) = Σ_y Σ_x p(x) f(x, y). *)
Lemma sum_weighted_swap {X Y} (xs : list X) (ys : list Y) p f :
  sum xs (fun x => p x * sum ys (fun y => f x y)) = sum ys (fun y => sum xs (fun x => p x * f x y)).
Proof. rewrite sum_swap. apply sum_ext. intros. now rewrite sum_scale_l. Qed.

(** * Sums over 0, …, n − 1 *)

Lemma sum_range_first n f : sum (seq 0 (S n)) f = f O + sum (seq 0 n) (fun k => f (S k)).
Proof. simpl. now rewrite <- seq_shift, sum_map. Qed.

Lemma sum_range_last n f : sum (seq 0 (S n)) f = sum (seq 0 n) f + f n.
Proof. rewrite seq_S, sum_app. simpl. ring. Qed.

Lemma sum_range_add m n f :
  sum (seq 0 (m + n)) f = sum (seq 0 m) f + sum (seq 0 n) (fun k => f (m + k)%nat).
Proof.
  induction n as [|n IH].
  - rewrite Nat.add_0_r. simpl. ring.
  - rewrite Nat.add_succ_r, !sum_range_last, IH. ring.
Qed.

Lemma sum_telescope n f : sum (seq 0 n) (fun k => f k - f (S k)) = f O - f n.
Proof. induction n as [|n IH]; [simpl|rewrite sum_range_last, IH]; ring. Qed.
