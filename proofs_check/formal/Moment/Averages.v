(** Expectations as positive linear maps, and the series E exp(λX) of a sum of independent terms. *)
From Spectral Require Export Moment.Series.

Record positive_linear {X} (E : (X -> R) -> R) : Prop := {
  E_add : forall f g, E (fun x => f x + g x) = E f + E g;
  E_scale : forall c f, E (fun x => c * f x) = c * E f;
  E_le : forall f g, (forall x, f x <= g x) -> E f <= E g }.
Arguments E_add {X E}.
Arguments E_scale {X E}.
Arguments E_le {X E}.

Section Linear.
Context {X : Type} {E : (X -> R) -> R} (HE : positive_linear E).

Lemma E_ext f g : (forall x, f x = g x) -> E f = E g.
Proof. intros H. f_equal. now extensionality x. Qed.

Lemma E_zero : E (fun _ => 0) = 0.
Proof. rewrite (E_ext _ (fun _ => 0 * 0)), (E_scale HE 0 (fun _ => 0)); intros; ring. Qed.

Lemma E_nonneg f : (forall x, 0 <= f x) -> 0 <= E f.
Proof. intros H. rewrite <- E_zero. now apply HE. Qed.

Lemma E_scale_r c f : E (fun x => f x * c) = E f * c.
Proof. rewrite Rmult_comm, <- (E_scale HE). apply E_ext. intros. ring. Qed.

Lemma E_sum {K} (terms : list K) f :
  E (fun x => sum terms (fun k => f x k)) = sum terms (fun k => E (fun x => f x k)).
Proof. induction terms as [|k rest IH]; cbn; [apply E_zero|now rewrite (E_add HE), IH]. Qed.

Lemma E_series_mul F (g : series) k :
  E (fun x => (F x ⊗ g) k) = ((fun i => E (fun x => F x i)) ⊗ g) k.
Proof. unfold series_mul. rewrite E_sum. apply sum_ext. intros. apply E_scale_r. Qed.
End Linear.

(** E exp(λY), whose coefficients are the moments of Y over the factorials. *)
Definition moments {X} (E : (X -> R) -> R) (Y : X -> R) : series :=
  fun k => E (fun x => exp_line (Y x) k).

(** The first d coordinates are independent, each with the law E. *)
Fixpoint independent (E : (R -> R) -> R) (d : nat) (f : vector -> R) : R :=
  match d with
  | O => f (fun _ => 0)
  | S d => independent E d (fun xi => E (fun x => f (fun l => if Nat.eqb l d then x else xi l)))
  end.

Section Independent.
Context {E : (R -> R) -> R} (HE : positive_linear E).

Lemma independent_linear d : positive_linear (independent E d).
Proof.
  induction d as [|d IH]; split; cbn; auto; intros.
  - rewrite <- (E_add IH). apply E_ext. intros. apply HE.
  - rewrite <- (E_scale IH). apply E_ext. intros. apply HE.
  - apply IH. intros. now apply HE.
Qed.

Variable term : nat -> R -> R.
Definition sum_moments d : series :=
  moments (independent E d) (fun xi => sum (seq 0 d) (fun l => term l (xi l))).

Lemma sum_moments_zero : sum_moments 0 = series_one.
Proof. apply exp_line_zero. Qed.

Lemma sum_moments_succ d : sum_moments (S d) = sum_moments d ⊗ moments E (term d).
Proof.
  extensionality k. unfold sum_moments, moments. cbn [independent].
  rewrite <- (E_series_mul (independent_linear d)). apply E_ext. intros xi.
  rewrite mul_comm, <- (E_series_mul HE). apply E_ext. intros x.
  rewrite <- exp_line_add, sum_range_last, Nat.eqb_refl, Rplus_comm. do 2 f_equal.
  apply sum_ext. intros l Hl%in_range. destruct (Nat.eqb_spec l d); [lia|reflexivity].
Qed.

(** Bounds of the form exp(f_l) on the terms give the bound exp(Σf_l) on the sum. *)
Lemma sum_moments_compared (related : series -> series -> Prop) (f : nat -> series) d :
  related series_one series_one ->
  (forall F F' H H', related F F' -> related H H' -> related (F ⊗ H) (F' ⊗ H')) ->
  (forall l, f l O = 0) ->
  (forall l, (l < d)%nat -> related (moments E (term l)) (series_exp (f l))) ->
  related (sum_moments d) (series_exp (fun k => sum (seq 0 d) (fun l => f l k))).
Proof.
  intros Hone Hmul Hzero. induction d as [|d IH]; intros Hterms.
  - now rewrite sum_moments_zero, exp_zero.
  - rewrite (functional_extensionality _ _ (fun k => sum_range_last d (fun l => f l k))).
    change (fun k => _ + f d k) with ((fun k => sum (seq 0 d) (fun l => f l k)) ⊕ f d).
    rewrite sum_moments_succ, <- exp_add; auto using sum_zero with arith.
Qed.
End Independent.
