"""What a command was asked to do, settled once: the settings, the agents, the store, the engine and its pool."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

from fga.agents import Agent, Catalogue
from fga.agents.catalogue import refreshed
from fga.calls.gateway import CallPool
from fga.engines import fabric
from fga.engines.base import Engine, Model
from fga.errors import FgaError, InputError
from fga.events import Progress
from fga.masking import Masker
from fga.offline import OfflineEngine
from fga.settings import MODEL_OPTIONS, Settings
from fga.settings.loading import agent_name, load
from fga.store.cache import Cache
from fga.store.session import Session, serialization
from fga.store.session.schema import Step
from fga.store.store import Store

NO_FABRIC = "No fabric program was found, so fga works offline: it quotes the input and uses no model."
_INCIDENTAL = {"cache_dir", "output", "max_cost", "max_total_tokens", "check", "check_model"}


@dataclass(frozen=True)
class Overrides:
    """What the user asked of a stored session in so many words, as opposed to what merely applies."""

    agents: tuple[str, ...] = ()
    """The agents to run again, or to add. The model and the vendor are then for them alone."""
    model: str | None = None
    vendor: str | None = None
    engine: str | None = None
    anything: bool = False
    """Whether any agent or setting that could change the report was given."""

    @property
    def names_model(self) -> bool:
        return bool(self.model or self.vendor)


@dataclass(frozen=True)
class Request:
    settings: Settings
    catalogue_with: Callable[[Settings], Catalogue]
    """Gives the agents for other settings."""
    catalogue: Catalogue
    store: Store
    engine: Engine
    pool: CallPool
    overrides: Overrides = Overrides()
    input_file: Path | None = None
    given_variables: Mapping[str, str] = field(default_factory=dict, repr=False)
    """As the user gave them. Those in `settings` have no secrets, since a session remembers them."""
    placeholders: set[str] = field(default_factory=set, repr=False, compare=False)
    """One for each different value that has been masked so far, in any document."""

    @classmethod
    def of(
        cls,
        options: Mapping[str, Any],
        session: Session | None = None,
        agents: Sequence[str] = (),
        *,
        may_start_store: bool = True,
    ) -> Self:
        """`options` are settings by name; `engine` may be an `Engine`. A session lends its settings and agents.

        Without `may_start_store`, the work goes to a store that exists, else to the user's own.
        """
        flags = {key: value for key, value in options.items() if value is not None}
        flags |= {"check": flags.get("check", "model")} if "check_model" in flags else {}
        flags |= {"context_tokens": flags["model_context_length"]} if "model_context_length" in flags else {}
        own_engine = None if isinstance(flags.get("engine", ""), str) else flags.pop("engine")
        overrides = Overrides(
            tuple(map(agent_name, agents)),
            flags.get("model"),
            flags.get("vendor"),
            own_engine.name if own_engine else flags.get("engine"),
            bool(agents or flags.keys() - _INCIDENTAL),
        )
        general = {key: value for key, value in flags.items() if not (agents and key in ("model", "vendor"))}
        if session:
            session.disown_choices()
        loaded = load(general, session.info.workflow.settings if session else None, agents)
        given = loaded.settings.variables
        settings = replace(loaded.settings, variables=Masker.of(loaded.settings).variables(given) if given else {})
        store = (Store.at if may_start_store and not session else Store.nearest)(settings.cache_dir)
        if session:
            _check_continuing(session, settings, overrides, no_save=bool(flags.get("no_save")))
        stored = _stored_agents(session, store) if session else ()
        catalogue_with = partial(Catalogue, loaded.definitions, fabric.patterns(), stored=stored)
        catalogue = catalogue_with(settings)
        engine = own_engine or _engine(settings, catalogue)
        pool = _pool(engine, settings, store)
        return cls(settings, catalogue_with, catalogue, store, engine, pool, overrides, loaded.input_file, given)

    @property
    def is_offline(self) -> bool:
        return isinstance(self.engine, OfflineEngine)

    def rewrites(self, agent: str) -> bool:
        """Whether an agent gives its input back in another form, as a translation does."""
        return self.catalogue[agent].parts == "join" and not self.is_offline

    def wants_check(self, *, by_default: bool) -> bool:
        """Whether a model is to check for meaning. A program's own engine gets no call that it did not ask for."""
        if self.is_offline or self.settings.check == "rules":
            return False
        return self.settings.check == "model" or (by_default and self.engine.name == fabric.NAME)

    def checking_model(self, writer: Model) -> Model:
        if not (name := self.settings.check_model):
            return writer
        with suppress(FgaError):  # of several vendors that list it, the writer's
            if "/" not in name and self.settings.one_vendor:
                return self.model_for(None, name, writer.vendor)
        return self.model_for(None, name)

    def with_settings(self, **changes: Any) -> Self:
        return replace(self, settings=replace(self.settings, **changes))

    def as_rehearsal(self) -> Self:
        """A dry run of what a budget must have room for. The check is not part of that."""
        settings = replace(self.settings, dry_run=True, check="rules")
        return replace(self, settings=settings, pool=_pool(self.engine, settings, self.store))

    def masked_by(self, masker: Masker) -> Self:
        """Only the input may show that a variable holds a secret."""
        if (variables := masker.variables(self.settings.variables)) == self.settings.variables:
            return self
        settings = replace(self.settings, variables=variables)
        return replace(self, settings=settings, catalogue=self.catalogue_with(settings))

    def masker(self) -> Masker:
        """A new one for each session, so that it is masked alike whenever it is opened."""
        masker = Masker.of(self.settings, self.placeholders)
        masker.variables(self.given_variables)
        return masker

    def telling(self, progress: Progress | None) -> Self:
        """The request as it starts its work, of which `progress` hears."""
        self.pool.listener = progress
        if self.is_offline and self.settings.engine == "auto":
            self.pool.notice(NO_FABRIC)
        return self

    def model_for(self, agent: Agent | None = None, name: str | None = None, vendor: str | None = None) -> Model:
        """The model named here, else the agent's own, else the one in the settings, else the engine's default."""
        model = (
            self._chosen(agent, name, vendor) if name or vendor or not self.settings.one_vendor else self._held(agent)
        )
        model = replace(model, language=self.settings.language or model.language)
        if self.is_offline:
            return replace(model, is_free=True, quotes=True)
        return replace(model, context_tokens=self.settings.context_tokens or model.context_tokens)

    def _chosen(self, agent: Agent | None, name: str | None = None, vendor: str | None = None) -> Model:
        choices = [(agent.model, agent.vendor)] if agent else []
        for fallback_name, fallback_vendor in [*choices, (self.settings.model, self.settings.vendor)]:
            if not name:  # a vendor goes with the model that it was named with
                name, vendor = fallback_name, vendor or fallback_vendor
        return self.engine.resolve(name, vendor, agent.installed_as if agent else None)

    def _held(self, agent: Agent | None) -> Model:
        """An agent's own model counts only if the vendor in force serves it."""
        general, vendor = self._chosen(None), self.settings.vendor
        if vendor and not self.is_offline and general.vendor.casefold() != vendor.casefold():
            raise InputError(f"{general} is not a model of {vendor}, so nothing was sent.", "Name one with --model.")
        with suppress(FgaError):
            if (own := self._chosen(agent)).vendor.casefold() == general.vendor.casefold():
                return own
        return general

    def model_of(self, step: Step | None) -> Model:
        """That of a step which this session ran, else the one in force."""
        if not step or step.origin:
            return self.model_for()
        return self.model_for(self.catalogue[step.agent], step.model, step.vendor)

    def answerer(self, model: Model) -> str:
        return str(model) or self.engine.name


def load_catalogue(flags: Mapping[str, Any]) -> Catalogue:
    """The agents alone, which need no working engine."""
    loaded = load(flags)
    return Catalogue(loaded.definitions, fabric.patterns(), loaded.settings)


def _stored_agents(session: Session, store: Store) -> list[Agent]:
    """They may be a stranger's. Only a file that this user named is ever left to fabric to expand."""
    workflow, agents = session.info.workflow, []
    for agent in serialization.load_agents(session):
        file = workflow.pattern_files.get(agent.name)
        if workflow.is_imported:
            agent = agent.model_copy(update={"model": None, "vendor": None})
        if workflow.is_imported or not file:
            agent = agent.model_copy(update={"installed_as": None})
        agents.append(refreshed(agent, store.root / file) if file else agent)
    return agents


def _engine(settings: Settings, catalogue: Catalogue) -> Engine:
    options = {key: value for key, value in settings.remembered().items() if key in MODEL_OPTIONS}
    engine = None if settings.engine == "offline" else fabric.connect(settings.fabric, options)
    if not engine and settings.engine == "fabric":
        raise FgaError("There is no fabric or fabric-ai on PATH.", fabric.INSTALL_HINT)
    return engine or OfflineEngine(catalogue.defined.values())


def _pool(engine: Engine, settings: Settings, store: Store) -> CallPool:
    if settings.dry_run or isinstance(engine, OfflineEngine):
        settings = replace(settings, rpm=None, tpm=None, max_cost=None, max_total_tokens=None)
    return CallPool(engine, settings, Cache(store))


def _check_continuing(session: Session, settings: Settings, overrides: Overrides, *, no_save: bool) -> None:
    """Refuse what would be ignored in a stored session, or would send its text where nobody asked."""
    if settings.dry_run or no_save:
        raise InputError("dry_run and no_save are for a new analysis, not a stored session.", "Unset them.")
    if overrides.engine:
        return
    if settings.engine == "offline" and overrides.model:
        raise InputError(f"Session {session.id} works offline, with no model.", "Add --engine fabric.")
    if session.state.engine not in ("", fabric.NAME, OfflineEngine.name):
        raise InputError(
            f"Session {session.id} was made with a program's own engine, '{session.state.engine}'.",
            "Pass that engine again, or choose another with --engine.",
        )
