import warnings

import pytest

import pinnbeds


@pytest.fixture
def invert(tmp_path):
    """Run a case without its report, untrusted or not. Double underscores in a key stand for dots."""

    def run(folder, seed=0, **settings):
        overrides = {key.replace("__", "."): value for key, value in settings.items()}
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return pinnbeds.run(folder, tmp_path / "results", seed, overrides, report=False)

    return run


@pytest.fixture
def recovers(invert):
    """Assert a verified result within ``rel`` of the truth."""

    def run(folder, truth, rel, **settings):
        result = invert(folder, **settings)
        assert result.summary["reasons"] == [] and result.summary["converged"]
        found = {name: entry["value"] for name, entry in result.summary["parameters"].items()}
        assert found == pytest.approx(truth, rel=rel, abs=0)
        return result

    return run
