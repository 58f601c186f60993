"""Velocity features (Masclans et al. 2023, section 3.4). Tensors have their two indices last."""

import numpy as np


def row_mean(field: np.ndarray) -> np.ndarray:
    """The mean along x of the values that are there. A row with none, as PIV masks at a wall, gives NaN."""
    with np.errstate(invalid="ignore"):
        return np.nansum(field, axis=-1, keepdims=True) / np.sum(~np.isnan(field), axis=-1, keepdims=True)


def kinetic_energy(*components: np.ndarray) -> np.ndarray:
    """Half the squared fluctuation about the mean of each row, for components shaped ``(..., ny, nx)``."""
    return np.sum([(c - row_mean(c)) ** 2 for c in components], axis=0) / 2


def invariants(tensor: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """``P``, ``Q`` and ``R`` of the characteristic equation ``s^3 + P s^2 + Q s + R = 0``."""
    P = -np.einsum("...ii", tensor)
    Q = (P * P - np.einsum("...ij,...ji", tensor, tensor)) / 2
    R = (3 * P * Q - P**3 - np.einsum("...ij,...jk,...ki", tensor, tensor, tensor)) / 3
    return P, Q, R


def gradient_features(A: np.ndarray) -> dict[str, np.ndarray]:
    """From ``A[..., i, j] = du_i/dx_j``: the invariants of it and of its parts, vorticity and enstrophy."""
    S, W = (A + A.swapaxes(-1, -2)) / 2, (A - A.swapaxes(-1, -2)) / 2
    features = {
        f"{invariant}_{name}": values
        for name, tensor in (("A", A), ("S", S), ("W", W))
        for invariant, values in zip("PQR", invariants(tensor), strict=True)
    }
    # Zero for any skew tensor; rounding would leave noise that scales with the vorticity.
    features["R_W"] = np.zeros_like(features["R_W"])
    enstrophy = 2 * features["Q_W"]
    return features | {"vorticity": np.sqrt(2 * enstrophy), "enstrophy": enstrophy}


def plane_gradient(
    field: np.ndarray, x: np.ndarray, y: np.ndarray, periodic: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Second-order ``d/dx`` and ``d/dy`` of fields shaped ``(..., len(y), len(x))``."""
    if periodic:
        along = (np.roll(field, -1, axis=-1) - np.roll(field, 1, axis=-1)) / (2 * (x[1] - x[0]))
    else:
        along = np.gradient(field, x, axis=-1, edge_order=2)
    return along, np.gradient(field, y, axis=-2, edge_order=2)
