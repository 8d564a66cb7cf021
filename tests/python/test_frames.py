import unittest

import ash_lang
import numpy as np
import pandas as pd

same = ash_lang.run("forge same(x) { yield x; }").same


class Frames(unittest.TestCase):
    def test_each_kind_of_column(self):
        frame = pd.DataFrame(
            {
                "float": [0.5, np.nan],
                "int": [1, 2],
                "flag": [True, False],
                "text": ["a", None],
                "nullable": pd.array([3, None], "Int64"),
                "category": pd.Categorical(["x", None]),
                "date": pd.to_datetime(["2027-01-31", None]),
                "time": pd.to_datetime(["2027-01-31 09:30", "2027-02-01 00:00"]),
                "zoned": pd.to_datetime(["2027-01-31 09:30", None], utc=True),
                "month": pd.PeriodIndex(["2027-01", None], freq="M"),
                7: [0, 0],
            }
        )
        first, second = same(frame)
        self.assertEqual(list(first), [str(name) for name in frame.columns])
        times = ["2027-01-31", "2027-01-31 09:30:00", "2027-01-31 09:30:00+00:00", "2027-01"]
        self.assertEqual(list(first.values()), [0.5, 1, True, "a", 3, "x", *times, 0])
        self.assertTrue(np.isnan(second.pop("float")))
        self.assertEqual(list(second.values()), [2, False, *[None] * 4, "2027-02-01 00:00:00", None, None, 0])

    def test_an_index_is_kept_if_it_is_data(self):
        frame = pd.DataFrame({"id": ["a", "b"], "x": [1, 2]})
        self.assertEqual(same(frame[frame.x > 1]), [{"id": "b", "x": 2}])
        self.assertEqual(same(frame.set_index("id")), same(frame))
        self.assertEqual(same(frame.set_index("id", drop=False)), same(frame))
        dated = pd.DataFrame({"x": [1]}, pd.to_datetime(["2027-01-31"]))
        self.assertEqual(same(dated), [{"index": "2027-01-31", "x": 1}])
        self.assertEqual(len(same(frame[:0])), 0)

    def test_a_series_is_an_array(self):
        self.assertEqual(same(pd.Series([1, 2])).tolist(), [1, 2])
        self.assertEqual(same(pd.Index(["a"])), ["a"])

    def test_what_would_be_lost_is_refused(self):
        self.assertRaisesRegex(TypeError, "two columns named 'a'", same, pd.DataFrame([[1, 2]], columns=["a", "a"]))
        self.assertRaisesRegex(TypeError, r"x\[1\]\['id'\] is the integer", same, pd.DataFrame({"id": [1, 2**60 + 1]}))
        waits = pd.DataFrame({"wait": pd.to_timedelta([1], "D")})
        self.assertRaisesRegex(TypeError, r"x\[0\]\['wait'\] is of type Timedelta", same, waits)
