(** Hoeffding's lemma: if f stays within an interval of width c, then E e^f ≤ e^(E f + c²/8).

    By convexity the worst f takes only the two ends of the interval. For that f, the logarithm
    of the mean has second derivative at most 1/4 in the width. *)
From Spectral Require Export Probability.Mean Probability.Exponential.

(** Differentiation by the shape of the term. It leaves side conditions and one equation. *)
Local Ltac derive_step :=
  cbv beta;
  lazymatch goal with
  | |- derivable_pt_lim (fun _ => ?c) _ _ => apply derivable_pt_lim_const
  | |- derivable_pt_lim (fun x => x) _ _ => apply derivable_pt_lim_id
  | |- derivable_pt_lim (fun x => @?f x + @?g x) _ _ => apply (derivable_pt_lim_plus f g)
  | |- derivable_pt_lim (fun x => @?f x - @?g x) _ _ => apply (derivable_pt_lim_minus f g)
  | |- derivable_pt_lim (fun x => @?f x * @?g x) _ _ => apply (derivable_pt_lim_mult f g)
  | |- derivable_pt_lim (fun x => @?f x / @?g x) _ _ => apply (derivable_pt_lim_div f g)
  | |- derivable_pt_lim (fun x => ln (@?f x)) _ _ =>
      apply (derivable_pt_lim_comp f ln); [|apply derivable_pt_lim_ln]
  | |- derivable_pt_lim _ _ _ => apply derivable_pt_lim_exp
  end.

Lemma derivative_eq f x l l' : derivable_pt_lim f x l -> l = l' -> derivable_pt_lim f x l'.
Proof. now intros ? <-. Qed.

Local Ltac derive := eapply derivative_eq; [repeat derive_step; cbv beta|cbv beta; unfold Rsqr].

Lemma nonpositive_by_derivative f f' c :
  f 0 = 0 -> (forall x, derivable_pt_lim f x (f' x)) -> (forall x, 0 <= x -> f' x <= 0) ->
  0 <= c -> f c <= 0.
Proof.
  intros Hstart Hderivative Hfalls [Hc| <-]; [|lra].
  destruct (MVT_cor2 f f' 0 c Hc) as (x & Hslope & Hx); [auto|].
  assert (f' x <= 0) by (apply Hfalls; lra). nra.
Qed.

Lemma hoeffding_two_points p c :
  0 <= p <= 1 -> 0 <= c -> 1 - p + p * exp c <= exp (p * c + c * c / 8).
Proof.
  intros Hp Hc.
  assert (Hpos : forall x, 0 < 1 - p + p * exp x).
  { intros x. pose proof (exp_pos x). destruct (Req_dec p 0); nra. }
  set (tilted x := p * exp x / (1 - p + p * exp x)).
  assert (Hslope : forall x, 0 <= x -> tilted x - p - x / 4 <= 0).
  { intros x. apply (nonpositive_by_derivative (fun y => tilted y - p - y / 4)
                                               (fun y => tilted y * (1 - tilted y) - 1 / 4)).
    - unfold tilted. rewrite exp_0. field. lra.
    - intros y. unfold tilted. specialize (Hpos y). derive; try field; lra.
    - intros y _. pose proof (pow2_ge_0 (tilted y - 1 / 2)). lra. }
  rewrite <- (exp_ln _ (Hpos c)). apply exp_le.
  enough (ln (1 - p + p * exp c) - p * c - c * c / 8 <= 0) by lra.
  apply (nonpositive_by_derivative (fun x => ln (1 - p + p * exp x) - p * x - x * x / 8)
                                   (fun x => tilted x - p - x / 4)); auto.
  - rewrite exp_0. replace (1 - p + p * 1) with 1 by ring. rewrite ln_1. lra.
  - intros y. unfold tilted. specialize (Hpos y). derive; try field; lra.
Qed.

Lemma exp_convex p c : 0 <= p <= 1 -> exp (p * c) <= 1 - p + p * exp c.
Proof.
  intros Hp.
  assert (Htangent : forall y, exp (p * c) * (1 + (y - p * c)) <= exp y).
  { intros y. replace y with (p * c + (y - p * c)) at 2 by ring. rewrite exp_plus.
    apply Rmult_le_compat_l; [apply exp_nonneg|apply exp_ineq1_le]. }
  pose proof (Htangent 0) as Hleft. pose proof (Htangent c) as Hright. rewrite exp_0 in Hleft.
  apply (Rmult_le_compat_l (1 - p)) in Hleft; [|lra].
  apply (Rmult_le_compat_l p) in Hright; lra.
Qed.

(** y/c, for y in [0, c]. It serves for c = 0 too. *)
Lemma share_of y c : 0 <= y <= c -> 0 <= y / c <= 1 /\ y = y / c * c.
Proof.
  intros Hy. destruct (Req_dec c 0) as [->|Hc].
  - replace y with 0; lra.
  - assert (y = y / c * c) by now field. assert (0 < c) by lra. nra.
Qed.

Theorem hoeffding_lemma {X} (outcomes : list X) p f c :
  distribution outcomes p -> (forall x y, In x outcomes -> In y outcomes -> f x - f y <= c) ->
  mean outcomes p (fun x => exp (f x)) <= exp (mean outcomes p f + c * c / 8).
Proof.
  intros Hp Hwidth.
  destruct (exists_min outcomes f (distribution_nonempty _ _ Hp)) as (lowest & Hlowest & Hmin).
  assert (Hc : 0 <= c) by (specialize (Hwidth _ _ Hlowest Hlowest); lra).
  set (share x := (f x - f lowest) / c). set (m := mean outcomes p share).
  assert (Hshare : forall x, In x outcomes -> 0 <= share x <= 1 /\ f x - f lowest = share x * c).
  { intros x Hx. apply share_of. specialize (Hwidth x _ Hx Hlowest). specialize (Hmin x Hx). lra. }
  assert (Hm : 0 <= m <= 1).
  { split; [apply mean_ge_const|apply mean_le_const]; auto; now apply Hshare. }
  assert (Hmean : mean outcomes p f = f lowest + m * c).
  { rewrite (mean_ext _ _ f (fun x => f lowest + share x * c)) by (intros x Hx%Hshare; lra).
    now rewrite mean_add, mean_const, mean_scale_r. }
  apply Rle_trans with (mean outcomes p (fun x => exp (f lowest) * (1 + share x * (exp c - 1)))).
  - apply mean_le; [assumption|]. intros x [Hrange Hvalue]%Hshare.
    replace (f x) with (f lowest + share x * c) by lra. rewrite exp_plus.
    apply Rmult_le_compat_l; [apply exp_nonneg|]. pose proof (exp_convex _ c Hrange). lra.
  - rewrite mean_scale_l, mean_add, mean_const, mean_scale_r by assumption. fold m.
    rewrite Hmean, Rplus_assoc, exp_plus. apply Rmult_le_compat_l; [apply exp_nonneg|].
    pose proof (hoeffding_two_points m c Hm Hc). lra.
Qed.
