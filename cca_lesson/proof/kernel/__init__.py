"""The only code that can accept a proof. It imports nothing from the rest of the checker.

`tree` holds a line as it was written, `calculus` works out gradients, `algebra` multiplies out, and `rules`
checks a proof. A proof is found outside, and a wrong one is simply refused here.
"""
