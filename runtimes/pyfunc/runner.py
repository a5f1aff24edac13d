"""Calls one function. The request is JSON on stdin, and the reply JSON on stdout."""
import sys

del sys.path[0]  # The project's own json.py must not stand in for ours.

import importlib
import json
import os
import sysconfig
import traceback


class Failure(Exception):
    """A fault in how the function was named, or in what it returned."""


def load(path):
    module, _, name = path.partition(":")
    try:
        found = importlib.import_module(module)
    except ModuleNotFoundError as error:
        if not (module + ".").startswith((error.name or "") + "."):
            raise
        raise Failure(f"There is no module {error.name!r} in {os.getcwd()}, or installed for {sys.executable}.")
    for part in name.split("."):
        if not hasattr(found, part):
            raise Failure(f"The module {module!r} has no {name!r}.")
        found = getattr(found, part)
    if not callable(found):
        raise Failure(f"{path} is not a function.")
    return found


def call(request):
    path = request["path"]
    returned = load(path)(request["state"], request["config"])
    if hasattr(returned, "__await__"):
        import asyncio  # It takes longer than all the rest.

        async def wait():
            return await returned

        returned = asyncio.run(wait())
    if not isinstance(returned, dict):
        raise Failure(f"{path} returned {type(returned).__name__}, and not a dict.")
    try:
        return json.dumps({"returned": returned}, allow_nan=False, ensure_ascii=False, separators=(",", ":"))
    except (TypeError, ValueError, RecursionError) as error:
        raise Failure(f"{path} returned what JSON can't hold: {error}.")


def describe(error):
    """Names the exception, and the last line of the user's own code that it passed."""
    if isinstance(error, Failure):
        return str(error)
    text = f"{type(error).__name__}: {error}".rstrip(": ")
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith("<")]
    libraries = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
    own = [frame for frame in frames if not frame.filename.startswith(libraries)]
    if not own:
        return text
    return f"{os.path.basename(own[-1].filename)}, line {own[-1].lineno}: {text}"


def main():
    request = json.loads(sys.stdin.buffer.read())
    reply = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever the function prints, from C or a child too, goes to stderr.
    for stream in sys.stdout, sys.stderr:
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    sys.path.insert(0, os.getcwd())
    try:
        text = call(request)
    except BaseException as error:  # SystemExit too.
        text = json.dumps({"error": describe(error)})
    reply.write(text.encode("utf-8", "replace"))
    reply.close()


main()
