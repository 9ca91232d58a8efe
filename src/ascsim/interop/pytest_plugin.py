"""Fails a test that leaves an error finding, and runs tests over several chips.

pytest loads this in every project. It imports no more of ascsim until a test does, or a chip is asked for.
"""

import sys
import warnings
from collections.abc import Generator, Iterable, Iterator
from typing import Any

import pytest

_FIXTURE = "_ascsim_chip"


class KernelWarning(UserWarning):
    """A finding that is not an error."""


def _session() -> Any:
    return getattr(sys.modules.get("ascsim.interop.session"), "session", None)


def _chips(names: Iterable[str]) -> list[str]:
    from ascsim.interop.own_python import tables
    from ascsim.spec.chips import UnknownChipError

    try:
        return list(dict.fromkeys(tables.chip(name.strip() or "''").name for each in names for name in each.split(",")))
    except UnknownChipError as error:
        raise pytest.UsageError(str(error)) from None


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("ascsim").addoption(
        "--ascsim-chip", action="append", default=[], metavar="NAME,...", help="Run each test on these simulated chips."
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "ascsim_chips(*names): run the test on these simulated chips")
    if names := config.getoption("ascsim_chip"):
        _chips(names)


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    marker, asked = metafunc.definition.get_closest_marker("ascsim_chips"), metafunc.config.getoption("ascsim_chip")
    if marker is None and not asked:
        return
    chips = _chips(asked or (marker.args if marker else ()))
    unfit = pytest.mark.skip(reason="the test is for other chips")
    fit = _chips(marker.args) if marker else chips
    metafunc.parametrize(_FIXTURE, [pytest.param(c, marks=() if c in fit else unfit) for c in chips], indirect=True)


@pytest.fixture(name=_FIXTURE, autouse=True)
def use_chip(request: pytest.FixtureRequest) -> Iterator[None]:
    if not hasattr(request, "param"):
        yield
        return
    from ascsim.interop.session import session, usual_chip

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ASCSIM_CHIP", request.param)
        session.use_chip(usual_chip())
        yield
    session.use_chip(usual_chip())


@pytest.fixture
def ascsim_chip() -> str:
    """The name of the chip that the test runs on."""
    from ascsim.interop.session import usual_chip

    return usual_chip().name


def _checked() -> Generator[None, object, object]:
    __tracebackhide__ = True
    if session := _session():
        session.warned.clear()
    try:
        return (yield)
    finally:
        if session := _session():
            from ascsim.diagnose.text import TextRenderer

            session.poll()
            for finding in session.warned.values():
                file, line = finding.location.file, finding.location.line
                warnings.warn_explicit(TextRenderer().finding(finding), KernelWarning, file, line)
            # If the test has failed too, this is the likelier cause, and both are shown.
            session.check()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup() -> Generator[None, object, object]:
    __tracebackhide__ = True
    return (yield from _checked())


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, object, object]:
    __tracebackhide__ = True
    try:
        return (yield from _checked())
    except AssertionError as error:
        if _session():
            from ascsim.interop.failed_comparisons import account_of

            item.add_report_section("call", "suspects", account_of(error))
        raise


@pytest.hookimpl(wrapper=True, trylast=True)
def pytest_runtest_teardown() -> Generator[None, object, object]:
    __tracebackhide__ = True
    return (yield from _checked())
