say [range(0), range(-2), range(3), range(2.5), range(2, 5), range(5, 2), range(-1.5, 1)];
say [range(0, 10, 4), range(3, 0, -1), range(0, 3, -1), range(0, 1, 5)];
say exact(range(0, 0.5, 0.1));
say exact(range(1, 1.3, 0.1));
say exact([range(-0, 2), range(-0, -2, -1), range(0, -2, -1)]);
say map([1, 2], range);
