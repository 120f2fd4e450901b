"""The installed plugins. A broken one is reported by name, and the rest still work."""

import warnings
from collections.abc import Callable, Mapping
from functools import cache
from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import Any

import pluggy

from treeviz.plugins import builtin_readers
from treeviz.plugins.specs import Backend, Hooks, Reader
from treeviz.readers.opening import Read
from treeviz.util.errors import OptionError, TreevizError, TreevizWarning, did_you_mean
from treeviz.util.text import one_line


class Registry:
    def __init__(self, loaders: list[tuple[str, Callable[[], object]]]) -> None:
        self.backends: dict[str, Backend] = {}
        self.readers: dict[str, Reader] = {}
        self.broken: dict[str, str] = {}
        self._manager = pluggy.PluginManager("treeviz")
        self._manager.add_hookspecs(Hooks)
        for name, load in loaders:
            try:
                self._add(name, load())
            except (Exception, SystemExit) as error:
                self.broken[name] = one_line(f"{type(error).__name__}: {error}")

    def _add(self, name: str, plugin: object) -> None:
        """Calls only this plugin's hooks, so that a fault is known by its name and adds nothing."""
        manager, earlier = self._manager, self._manager.get_plugins()
        try:
            manager.register(plugin, name)
            manager.check_pending()
            backends = manager.subset_hook_caller("treeviz_backends", earlier)()
            readers = manager.subset_hook_caller("treeviz_readers", earlier)()
            self.backends, self.readers = (
                _joined(self.backends, backends, Backend),
                _joined(self.readers, readers, Reader),
            )
        except BaseException:
            if plugin not in earlier and manager.is_registered(plugin):
                manager.unregister(plugin)
            raise

    def reader_for(self, source: Any) -> Read | None:
        # Other plugins first: they may know a subclass of something that a built-in takes.
        for reader in sorted(self.readers.values(), key=lambda r: r.read.startswith("treeviz.")):
            try:
                accepted = reader.accepts(source)
            except Exception as error:  # one broken plugin must not stop the others
                warn_broken(reader.name, f"{type(error).__name__}: {error}")
                continue
            if accepted:
                return resolve(reader.name, reader.read)
        return None

    def backend_for(self, format: str, name: str | None) -> Backend:
        if name is not None:
            if name not in self.backends:
                raise OptionError(
                    f"unknown backend {name!r}; {did_you_mean(name, [*self.backends])}"
                )
            if format not in self.backends[name].formats:
                formats = ", ".join(self.backends[name].formats)
                raise OptionError(f"the {name} backend writes {formats}, not {format}")
            return self.backends[name]
        able = [backend for backend in self.backends.values() if format in backend.formats]
        if not able:
            known = sorted(
                {f for backend in self.backends.values() for f in backend.formats} - {"axes"}
            )
            raise OptionError(f"no backend writes {format!r}; the formats are {', '.join(known)}")
        return next((backend for backend in able if format in backend.default_for), able[0])


def _joined(known: Mapping[str, Any], results: list[Any], kind: type) -> dict[str, Any]:
    joined = dict(known)
    for spec in (spec for result in results for spec in result):
        if not isinstance(spec, kind):
            raise TypeError(f"its hook must return a list of {kind.__name__} objects")
        name = vars(spec)["name"]
        if name in joined:
            raise ValueError(f"the {kind.__name__.lower()} name {name!r} is already taken")
        joined[name] = spec
    return joined


@cache
def registry() -> Registry:
    points = sorted(entry_points(group="treeviz"), key=lambda p: (p.name != "builtin", p.name))
    found = Registry(
        [("treeviz readers", lambda: builtin_readers), *((p.name, p.load) for p in points)]
    )
    for name, reason in found.broken.items():
        warn_broken(name, reason)
    return found


def warn_broken(name: str, reason: str) -> None:
    warnings.warn(f"the plugin {name!r} is broken: {reason}", TreevizWarning, stacklevel=2)


def resolve(plugin: str, reference: str) -> Callable[..., Any]:
    try:
        function: Callable[..., Any] = resolve_name(reference)
    except Exception as error:
        reason = f"{type(error).__name__}: {error}"
        raise TreevizError(f"the plugin {plugin!r} is broken: {reason}") from error
    return function
