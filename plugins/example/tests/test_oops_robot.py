from oops_search import Settings, check_plugin, train


def test_the_plugin_is_sound() -> None:
    assert check_plugin("robot").failures == []


def test_training_finds_general_solvers() -> None:
    result = train("robot", Settings(time="5m"))
    assert all(stage.general for stage in result.stages)
