"""The constants that define a pure fluid."""

from dataclasses import dataclass

from pinnbeds.errors import InputError

GAS_CONSTANT = 8.31446261815324


@dataclass(frozen=True)
class Substance:
    """SI constants, by the mole. ``nasa`` is the NASA-7 set for 200 to 1000 K."""

    name: str
    molar_mass: float
    critical_temperature: float
    critical_pressure: float
    critical_volume: float
    acentric_factor: float
    nasa: tuple[float, ...]
    dipole_moment: float = 0.0
    """In debye, as Chung's correlation takes it."""
    association_factor: float = 0.0

    @property
    def gas_constant(self) -> float:
        return GAS_CONSTANT / self.molar_mass

    @property
    def critical_density(self) -> float:
        return self.molar_mass / self.critical_volume

    def require_supercritical(self, pressure: float) -> None:
        """Below the critical pressure the fluid can boil, which one phase cannot describe."""
        if not pressure > self.critical_pressure:
            raise InputError(
                f"{pressure / 1e6:g} MPa is not supercritical: {self.name} needs a pressure above "
                f"{self.critical_pressure / 1e6:g} MPa"
            )


NITROGEN = Substance(
    name="nitrogen",
    molar_mass=0.0280134,
    critical_temperature=126.192,
    critical_pressure=3395800.0,
    critical_volume=8.9412e-5,
    acentric_factor=0.0372,
    nasa=(3.53100528, -1.2366098e-4, -5.02999433e-7, 2.43530612e-9, -1.4088124e-12, -1046.97628, 2.96747038),
)

CARBON_DIOXIDE = Substance(
    name="carbon dioxide",
    molar_mass=0.0440098,
    critical_temperature=304.1282,
    critical_pressure=7377300.0,
    critical_volume=9.4118e-5,
    acentric_factor=0.22394,
    nasa=(2.35677352, 8.98459677e-3, -7.12356269e-6, 2.45919022e-9, -1.43699548e-13, -48371.9697, 9.90105222),
)

SUBSTANCES = {"nitrogen": NITROGEN, "n2": NITROGEN, "carbon dioxide": CARBON_DIOXIDE, "co2": CARBON_DIOXIDE}
