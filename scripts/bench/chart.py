"""Draw docs/images/performance.svg from the table of targets in docs/measurements.md."""

import re
from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"
ROW = re.compile(r"(?m)^\| ([^|]+) \| [^|]+ \| ([^|:]+):[^|]+ \| ([\d.]+) \| ([\d.]+) \| (yes|\*\*no\*\*) \|$")
LEFT, SCALE, STEP = 500, 90, 24


def chart(rows: list[tuple[str, ...]]) -> str:
    height = STEP * len(rows) + 50
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 920 {height}" font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="{LEFT}" y="20" font-weight="bold">Ours ÷ theirs. Shorter is better; the tick is the target.</text>',
    ]
    for number, (what, against, ratio, target, met) in enumerate(rows):
        y, bar, tick = 36 + number * STEP, float(ratio) * SCALE, float(target) * SCALE
        label = escape(f"{what} ÷ {against}".replace("`", ""))
        colour = "#4f46e5" if met == "yes" else "#d97706"
        parts += [
            f'<text x="{LEFT - 10}" y="{y + 12}" text-anchor="end">{label}</text>',
            f'<rect x="{LEFT}" y="{y}" width="{bar:.0f}" height="16" fill="{colour}"/>',
            f'<rect x="{LEFT + tick:.0f}" y="{y - 2}" width="2" height="20"/>',
            f'<text x="{LEFT + max(bar, tick) + 8:.0f}" y="{y + 12}">{ratio}</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])


if __name__ == "__main__":
    found = ROW.findall((DOCS / "measurements.md").read_text(encoding="utf-8"))
    (DOCS / "images/performance.svg").write_text(chart(found), encoding="utf-8")
