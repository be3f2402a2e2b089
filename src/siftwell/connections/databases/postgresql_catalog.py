"""The questions that are put to PostgreSQL's own tables."""

RELATION = """
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND
"""
OWN_SCHEMAS = "n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'"
SCHEMAS = f"SELECT nspname::text FROM pg_namespace n WHERE {OWN_SCHEMAS} AND has_schema_privilege(oid, 'USAGE')"
# The bits 7 mean BEFORE INSERT FOR EACH ROW. To count what such a trigger leaves out takes a temporary table.
FACTS = """
    SELECT c.oid::int8, nspname::text, relkind IN ('r', 'p') AND NOT (relrowsecurity OR relhasrules),
        EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgtype & 7 = 7)
            AND has_database_privilege(current_database(), 'TEMP')
"""
# The type that a domain stands for. It is named without a length, since a cast to one cuts without a word.
_BASE = """
    CROSS JOIN LATERAL (
        WITH RECURSIVE chain AS (
            SELECT a.atttypid AS oid, a.atttypmod AS modifier
            UNION ALL SELECT typbasetype, typtypmod FROM chain JOIN pg_type USING (oid) WHERE typtype = 'd'
        )
        SELECT format('%I.%s', nspname, CASE nspname WHEN 'pg_catalog' THEN typname ELSE quote_ident(typname) END)
            AS name, modifier
        FROM chain JOIN pg_type USING (oid) JOIN pg_namespace n ON n.oid = typnamespace WHERE typtype <> 'd'
    ) base
"""
_TYPE = "format_type(atttypid, atttypmod), base.name, base.modifier"
OF_TABLE = f"""
    SELECT attname::text, {_TYPE}, attnotnull, attgenerated <> '' OR attidentity = 'a', atthasdef OR attidentity <> '',
        (SELECT array_position(conkey, attnum) FROM pg_constraint WHERE conrelid = attrelid AND contype = 'p')
    FROM pg_attribute a {_BASE} WHERE attrelid = {{oid}} AND attnum > 0 AND NOT attisdropped ORDER BY attnum
"""
OF_TYPES = f"""
    SELECT {_TYPE}
    FROM (SELECT *, -1 AS atttypmod FROM unnest(({{oids}})) WITH ORDINALITY AS listed(atttypid, place)) a {_BASE}
    ORDER BY place
"""
FOLLOWERS = """
    SELECT nspname::text, relname::text, attname::text
    FROM pg_constraint JOIN pg_class c ON c.oid = conrelid JOIN pg_namespace n ON n.oid = relnamespace
        JOIN pg_attribute ON attrelid = conrelid AND attnum = conkey[1]
    WHERE confdeltype IN ('c', 'n', 'd') AND conparentid = 0 AND confrelid =
"""
SELF_REFERENCES = """
    SELECT array_agg(a.attname::text ORDER BY place), array_agg(b.attname::text ORDER BY place)
    FROM pg_constraint k CROSS JOIN unnest(conkey, confkey) WITH ORDINALITY AS pair(referring, referred, place)
        JOIN pg_attribute a ON (a.attrelid, a.attnum) = (conrelid, referring)
        JOIN pg_attribute b ON (b.attrelid, b.attnum) = (conrelid, referred)
    WHERE conrelid = {oid} AND confrelid = conrelid GROUP BY k.oid
"""
# The transactions that write to a table which this one has read. The server's own tables have ids below 16384.
WRITERS = """
    SELECT theirs.virtualtransaction FROM pg_locks theirs JOIN pg_locks ours USING (database, relation)
    WHERE ours.pid = pg_backend_pid() AND relation >= 16384 AND theirs.mode = 'RowExclusiveLock'
"""
