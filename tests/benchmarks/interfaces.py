"""Pages and formats, each through Python and through the command."""

import treeviz
from peers import TREEVIZ, fitted
from timing import medians, program


def interfaces(seed, folder):
    small, large, other = (folder / f"{name}.json" for name in ("small", "large", "other"))
    for path, nodes in ((small, 31), (large, 511), (other, 15)):
        path.write_text(treeviz.load(fitted(nodes, seed)[0]).to_json(), "utf-8")
    print("| Job, ms | Python, 31 nodes | Command, 31 | Python, 511 | Command, 511 |")
    print("|---|--:|--:|--:|--:|")
    for job, format, options in (
        ("PPTX", "pptx", {}),
        ("TikZ", "tex", {}),
        ("EPS", "eps", {}),
        ("PDF in a column", "pdf", {"size": "3.4x2.6"}),
        ("PDF on a slide, in Chinese", "pdf", {"size": "slide", "language": "zh"}),
        ("Text, folded to 21 nodes", "txt", {"max_nodes": 21}),
        ("SVG, beside a smaller tree", "svg", {"compare": other}),
    ):
        output = folder / f"tree.{format}"
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
        times = [
            time
            for path in (small, large)
            for time in medians(
                lambda p=path, o=output, k=options: treeviz.save(p, o, **k),
                lambda p=path, o=output, f=flags: program(TREEVIZ, "draw", p, "-o", o, *f),
            )
        ]
        print(f"| {job} | " + " | ".join(f"{time * 1e3:,.0f}" for time in times) + " |", flush=True)
