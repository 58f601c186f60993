"""One error model for any fit, on plain arrays.

    readings = model(unknowns) + instruments' errors + noise + a smooth discrepancy

``errors`` states the first two, ``estimate`` carries them to the unknowns, and ``discrepancy`` finds the
third from what the fit leaves. ``assessment`` joins them with the tests of the fit. Residuals are the
model less the data, and unknowns are scaled so that a change of 1 is a large one.
"""
