import pytest
from frameworks import NAMES, Script, app_on, shop


@pytest.fixture(params=NAMES)
def framework(request):
    return request.param


@pytest.fixture
def make(framework):
    """Makes an application. Its `script` holds what the model saw, and `ran` the writes."""

    def make(*steps, policy=shop.POLICY, tools=(), mode="async", **keys):
        script, ran = Script(*steps), []
        replaced = {getattr(tool, "name", None) or tool.__name__ for tool in tools}
        usual = [tool for tool in shop.tools(ran) if tool.__name__ not in replaced]
        app = app_on(framework)(script, [*usual, *tools], policy, **keys)
        app.script, app.ran, app.mode = script, ran, mode
        return app

    return make
