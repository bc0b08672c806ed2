"""Measuring error rates on a corpus."""

from itertools import chain
from pathlib import Path
from typing import Annotated, Literal

import typer

from kiosk.cli.compare import MethodOption, StrictnessOption
from kiosk.cli.context import settings
from kiosk.cli.output import JsonFlag, Status, complain, say, show

commands = typer.Typer()

PEN_ONLY = ("stress", "learning", "table1", "as_images", "calibration")
DEFAULT_METHOD_ONLY = ("stress", "learning", "identify", "calibration", "strictness")
NOT_KALERA = ("protocol", "references", "table1", "det")
PLOT_SUFFIXES = (".png", ".svg", ".pdf")


@commands.command()
def evaluate(
    context: typer.Context,
    folder: Annotated[
        Path,
        typer.Argument(
            help="SVC2004, SigComp2009, CEDAR, or <person>/genuine/ and <person>/forged/ folders."
        ),
    ],
    method: MethodOption = "default",
    protocol: Annotated[
        Literal["first", "random"] | None,
        typer.Option(help="Take the first signatures as references, or draw them. Default: both."),
    ] = None,
    references: Annotated[
        int | None, typer.Option(min=1, help="How many. Default: 5, and for scans 12 as well.")
    ] = None,
    strictness: StrictnessOption = None,
    calibration: Annotated[
        Literal["shipped", "folds"] | None,
        typer.Option(
            help="folds: score each writer with a calibration fitted on other writers. "
            "Default: folds on the corpus that the shipped calibration was fitted on."
        ),
    ] = None,
    stress: Annotated[
        bool, typer.Option("--stress", help="Other devices, changed queries and harder forgers.")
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
    det: Annotated[
        Path | None, typer.Option(help="Draw the DET plot in this PNG, SVG or PDF file.")
    ] = None,
    cores: Annotated[int | None, typer.Option(min=1, help="Default: all of them.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Measure error rates on a corpus of genuine signatures and forgeries.

    A file that cannot be read is named and left out, and the exit status is then 2.
    """
    from kiosk.evaluation import protocols
    from kiosk.evaluation.corpora import load_corpus, without_bad_files
    from kiosk.evaluation.scoring import Method
    from kiosk.evaluation.studies import Study
    from kiosk.pictures.files import check_replaceable

    matching, corpus = settings(context).matching, load_corpus(folder)
    method = "published" if as_images else method
    published, paper = method == "published", corpus.kind == "paper"
    kalera = as_images or (published and paper)
    for option, given in context.params.items():
        if given and paper and option in PEN_ONLY:
            raise ValueError(f"--{option.replace('_', '-')} is for pen data: {folder} holds scans")
        if given and published and option in DEFAULT_METHOD_ONLY:
            raise ValueError(f"--{option} is for the default method only")
        if given and kalera and option in NOT_KALERA:
            raise ValueError(f"--{option} does not apply to the protocol of Kalera et al.")
    if det:
        if identify or det.suffix.lower() not in PLOT_SUFFIXES:
            raise ValueError(f"{det}: a DET plot needs error rates and a .png, .svg or .pdf name")
        check_replaceable(det)

    corpus, errors = without_bad_files(corpus, cores)
    for error in errors:
        complain(error)
    chosen = Method(published, strictness or matching.strictness, matching.weights.model_dump())
    study = Study(corpus, chosen, calibration, cores)
    standard = [
        protocols.Protocol(count, random)
        for count, random in ((5, False), (5, True), *[(12, True)] * paper)
    ]
    if references or protocol:
        orders = [protocol == "random"] if protocol else [False, True]
        standard = [protocols.Protocol(references or 5, random) for random in orders]
    questions = [
        (stress, study.conditions(protocols.stress(standard[0]))),
        (learning, study.conditions(protocols.learning(standard[0]))),
        (table1, study.table_one()),
        (kalera, study.kalera()),
        (identify, study.identification(references)),
    ]
    asked = [findings for wanted, findings in questions if wanted] or [study.error_rates(standard)]
    for finding in chain(*asked):
        about: dict[str, object] = {"corpus": corpus.layout, "method": method}
        if finding.calibration:
            about["calibration"] = finding.calibration
        if errors:
            about["unreadable_files"] = len(errors)
        if as_json:
            for record in finding.records:
                show("", {**about, **record}, as_json=True)
        else:
            heading = "; ".join(f"{key.replace('_', ' ')}: {value}" for key, value in about.items())
            for line in [heading, *finding.lines, ""]:
                say(line)
    if det:
        from kiosk.evaluation.det import det_plot

        det.write_bytes(det_plot(study.runs, det.suffix[1:].lower()))
    raise typer.Exit(Status.ERROR if errors else Status.OK)
