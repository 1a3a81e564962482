(** H̄_t is the block of the Cesàro average f̄_t (the paper's Lemma 1); general facts on radii. *)
From Spectral Require Export Automata.Law.

Lemma length_le_longest (ws : list word) w :
  In w ws -> (length w <= list_max (map (@length nat) ws))%nat.
Proof.
  intros Hw. pose proof (proj1 (list_max_le (map (@length nat) ws) _) (le_n _)) as Hall.
  rewrite Forall_forall in Hall. now apply Hall, in_map.
Qed.

Lemma entry_word_length B uv : In uv (entries B) -> (length (entry_word uv) <= window B)%nat.
Proof.
  destruct uv as [u v]. intros [Hu%length_le_longest Hv%length_le_longest]%in_prod_iff.
  unfold entry_word, window. rewrite app_length. simpl. lia.
Qed.

Lemma entry_word_over a B uv :
  valid_basis a B -> In uv (entries B) -> word_over (nsymbols a) (entry_word uv).
Proof.
  destruct uv as [u v]. intros [_ _ Hprefixes Hsuffixes _ _ _] [Hu Hv]%in_prod_iff.
  rewrite Forall_forall in Hprefixes, Hsuffixes. apply word_over_app. auto.
Qed.

Lemma valid_basis_starting_at a x B : valid_basis a B -> valid_basis (starting_at a x) B.
Proof. intros HB. split; apply HB. Qed.

Theorem Hbar_cesaro a B t uv : stochastic a -> valid_basis a B -> In uv (entries B) ->
  Hbar a B t uv
  = sum (seq 0 t) (fun s => dot (states a) (initial a) (power_vec a s (backward a (entry_word uv))))
    / INR t.
Proof.
  intros Ha HB Huv. unfold Hbar, Hhat, frequency, Expect, Rdiv.
  rewrite mean_scale_r, mean_sum. f_equal. apply sum_ext. intros s Hs%in_range.
  apply Expect_begins; eauto using entry_word_over.
  apply entry_word_length in Huv. unfold horizon. lia.
Qed.

Theorem algorithm2 : algorithm2_statement.
Proof. exact Hbar_cesaro. Qed.

Lemma error_exceeds_frobenius a B t r trajectory : error_exceeds a B t r trajectory ->
  r < norm (entries B) (fun uv => Hhat t trajectory uv - Hbar a B t uv).
Proof.
  intros Hexceeds. apply Rnot_le_lt. intros Hle. now apply Hexceeds, spectral_le_frobenius.
Qed.

Lemma error_exceeds_mono a B t r r' trajectory :
  r <= r' -> error_exceeds a B t r' trajectory -> error_exceeds a B t r trajectory.
Proof. intros Hle Hexceeds Hwithin. eapply Hexceeds, spectral_norm_le_mono; eassumption. Qed.

Lemma is_radius_mono a B t delta r r' :
  stochastic a -> r <= r' -> is_radius a B t delta r -> is_radius a B t delta r'.
Proof.
  intros Ha Hle. apply Rle_trans, chance_le; eauto using weight_distribution, error_exceeds_mono.
Qed.

Lemma is_any_start_radius_mono a B t delta r r' : probabilistic a -> r <= r' ->
  is_any_start_radius a B t delta r -> is_any_start_radius a B t delta r'.
Proof.
  intros Ha Hle Hradius start Hstart. eapply Rle_trans; [|apply (Hradius start Hstart)].
  apply chance_le; [|eauto using error_exceeds_mono].
  now apply weight_distribution, probabilistic_stochastic, probabilistic_starting_at.
Qed.

Lemma any_start_is_radius a B t delta r :
  probabilistic a -> is_any_start_radius a B t delta r -> is_radius a B t delta r.
Proof. intros Ha Hradius. exact (Hradius (initial a) (initial_distribution a Ha)). Qed.
