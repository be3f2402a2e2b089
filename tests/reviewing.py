"""What the tests of review sets share."""

from harness import NOW, write_sources, write_workflow

import siftwell
from siftwell.access import roles, users
from siftwell.access.tables import users as user_table
from siftwell.catalog import database, spaces

RULES = [{"name": "positive", "check": "amount > 0"}, {"name": "once", "unique": ["invoice"]}]


def add_users(*names):
    """Consumers of the default space, who cannot sign in."""
    with database.writing() as db:
        for name in names:
            flags = {"administrator": False, "disabled": False}
            db.execute(user_table.insert(), {"name": name, "full_name": "", "password_hash": "", "rights": [], **flags})
            roles.assign(db, spaces.get(db, None), roles.holder(db, "user", users.named(db, name).id), "consumer")


def intake(folder, text, rules=RULES, *, send=None, more=None, top=None, now=NOW, port="failing", correct=True):
    """Corrects and validates these rows, and sends those that fail to the set `invoices`."""
    sending = {"type": "send_to_review", "input": f"checked.{port}", "review_set": "invoices", "key": "invoice"}
    steps = write_sources(folder, {"in": text}) | {
        "corrected": {"type": "apply_corrections", "input": "in", "review_set": "invoices"},
        "checked": {"type": "validate", "input": "corrected" if correct else "in", "rules": rules},
        "send": sending | (send or {}),
    }
    for name, settings in (more or {}).items():
        steps[name] = settings and steps.get(name, {}) | settings
    flow = write_workflow(folder, {name: step for name, step in steps.items() if step}, **(top or {}))
    return siftwell.run(flow, outputs=["checked.passing"], now=now)


def deliver(folder, *, read=None, commit=None, **options):
    """Writes the approved rows to fixed.csv, and commits them."""
    steps = {
        "approved": {"type": "read_reviewed", "review_set": "invoices", **(read or {})},
        "plain": {"type": "transform", "input": "approved", "drop": ["review_id", "review_version"]},
        "fixed": {"type": "export", "input": "plain", "file": "fixed.csv", "overwrite": True},
        "commit": {"type": "commit_reviewed", "input": "approved", "review_set": "invoices", **(commit or {})},
    }
    siftwell.run(write_workflow(folder, steps), **options)
    return (folder / "fixed.csv").read_text()


def notes(result):
    return " ".join(note.text for note in result.notes)


def failed(row):
    return [problem.rule or problem.message for problem in row.problems]
