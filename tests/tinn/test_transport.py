"""A frozen pattern that moves with the flow, estimated with a fresh error in each frame."""

import numpy as np
import pandas as pd
import pytest
import synthetic_channel as synthetic
from synthetic_channel import HEIGHT

from pinnbeds.channel.case import ModelSettings
from pinnbeds.channel.models import kinds, transport
from pinnbeds.channel.models.fields import Reconstruction, VelocityField
from pinnbeds.channel.models.profile import Profile
from pinnbeds.channel.predict import predict
from pinnbeds.errors import InputError, UntrustedError

SETTINGS = ModelSettings.model_validate(synthetic.DOCUMENT)
PROFILE = Profile.of([synthetic.plane(0)], SETTINGS.channel)
SPEED, CELLS = 2.5, 10
INTERVAL = CELLS * HEIGHT / 20 / SPEED


def series(seed, count=16):
    rng, long = np.random.default_rng(seed), synthetic.plane(seed, nx=128 + CELLS * count)
    for n in range(count):
        seen = slice(CELLS * (count - n), CELLS * (count - n) + 128)
        true = (long.T - long.T.mean(axis=1, keepdims=True))[:, seen]
        velocity = VelocityField(long.x[:128], long.y, np.array([SPEED + 0 * true, 1e-3 * long.v[:, seen]]))
        yield transport.Moment(n * INTERVAL, velocity, true + rng.normal(0, 1, true.shape), PROFILE), true


def refined(moments, coefficients):
    mean = PROFILE.at(moments[0].velocity.y)[0][3]
    frames = (
        (n * INTERVAL, m.velocity, Reconstruction(T := mean + m.fluctuation, T, T, T - 1, T + 1))
        for n, m in enumerate(moments)
    )
    return np.array([e.T - mean for e in transport.refined(frames, coefficients, PROFILE, SETTINGS)])


def test_neighbours_average_the_error_away_along_the_parcels_paths():
    coefficients, share = transport.fit([list(series(1))])
    moments, true = zip(*series(2), strict=True)
    error = np.std(refined(moments, coefficients) - true)
    assert error < share < 0.6
    with pytest.raises(UntrustedError, match="not found in the next"):
        refined([next(series(seed))[0] for seed in range(4)], coefficients)


def test_a_series_gives_each_source_its_rows_however_it_is_split(trained):
    coefficients = np.zeros((9, 4))
    coefficients[1] = 0.2
    model = kinds.ChannelModel(SETTINGS, trained.model | {"transport": coefficients.ravel()})
    frame = synthetic.table(synthetic.plane(5, nx=160), "uv")
    columns = frame.index % 160
    frames = [
        frame[(columns >= k) & (columns < k + 96)].assign(x=lambda t: t.x - t.x.min()) for k in (27, 18, 9, 0)
    ]
    apart = list(predict(model, frames, frame_interval="37 us"))
    (joined,) = predict(
        model, [pd.concat([f.assign(frame=n) for n, f in enumerate(frames)])], frame_interval="37 us"
    )
    assert pd.concat(apart)["T (K)"].to_numpy() == pytest.approx(joined["T (K)"].to_numpy())
    change = [
        (a - b).abs().max()
        for a, b in zip(*([t["T (K)"] for t in ts] for ts in (apart, predict(model, frames))), strict=True)
    ]
    assert change[0] < 1e-9 < min(change[1:])  # only the past has weight here
    with pytest.raises(InputError, match="tell little"):
        next(predict(model, frames, frame_interval="1 s"))
