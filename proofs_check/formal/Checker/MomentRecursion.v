(** The recursion (1) for κ̄ and ψ̄, the B_j, and the least radius that inequality (2) allows.

    Everything here is a sum of products of numbers that are not negative, rounded up. *)
From Spectral Require Export Moment.LongRun Checker.ExactPoisson Checker.Memo Checker.WindowPairs.
Local Open Scope R_scope.

(** The chain as the checker holds it. [chain_pairs k] lists pairs with a context of k symbols. *)
Record listed_chain := {
  chain_model : model;
  chain_edges : list (list (nat * nat));
  chain_depth : nat;
  chain_pairs : nat -> list (word * nat);
  chain_box : enclosure }.

Section Code.
Variable C : listed_chain.
Notation pairs := (chain_pairs C (chain_depth C)).
Notation hidden := (seq 0 (state_count (chain_model C))).

Definition slide (z : word * nat) (e : nat * nat) : word * nat := (tl (full_window z e), snd e).

Definition mean_up (z : word * nat) (f : nat * nat -> Q) : Q :=
  upper (qsum (nth (snd z) (chain_edges C) [])
              (fun e => edge_chance (chain_model C) (snd z) e * f e)%q).

(** The means of u after 0, 1, …, k moves. Each needs a context one symbol shorter. *)
Fixpoint stages (k : nat) (u : word * nat -> Q) : list (word * nat -> Q) :=
  let known := memo_pairs (chain_pairs C k) u in
  known :: match k with
           | O => []
           | S k => stages k (fun z => mean_up z (fun e => known (full_window z e, snd e)))
           end.

(** π̄(u) and 𝒢̄u. *)
Definition poisson_up (u : word * nat -> Q) : Q * (word * nat -> Q) :=
  let all := stages (chain_depth C) u in
  let stage j := nth j all (fun _ => 0%Q) in
  let weighted row := upper (qsum hidden (fun q => row q * stage (chain_depth C) ([], q))%q) in
  let later := map (fun q => weighted (potential_high (chain_box C) q)) hidden in
  (weighted (stationary_high (chain_box C)),
   memo_pairs pairs (fun z =>
     upper (qsum (seq 0 (chain_depth C)) (fun j => stage j (skipn j (fst z), snd z))
            + qget later (snd z)))).

Variables (size : word * nat -> nat * nat -> Q) (gamma : word * nat -> Q) (m : nat) (kappa2 : Q).

(** A list of the pairs (κ̄_j, ψ̄_j). *)
Definition orders := list (Q * (word * nat -> Q)).
Definition no_order : Q * (word * nat -> Q) := (0%Q, fun _ => 0%Q).
Definition kappa_of (known : orders) (j : nat) : Q := fst (nth j known no_order).
Definition psi_of (known : orders) (z : word * nat) (j : nat) : Q := snd (nth j known no_order) z.

Definition source_up (line : word * nat -> nat * nat -> qvector) (known : orders) j z : Q :=
  upper (mean_up z (fun e =>
           let powers := line z e in let after := slide z e in
           qsum (seq 1 j) (fun i => qget powers i * psi_of known after (j - i))%q)
         + qsum (seq 1 (j - 1)) (fun i => kappa_of known i * psi_of known z (j - i))%q).

Definition next_order line (known : orders) (j : nat) : Q * (word * nat -> Q) :=
  match j with
  | O => (0%Q, fun _ => 1%Q)
  | 1%nat => no_order
  | _ => let solved := poisson_up (source_up line known j) in
         (if Nat.eqb j 2 then kappa2 else fst solved, snd solved)
  end.

Definition all_orders : orders :=
  history (next_order (memo_moves (chain_edges C) pairs (fun z e => line_up m (size z e)))) (S m).

Definition boundary_up (known : orders) : qvector :=
  let lines := map (fun z => (z, line_up m (gamma z))) pairs in
  tabulate (S m) (fun j =>
    qlargest 0%Q lines (fun '(z, line) => mul_up (qget line) (psi_of known z) j)).

(** Inequality (2). *)
Definition serves (t : Q) (kappa boundary : nat -> Q) : Q -> bool :=
  let start := line_up m (qint 2 * boundary 1%nat) in
  let lead := mul_up (qget (exp_up m (fun j => t * kappa j)%q)) (mul_up (qget start) boundary) m in
  let factorial := qfactorial m in
  fun x => let line := line_up m x in
    qle (lead + qsum (seq 1 m) (fun j => boundary j * qget line (m - j))%q) (qpow x m / factorial).

Definition order_radii (t delta : Q) : list Q :=
  let known := all_orders in
  flat_map (fun x => let level := qpow (x / t) m in
                     least_passing (fun r => qle level (delta * qpow r m)))
           (least_passing (serves t (kappa_of known) (qget (boundary_up known)))).
End Code.

(** * Soundness *)

Record lists_chain (C : listed_chain) (B : basis) (p : vector) (G : matrix) : Prop := {
  listed_probabilistic : probabilistic (denote (chain_model C));
  listed_edges : chain_edges C = edge_table (chain_model C);
  listed_depth : chain_depth C = (window B - 1)%nat;
  listed_pairs : forall z, possible (window_chain (denote (chain_model C)) B) z ->
    In z (chain_pairs C (chain_depth C));
  listed_box : encloses (chain_model C) (chain_box C) p G }.

Lemma serves_sound m t t' kappa boundary x : Q2R t' = INR t -> 0 < Q2R x -> (1 <= m)%nat ->
  Q2R (kappa O) = 0 -> (forall j, (j <= m)%nat -> 0 <= Q2R (kappa j) /\ 0 <= Q2R (boundary j)) ->
  serves m t' kappa boundary x = true ->
  moment_inequality m t (fun j => Q2R (kappa j)) (fun j => Q2R (boundary j)) (Q2R x).
Proof.
  intros Ht Hx Hm Hzero Hnonneg Hserves%qle_iff.
  assert (Hboundary : forall j, (j <= m)%nat -> Q2R (boundary j) ⊑ boundary j)
    by (intros; now apply covered_exactly; [apply Hnonneg|]).
  eapply Rle_trans; [eapply Rle_trans; [|exact Hserves]|].
  - apply covered_add; [apply mul_up_sound|apply covered_sum].
    + apply exp_up_sound; [rewrite Hzero; ring|]. intros j Hj.
      apply covered_mul; apply covered_exactly; auto using pos_INR. now apply Hnonneg.
    + intros k Hk. apply mul_up_sound; intros j Hj; [apply line_up_sound|apply Hboundary]; try lia.
      apply covered_mul; [apply covered_exactly; [lra|apply Q2R_qint]|auto].
    + intros j Hj%in_seq. apply covered_mul; [apply Hboundary|apply line_up_sound]; try lia.
      apply covered_exactly; lra.
  - rewrite Q2R_qdiv, Q2R_qpow, Q2R_qfactorial. apply Rle_refl.
Qed.

Section Soundness.
Variables (C : listed_chain) (B : basis) (p : vector) (G : matrix) (HC : lists_chain C B p G).
Notation a := (denote (chain_model C)).
Notation Z := (window_chain a B).
Notation absolute := (fun i k => Rabs (G i k)).

Definition covered_pairs u (bound : word * nat -> Q) : Prop :=
  forall z, In (snd z) (states a) -> u z ⊑ bound z.

Lemma mean_up_sound z f f' : In (snd z) (states a) ->
  (forall e, In (snd e) (states a) -> f e ⊑ f' e) -> step_mean Z z f ⊑ mean_up C z f'.
Proof.
  intros Hz Hf. unfold mean_up. rewrite (listed_edges _ _ _ _ HC), edge_table_moves by assumption.
  apply covered_upper, covered_sum. intros [s j] (_ & Hj & Hpositive)%in_hidden_moves.
  apply covered_mul; [|now apply Hf]. apply covered_exactly; [now left|reflexivity].
Qed.

Lemma stages_sound j : forall k u bound, (j <= k)%nat -> covered_pairs u bound ->
  covered_pairs (after_moves a j u) (nth j (stages C k bound) (fun _ => 0%Q)).
Proof.
  induction j as [|j IH]; intros [|k] u bound Hj Hu; cbn [stages nth]; rewrite ?memo_pairs_eq;
    try assumption; try lia.
  intros z Hz. rewrite after_moves_last. apply IH; [lia| |assumption].
  intros z' Hz'. apply mean_up_sound; [assumption|]. intros e He. now apply Hu.
Qed.

Lemma poisson_up_sound u bound : covered_pairs u bound ->
  long_run a B p u ⊑ fst (poisson_up C bound) /\
  covered_pairs (accumulated a B absolute u) (snd (poisson_up C bound)).
Proof.
  intros Hu. unfold poisson_up. cbn [fst snd]. rewrite memo_pairs_eq, (listed_depth _ _ _ _ HC).
  split; [|intros z Hz; apply covered_upper, covered_add].
  - apply covered_upper, covered_sum. intros q Hq.
    apply covered_mul; [now apply HC|now apply stages_sound].
  - apply covered_sum. intros j Hj%in_range. apply stages_sound; [lia|assumption..].
  - unfold qget. rewrite (nth_tabulate _ _ _ _ Hz : nth _ (map _ _) _ = _).
    apply covered_upper, covered_sum. intros q Hq.
    apply covered_mul; [now apply HC|now apply stages_sound].
Qed.

Variables (size : word * nat -> nat * nat -> Q) (gamma : word * nat -> Q) (n : nat) (kappa2 : Q).
Hypotheses (Hn : (1 <= n)%nat) (Hkappa2 : 0 < Q2R kappa2).
Hypotheses (Hsize : forall z e, 0 <= Q2R (size z e)) (Hgamma : forall z, 0 <= Q2R (gamma z)).
Notation m := (2 * n)%nat.
Let known := all_orders C size m kappa2.
Let make := next_order C kappa2 (fun z e => line_up m (size z e)).
Let kappa j := Q2R (kappa_of known j).
Let psi z j := Q2R (psi_of known z j).
Let boundary := qget (boundary_up C gamma m known).
Let source := moment_source Z (fun z e => Q2R (size z e)) kappa psi.

Lemma order_made j : (j <= m)%nat -> nth j known no_order = make (history make j) j.
Proof. intros Hj. unfold known, all_orders. rewrite memo_moves_eq. apply history_nth. lia. Qed.

Lemma orders_sound j : (j <= m)%nat ->
  (if (j <=? 2)%nat then 0 else long_run a B p (source j)) ⊑ kappa_of known j /\
  covered_pairs (fun z => if (j <? 2)%nat then 0 else accumulated a B absolute (source j) z)
                (fun z => psi_of known z j).
Proof.
  induction j as [j IH] using lt_wf_ind. intros Hj. unfold kappa_of, psi_of.
  rewrite order_made by assumption.
  assert (Hearlier : forall i, (i < j)%nat -> kappa i ⊑ kappa_of (history make j) i /\
                     covered_pairs (fun z => psi z i) (fun z => psi_of (history make j) z i)).
  { intros i Hi. destruct (IH i Hi) as [Hk Hpsi]; [lia|]. unfold kappa_of, psi_of.
    rewrite history_nth, <- order_made by lia.
    split; [|intros z Hz%Hpsi]; eapply covered_self; eassumption. }
  destruct (poisson_up_sound (source j)
              (source_up C (fun z e => line_up m (size z e)) (history make j) j))
                as [Hmean Hpotential].
  { intros z Hz. apply covered_upper, covered_add; [apply mean_up_sound; [assumption|intros e He]|];
      apply covered_sum; intros i Hi%in_seq; apply covered_mul;
        try (apply Hearlier; assumption || lia).
    apply line_up_sound; [now apply covered_exactly|lia]. }
  destruct j as [|[|[|j]]]; split; try assumption; try intros z _; try apply covered_zero.
  - pose proof covered_one. unfold covered in *. cbn [make next_order snd Nat.ltb Nat.leb]. lra.
  - split; [apply Rle_refl|now left].
Qed.

Lemma boundary_value j : (j <= m)%nat -> 0 <= Q2R (boundary j) /\
  forall z, possible Z z -> (exp_line (Q2R (gamma z)) ⊗ psi z) j <= Q2R (boundary j).
Proof.
  intros Hj. unfold boundary, boundary_up, qget. rewrite nth_tabulate by (apply in_range; lia).
  split; [rewrite <- RMicromega.Q2R_0; apply qlargest_least|]. intros z Hz.
  eapply Rle_trans; [|apply qlargest_ge, in_map, HC, Hz]. apply mul_up_sound; intros i Hi.
  - apply line_up_sound; [now apply covered_exactly|lia].
  - eapply covered_self, orders_sound; [lia|now apply possible_state in Hz].
Qed.

Variables (d : nat) (D : word * nat -> nat * nat -> vector) (g : word * nat -> vector).
Hypothesis HD : forall z e, possible Z z -> In e (moves Z z) ->
  norm (seq 0 d) (D z e) <= Q2R (size z e).
Hypothesis Hg : forall z, possible Z z -> norm (seq 0 d) (g z) <= Q2R (gamma z).
Hypothesis Hspread : spread_choice a B p d n D (2 * Q2R kappa2).

Lemma recursion_sound : moment_bounds a B p G d n D g (fun z e => Q2R (size z e))
  (fun z => Q2R (gamma z)) kappa psi (fun j => Q2R (boundary j)).
Proof.
  split; try assumption.
  - unfold kappa, psi, kappa_of, psi_of. rewrite !order_made by lia.
    auto using RMicromega.Q2R_0, RMicromega.Q2R_1.
  - unfold kappa, kappa_of. now rewrite order_made by lia.
  - intros j Hj. destruct (orders_sound j) as [H _]; [lia|].
    destruct (Nat.leb_spec j 2); [lia|apply H].
  - intros j z Hj Hz%possible_state. destruct (orders_sound j) as [_ H]; [lia|].
    destruct (Nat.ltb_spec j 2); [lia|now apply H].
  - intros j z Hj. now apply boundary_value.
Qed.

Theorem order_radii_sound t t' delta r : Q2R t' = INR t ->
  In r (order_radii C size gamma m kappa2 t' delta) -> exists size gamma kappa psi boundary x,
  moment_bounds a B p G d n D g size gamma kappa psi boundary /\
  moment_inequality m t kappa boundary x /\
  0 < x /\ 0 < Q2R r /\ (x / INR t) ^ m <= Q2R delta * Q2R r ^ m.
Proof.
  intros Ht (x & [Hx Hserves]%least_passing_sound &
    [Hr Hlevel%qle_iff]%least_passing_sound)%in_flat_map.
  rewrite Q2R_qmul, !Q2R_qpow, Q2R_qdiv, Ht in Hlevel.
  do 5 eexists. exists (Q2R x). split; [exact recursion_sound|]. split; [|easy].
  apply (serves_sound m t t'); try assumption; [lia|apply recursion_sound|]. intros j Hj.
  split; [eapply covered_self, orders_sound|apply boundary_value]; assumption.
Qed.
End Soundness.
