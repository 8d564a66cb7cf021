// Deep calls leave values on the stack that later calls must not take for live ones.
forge litter(n) { local a = [n]; local b = {"k": str(n) + "."}; yield n == 0 ? 0 : litter(n - 1) + len(a) + len(b); }
forge wide(n) { yield n == 0 ? len([[], [], [], [], [], [], [], [], [], [], [], []]) : wide(n - 1); }
each round in [1, 2, 3] { say [litter(300), wide(400)]; }
