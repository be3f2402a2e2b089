"""Print the server's OpenAPI description, from which the studio's types are made."""

import json

from siftwell.server.app import create_app

print(json.dumps(create_app().openapi()))
