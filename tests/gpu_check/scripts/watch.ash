// The check hands each heavy call of a script to `call`, and ends the script with `finish`.
local folder = env("GPU_CHECK_RESULTS");
local most_warm_runs = num(env("GPU_CHECK_WARM_RUNS"));
local enough_seconds = 1;

local began = clock();
local saved = 0;
local runs = 0;
local first_seconds = 0;
local warm_seconds = 0;
local seconds_in_here = 0;

forge holds_only_numbers(result) {
    given type(result) != "array" or len(result) == 0 { yield no; }
    yield type(result[0]) == "number" or holds_only_numbers(result[0]);
}

// Neither form loses a bit. The names sort in the order of the calls.
forge save(result) {
    saved++;
    local path = folder + "/" + format("{:04}", saved);
    given holds_only_numbers(result) {
        write_matrix(path + ".npy", result);
    } otherwise {
        write_file(path + ".txt", exact(result));
    }
}

// The first run starts the device and compiles. Later ones are timed, and are cut into other launches.
forge call(heavy) {
    local entered = clock();
    local result = heavy();
    local first = clock() - entered;
    local times = [];
    during len(times) < most_warm_runs and sum(times) < enough_seconds {
        local start = clock();
        local again = heavy();
        push(times, clock() - start);
        assert_equal(again, result);
        result = again;
    }
    save(result);
    runs += 1 + len(times);
    first_seconds += first;
    warm_seconds += len(times) > 0 ? quantile(times, 0.5) : first;
    seconds_in_here += clock() - entered;
    yield result;
}

forge finish() {
    say to_json({"event": "times", "runs": runs, "first": first_seconds, "calls": warm_seconds,
                 "script": clock() - began - seconds_in_here + warm_seconds});
}
