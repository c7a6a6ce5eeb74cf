"""Tell the user that an old model file is being fitted again, before the wait and only once."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from bayes_petro.cli.terminal import print_text


@contextmanager
def announcing_refits() -> Iterator[list[str]]:
    """Print each RefitWarning as a plain line. Yields the texts printed, which the results' notes repeat."""
    from bayes_petro.inference.migration import RefitWarning

    announced: list[str] = []
    usual = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *more: Any, **keywords: Any) -> None:
        if issubclass(category, RefitWarning):
            announced.append(str(message))
            print_text(str(message), "yellow", stderr=True)
        else:
            usual(message, category, *more, **keywords)

    with warnings.catch_warnings(action="always", category=RefitWarning):
        warnings.showwarning = show
        yield announced
