import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from claimdash.charts.exploring.patterns import group_charts
from claimdash.errors import ClaimdashError
from claimdash.exploring.patterns.groups import find_groups
from claimdash.exploring.patterns.tables import group_table, outcome_mix
from claimdash.reading import from_frame


def planted(count, seed, rows=2_000):
    rng = np.random.default_rng(seed)
    group = rng.choice(count, rows, p=rng.dirichlet(np.full(count, 12)))
    covers = np.array(list("ABCDEF"))
    frame = pd.DataFrame(
        {
            "Claim Number": [f"C{number:06}" for number in range(rows)],
            "Paid": np.exp(5 + 1.2 * rng.permutation(count)[group] + rng.normal(0, 0.25, rows)).round(2),
            "Vehicle Age": (3 + 5 * rng.permutation(count)[group] + rng.normal(0, 1, rows)).round(1),
            "Cover": np.where(rng.random(rows) < 0.9, covers[group], rng.choice(covers[:count], rows)),
            "Loss Date": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(900, size=rows), "D"),
            "Sex": rng.choice(["F", "M"], rows),
            "Branch": rng.choice(["North", "South", "East"], rows),
            "Noise": rng.normal(size=rows),
        }
    )
    return frame, group


@pytest.mark.parametrize(("count", "seed"), [(2, 0), (3, 1), (4, 2), (6, 3)])
def test_planted_groups_are_recovered_among_noise(count, seed):
    frame, group = planted(count, seed)
    found = find_groups(from_frame(frame))
    assert found.real
    assert adjusted_rand_score(group, found.labels) >= 0.9
    named = {trait.condition.column for traits in found.traits for trait in traits}
    assert named and named <= {"Paid", "Vehicle Age", "Cover"}


def test_shuffled_columns_have_no_groups():
    frame, _ = planted(4, 0)
    rng = np.random.default_rng(0)
    table = from_frame(frame.apply(lambda cells: rng.permutation(cells.to_numpy())))
    assert not find_groups(table).real
    assert "no distinct groups" in group_charts(table)[0].title
    assert len(find_groups(table, None, 3).names) == 3
    assert "not distinct" in group_charts(table, None, 3)[0].title


def test_a_gap_in_one_number_makes_groups_among_noise():
    rng = np.random.default_rng(1)
    group = rng.integers(2, size=1_000)
    frame = pd.DataFrame({"Age": rng.normal(25 + 30 * group, 3), "Noise": rng.normal(size=1_000)})
    assert adjusted_rand_score(group, find_groups(from_frame(frame)).labels) >= 0.9


def test_one_correlated_cloud_has_no_groups():
    rng = np.random.default_rng(0)
    cloud = rng.normal(size=(2_000, 1)) + 0.5 * rng.normal(size=(2_000, 4))
    assert not find_groups(from_frame(pd.DataFrame(cloud, columns=list("abcd")))).real


def test_sizes_money_and_outcomes_equal_a_plain_count():
    frame, _ = planted(3, 1)
    frame.loc[0, "Paid"] = 1e12
    table = from_frame(frame)
    found = find_groups(table, "Sex")
    totals = frame["Paid"][1:].groupby(found.labels[1:]).sum()
    assert group_table(table, found)["Share of Paid"].tolist() == pytest.approx(
        (totals / totals.sum()).tolist()
    )
    assert "leave out" in group_charts(table, "Sex")[0].caption
    mix = outcome_mix(table, found, "Sex").pivot(index="Group", columns="Outcome", values="Claims")
    assert (mix.to_numpy() == pd.crosstab(found.labels, frame["Sex"]).to_numpy()).all()


def test_too_few_rows_are_refused():
    with pytest.raises(ClaimdashError, match="at least 50 rows"):
        find_groups(from_frame(planted(2, 0, rows=20)[0]))
