"""Showing and changing the store's policy."""

from typing import TYPE_CHECKING, Annotated

import typer

from kiosk.cli.context import open_counter, operator
from kiosk.cli.output import JsonFlag, say, show, warn
from kiosk.cli.people import warn_of_earlier_terms
from kiosk.cli.prompts import YesFlag, confirm

if TYPE_CHECKING:
    from kiosk.settings import Policy

commands = typer.Typer(name="policy", help="The store's rules, which hold at every counter.")


@commands.command("show")
def show_policy(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Show the rules in force."""
    counter = open_counter(context)
    _print(counter.policy.get(), as_json=as_json)
    warn_of_earlier_terms(counter.people)


@commands.command("set")
def set_policy(
    context: typer.Context,
    pairs: Annotated[list[str], typer.Argument(metavar="KEY VALUE...", help="Or KEY=VALUE.")],
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Change the policy at every counter. A shorter retention asks first."""
    from kiosk.counter.admin.policy import ConfirmShortening

    words = " ".join(pairs).replace("=", " ").split()
    if not words or len(words) % 2:
        raise ValueError("give each key with its value, as in `keep_tries_days 365`")
    keys = [word.lower().replace("-", "_").rpartition(".")[2] for word in words[::2]]
    changes = dict(zip(keys, words[1::2], strict=True))
    counter = open_counter(context, report_policy=False)
    policies = counter.policy
    try:
        policy = policies.set(changes, by=operator())
    except ConfirmShortening as loss:
        warn(str(loss))
        confirm("Shorten the retention?", yes=yes)
        policy = policies.set(changes, by=operator(), shorten=True)
    _print(policy, as_json=as_json)
    for warning in policies.warnings():
        warn(warning)
    if "keep_evidence_days" in changes:
        warn_of_earlier_terms(counter.people)


def _print(policy: "Policy", *, as_json: bool) -> None:
    values = policy.model_dump(mode="json")
    if as_json:
        show("", values, as_json=True)
        return
    for key, value in values.items():
        say(f"{key} = {str(value).lower()}")
