import warnings

import pytest

import pinnbeds
from pinnbeds.api.results import UntrustedWarning


@pytest.fixture(scope="session")
def fit(tmp_path_factory):
    """Run a case without its report, untrusted or not."""

    def run(case, **overrides):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UntrustedWarning)
            return pinnbeds.run(case, tmp_path_factory.mktemp("results"), overrides=overrides, report=False)

    return run


@pytest.fixture(scope="session")
def recovers(fit):
    """Assert a verified result within ``rel`` of the truth."""

    def run(case, truth, rel):
        result = fit(case)
        assert result.summary["reasons"] == []
        found = {name: entry["value"] for name, entry in result.summary["parameters"].items()}
        assert found == pytest.approx(truth, rel=rel)
        return result

    return run
