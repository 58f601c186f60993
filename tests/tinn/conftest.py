import pytest
import synthetic_channel as synthetic

import pinnbeds


@pytest.fixture(scope="session")
def case(tmp_path_factory):
    return synthetic.write_case(tmp_path_factory.mktemp("channel"))


@pytest.fixture(scope="session")
def trained(case):
    """The default model, read back from its folder."""
    pinnbeds.run(case, overrides={"model.steps": 25})
    return pinnbeds.load(case / "results")
