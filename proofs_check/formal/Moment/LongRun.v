(** [project.moment.poisson]: the long-run mean π and the operator 𝒢 on the chain of windows.

    After L − 1 moves the old context is gone, so Poisson's equation for the hidden states gives
    the one for the pairs. π is a stationary law, and both maps keep any bound that mixtures
    keep. *)
From Spectral Require Export Martingale.Windows Moment.ExactPoisson Moment.Holder.

Lemma at_most_gauge : gauge (fun (f : unit -> R) C => f tt <= C).
Proof. split; intros; nra. Qed.

Section Chain.
Variables (a : automaton) (Ha : probabilistic a) (B : basis).
Notation Q := (states a).
Notation Z := (window_chain a B).

(** The pairs with a context of k symbols that can occur. *)
Definition reached (k : nat) (z : word * nat) : Prop :=
  length (fst z) = k /\ exists q, In q Q /\ leads a q (fst z) (snd z).

Lemma reached_state k z : reached k z -> In (snd z) Q.
Proof. intros (_ & q & Hq & Hleads). eauto using leads_state. Qed.

Lemma reached_start q : In q Q -> reached 0 ([], q).
Proof. split; [reflexivity|now exists q]. Qed.

Lemma reached_step k z e :
  reached k z -> In e (hidden_moves a (snd z)) -> reached (S k) (full_window z e, snd e).
Proof.
  destruct e as [s j]. intros (<- & q & Hq & Hleads) He. split; [apply last_length|].
  exists q. split; [assumption|]. apply leads_snoc. eauto.
Qed.

Lemma reached_skip j : forall k c q, reached k (c, q) -> reached (k - j) (skipn j c, q).
Proof.
  induction j as [|j IH]; intros k c q Hreached; [now rewrite Nat.sub_0_r|].
  destruct c as [|s c], Hreached as (<- & first & Hfirst & Hleads); [split; cbn; eauto|].
  destruct Hleads as (second & (_ & Hsecond & _)%in_hidden_moves & Hrest).
  apply (IH (length c)). split; cbn; eauto.
Qed.

(** * Linearity *)

Lemma after_moves_linear k c u v : forall z,
  after_moves a k (fun z => c * u z + v z) z = c * after_moves a k u z + after_moves a k v z.
Proof.
  induction k as [|k IH]; intros z; cbn [after_moves]; [reflexivity|].
  rewrite <- mean_scale_l, <- mean_add. apply mean_ext. intros. apply IH.
Qed.

Lemma after_moves_const k c : forall z, In (snd z) Q -> after_moves a k (fun _ => c) z = c.
Proof.
  induction k as [|k IH]; intros z Hz; cbn [after_moves]; [reflexivity|].
  rewrite <- (mean_const _ _ (hidden_distribution a Ha _ Hz) c) at 1.
  apply mean_ext. intros [s j] He%in_hidden_moves. now apply IH.
Qed.

Lemma after_moves_last k u : forall z,
  after_moves a (S k) u z = after_moves a k (after_moves a 1 u) z.
Proof. induction k as [|k IH]; intros z; [reflexivity|]. apply mean_ext. intros. apply IH. Qed.

(** * Bounds *)

Section Within.
Context {X : Type} {within : (X -> R) -> R -> Prop} (Hgauge : gauge within).
Variables (u : X -> word * nat -> R) (bound : word * nat -> R).
Hypothesis Hbound : forall z, possible Z z -> within (fun x => u x z) (bound z).

Lemma after_moves_within j : forall k z, reached k z -> (j + k = window B - 1)%nat ->
  within (fun x => after_moves a j (u x) z) (after_moves a j bound z).
Proof.
  induction j as [|j IH]; intros k z Hz Hk; [cbn in Hk; subst k; now apply Hbound|].
  apply (within_mean Hgauge); [eapply hidden_distribution, reached_state; eassumption|].
  intros e He. apply (IH (S k)); [now apply reached_step|lia].
Qed.

Lemma settled_within q : In q Q -> within (fun x => settled a B (u x) q) (settled a B bound q).
Proof. intros Hq. apply (after_moves_within _ 0); [now apply reached_start|lia]. Qed.

Lemma long_run_within p : distribution Q p ->
  within (fun x => long_run a B p (u x)) (long_run a B p bound).
Proof. intros Hp. apply (within_mean Hgauge Q p _ _ Hp settled_within). Qed.

Lemma accumulated_within G z :
  (forall f C, within f C -> within (fun x => - f x) C) -> possible Z z ->
  within (fun x => accumulated a B G (u x) z) (accumulated a B (fun i k => Rabs (G i k)) bound z).
Proof.
  intros Hopp Hz. apply Hgauge; apply (within_sum Hgauge).
  - intros j Hj%in_range. apply (after_moves_within j (window B - 1 - j)); [|lia].
    apply reached_skip, Hz.
  - intros q Hq%settled_within. pose proof (Rabs_pos (G (snd z) q)) as Habs.
    apply (within_scale _ Hgauge _ _ _ Habs) in Hq. revert Hq. unfold Rabs.
    destruct (Rcase_abs _); [intros Hq%Hopp|easy].
    erewrite (functional_extensionality (fun x => _ * _));
      [exact Hq|]. intros. cbv beta. ring.
Qed.
End Within.

(** * The exact solution *)

Variables (p : vector) (G : matrix) (Hexact : solves_poisson a p G).
Let Hp : distribution Q p := exact_distribution a Ha p G Hexact.
Notation pi := (long_run a B p).

Lemma long_run_le u v : (forall z, possible Z z -> u z <= v z) -> pi u <= pi v.
Proof. intros H. exact (long_run_within at_most_gauge (fun _ => u) v H p Hp). Qed.

Lemma long_run_ext u v : (forall z, possible Z z -> u z = v z) -> pi u = pi v.
Proof. intros H. apply Rle_antisym; apply long_run_le; intros z Hz%H; lra. Qed.

Lemma long_run_const c : pi (fun _ => c) = c.
Proof.
  transitivity (mean Q p (fun _ => c)); [|now apply mean_const].
  apply mean_ext. intros. now apply after_moves_const.
Qed.

Lemma long_run_linear : positive_linear pi.
Proof.
  assert (Hlinear : forall c u v, pi (fun z => c * u z + v z) = c * pi u + pi v).
  { intros. unfold long_run. rewrite <- dot_scale_r, <- dot_add_r.
    apply dot_ext; [reflexivity|]. intros. apply after_moves_linear. }
  split; [intros u v|intros c u|auto using long_run_le].
  - rewrite <- (Rmult_1_l (pi u)), <- Hlinear. apply long_run_ext. intros. ring.
  - rewrite <- (Rplus_0_r (c * _)), <- (long_run_const 0), <- Hlinear.
    apply long_run_ext. intros. ring.
Qed.

Lemma hidden_mean_kernel y q : In q Q ->
  hidden_mean a q (fun e => y (snd e)) = mat_vec a (kernel a) y q.
Proof. intros Hq. now rewrite hidden_mean_sum, mat_vec_kernel. Qed.

Theorem long_run_stationary u : pi (mean_next Z u) = pi u.
Proof.
  set (slid z := u (tl (fst z), snd z)).
  assert (Hslid : forall k s c q, after_moves a k slid (s :: c, q) = after_moves a k u (c, q)).
  { induction k as [|k IH]; intros; [reflexivity|]. apply mean_ext. intros. apply IH. }
  unfold long_run. rewrite <- (exact_stationary a Ha p G Hexact (settled a B u)).
  apply dot_ext; [reflexivity|]. intros q Hq. rewrite <- hidden_mean_kernel by assumption.
  change (mean_next Z u) with (after_moves a 1 slid). unfold settled. rewrite <- after_moves_last.
  apply mean_ext. intros. apply Hslid.
Qed.

Theorem accumulated_solves u z : possible Z z ->
  accumulated a B G u z - mean_next Z (accumulated a B G u) z = u z - pi u.
Proof.
  intros Hz. pose proof (possible_state a B z Hz) as Hq. destruct z as [c q], Hz as [Hlength _].
  cbn [fst snd] in *. set (ahead j := after_moves a j u (skipn j c, q)).
  assert (Hnext : mean_next Z (accumulated a B G u) (c, q)
                  = sum (seq 0 (window B - 1)) (fun j => ahead (S j))
                    + mat_vec a (kernel a) (mat_vec a G (settled a B u)) q).
  { unfold mean_next, step_mean, accumulated.
    rewrite mean_add, mean_sum, <- hidden_mean_kernel by easy.
    f_equal. apply sum_ext. intros j Hj%in_range. apply mean_ext. intros e _.
    destruct c as [|s c]; cbn [length] in Hlength; [lia|]. cbn. rewrite skipn_app.
    now replace (j - length c)%nat with O by lia. }
  pose proof (sum_telescope (window B - 1) ahead) as Htelescope. rewrite sum_sub in Htelescope.
  replace (ahead (window B - 1)%nat) with (settled a B u q) in Htelescope
    by (unfold ahead; now rewrite skipn_all2 by lia).
  pose proof (exact_identity a Ha p G Hexact (settled a B u) q Hq). rewrite Hnext.
  unfold accumulated, long_run, ahead, word in *. cbn [fst snd after_moves skipn] in *. lra.
Qed.
End Chain.

Theorem exact_poisson : exact_poisson_statement.
Proof.
  intros a p G varrho Ha Hsmall Hrows.
  destruct (exact_solution_near a Ha p G varrho Hsmall Hrows) as (p' & G' & Hexact & Hnear).
  exists p', G'. auto using accumulated_solves.
Qed.
