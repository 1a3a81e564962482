(** JSON (RFC 8259), read from the bytes of a file, with exact numbers.

    Nothing is proved here: this file defines what a text says. It refuses duplicate keys, NaN and
    infinities. A string is its UTF-8 bytes, with the escapes replaced. *)
From Coq Require Export Ascii String.
From Coq Require Import DecimalString.
From Spectral Require Export Checker.Model.
Local Open Scope string_scope.
Local Open Scope Z_scope.

Inductive json :=
| Null
| Boolean (b : bool)
| Number (x : Q)
| Text (s : string)
| Array (items : list json)
| Object (members : list (string * json)).

(** * Results *)

Inductive result X := Ok (x : X) | Error (place cause : string).
Arguments Ok {X}.
Arguments Error {X}.

Definition bind {X Y} (r : result X) (continue : X -> result Y) : result Y :=
  match r with Ok x => continue x | Error place cause => Error place cause end.
Notation "'do' x <- r ; rest" := (bind r (fun x => rest))
  (at level 200, x pattern, r at level 100, rest at level 200).

Definition require (condition : bool) (place cause : string) : result unit :=
  if condition then Ok tt else Error place cause.

Definition decimal (z : Z) : string := NilZero.string_of_int (Z.to_int z).

(** * Numbers *)

Definition code (c : ascii) : Z := Z.of_N (N_of_ascii c).
Definition is_one_of (choices : string) (c : ascii) : bool :=
  existsb (Ascii.eqb c) (list_ascii_of_string choices).

(** Splits off the first character, if it is one of the choices. *)
Definition after (choices : string) (s : string) : option string :=
  match s with String c rest => if is_one_of choices c then Some rest else None | "" => None end.

(** Appends the leading digits to [value], counts them, and gives the rest of the text. *)
Fixpoint digits (s : string) (value count : Z) : Z * Z * string :=
  match s with
  | String c rest =>
      let digit := code c - 48 in
      if (0 <=? digit) && (digit <=? 9) then digits rest (10 * value + digit) (count + 1)
      else (value, count, s)
  | "" => (value, count, s)
  end.

Definition sign (s : string) : Z * string :=
  match after "-" s, after "+" s with
  | Some rest, _ => (-1, rest)
  | _, Some rest => (1, rest)
  | _, _ => (1, s)
  end.

(** One or more digits, and nothing else. *)
Definition natural (s : string) : option Z :=
  match digits s 0 0 with (value, Zpos _, "") => Some value | _ => None end.

Definition exponent (s : string) : option Z :=
  match s, after "eE" s with
  | "", _ => Some 0
  | _, Some rest => let (unit, rest) := sign rest in option_map (Z.mul unit) (natural rest)
  | _, None => None
  end.

Fixpoint longer_than (limit : Z) (s : string) : bool :=
  match s with "" => false | String _ rest => (limit =? 0) || longer_than (limit - 1) rest end.

(** An integer, a fraction such as -1/3, or a decimal such as 2.5e-3. *)
Definition parse_number (place s : string) : result Q :=
  do _ <- require (negb (longer_than 20000 s)) place "a number has more than 20,000 digits";
  let (unit, s) := sign s in
  let '(whole, count, s) := digits s 0 0 in
  match after "/" s with
  | Some rest =>
      match count, natural rest with
      | Zpos _, Some (Zpos denominator) => Ok (Qmake (unit * whole) denominator)
      | Zpos _, Some _ => Error place "it divides by zero"
      | _, _ => Error place "expected a number"
      end
  | None =>
      let '(value, places, s) :=
        match after "." s with Some rest => digits rest whole 0 | None => (whole, 0, s) end in
      match count + places, exponent s with
      | Zpos _, Some power =>
          do _ <- require (Z.abs power <=? 1000) place "its exponent is past 1,000";
          Ok (Qmake (unit * value * 10 ^ Z.max 0 (power - places))
                    (Z.to_pos (10 ^ Z.max 0 (places - power))))
      | _, _ => Error place "expected a number"
      end
  end.

(** Outside a string JSON has no plus sign, leading zero, bare point or fraction. *)
Definition has_json_form (s : string) : bool :=
  let s := match after "-" s with Some rest => rest | None => s end in
  let '(_, count, rest) := digits s 0 0 in
  match after "0" s with Some _ => count =? 1 | None => 0 <? count end &&
  match after "." rest, after "/" rest with
  | Some places, _ => let '(_, count, _) := digits places 0 0 in 0 <? count
  | None, Some _ => false
  | None, None => true
  end.

(** * Strings *)

Definition byte (z : Z) : ascii := ascii_of_N (Z.to_N z).

Fixpoint reverse_onto (s done : string) : string :=
  match s with "" => done | String c rest => reverse_onto rest (String c done) end.

(** The UTF-8 bytes of a code point, the last one first. *)
Definition utf8_reversed (point : Z) : string :=
  let part shift := String (byte (128 + (point / shift) mod 64)) in
  if point <? 128 then String (byte point) ""
  else if point <? 2048 then part 1 (String (byte (192 + point / 64)) "")
  else if point <? 65536 then part 1 (part 64 (String (byte (224 + point / 4096)) ""))
  else part 1 (part 64 (part 4096 (String (byte (240 + point / 262144)) ""))).

Definition hexadecimal (characters : list ascii) : option Z :=
  fold_left (fun value c =>
    let digit := if is_one_of "0123456789" c then Some (code c - 48)
                 else if is_one_of "abcdefABCDEF" c then Some (code c mod 32 + 9) else None in
    match value, digit with Some v, Some d => Some (16 * v + d) | _, _ => None end)
    characters (Some 0).

Definition escaped (c : ascii) : option Z :=
  option_map snd (find (fun pair => Ascii.eqb c (fst pair))
    [("""", 34); ("\", 92); ("/", 47); ("b", 8); ("f", 12); ("n", 10); ("r", 13); ("t", 9)]%char).

(** A string so far, backwards, and the first half of a surrogate pair if that came last. *)
Definition add_escape (point : Z) (read : string) (half : option Z) : string * option Z :=
  match half, point / 1024 =? 55 with
  | Some high, true =>
      let whole := 65536 + 1024 * (high mod 1024) + point mod 1024 in
      let without_half := match read with String _ (String _ (String _ r)) => r | _ => read end in
      (utf8_reversed whole ++ without_half, None)
  | _, _ => (utf8_reversed point ++ read, if point / 1024 =? 54 then Some point else None)
  end.

(** * Tokens *)

Inductive token := Mark (c : ascii) | Atom (value : json).
(** Each token comes with its line. *)
Definition tokens := list (Z * token).

Definition at_line (line : Z) : string := "line " ++ decimal line.

(** Adds the bare word that has just ended, if there is one. It was read backwards. *)
Definition end_word (line : Z) (word : string) (found : tokens) : result tokens :=
  let word := reverse_onto word "" in
  let add value := Ok ((line, Atom value) :: found) in
  if (word =? "")%string then Ok found
  else if (word =? "null")%string then add Null
  else if (word =? "true")%string then add (Boolean true)
  else if (word =? "false")%string then add (Boolean false)
  else if has_json_form word then do x <- parse_number (at_line line) word; add (Number x)
  else Error (at_line line) ("expected a JSON value, found " ++ substring 0 30 word).

Fixpoint scan (s : string) (line : Z) (word : string) (found : tokens) : result tokens :=
  match s with
  | "" => do found <- end_word line word found; Ok (rev' found)
  | String c rest =>
      let is_space := existsb (Z.eqb (code c)) [32; 9; 10; 13] in
      if is_space || is_one_of "[]{},:""" c then
        do found <- end_word line word found;
        if is_space then scan rest (if code c =? 10 then line + 1 else line) "" found
        else if (c =? """")%char then scan_string rest line ("", None) found
        else scan rest line "" ((line, Mark c) :: found)
      else scan rest line (String c word) found
  end
with scan_string (s : string) (line : Z) (so_far : string * option Z) (found : tokens) :=
  let (read, half) := so_far in
  let fail (_ : unit) := Error (at_line line) "a string is not closed, or has a bad character" in
  match s with
  | "" => fail tt
  | String c rest =>
      if (c =? """")%char then
        scan rest line "" ((line, Atom (Text (reverse_onto read ""))) :: found)
      else if code c <? 32 then fail tt
      else if negb (c =? "\")%char then scan_string rest line (String c read, None) found
      else match rest with
      | "" => fail tt
      | String kind rest =>
          match escaped kind, rest with
          | Some point, _ => scan_string rest line (add_escape point read half) found
          | None, String h1 (String h2 (String h3 (String h4 rest))) =>
              match (kind =? "u")%char, hexadecimal [h1; h2; h3; h4] with
              | true, Some point => scan_string rest line (add_escape point read half) found
              | _, _ => fail tt
              end
          | None, _ => fail tt
          end
      end
  end.

(** * Values *)

Definition unexpected {X} (ts : tokens) (cause : string) : result X :=
  Error (match ts with (line, _) :: _ => at_line line | [] => "the end of the text" end) cause.

Definition after_mark (c : ascii) (ts : tokens) : option tokens :=
  match ts with (_, Mark d) :: rest => if (c =? d)%char then Some rest else None | _ => None end.

(** Items between commas, up to the mark [close]. There are fewer items than tokens in [fuel]. *)
Fixpoint separated {X} (item : tokens -> result (X * tokens)) (close : ascii)
    (fuel ts : tokens) (found : list X) : result (list X * tokens) :=
  match found, after_mark close ts with
  | [], Some rest => Ok ([], rest)
  | _, _ =>
      do (x, ts) <- item ts;
      match after_mark close ts, after_mark "," ts, fuel with
      | Some rest, _, _ => Ok (rev' (x :: found), rest)
      | None, Some rest, _ :: fuel => separated item close fuel rest (x :: found)
      | _, _, _ => unexpected ts ("expected , or " ++ String close "")
      end
  end.

Definition parse_member (value : tokens -> result (json * tokens)) (ts : tokens) :=
  match ts with
  | (_, Atom (Text key)) :: rest =>
      match after_mark ":" rest with
      | Some rest => do (v, rest) <- value rest; Ok ((key, v), rest)
      | None => unexpected rest "expected :"
      end
  | _ => unexpected ts "expected a key in double quotes, after each comma too"
  end.

Definition count {X} (xs : list X) : Z := fold_left (fun n _ => n + 1) xs 0.

Fixpoint repeated (keys : list string) : option string :=
  match keys with
  | [] => None
  | key :: later => if existsb (String.eqb key) later then Some key else repeated later
  end.

Fixpoint parse_value (depth : nat) (ts : tokens) : result (json * tokens) :=
  match ts, depth, after_mark "[" ts, after_mark "{" ts with
  | (_, Atom value) :: rest, _, _, _ => Ok (value, rest)
  | _, O, _, _ => unexpected ts "it is nested more than 16 deep"
  | _, S depth, Some rest, _ =>
      do (items, rest) <- separated (parse_value depth) "]" rest rest []; Ok (Array items, rest)
  | _, S depth, _, Some rest =>
      do (members, rest) <- separated (parse_member (parse_value depth)) "}" rest rest [];
      if 10000 <? count members then unexpected ts "an object has more than 10,000 keys" else
      match repeated (map fst members) with
      | None => Ok (Object members, rest)
      | Some key => unexpected ts ("an object has the same key twice: " ++ substring 0 30 key)
      end
  | _, _, _, _ => unexpected ts "expected a JSON value"
  end.

Definition parse_json (text : string) : result json :=
  do ts <- scan text 1 "" [];
  do _ <- require (0 <? count ts) "" "it is empty";
  do (value, rest) <- parse_value 16 ts;
  match rest with [] => Ok value | _ => unexpected rest "there is more after the document" end.
