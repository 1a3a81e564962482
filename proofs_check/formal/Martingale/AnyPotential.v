(** Every function g gives a split, so a checker need not prove anything of the g that it computes.

    Let Y = φ + g(z′) − g(z), ρ = E[Y | z] and D = Y − ρ. If g is the one from Poisson's equation,
    these are the same ρ and D. If it is that g rounded, the rounding errors become part of ρ. *)
From Spectral Require Export Algebra.Norms.

Section AnyPotential.
Context {State Move I : Type} (P : process State Move) (HP : lawful P) (indices : list I).
Variables (Y : State -> Move -> I -> R) (g : State -> I -> R).

Definition mean_step z i := step_mean P z (fun m => Y z m i).
Definition centred_step z m i := Y z m i - mean_step z i.

Lemma centred_decomposes phi :
  (forall z m i, In i indices -> Y z m i = phi z m i + g (next P z m) i - g z i) ->
  decomposes P indices phi centred_step g mean_step.
Proof.
  intros HY. unfold centred_step. split.
  - intros z i Hz _. unfold step_mean. rewrite mean_sub, mean_const by now apply HP.
    now apply Rminus_diag_eq.
  - intros z m i _ _ Hi. rewrite HY by assumption. ring.
Qed.

Lemma centred_bounds size v Gamma varrho :
  (forall z m, possible P z -> In m (moves P z) -> norm indices (Y z m) <= size) ->
  (forall z, possible P z -> step_mean P z (fun m => dot indices (Y z m) (Y z m)) <= v z) ->
  (forall z, possible P z -> norm indices (g z) <= Gamma) ->
  (forall z, possible P z -> norm indices (mean_step z) <= varrho) ->
  step_bounds P indices centred_step g mean_step (size + varrho) v Gamma varrho.
Proof.
  intros Hsize Hsquare Hpotential Hresidual. split; auto.
  - intros z m Hz Hm. eapply Rle_trans; [now apply (norm_sub _ (Y z m) (mean_step z))|].
    apply Rplus_le_compat; auto.
  - intros z Hz. eapply Rle_trans; [|now apply Hsquare].
    eapply Rle_trans; [now apply (vector_variance_le indices _ _ (Y z) (fun _ => 0)), HP|].
    right. apply mean_ext. intros. apply dot_ext; intros; ring.
Qed.
End AnyPotential.
