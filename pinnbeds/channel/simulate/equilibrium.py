"""A short cut to thermal equilibrium, where the cold wall takes the heat that the hot wall gives.

Eddies settle in a few flow-throughs, but the bulk temperature needs a hundred. During a spin-up the bulk is
therefore moved by Newton's steps on the walls' imbalance. The imbalance is noisy, so the steps shrink as
one over the time (Robbins and Monro, 1951), which averages it. They vanish at equilibrium.
"""

import numpy as np

from pinnbeds.channel.simulate.drive import contents, wall_fluxes
from pinnbeds.channel.simulate.flow import ChannelFlow

EVERY = 0.1
"""Flow-throughs between steps."""
_RESPONSE = 2.5
"""Flow-throughs that the walls' fluxes take to answer a step. Faster steps would overshoot."""


def hasten(flow: ChannelFlow, flow_throughs: float) -> None:
    """Take the step that is due ``flow_throughs`` into a stage."""
    mass, _, enthalpy = contents(flow)
    bulk, (cold, hot) = enthalpy / mass, wall_fluxes(flow)[1]
    # The rise that would balance the fluxes, if each wall kept its conductance.
    shortfall = (hot - cold) / (cold / bulk + hot / (1 - bulk))
    rise = shortfall * EVERY / (_RESPONSE + flow_throughs / 2)
    flow.warm(lambda h: rise * np.clip(np.minimum(h / bulk, (1 - h) / (1 - bulk)), 0, None))
