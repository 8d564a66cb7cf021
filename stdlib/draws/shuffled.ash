// usage: shuffled(xs)
// help: A new array of the elements or rows in a random order. It takes one draw fewer than there are.
// topic: Random numbers
// arguments: 1
// results: array

forge shuffled(xs) {
    _expect(xs, "array", "xs");
    local deck = slice(xs, 0, len(xs));
    each i in range(1, len(deck)) {
        local other = random_int(i + 1);
        local card = deck[i];
        deck[i] = deck[other];
        deck[other] = card;
    }
    yield deck;
}
