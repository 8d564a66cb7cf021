// The built-in sort, with a comparator.
local scale = num(argv()[1]);

local seed = 7;
local checksum = 0;
local round = 0;
during round < 10 * scale {
    local orders = [];
    during len(orders) < 20000 {
        seed = seed * 16807 % 2147483647;
        push(orders, {"id": len(orders), "price": seed});
    }
    sort(orders, forge(a, b) { yield a.price - b.price; });
    checksum += orders[0].id + orders[9999].id;
    round++;
}
say checksum;
