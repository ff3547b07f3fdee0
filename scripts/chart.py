"""Draws compile times as an SVG chart: a dot for each module, and a panel for each target."""

import math
from pathlib import Path

SIDE, MARGIN = 330, 60
# The axes run from 10 µs to 1 s.
TICKS = ("10 µs", "100 µs", "1 ms", "10 ms", "100 ms", "1 s")


def place(microseconds: float) -> float:
    return (math.log10(microseconds) - 1) / (len(TICKS) - 1) * SIDE


def label(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{text}</text>'


def draw_panel(title: str, times: list[tuple[float, float]]) -> list[str]:
    """The origin is at the bottom left."""
    parts = [label(SIDE / 2, -SIDE - 12, title), label(SIDE / 2, 36, "Mesa")]
    parts.append(f'<g transform="rotate(-90)">{label(SIDE / 2, -46, "Tepui")}</g>')
    for power, tick in enumerate(TICKS, 1):
        at = place(10**power)
        parts.append(f'<path d="M{at:.0f} 0v-{SIDE}M0 {-at:.0f}h{SIDE}" stroke="#ddd"/>')
        parts += [label(at, 16, tick), label(-4, 4 - at, tick, "end")]
    dots = "".join(f"M{place(mesa):.0f} {-place(tepui):.0f}h0" for tepui, mesa in times)
    parts.append(f'<path d="{dots}" stroke="#1769aa" stroke-width="2.5" stroke-linecap="round"/>')
    for ratio, name in ((1, "as fast"), (4, "4x")):
        start = place(10 * ratio)
        end = start - SIDE
        parts.append(f'<path d="M{start:.0f} 0L{SIDE} {end:.0f}" stroke="#c62828"/>')
        parts.append(label(SIDE - 22, end + 16, name, "end"))
    return parts


def write_chart(path: Path, panels: dict[str, list[tuple[float, float]]]) -> None:
    """Each pair is Tepui's and Mesa's time for a module."""
    step = SIDE + MARGIN + 20
    size = f'width="{step * len(panels)}" height="{step}"'
    font = 'font-family="sans-serif" font-size="11"'
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>']
    parts.append(f'<rect {size} fill="white"/>')
    for index, (title, times) in enumerate(panels.items()):
        origin = f"translate({index * step + MARGIN} {SIDE + 32})"
        parts += [f'<g transform="{origin}">', *draw_panel(title, times), "</g>"]
    path.write_text("\n".join(parts) + "\n</svg>\n", encoding="utf-8")
