// A long array of booleans.
local scale = num(argv()[1]);

forge count_primes(limit) {
    local prime = [];
    during len(prime) <= limit { push(prime, yes); }
    local count = 0;
    local i = 2;
    during i <= limit {
        given prime[i] {
            count++;
            local multiple = i * i;
            during multiple <= limit {
                prime[multiple] = no;
                multiple += i;
            }
        }
        i++;
    }
    yield count;
}

local total = 0;
local round = 0;
during round < 40 * scale {
    total += count_primes(300000 + round);
    round++;
}
say total;
