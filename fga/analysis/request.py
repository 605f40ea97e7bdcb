"""Everything that a command sets up once, and that all of its documents share."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from fga.agents import Agent, Catalogue
from fga.calls.gateway import Caller
from fga.engines.base import Engine, Model
from fga.engines.estimate import EstimatingEngine
from fga.engines.fabric import home
from fga.engines.fabric.engine import FabricEngine
from fga.engines.offline import OfflineEngine
from fga.errors import FgaError, InputError
from fga.events import Event, Progress
from fga.settings import loading as configuration
from fga.store import serialization
from fga.store.cache import Cache
from fga.store.session import Session
from fga.store.store import Store

NO_FABRIC = "No fabric program was found, so fga works offline: it quotes the input and uses no model."


class Runtime:
    def __init__(
        self,
        flags: Mapping[str, Any],
        progress: Progress | None = None,
        session: Session | None = None,
        *,
        for_named: bool = False,
    ) -> None:
        """`flags` are settings by name; `engine` may be an `Engine`. A session lends its settings and agents.

        With `for_named`, the flags' model and vendor are for the agents named in `fga run` alone.
        """
        named = isinstance(flags.get("engine"), str | None)
        self._own_engine: Engine | None = None if named else flags["engine"]
        self.flags = {key: value for key, value in flags.items() if value is not None and (named or key != "engine")}
        general = {key: value for key, value in self.flags.items() if not (for_named and key in ("model", "vendor"))}
        loaded = configuration.load(general, session.info.workflow.settings if session else None)
        self.settings, self.input_file = loaded.settings, loaded.input_file
        self._listener: Progress = progress or (lambda event: None)
        self.store = Store.at(self.settings.cache_dir)
        self.cache = Cache(self.store)
        self.home = home.FabricHome()
        stored = serialization.load_agents(session) if session else ()
        self.catalogue = Catalogue(loaded.definitions, self.home.patterns(), self.settings.variables, stored)
        if session:
            self._check_continuing(session, engine_given=flags.get("engine") is not None)

    def _check_continuing(self, session: Session, *, engine_given: bool) -> None:
        """Refuse what would be ignored in a stored session, or would send its text where nobody asked."""
        if self.settings.dry_run or self.flags.get("no_save"):
            raise InputError("dry_run and no_save are for a new analysis, not a stored session.", "Unset them.")
        if engine_given:
            return
        if self.settings.engine == "offline" and "model" in self.flags:
            raise InputError(f"Session {session.id} works offline, with no model.", "Add --engine fabric.")
        if session.state.engine not in ("", FabricEngine.name, OfflineEngine.name):
            raise InputError(
                f"Session {session.id} was made with a program's own engine, '{session.state.engine}'.",
                "Pass that engine again, or choose another with --engine.",
            )

    @cached_property
    def engine(self) -> Engine:
        """A fabric that is there but broken is an error, never a reason to go offline."""
        if self._own_engine:
            return self._own_engine
        if self.settings.engine != "offline":
            if binary := home.find_binary(self.settings.fabric):
                return FabricEngine(binary, self.home)
            if self.settings.engine == "fabric":
                raise FgaError("There is no fabric or fabric-ai on PATH.", home.INSTALL_HINT)
            self.notice(NO_FABRIC)
        return OfflineEngine(self.catalogue.defined.values())

    @property
    def is_offline(self) -> bool:
        return isinstance(self.engine, OfflineEngine)

    @cached_property
    def caller(self) -> Caller:
        engine, settings = self.engine, self.settings
        if settings.dry_run:
            engine = EstimatingEngine(None if self.is_offline else engine)
        if settings.dry_run or self.is_offline:
            settings = replace(settings, rpm=None, tpm=None, no_cache=settings.no_cache or settings.dry_run)
        return Caller(engine, settings, self.cache, self.progress)

    def model_for(self, agent: Agent | None = None, name: str | None = None, vendor: str | None = None) -> Model:
        """The model named here, else the agent's own, else the one in the settings, else the engine's default."""
        choices = [(name, vendor), (agent.model, agent.vendor) if agent else (None, None)]
        for fallback_name, fallback_vendor in [*choices, (self.settings.model, self.settings.vendor)]:
            if not name:  # a vendor goes with the model that it was named with
                name, vendor = fallback_name, vendor or fallback_vendor
        engine = self.caller.engine
        model = engine.resolve(name, vendor, agent.installed_as if agent else None)
        limit = None if isinstance(engine, OfflineEngine) else self.settings.context_tokens
        return replace(model, context_tokens=limit or model.context_tokens)

    def answerer(self, model: Model) -> str:
        return str(model) or self.engine.name

    def progress(self, event: Event) -> None:
        if event.kind in ("notice", "document") or not self.settings.dry_run:  # nothing is "done" in a dry run
            self._listener(event)

    def notice(self, message: str) -> None:
        self.progress(Event("notice", message))
