"""The practice page and the OpenAPI page, with nothing from another host."""

from pathlib import Path

from fastapi import APIRouter, FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

PAGE = Path(__file__).parent.parent / "page"
router = APIRouter(include_in_schema=False)


@router.get("/")
async def practice() -> FileResponse:
    return FileResponse(PAGE / "index.html")


@router.get("/docs")
async def documentation() -> FileResponse:
    return FileResponse(PAGE / "docs.html")


def mount_files(app: FastAPI) -> None:
    app.mount("/static", StaticFiles(directory=PAGE))
    app.mount("/swagger", StaticFiles(packages=[("fastapi_offline", "static")]))
