; Words as integers from -2^63 to 2^63 - 1, for arithmetic that is too hard to prove
; bit by bit. Of operations on bits it says only what the signs are, so it may fail to prove a true
; claim, but cannot prove a false one.
(define-sort Word () Int)
(define-sort Wide () Int)
(define-const half Int 9223372036854775808)
(define-const whole Int 18446744073709551616)
(define-fun is_word ((a Int)) Bool (and (<= (- half) a) (< a half)))
(define-fun widen ((a Int)) Int a)
(define-fun truncate ((a Int)) Int (ite (is_word a) a (- (mod (+ a half) whole) half)))
(define-fun to_unsigned ((a Int)) Int (ite (< a 0) (+ a whole) a))
(define-fun to_signed ((a Int)) Int (ite (< a half) a (- a whole)))
(define-fun wide_add ((a Int) (b Int)) Int (+ a b))
(define-fun wide_sub ((a Int) (b Int)) Int (- a b))
(define-fun wide_mul ((a Int) (b Int)) Int (* a b))
(define-fun wide_less ((a Int) (b Int)) Bool (< a b))
(define-fun signed_less ((a Int) (b Int)) Bool (< a b))
(define-fun unsigned_less ((a Int) (b Int)) Bool (< (to_unsigned a) (to_unsigned b)))
(define-fun flag ((holds Bool)) Int (ite holds 1 0))
(define-fun int_not ((a Int)) Int (- (- a) 1))

(declare-fun some_bits (Int Int Int) Bool)
(define-fun has_bits ((a Int) (zeros Int) (ones Int)) Bool
  (and (not (unsigned_less a ones)) (not (unsigned_less (int_not zeros) a))
       (or (= zeros ones 0) (= a ones (int_not zeros)) (some_bits a zeros ones))))
(declare-fun some_word (Int Int Int) Int)
(define-fun signed_as ((is_negative Bool) (a Int)) Int
  (let ((natural (ite (and (<= 0 a) (< a half)) a 0))) (ite is_negative (int_not natural) natural)))
(define-fun int_and ((a Int) (b Int)) Int
  (ite (= b (- half)) (ite (< a 0) b 0) (signed_as (and (< a 0) (< b 0)) (some_word 0 a b))))
(define-fun int_or ((a Int) (b Int)) Int (ite (= b 0) a (signed_as (or (< a 0) (< b 0)) (some_word 1 a b))))
(define-fun int_xor ((a Int) (b Int)) Int (signed_as (xor (< a 0) (< b 0)) (some_word 2 a b)))

(define-fun int_add ((a Int) (b Int)) Int (truncate (+ a b)))
(define-fun int_sub ((a Int) (b Int)) Int (truncate (- a b)))
(define-fun int_mul ((a Int) (b Int)) Int (truncate (* a b)))
(define-fun uint_mul_high ((a Int) (b Int)) Int (to_signed (div (* (to_unsigned a) (to_unsigned b)) whole)))
(define-fun uint_div ((a Int) (b Int)) Int (to_signed (div (to_unsigned a) (to_unsigned b))))
(define-fun uint_mod ((a Int) (b Int)) Int (to_signed (mod (to_unsigned a) (to_unsigned b))))
(define-fun int_floordiv ((a Int) (b Int)) Int (to_signed (ite (< b 0) (div (- a) (- b)) (div a b))))
(define-fun int_mod ((a Int) (b Int)) Int (ite (< b 0) (- (mod (- a) (- b))) (mod a b)))
(define-fun int_truncdiv ((a Int) (b Int)) Int (to_signed (ite (< a 0) (- (div (- a) b)) (div a b))))
(define-fun int_rem ((a Int) (b Int)) Int (ite (< a 0) (- (mod (- a) b)) (mod a b)))
