; Words as bit vectors.
(define-sort Word () (_ BitVec 64))
(define-fun is_word ((a Word)) Bool true)
(define-fun signed_less ((a Word) (b Word)) Bool (bvslt a b))
(define-fun unsigned_less ((a Word) (b Word)) Bool (bvult a b))
(define-fun has_bits ((a Word) (zeros Word) (ones Word)) Bool
  (and (= (bvand a zeros) (_ bv0 64)) (= (bvand a ones) ones)))
(define-fun flag ((holds Bool)) Word (ite holds (_ bv1 64) (_ bv0 64)))
(define-fun count ((b Word)) Word (bvand b (_ bv63 64)))

(define-fun int_not ((a Word)) Word (bvnot a))
(define-fun int_add ((a Word) (b Word)) Word (bvadd a b))
(define-fun int_sub ((a Word) (b Word)) Word (bvsub a b))
(define-fun int_and ((a Word) (b Word)) Word (bvand a b))
(define-fun int_or ((a Word) (b Word)) Word (bvor a b))
(define-fun int_xor ((a Word) (b Word)) Word (bvxor a b))
(define-fun int_shl ((a Word) (b Word)) Word (bvshl a (count b)))
(define-fun int_shr ((a Word) (b Word)) Word (bvashr a (count b)))
(define-fun uint_shr ((a Word) (b Word)) Word (bvlshr a (count b)))

; No claim is made about a zero divisor.
(define-fun int_mul ((a Word) (b Word)) Word (bvmul a b))
(define-fun uint_mul_high ((a Word) (b Word)) Word
  ((_ extract 127 64) (bvmul ((_ zero_extend 64) a) ((_ zero_extend 64) b))))
(define-fun uint_div ((a Word) (b Word)) Word (bvudiv a b))
(define-fun uint_mod ((a Word) (b Word)) Word (bvurem a b))
(define-fun int_truncdiv ((a Word) (b Word)) Word (bvsdiv a b))
(define-fun int_rem ((a Word) (b Word)) Word (bvsrem a b))
(define-fun int_mod ((a Word) (b Word)) Word (bvsmod a b))
(define-fun int_floordiv ((a Word) (b Word)) Word
  (bvsub (bvsdiv a b) (flag (and (distinct (bvsrem a b) (_ bv0 64)) (bvslt (bvxor a b) (_ bv0 64))))))
