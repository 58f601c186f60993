import numpy as np
import pytest
from scipy.integrate import quad

from pinnbeds.bed.correlations import kozeny_carman, zehner_schluender


def test_kozeny_carman_for_the_blanket():
    assert kozeny_carman(0.397, 1e-3) == pytest.approx(9.56e-10, rel=1e-3)


@pytest.mark.parametrize("porosity", [0.26, 0.4, 0.6])
@pytest.mark.parametrize("ratio", [0.2, 1, 5, 1000, "pole", "near the pole"])
def test_zehner_schluender_is_the_heat_flow_through_its_unit_cell(porosity, ratio):
    shape = 1.25 * ((1 - porosity) / porosity) ** (10 / 9)
    ratio = {"pole": shape, "near the pole": 1.0009 * shape}.get(ratio, ratio)

    def ring(radius):  # solid and fluid in series, under the surface r^2 + z^2 / (B - (B - 1) z)^2 = 1
        s = np.sqrt(1 - radius**2)
        solid = shape * s / (1 + (shape - 1) * s)
        return 2 * radius / (solid / ratio + 1 - solid)

    core = np.sqrt(1 - porosity)
    expected = 0.3 * (1 - core + core * quad(ring, 0, 1)[0])
    assert zehner_schluender(porosity, 0.3, 0.3 * ratio) == pytest.approx(expected, rel=1e-5)
