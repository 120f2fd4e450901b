"""Real SQLite, DuckDB and PostgreSQL, each of which selects an expression over a frame."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pytest

TYPES = {"f": "DOUBLE PRECISION", "i": "BIGINT", "b": "BOOLEAN"}


class Database:
    def __init__(self, dialect, cursor):
        self.dialect, self.cursor = dialect, cursor

    def fill(self, frame, keeps_nan=False):
        """As the table `rows`, whose column `place` keeps their order."""
        frame = frame.assign(place=range(len(frame)))
        names = ['"' + name.replace('"', '""') + '"' for name in frame]
        types = [TYPES.get(dtype.kind, "TEXT") for dtype in frame.dtypes]
        self.cursor.execute("DROP TABLE IF EXISTS rows")
        self.cursor.execute(f"CREATE TABLE rows ({', '.join(map(' '.join, zip(names, types)))})")
        columns = [
            [
                None if pd.isna(cell) and not (keeps_nan and kind != "TEXT") else cell
                for cell in frame[name].tolist()
            ]
            for name, kind in zip(frame, types)
        ]
        if self.dialect == "sqlite":
            self.cursor.executemany(
                f"INSERT INTO rows VALUES ({','.join('?' * len(names))})", zip(*columns)
            )
            return
        mark = "?" if self.dialect == "duckdb" else "%s"
        lists = ", ".join(f"UNNEST(CAST({mark} AS {kind}[]))" for kind in types)
        self.cursor.execute(f"INSERT INTO rows SELECT {lists}", columns)

    def query(self, text):
        self.cursor.execute(text)
        return self.cursor.fetchall()

    def select(self, expression):
        return [row[0] for row in self.query(f"SELECT {expression} FROM rows ORDER BY place")]


@contextmanager
def postgres():
    """A server of its own, on a socket in a folder of its own."""
    import pg8000.dbapi

    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
    if not (initdb := next(filter(None, found), None)):
        pytest.skip("PostgreSQL is not installed")
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    with TemporaryDirectory() as folder:

        def call(program, *arguments):
            command = [Path(initdb).with_name(program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        if user:
            shutil.chown(folder, user)
        call("initdb", "-U", "tester", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        call("pg_ctl", "-l", f"{folder}/log", "-o", f"-k {folder} -h '' -F", "-w", "start")
        try:
            socket = f"{folder}/.s.PGSQL.5432"
            with closing(
                pg8000.dbapi.connect("tester", database="postgres", unix_sock=socket)
            ) as connection:
                connection.autocommit = True
                yield connection
        finally:
            call("pg_ctl", "-m", "immediate", "stop")


@contextmanager
def opened(dialect):
    connect = {
        "sqlite": lambda: closing(sqlite3.connect(":memory:")),
        "duckdb": lambda: closing(pytest.importorskip("duckdb").connect()),
        "postgres": postgres,
    }
    with connect[dialect]() as connection:
        yield Database(dialect, connection.cursor())
