"""Measuring error rates on a corpus."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from kiosk.cli.compare import MethodOption, StrictnessOption
from kiosk.cli.context import settings
from kiosk.cli.output import JsonFlag, Status, complain, say, show

if TYPE_CHECKING:
    from kiosk.evaluation.corpora import Corpus
    from kiosk.evaluation.studies import Finding
    from kiosk.matching.verdict import Strictness

commands = typer.Typer()

PEN_ONLY = ("stress", "learning", "table1", "as_images", "calibration")
DEFAULT_METHOD_ONLY = ("stress", "learning", "identify", "calibration", "strictness", "outcomes")
NOT_KALERA = ("protocol", "references", "table1", "det")
PLOT_SUFFIXES = (".png", ".svg", ".pdf")


@commands.command()
def evaluate(
    context: typer.Context,
    folders: Annotated[
        list[Path],
        typer.Argument(
            help="SVC2004, SigComp2009, CEDAR, or <person>/genuine/ and <person>/forged/ folders."
        ),
    ],
    method: MethodOption = "default",
    protocol: Annotated[
        Literal["later", "first", "random"] | None,
        typer.Option(
            help="later: the first signatures enrol, and another sitting's are tried. first: all "
            "the others are tried. random: the references are drawn. Default: each that applies."
        ),
    ] = None,
    sitting: Annotated[
        int, typer.Option(min=1, help="How many of a writer's signatures the first sitting gave.")
    ] = 10,
    references: Annotated[
        int | None, typer.Option(min=1, help="How many. Default: 5, and for scans 12 as well.")
    ] = None,
    strictness: StrictnessOption = None,
    calibration: Annotated[
        Literal["shipped", "folds", "corpora"] | None,
        typer.Option(
            help="folds: score each writer with a calibration fitted on other writers. "
            "corpora: on the other corpora. Default: folds, if these are all the corpora that "
            "the shipped calibration was fitted on."
        ),
    ] = None,
    stress: Annotated[
        bool, typer.Option("--stress", help="Other devices, hands' habits and harder forgers.")
    ] = False,
    learning: Annotated[
        bool, typer.Option("--learning", help="What learning gains, and what poisoning costs.")
    ] = False,
    table1: Annotated[bool, typer.Option("--table1", help="Table 1 of Vatsa et al.")] = False,
    as_images: Annotated[
        bool, typer.Option("--as-images", help="The protocol of Kalera et al. on pen data, drawn.")
    ] = False,
    identify: Annotated[
        bool, typer.Option("--identify", help="How often the right person is ranked first.")
    ] = False,
    outcomes: Annotated[
        bool,
        typer.Option("--outcomes", help="Paper's three answers; with a pen corpus, pen on paper."),
    ] = False,
    forms: Annotated[
        Path | None, typer.Option(help="Read the scans off the blank forms in this folder.")
    ] = None,
    det: Annotated[
        Path | None, typer.Option(help="Draw the DET plot in this PNG, SVG or PDF file.")
    ] = None,
    cores: Annotated[int | None, typer.Option(min=1, help="Default: all of them.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Measure error rates on corpora of genuine signatures and forgeries.

    A file that cannot be read is named and left out, and the exit status is then 2.
    """
    from kiosk.evaluation import protocols
    from kiosk.evaluation.corpora import load_corpus, without_bad_files
    from kiosk.evaluation.scoring import Method
    from kiosk.evaluation.studies import Calibrations, Study
    from kiosk.evaluation.summary import Trials

    matching = settings(context).matching
    method, strictness = "published" if as_images else method, strictness or matching.strictness
    chosen = Method(method == "published", strictness, matching.weights.model_dump())
    found = {folder: load_corpus(folder) for folder in folders}
    for folder, corpus in found.items():
        _check_options(context, folder, corpus, chosen.published)
    if det:
        _check_plot(det, has_rates=not (identify or outcomes or forms))
    corpora, errors = [], []
    for corpus in found.values():
        readable, unreadable = without_bad_files(corpus, cores)
        corpora.append(readable)
        errors += unreadable
    for error in errors:
        complain(error)
    common: dict[str, object] = {"unreadable_files": len(errors)} if errors else {}

    if outcomes or forms:
        for finding in _on_paper(corpora, strictness, references, forms, cores):
            _show(finding, common, as_json)
        raise typer.Exit(Status.ERROR if errors else Status.OK)
    pen = [corpus for corpus in corpora if corpus.kind == "pen" and not chosen.published]
    held_out = Calibrations(pen, calibration, cores, matching.site_calibration)
    shipped = Calibrations([], "shipped", cores)
    runs: dict[str, Trials] = {}
    for folder, corpus in zip(found, corpora, strict=True):
        study = Study(corpus, chosen, held_out if corpus in pen else shipped, cores)
        standard = protocols.standard(corpus, protocol, references, sitting)
        questions = [
            (stress, study.conditions(protocols.stress(standard[0]))),
            (learning, study.conditions(protocols.learning(standard[0]))),
            (table1, study.table_one()),
            (as_images or (chosen.published and corpus.kind == "paper"), study.kalera()),
            (identify, study.identification(references)),
        ]
        asked = [findings for wanted, findings in questions if wanted]
        name = {"folder": folder.name} if len(found) > 1 else {}
        for finding in chain(*asked or [study.error_rates(standard)]):
            _show(finding, {"corpus": corpus.layout, **name, "method": method, **common}, as_json)
        runs |= {" ".join([*name.values(), title]): it for title, it in study.runs.items()}
    if det:
        from kiosk.evaluation.det import det_plot

        det.write_bytes(det_plot(runs, det.suffix[1:].lower()))
    raise typer.Exit(Status.ERROR if errors else Status.OK)


def _check_options(context: typer.Context, folder: Path, corpus: "Corpus", published: bool) -> None:
    paper = corpus.kind == "paper"
    kalera = context.params["as_images"] or (published and paper)
    if published and not paper and not kalera and not corpus.has_pressure:
        raise ValueError(f"the published method needs pen pressure, and {folder} has none")
    for option in (option for option, given in context.params.items() if given):
        if paper and option in PEN_ONLY:
            raise ValueError(f"--{option.replace('_', '-')} is for pen data: {folder} holds scans")
        if published and option in DEFAULT_METHOD_ONLY:
            raise ValueError(f"--{option} is for the default method only")
        if kalera and option in NOT_KALERA:
            raise ValueError(f"--{option} does not apply to the protocol of Kalera et al.")


def _check_plot(file: Path, has_rates: bool) -> None:
    from kiosk.pictures.files import check_replaceable

    if not has_rates or file.suffix.lower() not in PLOT_SUFFIXES:
        raise ValueError(f"{file}: a DET plot needs error rates and a .png, .svg or .pdf name")
    check_replaceable(file)


def _on_paper(
    corpora: list["Corpus"],
    strictness: "Strictness",
    references: int | None,
    forms: Path | None,
    cores: int | None,
) -> Iterator["Finding"]:
    from kiosk.evaluation import known_forms, paper

    scans = [corpus for corpus in corpora if corpus.kind == "paper"]
    pen = [corpus for corpus in corpora if corpus.kind == "pen"]
    if not scans or (pen and (forms or len(corpora) > 2)):
        raise ValueError("give corpora of scans, or with --outcomes one of pen data and its scans")
    if forms:
        for corpus in scans:
            yield from known_forms.on_forms(corpus, forms, cores)
    elif pen:
        yield from paper.pen_against_paper(pen[0], scans[0], cores=cores)
    else:
        counts = [references] if references else paper.REFERENCE_COUNTS
        yield from paper.outcomes(scans, strictness, counts, cores)


def _show(finding: "Finding", about: dict[str, object], as_json: bool) -> None:
    about = about | ({"calibration": finding.calibration} if finding.calibration else {})
    if as_json:
        for record in finding.records:
            show("", {**about, **record}, as_json=True)
        return
    if about:
        say("; ".join(f"{key.replace('_', ' ')}: {value}" for key, value in about.items()))
    for line in [*finding.lines, ""]:
        say(line)
