(** The results for an automaton with any backward cone: Lemmas 3 and 4, Theorem 5, and the
    entrywise and sharpened radii. Each joins "the cone forgets" to a fact about forgetting. *)
From Spectral Require Export Mixing.Cone Mixing.Radii.

Theorem cone_weights : cone_weights_statement.
Proof. intros a K T Ha%cone_stochastic. auto using weight_distribution. Qed.

Theorem lemma3 : lemma3_statement.
Proof.
  intros a K w HK Hw. split; [now apply backward_in_ball|]. intros r. now apply forward_dual_norm.
Qed.

Lemma cone_eta a K : backward_cone a K -> eta_from_sum a (cone_mu_le a K).
Proof. intros HK total T [b Hb]%(cone_forgetful a K HK). now apply (forgetful_eta a total b). Qed.

Theorem lemma4 : lemma4_statement.
Proof.
  intros a K C theta T HK Hgeometric. eapply Rle_trans; [|eapply geometric_eta, Hgeometric].
  now apply (cone_eta a K HK), geometric_sum.
Qed.

Theorem cone_entry_radius : cone_entry_radius_statement.
Proof.
  intros a K B t delta C theta uv L HK HB Ht Hdelta Hgeometric Huv HL.
  destruct (cone_forgetful a K HK _ (geometric_sum _ _ _ Hgeometric)) as [b Hb].
  unfold entry_radius, Rdiv. rewrite (Rmult_assoc (INR L)).
  apply (forgetful_entry_radius a _ b Hb); eauto using geometric_eta.
Qed.

Theorem cone_sharpened a K : backward_cone a K -> sharpened_from_sum a (cone_mu_le a K).
Proof.
  intros HK B t delta total HB Ht Hdelta [b Hb]%(cone_forgetful a K HK). split.
  - apply mass_le_length_pairs; eauto using cone_stochastic.
  - now apply (forgetful_radius a total b).
Qed.

Theorem theorem5 : theorem5_statement.
Proof.
  intros a K B t delta C theta m HK HB Ht Hdelta Hgeometric Hmass.
  pose proof (cone_stochastic a K HK) as Ha.
  assert (Hm : 0 <= m).
  { eapply Rle_trans; [|exact Hmass]. apply sum_nonneg. auto using Hbar_nonneg. }
  assert (Hsharpened : is_radius a B t delta (sharpened_radius B m (C / (1 - theta)) t delta))
    by (apply (cone_sharpened a K); auto using geometric_sum).
  eapply Rle_trans; [|exact Hsharpened]. apply chance_le; [now apply weight_distribution|].
  intros x _ Hreaches. eapply Hreaches, sharpened_lt_theorem3; eassumption.
Qed.
