"""Low-Mach flow of a supercritical fluid between a cold and a hot wall.

Inside this package lengths are in half-heights, velocities in the cold wall's target friction velocity,
and densities in the cold wall's. Enthalpy runs from 0 at the cold wall to 1 at the hot one.
"""
