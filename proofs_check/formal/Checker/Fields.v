(** Typed access to JSON values. Each value carries its place, for the message if it is wrong. *)
From Spectral Require Export Checker.Json.
Local Open Scope string_scope.
Local Open Scope Z_scope.

Record node := { place : string; value : json }.

Definition fail {X} (at_node : node) (cause : string) : result X := Error (place at_node) cause.
Definition is_null (n : node) : bool := match value n with Null => true | _ => false end.
Definition is_among (names : list string) (name : string) : bool := existsb (String.eqb name) names.

Definition map_result {X Y} (f : X -> result Y) (xs : list X) : result (list Y) :=
  let fix loop xs done :=
    match xs with [] => Ok (rev' done) | x :: rest => do y <- f x; loop rest (y :: done) end in
  loop xs [].

(** * Objects *)

Definition members (n : node) : list (string * json) :=
  match value n with Object found => found | _ => [] end.

Definition require_object (n : node) : result unit :=
  match value n with Object _ => Ok tt | _ => fail n "expected an object" end.

(** A field that is absent reads as null. *)
Definition field (n : node) (key : string) : node :=
  {| place := if (place n =? "")%string then key else place n ++ "." ++ key;
     value := match find (fun member => String.eqb key (fst member)) (members n) with
              | Some (_, found) => found
              | None => Null
              end |}.

(** Whether a field outside the list holds anything but null. *)
Definition has_other_fields (known : list string) (n : node) : bool :=
  existsb (fun '(key, found) => match found with Null => false | _ => negb (is_among known key) end)
          (members n).

Definition optional {X} (read : node -> result X) (n : node) : result (option X) :=
  if is_null n then Ok None else do x <- read n; Ok (Some x).

(** * Lists, strings and numbers *)

Definition items (n : node) : result (list node) :=
  match value n with
  | Array values =>
      let add '(index, found) item :=
        let at_item := place n ++ "[" ++ decimal index ++ "]" in
        (index + 1, {| place := at_item; value := item |} :: found) in
      Ok (rev' (snd (fold_left add values (0, []))))
  | _ => fail n "expected a list"
  end.

Definition list_of {X} (read : node -> result X) (n : node) : result (list X) :=
  do nodes <- items n; map_result read nodes.

Definition sized_list_of {X} (size : nat) (read : node -> result X) (n : node) : result (list X) :=
  do nodes <- items n;
  if count nodes =? Z.of_nat size then map_result read nodes
  else fail n ("expected " ++ decimal (Z.of_nat size) ++ " items, found " ++ decimal (count nodes)).

Definition text (n : node) : result string :=
  match value n with Text s => Ok s | _ => fail n "expected a string" end.

Definition number (n : node) : result Q :=
  match value n with
  | Number x => Ok x
  | Text s => parse_number (place n) s
  | _ => fail n "expected a number"
  end.

(** A whole number from 1 to 2^bits. *)
Definition whole_number (bits : Z) (n : node) : result positive :=
  do x <- number n;
  let whole := floor_at 1 x in
  if qeq x (qint whole) && (0 <? whole) && (whole <=? Zpos (two_to bits)) then Ok (Z.to_pos whole)
  else fail n ("expected a whole number from 1 to 2^" ++ decimal bits).

(** One item for each of the states, which come with their names "0", "1", …. The items are a list,
    or an object by name from which those equal to [zero] may be left out. *)
Definition by_state {X} (names : list string) (zero : X) (read : node -> result X) (n : node) :=
  match value n with
  | Object found =>
      let keys := map fst found in
      let item name := if is_among keys name then read (field n name) else Ok zero in
      if forallb (is_among names) keys then map_result item names
      else fail n "a key is not the number of a state"
  | _ => sized_list_of (List.length names) read n
  end.

Definition square_matrix (size : nat) : node -> result qmatrix :=
  let names := tabulate size (fun i => decimal (Z.of_nat i)) in
  by_state names (repeat 0%Q size) (by_state names 0%Q number).
