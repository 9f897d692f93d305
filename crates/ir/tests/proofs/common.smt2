; What reads the same whether words are bit vectors or integers.
(define-fun int_eq ((a Word) (b Word)) Word (flag (= a b)))
(define-fun int_ne ((a Word) (b Word)) Word (flag (distinct a b)))
(define-fun int_lt ((a Word) (b Word)) Word (flag (signed_less a b)))
(define-fun int_le ((a Word) (b Word)) Word (flag (not (signed_less b a))))
(define-fun uint_lt ((a Word) (b Word)) Word (flag (unsigned_less a b)))
(define-fun uint_le ((a Word) (b Word)) Word (flag (not (unsigned_less b a))))

; What it means for facts to hold of a value.
(define-fun member ((a Word) (least Word) (most Word) (zeros Word) (ones Word)) Bool
  (and (not (signed_less a least)) (not (signed_less most a)) (has_bits a zeros ones)))
