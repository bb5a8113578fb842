"""The R package beside the other front ends, and the manual's R."""

import re
import subprocess
from pathlib import Path

import helpers
import numpy as np
import planted
import pytest
from helpers import BUILD, ROOT


def in_r(code):
    Path("script.R").write_text(f"library(planted)\n{code}")
    return subprocess.check_output(["Rscript", "script.R"], text=True)


def numbers(text):
    return [float(word) for word in text.split()]


@pytest.mark.filterwarnings("ignore::planted.PlantedWarning")
def test_one_seed_gives_the_same_numbers_in_c_the_command_python_and_r():
    drawn = planted.simulate("index", link="t^2", dim=12, samples=300, label_noise=0.5, seed=7)
    np.save("table.npy", table := np.c_[drawn.X, drawn.y].astype(float))
    python = [
        *planted.SingleIndexRegressor(random_state=3).fit(table[:, :-1], table[:, -1]).direction_,
        *planted.SpikeRecovery(random_state=3).fit(table).estimate_,
    ]
    helpers.planted("spike table.npy --seed 3 --out spike.npy")
    command = [
        *helpers.planted("index table.npy --target y --seed 3")["direction"],
        *np.load("spike.npy"),
    ]
    source, link = ROOT / "tests/installed/both_jobs.c", f"-Wl,-rpath,{BUILD}"
    subprocess.run(["cc", source, f"-I{ROOT}/include", f"-L{BUILD}", "-lplanted", link], check=True)
    c = numbers(subprocess.check_output(["./a.out", "table.npy", "3"], text=True))
    r = in_r("""
        table <- simulate_index("t^2", 12, samples = 300, label_noise = 0.5, seed = 7)$data
        fit <- single_index(y ~ ., table, seed = 3)
        cat(sprintf("%.17g", c(coef(fit), spike(table, seed = 3)$report$estimate)))""")
    assert c == command == python == numbers(r)


def test_r_and_the_command_read_each_others_models():
    cohort = ROOT / "examples/data/cohort.csv"
    flags = (
        "--target admissions --family poisson --offset log_years --linear treated --factors stage"
    )
    helpers.planted("index", cohort, flags, "--groups clinic --out command.json")
    ours, theirs = np.split(
        np.array(
            numbers(
                in_r(f"""
        cohort <- transform(read.csv("{cohort}"), stage = factor(stage))
        fit <- single_index(admissions ~ . - log_years - clinic, cohort, poisson,
                            offset = log_years, linear = ~treated, groups = clinic)
        write_model(fit, "r.json")
        cat(sprintf("%.17g", c(fitted(fit), predict(read_model("command.json"), cohort))))""")
            )
        ),
        2,
    )
    assert helpers.planted("predict r.json", cohort)["prediction"] == pytest.approx(ours, rel=1e-12)
    assert theirs == pytest.approx(ours, rel=1e-12)


@pytest.mark.parametrize("page", ["README.md", "docs/r.md"])
def test_the_manuals_examples_print_what_their_comments_say(page):
    Path("examples").symlink_to(ROOT / "examples")
    code = "\n".join(re.findall(r"```r\n(.*?)```", (ROOT / page).read_text(), re.S))
    printed, promised = in_r(code), re.findall(r"  # (.*)", code)
    assert promised and all(text in printed for text in promised), printed
