"""The application. A router that needs something started and stopped is made with `APIRouter(lifespan=...)`."""

import pkgutil
import secrets
from collections.abc import Collection
from importlib import import_module

from fastapi import FastAPI

import siftwell
from siftwell.access.signing_in import Doorkeeper
from siftwell.server import errors, odata, routers, studio
from siftwell.server.guard import Guard


def create_app(hosts: Collection[str] = ()) -> FastAPI:
    """`hosts` are the names that it answers to, besides those of the loopback address."""
    app = FastAPI(
        title="Siftwell",
        version=siftwell.__version__,
        openapi_url="/api/openapi.json",
        docs_url=None,  # these pages would load scripts from other hosts
        redoc_url=None,
        responses={"4XX": {"model": errors.Failure, "description": "What is wrong, and what would settle it."}},
        exception_handlers=dict.fromkeys(errors.HANDLED, errors.handle),
    )
    app.state.setup_token = secrets.token_urlsafe(32)
    app.state.doorkeeper = Doorkeeper()
    for module in pkgutil.iter_modules(routers.__path__):
        if not module.name.startswith("_"):
            app.include_router(import_module(f"{routers.__name__}.{module.name}").router, prefix="/api")
    app.include_router(odata.router)
    app.router.default = studio.serve
    app.add_middleware(Guard, hosts=hosts)
    return app
