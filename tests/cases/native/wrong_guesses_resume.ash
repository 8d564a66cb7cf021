// Each effect happens once, though the call goes on in another engine half way through.
local log = [];
forge early() { yield limit; }
say early();
local limit = 3;
forge pick(items, i) { push(log, i); local item = items[i]; push(log, item); yield item + limit; }
forge half(x) { yield x / 2; }
local total = 0;
local i = 0;
during i < 4 {
    attempt { total += half(pick([1, 3, yes], i)); } handle (e) { push(log, e); }
    i++;
}
say [early(), total, log];
forge last(items) { yield items[len(items) - 1]; }
forge describe(rows) { each row in rows { say last(row); } }
describe([[1], [2, 3], []]);
