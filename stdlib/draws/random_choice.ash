// usage: random_choice(weights)
// help: A position, each as likely as its weight says. The weights need not add up to 1.
// topic: Random numbers
// arguments: 1
// results: number

forge random_choice(weights) {
    _expect(weights, "array", "weights");
    local total = 0;
    each i in range(len(weights)) {
        local weight = weights[i];
        given type(weight) != "number" { _expect(weight, "number", "weights[" + str(i) + "]"); }
        given not (weight >= 0) { raise "weights[" + str(i) + "] is " + exact(weight) + ", not a number from 0 up"; }
        total += weight;
    }
    given not (total >= 1e-300 and total < inf) {
        raise "the weights add up to " + exact(total) + ", not to a finite number above 0";
    }
    // The point is below the total, so the count stops before any last weights of 0.
    local point = random() * total;
    local passed = 0;
    local position = 0;
    each weight in weights {
        passed += weight;
        position += passed <= point ? 1 : 0;
    }
    yield position;
}
