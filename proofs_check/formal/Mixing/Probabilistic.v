(** The results for probabilistic automata: those for any cone, with the orthant as the cone. *)
From Spectral Require Export Mixing.Signed Mixing.Orthant Mixing.Dobrushin.

Theorem mixing : mixing_statement.
Proof.
  split; [|auto using cone_few_powers, cone_eta]. intros a Ha.
  split; [now apply orthant_few_powers|].
  split; [now apply probabilistic_rounded_powers|].
  split; [|now apply probabilistic_near_stationary].
  intros total T Htotal. apply (cone_eta a (orthant a)); auto using orthant_cone, orthant_sum.
Qed.

Theorem lemma2 : lemma2_statement.
Proof.
  intros a C theta T Ha Hgeometric.
  apply (lemma4 a (orthant a)); auto using orthant_cone, orthant_geometric.
Qed.

Theorem theorem2 : theorem2_statement.
Proof.
  intros a B t delta C theta uv L Ha HB Ht Hdelta Hgeometric.
  apply (cone_entry_radius a (orthant a)); auto using orthant_cone, orthant_geometric.
Qed.

Theorem theorem3 : theorem3_statement.
Proof.
  intros a B t delta C theta m Ha HB Ht Hdelta Hgeometric.
  apply (theorem5 a (orthant a)); auto using orthant_cone, orthant_geometric.
Qed.

Theorem sharpened : sharpened_statement.
Proof.
  split; [|exact cone_sharpened]. intros a Ha B t delta total HB Ht Hdelta Htotal.
  apply (cone_sharpened a (orthant a)); auto using orthant_cone, orthant_sum.
Qed.
