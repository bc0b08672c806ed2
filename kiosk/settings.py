"""The settings in config.toml. The root config.toml explains each one."""

import re
import tomllib
from difflib import get_close_matches
from functools import cached_property
from json import detect_encoding
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    ValidationError,
    ValidationInfo,
    model_validator,
)

if TYPE_CHECKING:
    from kiosk.matching.pen.calibration import Calibration

MAX_CONFIG_BYTES = 64 * 1024
# Reading a dotted key takes memory that grows with the square of its parts.
MAX_DOTS_IN_A_LINE = 1000
MAX_CALIBRATION_BYTES = 4 * 1024 * 1024
LONGEST_RETENTION_DAYS = 36_500
MAX_CONSENT_TEXT = 20_000
_BACKSLASH_HINT = r"; put a path with backslashes in single quotes, as in 'C:\kiosk\logo.png'"


def _not_a_boolean(value: object) -> object:
    if isinstance(value, bool):  # Pydantic would take it for 0 or 1.
        raise ValueError("must be a number, not true or false")
    return value


def _without_a_point(value: object) -> object:
    # Pydantic would take 1.000 for 1, though much of Europe writes a thousand so.
    if isinstance(value, float) or (isinstance(value, str) and "." in value):
        raise ValueError("must be a whole number in plain digits, with no point or separator")
    return value


def _beside_the_settings(name: object, info: ValidationInfo) -> object:
    """A relative path starts at the folder of config.toml, wherever the command is run."""
    if not isinstance(name, str):
        return name
    return Path(info.context or "") / Path(name).expanduser() if name else None


def _origin(text: str) -> str:
    origin = text.strip().lower().removesuffix("/")
    if not (found := re.fullmatch(r"(https?)://([a-z0-9.-]+|\[[0-9a-f:]+\])(:[0-9]+)?", origin)):
        raise ValueError('an origin is a scheme and a host, as in "https://bank.example"')
    # Browsers leave the default port out.
    return origin.removesuffix(":443" if found[1] == "https" else ":80")


def _colour(text: str) -> str:
    if not (found := re.fullmatch(r"#?((?:[0-9a-f]{3}){1,2})", text.strip().lower())):
        raise ValueError('a colour is written as in "#1d4fd0"')
    return "#" + "".join(digit * (6 // len(found[1])) for digit in found[1])


def _web_address(text: str) -> str:
    if text and not text.lower().startswith(("http://", "https://")):
        raise ValueError("must start with http:// or https://")
    return text


_ANY_CASE = BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word)
Whole = Annotated[int, BeforeValidator(_not_a_boolean), BeforeValidator(_without_a_point)]
Number = Annotated[float, BeforeValidator(_not_a_boolean)]
Share = Annotated[Number, Field(ge=0, le=1)]
File = Annotated[
    Path | None,
    BeforeValidator(_beside_the_settings),
    PlainSerializer(lambda path: str(path or "")),
]
ConsentText = Annotated[str, Field(max_length=MAX_CONSENT_TEXT)]
StrictnessName = Annotated[Literal["strict", "balanced", "lenient"], _ANY_CASE]


class SettingsError(ValueError):
    """A setting cannot be used. The message names the file, the key and the cause."""


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class DeviceSettings(Section):
    driver: Annotated[
        Literal["auto", "simulator", "serial", "hid", "evdev", "windows"], _ANY_CASE
    ] = "auto"
    port: str = ""
    protocol: Annotated[Literal["auto", "wacom4", "wacom5", "isdv4", "topaz"], _ANY_CASE] = "auto"
    model: Annotated[
        Literal["", "460", "462", "755", "755se", "57gc", "766", "766se"],
        BeforeValidator(lambda model: str(model).strip().lower()),
    ] = ""
    display: Annotated[Literal["auto", "yes", "no"], _ANY_CASE] = "auto"
    rotation: Literal[0, 90, 180, 270] = 0
    active_area: tuple[Share, Share, Share, Share] = (0.0, 0.0, 1.0, 1.0)

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        left, top, right, bottom = self.active_area
        if left >= right or top >= bottom:
            raise ValueError("active_area is [left, top, right, bottom] and must not be empty")
        if self.driver == "serial" and not self.port:
            raise ValueError('driver "serial" needs a port')
        return self


class Weights(Section):
    log_gabor: Share = 0.35
    euler: Share = 0.20
    ddm: Share = 0.45

    @model_validator(mode="after")
    def _add_up(self) -> Self:
        if abs((total := self.log_gabor + self.euler + self.ddm) - 1) > 1e-6:
            raise ValueError(f"the weights must add up to 1, not {total:g}")
        return self


class MatchingSettings(Section):
    strictness: StrictnessName = "balanced"
    calibration: File = None
    weights: Weights = Field(default_factory=Weights)

    @cached_property
    def site_calibration(self) -> "Calibration | None":
        """None stands for the shipped one."""
        if self.calibration is None:
            return None
        from kiosk.matching.pen.calibration import Calibration

        try:
            with self.calibration.open("rb") as file:
                return Calibration.from_json(file.read(MAX_CALIBRATION_BYTES))
        except OSError as error:
            raise ValueError(f"calibration {self.calibration}: {error.strerror}") from None
        except ValueError as error:
            raise ValueError(f"calibration {self.calibration}: {error}") from None

    @model_validator(mode="after")
    def _calibration_is_usable(self) -> Self:
        _ = self.site_calibration
        return self


class _CounterRules(Section):
    """The keys that [counter] in config.toml shares with the policy."""

    max_failures: Annotated[Whole, Field(ge=1, le=10)] = 3
    lock_minutes: Annotated[Number, Field(ge=0.5, le=1440)] = 5.0
    keep_tries_days: Annotated[Whole, Field(ge=1, le=LONGEST_RETENTION_DAYS)] = 90


class Policy(_CounterRules):
    """The rules that belong to the store. Each field is a key of `kiosk policy`."""

    strictness: StrictnessName = "balanced"
    keep_evidence_days: Annotated[Whole, Field(ge=1, le=LONGEST_RETENTION_DAYS)] = 2557
    ask_consent_again: bool = True
    enrol_in_passing: bool = False
    second_person: bool = False


class CounterSettings(_CounterRules):
    name: Annotated[str, Field(min_length=1, max_length=64)] = "counter"
    references: Annotated[Whole, Field(ge=3, le=10)] = 5
    learn: bool = True


class ScreenSettings(Section):
    fullscreen: Annotated[Literal["auto", "always", "never"], _ANY_CASE] = "auto"
    monitor: Annotated[Whole, Field(ge=0)] = 0
    language: str = "en"
    languages: tuple[str, ...] = ("en", "es", "fr", "de")
    idle_seconds: Annotated[Number, Field(ge=10, le=3600)] = 45.0
    admin_idle_seconds: Annotated[Number, Field(ge=10, le=3600)] = 120.0
    pause_seconds: Annotated[Number, Field(ge=0.5, le=60)] = 15.0


class TellerSettings(Section):
    request_seconds: Annotated[Number, Field(ge=5, le=3600)] = 120.0
    requests_per_minute: Annotated[Whole, Field(ge=1)] = 1200
    allowed_origins: tuple[Annotated[str, AfterValidator(_origin)], ...] = ()


class BranchSettings(Section):
    name: Annotated[str, Field(max_length=100)] = ""
    logo: File = None
    colour: Annotated[str, AfterValidator(_colour)] = "#1d4fd0"
    consent_text: ConsentText = ""
    consent_translations: dict[str, ConsentText] = Field(default_factory=dict)

    def consent_in(self, language: str) -> str:
        """The branch's own consent text, which is empty if it has none."""
        return self.consent_translations.get(language, self.consent_text).strip()


class DocumentSettings(Section):
    pkcs12: File = None
    pkcs12_password_file: File = None
    timestamp_url: Annotated[str, AfterValidator(_web_address)] = ""


class Settings(Section):
    device: DeviceSettings = Field(default_factory=DeviceSettings)
    matching: MatchingSettings = Field(default_factory=MatchingSettings)
    counter: CounterSettings = Field(default_factory=CounterSettings)
    screen: ScreenSettings = Field(default_factory=ScreenSettings)
    teller: TellerSettings = Field(default_factory=TellerSettings)
    branch: BranchSettings = Field(default_factory=BranchSettings)
    documents: DocumentSettings = Field(default_factory=DocumentSettings)


def load_settings(path: Path) -> Settings:
    """Read one file. What it leaves out keeps its default."""
    with path.open("rb") as file:
        content = file.read(MAX_CONFIG_BYTES + 1)
    if len(content) > MAX_CONFIG_BYTES:
        raise SettingsError(f"{path}: larger than the limit of {MAX_CONFIG_BYTES // 1024} KiB")
    if max(line.count(b".") for line in content.split(b"\n")) > MAX_DOTS_IN_A_LINE:
        raise SettingsError(f"{path}: a line is past the limit of {MAX_DOTS_IN_A_LINE:,} dots")
    try:
        values = tomllib.loads(content.decode(detect_encoding(content)))
        return Settings.model_validate(values, context=path.absolute().parent)
    except UnicodeError:
        raise SettingsError(f"{path}: not UTF-8 text, which TOML must be: save it so") from None
    except ValidationError as error:
        fault = error.errors()[0]
        key = ".".join(map(str, fault["loc"]))
        if fault["type"] == "extra_forbidden":
            raise SettingsError(f"{path}: {key}: no such setting{_suggestion(key)}") from None
        raise SettingsError(
            f"{path}: {key}: {fault['msg'].removeprefix('Value error, ')}"
        ) from None
    except (ValueError, RecursionError) as error:
        hint = _BACKSLASH_HINT if re.search(r"hex value|Unescaped|scalar value", str(error)) else ""
        raise SettingsError(f"{path}: not valid TOML: {error}{hint}") from None


def _keys(section: BaseModel, prefix: str = "") -> list[str]:
    keys = []
    for name, value in section:
        keys.append(prefix + name)
        if isinstance(value, BaseModel):
            keys += _keys(value, f"{prefix}{name}.")
    return keys


def _suggestion(key: str) -> str:
    # Only the last part of the key is compared, so that one under the wrong heading is found.
    known = {full.rpartition(".")[2]: full for full in reversed(_keys(Settings()))}
    close = get_close_matches(key.rpartition(".")[2].lower(), known, n=1)
    return f"; did you mean {known[close[0]]}?" if close else ""
