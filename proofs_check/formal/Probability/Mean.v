(** Means and chances over a finite list of outcomes; the union bound and Markov's inequality.

    [Expect] and [Prob] are a [mean] and a [chance], so these lemmas apply to them too. *)
From Coq Require Classical_Prop.
From Spectral Require Export Algebra.Sums.

Lemma indicator_cases P : P /\ indicator P = 1 \/ ~ P /\ indicator P = 0.
Proof.
  unfold indicator. destruct (_ P) as [Hholds%Classical_Prop.NNPP|Hfails]; auto.
Qed.

(** Two goals: one where P holds and its indicator is 1, and one where it fails. *)
Ltac case_indicator P := destruct (indicator_cases P) as [[? ->]|[? ->]].

Lemma indicator_true (P : Prop) : P -> indicator P = 1.
Proof. case_indicator P; tauto. Qed.

Lemma indicator_false (P : Prop) : ~ P -> indicator P = 0.
Proof. case_indicator P; tauto. Qed.

Lemma indicator_range P : 0 <= indicator P <= 1.
Proof. case_indicator P; lra. Qed.

Lemma indicator_le (P Q : Prop) : (P -> Q) -> indicator P <= indicator Q.
Proof. case_indicator P; case_indicator Q; try lra. tauto. Qed.

Lemma indicator_iff (P Q : Prop) : (P <-> Q) -> indicator P = indicator Q.
Proof. intros [? ?]. apply Rle_antisym; now apply indicator_le. Qed.

Lemma indicator_and P Q : indicator (P /\ Q) = indicator P * indicator Q.
Proof. case_indicator P; case_indicator Q; case_indicator (P /\ Q); try lra; tauto. Qed.

Section Mean.
Context {X : Type} (outcomes : list X) (p : X -> R).
Implicit Types (f g : X -> R) (A B C : X -> Prop).
Notation E := (mean outcomes p).
Notation P := (chance outcomes p).

(** * Linearity, which holds for any weights *)

Lemma mean_ext f g : (forall x, In x outcomes -> f x = g x) -> E f = E g.
Proof. intros Heq. apply sum_ext. intros. now rewrite Heq. Qed.

Lemma mean_add f g : E (fun x => f x + g x) = E f + E g.
Proof. unfold mean. rewrite <- sum_add. apply sum_ext. intros. ring. Qed.

Lemma mean_sub f g : E (fun x => f x - g x) = E f - E g.
Proof. unfold mean. rewrite <- sum_sub. apply sum_ext. intros. ring. Qed.

Lemma mean_scale_l c f : E (fun x => c * f x) = c * E f.
Proof. unfold mean. rewrite <- sum_scale_l. apply sum_ext. intros. ring. Qed.

Lemma mean_scale_r c f : E (fun x => f x * c) = E f * c.
Proof. unfold mean. rewrite <- sum_scale_r. apply sum_ext. intros. ring. Qed.

Lemma mean_sum {I} (indices : list I) (f : X -> I -> R) :
  E (fun x => sum indices (fun i => f x i)) = sum indices (fun i => E (fun x => f x i)).
Proof. apply sum_weighted_swap. Qed.

Lemma mean_dot {I} (indices : list I) (y : I -> R) (f : X -> I -> R) :
  E (fun x => dot indices y (f x)) = dot indices y (fun i => E (fun x => f x i)).
Proof. unfold dot. rewrite mean_sum. apply sum_ext. intros. apply mean_scale_l. Qed.

(** * Order, which needs a distribution *)

Hypothesis Hp : distribution outcomes p.

Lemma distribution_nonempty : outcomes <> [].
Proof. destruct Hp as [_ Hone]. intros ->. simpl in Hone. lra. Qed.

Lemma mean_const c : E (fun _ => c) = c.
Proof. unfold mean. rewrite sum_scale_r, (proj2 Hp). ring. Qed.

(** Outcomes of probability zero do not count. *)
Lemma mean_le_support f g : (forall x, In x outcomes -> 0 < p x -> f x <= g x) -> E f <= E g.
Proof.
  intros Hle. apply sum_le. intros x Hx. destruct (proj1 Hp x Hx) as [Hpos| <-]; [|lra].
  apply Rmult_le_compat_l; auto with real.
Qed.

Lemma mean_le f g : (forall x, In x outcomes -> f x <= g x) -> E f <= E g.
Proof. auto using mean_le_support. Qed.

Lemma mean_le_const f c : (forall x, In x outcomes -> f x <= c) -> E f <= c.
Proof. intros Hle. rewrite <- (mean_const c). now apply mean_le. Qed.

Lemma mean_ge_const f c : (forall x, In x outcomes -> c <= f x) -> c <= E f.
Proof. intros Hle. rewrite <- (mean_const c). now apply mean_le. Qed.

Lemma mean_abs f : Rabs (E f) <= E (fun x => Rabs (f x)).
Proof.
  eapply Rle_trans; [apply sum_abs|]. apply sum_le. intros x Hx.
  rewrite Rabs_mult, (Rabs_pos_eq (p x)) by now apply Hp. lra.
Qed.

(** The mean square about c is the variance plus the square of the distance to the mean. *)
Lemma mean_square_about f c :
  E (fun x => (f x - c) * (f x - c))
  = E (fun x => (f x - E f) * (f x - E f)) + (E f - c) * (E f - c).
Proof.
  set (m := E f).
  rewrite (mean_ext _ (fun x => (f x - m) * (f x - m) + (2 * (m - c) * f x + (c * c - m * m))))
    by (intros; ring).
  rewrite !mean_add, mean_scale_l, mean_const. fold m. ring.
Qed.

Lemma variance_le f c :
  E (fun x => (f x - E f) * (f x - E f)) <= E (fun x => (f x - c) * (f x - c)).
Proof. rewrite (mean_square_about f c). pose proof (pow2_ge_0 (E f - c)). lra. Qed.

Lemma square_mean_le f : E f * E f <= E (fun x => f x * f x).
Proof.
  rewrite (mean_ext (fun x => f x * f x) (fun x => (f x - 0) * (f x - 0))) by (intros; ring).
  rewrite mean_square_about.
  enough (0 <= E (fun x => (f x - E f) * (f x - E f))) by lra.
  apply mean_ge_const. intros. apply Rle_0_sqr.
Qed.

(** * Events *)

Lemma chance_range A : 0 <= P A <= 1.
Proof. split; [apply mean_ge_const|apply mean_le_const]; intros; apply indicator_range. Qed.

Lemma chance_le A B : (forall x, In x outcomes -> A x -> B x) -> P A <= P B.
Proof. intros Himplies. apply mean_le. intros. apply indicator_le. auto. Qed.

Lemma chance_never A : (forall x, In x outcomes -> ~ A x) -> P A = 0.
Proof. intros Hnever. rewrite <- (mean_const 0). apply mean_ext. auto using indicator_false. Qed.

Lemma chance_always A : (forall x, In x outcomes -> A x) -> P A = 1.
Proof. intros Halways. rewrite <- (mean_const 1). apply mean_ext. auto using indicator_true. Qed.

Lemma union_bound A B C : (forall x, In x outcomes -> A x -> B x \/ C x) -> P A <= P B + P C.
Proof.
  intros Hcover. unfold chance. rewrite <- mean_add. apply mean_le. intros x Hx.
  specialize (Hcover x Hx).
  case_indicator (A x); case_indicator (B x); case_indicator (C x); try lra; tauto.
Qed.

Theorem markov f A c :
  (forall x, In x outcomes -> 0 <= f x) -> (forall x, In x outcomes -> A x -> c <= f x) ->
  c * P A <= E f.
Proof.
  intros Hpos Hlarge. unfold chance. rewrite <- mean_scale_l. apply mean_le. intros x Hx.
  case_indicator (A x); [rewrite Rmult_1_r|rewrite Rmult_0_r]; auto.
Qed.

(** With a strict inequality in the event, the threshold may be 0. *)
Theorem markov_strict f A c delta :
  (forall x, In x outcomes -> 0 <= f x) -> (forall x, In x outcomes -> A x -> c < f x) ->
  0 <= c -> 0 <= delta -> E f <= c * delta -> P A <= delta.
Proof.
  intros Hpos Hlarge [Hc| <-] Hdelta Hmean.
  - apply (Rmult_le_reg_l c); [assumption|]. eapply Rle_trans; [|exact Hmean].
    apply markov; auto with real.
  - (* Each term of the mean is 0, so the event holds only where p is 0. *)
    apply Rle_trans with (E (fun _ => 0)); [|now rewrite mean_const].
    apply mean_le_support. intros x Hx Hpx. case_indicator (A x); [|lra].
    assert (0 < p x * f x) by auto using Rmult_lt_0_compat.
    enough (p x * f x <= E f) by lra.
    apply (term_le_sum outcomes (fun y => p y * f y)); [|assumption].
    intros. apply Rmult_le_pos; [apply Hp|]; auto.
Qed.
End Mean.
