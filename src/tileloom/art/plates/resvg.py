"""The call to resvg. Run as a script, it turns an SVG on standard input into a PNG.

A few bytes of SVG can ask resvg for a terabyte or an hour, and it aborts the process that it
runs in. Drawings that could do so are therefore drawn by that script, which imports little else.
"""

import subprocess
import sys

MAX_SECONDS = 10
MAX_MEMORY = 2**31


def to_png(svg: str) -> bytes:
    import resvg_py

    return bytes(resvg_py.svg_to_bytes(svg, dpi=96, skip_system_fonts="<text" not in svg))


def to_png_apart(svg: str) -> bytes | None:
    """The same in a process of its own, or None if that fails or passes the limits."""
    if getattr(sys, "frozen", False) or not sys.executable:  # It would start the game again.
        raise ValueError("a bundled program draws no patterns, markers, dashes or filters but blur")
    command = [sys.executable, "-P", __file__]
    try:
        return subprocess.check_output(
            command, input=svg.encode(), stderr=subprocess.DEVNULL, timeout=MAX_SECONDS
        )
    except subprocess.SubprocessError:
        return None


if __name__ == "__main__":
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if resource.getrlimit(resource.RLIMIT_AS)[0] == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
    sys.stdout.buffer.write(to_png(sys.stdin.buffer.read().decode()))
