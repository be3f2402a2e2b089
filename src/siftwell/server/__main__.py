"""Prints the OpenAPI document, from which the studio's types are generated."""

import json

from siftwell.server.app import create_app

if __name__ == "__main__":
    print(json.dumps(create_app().openapi(), indent=2))
