"""Draws the README's picture from simulated data: `picture.py FILE`."""

import sys

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from PIL import Image

import osre


def draw(path: str) -> None:
    random = np.random.default_rng(4)
    x = pd.DataFrame(random.uniform(-2, 2, (250, 1000))).add_prefix("gene ")
    bent = np.sin(1.5 * x["gene 310"])
    straight = 0.7 * x["gene 120"] - 0.6 * x["gene 560"] + 0.55 * x["gene 780"]
    y = bent + straight + 0.7 * random.normal(size=len(x))

    figure = Figure(figsize=(11, 3.5), dpi=110, layout="constrained")
    left, middle, right = figure.subplots(1, 3)
    osre.screen_gcps(x, y, fdr=0.05).plot(left, top=4).set_title("Screen 1,000 columns of 250 rows", loc="left", pad=20)
    osre.fit_linear(x, y).plot(middle, top=8).set_title("95% intervals, given all columns", loc="left", pad=20)
    osre.fit_additive(x, y).plot_curve("gene 310", right).set_title("A smooth effect, with bands", loc="left", pad=20)
    figure.savefig(path)
    Image.open(path).convert("RGB").quantize(64, Image.Quantize.FASTOCTREE).save(path, optimize=True)


if __name__ == "__main__":
    draw(sys.argv[1])
