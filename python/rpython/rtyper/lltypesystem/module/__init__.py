"""Functions of the C library, as the original's compiler names them."""
