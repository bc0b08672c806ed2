"""The questions that `kiosk evaluate` can put to a corpus. Each answer is text and a record."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Literal

from kiosk.evaluation import accuracy_table, tables
from kiosk.evaluation.calibrating import examples, held_out
from kiosk.evaluation.corpora import Corpus
from kiosk.evaluation.parallel import in_parallel
from kiosk.evaluation.protocols import Protocol
from kiosk.evaluation.scoring import MAX_STRANGERS, Job, Method, run_job
from kiosk.evaluation.summary import Trials, flips, summarise
from kiosk.ink.errors import InkError
from kiosk.matching.pen.calibration import Calibration
from kiosk.matching.published import vatsa

SHIPPED_CALIBRATION_CORPUS = "SVC2004"


@dataclass(frozen=True)
class Finding:
    lines: Iterable[str]
    records: Sequence[Mapping[str, object]]


class Study:
    """Unless told otherwise, no writer is scored with a calibration fitted on that writer."""

    def __init__(
        self,
        corpus: Corpus,
        method: Method,
        calibration: Literal["shipped", "folds"] | None = None,
        cores: int | None = None,
    ) -> None:
        self._corpus, self._method, self._cores = corpus, method, cores
        fitted_here = corpus.layout == SHIPPED_CALIBRATION_CORPUS and not method.published
        self._folds = calibration == "folds" if calibration else fitted_here
        self.calibration = "shipped, and fitted on these writers" if fitted_here else "shipped"
        if self._folds:
            self.calibration = "fitted, with its thresholds, on the other folds of writers"
        self.runs: dict[str, Trials] = {}
        """Everything measured so far, by title."""

    def error_rates(self, protocols: Sequence[Protocol]) -> Iterator[Finding]:
        runs = self._run([replace(protocol, strangers=True) for protocol in protocols])
        for protocol, trials in runs.items():
            summary = summarise(trials)
            record = {"protocol": protocol.name, **asdict(summary)}
            yield Finding(tables.summary_lines(protocol.name, summary), [record])

    def conditions(self, protocols: Sequence[Protocol]) -> Iterator[Finding]:
        """Flipped verdicts are counted against the first protocol."""
        runs = self._run(protocols)
        summaries = {protocol.condition: summarise(trials) for protocol, trials in runs.items()}
        flipped = {p.condition: flips(runs[protocols[0]], runs[p]) for p in runs if p.queries}
        records = [
            {"protocol": p.name, "condition": p.condition, "flips": flipped.get(p.condition)}
            | asdict(summaries[p.condition])
            for p in runs
        ]
        yield Finding(tables.condition_lines(protocols[0].name, summaries, flipped), records)

    def table_one(self) -> Iterator[Finding]:
        [trials] = self._run([Protocol(accuracy_table.REFERENCES, strangers=True)]).values()
        choices: dict[str, Mapping[str, float] | None] = {"best in hindsight": None}
        if self._method.published:
            choices["the paper's own"] = vatsa.TABLE_THRESHOLDS
        for choice, thresholds in choices.items():
            rows = accuracy_table.accuracy_table(trials, thresholds)
            record = {"table1": {name: asdict(row) for name, row in rows.items()}}
            yield Finding(tables.accuracy_lines(choice, rows), [{"thresholds": choice, **record}])

    @cached_property
    def _held_out(self) -> list[Calibration]:
        return held_out(in_parallel(examples, self._corpus.writers, "Calibrating", self._cores))

    def _run(self, protocols: Sequence[Protocol]) -> dict[Protocol, Trials]:
        """Any protocol but the first is left out if nobody has enough signatures for it."""
        writers = self._corpus.writers
        jobs = [
            Job(
                writer,
                [other.genuine_files[0] for other in writers[:MAX_STRANGERS] if other != writer],
                protocols,
                self._method,
                self._held_out[place] if self._folds else None,
            )
            for place, writer in enumerate(writers)
        ]
        results = zip(*in_parallel(run_job, jobs, "Comparing", self._cores), strict=True)
        runs: dict[Protocol, Trials] = {
            protocol: {writer.id: own for writer, own in zip(writers, trials, strict=True)}
            for protocol, trials in zip(protocols, results, strict=True)
            if any(trials)
        }
        if protocols[0] not in runs:
            count = protocols[0].references
            raise InkError(f"nobody has a genuine signature to try beyond the {count} references")
        self.runs |= {f"{p.name} {p.condition}".strip(): trials for p, trials in runs.items()}
        return runs
