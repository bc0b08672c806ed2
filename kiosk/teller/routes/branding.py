"""The branch's name, colour and logo. They need no token, because the sign-in form shows them."""

from io import BytesIO
from pathlib import Path

from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel

from kiosk.pictures.logo import open_logo
from kiosk.teller.dependencies import TheCounter
from kiosk.teller.responses import Png

_LOGO_SIZE = 480, 96

router = APIRouter(include_in_schema=False)


class Branding(BaseModel):
    name: str
    colour: str
    has_logo: bool
    sandbox: bool


def logo_png(file: Path | None) -> bytes | None:
    """Drawn afresh, so that a mistaken setting cannot publish a file that is no picture."""
    if file is None:
        return None
    logo, png = open_logo(file), BytesIO()
    logo.thumbnail(_LOGO_SIZE)
    logo.save(png, "PNG")
    return png.getvalue()


@router.get("/branding")
async def branding(counter: TheCounter) -> Branding:
    branch = counter.settings.branch
    return Branding(
        name=branch.name, colour=branch.colour, has_logo=bool(branch.logo), sandbox=counter.test
    )


@router.get("/logo.png")
async def logo(request: Request) -> Png:
    if request.app.state.logo is None:
        raise HTTPException(404, "the branch has no logo")
    return Png(request.app.state.logo)
