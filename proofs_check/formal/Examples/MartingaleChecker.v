(** The hypotheses of the martingale checker's theorem hold for a real model and witness.

    The number itself is left unevaluated, since the kernel is slow at long arithmetic. *)
From Spectral Require Import Checker.Martingale.
Local Open Scope Q_scope.

Definition repeater_model : model :=
  {| model_initial := [1 # 2; 1 # 2];
     model_final := [1; 1];
     model_transitions := [[[3 # 4; 0]; [1 # 4; 0]]; [[0; 1 # 4]; [0; 3 # 4]]] |}.
Definition double_zero_query : query :=
  {| query_basis := {| prefixes := [[0%nat]]; suffixes := [[0%nat]] |};
     query_length := 1000000; query_delta := 1 # 20 |}.
Definition repeater_witness : poisson_witness :=
  {| witness_stationary := [1 # 2; 1 # 2]; witness_potential := [[1; -1]; [-1; 1]] |}.

Example repeater_well_posed : well_posed repeater_model double_zero_query.
Proof. now apply is_well_posed_sound. Qed.

(** Two pairs can occur, so ψ has two values. *)
Example martingale_radius_example :
  exists r, martingale_radius repeater_model double_zero_query repeater_witness (Some [3 # 2; 0])
            = Some r.
Proof. eexists. lazy -[radius_from_tables]. reflexivity. Qed.

Example wrong_psi_refused :
  martingale_radius repeater_model double_zero_query repeater_witness (Some [0; 0; 0; 0]) = None.
Proof. reflexivity. Qed.
