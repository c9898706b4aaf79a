"""What programs may rely on. public_surface.txt only ever grows; run this file to add what is new."""

import inspect
from pathlib import Path

import typer

import riata
from riata.cli.app import app
from riata.deadline import Deadline
from riata.kernels import graphs
from riata.learners.geometric import to_data
from riata.options import CHOICES
from riata.server import app as service
from riata.server.settings import Settings

PINNED = Path(__file__).with_name("public_surface.txt")


def parameters(name, function):
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        position = f"#{place} " if parameter.kind is parameter.POSITIONAL_OR_KEYWORD else ""
        default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
        yield f"{name}({position}{parameter.name}{default})"


def python_surface():
    named = {f"riata.{name}": getattr(riata, name) for name in riata.__all__}
    named |= {
        f"riata.kernels.graphs.{name}": getattr(graphs, name)
        for name in ("bfs_distances", "strong_components")
    }
    named["riata.deadline.Deadline"] = Deadline
    named["riata.learners.geometric.to_data"] = to_data
    for name, thing in named.items():
        yield name
        if inspect.isfunction(thing) or "__init__" in vars(thing):
            yield from parameters(name, thing)
        if inspect.isclass(thing):
            yield from (f"{name}.{member}" for member in vars(thing) if not member.startswith("_"))
    for name in ("from_edges", "from_matrix", "from_networkx"):
        yield from parameters(f"riata.Kripke.{name}", getattr(riata.Kripke, name))
    yield from (f"option {name}={choice}" for name, choices in CHOICES.items() for choice in choices)


def surface():
    commands = typer.main.get_command(app).commands
    flags = {
        f"riata {name} {flag}"
        for name, command in commands.items()
        for parameter in command.params
        for flag in parameter.opts + parameter.secondary_opts
    }
    rules = service.create_app(Settings(), None).url_map.iter_rules()
    routes = {
        f"{method} {rule.rule}"
        for rule in rules
        for method in rule.methods & {"GET", "POST"}
        if not rule.rule.startswith("/page/") and "<" not in rule.rule
    }
    return set(python_surface()) | flags | routes


def test_nothing_public_is_gone_or_changed():
    assert set(PINNED.read_text().splitlines()) - surface() == set()


def test_everything_public_is_pinned():
    assert surface() - set(PINNED.read_text().splitlines()) == set()


if __name__ == "__main__":
    known = set(PINNED.read_text().splitlines()) if PINNED.exists() else set()
    PINNED.write_text("".join(f"{line}\n" for line in sorted(known | surface())))
