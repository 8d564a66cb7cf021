local x = 1;
attempt { x = x + 1 + "a"; } handle (e) { say x; }
attempt { x = [2, x.y]; } handle (e) { say x; }
attempt { x = {"a": 1, "a": x[0]}; } handle (e) { say x; }
attempt { x = x > 0 and "text"; } handle (e) { say x; }
x = {"a": 0, "a": x};
say x;
