(** Upper bounds on numbers that are not negative, and on the coefficients of power series.

    Such a bound keeps 64 significant bits, since the coefficients range over many magnitudes. *)
From Spectral Require Export Moment.Series Checker.Bounds Checker.Vectors.
Local Open Scope R_scope.

(** * Operations *)

Definition upper (x : Q) : Q :=
  if (Qnum x <=? 0)%Z then 0%Q
  else round_up (two_to (64 - bit_length (Qnum x) + bit_length (Zpos (Qden x)))) x.

Fixpoint qfactorial (k : nat) : Q := match k with O => 1 | S j => qnat k * qfactorial j end%q.
Definition qpow (x : Q) (k : nat) : Q := Nat.iter k (qmul x) 1%Q.

(** A list of n items, each made from the list of those before it and its own position. *)
Fixpoint history {X} (make : list X -> nat -> X) (n : nat) : list X :=
  match n with O => [] | S n => let earlier := history make n in earlier ++ [make earlier n] end.

(** The coefficients up to λ^m of exp(xλ) and of exp f, and one coefficient of a product. *)
Definition line_up (m : nat) (x : Q) : qvector :=
  history (fun earlier k => match k with O => 1%Q | S j => upper (qget earlier j * x / qnat k) end)
          (S m).
Definition mul_up (f g : nat -> Q) (k : nat) : Q :=
  upper (qsum (seq 0 (S k)) (fun i => f i * g (k - i)%nat)%q).
Definition exp_up (m : nat) (f : nat -> Q) : qvector :=
  history (fun earlier k =>
    match k with
    | O => 1%Q
    | S j => upper (mul_up (fun i => qnat (S i) * f (S i))%q (qget earlier) j / qnat k)
    end) (S m).

(** Nearly the least positive number that passes a test, by halving the range of its logarithm. *)
Fixpoint bisect (test : Q -> bool) (fuel : nat) (low high : Q) : Q :=
  match fuel with
  | O => high
  | S fuel => let middle := upper (sqrt_up (low * high)) in
              if test middle then bisect test fuel low middle else bisect test fuel middle high
  end.
Definition least_passing (test : Q -> bool) : list Q :=
  let limit := two_to 2048 in
  filter (fun x => qlt 0 x && test x) [bisect test 64 (Qmake 1 limit) (qint (Zpos limit))].

(** * Their soundness *)

Definition covered (x : R) (bound : Q) : Prop := 0 <= x <= Q2R bound.
Infix "⊑" := covered (at level 70).

Lemma upper_ge x : Q2R x <= Q2R (upper x).
Proof.
  unfold upper. destruct (Z.leb_spec (Qnum x) 0); [|apply round_up_ge].
  apply Qle_Rle. unfold Qle. cbn. lia.
Qed.

Lemma upper_nonneg x : 0 <= Q2R (upper x).
Proof.
  rewrite <- RMicromega.Q2R_0. unfold upper. destruct (Z.leb_spec (Qnum x) 0); [apply Rle_refl|].
  eapply Rle_trans; [|apply round_up_ge]. apply Qle_Rle. unfold Qle. cbn. lia.
Qed.

Lemma covered_upper x q : x ⊑ q -> x ⊑ upper q.
Proof. pose proof (upper_ge q). unfold covered. lra. Qed.

Lemma covered_exactly x q : 0 <= x -> Q2R q = x -> x ⊑ q.
Proof. unfold covered. lra. Qed.

Lemma covered_self x q : x ⊑ q -> Q2R q ⊑ q.
Proof. unfold covered. lra. Qed.

Lemma covered_zero : 0 ⊑ 0%Q.
Proof. apply covered_exactly; [lra|apply RMicromega.Q2R_0]. Qed.

Lemma covered_one : 1 ⊑ 1%Q.
Proof. apply covered_exactly; [lra|apply RMicromega.Q2R_1]. Qed.

Lemma covered_nat k : INR k ⊑ qnat k.
Proof. apply covered_exactly; [apply pos_INR|apply Q2R_qnat]. Qed.

Lemma covered_add x y q r : x ⊑ q -> y ⊑ r -> x + y ⊑ (q + r)%q.
Proof. unfold covered. rewrite Q2R_qadd. lra. Qed.

Lemma covered_mul x y q r : x ⊑ q -> y ⊑ r -> x * y ⊑ (q * r)%q.
Proof. unfold covered. rewrite Q2R_qmul. apply product_between. Qed.

Lemma covered_div x q k : x ⊑ q -> x / INR (S k) ⊑ (q / qnat (S k))%q.
Proof.
  unfold covered. rewrite Q2R_qdiv, Q2R_qnat. intros H. apply product_between; [assumption|].
  pose proof (Rinv_0_lt_compat _ (succ_pos k)). lra.
Qed.

Lemma covered_sum {X} (xs : list X) f g : (forall x, In x xs -> f x ⊑ g x) -> sum xs f ⊑ qsum xs g.
Proof. unfold covered. rewrite Q2R_qsum. apply sum_between. Qed.

Lemma Q2R_qpow x k : Q2R (qpow x k) = Q2R x ^ k.
Proof.
  induction k as [|k IH]; [apply RMicromega.Q2R_1|]. cbn [pow]. rewrite <- IH. apply Q2R_qmul.
Qed.

Lemma Q2R_qfactorial k : Q2R (qfactorial k) = INR (fact k).
Proof.
  induction k as [|k IH]; [apply RMicromega.Q2R_1|]. cbn [qfactorial].
  now rewrite Q2R_qmul, IH, Q2R_qnat, <- mult_INR.
Qed.

Lemma history_length {X} (make : list X -> nat -> X) n : length (history make n) = n.
Proof. induction n; cbn; [|rewrite last_length]; congruence. Qed.

Lemma history_nth {X} (make : list X -> nat -> X) default n j : (j < n)%nat ->
  nth j (history make n) default = make (history make j) j.
Proof.
  induction n as [|n IH]; intros Hj; [lia|]. cbn. destruct (Nat.eq_dec j n) as [->|].
  - rewrite app_nth2; rewrite history_length; [now rewrite Nat.sub_diag|lia].
  - rewrite app_nth1, IH; rewrite ?history_length; auto; lia.
Qed.

Lemma history_induction (make : qvector -> nat -> Q) (f : series) m :
  (forall k earlier, (k <= m)%nat -> (forall i, (i < k)%nat -> f i ⊑ qget earlier i) ->
     f k ⊑ make earlier k) ->
  forall k, (k <= m)%nat -> f k ⊑ qget (history make (S m)) k.
Proof.
  intros Hstep k. induction k as [k IH] using lt_wf_ind. intros Hk. unfold qget in *.
  rewrite history_nth by lia. apply Hstep; [assumption|]. intros i Hi. specialize (IH i Hi).
  rewrite history_nth in * by lia. apply IH. lia.
Qed.

Lemma line_up_sound m x q : x ⊑ q -> forall k, (k <= m)%nat -> exp_line x k ⊑ qget (line_up m q) k.
Proof.
  intros Hx. apply history_induction. intros [|k] earlier _ IH.
  - rewrite exp_line_at_zero. apply covered_one.
  - rewrite exp_line_succ. apply covered_upper, covered_div, covered_mul; auto.
Qed.

Lemma mul_up_sound f g f' g' k :
  (forall i, (i <= k)%nat -> f i ⊑ f' i) -> (forall i, (i <= k)%nat -> g i ⊑ g' i) ->
  (f ⊗ g) k ⊑ mul_up f' g' k.
Proof.
  intros Hf Hg. apply covered_upper, covered_sum. intros i Hi%in_range.
  apply covered_mul; [apply Hf|apply Hg]; lia.
Qed.

Lemma exp_up_sound m f f' : f O = 0 -> (forall i, (1 <= i <= m)%nat -> f i ⊑ f' i) ->
  forall k, (k <= m)%nat -> series_exp f k ⊑ qget (exp_up m f') k.
Proof.
  intros Hzero Hf. apply history_induction. intros [|k] earlier Hk IH.
  - rewrite exp_at_zero. apply covered_one.
  - replace (series_exp f (S k)) with (derivative (series_exp f) k / INR (S k))
      by (unfold derivative; field; now apply not_0_INR).
    rewrite derivative_exp by assumption.
    apply covered_upper, covered_div, mul_up_sound; intros i Hi; [|apply IH; lia].
    apply covered_mul; [apply covered_nat|apply Hf; lia].
Qed.

(** The kernel must not run a search while it compares two terms, so it unfolds these last. *)
Strategy 1000 [flat_map filter least_passing].

Lemma least_passing_sound test x : In x (least_passing test) -> 0 < Q2R x /\ test x = true.
Proof.
  unfold least_passing. cbv zeta. generalize (bisect test 64). intros search.
  intros [_ [Hx%qlt_iff Htest]%andb_true_iff]%filter_In. now rewrite RMicromega.Q2R_0 in Hx.
Qed.
