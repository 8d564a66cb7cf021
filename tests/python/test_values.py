import collections
import datetime
import decimal
import fractions
import pathlib
import unittest

import ash_lang
import numpy as np

script = ash_lang.run("""
    local kept = none;
    forge same(x) { yield x; }
    forge show(x) { yield to_json(x); }
    forge grow(x) { push(x[0], 1); yield to_json(x); }
    forge types(xs) { yield map(xs, forge(x) { yield type(x) + type(-x); }); }
    forge nested(n) { local x = "leaf"; each i in range(n) { x = [x]; } yield x; }
    forge doubled(n) { local x = 1; each i in range(n) { x = [x, x]; } yield x; }
    forge circle() { local x = {"a": [1]}; push(x.a, x); yield x; }
    forge row_circle() { local x = []; push(x, x); yield x; }
    forge byte() { yield chr(255); }
""")


def show(value):
    return script.show(value).replace(" ", "")


class Crossing(unittest.TestCase):
    def test_plain_values_come_back_as_they_went(self):
        for value in (None, True, 1.5, float("inf"), "", "é\0𝄞", [True, False], ["a", None, 1.0], {"b": {}, "a": "x"}):
            self.assertEqual(repr(script.same(value)), repr(value))
        self.assertEqual(repr(script.same(-0.0)), "-0.0")
        self.assertEqual(script.same(script.byte()), "\udcff")
        many = {str(i): float(i) for i in range(200)}
        self.assertEqual(list(script.same(many).items()), list(many.items()))

    def test_other_kinds_of_value(self):
        ordered = collections.OrderedDict(a=1, b=2)
        ordered.move_to_end("a")
        given = [range(2), fractions.Fraction(1, 4), decimal.Decimal("0.5"), pathlib.Path("a/b"), ordered]
        self.assertEqual(show(given), '[[0,1],0.25,0.5,"a/b",{"b":2,"a":1}]')
        scalars = [np.int8(1), np.float32(0.5), np.longdouble(2), np.bool_(True), np.array(3.0), np.str_("s")]
        self.assertEqual(show(scalars), '[1,0.5,2,true,3,"s"]')
        dates = [datetime.date(2027, 1, 31), datetime.datetime(2027, 1, 31, 9, 30), np.datetime64("2027-02-01T00:00")]
        self.assertEqual(script.same(dates), ["2027-01-31", "2027-01-31 09:30:00", "2027-02-01"])

    def test_arrays_of_any_real_type_and_layout(self):
        for kind in ("f8", ">f8", "f4", "f2", "g", "i1", "u2", "i4", "i8", ">u8"):
            whole = np.arange(24).reshape(2, 3, 4).astype(kind)
            for array in (whole, whole.T, whole[::-1, 1:, ::2], whole[0, 0], np.broadcast_to(whole[0, 0], (5, 4))):
                back = script.same(array)
                self.assertEqual((back.dtype, back.shape), (np.float64, array.shape))
                self.assertEqual(back.tolist(), array.tolist())
        unaligned = np.frombuffer(b"\0" + np.arange(3.0).tobytes(), offset=1)
        self.assertEqual(show(unaligned), "[0,1,2]")
        self.assertEqual(script.same(np.zeros((2, 0))).shape, (2, 0))
        self.assertEqual(script.same(np.array([True, False])), [True, False])
        self.assertEqual(show(np.ma.array([1.0, 2.0], mask=[False, True])), "[1,null]")
        self.assertEqual(show(np.array([(1, "a")], dtype=[("n", "i4"), ("s", "U1")])), '[{"n":1,"s":"a"}]')

    def test_long_arrays_are_whole(self):
        numbers = np.arange(1_000_003.0)
        self.assertTrue(np.array_equal(script.same(numbers), numbers))
        self.assertTrue(np.array_equal(script.same(numbers[::-3]), numbers[::-3]))
        self.assertEqual(script.same([*numbers.tolist(), "end"])[-2:], [1_000_002, "end"])

    def test_long_rows_can_grow_and_outlive_their_neighbours(self):
        rows = np.arange(3_000_000.0).reshape(2, 750, 2000)
        keeper = ash_lang.run("""
            local kept = [];
            forge keep(rows) { push(kept, rows[1][700]); push(kept, push(rows[0][3], 1)); yield rows[1]; }""")
        for given in (rows, rows, np.asfortranarray(rows)):
            self.assertTrue(np.array_equal(keeper.keep(given), rows[1]))
        self.assertEqual([row.tolist() for row in keeper.kept], [rows[1, 700].tolist(), [*rows[0, 3], 1]] * 3)

    def test_only_equal_rows_of_numbers_are_one_array(self):
        self.assertEqual(script.same([[1, 2], (3, 4)]).tolist(), [[1, 2], [3, 4]])
        self.assertEqual([row.tolist() for row in script.same([[1], [2, 3]])], [[1], [2, 3]])
        self.assertEqual(script.same([[1, 2], [3, None]])[1], [3, None])
        self.assertEqual(script.same([1, True]), [1, True])

    def test_a_payload_is_no_pointer(self):
        bits = [top << 48 | 0x1000 for top in (*range(0x7FF1, 0x8000), *range(0xFFF1, 0x10000))]
        nans = np.array(bits, np.uint64).view(np.float64)
        for given in (nans, nans[::-1], nans.tolist(), nans.astype(">f8")):
            self.assertEqual(set(script.types(given)), {"numbernumber"})

    def test_values_are_copies_and_keep_their_sharing(self):
        row = []
        self.assertEqual(script.grow([row, row]).replace(" ", ""), "[[1],[1]]")
        self.assertEqual(row, [])
        self.assertEqual(script.grow([(), ()]).replace(" ", ""), "[[1],[]]")
        huge = script.doubled(200)
        self.assertIs(huge[0], huge[1])


class Refusing(unittest.TestCase):
    def refused(self, value):
        with self.assertRaises(TypeError) as caught:
            script.same(value)
        return str(caught.exception).removeprefix("same(): argument 1, x")

    def test_the_place_is_named(self):
        self.assertEqual(self.refused([0, {"k": {1}}]), "[1]['k'] is of type set, which Ash has no value for")
        self.assertEqual(
            self.refused({"a": {3: 0}}), "['a'][3] is under a key of type int, but the keys of a map are strings"
        )
        self.assertIn("of type bytes", self.refused(b"a"))
        self.assertIn("of type complex128", self.refused(np.ones(2, complex)))
        self.assertIn("of type timedelta64", self.refused(np.timedelta64(1, "D")))
        self.assertIn("lone surrogate", self.refused("\ud800"))
        with self.assertRaisesRegex(TypeError, r"^kept\[0\] is of type object"):
            script.kept = [object()]

    def test_integers_must_be_exact(self):
        self.assertEqual(script.same([2**53, 2**60, -(2**100)]).tolist(), [2**53, 2**60, -(2**100)])
        self.assertEqual(self.refused([2**53 + 1]), "[0] is the integer 9007199254740993, which no double equals")
        self.assertIn("[1][0] is the integer -9007199254740993", self.refused(np.array([[0], [-(2**53) - 1]])))
        self.assertIn(" is the integer 18446744073709551615", self.refused(np.uint64(2**64 - 1)))
        self.assertIn("too large", self.refused(10**5000))

    def test_circles_and_depths(self):
        circle = [1]
        circle.append({"again": circle})
        self.assertEqual(self.refused(circle), "[1]['again'] is a list that holds itself")
        with self.assertRaisesRegex(TypeError, r"^circle\(\): result\['a'\]\[1\] is a map that holds itself$"):
            script.circle()
        self.assertRaisesRegex(TypeError, "an array that holds itself", script.row_circle)

        deepest = script.nested(500)
        self.assertEqual(show(deepest), "[" * 500 + '"leaf"' + "]" * 500)
        self.assertIn("nested more than 500 deep", self.refused([deepest]))
        self.assertRaisesRegex(TypeError, "nested more than 500 deep", script.nested, 1_000_000)
        self.assertRaises(MemoryError, script.same, np.broadcast_to(1.0, (2**25, 2**25)))
