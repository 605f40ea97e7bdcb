"""Prices, forecasts and limits on spending."""

import asyncio

import pytest
from support.texts import mixed_text

import fga
from fga.calls.budget import Budget, Prices
from fga.concurrency import together
from fga.engines import fabric
from fga.engines.fabric import vendors
from fga.errors import FgaError, InputError
from fga.sessions import viewing
from fga.settings import Price, Settings
from fga.store.store import Store

ONE_AGENT = {"agents": ["key_points"], "extractor": "lexical"}
OWN_PRICE = {"prices": {"shop/big": {"input": 1000, "output": 2000}}}


class Metered(fga.Engine):
    name = "metered"

    def __init__(self, words=5, fails=0):
        self.words, self.fails, self.sent = words, fails, []

    def resolve(self, model, vendor, pattern):
        return fga.Model("big", "Shop")

    async def answer(self, call):
        self.sent.append(call.prompt)
        return "" if len(self.sent) <= self.fails else f"- Point {len(call.prompt)}{' word' * self.words}. [1]"


def test_a_list_price_is_the_librarys_and_is_loaded_once_a_day(monkeypatch):
    import genai_prices

    model = fga.Model("gpt-4o", "OpenAI")
    bill = genai_prices.calc_price(
        genai_prices.Usage(input_tokens=9000, output_tokens=700), "gpt-4o", provider_id="openai"
    )

    assert Prices({}).cost(model, 9000, 700) == pytest.approx(float(bill.total_price))
    monkeypatch.delattr(genai_prices, "calc_price")
    assert Prices({}).cost(model, 9000, 700) == pytest.approx(float(bill.total_price))
    assert Prices({"openai": Price(1, 2)}).cost(model, 1_000_000, 500_000) == 2


@pytest.mark.parametrize(
    ("vendor", "model", "address", "cost"),
    [
        ("Ollama", "llama3", "http://localhost:11434", 0),
        ("Ollama", "big:120b-cloud", "http://localhost:11434", None),
        ("Ollama", "llama3", "http://localhost.example:11434", None),
        ("LM Studio", "qwen", "http://127.0.0.1:1234/v1", 0),
        ("LM Studio", "gpt-4o", "http://127.0.0.1:4000/v1", None),
        ("OpenAI", "no-such-model", "", None),
        ("VertexAI", "gemini-2.0-flash", "", None),
    ],
)
def test_only_what_is_surely_local_is_free(machine, server, monkeypatch, vendor, model, address, cost):
    # These addresses are not the test's own.
    monkeypatch.setattr(vendors, "with_ollamas_limits", lambda model, _: model)
    lines = f"DEFAULT_VENDOR={vendor}\nDEFAULT_MODEL={model}\nOLLAMA_API_URL={address}\nLM_STUDIO_API_URL={address}"
    machine.write(machine.fabric_home / ".env", lines)

    assert Prices({}).cost(fabric.connect(None).resolve(None, None, None), 100, 100) == cost


def test_a_run_and_its_stats_agree_and_count_failures():
    engine = Metered(fails=1)

    result = fga.analyze("notes.md", engine=engine, **ONE_AGENT, **OWN_PRICE)

    used, stats = result.usage, viewing.stats(Store.at().open(result.session.name))
    assert (used.calls, used.failed) == (len(engine.sent), 1)
    assert used.cost == pytest.approx((used.prompt_tokens + 2 * used.completion_tokens) / 1000)
    assert [stats[key] for key in ("calls", "failed", "prompt_tokens", "cost")] == [
        used.calls,
        1,
        used.prompt_tokens,
        used.cost,
    ]


def test_stats_of_all_sessions_are_unknown_until_every_price_is_known(machine):
    known = fga.analyze("notes.md", engine=Metered(), **ONE_AGENT, **OWN_PRICE).usage
    unknown = fga.analyze(text="We agreed to paint the shed.", engine=Metered(), **ONE_AGENT).usage

    assert unknown.cost is None
    assert "unknown" in machine.run("session", "stats", "--all").stdout.split("total")[1]
    machine.write(machine.home / ".config/fga/fga.toml", "[prices.big]\ninput = 1000\noutput = 0")
    assert viewing.stats_of_all(Store.at())["cost"] == pytest.approx(known.cost + unknown.prompt_tokens / 1000)


def test_thinking_is_output(server):
    server.respond = lambda request: f"<think>{'hmm, well ' * 1000}</think>- Yes. [1]"

    assert fga.analyze(text="We agreed to paint the shed.", **ONE_AGENT).usage.completion_tokens > 2000


def test_a_dry_run_counts_the_extractor_and_the_cache(server):
    options = {"agents": ["key_points"], "extractor": "model"}

    before = fga.analyze("notes.md", dry_run=True, **options)
    assert not server.requests
    fga.analyze("notes.md", **options)
    after = fga.analyze("notes.md", dry_run=True, **options)

    assert before.usage.planned == len(server.requests) == sum(step.calls for step in before.steps) + 2
    assert (after.usage.planned, after.usage.prompt_tokens, sum(step.calls for step in after.steps)) == (0, 0, 0)


@pytest.mark.parametrize(
    ("limit", "reason"),
    [
        ({"max_total_tokens": 900}, "over --max-total-tokens 900"),
        ({"max_cost": 0.5, **OWN_PRICE}, r"over --max-cost \$0.50"),
        ({"max_cost": 500}, "price is unknown"),
    ],
)
def test_a_plan_over_the_limit_is_refused_and_a_cached_one_is_not(machine, limit, reason):
    with pytest.raises(InputError, match=reason):
        fga.analyze("notes.md", engine=(engine := Metered()), **ONE_AGENT, **limit)
    assert (engine.sent, machine.sessions()) == ([], [])

    session = fga.analyze("notes.md", engine=engine, **ONE_AGENT).session
    assert fga.analyze("notes.md", engine=engine, **ONE_AGENT, **limit).status == "complete"
    with pytest.raises(FgaError, match=reason) as refusal:
        fga.ask("Who?", session=session, engine=engine, **limit)
    assert refusal.value.exit_code == 2


def test_a_run_that_grows_stops_and_nothing_is_paid_for_twice():
    options = {"text": mixed_text(12_000), "context_tokens": 8000, "jobs": 2, **ONE_AGENT}
    plan = fga.analyze(engine=(engine := Metered(words=1500)), dry_run=True, **options).usage

    with pytest.raises(FgaError, match="`fga run` carries on") as stop:
        fga.analyze(engine=engine, max_total_tokens=plan.prompt_tokens + plan.completion_tokens, **options)
    paid = len(engine.sent)
    resumed = fga.analyze(engine=engine, **options)

    assert (stop.value.exit_code, resumed.status) == (1, "complete")
    assert 0 < paid < len(engine.sent)
    assert not set(engine.sent[:paid]) & set(engine.sent[paid:])


def test_a_folder_is_summed_and_judged_as_a_whole(machine, server):
    for number in range(6):
        machine.write(f"docs/{number}.txt", f"We agreed to paint shed {number}.")
    one = fga.analyze("docs/0.txt", dry_run=True).usage

    shown = machine.run("analyze", "docs", "--dry-run")
    limit = 3 * (one.prompt_tokens + one.completion_tokens)
    refused = machine.run("analyze", "docs", f"--max-total-tokens={limit}", code=2)

    assert f"Estimated: {6 * one.planned} calls" in shown.stdout
    assert (shown.stdout + shown.stderr).count("\n") < 8
    assert "Nothing was sent" in refused.stderr
    assert (server.requests, machine.sessions()) == ([], [])


def test_run_merge_and_replay_are_refused_before_they_change_anything(machine, server):
    ids = [fga.analyze(text=f"We agreed to paint shed {number}.", **ONE_AGENT).session.id for number in (1, 2)]
    sent = len(server.requests)

    for command in (
        ["run", "-s", ids[0], "--no-cache"],
        ["session", "merge", *ids],
        ["session", "replay", ids[0], "--live"],
    ):
        machine.run(*command, "--max-total-tokens=100", code=2)

    assert len(server.requests) == sent
    assert [each.status for each in fga.list_sessions()] == ["complete", "complete"]


def test_calls_under_way_count_against_the_limit():
    budget, call = Budget(Settings(max_total_tokens=1000)), fga.Call("agent", "{{input}}", "Hello")
    under_way, counts = set(), []

    async def send(number):
        async with budget.reserving(call):
            under_way.add(number)
            await asyncio.sleep(0)
            counts.append(len(under_way))
            under_way.remove(number)

    asyncio.run(together(map(send, range(5))))

    assert (len(counts), max(counts)) == (5, 1000 // budget.expected(call).completion_tokens)


def test_long_replies_so_far_raise_what_the_next_is_expected_to_cost():
    budget, call = Budget(Settings()), fga.Call("agent", "{{input}}", "Hello")

    budget.spent.add(budget.bill(call.model, 10, 3000))

    assert budget.expected(call).completion_tokens == 3000


def test_a_dry_run_knows_that_a_rewriting_is_as_long_as_its_input(machine, server):
    machine.install_pattern("translate", "Translate this.")
    machine.write("long.md", mixed_text(6000))
    server.respond = lambda request: request.prompt.replace("Translate this.", "")

    plan, real = (machine.json("-p", "translate", "long.md", *flags)["usage"] for flags in (["--dry-run"], []))

    assert plan["planned"] == real["calls"]
    assert plan["completion_tokens"] == pytest.approx(real["completion_tokens"], rel=0.02)


@pytest.mark.parametrize(("vendor", "cap"), [("VertexAI", 4096), ("AzureAIGateway", 4096), ("Gemini", 0)])
def test_fabrics_cap_on_replies_is_known(machine, server, vendor, cap):
    machine.write(machine.fabric_home / ".env", f"DEFAULT_VENDOR={vendor}\nDEFAULT_MODEL=some-model")

    assert fabric.connect(None).resolve(None, None, None).reply_tokens == cap
